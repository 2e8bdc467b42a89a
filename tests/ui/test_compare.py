"""The Compare page and its blind test, in Chromium."""

import csv
import io

from fugue import formats


def test_models_stand_side_by_side_with_the_sliders_of_compose(open_tab):
    tab = open_tab("?model=ridge&models=ridge,dummy&piece=fugue-c-minor&bars=8&harmony=1.5&seed=3")
    composed, page = tab.notes("compose"), tab.page
    tab.visit("Compare")
    assert "harmony=1.5" in page.url
    assert page.get_by_test_id("stSliderThumbValue").all_inner_texts()[:4] == ["2.00", "1.50", "0.00", "8"]
    ridge = tab.notes("compare-ridge")
    assert [note for note in ridge if note["isNew"]] == [note for note in composed if note["isNew"]]
    assert ridge != tab.notes("compare-dummy")
    page.wait_for_function("document.querySelectorAll('.js-plotly-plot .js-line').length === 10")
    assert page.locator(".fs-habit-take").count() == 2 * page.locator(".fs-habit-range").count() == 16
    assert "Suspensions" in page.locator(".fs-habits").inner_text()

    for play in page.locator(".fs-play").all():
        play.click()
    assert [tab.player(f"compare-{model}", "player.transport.playing") for model in ("ridge", "dummy")] == [False, True]
    assert len(formats.read(tab.download("MIDI"), "ridge.mid").bars) == 39

    rows = list(csv.DictReader(io.StringIO(tab.download("CSV").decode("utf-8-sig"))))
    assert [row["model"] for row in rows] == ["Ridge regression", "Dummy", "Bach himself"]
    assert (rows[0]["seed"], rows[0]["harmony"], rows[0]["parallels"]) == ("3", "1.5", "0.0")
    assert float(rows[0]["distance_sd"]) > 0 and float(rows[0]["repeat_accuracy"]) > 0.3

    page.get_by_text("Post-processing", exact=True).click()
    raw = list(csv.DictReader(io.StringIO(tab.settle().download("CSV").decode("utf-8-sig"))))
    assert float(raw[1]["distance"]) > 2 * float(rows[1]["distance"])

    ridge = [note for note in tab.notes("compare-ridge") if note["isNew"]]
    assert [note for note in tab.click("Rework").notes("compose") if note["isNew"]] == ridge


def test_the_blind_test_hides_the_authors_until_it_is_marked_keeps_its_score_and_starts_each_round_afresh(open_tab):
    tab = open_tab("compare?models=bach,dummy&raw=true&blind=true")
    page = tab.click("Start the test").page
    assert "Dummy" not in page.get_by_test_id("stMain").inner_text()
    guesses = page.get_by_role("radio", name="A model").all()
    for guess in guesses:
        guess.click()
    text = tab.settle().click("Show the answers").page.get_by_test_id("stMain").inner_text()
    assert f"Your score: 2 of {len(guesses)}" in text
    assert "Dummy, from bar" in text
    assert not {"Change piece", "New take", "Length in bars", "Tempo", "Seed"} & {*tab.text("stSidebar").splitlines()}
    assert f"Your score: 2 of {len(guesses)}" in tab.reload().text()

    tab.button("Solo").click()
    tab.player("excerpt-0", "player.transport.seek(4)")
    afresh = tab.click("Next round").player("excerpt-0", "[player.transport.position, player.transport.silent.size]")
    assert afresh == [0, 0] and not page.locator(".fs-voice [aria-pressed=true]").count()
