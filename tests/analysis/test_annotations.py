import json
from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fugue import formats
from fugue.analysis.annotations import annotate
from fugue.cli import main
from fugue.formats.corrections import correct
from fugue.score import Note, Score
from tests.analysis.planting import abc


def numerals(score):
    return " ".join(chord.numeral for chord in annotate(score).chords)


def test_numerals_figures_and_symbols():
    chords = annotate(abc("e d c c|c2 B2|c4; G G G A|G2 F2|E4; C B, C D|E2 D2|C4; C, G, E, F,|G,2 G,,2|C,4")).chords
    assert [chord.numeral for chord in chords] == ["I", "V", "I6", "ii6/5", "I6/4", "V7", "I"]
    assert [chord.figures for chord in chords[2:6]] == [("6",), ("6", "5"), ("6", "4"), ("7",)]
    assert [str(chord.symbol) for chord in chords[2:6]] == ["C/E", "Dm7/F", "C/G", "G7"]
    assert {str(chord.key) for chord in chords} == {"C major"}


def test_chromatic_chords():
    assert numerals(abc("c c c B|A4; E ^D E E|E4; A, A, A, ^G,|C4; A,, F,, E,, E,|A,,4", "Am")) == "i Ger6/5 i6/4 V i"
    assert numerals(abc("c _B ^G2|A4; E F E2|E4; A, D B,2|C4; A,, D, E,2|A,,4", "Am")) == "i N6 V i"


@pytest.mark.parametrize("semitones", [-5, 1, 6])
def test_a_transposed_piece_has_the_same_numerals(semitones):
    score = formats.load("chorale-g-major")
    assert numerals(correct(score, semitones=semitones)) == numerals(score)


@pytest.mark.parametrize(
    "kind, key, text",
    [
        ("perfect", "C", "c c B2|c4; G A G2|G4; E F D2|E4; C, F, G,2|C,4"),
        ("imperfect authentic", "C", "e f d2|e4; G A G2|G4; C C B,2|C4; C, F, G,2|C,4"),
        ("half", "C", "c B c c|B4; G G G A|G4; E D E F|D4; C, G, C, F,|G,4"),
        ("plagal", "C", "c B c c|c4; G G G A|G4; E D E F|E4; C, G, C, F,|C,4"),
        ("interrupted", "C", "c c B2|c4; G A G2|E4; E F D2|C4; C, F, G,2|A,4"),
        ("Phrygian", "Am", "c B c d|e4; A ^G A A|^G4; E E E D|B,4; A, E, A, F,|E,4"),
    ],
)
def test_cadences_by_name(kind, key, text):
    score = abc(text, key)
    assert annotate(score).cadences[-1] == (4, kind, score.key)


def test_a_fugue_closes_in_passing():
    cadences = annotate(formats.load("fugue-f-major")).cadences
    assert [str(each.key) for each in cadences if each.kind == "perfect"] == ["D minor", "G minor", "F major"]


def test_notes_outside_the_chords():
    score = abc("e/d/ c c2-|c B c2; G G A2|G2 G2; E E F2|D2 E2; C, C, F,2|G,2 C,2")
    found = [(note.onset, note.voice, note.label) for note in annotate(score).non_chord_notes]
    assert found == [(F(1, 2), 0, "p"), (4, 0, "4–3")]


def test_the_command_prints_chords_and_cadences(capsys):
    assert main(["analyse", "chorale-f-major", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["chords"][-1].items() >= {"key": "F major", "numeral": "I", "symbol": "F"}.items()
    assert found["cadences"][-1].items() >= {"kind": "perfect", "key": "F major"}.items()
    assert found["cadences"][-1]["onset"] == found["chords"][-1]["onset"]


NOTES = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 9), st.integers(55, 70), st.booleans()), max_size=12)


@given(st.lists(NOTES, min_size=1, max_size=5), st.sampled_from([1, 4, 6, 7]))
def test_any_notes_get_labels_in_order_of_time(voices, parts):
    lines = ([Note(F(a, parts), F(b, parts), p, fermata=f) for a, b, p, f in voice] for voice in voices)
    score = Score(()).with_voices(lines)
    found = annotate(score)
    assert bool(found.chords) == any(voices)
    for labels in found:
        onsets = [label.onset for label in labels]
        assert onsets == sorted(onsets) and all(0 <= onset < score.end for onset in onsets)
