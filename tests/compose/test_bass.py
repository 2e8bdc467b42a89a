from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fugue.compose.bass import add_bass
from fugue.errors import FugueError
from fugue.models.bach_prop import Design, pretrained
from fugue.score import Key, Note, Score


def melody(notes, key=0):
    tune, time = [], F(0)
    for pitch, thirds in notes:
        tune.append(Note(time, F(thirds, 3), pitch))
        time = tune[-1].end
    return Score((tuple(tune),), Key.on(key))


@given(st.lists(st.tuples(st.integers(55, 90), st.integers(1, 9)), min_size=1), st.none() | st.integers(0, 99))
def test_the_bass_is_singable_lies_under_the_tune_and_lasts_as_long(notes, seed):
    tune = melody(notes)
    top, bass = add_bass(tune, pretrained(Design()), seed=seed).voices
    assert top == tune.voices[0]
    assert [note.start for note in bass] == [0, *(note.end for note in bass[:-1])] and bass[-1].end == tune.end
    assert all(36 <= low.pitch <= min(62, *(n.pitch for n in top if n.start <= low.start < n.end)) for low in bass)


def test_a_cadence_gets_dominant_and_tonic_in_any_key():
    for key in (0, 7, 10):
        tune = melody([(60 + key + degree, 3) for degree in (7, 5, 4, 2, 0)], key)
        assert [(n.pitch - key) % 12 for n in add_bass(tune, pretrained(Design())).voices[1][-2:]] == [7, 0]


def test_silence_is_refused():
    with pytest.raises(FugueError, match="no notes"):
        add_bass(melody([]), pretrained(Design()))
