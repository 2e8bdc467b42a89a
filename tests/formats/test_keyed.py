from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fugue.errors import FugueError
from fugue.formats.keyed import Press, line_of, note_names
from fugue.formats.typed import parse_melody
from fugue.score import Metre

keys, lengths = st.integers(21, 127), st.sampled_from([0.25, 0.375, 0.5, 1, 1.5, 2, 6])
notes, rests = st.builds(Press, keys, lengths, fermata=st.booleans()), st.builds(Press, st.none(), lengths)


@given(notes, st.lists(notes | rests, max_size=12), st.sampled_from([Metre(), Metre(3, 8)]), st.sampled_from([0, 1]))
def test_the_names_of_an_entered_line_read_back_as_that_line(first, others, metre, upbeat):
    line = line_of([first, *others, Press(60, 1)], metre, Fraction(upbeat))
    read = parse_melody(note_names(line))
    assert [note._replace(alter=None) for note in read.notes] == list(line.notes)
    assert (read.key, read.metres, read.pickup) == (line.key, line.metres, line.pickup)


@pytest.mark.parametrize(("tempo", "about"), [(72, None), (100, None), (44, 50), (180, 168)])
def test_uneven_playing_is_heard_in_rhythm(tempo, about):
    rhythm = [1, 1.5, 0.5, 1, 1, 0.5, 0.25, 0.25, 1, 2, 0.5, 0.5, 1, 2]
    seconds = np.array(rhythm) * 60 / tempo * np.random.default_rng(tempo).normal(1, 0.05, len(rhythm))
    presses = [Press(62, None, end - length, end - 0.05) for end, length in zip(seconds.cumsum(), seconds, strict=True)]
    slip = Press(61, None, -0.02, 0.02)
    line = line_of([slip, *presses], Metre(), about=about)
    assert [note.length for note in line.notes] == rhythm
    assert line.tempos[0].quarters_per_minute == pytest.approx(tempo, rel=0.06)


def test_rests_alone_and_an_upbeat_of_a_whole_bar_are_refused():
    with pytest.raises(FugueError, match="no notes"):
        line_of([Press(None, 1)], Metre())
    with pytest.raises(FugueError, match="upbeat"):
        line_of([Press(60, 1)], Metre(3, 4), Fraction(3))
