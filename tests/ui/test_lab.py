import csv

import numpy as np
import pytest
from playwright.sync_api import expect

from fugue import formats
from fugue.lab.evaluation import folds, study_grid
from tests.ui.driver import PATIENCE_MS, STUDIO, start_server

SHORT = "piece=fugue-c-minor&model=ridge&bars=4"


def open_lab(open_tab, title=None):
    """Without waiting for the first tab, which takes a while to recompute the paper."""
    tab = open_tab(f"?{SHORT}")
    tab.page.get_by_test_id("stTopNavLink").filter(has_text="Lab").click()
    return turn_to(tab, title) if title else tab


def turn_to(tab, title):
    tab.page.get_by_role("tab", name=title).click()
    expect(tab.page.get_by_role("tab", name=title)).to_have_attribute("aria-selected", "true")
    return tab.settle()


def rows_of(tab):
    return list(csv.DictReader(tab.download("CSV").decode("utf-8-sig").splitlines()))


def test_the_papers_results_come_in_beside_the_printed_ones_and_a_refit_reaches_compose(open_tab):
    tab = open_lab(open_tab)
    expect(tab.page.get_by_role("row").filter(has_text="48.2%")).to_contain_text("81.1%", timeout=PATIENCE_MS)
    before = turn_to(tab, "Refit").notes("refit")
    tab.slide("Window", 0.03).click("Refit")
    after, (yours, defaults) = tab.notes("refit"), rows_of(tab)
    assert after != before and int(yours["window"]) < 40 and defaults["window"] == "378"
    tab.click("Hear it on Compose")
    assert tab.notes("compose") == after and f"window%3A{yours['window']}" in tab.page.url


def test_a_search_and_the_pictures(open_tab):
    tab = open_lab(open_tab, "Search").click("Start")
    expect(tab.page.get_by_text("The best of 24 trials")).to_be_visible()
    rows, pitch = rows_of(tab), study_grid(formats.load("fugue-c-minor")).pitch
    tested = np.concatenate([testing for _, testing in folds(len(pitch), "chronological")])
    assert {(row["seed"], row["count"]) for row in rows} == {("0", "24")}
    assert float(rows[0]["repeat_accuracy"]) == pytest.approx((pitch[tested] == pitch[tested - 1]).mean())
    assert "On Fugue in C minor" in tab.text()
    charts = tab.page.get_by_test_id("stPlotlyChart")
    turn_to(tab, "Inside the models")
    expect(charts).to_have_count(3)
    assert round(sum(float(row["after"]) for row in rows_of(tab)), 3) == 3
    for view, count in {"Echo state network": 4, "Pitch encoding": 3, "Perceptron": 1}.items():
        tab.page.get_by_test_id("stSidebar").get_by_text(view, exact=True).click()
        tab.settle()
        expect(charts).to_have_count(count)
    assert turn_to(tab, "One voice").notes("voice")


def test_a_search_that_its_minute_cut_short_says_so(open_tab):
    hurried = ["-c", f"import fugue.lab.search as search; search.MINUTE = 1e-6; {STUDIO[1]}", *STUDIO[2:]]
    with start_server(hurried) as server:
        tab = open_tab("lab?piece=chorale-f-major&tab=search", url=server.url).click("Start")
        assert (
            f"cut short after {rows_of(tab)[0]['count']} of its 24" in tab.text() and tab.button("Resume").is_enabled()
        )
