import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fugue.analysis.figures import compare, divergence
from fugue.grid import Grid
from tests.pieces import fugue, wandering

histogram = st.lists(st.integers(0, 50), min_size=6, max_size=6).map(np.array)


@given(histogram, histogram)
def test_divergence_is_symmetric_bounded_and_blind_to_scale(one, other):
    assert 0 <= divergence(one, other) <= 1
    assert divergence(one, other) == pytest.approx(divergence(other, 3 * one))
    assert divergence(one, 2 * one) == pytest.approx(0)


def test_nothing_in_common_is_one_bit():
    assert divergence(np.array([1, 0]), np.array([0, 1])) == divergence(np.array([1, 0]), np.array([0, 0])) == 1


def test_figures_are_the_judges(judge):
    piece = wandering(4, bars=20)
    found, grid = compare(piece, piece.bar(13).start, piece.end), Grid.of(piece)
    whole = judge.Grid(grid.pitch.astype(int), grid.onset)
    theirs = judge.report([whole], whole.cut(0, 192), 192)
    names = "parallels_per_100_bars", "rough_dissonances_per_100_bars", "notes_per_bar", "rest_share", "crossed_share"
    assert found.take == pytest.approx([theirs[name] for name in names])
    assert found.distance == pytest.approx(theirs["divergence"]["mean"])


def test_the_spread_comes_from_the_pieces_own_stretches():
    piece = fugue()
    found = compare(piece, piece.bar(209).start, piece.bar(239).start)
    assert 0.015 < np.median(found.own_distances) < 0.04
    for chart in found.charts:
        commonest = chart.piece.argmax()
        assert chart.low[commonest] < chart.piece[commonest] < chart.high[commonest]


def test_a_take_in_the_first_bar_is_compared_with_the_given_notes():
    piece = wandering(1, bars=1)
    marked = piece.with_voices([[note._replace(new=index > 1) for index, note in enumerate(piece.voices[0])]])
    assert compare(marked).piece.notes_per_bar == 8 and compare(marked).distance > 0
