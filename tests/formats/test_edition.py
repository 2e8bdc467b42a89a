"""Pages that can be handed to a player or a choir."""

import re
from dataclasses import replace
from fractions import Fraction
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fugue import formats
from fugue.analysis.annotations import annotate
from fugue.cli import main
from fugue.formats import hands, lettering
from fugue.formats.edition import HARMONY, LAYOUTS
from fugue.formats.engraving import engrave
from fugue.formats.markings import NEW_COLOUR
from fugue.formats.singing import Slur, melismas
from fugue.formats.staves import TREBLE, lay_out
from fugue.score import Score, Tempo
from fugue.words import verses
from tests.formats.music import bare, line, scores
from tests.formats.test_engraving import CONTINUED, FUGUE, drawn, words

CHORALE = formats.load("chorale-g-major")
HYMN = formats.read(
    b"""X:1
M:4/4
L:1/4
K:C
V:1
c d e/2f/2 g | g f e2 |
w: Glo-ry to_ God a-_bove
w: Sing it ev-er on high_ now
V:2
G, G, G, G, | A, B, C2 |
V:3
E, F, E, E, | F, G, G,2 |
V:4
C, B,, C,/2D,/2 E, | D, G,, C,2 |
""",
    "hymn.abc",
)


def exported(score, **look):
    return fromstring(formats.encode(score, ".musicxml", **look))


def test_a_plain_copy_is_black_and_has_one_mark_where_bach_stops():
    [page] = engrave(CONTINUED, bars=(21, 28), paper="A4", plain=True)
    assert NEW_COLOUR not in page and "New" not in words(page)
    assert words(page).count("Bach’s music ends here") == 1
    assert "The original ends here" in "".join(exported(replace(CONTINUED, title="Mine"), plain=True).itertext())


def test_a_harmonised_tune_has_no_join_and_one_label_to_a_staff():
    ours = CHORALE.with_voices([note._replace(new=v > 0) for note in notes] for v, notes in enumerate(CHORALE.voices))
    assert "ends here" not in engrave(ours, paper="A4", plain=True)[0]
    assert words(engrave(ours, paper="A4", layout="keyboard")[0]).count("New") == 2


def test_a_command_gives_the_heading_and_labels_the_entries(tmp_path):
    options = ["--title", "A <fugue>", "--composer", "JSB", "--tempo-mark", "Vivo", "--entries", "--bars", "1-9"]
    for suffix in ("html", "musicxml"):
        assert main(["convert", "fugue-g-major", *options, "-o", str(path := tmp_path / f"a.{suffix}")]) == 0
        assert all(text in path.read_text("utf-8") for text in ("A &lt;fugue&gt;", "JSB", "Vivo", "Subject", "Answer"))
    assert fromstring(path.read_bytes()).find(".//metronome/beat-unit-dot") is not None
    assert formats.load(path).tempos == formats.load("fugue-g-major").tempos


