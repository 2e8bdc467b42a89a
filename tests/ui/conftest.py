"""One server and one browser for all the Chromium tests. Each test gets a tab with a session of its own."""

import pytest

from tests.ui.driver import Tab, launch, start_server


@pytest.fixture(scope="session")
def server(chromium):
    """The studio's address."""
    with start_server() as running:
        yield running.url


@pytest.fixture(scope="session")
def browser(chromium):
    """One profile, so that its cache serves every test."""
    with launch(chromium) as running:
        yield running.new_context(viewport={"width": 1366, "height": 768})


@pytest.fixture
def open_tab(browser, server):
    """`open_tab("compare?seed=2")` gives a settled `Tab`. A traceback, or a request that leaves localhost, fails."""
    tabs = []

    def open_tab(path=""):
        tabs.append(Tab(browser.new_page(), server))
        return tabs[-1].go(path)

    yield open_tab
    problems = [problem for tab in tabs for problem in tab.problems()]
    for tab in tabs:
        tab.page.close()
    assert not problems
