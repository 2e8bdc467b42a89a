from fractions import Fraction as F

import pytest

from fugue.grid import Grid, choose_step
from fugue.score import Note, Score


def run(length, count):
    return tuple(Note(i * length, length, 60 + i % 5) for i in range(count))


def test_a_repeated_note_is_not_a_held_one():
    grid = Grid.of(Score(((Note(F(0), F(1, 2), 60), Note(F(1, 2), F(1, 4), 60), Note(F(1), F(1, 4), 62)),)))
    assert grid.pitch[:, 0].tolist() == [60, 60, 60, 0, 62]
    assert [column.tolist() for column in grid.notes(0)] == [[0, 2, 4], [2, 1, 1], [60, 60, 62]]


def test_of_a_chord_it_sees_the_top_and_in_the_bass_the_bottom():
    chords = [tuple(Note(F(0), F(1), pitch) for pitch in chord) for chord in ((67, 72), (48, 55))]
    assert Grid.of(Score(tuple(chords))).pitch[0].tolist() == [72, 48]


@pytest.mark.parametrize(
    ("voices", "step"),
    [
        ((run(F(1), 8),), F(1, 4)),
        ((run(F(1, 3), 12),), F(1, 6)),
        ((run(F(1, 8), 16),), F(1, 8)),
        ((run(F(1, 3), 12), run(F(1, 4), 16)), F(1, 12)),
        ((run(F(1, 8), 2), run(F(1, 4), 100)), F(1, 4)),
    ],
)
def test_the_step_suits_the_piece_but_not_a_stray_ornament(voices, step):
    assert choose_step(Score(voices)) == step
