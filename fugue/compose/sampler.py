"""The one entry for every task and model: fill the free cells of a canvas."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fugue.compose.canvas import Canvas, Progress
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.grid import Grid
from fugue.models import registry
from fugue.models.base import MAX_STEPS, Model, Report, part, quietly
from fugue.models.threads import one_thread
from fugue.score import Score

if TYPE_CHECKING:
    from fugue.compose.writer import Writer

FEWEST_STEPS = 4  # That a model can learn from.
STREAMED = 64  # Steps between reports of progress.
DRAWS = 2000  # From which `chances` estimates.
FITTING = 0.9  # The share of progress that fitting takes, when the cache does not have the fit.


def fill(canvas: Canvas, settings: Settings, progress: Progress | None = None) -> Score:
    """The given notes and the new ones. The same settings on the same canvas give the same notes."""
    if not canvas.free.any():
        return canvas.score
    if registry.is_pretrained(settings.model):
        from fugue.compose.search import search

        return canvas.written(search(canvas, settings, progress))
    tell, fitted = progress or (lambda share, music: None), 0.0

    def fitting(share: float) -> None:
        nonlocal fitted
        fitted = FITTING * share
        tell(fitted, lambda: canvas.score)

    with one_thread():
        writer = _writer(canvas, settings, fitting)
        for done, step in enumerate(writer, 1):
            if done % STREAMED == 0:
                tell(fitted + (1 - fitted) * done / len(writer.steps), partial(_so_far, writer, step + 1))
    return canvas.written(writer.grid)


class Chances(NamedTuple):
    """What one voice might have done at one step."""

    pitches: np.ndarray  # 0 is a rest.
    before: np.ndarray  # The model's probabilities, after the power p.
    after: np.ndarray  # The probabilities after post-processing, estimated from many draws.
    chosen: int


def chances(canvas: Canvas, settings: Settings, step: int, report: Report = quietly) -> list[Chances]:
    """For each voice, at a step of the take that `fill` writes with a model of the paper."""
    with one_thread():
        writer = _writer(canvas, settings, report)
        if step not in writer.steps:
            raise FugueError(f"step {step} is not one of the new steps")
        next(written for written in writer if written == step)
        chords = writer.redraw(DRAWS)
    classes = writer.model.classes_
    before = classes.probabilities(writer.scores[None], writer.power)[0]
    after = classes.targets(chords).mean(axis=0)
    by_voice = (np.split(each, classes.edges[1:-1]) for each in (classes.pitches, before, after))
    return list(map(Chances, *by_voice, writer.grid.pitch[step].tolist()))


def example(canvas: Canvas) -> Grid:
    """What a model learns from: the latest steps at which every voice is given, up to the last note among them."""
    grid, given = canvas.grid, np.flatnonzero(~canvas.free.any(axis=1))
    steps = given[given <= given[grid.pitch[given].any(axis=1)].max(initial=-1)][-MAX_STEPS:]
    return replace(grid, **{name: getattr(grid, name)[steps] for name in ("pitch", "onset", "position", "bar", "beat")})


def learner(canvas: Canvas, settings: Settings, report: Report = quietly) -> tuple[Model, Grid]:
    """The fitted model that would fill the canvas, and the music that it learned from."""
    model, piece = registry.create(settings.model, settings.hyperparameters), example(canvas)
    if len(piece) < FEWEST_STEPS:
        if settings.model != "dummy":
            raise FugueError(
                f"{model.name} learns from the piece itself, and needs at least a beat in which every voice is given; "
                "the bach model needs none"
            )
        piece = canvas.grid[-MAX_STEPS:]
    return registry.fitted(model, piece.pitch, report), piece


def _writer(canvas: Canvas, settings: Settings, report: Report) -> Writer:
    from fugue.compose import steering
    from fugue.compose.draw import Tables
    from fugue.compose.writer import Writer

    model, piece = learner(canvas, settings, part(report, 0, 2))
    if settings.mode == "steered":
        fit = partial(steering.fit_tables, model, piece, part(report, 1, 2))
        arrays = registry.recall(model, lambda: fit()._asdict(), "tables", *vars(piece).values())
        tables = steering.adjusted(Tables(**arrays), piece, settings)
    else:
        tables = steering.first_guess(piece)  # These modes ignore them.
    return Writer(canvas, model, tables, settings.power or model.power, settings.mode, settings.seed)


def _so_far(writer: Writer, steps: int) -> Score:
    return writer.canvas.written(writer.grid[:steps])
