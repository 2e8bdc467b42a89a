"""The tools under the player, and the player's own keys and files, in Chromium."""

import io

import numpy as np
import soundfile

from fugue import formats
from tests.ui.driver import outline

PAGE = "check"
CHORALE = formats.load("chorale-f-major")


def with_chorale(open_tab, tool):
    return open_tab("check?polish=0").give("chorale.musicxml", formats.encode(CHORALE, ".musicxml")).press(tool)


def test_alternatives_change_only_the_selection_play_on_a_click_and_are_each_a_step(open_tab):
    tab = with_chorale(open_tab, "Rewrite").type("From bar", "2").type("To bar", "3")
    before = tab.heard(PAGE)
    assert "nothing else" in tab.click("Lock notes").click("Write alternatives").errors()
    tab.click("Undo").page.get_by_test_id("stButtonGroup").get_by_text("Soprano").last.click()
    first = tab.settle().click("Write alternatives").heard(PAGE)
    changed = {(voice > 0, CHORALE.bar_at(start).number) for voice, start, *_ in first ^ before}
    assert changed and changed <= {(True, 2), (True, 3)} and not tab.errors()

    tab.button("Alternative 1").click()
    tab.page.wait_for_function(f"fugueStudio.players.get('{PAGE}').transport.playing")
    assert tab.settle().click("Undo").heard(PAGE) == before
    assert tab.click("Alternative 2").heard(PAGE) not in (before, first)
    assert tab.click("Undo").heard(PAGE) == before


def test_notes_are_changed_deleted_and_added_and_a_locked_one_stays(open_tab):
    tab = with_chorale(open_tab, "Edit notes").choose("Voice", "Bass").type("Bar", "1").type("Pitch", "Db3")
    assert (3, 4, 4.5, 49) in tab.choose("Length", "Quaver").heard(PAGE)
    tab.button("♭").dblclick()
    assert (3, 4, 4.5, 47) in (edited := tab.settle().heard(PAGE))
    assert "not a note" in tab.type("Pitch", "H9").errors()

    assert tab.type("Bar", "0").page.get_by_role("combobox", name="Beat").input_value() == "4"
    assert "locked note in bar 1" in tab.choose("Length", "Semibreve").errors() and tab.heard(PAGE) == edited
    deleted = edited - tab.click("Delete").heard(PAGE)
    assert len(deleted) == 1 and tab.click("Add note").heard(PAGE) == edited


def test_downloads_follow_a_seed_that_was_just_typed_and_sound_files_follow_solo(open_tab):
    tab = open_tab("?piece=chorale-g-major&bars=2&polish=0.1")
    before = tab.heard("compose")
    tab.field("Seed").fill("5")
    downloaded = outline(formats.read(tab.download("MIDI"), "take.mid"))
    assert before != tab.settle().heard("compose") <= downloaded

    def loudness():
        tab.button("Print and more").click()
        samples, _ = soundfile.read(io.BytesIO(tab.download("WAV")))
        tab.page.keyboard.press("Escape")
        return np.sqrt((samples**2).mean(axis=0))

    every = loudness()
    tab.button("Solo Soprano").click()
    left, right = loudness()
    assert left < 0.7 * every[0] and right > 1.2 * left  # The top voice stands to the right.


def test_the_space_bar_plays_whatever_was_clicked_last_and_the_charts_stand_in_line(open_tab):
    tab = open_tab("?model=dummy&bars=2").click("New take")
    link = tab.link
    for is_playing in (True, False):
        tab.page.keyboard.press("Space")
        assert tab.player("compose", "player.transport.playing") == is_playing
    assert tab.settle().link == link
    tab.page.set_viewport_size({"width": 1280, "height": 800})
    assert len({plot.bounding_box()["y"] for plot in tab.settle().page.locator(".fs-plot").all()}) == 1
