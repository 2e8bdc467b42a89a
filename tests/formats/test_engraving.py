import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fugue import formats
from fugue.formats.edition import LAYOUTS
from fugue.formats.engraving import engrave
from fugue.formats.staves import lay_out
from fugue.score import Note, Score
from tests.formats.music import line, scores

FUGUE = formats.load("contrapunctus-1")
CONTINUED = FUGUE.with_voices([note._replace(new=note.start >= 88) for note in voice] for voice in FUGUE.voices)


def drawn(pages):
    return {(int(voice), int(index)) for voice, index in re.findall(r'id="n(\d+)-(\d+)-0"', "".join(pages))}


def words(page):
    return [text.strip() for text in fromstring(page).itertext()]


@given(scores(), st.sampled_from(list(LAYOUTS)))
def test_every_note_is_drawn(score, layout):
    everything = {(voice, index) for voice, notes in enumerate(score.voices) for index in range(len(notes))}
    assert drawn(engrave(score, layout=layout)) == everything


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_empty_voice_and_loose_times_are_drawn_from_any_thread(layout):
    loose = tuple(Note(Fraction(131 * step, 487), Fraction(97, 491), 60 + step) for step in range(9))
    with ThreadPoolExecutor(1) as pool:
        pages = pool.submit(engrave, Score((loose, (), line((4, 48)))), layout=layout).result()
    assert len(drawn(pages)) == 10


def test_a_range_keeps_its_bar_numbers_and_marks_the_new_music_in_words():
    page = engrave(CONTINUED, bars=(21, 28), paper="Letter")[0]
    assert re.findall(r'id="bar(\d+)"', page) == [str(number) for number in range(21, 29)]
    assert "21" in words(page)
    assert words(page).count("New") >= 3


def test_colours_and_labels_go_on_the_notes_asked_for():
    page = engrave(FUGUE, bars=(1, 4), colours={(1, 0): "#FF0000"}, labels={(1, 0): "<Subject>"})[0]
    assert re.search(r'<g id="n1-0-0"[^>]*#FF0000', page)
    assert "<Subject>" in words(page)


def test_clefs():
    def clefs(layout):
        return [f"{sign}{line}" for part in lay_out(FUGUE, layout) for (sign, line, _), _ in part.staves]

    assert clefs("open") == ["G2", "G2", "G2", "F4"]
    assert clefs("clefs") == ["C1", "C3", "C4", "F4"]
    assert (len(clefs("keyboard")), len(clefs("organ"))) == (2, 3)


def test_a_title_full_of_markup_is_text():
    page = formats.encode(replace(FUGUE, title="</title><script>x</script>\0"), ".html", bars=(1, 2)).decode()
    assert "<script" not in page
    assert page.count("&lt;script") == 2


@pytest.mark.parametrize(("paper", "width"), [("A4", b"595"), ("Letter", b"612")])
def test_pdf_has_the_paper_asked_for(paper, width):
    pytest.importorskip("typst")
    assert re.search(rb"/MediaBox ?\[0 0 " + width, formats.encode(FUGUE, ".pdf", bars=(1, 4), paper=paper))


@pytest.mark.parametrize("paper", ["A4", None])
def test_a_long_piece_is_engraved_in_runs_that_lose_and_repeat_no_bar(paper, monkeypatch):
    monkeypatch.setattr("fugue.formats.engraving.BARS_AT_ONCE", 16)
    pages = engrave(formats.load("contrapunctus-14"), bars=(1, 60), paper=paper)
    assert re.findall(r'id="bar(\d+)"', "".join(pages)) == [str(number) for number in range(1, 61)]
    assert "".join(pages).count(">Soprano<") == 1
