"""Bach's chorale: the Bach model's search, kept on course by the outline of the whole tune."""

from dataclasses import replace

import numpy as np

from fugue.compose.canvas import Canvas, Progress
from fugue.compose.choir.options import BASS, SOPRANO
from fugue.compose.search.particles import Search
from fugue.compose.settings import Settings
from fugue.grid import Grid
from fugue.models import registry
from fugue.models.bach import BachModel
from fugue.models.bach.outline import outline
from fugue.models.bach.precedents import precedents

OUTLINE_PULL = (0.25, 0.25, 0.25, 0.5)  # On each voice, for each nat by which the outline doubts its note.
BEST_PULL, PRECEDENT = (7, 5), 1.2  # On the bass, on and off the beat; and the weight of the precedents.


class Chorale:
    """Writes the free cells of a canvas, and any of them again."""

    def __init__(self, canvas: Canvas, settings: Settings) -> None:
        self.canvas, self.search = canvas, Search(canvas, settings)

    def write(self, progress: Progress | None = None) -> Grid:
        return self.search.fill(self.canvas, progress)

    def rewrite(self, grid: Grid, steps: np.ndarray) -> Grid:
        """Every note that sounds on one of these steps is written again; the others count as given."""
        notes = grid.onset.cumsum(axis=0)
        touched = [np.isin(numbers, numbers[steps]) for numbers in notes.T]
        free = self.canvas.free & np.stack(touched, axis=1)
        given = replace(grid, pitch=grid.pitch * ~free, onset=grid.onset & ~free)
        return self.search.fill(replace(self.canvas, grid=given, free=free)) if free.any() else grid


def outline_detours(canvas: Canvas, voice: int, settings: Settings, best: bool) -> np.ndarray:
    """Keep the beats near what the whole tune suggests. The best guess insists on the bass, and on its quavers too."""
    grid, weights = canvas.grid, BachModel.load(registry.weights_path(settings.model)).weights
    pull = np.outer(grid.position % grid.beat == 0, OUTLINE_PULL)
    doubts = outline(weights, grid, voice, canvas.fermatas)
    if best:
        pull[:, BASS] = (grid.position % (grid.step.denominator // 2) == 0) * np.where(pull[:, BASS], *BEST_PULL)
    if best and voice == SOPRANO:
        doubts[:, BASS] -= PRECEDENT * precedents(grid)
    return pull[..., None] * (doubts - doubts.min(axis=2, keepdims=True)).clip(max=5)
