"""One server and one browser for all the Chromium tests. Each test comes as a new user."""

import pytest

from tests.ui.driver import Tab, launch, start_server


@pytest.fixture(scope="session")
def studio(chromium):
    with start_server() as running:
        yield running


@pytest.fixture(scope="session")
def server(studio):
    """The studio's address."""
    return studio.url


@pytest.fixture(scope="session")
def browsers(chromium):
    """Two profiles, whose caches serve every test."""
    with launch(chromium) as running:
        yield [running.new_context(viewport={"width": 1366, "height": 768}, reduced_motion="reduce") for _ in range(2)]


@pytest.fixture
def open_tab(browsers, request):
    """`open_tab("compare?seed=2")` gives a settled `Tab`. A traceback, or a request that leaves localhost, fails."""
    tabs = []

    def open_tab(path="", stranger=False, url=None, script=""):
        tabs.append(Tab(browsers[stranger].new_page(), url or request.getfixturevalue("server")))
        tabs[-1].page.add_init_script(script or ";")
        return tabs[-1].go(path)

    yield open_tab
    problems = [problem for tab in tabs if not tab.page.is_closed() for problem in tab.problems()]
    for browser in browsers:
        browser.clear_cookies()
    for tab in tabs:
        tab.page.close()
    assert not problems


@pytest.fixture
def file(shared):
    """The name and the contents of a file as users bring them, by its number."""

    def file(number):
        path = next((shared / "files").glob(f"{number}_*"))
        return path.name, path.read_bytes()

    return file
