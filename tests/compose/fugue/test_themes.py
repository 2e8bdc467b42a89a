import pytest

from fugue.analysis.subjects import Subject
from fugue.compose.fugue.themes import at_home, changes_mode_well, dominant_of, shaped
from fugue.formats.typed import parse_melody
from fugue.score import Key

D_MINOR = Key.parse("D minor")


def theme(text):
    return Subject("I", parse_melody(text).voices[0])


def classes(notes):
    return [note.pitch % 12 for note in notes]


@pytest.mark.parametrize(
    ("key", "subject", "answer"),
    [
        ("C major", "C D E F G F E A", "G A B C D C B E"),  # Real.
        ("D minor", "D4 A4 F D C# D E F", "A D C A G# A B C"),
        ("C minor", "C B C G Ab C B C D G", "G F# G C Eb G F# G A D"),
        ("Bb major", "F G F Bb D4 C", "Bb D C F A G"),
        (
            "Eb major",
            "Bb G F G Eb Ab G Ab r C Bb A F Eb5 D C Bb",
            "Eb D C D Bb Eb D Eb r F Eb D Bb Ab G F Eb",
        ),  # Modulates.
    ],
)
def test_answers_are_those_that_bach_gives(key, subject, answer):
    home = Key.parse(key)
    assert classes(shaped(theme(subject), home, dominant_of(home), "answer")) == classes(theme(answer).notes)


def test_inversion_swaps_tonic_and_dominant_and_keeps_the_mode():
    inverted = shaped(theme("D4 A4 F D C# D E F"), D_MINOR, D_MINOR, "inverted")
    assert classes(inverted) == classes(theme("A D F A Bb A G F").notes)


def test_a_major_subject_gets_its_leading_note_in_a_minor_key():
    moved = shaped(theme("C B A G A B C E"), Key(), Key(0, True), "upright")
    assert classes(moved) == classes(theme("A G F E F# G# A C").notes)


def test_a_chromatic_subject_keeps_to_its_mode():
    assert changes_mode_well(theme("D4 A4 F D C# D"), D_MINOR)
    assert not changes_mode_well(theme("D C# C B Bb A"), D_MINOR)


def test_a_subject_taken_from_its_answer_goes_home():
    assert at_home(theme("A G# A C B G# A"), D_MINOR).notes[0].pitch % 12 == D_MINOR.tonic
