from dataclasses import replace

import numpy as np
import pytest

from fugue import formats
from fugue.analysis.cadences import find_cadences
from fugue.analysis.habits import HABITS, bachs_ranges, habits_of, is_hymn
from fugue.analysis.harmony import find_harmony
from fugue.analysis.phrases import entry_spans, find_structure
from fugue.analysis.subjects import find_subjects
from fugue.compose.continuation import continue_piece
from fugue.compose.settings import Settings
from fugue.formats.typed import parse_melody
from fugue.grid import Grid
from fugue.score import Key
from fugue.theory.keys import numbered_key


def chords(*lines):
    voices = [parse_melody(line).voices[0] for line in lines]
    return Grid.of(replace(parse_melody(lines[0]), voices=tuple(voices), key=Key()))


@pytest.fixture(scope="module")
def c_minor():
    piece = formats.load("fugue-c-minor")
    grid = Grid.of(piece)
    return grid, find_structure(grid, entry_spans(find_subjects(piece).entries, grid.step))


@pytest.mark.parametrize(("bass", "last", "kind"), [("C3", "I", "perfect"), ("A3", "vi", "interrupted")])
def test_a_cadence_and_its_chords(bass, last, kind):
    grid = chords("E5 F5 D5:2 C5:4", "C5 C5 B4:2 C5:4", "G4 A4 G4:2 E4:4", f"C3 F3 G3:2 {bass}:4")
    harmony = find_harmony(grid)
    assert [harmony.chord(step).numeral for step in (0, 4, 8, 16)] == ["I", "IV", "V", last]
    assert find_cadences(grid, harmony) == [(16, 0, kind)]


def test_the_keys_and_the_close_of_a_fugue(c_minor):
    _, structure = c_minor
    assert [str(numbered_key(int(structure.keys[16 * bar]))) for bar in (1, 11, 21)] == [
        "C minor",
        "Eb major",
        "C minor",
    ]
    assert 28.5 * 16 in [cadence.step for cadence in structure.cadences]


def test_the_phrases_of_a_fugue(c_minor):
    grid, structure = c_minor
    phrases = structure.phrases(grid)
    function = {bar: next(each.function for each in phrases if each.stop > 16 * bar - 6) for bar in (3, 7, 10, 13)}
    assert function == {3: "entry", 7: "entry", 10: "sequence", 13: "sequence"}
    assert [span.voice for span in structure.pedals] == [2] and (2, 0, 98) in structure.absences


def test_a_hymn_is_told_from_a_fugue():
    names = ("chorale-g-major", "chorale-b-minor", "fugue-b-major", "contrapunctus-1")
    assert [is_hymn(Grid.of(formats.load(name))) for name in names] == [True, True, False, False]


def test_habits_tell_the_dummy_from_bach():
    def outside(grid):
        ranges = zip(HABITS, habits_of(grid), bachs_ranges()["fugues"], strict=True)
        return {habit.name for habit, value, (low, _, high) in ranges if not low <= value <= high}

    piece = formats.load("contrapunctus-14")
    dummy = Grid.of(continue_piece(piece, Settings("dummy")))[238 * 16 :]
    assert len(outside(Grid.of(piece)[: 238 * 16])) == 0 and len(outside(dummy)) >= 2 and "Imitation" in outside(dummy)
    assert np.isfinite(habits_of(dummy[:1]) + habits_of(dummy[:0])).all()
