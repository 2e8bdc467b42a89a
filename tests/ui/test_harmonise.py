"""The Harmonise and Check pages in Chromium. test_rework.py has the tools' finer points."""

from playwright.sync_api import expect

from fugue import formats

TUNE = "G major 3/4 D4 | G4:2 A4 | B4:2 A4 | G4:2 F#4 | G4:2^"
FIFTHS = "X:1\nT:<b>Mine</b>\nM:2/4\nL:1/4\nK:C\nV:1\nc G | A B | c2 |\nV:2\nC, C | D G, | C2 |\n"


def heard(tab, name="harmonise"):
    return sorted((note["voice"], note["start"], note["end"], note["pitch"]) for note in tab.notes(name))


def test_from_a_typed_melody_through_edit_rewrite_undo_save_and_open_to_a_download(open_tab):
    tab = open_tab("harmonise?polish=0")
    assert len(heard(tab, "bass-Bach")) > len(heard(tab, "bass-Recurrent")) > 0
    tab.press("Type")
    tab.type("Your melody", TUNE)
    tab.page.locator(".fs-sheet .note").first.wait_for()
    assert [pitch for voice, *_, pitch in heard(tab) if voice == 0] == [62, 67, 69, 71, 69, 67, 66, 67]

    tab.page.get_by_role("button", name="Roll").first.click()
    bass = next(note for note in tab.notes("harmonise") if note["voice"] == 3 and note["start"] >= 6)
    tab.click_note("harmonise", bass)
    tab.type("Pitch", "E2")
    edit, edited = (3, bass["start"], bass["end"], 40), heard(tab)
    assert edit in edited

    tab.drag("harmonise", (3.2, 73), (11.5, 39))
    rewritten = heard(tab.click("Write alternatives"))
    assert rewritten != edited and edit in rewritten
    assert [note for note in rewritten if note[0] == 0] == [note for note in edited if note[0] == 0]
    assert heard(tab.click("Undo")) == edited
    assert heard(tab.click("Redo")) == rewritten

    tab.slide("Harmony", 0.2).page.reload()
    assert heard(tab.settle()) == rewritten
    tab.press("Save or open")
    saved = tab.download("Save project")

    other = open_tab("check", stranger=True)
    other.press("Save or open")
    other.give("mine.json", saved, "stMain")
    other.page.wait_for_url("**/harmonise*")
    assert heard(other.settle()) == rewritten
    expect(other.page.get_by_role("textbox", name="Your melody")).to_have_value(TUNE, timeout=20_000)
    score = formats.read(other.download("MIDI"), "take.mid")
    assert [(v, n.start, n.end, n.pitch) for v, voice in enumerate(score.voices) for n in voice] == rewritten


def test_an_upload_is_checked_as_it_is_and_a_fault_plays_on_a_click(open_tab):
    tab = open_tab("check")
    assert "<b>Mine</b>" in tab.give("mine.abc", FIFTHS.encode()).text("stSidebar")
    assert [pitch for *_, pitch in heard(tab, "check")] == [72, 67, 69, 71, 72, 48, 60, 62, 55, 60]
    tab.page.get_by_role("button", name="upper voice and lower voice: parallel fifths").click()
    tab.page.wait_for_function("fugueStudio.players.get('check').transport.playing")


def test_a_hymn_gets_words_and_a_fixed_chord_and_keeps_them(open_tab):
    tab = open_tab("harmonise?style=plain")
    tab.press("Type")
    tab.type("Your melody", TUNE)
    tab.press("Words")
    tab.type("Verses", "Amazing love, abiding still")
    expect(tab.page.locator(".fs-sheet").first).to_contain_text("maz")

    tab.press("Chords")
    tab.page.locator(".fs-beat").wait_for()
    tab.page.locator('.fs-sheet g.note[id="n0-3-0"] .notehead').first.click(force=True)
    tab.page.get_by_text("Bar 2, beat 1").wait_for()
    tab.type("Or type one", "IV")
    assert "IV lacks the tune's B4" in tab.text()
    tab.press("iii")
    fixed = heard(tab)
    assert {pitch % 12 for _, start, _, pitch in fixed if start == 6} == {11, 2, 6}
    assert heard(tab.reload()) == fixed
    expect(tab.page.locator(".fs-pin")).to_have_text("iii")
