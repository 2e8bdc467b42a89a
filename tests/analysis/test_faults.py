from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fugue.analysis.faults import find_faults, parallels, unresolved_dissonances
from fugue.grid import Grid
from fugue.score import Key, Note, Score


def chords(*rows, length=F(2), key="C major"):
    """Each row is a chord, top voice first; 0 is a rest."""
    voices = [[Note(i * length, length, p) for i, p in enumerate(line) if p] for line in zip(*rows, strict=True)]
    return Score(tuple(map(tuple, voices)), Key.parse(key))


def marked(score):
    return [(fault.kind, fault.voices) for fault in find_faults(score)]


@pytest.mark.parametrize(
    "rows, faults",
    [
        ([(72, 67, 64, 48), (72, 69, 65, 53), (71, 67, 62, 55), (72, 67, 64, 48)], []),
        ([(67, 60), (69, 62)], [("parallel fifths", (0, 1))]),
        ([(72, 64, 48), (74, 65, 50)], [("parallel octaves", (0, 2))]),
        ([(67, 60), (67, 60)], []),
        ([(64, 48), (69, 50)], [("direct fifths", (0, 1))]),
        ([(64, 48), (74, 50)], [("direct octaves", (0, 1))]),
        ([(72, 48), (74, 55)], []),
        ([(70, 60), (76, 55)], [("unresolved dissonance", (0, 1))]),
        ([(70, 60), (69, 53)], []),
        ([(71, 65, 62, 43), (72, 67, 60, 48)], [("unresolved seventh", (1,))]),
        ([(71, 67, 62, 43), (67, 64, 60, 48)], [("unresolved leading note", (0,))]),
        ([(74, 71, 67, 43), (72, 67, 64, 48)], []),
        ([(72, 64, 57), (76, 61, 57)], [("false relation", (0, 1))]),
        ([(72, 64, 57), (73, 64, 57)], []),
        ([(64, 60), (60, 64), (60, 64)], [("crossing", (0, 1))]),
        ([(60, 0, 64)], [("crossing", (0, 2))]),
    ],
)
def test_each_rule_on_a_textbook_case(rows, faults):
    assert marked(chords(*rows)) == faults


def test_a_fault_names_its_bar_its_notes_and_its_rule():
    score = chords((64, 60), (67, 60), (69, 62))
    (fault,) = find_faults(score)
    assert (fault.bar, fault.start, fault.end, fault.notes) == (2, 2, 6, ((0, 1), (0, 2), (1, 1), (1, 2)))
    assert "fifth" in fault.rule
    assert find_faults(score, start=F(4)) and not find_faults(score, start=F(5))


@pytest.mark.parametrize("clash, onward, found", [(69, 57, True), (60, 57, True), (69, 54, False), (71, 57, False)])
def test_a_leap_onto_a_clash_and_off_it_is_excused_only_by_a_suspension(clash, onward, found):
    top = tuple(Note(F(i), F(1), pitch) for i, pitch in enumerate([64, clash, 74, 74]))
    bass = Note(F(0), F(3), 55), Note(F(3), F(1), onward)
    assert (("leaping dissonance", (0, 1)) in marked(Score((top, bass)))) == found


def test_a_breath_does_not_hide_parallels():
    assert marked(chords((67, 60), (0, 0), (69, 62), length=F(1, 4))) == [("parallel fifths", (0, 1))]
    assert not marked(chords((67, 60), (0, 0), (69, 62)))


def test_a_fermata_excuses_a_false_relation():
    top, *rest = chords((72, 64, 57), (76, 61, 57)).voices
    assert not marked(Score(((top[0]._replace(fermata=True), top[1]), *rest)))


def test_written_spelling_decides_a_false_relation():
    top, bass = chords((67, 48), (72, 44)).voices
    assert marked(Score((top, bass))) == [("false relation", (0, 1))]
    assert not marked(Score((top, (bass[0], bass[1]._replace(alter=-1)))))


NOTES = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 9), st.integers(55, 70)), max_size=12)


@given(st.lists(NOTES, min_size=1, max_size=4), st.sampled_from([4, 6, 7]))
def test_faults_point_at_real_notes_whatever_the_chords_and_rhythms(voices, parts):
    score = Score(()).with_voices([Note(F(a, parts), F(b, parts), p) for a, b, p in voice] for voice in voices)
    for fault in find_faults(score):
        assert all(fault.start <= score.voices[v][i].start < fault.end for v, i in fault.notes)


@given(st.integers(0, 2**32 - 1))
def test_the_counts_are_the_outside_judges(judge, seed):
    rows = np.random.default_rng(seed).choice([0, 0, 48, 50, 55, 57, 60, 62], (60, 3))
    grid = Grid.of(chords(*rows.tolist(), length=F(1, 4)))
    theirs = judge.Grid(grid.pitch.astype(int), grid.onset)
    assert len(parallels(grid)) == judge.parallels(theirs)
    assert len(unresolved_dissonances(grid)) == judge.rough_dissonances(theirs)
