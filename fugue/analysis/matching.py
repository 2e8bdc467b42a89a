"""Find where a melody recurs, however it is transposed, answered, inverted, stretched or ornamented."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fugue.score import Note, rough_times
from fugue.stopping import checkpoint

TICKS = 96  # To a quarter note.
VOICE_APART = 2**32  # The voices lie end to end on one axis, so far apart that no melody reaches the next.
SCALE_STEPS = np.array([0, 1, 1, 2, 2, 3, 3.5, 4, 5, 5, 6, 6])  # By semitones; the tritone is a fourth or a fifth.
HEAD = 4  # Intervals that rule out most places before the rest are compared.
HEAD_ERRORS = 2.5
BLOCK = 2**14  # Notes compared at once, which then stay in the processor's cache.
# What each kind of difference counts as; a note out of time counts 1.
SEMITONE_OFF, TONAL, OCTAVE_OFF, ORNAMENT, STEP_OFF, WRONG = 0.15, 0.3, 0.5, 0.5, 0.6, 1.2


@dataclass(frozen=True, eq=False)
class Lines:
    """One row for each note, voice after voice. Of a chord, the top note."""

    start: np.ndarray  # In ticks, plus VOICE_APART for each voice above.
    end: np.ndarray
    pitch: np.ndarray
    voice: np.ndarray
    index: np.ndarray  # The note's place in its voice.

    @classmethod
    def of(cls, voices: Sequence[Sequence[Note]]) -> Lines:
        notes = [note for own in voices for note in own]
        start, length = np.rint(np.array(rough_times(notes)) * TICKS).astype(np.int64)
        voice = np.repeat(np.arange(len(voices)), [len(own) for own in voices])
        index = np.arange(len(notes)) - voice.searchsorted(voice)
        table = np.array([start + voice * VOICE_APART, length, [note.pitch for note in notes], voice, index], np.int64)
        start, length, pitch, voice, index = table[:, np.diff(table[0], append=-1) != 0]
        return cls(start, start + length, pitch, voice, index)

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: slice) -> Lines:
        return Lines(self.start[rows], self.end[rows], self.pitch[rows], self.voice[rows], self.index[rows])

    @cached_property
    def time(self) -> np.ndarray:
        return self.start % VOICE_APART

    @cached_property
    def after_rest(self) -> np.ndarray:
        return self.start > np.append(-1, self.end[:-1])


class Matches(NamedTuple):
    """For each place that starts like the melody, and each of the melody's notes."""

    rows: np.ndarray  # The note that stands for it.
    errors: np.ndarray  # How much has differed up to it.


def tolerance(notes: np.ndarray | int) -> np.ndarray:
    """The errors that a statement of so many notes may have."""
    return 0.3 + 0.13 * np.asarray(notes)


def match(
    melody: Lines,
    lines: Lines,
    *,
    inverted: bool = False,
    stretch: float = 1,
    among: np.ndarray | None = None,
    most: int | None = None,
) -> Matches:
    """Places are lined up on the second note, because an entry often shortens or lengthens its first.

    `among` limits the rows at which a place may start, and `most` keeps only so many, those nearest in time.
    """
    firsts = np.arange(len(lines) - 1) if among is None else among[among < len(lines) - 1]
    firsts = firsts[lines.voice[firsts] == lines.voice[firsts + 1]]
    head = _in_blocks(melody[: HEAD + 1], lines, firsts, inverted, stretch)
    firsts = firsts[head.errors[:, -1] <= HEAD_ERRORS]
    if most and len(firsts) > most:
        firsts = np.sort(firsts[np.argpartition(np.abs(lines.time[firsts] - melody.time[0]), most)[:most]])
    return _in_blocks(melody, lines, firsts, inverted, stretch)


def _in_blocks(melody: Lines, lines: Lines, firsts: np.ndarray, inverted: bool, stretch: float) -> Matches:
    blocks = np.array_split(firsts, 1 + len(firsts) * len(melody) // BLOCK)
    found = [_compare(melody, lines, block, inverted, stretch) for block in blocks]
    return Matches(*map(np.concatenate, zip(*found, strict=True)))


def _compare(melody: Lines, lines: Lines, firsts: np.ndarray, inverted: bool, stretch: float) -> Matches:
    checkpoint()
    due = lines.start[firsts + 1, None] + np.round((melody.start - melody.start[1]) * stretch).astype(np.int64)
    rows = np.searchsorted(lines.start, due, side="right") - 1
    rows[:, 0] = firsts
    errors = _interval_errors(np.diff(lines.pitch[rows]), np.diff(melody.pitch) * (-1 if inverted else 1))
    errors += (lines.start[rows] != due)[:, 1:] + ORNAMENT * (np.diff(rows) > 1)
    first_length = (lines.start[firsts + 1] - lines.start[firsts]) / (stretch * (melody.start[1] - melody.start[0]))
    errors[:, 0] += np.abs(np.log2(first_length)) * (STEP_OFF if melody.after_rest[1] else 0.1)
    return Matches(rows, np.pad(np.minimum(errors, WRONG).cumsum(axis=1), ((0, 0), (1, 0))))


def _interval_errors(heard: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    apart = np.abs(_scale_steps(heard) - _scale_steps(wanted))
    step_off = np.where(np.arange(len(wanted)) < HEAD, TONAL, STEP_OFF)
    other_mode = (heard != wanted) * (SEMITONE_OFF if len(wanted) < 7 else 0)  # A few notes need their very semitones.
    return np.select([apart < 1, apart < 2, apart == 7], [other_mode, step_off, OCTAVE_OFF], WRONG)


def _scale_steps(semitones: np.ndarray) -> np.ndarray:
    octaves, rest = np.divmod(np.abs(semitones), 12)
    return np.sign(semitones) * (7 * octaves + SCALE_STEPS[rest])
