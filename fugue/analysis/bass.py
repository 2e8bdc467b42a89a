"""A soprano and its bass as Bach-Prop sees them, and the figures by which a bass is compared with Bach's.

A degree is a number of semitones above the tonic, from 0 to 11; the paper counts them from 1.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fugue.score import Note, Score

SILENT = -1
LEADING_NOTE = 11
END_WEIGHT = 4  # How many times its length the first or the last event counts.


@dataclass(frozen=True, eq=False)
class Events:
    """The moments at which a bass note is wanted. Each lasts until the next, or until the soprano rests."""

    starts: tuple[Fraction, ...]
    lengths: tuple[Fraction, ...]
    melody: tuple[Note, ...]  # The soprano's note at each.
    soprano: np.ndarray  # Its degree.
    bass: np.ndarray  # SILENT where there is no bass.
    tonic: int

    @classmethod
    def of_setting(cls, score: Score) -> Events:
        """The paper's events: wherever the soprano or the bass strikes a note, while both sound."""
        onsets = sorted({note.start for note in (*score.voices[0], *score.voices[-1])})
        bass = _sounding(score.voices[-1], onsets, lowest=True)
        return cls._at(score, [time for time, note in zip(onsets, bass, strict=True) if note], score.voices[-1])

    @classmethod
    def of_melody(cls, score: Score) -> Events:
        """For the top voice alone: its onsets, and the beats. A fermata is one event."""
        pauses = [note for note in score.voices[0] if note.fermata]
        beats = [
            bar.start + beat * bar.metre.beat
            for bar in score.bars
            for beat in range(-((bar.start - bar.end) // bar.metre.beat))
        ]
        moving = [beat for beat, pause in zip(beats, _sounding(pauses, beats), strict=True) if not pause]
        return cls._at(score, sorted({*moving, *(note.start for note in score.voices[0])}), ())

    @classmethod
    def _at(cls, score: Score, times: list[Fraction], bass: Sequence[Note]) -> Events:
        heard = zip(pairwise([*times, score.end]), _sounding(score.voices[0], times), strict=True)
        rows = [(start, min(stop, note.end) - start, note) for (start, stop), note in heard if note]
        starts, lengths, melody = zip(*rows, strict=True) if rows else ((), (), ())
        tonic = score.key.tonic
        return cls(starts, lengths, melody, _degrees(melody, tonic), degrees_at(bass, starts, tonic), tonic)

    def __len__(self) -> int:
        return len(self.starts)


class BassFigures(NamedTuple):
    accuracy: float  # The share of Bach's events on which the bass has his pitch class.
    by_duration: float  # The same, with each event weighted by its length.
    by_duration_and_ends: float  # And the first and last events weighted more.
    step_size: float  # In semitones, by the shorter way round the octave.
    resolution: float | None  # How often the leading note, when it moves, goes to the tonic.


def bass_figures(truths: Sequence[Events], guesses: Sequence[np.ndarray]) -> BassFigures:
    """Pooled over pieces. Each guess gives a degree for every event of its piece."""
    right = np.concatenate([guess == truth.bass for truth, guess in zip(truths, guesses, strict=True)])
    lengths = [np.array(truth.lengths, float) for truth in truths]
    ends = [np.where(np.isin(np.arange(len(each)), (0, len(each) - 1)), END_WEIGHT, 1) * each for each in lengths]
    lines = [guess[guess != SILENT] for guess in guesses]
    here, following = np.concatenate([line[:-1] for line in lines]), np.concatenate([line[1:] for line in lines])
    steps = np.abs(here - following)
    after_leading = following[(here == LEADING_NOTE) & (following != LEADING_NOTE)]
    return BassFigures(
        float(right.mean()),
        float(np.average(right, weights=np.concatenate(lengths))),
        float(np.average(right, weights=np.concatenate(ends))),
        float(np.minimum(steps, 12 - steps).sum() / max(len(steps), 1)),
        float((after_leading == 0).mean()) if len(after_leading) else None,
    )


def compare_basses(originals: Sequence[Score], settings: Sequence[Score]) -> BassFigures:
    """Judge other settings of the same tunes by the bass that sounds at each of the original's events."""
    truths = [Events.of_setting(score) for score in originals]
    pairs = zip(truths, settings, strict=True)
    return bass_figures(truths, [degrees_at(score.voices[-1], truth.starts, truth.tonic) for truth, score in pairs])


def degrees_at(bass: Sequence[Note], times: Sequence[Fraction], tonic: int) -> np.ndarray:
    return _degrees(_sounding(bass, times, lowest=True), tonic)


def _degrees(notes: Sequence[Note | None], tonic: int) -> np.ndarray:
    return np.array([(note.pitch - tonic) % 12 if note else SILENT for note in notes], int)


def _sounding(voice: Sequence[Note], times: Sequence[Fraction], lowest: bool = False) -> list[Note | None]:
    """At each time, the note last struck if it still sounds; of a chord, the highest or the lowest."""
    notes = sorted(voice, key=lambda note: (float(note.start), -note.pitch if lowest else note.pitch))
    starts = [float(note.start) for note in notes]
    places = (bisect_right(starts, float(time)) - 1 for time in times)
    return [notes[i] if i >= 0 and notes[i].end > time else None for i, time in zip(places, times, strict=True)]
