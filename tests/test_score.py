from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fugue.errors import FugueError
from fugue.score import Key, Metre, Note, Score


@given(st.integers(-7, 7), st.booleans())
def test_a_key_reads_back_from_its_name(sharps, minor):
    key = Key(sharps, minor)
    assert Key.parse(str(key)) == key
    assert Key.on(key.tonic, minor).tonic == key.tonic


@pytest.mark.parametrize(("text", "name"), [("bb minor", "Bb minor"), ("F sharp", "F# major"), ("Ebm", "Eb minor")])
def test_keys_as_people_type_them(text, name):
    assert str(Key.parse(text)) == name


def test_a_word_that_is_no_key_is_refused():
    with pytest.raises(FugueError, match="'H dur' is not a key"):
        Key.parse("H dur")


def test_bars_follow_the_pickup_and_changes_of_metre_and_go_on_beyond_the_end():
    score = Score(((Note(F(3), F(7), 60),),), metres=(Metre(), Metre(6, 8, F(8))), pickup=F(1))
    assert [(bar.number, bar.start, bar.end) for bar in score.bars] == [(0, 0, 4), (1, 4, 8), (2, 8, 11)]
    assert (score.bar(4).start, score.bar(4).metre.beat) == (14, F(3, 2))
    assert [score.bar_at(F(time)).number for time in (3, 4, 10, 11)] == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("text", "name", "signature", "tonal"),
    [
        ("D dorian", "D dorian", 0, "D minor"),
        ("Ephr", "E phrygian", 0, "E minor"),
        ("A Mix", "A mixolydian", 2, "A major"),
        ("bb lydian", "Bb lydian", -1, "Bb major"),
        ("C aeolian", "C minor", -3, "C minor"),
    ],
)
def test_a_mode_keeps_its_tonic_and_has_its_own_signature(text, name, signature, tonal):
    key = Key.parse(text)
    assert (str(key), key.signature, str(key.tonal)) == (name, signature, tonal)
    assert Key.with_signature(signature, key.scale) == key


def test_voices_have_the_usual_names_where_the_file_gives_none():
    score = Score(((), (), ()), names=("Flute", "", "Cello"))
    assert score.voice_names == ("Flute", "Middle voice", "Cello")
    assert score.with_voices([(), ()]).voice_names == ("Upper voice", "Lower voice")
