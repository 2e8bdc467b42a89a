"""When the music's moments are heard: at its tempos, with a pause at each fermata and a ritardando into the close."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fugue.score import Note, Score
from fugue.theory.metre import pulse_of

SLOWING_BARS, LONGEST_SLOWING = 2, 6  # The second is in seconds.
FEWEST_BARS = 4  # A scrap of music has no ritardando.
LAST_SPEED = 0.68
LONGEST_PAUSE = 1.2  # In seconds.


class Clock(NamedTuple):
    """Some moments in quarter notes and in seconds. Time runs evenly between them."""

    quarters: np.ndarray
    seconds: np.ndarray

    @property
    def points(self) -> list[list[float]]:
        return np.column_stack(self).tolist()

    def at(self, quarters: ArrayLike) -> np.ndarray:
        return np.interp(quarters, self.quarters, self.seconds)  # type: ignore[arg-type]

    def stretched(self, start: float, end: float, factor: float) -> "Clock":
        quarters = np.union1d(self.quarters, [start, end])
        return Clock(quarters, self.at(quarters) + (factor - 1) * (self.at(quarters.clip(start, end)) - self.at(start)))


def clock_of(score: Score, as_written: bool = False) -> Clock:
    clock = _at_tempo(score)
    if as_written or not any(score.voices):
        return clock
    for start, end, factor in [*_ritardando(score, clock), *_pauses(score, clock)]:
        clock = clock.stretched(start, end, factor)
    return clock


def fermatas(score: Score) -> list[Note]:
    """One for each pause, in order. Of several that overlap, it is the one that ends last."""
    found: list[Note] = []
    for note in sorted((note for note in score.notes if note.fermata), key=lambda note: (note.end, note.start)):
        while found and found[-1].end > note.start:
            found.pop()
        found.append(note)
    return found


def _at_tempo(score: Score) -> Clock:
    """The last tempo goes on through any empty bars."""
    speeds, starts = np.array(score.tempos, float).T
    quarters = np.append(np.append(0, starts[1:]), max(starts[-1], float(score.end)) + 2**15)
    return Clock(quarters, np.append(0, np.cumsum(np.diff(quarters) * 60 / speeds)))


def _pauses(score: Score, clock: Clock) -> Iterator[tuple[float, float, float]]:
    """The chord under a fermata is held for a pulse more, once every voice has arrived."""
    paused = fermatas(score)
    onsets = np.unique([float(note.start) for note in score.notes]) if paused else np.zeros(0)
    for note in paused:
        end, pulse = float(note.end), pulse_of(float(score.bar_at(note.start).metre.beat), 1.0)
        start = onsets[np.searchsorted(onsets, end) - 1]
        length = float(clock.at(end) - clock.at(start))
        yield start, end, 1 + min(pulse / (end - start), LONGEST_PAUSE / length)


def _ritardando(score: Score, clock: Clock) -> Iterator[tuple[float, float, float]]:
    """The pace falls as a runner's does in stopping: slightly at first, and most at the last."""
    chord = [voice[-1] for voice in score.voices if voice and voice[-1].end == score.end]
    if not _is_close(score, chord):
        return
    last, end = float(max(note.start for note in chord)), float(score.end)
    earliest = float(np.interp(clock.at(last) - LONGEST_SLOWING, clock.seconds, clock.quarters))
    first = max(last - SLOWING_BARS * float(score.bars[-1].metre.bar), earliest, 0.75 * last)
    if any(tempo.start > first for tempo in score.tempos):
        return
    edges = np.linspace(first, last, 17)
    speeds = (1 + (LAST_SPEED**2.5 - 1) * np.linspace(0, 1, 18)[1:]) ** (1 / 2.5)
    yield from zip(edges, [*edges[1:], end], 1 / speeds, strict=True)


def _is_close(score: Score, chord: list[Note]) -> bool:
    """A held chord in most of the voices. Where a model wrote it, the slowing or its absence is in the score."""
    return (
        len(score.bars) >= FEWEST_BARS
        and 2 * len(chord) > sum(map(bool, score.voices))
        and any(note.length >= 1 for note in chord)
        and not all(note.new for note in chord)
    )
