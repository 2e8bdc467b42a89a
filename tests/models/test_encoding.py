import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fugue.models.encoding import NARROWEST, WIDEST, Classes, encode
from tests.pieces import pitches


def test_the_papers_five_numbers_and_the_flag():
    rest, c, g = encode(np.array([0, 60, 79]), middle=67)
    assert rest.tolist() == [0, 0, 0, 0, 0, 1]
    assert c == pytest.approx([-7 / 6, 1, 0, 1, 0, 0])
    assert g == pytest.approx([2, -(0.75**0.5), -0.5, 0.75**0.5, 0.5, 0])


def test_ranges_are_the_papers_table_at_written_pitch():
    classes = Classes.of(pitches(238))
    assert (classes.low - 8).tolist() == [54, 45, 40, 28] and (classes.high - 8).tolist() == [76, 71, 62, 54]


@given(arrays(np.int16, st.tuples(st.integers(1, 9), st.integers(1, 6)), elements=st.integers(0, 127)))
def test_any_music_gets_bounded_classes_that_give_its_pitches_back(pitch):
    classes = Classes.of(pitch)
    assert ((classes.high - classes.low >= NARROWEST) & (classes.high - classes.low <= WIDEST)).all()
    assert classes.low.min() >= 1 and classes.high.max() <= 127
    within = (pitch == 0) | ((pitch >= classes.low) & (pitch <= classes.high))
    assert (classes.likeliest(classes.targets(pitch)) == pitch)[within].all()
