"""Bach's chorale: the Bach model's search, kept on course by the outline of the whole tune."""

from dataclasses import replace

import numpy as np

from fugue.compose.canvas import EITHER, MUST_HOLD, Canvas, Progress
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
# Under words, the nats that a bass costs at the end of a line, by semitones above a major and a minor tonic.
PAUSES = np.array([[0, 6, 4, 6, 5, 1.5, 6, 0, 6, 2.5, 6, 6], [0, 6, 5, 0, 6, 2, 6, 0, 3, 6, 1.5, 6]])
OPENING = 4.0  # And any but the tonic at the start.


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


def doubts_of(canvas: Canvas, voice: int, settings: Settings, best: bool) -> np.ndarray:
    """(steps, voices, 12): by how many nats the whole tune speaks against each pitch class."""
    weights = BachModel.load(registry.weights_path(settings.model)).weights
    doubts = outline(weights, canvas.grid, voice, canvas.fermatas)
    if best and voice == SOPRANO:
        doubts[:, BASS] -= PRECEDENT * precedents(canvas.grid)
    return doubts - doubts.min(axis=2, keepdims=True)


def keep_to_outline(canvas: Canvas, doubts: np.ndarray, best: bool) -> None:
    """On the beats. The best guess insists on the bass, and on its quavers too."""
    pull = np.outer(canvas.grid.position % canvas.grid.beat == 0, OUTLINE_PULL)
    if best:
        pull[:, BASS] = _on_quavers(canvas.grid) * np.where(pull[:, BASS], *BEST_PULL)
    canvas.discourage(..., pull[..., None] * doubts.clip(max=5))


def leave_out_ornaments(canvas: Canvas) -> None:
    """Between quavers the voices move only with the given line. Bach has semiquavers, but seldom at any one place."""
    is_between = ~_on_quavers(canvas.grid) & ~canvas.grid.onset.any(axis=1)
    if canvas.required is not None:
        is_between &= canvas.required == 0
    canvas.attack[is_between[:, None] & (canvas.attack == EITHER)] = MUST_HOLD


def keep_near_home(canvas: Canvas) -> None:
    """A congregation begins on the tonic, and expects its lines to end on the usual chords."""
    key, arrivals = canvas.grid.key, canvas.repose & canvas.grid.onset.any(axis=1)
    canvas.discourage((arrivals, BASS), np.roll(PAUSES[int(key.minor)], key.tonic))
    canvas.discourage((canvas.free.any(axis=1).argmax(), BASS), OPENING * (np.arange(12) != key.tonic))


def _on_quavers(grid: Grid) -> np.ndarray:
    return grid.position % (grid.step.denominator // 2) == 0
