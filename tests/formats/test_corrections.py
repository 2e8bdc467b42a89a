from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fugue import formats
from fugue.errors import FugueError
from fugue.formats.corrections import correct
from fugue.formats.spelling import spell, written
from fugue.score import Key, Metre, Score
from tests.formats.music import bare, line, scores

CHORALE = formats.load("chorale-b-minor")


def test_transposing_moves_key_and_spelling_together():
    moved = correct(CHORALE, semitones=-4)
    assert moved.key == Key.parse("G minor")
    assert written(moved.voices[0][3].pitch, spell(moved)[0][3]) == ("F", 1, 4)
    assert correct(moved, semitones=4) == CHORALE


def test_another_metre_keeps_the_upbeat_unless_told():
    waltz = correct(CHORALE, metre="3/4")
    assert (waltz.metres, waltz.pickup, waltz.voices[0][0].start) == ((Metre(3, 4),), 1, 2)
    assert correct(CHORALE, upbeat="0").voices[0][0].start == 0


def test_a_held_out_fugue_finds_its_voices_and_its_spelling_again():
    fugue = formats.load("fugue-f-minor")
    flat = Score((), fugue.key).with_voices([[note._replace(alter=None) for note in fugue.notes]])
    found = correct(flat, voices=3)
    assert sum((Counter(a) & Counter(b)).total() for a, b in zip(bare(found), bare(fugue), strict=True)) > 0.93 * 1117
    unspelled = fugue.with_voices([note._replace(alter=None) for note in voice] for voice in fugue.voices)
    assert np.mean(np.concatenate(spell(unspelled)) == np.concatenate(spell(fugue))) > 0.99


@given(scores(), st.integers(1, 6))
def test_sharing_out_the_voices_loses_no_note(score, count):
    count = min(count, len(score.voices))
    shared = correct(score, voices=count)
    assert (len(shared.voices), Counter(shared.notes)) == (count, Counter(score.notes))


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"metre": "waltz"}, "not a metre"),
        ({"metre": "3/5"}, "not a time signature"),
        ({"upbeat": "4"}, "less than 4 quarters"),
        ({"upbeat": "1/0"}, "not an upbeat"),
        ({"voices": 7}, "1 to 6 voices"),
        ({"voices": 3}, "too few notes"),
        ({"semitones": 90}, "out of the range"),
        ({"key": "H dur"}, "not a key"),
    ],
)
def test_impossible_corrections(asked, cause):
    with pytest.raises(FugueError, match=cause):
        correct(Score((line((1, 60), (1, 62)),)), **asked)
