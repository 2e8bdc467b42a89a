"""The structure of a piece: its keys, entries, sequences, cadences and pedals, and the phrases that these make.

Analysis finds a structure in music, and a plan makes one up. The model is told both in the same way.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from fugue.analysis.cadences import Cadence, find_cadences
from fugue.analysis.harmony import find_harmony
from fugue.analysis.restatements import Restatement, find_restatements
from fugue.analysis.subjects import Entry
from fugue.grid import REST, Grid, steps_until

Function = Literal["free", "approach to a cadence", "pedal", "sequence", "entry"]
FUNCTIONS: tuple[Function, ...] = ("free", "approach to a cadence", "pedal", "sequence", "entry")  # The later prevail.
PEDAL_PULSES = 7
ABSENCE_PULSES = 5  # A shorter rest is a breath within a phrase.
APPROACH_PULSES = 4


class Span(NamedTuple):
    """Some steps of one voice."""

    voice: int
    start: int
    stop: int


class Phrase(NamedTuple):
    start: int
    stop: int
    function: Function


@dataclass(frozen=True)
class Structure:
    """Times are steps. None means that nothing is known."""

    keys: np.ndarray | None = None  # One for each step; -1 where it is open.
    cadences: list[Cadence] | None = None
    entries: list[Span] | None = None
    restatements: list[Restatement] | None = None
    pedals: list[Span] | None = None
    absences: list[Span] | None = None

    def functions(self, grid: Grid) -> np.ndarray:
        """For each step, an index in FUNCTIONS."""
        found, approach = np.zeros(len(grid), int), APPROACH_PULSES * grid.pulse
        sequences = [each for each in self.restatements or () if each.is_sequence(grid.bar[each.start])]
        spans = (
            [(max(each.step - approach[each.step], 0), each.step) for each in self.cadences or ()],
            [(each.start, each.stop) for each in self.pedals or ()],
            [(each.start - each.lag, each.stop) for each in sequences],
            [(each.start, each.stop) for each in self.entries or ()],
        )
        for function, places in enumerate(spans, 1):
            for start, stop in places:
                found[start:stop] = function
        return found

    def phrases(self, grid: Grid) -> list[Phrase]:
        functions = self.functions(grid)
        starts = np.flatnonzero(np.diff(functions, prepend=-1)).tolist()
        return [Phrase(a, b, FUNCTIONS[functions[a]]) for a, b in zip(starts, [*starts[1:], len(grid)], strict=True)]


def find_structure(grid: Grid, entries: list[Span]) -> Structure:
    harmony = find_harmony(grid)
    cadences, restatements = find_cadences(grid, harmony), find_restatements(grid)
    return Structure(harmony.keys, cadences, entries, restatements, find_pedals(grid), find_absences(grid))


def entry_spans(entries: tuple[Entry, ...], step: Fraction) -> list[Span]:
    return [Span(entry.voice, steps_until(entry.onset, step), steps_until(entry.end, step)) for entry in entries]


def find_pedals(grid: Grid) -> list[Span]:
    """The lowest voice keeps one pitch class while the others move."""
    bass, pulse = grid.pitch[:, -1], grid.pulse
    return [
        Span(grid.voices - 1, start, stop)
        for start, stop in runs(np.where(bass == REST, -1, bass % 12))
        if bass[start] and stop - start >= PEDAL_PULSES * pulse[start] and grid.onset[start:stop].any(axis=1).sum() > 6
    ]


def find_absences(grid: Grid) -> list[Span]:
    pulse = grid.pulse
    return [
        Span(voice, start, stop)
        for voice, line in enumerate(grid.pitch.T)
        for start, stop in runs(line == REST)
        if line[start] == REST and stop - start >= ABSENCE_PULSES * pulse[start]
    ]


def runs(values: np.ndarray) -> list[tuple[int, int]]:
    """The start and the stop of each run of one value."""
    edges = np.flatnonzero(np.diff(values.astype(int), prepend=-2, append=-2)).tolist()
    return list(zip(edges[:-1], edges[1:], strict=True))
