"""Training the critic against the search's own music, round after round.

Each round, the search writes passages that Bach also wrote, and every kind of event is counted on both sides. Its
weight then moves towards the logarithm of their ratio: iterative scaling. Where the counts agree, nothing changes.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fugue.analysis.harmony import find_harmony
from fugue.compose.canvas import Canvas
from fugue.compose.continuation import continuation_canvas, continue_piece
from fugue.compose.harmonise import harmonise, harmonising_task
from fugue.compose.search.manner import Manner
from fugue.compose.settings import Settings
from fugue.grid import Grid
from fugue.models.bach.critic import list_events
from fugue.models.bach.critic.scene import EVENTS, Scene
from fugue.models.bach.cues import cells_of
from fugue.score import Score

PASSAGE = 40  # Crotchets.
BACHS_SHARE = 2  # His passages cost nothing, so there are so many for each of the search's.
DOUBT = 16  # An event that is seen so many times in a round moves half as far as its counts say.


class Task(NamedTuple):
    piece: Score
    from_bar: int | None  # None harmonises its tune.
    bars: int = 0

    def canvas(self) -> Canvas:
        if self.from_bar is None:
            return harmonising_task(self.piece).canvas
        return continuation_canvas(self.piece, bars=self.bars, from_bar=self.from_bar)

    def written(self, settings: Settings) -> Score:
        if self.from_bar is None:
            return harmonise(self.piece, settings)
        return continue_piece(self.piece, settings, bars=self.bars, from_bar=self.from_bar)


def correction(pieces: Sequence[Score], chorales: bool, settings: Settings, passages: int) -> tuple[np.ndarray, float]:
    """What the critic lacks, by one round; and the share of events in which the two sides differed."""
    rng, bach, ours = np.random.default_rng(settings.seed), np.zeros(EVENTS), np.zeros(EVENTS)
    for index in rng.choice(len(pieces), passages, replace=passages > len(pieces)).tolist():
        tasks = [_task(pieces[index], chorales, rng) for _ in range(1 if chorales else BACHS_SHARE)]
        ours += _counts(tasks[0].canvas(), tasks[0].written(replace(settings, seed=int(rng.integers(2**31)))))
        bach += np.mean([_counts(task.canvas(), task.piece) for task in tasks], axis=0)
    return 2 * (bach - ours) / (bach + ours + DOUBT), float(abs(bach - ours).sum() / (bach + ours).sum())


def _task(piece: Score, chorale: bool, rng: np.random.Generator) -> Task:
    if chorale:
        return Task(piece, None)
    bars = min(round(PASSAGE / piece.metres[0].bar), len(piece.bars) // 3)
    return Task(piece, piece.bars[rng.integers(len(piece.bars) // 4, len(piece.bars) - bars - 1)].number, bars)


def _counts(canvas: Canvas, music: Score) -> np.ndarray:
    """Of each event, in the steps that the canvas leaves free."""
    step, manner = canvas.grid.step, Manner.of(canvas, Settings())
    grid, free = Grid.of(music, step, len(canvas.grid) * step), np.flatnonzero(canvas.free.any(axis=1))
    scene = Scene.of(canvas.grid, manner.registers, manner.pace, manner.rests)
    if canvas.style != "chorale":  # A tune is harmonised with no plan of keys.
        first = max(free[0] - 2 * int(grid.bar[-1]), 0)
        scene = scene.in_keys(np.append(np.full(first, -1), find_harmony(grid[first:]).keys))
    return np.bincount(list_events(cells_of(grid), scene, free[0], free[-1] + 1), minlength=EVENTS)
