"""One server and two browsers for all the Chromium tests. Each test comes as a new user."""

from functools import partial

import pytest
from playwright.sync_api import sync_playwright

from tests.ui.driver import FLAGS, Tab, start_server


@pytest.fixture(scope="session")
def studio(chromium):
    with start_server() as running:
        yield running


@pytest.fixture(scope="session")
def server(studio):
    """The studio's address."""
    return studio.url


@pytest.fixture(scope="session")
def browsers(chromium, tmp_path_factory):
    """Two profiles on disk, where Chromium keeps compiled scripts for every test. That nearly halves a page's load."""
    options = {"viewport": {"width": 1366, "height": 768}, "reduced_motion": "reduce", "args": FLAGS}
    with sync_playwright() as playwright:
        launch = partial(playwright.chromium.launch_persistent_context, executable_path=chromium, **options)
        with launch(tmp_path_factory.mktemp("profile")) as own, launch(tmp_path_factory.mktemp("profile")) as other:
            yield [own, other]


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
