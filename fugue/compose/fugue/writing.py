"""Write a plan out: the model fills in the free voices around what the plan fixes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fugue.compose.canvas import Canvas, Progress
from fugue.compose.fugue.checks import problems
from fugue.compose.fugue.customs import Customs, material_of
from fugue.compose.fugue.plan import Plan
from fugue.compose.fugue.planning import blank_page, plan_completion, plan_fugue
from fugue.compose.fugue.rests import keep_singing
from fugue.compose.fugue.staging import Passage, keep_to_keys, outline_of, stage
from fugue.compose.fugue.stretches import Stretches
from fugue.compose.phrasing.drafting import Drafter
from fugue.compose.phrasing.plan import Plan as Outline
from fugue.compose.sampler import fill
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.models import registry
from fugue.score import Score

DEFAULTS = Settings()
CRITIC = "whole fugue"  # Among so many given notes, the search errs otherwise than in a continuation.


class Take(NamedTuple):
    plan: Plan
    score: Score
    merit: float  # What the model and the critic gave it, for each note that they chose.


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
    return take(plan, piece, settings, progress).score


def take(
    plan: Plan,
    piece: Score,
    settings: Settings = DEFAULTS,
    progress: Progress | None = None,
    kept: Sequence[Passage] = (),
) -> Take:
    if found := problems(plan, piece):
        raise FugueError(f"the plan cannot work. {found[0]}")
    customs = Customs(plan, material_of(piece), np.random.default_rng(settings.seed))
    canvas = stage(plan, piece, customs, kept)
    outline = outline_of(plan, canvas, customs)
    keep_to_keys(canvas, outline)
    keep_singing(canvas, outline)
    stretches = Stretches(plan, canvas, outline, customs)
    if registry.is_pretrained(settings.model):
        score, merit = _Fugue(stretches, settings, progress).write(outline)
    else:
        score, merit = fill(_whole(outline, stretches), settings, progress), 0
    paused = ((*voice[:-1], voice[-1]._replace(fermata=True)) if voice else voice for voice in score.voices)
    return Take(plan, replace(score, voices=tuple(paused)), merit)


class _Fugue(Drafter):
    def __init__(self, stretches: Stretches, settings: Settings, progress: Progress | None) -> None:
        super().__init__(stretches.canvas, settings, progress, CRITIC)
        self.stretches = stretches

    def write(self, outline: Outline) -> tuple[Score, float]:
        outline, (music, merit, _) = self.draft(outline)
        grid = self.search.grid(music)
        return self.canvas.written(grid), merit / max((grid.onset & self.staged(outline).free).sum(), 1)

    def extensions(self, plan: Outline) -> list[Outline]:
        return self.stretches.extensions(plan, self.tries)


def _whole(outline: Outline, stretches: Stretches) -> Canvas:
    """For a model that cannot compare plans: the first treatment of every stretch, with its lines in the score."""
    while outline.stop < len(stretches.canvas.grid):
        outline = stretches.extensions(outline, 1)[0]
    canvas = outline.onto(stretches.canvas)
    return replace(canvas, score=stretches.canvas.written(canvas.grid))
