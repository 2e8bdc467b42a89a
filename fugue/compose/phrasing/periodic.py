"""The next phrase of a hymn or a dance: one like an earlier one in length and course, which ends in a cadence."""

from itertools import pairwise

import numpy as np

from fugue.analysis.cadences import Cadence, Kind
from fugue.compose.canvas import Canvas
from fugue.compose.phrasing.material import Material
from fugue.compose.phrasing.odds import pick
from fugue.compose.phrasing.plan import Plan
from fugue.grid import note_spans
from fugue.theory.keys import transposed

USUAL_BARS, LONGEST_BARS = 4, 8


class PeriodicPlanner:
    def __init__(self, piece: Material, canvas: Canvas, limit: int) -> None:
        self.piece, self.limit, self.bar = piece, limit, int(canvas.grid.bar[-1])
        self.steps = len(canvas.grid)
        paused = tuple(note for note in piece.score.notes if note.fermata)
        holds = {stop: start for start, stop in sorted(note_spans(paused, piece.grid.step).tolist())}
        self.pauses = sorted((start, stop) for stop, start in holds.items() if stop <= len(piece.grid))
        self.has_lines = len(self.pauses) > 1 or any(stop < len(piece.grid) for _, stop in self.pauses)

    def shape(self, plan: Plan, rng: np.random.Generator) -> tuple[int, int]:
        """The start and the end of the chord that closes the next phrase."""
        if self.has_lines:
            return self._next_pause(plan, rng)
        closes = [each.step for each in [*(self.piece.structure.cadences or ()), *plan.cadences]]
        lengths = [
            b - a for a, b in pairwise(closes) if (b - a) % self.bar == 0 and 2 <= (b - a) / self.bar <= LONGEST_BARS
        ]
        length = pick([*lengths, USUAL_BARS * self.bar], np.ones(len(lengths) + 1), rng)
        opening = int(
            np.flatnonzero((self.piece.grid.position == 0) & self.piece.grid.pitch.any(axis=1)).min(
                initial=len(self.piece.grid)
            )
        )
        last = plan.cadences[-1].step if plan.cadences else opening - self.bar
        arrival = last + length * -((last - plan.stop - self.bar) // length)
        return arrival, arrival

    def _next_pause(self, plan: Plan, rng: np.random.Generator) -> tuple[int, int]:
        """A line as long as one of the piece's that began at the same place in the bar."""
        ends = [int(self.piece.grid.pitch.any(axis=1).argmax()), *(stop for _, stop in self.pauses)]
        last = plan.pauses[-1][1] if plan.pauses else ends[-1]
        lines = [(start - first, stop - first) for first, (start, stop) in zip(ends, self.pauses, strict=False)]
        start, stop = pick(lines, [((first - last) % self.bar == 0) + 1e-3 for first in ends[:-1]], rng)
        delay = self.bar * max(-((last + start - plan.stop - self.bar // 2 - 1) // self.bar), 0)
        return last + start + delay, last + stop + delay

    def extend(self, plan: Plan, shape: tuple[int, int], rng: np.random.Generator) -> Plan:
        """It goes to a key in which the piece has closed, or to the nearest; the last phrase goes home."""
        (arrival, stop), home = shape, self.piece.home
        if stop + self.bar > self.limit or stop >= self.steps:
            return plan.extended(self.limit)
        visited = [each.key for each in self.piece.structure.cadences or ()]
        keys = [*visited, home, int(transposed(0, home + (3 if home >= 12 else 7)))]
        key = pick(keys, [1 if key == plan.key else 2 for key in keys], rng)
        kind: Kind = "perfect" if key == home or not self.has_lines else "imperfect"
        return plan.extended(
            max(stop, arrival + 1),
            keys=[((2 * plan.stop + arrival) // 3, key)],
            cadences=[Cadence(arrival, key, kind)],
            pauses=[shape] * self.has_lines,
        )
