"""Training the critic against the search's own music, round after round.

Each round, the search writes passages that Bach also wrote, and every kind of event is counted on both sides. Its
weight then moves towards the logarithm of their ratio: iterative scaling. Where the counts agree, nothing changes.
Events that go together, such as all those of a busy passage, would overshoot together, so such moves are damped.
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
from fugue.compose.search.manner import BEAT_STEPS, Manner
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.grid import REST, Grid
from fugue.models.bach.critic import ensemble, list_events
from fugue.models.bach.critic.scene import EVENTS, Scene
from fugue.models.bach.critic.weights import Habits, count
from fugue.models.bach.cues import cells_of
from fugue.score import Score

PASSAGE = 40  # Crotchets.
DOUBT = 16  # An event that is seen so many times in a round moves half as far as its counts say.
VERTICAL = ensemble.OF_PAIRS, (ensemble.CHORD,), ensemble.OF_PROGRESSIONS  # Families of kinds.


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
    rng, bach, ours = np.random.default_rng(settings.seed), [], []
    for index in np.resize(rng.permutation(len(pieces)), passages).tolist():
        task = _task(pieces[index], chorales, rng)
        canvas, seed = task.canvas(), int(rng.integers(2**31))
        bach.append(_counts(canvas, task.piece))
        ours.append(_counts(canvas, task.written(replace(settings, seed=seed))))
    return _damped(np.array(bach), np.array(ours)), _unlike(np.sum(bach, axis=0), np.sum(ours, axis=0))


def fugue_correction(pieces: Sequence[Score], settings: Settings, fugues: int) -> tuple[np.ndarray, float]:
    """The same for whole fugues: so many of Bach's against new ones on their subjects.

    Only what sounds together is corrected, and only within each family of events. A plan decides how much happens, and
    a critic that had a say in that made the free voices idle.
    """
    rng, (bach, ours) = np.random.default_rng(settings.seed), np.zeros((2, len(VERTICAL), EVENTS))
    for piece in (pieces[index] for index in np.resize(rng.permutation(len(pieces)), fugues).tolist()):
        seed = int(rng.integers(2**31))
        plan = plan_fugue(piece, len(piece.voices), seed)
        ours += _vertical_counts(write(plan, blank_page(piece, plan.voices), replace(settings, seed=seed)))
        bach += _vertical_counts(piece) * float(plan.end / piece.end)
    sizes = ours.sum(axis=1, keepdims=True)
    bach *= sizes / bach.sum(axis=1, keepdims=True)
    weights = 2 * (bach - ours) / (bach + ours + DOUBT)
    weights -= (weights * ours).sum(axis=1, keepdims=True) / sizes * (bach + ours > 0)
    return (weights * np.sqrt(sizes.max() / sizes)).sum(axis=0), _unlike(bach, ours)  # A small family has little say.


def habits_of(pieces: Sequence[Score]) -> Habits:
    return Habits.of(np.concatenate([_all_events(piece) for piece in pieces]))


def is_model_fugue(piece: Score) -> bool:
    """Whether a new fugue can be written on its subject, in as many voices."""
    try:
        return len(piece.voices) > 2 and len(piece.metres) == 1 and bool(plan_fugue(piece, len(piece.voices)))
    except FugueError:
        return False


def _damped(bach: np.ndarray, ours: np.ndarray) -> np.ndarray:
    """From the counts of each passage. As in ridge regression, passages that differ in the same way share one vote."""
    differences, usual = bach - ours, (bach.sum(axis=0) + ours.sum(axis=0) + DOUBT) / 2
    likeness = differences @ (differences / usual).T
    ridge = np.median(likeness.diagonal()) + 1
    votes = np.linalg.solve(likeness / ridge + np.eye(len(bach)), np.full(len(bach), 2))
    return votes @ differences / usual


def _unlike(bach: np.ndarray, ours: np.ndarray) -> float:
    return float(abs(bach - ours).sum() / (bach + ours).sum())


def _vertical_counts(music: Score) -> np.ndarray:
    """For each family."""
    listed = _all_events(music)
    return np.array([count(listed[np.isin(listed // EVENTS, family)]) for family in VERTICAL])


def _all_events(music: Score) -> np.ndarray:
    grid = Grid.of(music)
    manner = Manner.of(Canvas.over(music, grid, np.ones(grid.pitch.shape, bool)), Settings())
    scene = Scene.of(grid, manner.registers, manner.pace, manner.rests).in_keys(find_harmony(grid).keys)
    return list_events(cells_of(grid), scene, 0, len(grid))


def _task(piece: Score, chorale: bool, rng: np.random.Generator) -> Task:
    if chorale:
        return Task(piece, None)
    bars = min(round(PASSAGE / piece.metres[0].bar), len(piece.bars) // 3)
    return Task(piece, piece.bars[rng.integers(len(piece.bars) // 6, len(piece.bars) - bars - 1)].number, bars)


def _without_ornaments(grid: Grid, manner: Manner) -> Grid:
    """Notes that the search may not write here would be made up for wherever it may."""
    is_open = manner.may_end[:, (grid.position % grid.beat).clip(max=BEAT_STEPS - 1)].sum(axis=0) > 0
    pitch = grid.pitch[np.maximum.accumulate(np.arange(len(grid)) * is_open)]
    struck = grid.onset & is_open[:, None] | (np.diff(pitch, axis=0, prepend=REST) != 0)
    return replace(grid, pitch=pitch, onset=struck & (pitch != REST))


def _counts(canvas: Canvas, music: Score) -> np.ndarray:
    """Of each event, in the steps that the canvas leaves free."""
    step, manner = canvas.grid.step, Manner.of(canvas, Settings())
    grid, free = Grid.of(music, step, len(canvas.grid) * step), np.flatnonzero(canvas.free.any(axis=1))
    grid = _without_ornaments(grid, manner)
    scene = Scene.of(canvas.grid, manner.registers, manner.pace, manner.rests)
    if canvas.style != "chorale":  # A tune is harmonised with no plan of keys.
        first = max(free[0] - 2 * int(grid.bar[-1]), 0)
        scene = scene.in_keys(np.append(np.full(first, -1), find_harmony(grid[first:]).keys))
    return count(list_events(cells_of(grid), scene, free[0], free[-1] + 1)).astype(np.float32)
