"""A musician brings a score, corrects it, and takes the music away."""

import re
from dataclasses import replace

from fugue import formats
from tests.formats.music import bare

TUNE = formats.load("chorale-c-major")
TITLE = "<img src=x onerror=alert(1)> **Air** [a](http://example.invalid)"


def test_upload_refusal_correction_downloads_and_printing(open_tab):
    tab = open_tab("?model=dummy&bars=4").click("Change piece")
    panel = tab.page.get_by_test_id("stPopoverBody")
    tab.give("air.musicxml", formats.encode(replace(TUNE, title=TITLE), ".musicxml"), "stPopoverBody")
    assert TITLE in panel.inner_text().replace("\u2060", "")
    assert "4 voices · C major · 3/4 · 16 bars" in panel.inner_text()

    tab.give("broken.mid", formats.encode(TUNE, ".mid")[:200], "stPopoverBody")
    assert "cut off" in panel.inner_text()
    assert "C major" in panel.inner_text()

    panel.get_by_text("Correct or transpose").click()
    panel.get_by_role("spinbutton", name="Transpose").fill("2")
    assert "4 voices · D major" in (tab.click("Apply") and panel.inner_text())
    tab.page.keyboard.press("Escape")

    midi = formats.read(tab.download("MIDI"), "take.mid")
    assert midi.voices[0][0].pitch == TUNE.voices[0][0].pitch + 2
    assert midi.end > TUNE.end
    assert bare(formats.read(tab.download("MusicXML"), "take.musicxml")) == bare(midi)
    assert formats.read(tab.download("MIDI of new bars"), "new.mid").end == midi.end - TUNE.end

    tab.page.evaluate(CATCH_PRINTING)
    tab.click("Print and more")
    assert tab.download("WAV").startswith(b"RIFF")
    panel.get_by_role("button", name="Print").click()
    printed = tab.page.wait_for_function("window.printed").json_value()
    assert TITLE in printed
    assert "New" in printed


CATCH_PRINTING = """() => document.addEventListener("load", ({ target }) => {
    if (target.id !== "fs-edition") return;
    target.contentWindow.print = () => (window.printed = target.contentDocument.body.textContent);
}, true)"""


def test_the_harmony_is_shown_a_plain_part_has_the_projects_credits_and_a_click_finds_its_beat(open_tab):
    tab = open_tab("harmonise?polish=0&version=Setting+1")
    sheet = tab.page.locator(".fs-sheet").first
    tab.page.locator(".fs-menu summary").first.click()
    tab.page.get_by_role("checkbox", name="Numerals").first.check()
    sheet.locator(".numeral").first.wait_for()
    assert b">V6</words>" in tab.download("MusicXML")

    tab.click("Print and more").press("Plain copy").choose("Part", "Alto")
    tab.field("Title").fill("For Sunday")
    page = tab.download("Web page").decode()  # At once, while the title is on its way.
    assert "For Sunday" in page and 'class="harm numeral"' in page and ">New<" not in page
    assert set(re.findall(r'id="n(\d)-', page)) == {"1"}

    tab.settle().reload()
    sheet.locator(".numeral").first.wait_for()
    assert formats.read(tab.download("MIDI"), "a.mid").title == "For Sunday"
    tab.click("Full page")
    assert sheet.bounding_box()["width"] > tab.page.viewport_size["width"] - 5

    note = tab.notes("harmonise")[21]
    head = tab.page.locator(f"g.note#n{note['id']}-0 .notehead").first
    head.wait_for()
    listen = "Object.assign(player, { report: (...event) => (window.told = event) }).data.takesBeats = true"
    tab.player("harmonise", listen)
    box = head.bounding_box()
    tab.page.mouse.click(box["x"] + box["width"] / 2, box["y"] - 12)
    kind, time = tab.page.evaluate("told")
    assert (kind, int(time)) == ("beat", int(note["start"]))
