import re

from fugue import formats

PAGE = "finish"


def new_notes(tab):
    return [(note["voice"], note["start"], note["pitch"]) for note in tab.notes(PAGE) if note["isNew"]]


def test_one_click_finishes_the_fugue_and_its_plan_can_be_edited(open_tab):
    tab = open_tab("?polish=0").click("Finish the fugue")
    first = new_notes(tab)
    downloaded = formats.read(tab.download("MIDI"), "take.mid")
    assert len(downloaded.bars) == 294 and sum(map(len, downloaded.voices)) == 2620 + len(first)

    tab.page.get_by_text("Edit the plan").click()
    tab.page.get_by_label("Bar", exact=True).fill("293")
    tab.click("Apply")
    assert "runs into the final cadence" in tab.page.get_by_test_id("stAlert").inner_text()
    tab.click("Remove")
    assert not tab.page.get_by_test_id("stAlert").count() and new_notes(tab) not in ([], first)
    assert new_notes(tab.click("Undo").click("Undo")) == first


def test_a_subject_is_corrected_and_a_new_fugue_is_typed(open_tab):
    tab = open_tab("finish?piece=fugue-d-minor&polish=0")
    tab.page.get_by_text("Whole piece", exact=True).click()
    tab.settle().drag(PAGE, (0.6, 71), (4.1, 59))
    tab.page.get_by_text("Correct the subjects").click()
    tab.click("Use selection as I")
    tab.page.get_by_text(re.compile(r"\b(9|10) notes from bar 1")).wait_for()

    tab.page.get_by_text("A new fugue", exact=True).click()
    tab.settle().page.get_by_role("textbox", name="Subject").fill("C major C4 D4 E4 F4:2 E4 A4 D4 G4:2 F4:2 E4")
    tab.page.keyboard.press("Control+Enter")
    opening = sorted(new_notes(tab.settle()), key=lambda note: note[1])[:4]
    assert [pitch % 12 for _, _, pitch in opening] == [0, 2, 4, 5]
