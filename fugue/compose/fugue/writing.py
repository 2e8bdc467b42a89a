"""Write a plan out: the model fills in the free voices, and writes again any bars that have faults."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import compress

import numpy as np

from fugue.analysis import faults
from fugue.compose.canvas import Canvas, Progress
from fugue.compose.fugue.checks import problems
from fugue.compose.fugue.plan import Plan
from fugue.compose.fugue.planning import blank_page, plan_completion, plan_fugue
from fugue.compose.fugue.staging import stage
from fugue.compose.fugue.texture import beyond_two_hands
from fugue.compose.sampler import fill
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.grid import SIXTEENTH, Grid, note_spans
from fugue.score import Score

DEFAULTS = Settings()
FIRST_DRAFT = 0.75  # Its share of the progress.
ROUNDS = 4  # Of mending. All but the first are for parallels alone.
PARALLEL = 10  # So many lesser faults.


def complete_fugue(
    score: Score, settings: Settings = DEFAULTS, *, bars: int | None = None, progress: Progress | None = None
) -> Score:
    """The fugue with every note kept, and an ending whose notes are marked `new`."""
    return write(plan_completion(score, settings.seed, bars=bars), score, settings, progress)


def compose_fugue(
    subject: Score,
    settings: Settings = DEFAULTS,
    *,
    voices: int = 4,
    bars: int | None = None,
    progress: Progress | None = None,
) -> Score:
    plan = plan_fugue(subject, voices, settings.seed, bars=bars)
    return write(plan, blank_page(subject, voices), settings, progress)


def write(plan: Plan, piece: Score, settings: Settings = DEFAULTS, progress: Progress | None = None) -> Score:
    """The piece, and the plan written out after it."""
    if found := problems(plan, piece):
        raise FugueError(f"the plan cannot work. {found[0]}")
    tell = progress or (lambda share, music: None)
    canvas = stage(plan, piece, settings.seed)
    score = fill(canvas, settings, lambda share, music: tell(FIRST_DRAFT * share, music))
    return _mended(score, canvas, plan, settings, tell) if settings.mode == "steered" else score


def _mended(score: Score, canvas: Canvas, plan: Plan, settings: Settings, tell: Progress) -> Score:
    for attempt in range(ROUNDS):
        weights = _faults(score, canvas)
        bar = canvas.at(plan.metre.bar)
        steps = np.flatnonzero(weights >= (PARALLEL if attempt else 1)).tolist()
        done = 0
        for index, step in enumerate(steps):
            tell(1 - (1 - FIRST_DRAFT) * (1 - index / len(steps) / 2) / 2**attempt, _constant(score))
            if step < done:
                continue
            done = step + bar // 2 * (1 + attempt)
            window = max(step - bar // 2 * (2 + attempt), 0), done
            again = fill(
                _reopened(score, canvas, *window), replace(settings, seed=settings.seed + 1000 * attempt + step)
            )
            if (after := _faults(again, canvas)).sum() < weights.sum():
                score, weights = again, after
    return score


def _constant(score: Score) -> Callable[[], Score]:
    return lambda: score


def _faults(score: Score, canvas: Canvas) -> np.ndarray:
    """(steps,): the weight of what is wrong there, wherever a free note is near enough to have a part in it."""
    grid = Grid.of(score, canvas.grid.step, len(canvas.grid) * canvas.grid.step)
    free = np.any([np.roll(canvas.free, shift, axis=0) for shift in range(-2, 4)], axis=0)
    weights = np.zeros(len(grid))
    for found, weight in ((_parallels(grid), PARALLEL), (faults.unresolved_dissonances(grid), 1)):
        step, upper, lower = found.T
        np.add.at(weights, step, weight * (free[step, upper] | free[step, lower]))
    return weights + beyond_two_hands(grid.pitch) * canvas.free.any(axis=1)


def _parallels(grid: Grid) -> np.ndarray:
    """Also those from one sixteenth to the next, which quicker notes do not hide."""
    if grid.step == SIXTEENTH:
        return faults.parallels(grid)
    nearest = np.round(np.arange(len(grid)) * float(grid.step / SIXTEENTH))
    steps = np.flatnonzero(np.diff(nearest, append=np.inf))
    coarse = faults.parallels(replace(grid, pitch=grid.pitch[steps], step=SIXTEENTH))
    coarse[:, 0] = steps[coarse[:, 0]]
    return np.concatenate([faults.parallels(grid), coarse])


def _reopened(score: Score, canvas: Canvas, start: int, stop: int) -> Canvas:
    """The canvas with all the free notes written in, but for those that sound between these steps."""
    step, end = canvas.grid.step, len(canvas.grid) * canvas.grid.step
    free, kept = np.zeros_like(canvas.free), []
    free[start:stop] = True
    for voice, notes in enumerate(score.voices):
        spans = note_spans(notes, step)
        taken_out = (spans[:, 0] < stop) & (start < spans[:, 1])
        taken_out[taken_out] = canvas.free[spans[taken_out, 0], voice]
        for first, after in spans[taken_out].tolist():
            free[first:after, voice] = True
        kept.append(tuple(compress(notes, ~taken_out)))
    rest = replace(score, voices=tuple(kept))
    return replace(canvas, score=rest, grid=Grid.of(rest, step, end), free=canvas.free & free)
