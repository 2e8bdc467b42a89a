"""How a take compares with the piece: five histograms and their distances, and counts of faults."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fugue.analysis.faults import parallels, unresolved_dissonances
from fugue.analysis.habits import habits_of, is_hymn
from fugue.analysis.viewpoints import VIEWPOINTS, Viewpoint, shares
from fugue.grid import REST, Grid, choose_step, steps_until
from fugue.score import Score

STRETCHES = 64  # At most so many of the piece's stretches show its spread.
SPREAD = (5, 95)  # Percentiles.


class Figures(NamedTuple):
    parallels: float  # In 100 bars.
    dissonances: float  # Seconds and sevenths that do not resolve, in 100 bars.
    notes_per_bar: float
    rests: float  # The share of voice-steps.
    crossed: float  # The share of neighbouring voices that are out of order.


@dataclass(frozen=True, eq=False)
class Chart:
    """One viewpoint. The arrays hold a share for each label."""

    viewpoint: Viewpoint
    labels: list[str]
    piece: np.ndarray
    low: np.ndarray  # The spread of the piece's own stretches of the take's length.
    high: np.ndarray
    take: np.ndarray
    distance: float  # Of the take from the piece.
    own_distances: np.ndarray  # Of each of those stretches from the piece.


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each part is worked out when it is first asked for."""

    _music: Grid  # Up to the end of the take.
    _first: int  # The take's first step.
    _reference: Grid

    @cached_property
    def charts(self) -> tuple[Chart, ...]:
        return tuple(_chart(viewpoint, self._music[self._first :], self._reference) for viewpoint in VIEWPOINTS)

    @cached_property
    def take(self) -> Figures:
        return figures(self._music, self._first)

    @cached_property
    def piece(self) -> Figures:
        return figures(self._reference)

    @cached_property
    def habits(self) -> list[float]:
        """The take's, in the order of `habits.HABITS`."""
        return habits_of(self._music[self._first :])

    @property
    def style(self) -> str:
        """Whether Bach's "fugues" or his "chorales" are the measure of those."""
        return "chorales" if is_hymn(self._reference) else "fugues"

    @property
    def distance(self) -> float:
        """The mean over the five viewpoints."""
        return float(np.mean([chart.distance for chart in self.charts]))

    @property
    def own_distances(self) -> np.ndarray:
        """The same for each of the piece's own stretches."""
        return np.mean([chart.own_distances for chart in self.charts], axis=0)


def compare(score: Score, start: Fraction | None = None, stop: Fraction | None = None) -> Comparison:
    """The take, from `start` to `stop`, against the music before it; failing that, after it, or else the given notes.

    By default the take is the bars from the first new note to the last.
    """
    new = [note for note in score.notes if note.new]
    if start is None:
        start = score.bar_at(min(note.start for note in new)).start if new else score.bars[-1].end
    if stop is None:
        stop = max(score.bar_at(max(note.start for note in new)).end if new else start, start + 1)
    step = choose_step(score)
    grid, first, after = Grid.of(score, step, max(stop, score.end)), steps_until(start, step), steps_until(stop, step)
    piece = next((part for part in (grid[:first], grid[after:]) if part.onset.any()), None)
    piece = (
        piece
        or Grid.of(score.with_voices([note for note in voice if not note.new] for voice in score.voices), step)
        or grid
    )
    return Comparison(grid[:after], first, piece)


def figures(grid: Grid, first: int = 0) -> Figures:
    """Of the steps from `first` on."""
    context = min(first, int(grid.bar[first - 1]))
    near, take = grid[first - context :], grid[first:]
    bars = float((1 / take.bar).sum())
    fifths, rough = (int((find(near)[:, 0] >= context).sum()) for find in (parallels, unresolved_dissonances))
    steps, voices = np.nonzero(take.pitch)
    crossed = (np.diff(take.pitch[steps, voices]) > 0)[np.diff(steps) == 0]
    notes, rests = int(take.onset.sum()), float((take.pitch == REST).mean())
    return Figures(
        100 * fifths / bars, 100 * rough / bars, notes / bars, rests, int(crossed.sum()) / max(len(crossed), 1)
    )


def divergence(counts: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Jensen-Shannon divergence in bits, along the last axis: 0 for like shapes, 1 for nothing in common."""

    def entropy(share: np.ndarray) -> np.ndarray:
        return -(share * np.log2(np.where(share > 0, share, 1))).sum(axis=-1)

    p, q = shares(counts), shares(other)
    found = (entropy((p + q) / 2) - (entropy(p) + entropy(q)) / 2).clip(0, 1)
    return np.where(p.any(axis=-1) == q.any(axis=-1), found, 1.0)


def _chart(viewpoint: Viewpoint, take: Grid, piece: Grid) -> Chart:
    labels, (steps, bins) = viewpoint.labels(piece), viewpoint.events(piece, piece)
    whole, counts = np.bincount(bins, minlength=len(labels)), viewpoint.count(take, piece)
    stretches = _stretch_counts(piece, len(take), steps, bins, len(labels))
    low, high = np.percentile(shares(stretches), SPREAD, axis=0)
    distance, own_distances = float(divergence(counts, whole)), divergence(stretches, whole)
    return Chart(viewpoint, labels, shares(whole), low, high, shares(counts), distance, own_distances)


def _stretch_counts(piece: Grid, length: int, steps: np.ndarray, bins: np.ndarray, size: int) -> np.ndarray:
    """(stretches, size): a histogram for each of the piece's stretches of this length that start on barlines."""
    barlines = np.union1d(0, np.flatnonzero(piece.position[: max(len(piece) - length + 1, 0)] == 0))
    starts = barlines[:: -(-len(barlines) // STRETCHES)]
    cuts = np.union1d(starts, starts + length)
    between = np.bincount(np.searchsorted(cuts, steps, side="right") * size + bins, minlength=(len(cuts) + 1) * size)
    before = between.reshape(-1, size).cumsum(axis=0)
    return before[np.searchsorted(cuts, starts + length)] - before[np.searchsorted(cuts, starts)]
