"""The search: many versions are written side by side, the poor ones give way, and a faulty bar is tried again."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fugue.compose.canvas import Canvas, Progress
from fugue.compose.search.brief import brief_for, follow_outline, registers
from fugue.compose.search.choices import Desk, act, ask, pick
from fugue.compose.search.tally import BARRED, TALLY
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.grid import Grid
from fugue.models import registry
from fugue.models.bach import BachModel
from fugue.models.bach.draft import Draft, blank_draft, open_steps
from fugue.models.bach.network import action_logits, pitch_logits, think
from fugue.models.bach.sheet import ONSET, PITCH
from fugue.models.threads import one_thread
from fugue.score import Score

VERSIONS = (1, 20, 64)  # At polish 0, 1 and 2.
CHORALE_VERSIONS = (1, 12, 64)  # An outline leaves less to search for.
SPARE_BARS = 0.3  # The share of extra work that may go on bars with small faults.
RESCUES = 6  # Tries at a bar that breaks a hard rule.


class Versions(NamedTuple):
    draft: Draft
    tallies: np.ndarray

    @property
    def arrays(self) -> tuple[np.ndarray, ...]:
        """Those with a row for each version."""
        return *self.draft[1:], self.tallies

    @property
    def faults(self) -> float:
        return self.tallies["faults"].min()

    def take(self, rows: np.ndarray | slice) -> Versions:
        *own, tallies = (
            _rows(array)[rows].copy().view(array.dtype).reshape(-1, *array.shape[1:]) for array in self.arrays
        )
        return Versions(Draft(self.draft.sheet, *own), tallies)

    def resample(self, die: float) -> None:
        """Once a few versions have most of the weight, put copies of them in place of the lightest."""
        weights = np.exp(self.tallies["weight"] - self.tallies["weight"].max())
        if weights.sum() ** 2 < 0.6 * len(weights) * (weights @ weights):
            edges = np.floor(weights.cumsum() * (len(weights) / weights.sum()) + die).astype(int)
            copies = np.diff(np.append(edges[:-1].clip(max=len(weights)), len(weights)), prepend=0)
            lost, sources = np.flatnonzero(copies == 0), np.repeat(np.arange(len(copies)), (copies - 1).clip(0))
            for array in map(_rows, self.arrays):
                array[lost] = array[sources]
            self.tallies["weight"] = 0


def _rows(array: np.ndarray) -> np.ndarray:
    """As bytes, which NumPy copies many times faster than records."""
    return array.reshape(len(array), -1).view(np.uint8)


class Search:
    def __init__(self, canvas: Canvas, settings: Settings, best: bool = False) -> None:
        if settings.hyperparameters:
            raise FugueError("the Bach model is trained already, and has no hyperparameters to set")
        self.canvas, self.settings = canvas, settings
        self.weights = BachModel.load(registry.weights_path(settings.model)).weights
        self.brief, self.sheet = brief_for(canvas, settings)
        follow_outline(self.brief, canvas, self.weights, best)
        self.rng = np.random.default_rng(0 if settings.mode == "likeliest" else settings.seed)
        # From a bar before the first free cell to a bar after the last, so that the joins are judged too.
        free, barlines = np.flatnonzero(canvas.free.any(axis=1)), np.flatnonzero(canvas.grid.position == 0)
        first, last = np.searchsorted(barlines, free[[0, -1]], side="right")
        self.barlines = np.append(barlines, len(canvas.grid))[max(first - 2, 0) : last + 2].tolist()

    def best(self, progress: Progress | None = None) -> Grid:
        steered = self.settings.mode == "steered"
        versions = CHORALE_VERSIONS if self.brief.goals["detours"].any() else VERSIONS
        count = round(np.exp(np.interp(self.settings.polish, range(3), np.log(versions)))) if steered else 1
        earlier = now = self._start(count)
        bars = len(self.barlines) - 1
        spare = 2 + SPARE_BARS * bars
        for bar in range(bars):
            written = self._write(now, bar, bar + 1)
            for attempt in range(RESCUES if steered else 0):
                faults = written.faults - now.faults
                if faults < 1 or (faults < BARRED and (attempt > 1 or spare < 1)):
                    break
                back = int(attempt > 0 and bar > 0)
                again = self._write(earlier if back else now, bar - back, bar + 1)
                written, spare = min(written, again, key=lambda each: each.faults), spare - 1 - back
            earlier, now = now, written
            if progress:
                progress((bar + 1) / bars, partial(self._so_far, now, self.barlines[bar + 1]))
        return self._grid(now, self.barlines[-1])

    def _start(self, count: int) -> Versions:
        draft = blank_draft(self.sheet, registers(self.brief, self.canvas.grid.voices))
        open_steps(draft, 0, self.barlines[0], 1)
        self.desk = Desk.of(self.weights, count)
        return Versions(draft, np.zeros(1, TALLY)).take(np.zeros(count, int))

    def _write(self, start: Versions, first_bar: int, stop_bar: int) -> Versions:
        """A copy of the versions that has gone on through these bars."""
        versions, grid, weights, desk = start.take(slice(None)), self.canvas.grid, self.weights, self.desk
        place, stop = np.array([self.barlines[first_bar], grid.voices + 1]), self.barlines[stop_bar]
        work, count, step = (versions.draft, self.brief, versions.tallies, desk, place), len(versions.tallies), place[0]
        while step < stop:
            pause = min(step + grid.step.denominator // 2, stop) if count > 1 else stop
            while asking := ask(*work, pause):
                dice = self.rng.random((asking, 3))
                hidden = think(weights, desk.contexts[:asking])
                if striking := act(*work, action_logits(weights, hidden), dice):
                    logits = pitch_logits(weights, hidden[desk.strikers[:striking]], desk.candidates[:striking])
                    pick(*work, logits, self.rng.random((striking, 3)))
            step, place[1] = pause, grid.voices + 1
            if step < len(grid) and count > 1:
                versions.resample(self.rng.random())
        return versions

    def _grid(self, versions: Versions, steps: int) -> Grid:
        """Of the version with the fewest faults, and among those the heaviest."""
        cells = versions.draft.cells[np.lexsort((-versions.tallies["weight"], versions.tallies["faults"]))[0], :steps]
        return replace(self.canvas.grid[:steps], pitch=(cells & PITCH).astype(np.int16), onset=cells >= ONSET)

    def _so_far(self, versions: Versions, steps: int) -> Score:
        return self.canvas.written(self._grid(versions, steps))


def search(canvas: Canvas, settings: Settings, progress: Progress | None = None) -> Grid:
    """The canvas's grid with its free cells filled, as far as they go."""
    with one_thread():
        return Search(canvas, settings).best(progress)


def best_guess(canvas: Canvas, settings: Settings, progress: Progress | None = None) -> Grid:
    """A best guess at a chorale: a wide search that keeps close to the likeliest bass."""
    with one_thread():
        return Search(canvas, replace(settings, polish=2), best=True).best(progress)
