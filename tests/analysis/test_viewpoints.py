from dataclasses import replace
from fractions import Fraction

import numpy as np

from fugue.analysis.viewpoints import LENGTH, PITCH_CLASS, POSITION, hazards, histograms
from fugue.grid import Grid
from fugue.score import Key, Metre
from tests.pieces import fugue, wandering


def test_histograms_are_the_judges(judge):
    grid = Grid.of(fugue())
    theirs = judge.distributions(judge.Grid(grid.pitch.astype(int), grid.onset))
    assert {name: counts.tolist() for name, counts in histograms(grid).items()} == {
        name: counts.tolist() for name, counts in theirs.items()
    }


def test_bins_follow_the_step_and_the_metre():
    grid = Grid.of(wandering(2, bars=2, metre=Metre(3, 4), length=Fraction(1, 3)))
    assert POSITION.count(grid).tolist() == [4, 0] * 9
    assert LENGTH.count(grid)[2] == 36 and len(LENGTH.labels(grid)) == 49


def test_positions_come_only_from_bars_of_the_last_metre():
    piece = replace(wandering(1, bars=4, length=Fraction(1)), metres=(Metre(), Metre(3, 4, Fraction(4))))
    assert POSITION.count(Grid.of(piece)).tolist() == [4, 0, 0, 0] * 3


def test_notes_are_named_as_in_the_key():
    grid = Grid.of(replace(wandering(1), key=Key.parse("D minor")))
    assert " ".join(PITCH_CLASS.labels(grid)) == "C C♯ D E♭ E F F♯ G G♯ A B♭ B"


def test_hazards():
    assert hazards(np.array([0, 2, 1, 1, 0])).tolist() == [0, 0.5, 0.5, 1, 0]
