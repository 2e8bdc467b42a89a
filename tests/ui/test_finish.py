"""The Finish page, in Chromium."""

from fugue import formats

PAGE = "finish"
SUBJECT = "C major C4 D4 E4 F4:2 E4 A4 D4 G4:2 F4:2 E4"
TIMELINES = "[...document.querySelectorAll('.js-plotly-plot')].map(plot => plot.data[0].base)"


def new_notes(tab):
    return [(note["voice"], note["start"], note["pitch"]) for note in tab.notes(PAGE) if note["isNew"]]


def timelines(tab):
    """The bar in which each entry starts."""
    tab.page.wait_for_function(
        "[...document.querySelectorAll('[data-testid=stPlotlyChart]')].every(c => c.querySelector('.bars'))"
    )
    return tab.page.evaluate(TIMELINES)


def test_one_click_finishes_the_fugue_and_a_refused_plan_edit_says_why_beside_its_button(open_tab):
    tab = open_tab("?polish=0").click("Finish the fugue")
    tab.page.wait_for_function("document.querySelectorAll('.js-plotly-plot').length === 2")
    first, plan = new_notes(tab), timelines(tab)
    downloaded = formats.read(tab.download("MIDI"), "take.mid")
    assert len(downloaded.bars) > 260 and sum(map(len, downloaded.voices)) == 2620 + len(first)

    voice = tab.plan_editor().get_by_role("combobox", name="Voice").input_value()
    tab.field("Bar").fill(str(len(downloaded.bars) - 1))
    assert f"({voice}, bar" in tab.click("Apply").errors() and "runs into the final cadence" in tab.errors()
    error, button = tab.page.get_by_test_id("stAlert").bounding_box(), tab.button("Apply").bounding_box()
    assert 0 < error["y"] - button["y"] < 100
    assert (new_notes(tab), timelines(tab)) == (first, plan)
    assert "final cadence" in tab.press("Kept takes").errors() and tab.button("Undo").is_visible()

    edited = new_notes(tab.click("Keep this take").remove_from_plan()), timelines(tab)
    assert not tab.errors() and edited[0] not in ([], first) and edited[1] != plan
    assert (new_notes(tab.click("Open take")), timelines(tab)) == (first, plan)
    assert (new_notes(tab.click("Undo")), timelines(tab)) == edited


def test_takes_are_auditioned_and_a_section_is_borrowed(open_tab):
    tab = open_tab("finish?kind=new-fugue&polish=0&voices=2").press("Audition")
    first = new_notes(tab)
    tab.type("Takes", "2").click("Write and rank them")
    assert "Seed 0: " in tab.text() and "Seed 1: " in tab.text()
    second = new_notes(tab.click("Hear seed 1"))
    assert second != first
    place = int(tab.text().index("Seed 0: ") > tab.text().index("Seed 1: "))
    tab.page.get_by_role("button", name="Borrow a section").nth(place).click()
    joined = new_notes(tab.click("Exposition, from seed 0"))
    assert not tab.errors() and joined not in (first, second) and joined[:8] == first[:8]
    assert new_notes(tab.click("Undo")) == second


def test_a_corrected_subject_and_an_edited_plan_outlive_other_choices_and_a_correction(open_tab):
    tab = open_tab("finish?piece=fugue-d-minor&polish=0&model=dummy").press("Correct the subjects")
    assert "4 to 80 notes" in tab.drag(PAGE, (0.6, 71), (1.2, 59)).click("Use selection as I").errors()
    tab.drag(PAGE, (0.6, 71), (4.1, 59))
    outlined = tab.player(PAGE, "player.outlined.size")
    marked = f"{outlined} notes from bar 1;"
    assert outlined in (9, 10) and marked not in tab.text()
    assert marked in tab.click("Use selection as I").text() and not tab.errors()
    assert marked in tab.correct(Key="D dorian").text()
    own = new_notes(tab.remove_from_plan()), timelines(tab)

    tab.press("A new fugue").type("Subject", SUBJECT)
    assert [note["pitch"] for note in tab.notes(PAGE) if not note["isNew"]][:4] == [60, 62, 64, 65]
    new = new_notes(tab.remove_from_plan()), timelines(tab)
    assert "not a note" in tab.type("Subject", "C4 H9").errors() and tab.button("Undo").is_enabled()

    tab.visit("Compose").click("Change piece").choose("A piece by Bach", "Fugue in G major").page.keyboard.press(
        "Escape"
    )
    assert (new_notes(tab.visit("Finish")), timelines(tab)) == new
    assert (new_notes(tab.reload().press("Any unfinished fugue")), timelines(tab)) == own
    assert marked in tab.press("Correct the subjects").text()


def test_new_bars_stay_with_their_piece_and_a_phones_timeline_has_no_overprinted_labels(open_tab):
    tab = open_tab("finish?piece=fugue-d-minor&polish=0")
    assert "bars" in tab.type("New bars", "2").errors()
    tab.type("New bars", "47").click("Change piece").choose("A piece by Bach", "Fugue in C minor")
    assert tab.field("New bars").input_value() != "47" and not tab.errors()

    tab.page.set_viewport_size({"width": 390, "height": 800})
    tab.page.wait_for_function("document.querySelector('.js-plotly-plot .main-svg')?.clientWidth < 390")
    labels = (
        tab.page.locator(".js-plotly-plot")
        .first.locator(".bartext, .annotation-text")
        .evaluate_all("labels => labels.map(label => label.getBoundingClientRect().toJSON()).filter(box => box.width)")
    )
    overprinted = [
        (one, other)
        for one in labels
        for other in labels
        if one["left"] < other["left"] < one["right"] - 1 and abs(one["top"] - other["top"]) < 8
    ]
    assert labels and not overprinted
