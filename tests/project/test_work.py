from fractions import Fraction as F
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fugue import formats
from fugue.compose.rewrite import rewrite
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.project import History, Project, Silence, Work
from fugue.score import Note, Score

SCALE = tuple(Note(F(2 * i), F(2), pitch) for i, pitch in enumerate([60, 62, 64, 65]))
WORK = Work(Score((SCALE, (Note(F(0), F(8), 48),))))


def outline(work, voice=0):
    return [(note.start, note.length, note.pitch, note.locked) for note in work.score.voices[voice]]


def test_a_changed_note_is_locked_and_leaves_no_rest():
    work = WORK.change_note(0, 1, pitch=61, alter=1)
    assert work.score.voices[0][1] == Note(F(2), F(2), 61, 1, locked=True)
    assert not work.silences and work.score.voices[1] == WORK.score.voices[1]


def test_a_longer_note_takes_from_the_next_and_a_shorter_leaves_a_rest():
    assert outline(WORK.change_note(0, 0, length=F(3)))[:2] == [(0, 3, 60, True), (3, 1, 62, False)]
    assert WORK.change_note(0, 0, length=F(1)).silences == (Silence(0, F(1), F(2)),)


def test_an_added_note_splits_a_long_one():
    assert outline(WORK.add_note(1, F(2), F(1), 43), 1) == [(0, 2, 48, False), (2, 1, 43, True), (3, 5, 48, False)]


def test_a_deleted_note_is_a_silence_until_written_over_or_released():
    work = WORK.delete_note(0, 1)
    assert work.silences == (Silence(0, F(2), F(4)),)
    assert work.add_note(0, F(2), F(1), 67).silences == (Silence(0, F(3), F(4)),)
    assert not work.lock_bars((1, 1), [0], locked=False).silences


def test_editing_one_note_of_a_chord_leaves_the_others():
    chord = Work(Score(((Note(F(0), F(1), 60), Note(F(0), F(1), 64)),)))
    assert [note.pitch for note in chord.change_note(0, 1, pitch=63).score.notes] == [60, 63]
    assert not chord.delete_note(0, 1).silences


def test_locking_bars_locks_just_their_notes():
    assert [note.locked for note in WORK.lock_bars((2, 2), [0]).score.notes] == [False, False, True, True, False]


@pytest.mark.parametrize("start, length, pitch", [(0, 1, 0), (0, 1, 128), (0, 0, 60), (-1, 1, 60), (0, 10**6, 60)])
def test_impossible_notes_are_refused(start, length, pitch):
    with pytest.raises(FugueError):
        WORK.add_note(0, F(start), F(length), pitch)


@given(st.lists(st.tuples(st.sampled_from("acd"), st.integers(0, 15), st.integers(1, 8)), max_size=12))
def test_edits_never_make_notes_or_silences_overlap(edits):
    work = WORK
    for kind, place, length in edits:
        notes = len(work.score.voices[0])
        if kind == "a" or not notes:
            work = work.add_note(0, F(place, 2), F(length, 2), 70)
        elif kind == "c":
            work = work.change_note(0, place % notes, length=F(length, 2))
        else:
            work = work.delete_note(0, place % notes)
    spans = sorted((each.start, each.end) for each in (*work.score.voices[0], *work.silences))
    assert all(before[1] <= after[0] for before, after in pairwise(spans))


def test_undo_and_redo_walk_the_steps_and_a_new_step_ends_the_future():
    one, two = Project().with_work("compose", WORK), Project().with_choice("plan", [1])
    history = History().do(one).do(one).do(two)
    assert history.undo().present == one and history.undo().undo().undo().present == Project()
    assert history.undo().redo() == history
    assert not history.undo().do(Project()).future


def test_work_that_is_replaced_goes_to_the_kept_takes_once():
    edited = WORK.delete_note(0, 0)
    project = Project().keep("compose", WORK).with_work("compose", edited).resume(0)
    assert project.works == {"compose": WORK}
    assert [take.work for take in project.with_piece(WORK.score).takes] == [WORK, edited]
    assert [take.name for take in project.drop(0).keep("finish", WORK).takes] == ["Take 2", "Take 3"]


def test_opening_a_project_rescues_the_music_that_it_lacks():
    edited, other = WORK.delete_note(0, 0), WORK.delete_note(0, 1)
    opened = Project().with_work("compose", WORK)
    assert opened.rescuing(opened) == opened
    rescued = opened.rescuing(Project().with_work("finish", edited).keep("compose", other, "Mine"))
    assert rescued.works == opened.works and [take.work for take in rescued.takes] == [other, edited]


@given(st.lists(st.tuples(st.sampled_from("acdl"), st.integers(0, 3), st.integers(0, 99)), min_size=1, max_size=6))
def test_every_edit_survives_two_rewrites(edits):
    work = Work(formats.load("chorale-f-major").before(F(12)))
    for kind, voice, place in edits:
        index = place % len(work.score.voices[voice])
        work = {
            "a": work.add_note(voice, 4 + F(place % 24, 4), F(1, 2), 61),
            "c": work.change_note(voice, index, pitch=59),
            "d": work.delete_note(voice, index),
            "l": work.lock_notes([(voice, index)]),
        }[kind]
    score = work.score
    for seed in range(2):
        score = rewrite(score, (1, 2), None, Settings(seed=seed, polish=0), silences=work.silences)
    for before, after in zip(work.score.voices, score.voices, strict=True):
        assert [note for note in before if note.locked] == [note for note in after if note.locked]
    assert not any(n.start < end and start < n.end for voice, start, end in work.silences for n in score.voices[voice])
