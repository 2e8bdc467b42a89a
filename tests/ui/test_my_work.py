"""Nothing that a user brings or changes is lost: projects, links and undo, in Chromium."""

import os
from pathlib import Path
from shutil import copyfile

from fugue import formats, project
from tests.ui.driver import ROOT, outline

CHEAP = "?model=dummy&bars=2&polish=0"
HYMN = "G major 3/4 D4 | G4:2 A4 | B4:2 A4 | G4:2 F#4 | G4:2^"
FIFTHS = "X:1\nT:Mine\nM:2/4\nL:1/4\nK:C\nV:1\nc G | A B | c2 |\nV:2\nC, C | D G, | C2 |\n"


def given_notes(tab):
    """How many notes the download has before the new bars."""
    whole, new = (formats.read(tab.download(label), "take.mid") for label in ("MIDI", "MIDI of new bars"))
    return len(outline(whole)) - len(outline(new))


def title(tab):
    return tab.page.locator("h1").inner_text().replace("\u2060", "")


def test_a_correction_or_another_upload_keeps_every_note_and_the_users_choices(open_tab, file):
    tab = open_tab(CHEAP).upload(*file("x02"))
    start = tab.value("Start bar")
    assert (tab.correct(Voices="4").value("Start bar"), given_notes(tab)) == (start, 733)
    chosen = tab.slide("Start bar", 0.7).slide("Tempo", 0.8).value("Start bar"), tab.value("Tempo")
    assert (tab.correct(Key="G minor").value("Start bar"), tab.value("Tempo")) == chosen and "G minor" in tab.text()
    assert given_notes(tab.upload(*file("m16")).upload(*file("m18"))) >= 740


def test_a_link_is_the_music_as_it_was_and_its_receiver_works_on_a_copy(open_tab, file):
    sender = open_tab(CHEAP).upload(*file("m01")).click("Score")
    sender.page.get_by_label("Sound").select_option(index=1)
    link, chorale, sent = sender.link, title(sender), sender.heard("compose")
    later = sender.click("New take").heard("compose")

    receiver = open_tab(link, stranger=True)
    assert receiver.heard("compose") == sent != later
    assert receiver.player("compose", "[player.viewName, player.panel.lists.sound.selectedIndex]") == ["score", 1]
    receiver.slide("Harmony", 0.1).upload(*file("x04"))
    assert receiver.my_work() == [formats.read(*file("x04")[::-1]).title, chorale]
    assert (title(sender.reload()), sender.heard("compose")) == (chorale, later)
    assert sender.go(link).heard("compose") == sent and sender.click("Open the latest").heard("compose") == later

    sender.click("Change piece").choose("A piece by Bach", "Fugue in C minor").reload()
    assert title(sender).startswith("Fugue in C minor") and sender.my_work() == [chorale]
    sender.click("Rename").field("Name").fill("*Mine* <b>")
    sender.page.keyboard.press("Enter")
    sender.page.get_by_text("*Mine* <b>").wait_for()
    (saved,) = project.decode(sender.settle().download("Download"))
    assert saved.title == "*Mine* <b>" and later <= outline(saved.work.score)
    assert sender.open_work("Mine").heard("compose") == later

    sender.visit("My work").click("Delete").click("Delete for good")
    assert not sender.rows().count() and "it was deleted" in receiver.go(link).errors()
    assert "it was deleted" in receiver.press("Kept takes").errors() and not receiver.click("Dismiss").errors()
    assert (
        "no built-in piece called 'bogus'"
        in receiver.go("?piece=bogus&bars=2&tempo=0&model=mine.npz&polish=0").errors()
    )
    assert (
        receiver.value("Tempo") == "♩ = 30"
        and receiver.page.get_by_role("combobox", name="Model").input_value() == "Bach model"
    )


def test_each_project_has_its_own_undo_which_says_what_it_took_back(open_tab):
    tab = open_tab(f"check{CHEAP}").click("Or type it")
    tab.field("ABC").fill(FIFTHS)
    tab.page.get_by_test_id("stPopoverBody").get_by_role("button", name="Check").click()
    tab.settle().page.keyboard.press("Escape")
    typed, edited = tab.heard("check"), tab.press("Edit notes").click("♭").heard("check")
    hymn = tab.visit("Harmonise").press("Type").type("Your melody", HYMN).heard("harmonise")

    assert tab.visit("Check").click("Undo").heard("check") == typed != edited
    tab.page.get_by_text("Undone: Pitch of a note in bar 1").wait_for()
    tab.click("♯").reload().press("Kept takes").choose("Bring back", "1. Pitch of a note")
    assert tab.heard("check") == edited and tab.click("Or type it").field("ABC").input_value() == FIFTHS
    tab.page.keyboard.press("Escape")

    assert tab.visit("Harmonise").heard("harmonise") == hymn
    tab.page.get_by_role("combobox", name="Key").fill("E minor")
    tab.page.get_by_role("option", name="E minor", exact=True).click()
    assert "E minor" in tab.settle().text() and "E minor" not in tab.type("Your melody", "C4 E4 G4 C5:2").text()
    assert "not a note" in tab.type("Your melody", "C4 H9").errors()
    assert tab.click("Undo").click("Undo").click("Undo").heard("harmonise") == hymn
    assert tab.field("Your melody").input_value() == HYMN and not tab.errors()


def test_a_reload_keeps_every_refit_the_searchs_settings_and_the_labs_tab(open_tab):
    tab = open_tab("lab?piece=chorale-g-major&model=dummy&bars=2&tab=refit")
    window = tab.slide("Window", 0.03).click("Refit").value("Window")
    tab.choose("Model", "Echo state network").slide("Leaking rate α", 0.9).click("Refit")
    tab.press("Search").press("Shuffled").type("Seed", "7").reload()
    assert tab.page.get_by_role("radio", name="Shuffled").is_checked() and tab.field("Seed").input_value() == "7"
    assert tab.press("Refit").choose("Model", "Ridge regression").value("Window") == window

    refitted = tab.heard("refit")
    assert tab.visit("Compose").press("Edit notes").click("Delete").heard("compose") != refitted
    assert tab.visit("Lab").click("Hear it on Compose").heard("compose") == refitted
    assert "edited notes" in tab.press("Kept takes").text()
    tab.go(tab.link.replace("?", "compare?models=ridge,dummy&from_bar=6&"))
    assert "Ridge regression (refitted)" in tab.text() and f"On {formats.load('chorale-g-major').title}" in tab.text()
    bach = tab.page.get_by_role("row").filter(has_text="Bach himself, bars 6 to 7")
    assert float(bach.get_by_role("cell").nth(1).inner_text()) > 0.01


def test_a_link_of_the_first_release_opens_whole(open_tab):
    sample, folder = ROOT / "tests/project/version-1-all-pages.json", Path(os.environ["FUGUE_DATA"], "projects")
    folder.mkdir(exist_ok=True)
    copyfile(sample, folder / f"{'ab' * 16}.json")
    tab = open_tab(f"check?model=dummy&work={'ab' * 16}")
    for page in ("check", "compose", "harmonise", "finish"):
        assert tab.visit(page.title()).heard(page) <= outline(project.load(sample, page).work.score)
    assert "The plan" in tab.text() and not tab.errors()
    assert len(tab.go(f"?model=dummy&work={'ab' * 16}").my_work()) == 5
