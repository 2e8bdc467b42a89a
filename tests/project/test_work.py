from contextlib import suppress
from fractions import Fraction as F
from functools import partial
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fugue import formats
from fugue.compose.rewrite import rewrite
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.project import Silence, Work
from fugue.score import Note, Score, Syllable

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


def test_no_edit_takes_time_from_a_locked_note():
    work = WORK.lock_notes([(0, 2)])
    assert outline(work.change_note(0, 0, length=F(4)))[1] == (4, 2, 64, True)
    for edit in (partial(work.change_note, 0, 0, length=F(5)), partial(work.add_note, 0, F(5), F(2), 67)):
        with pytest.raises(FugueError, match="locked note in bar 2"):
            edit()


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
        with suppress(FugueError):  # A locked note is in the way.
            if kind == "a" or not notes:
                work = work.add_note(0, F(place, 2), F(length, 2), 70)
            elif kind == "c":
                work = work.change_note(0, place % notes, length=F(length, 2))
            else:
                work = work.delete_note(0, place % notes)
    spans = sorted((each.start, each.end) for each in (*work.score.voices[0], *work.silences))
    assert all(before[1] <= after[0] for before, after in pairwise(spans))


@given(st.lists(st.tuples(st.sampled_from("acdl"), st.integers(0, 3), st.integers(0, 99)), min_size=1, max_size=6))
def test_every_edit_survives_two_rewrites(edits):
    work = Work(formats.load("chorale-f-major").before(F(12)))
    for kind, voice, place in edits:
        index = place % len(work.score.voices[voice])
        edit = {
            "a": partial(work.add_note, voice, 4 + F(place % 24, 4), F(1, 2), 61),
            "c": partial(work.change_note, voice, index, pitch=59),
            "d": partial(work.delete_note, voice, index),
            "l": partial(work.lock_notes, [(voice, index)]),
        }[kind]
        with suppress(FugueError):
            work = edit()
    score = work.score
    for seed in range(2):
        score = rewrite(score, (1, 2), None, Settings(seed=seed, polish=0), silences=work.silences)
    for before, after in zip(work.score.voices, score.voices, strict=True):
        assert [note for note in before if note.locked] == [note for note in after if note.locked]
    assert not any(n.start < end and start < n.end for voice, start, end in work.silences for n in score.voices[voice])


def test_writing_over_a_sung_note_keeps_its_syllable_once():
    sung_note = Note(F(0), F(4), 60, words=(Syllable("Lord"),))
    work = Work(Score(((sung_note,),))).add_note(0, F(1), F(1), 62).add_note(0, F(0), F(1), 64)
    assert [note.words for note in work.score.notes] == [sung_note.words, (), ()]