@pytest.mark.parametrize("options", [["--show", "all"], ["--part", "tuba"], ["--part", "each"], ["--title", "x" * 999]])
def test_a_bad_choice_is_refused_in_one_line(options, tmp_path, capsys):
    assert main(["convert", "chorale-g-major", *options, "-o", str(tmp_path / "a.musicxml")]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1 and not list(tmp_path.iterdir())


def test_a_slowing_close_says_rit_unless_no_tempo_is_wanted():
    slowing = replace(CHORALE, tempos=(Tempo(72), Tempo(66, Fraction(52)), Tempo(58, Fraction(54))))
    assert {"rit.", "= 72"} <= set(words(engrave(slowing, paper="A4", layout="keyboard")[0]))
    assert not {"rit.", "= 72"} & set(words(engrave(slowing, paper="A4", layout="keyboard", tempo_mark="none")[0]))


def test_a_part_has_its_own_notes_counted_rests_the_fermatas_and_the_words(monkeypatch):
    monkeypatch.setattr("fugue.formats.engraving.BARS_AT_ONCE", 16)
    pages = engrave(formats.load("contrapunctus-14"), paper="A4", part="tenor")
    tenor = formats.load("contrapunctus-14").voices[2]
    assert drawn(pages) == {(2, index) for index in range(len(tenor))} and 'class="multiRest"' in pages[0]
    assert len(bars := re.findall(r'id="bar(\d+)"', "".join(pages))) == len(set(bars))
    alto = formats.read(formats.encode(CHORALE, ".musicxml", part="2"), "alto.musicxml")
    assert (alto.voice_names, bare(alto)) == (("Alto",), bare(CHORALE)[1:2])
    assert sum(note.fermata for note in alto.notes) == sum(note.fermata for note in CHORALE.voices[0])
    bass = formats.read(formats.encode(HYMN, ".musicxml", part="bass"), "bass.musicxml")
    assert verses(bass.notes) == verses(HYMN.voices[0])
    assert formats.encode(HYMN, ".html", part="each").count(b">Glo<") == 4


def test_a_choir_on_two_staves_has_its_names_one_fermata_to_a_staff_and_its_words_once():
    paused = CHORALE.with_voices([*notes[:-1], notes[-1]._replace(fermata=True)] for notes in CHORALE.voices)
    [page] = engrave(paused, layout="keyboard")
    assert page.count('class="fermata"') == 2 * sum(note.fermata for note in paused.voices[0])
    assert {"Soprano", "Alto", "Tenor", "Bass"} <= set(words(page)) and "Keyboard" not in words(page)
    assert formats.read(formats.encode(paused, ".musicxml", layout="keyboard"), "a.musicxml").voices == paused.voices
    sung = replace(HYMN, voices=(HYMN.voices[0],) * 4)
    assert [words(engrave(sung, layout=layout)[0]).count("Glo") for layout in ("keyboard", "open")] == [1, 4]
    assert "Keyboard" not in words(engrave(FUGUE, bars=(1, 2), layout="keyboard")[0])


def test_a_low_alto_keeps_the_treble_clef():
    assert lay_out(HYMN, "open")[1].staves[0].clef == TREBLE


def test_melismas_are_slurred_in_every_voice_that_sings_them():
    assert melismas(HYMN.voices[0]) == [Slur(2, 3, True), Slur(5, 6, False)]
    assert len(exported(HYMN).findall("part[@id='P4']//slur[@type='start']")) == 2
    wordless = line(*[(1, 60)] * 40)
    assert melismas([HYMN.voices[0][1]._replace(start=Fraction(-1)), *wordless]) == []


def test_voices_that_rest_together_share_the_sign():
    voice = line((2, 72))
    [page] = engrave(
        Score((voice, line((2, 65)), line((4, 55)), line((4, 48), (4, 48)))), bars=(1, 1), layout="keyboard"
    )
    assert page.count('class="rest"') == 1


def test_an_inner_voice_moves_to_the_staff_that_suits_it_but_not_during_a_note():
    middle = line((8, 67), *[(1, 50)] * 7, (5, 50), *[(1, 69)] * 12)
    score = Score((line((32, 76)), middle, line((32, 40))))
    assert hands.splits(score, lay_out(score, "keyboard")[0], score.bars) == [2, 2, 1, 1, 1, 2, 2, 2]


@pytest.mark.parametrize("layout", ["open", "keyboard"])
def test_the_harmony_is_engraved_and_exported_and_changes_no_note(layout):
    found = annotate(CHORALE)
    page = "".join(engrave(CHORALE, layout=layout, show=tuple(HARMONY)))
    assert page.count('class="harm numeral"') == len(found.chords)
    assert page.count('class="dir"') >= len(found.cadences) + len(found.non_chord_notes) // 2
    assert all(text in page for text in (">G:<", ">D7<", "perfect in G", ">4–3<", 'class="fb"'))
    numerals = [each.text for each in exported(CHORALE, layout=layout, show="numerals", bars=(2, 3)).iter("words")]
    assert numerals[0].startswith("G: ") and "/" not in "".join(numerals).replace("/V", "")
    again = formats.read(formats.encode(CHORALE, ".musicxml", layout=layout, show="numerals,cadences"), "a.musicxml")
    assert (again.voices, again.chords) == (CHORALE.voices, ())


@pytest.mark.parametrize(
    ("romantext", "pieces"),
    [("bb: viiø6/5/V", ["b♭:", "vii", "ø6", "5", "/V"]), ("bVImaj7", ["♭VI", "M7"]), ("Ger6/5", ["Ger", "6", "5"])],
)
def test_a_numeral_is_set_with_its_figures_raised(romantext, pieces):
    assert list(fromstring(lettering.numeral(romantext)).itertext()) == pieces


@settings(max_examples=12)
@given(scores(), st.sampled_from(list(LAYOUTS)), st.sampled_from(["", "1"]))
def test_any_score_takes_every_marking(score, layout, part):
    pages = engrave(score, paper="A4", layout=layout, part=part, show=tuple(HARMONY), entries=True, plain=True)
    voices = score.voices[:1] if part else score.voices
    assert drawn(pages) == {(voice, index) for voice, notes in enumerate(voices) for index in range(len(notes))}


def test_music21_reads_an_annotated_score():
    from music21 import converter

    written = formats.encode(CHORALE, ".musicxml", layout="keyboard", show="numerals,figures,cadences,non-chord")
    notes = converter.parseData(written.decode(), format="musicxml").stripTies().flatten().notes
    assert len(notes) == len(list(CHORALE.notes))


def test_the_numerals_of_a_lead_sheet_follow_its_symbols():
    tune = formats.read(b'X:1\nM:4/4\nL:1/4\nK:C\n"C"c2 "Am"c2|"F"c2 "G7"d2|"C/E"c2 "G"B2|"C"c4|]', "tune.abc")
    numerals = [each.text for each in exported(tune, show="numerals").iter("words")]
    assert numerals == ["C: I", "vi", "IV", "V7", "I6", "V", "I"]


def test_a_short_piece_never_ends_in_a_stub_of_a_system():
    for last in range(8, 13):
        [page] = engrave(CHORALE, bars=(1, last), paper="A4", layout="keyboard")
        counts = [system.count('class="measure"') for system in page.split('class="system"')[1:]]
        assert sum(counts) == last and 2 * counts[-1] >= max(counts)
