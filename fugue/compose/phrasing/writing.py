"""Plan a continuation stretch by stretch, and write it."""

from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from fugue.analysis.cadences import Cadence
from fugue.compose.canvas import Canvas, Progress, with_fermatas
from fugue.compose.phrasing.drafting import Drafter
from fugue.compose.phrasing.fugal import FugalPlanner
from fugue.compose.phrasing.joining import join
from fugue.compose.phrasing.material import Material
from fugue.compose.phrasing.periodic import PeriodicPlanner
from fugue.compose.phrasing.plan import Plan
from fugue.compose.search.manner import pace_of
from fugue.compose.settings import Settings
from fugue.grid import Grid
from fugue.score import Score

RECENT = 32  # Crotchets.


class Planner(Protocol):
    def shape(self, plan: Plan, rng: np.random.Generator) -> Any:
        """What all plans for the next stretch have in common."""

    def extend(self, plan: Plan, shape: Any, rng: np.random.Generator) -> Plan:
        """With one more stretch."""


def write_phrases(canvas: Canvas, settings: Settings, progress: Progress | None = None) -> Score:
    """Fill a canvas that is free from some step to its end."""
    return _Continuation(canvas, settings, progress).write()


class _Continuation(Drafter):
    def __init__(self, canvas: Canvas, settings: Settings, progress: Progress | None) -> None:
        self.piece = piece = Material.before(canvas)
        style: Any = "chorale" if piece.is_hymn else "fugue" if piece.statements else None
        super().__init__(
            replace(canvas, style=style, density=canvas.density * _momentum(piece.grid)), settings, progress
        )
        self.limit = _closing(canvas) - self.bar if canvas.closes else 2 * self.steps  # Open music stops in mid-phrase.
        self.planner: Planner = (
            FugalPlanner(piece, canvas, self.search.manner, self.limit)
            if piece.statements
            else PeriodicPlanner(piece, canvas, self.limit)
        )

    def write(self) -> Score:
        plan, version = self.draft(join(self.piece, self.canvas, self.limit))
        pauses = {stop * self.canvas.grid.step for _, stop in plan.pauses}
        return with_fermatas(self.canvas.written(self.search.grid(version.music)), pauses)

    def extensions(self, plan: Plan) -> list[Plan]:
        shape = self.planner.shape(plan, self.rng)
        return [self.planner.extend(plan, shape, self.rng) for _ in range(self.tries)]

    def staged(self, plan: Plan) -> Canvas:
        return super().staged(self._closed(plan))

    def _closed(self, plan: Plan) -> Plan:
        """Once it is near enough, the plan goes home to the canvas's cadence."""
        if not self.canvas.closes or plan.stop < self.limit:
            return plan
        arrival, home = int(np.append(self.canvas.repose, True).argmax()), self.piece.home
        homeward = max(self.limit - self.bar, *(each.arrival for each in plan.entries[-1:]), plan.keys[-1][0])
        return plan.extended(self.steps, keys=[(homeward, home)], cadences=[Cadence(arrival, home, "perfect")])


def _momentum(heard: Grid) -> float:
    """The pace of Bach's next bars lies halfway between that of the last ones and that of the whole piece."""
    return (pace_of(heard[-RECENT * heard.step.denominator :]) / pace_of(heard)) ** 0.5


def _closing(canvas: Canvas) -> int:
    """The first step that the final cadence binds."""
    return int(np.append(~canvas.allowed.all(axis=(1, 2)), True).argmax())
