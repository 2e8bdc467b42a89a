"""Write a plan out: the model fills in the free voices around what the plan fixes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fugue.compose.canvas import Canvas, Progress
from fugue.compose.fugue.checks import problems
from fugue.compose.fugue.customs import Customs, material_of
from fugue.compose.fugue.plan import Plan
from fugue.compose.fugue.planning import blank_page, plan_completion, plan_fugue
from fugue.compose.fugue.rehearsal import CRITIC, rehearsed
from fugue.compose.fugue.staging import Passage, staged
from fugue.compose.fugue.stretches import Stretches
from fugue.compose.phrasing.drafting import Drafter
from fugue.compose.phrasing.material import Material
from fugue.compose.phrasing.plan import Plan as Outline
from fugue.compose.sampler import fill
from fugue.compose.search.particles import Version
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.models import registry
from fugue.score import Score

DEFAULTS = Settings()


class Take(NamedTuple):
    plan: Plan  # As it was written, with nothing left open.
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
    rehearse: Callable[..., Plan] = rehearsed,
) -> Take:
    """A completion's first bars are written before the plan is rehearsed, so that they can be heard meanwhile."""
    if found := problems(plan, piece):
        raise FugueError(f"the plan cannot work. {found[0]}")
    material, is_bach = material_of(piece), registry.is_pretrained(settings.model)
    opening = _opening(plan, piece, material, settings) if is_bach and material and not kept else None
    ahead = len(plan.rivals) / max(len(plan.entries), 1)  # Roughly, the rehearsal's share of the work.

    def tell(share: float, music: Callable[[], Score] = lambda: opening.score if opening else piece) -> None:
        if progress:
            progress(share, music)

    def rest(share: float, music: Callable[[], Score]) -> None:
        tell(ahead + share * (1 - ahead), music)

    if opening:
        tell(0)
    plan = rehearse(plan, piece, settings, lambda share: tell(share * ahead))
    stretches, outline = _set_out(plan, piece, material, settings, kept)
    if is_bach:
        score, merit = _Fugue(stretches, settings, rest).write(outline, opening)
    else:
        score, merit = fill(_whole(outline, stretches), settings, rest), 0
    paused = ((*voice[:-1], voice[-1]._replace(fermata=True)) if voice else voice for voice in score.voices)
    return Take(plan, replace(score, voices=tuple(paused)), merit)


class _Opening(NamedTuple):
    outline: Outline  # With the treatment of the first stretch.
    version: Version
    score: Score


def _opening(plan: Plan, piece: Score, material: Material | None, settings: Settings) -> _Opening | None:
    """The two bars in which the piece breaks off. They know of no entry but the first, which no rehearsal changes."""
    stop = plan.start + 2 * plan.metre.bar
    if not plan.entries or not piece.end < stop <= plan.entries[0].onset:
        return None
    stretches, outline = _set_out(plan.with_entries(plan.entries[:1]), piece, material, settings)
    drafter = _Fugue(stretches, settings, None)
    outline, version = drafter.begin(outline, plan.steps(stop))
    score = drafter.canvas.written(drafter.search.grid(version.music))
    return _Opening(outline, version, score.before(max(len(version.music) * plan.step, piece.end)))


def _set_out(
    plan: Plan, piece: Score, material: Material | None, settings: Settings, kept: Sequence[Passage] = ()
) -> tuple[Stretches, Outline]:
    customs = Customs(plan, material, np.random.default_rng(settings.seed))
    canvas, outline = staged(plan, piece, customs, kept)
    return Stretches(plan, canvas, outline, customs), outline


class _Fugue(Drafter):
    def __init__(self, stretches: Stretches, settings: Settings, progress: Progress | None) -> None:
        super().__init__(stretches.canvas, settings, progress, CRITIC)
        self.stretches = stretches

    def write(self, outline: Outline, opening: _Opening | None) -> tuple[Score, float]:
        if opening:
            first, heard = opening.outline, len(opening.version.music)
            lines = [each for each in first.lines if each.start < heard or self.stretches.room.fits(each)]
            outline = outline.extended(first.stop, restatements=list(first.restatements), lines=lines)
        outline, (music, merit, _) = self.draft(outline, opening.version if opening else None)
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
