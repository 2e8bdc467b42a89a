"""A task, as the sampler sees it: the given notes, the cells to fill, and what the new music must respect."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from fugue.analysis.phrases import Structure
from fugue.grid import Grid, choose_step, note_spans, steps_until
from fugue.score import Note, Score

SILENCE = 12  # The place of a rest among the pitch classes.
EITHER, MUST_STRIKE, MUST_HOLD = 0, 1, 2

# Told the share done, and how to get the music so far. It stops the work by raising.
Progress = Callable[[float, Callable[[], Score]], None]


def only(classes: Iterable[int]) -> np.ndarray:
    """A row of `Canvas.allowed` with just these pitch classes, of which SILENCE may be one."""
    return np.isin(np.arange(SILENCE + 1), list(classes))


def with_fermatas(score: Score, ends: Collection[Fraction]) -> Score:
    """The new notes that end at these times pause there."""
    if not ends:
        return score
    return score.with_voices(
        [note._replace(fermata=True) if note.new and note.end in ends else note for note in line]
        for line in score.voices
    )


@dataclass(eq=False, repr=False)
class Canvas:
    """A note is wholly given or wholly new: a free cell never holds on to a given note.

    A task makes a canvas with `Canvas.of` and may then narrow its arrays in place. `allowed` and `attack` bind free
    cells, and give way only where nothing else is possible. The Bach model alone follows the fields after them.
    """

    score: Score  # The given notes.
    grid: Grid  # The same, up to the end of the new music.
    free: np.ndarray  # bool (steps, voices). A cell that is neither free nor sounding is a given rest.
    allowed: np.ndarray  # bool (steps, voices, 13): the pitch classes that may sound, and SILENCE.
    attack: np.ndarray  # int8 (steps, voices): EITHER, MUST_STRIKE a note here, or MUST_HOLD whatever came before.
    keys: np.ndarray  # int8 (steps, 2): the tonic, and 1 for minor.
    density: np.ndarray  # float (steps,): the rate of notes wanted, as a multiple of the piece's own.
    repose: np.ndarray  # bool (steps,): where a triad in root position must sound.
    ranges: tuple[tuple[int, int], ...] | None = None  # Each voice's lowest and highest pitch; None is the piece's.
    style: Literal["fugue", "chorale"] | None = None  # None lets the piece speak for itself.
    closes: bool = False  # Whether the piece ends where the grid does.
    structure: Structure = Structure()  # What a plan says of its phrases. Its keys prevail over `keys`.
    fermatas: np.ndarray | None = None  # bool (steps,): where the lines of a hymn pause.
    detours: np.ndarray | None = None  # float (steps, voices, 12): a cost in nats for each pitch class.
    required: np.ndarray | None = None  # int16 (steps,): the pitch classes that must all sound, as bits.
    choir: bool = False  # Whether the voices keep their order, and the upper ones stay within an octave of the next.

    @classmethod
    def of(
        cls,
        score: Score,
        start: Fraction,
        stop: Fraction,
        voices: Iterable[int] | None = None,
        step: Fraction | None = None,
    ) -> Canvas:
        """Free every cell of these voices, from `start` to `stop`, in which the score has no note."""
        step = step or choose_step(score)
        grid = Grid.of(score, step, max(stop, score.end))
        free = np.zeros(grid.pitch.shape, bool)
        for voice in range(grid.voices) if voices is None else voices:
            free[steps_until(start, step) : stop // step, voice] = True
            spans = note_spans(score.voices[voice], step, touched=True)
            for first, after in spans[spans[:, 1] > start // step].tolist():
                free[first:after, voice] = False
        return cls.over(score, grid, free)

    @classmethod
    def over(cls, score: Score, grid: Grid, free: np.ndarray) -> Canvas:
        """With no limits yet."""
        keys = np.tile(np.array([score.key.tonic, score.key.minor], np.int8), (len(grid), 1))
        allowed, attack = np.ones((*free.shape, SILENCE + 1), bool), np.zeros(free.shape, np.int8)
        return cls(score, grid, free, allowed, attack, keys, np.ones(len(grid)), np.zeros(len(grid), bool))

    def at(self, time: Fraction) -> int:
        """The step that starts at this time."""
        return steps_until(time, self.grid.step)

    def discourage(self, where: Any, costs: float | np.ndarray) -> None:
        """Add to `detours[where]`."""
        if self.detours is None:
            self.detours = np.zeros((*self.free.shape, SILENCE))
        self.detours[where] += costs

    def written(self, filled: Grid) -> Score:
        """The given notes, untouched, with those that `filled` strikes in free cells. It may stop short."""
        free = self.free[: len(filled)]
        fresh = replace(filled, pitch=filled.pitch * free, onset=filled.onset & free)
        step, voices = filled.step, []
        for index, given in enumerate(self.score.voices):
            notes = zip(*(column.tolist() for column in fresh.notes(index)), strict=True)
            voices.append([*given, *(Note(at * step, length * step, pitch, new=True) for at, length, pitch in notes)])
        return self.score.with_voices(voices)
