"""Write a plan out: the model fills in the free voices around what the plan fixes."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from fugue.compose.canvas import Progress
from fugue.compose.fugue.checks import problems
from fugue.compose.fugue.mending import mend
from fugue.compose.fugue.plan import Plan
from fugue.compose.fugue.planning import blank_page, plan_completion, plan_fugue
from fugue.compose.fugue.staging import stage
from fugue.compose.sampler import fill
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.score import Score

DEFAULTS = Settings()
FIRST_DRAFT = 0.75  # Its share of the progress.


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
    score = draft = fill(canvas, settings, lambda share, music: tell(FIRST_DRAFT * share, music))
    if settings.mode == "steered":
        for share, score in mend(draft, canvas, settings):
            tell(FIRST_DRAFT + (1 - FIRST_DRAFT) * share, partial(replace, score))
    paused = ((*voice[:-1], voice[-1]._replace(fermata=True)) if voice else voice for voice in score.voices)
    return replace(score, voices=tuple(paused))
