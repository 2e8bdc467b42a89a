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
from fugue.compose.fugue.planning import blank_page, plan_fugue
from fugue.compose.fugue.writing import write
from fugue.compose.harmonise import harmonise, harmonising_task
from fugue.compose.search.manner import Manner
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.grid import Grid
from fugue.lab.vertical import FAMILIES, list_vertical_events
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
    return _difference(bach, ours)


def fugue_correction(pieces: Sequence[Score], settings: Settings, count: int) -> tuple[np.ndarray, float]:
    """The same for whole fugues: so many of Bach's against new ones on their subjects.

    Only what sounds together is corrected, and only within each family of events. A plan decides how much happens, and
    a critic that had a say in that made the free voices idle.
    """
    rng, bach, ours = np.random.default_rng(settings.seed), np.zeros((FAMILIES, EVENTS)), np.zeros((FAMILIES, EVENTS))
    for piece in (pieces[index] for index in rng.choice(len(pieces), count, replace=count > len(pieces))):
        seed = int(rng.integers(2**31))
        plan = plan_fugue(piece, len(piece.voices), seed)
        ours += _vertical_counts(write(plan, blank_page(piece, plan.voices), replace(settings, seed=seed)))
        bach += _vertical_counts(piece) * float(plan.end / piece.end)
    bach *= ours.sum(axis=1, keepdims=True) / bach.sum(axis=1, keepdims=True)
    weights, difference = _difference(bach, ours)
    weights -= (weights * ours).sum(axis=1, keepdims=True) / ours.sum(axis=1, keepdims=True) * (bach + ours > 0)
    return weights.sum(axis=0), difference


def is_model_fugue(piece: Score) -> bool:
    """Whether a new fugue can be written on its subject, in as many voices."""
    try:
        return len(piece.voices) > 2 and len(piece.metres) == 1 and bool(plan_fugue(piece, len(piece.voices)))
    except FugueError:
        return False


def _difference(bach: np.ndarray, ours: np.ndarray) -> tuple[np.ndarray, float]:
    return 2 * (bach - ours) / (bach + ours + DOUBT), float(abs(bach - ours).sum() / (bach + ours).sum())


def _vertical_counts(music: Score) -> np.ndarray:
    """(FAMILIES, EVENTS)"""
    grid = Grid.of(music)
    manner = Manner.of(Canvas.over(music, grid, np.ones(grid.pitch.shape, bool)), Settings())
    scene = Scene.of(grid, manner.registers, manner.pace, manner.rests).in_keys(find_harmony(grid).keys)
    listed = (list_vertical_events(cells_of(grid), scene, family) for family in range(FAMILIES))
    return np.array([np.bincount(events, minlength=EVENTS) for events in listed])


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
