"""Plan a continuation stretch by stretch, and write it. Given time, several plans are tried for each stretch."""

from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from fugue.analysis.cadences import Cadence
from fugue.compose.canvas import Canvas, Progress, with_fermatas
from fugue.compose.phrasing.fugal import FugalPlanner
from fugue.compose.phrasing.joining import join
from fugue.compose.phrasing.material import Material
from fugue.compose.phrasing.periodic import PeriodicPlanner
from fugue.compose.phrasing.plan import Plan
from fugue.compose.search import tuning
from fugue.compose.search.particles import Search, Version, by_polish
from fugue.compose.settings import Settings
from fugue.score import Score


class Planner(Protocol):
    def shape(self, plan: Plan, rng: np.random.Generator) -> Any:
        """What all plans for the next stretch have in common."""

    def extend(self, plan: Plan, shape: Any, rng: np.random.Generator) -> Plan:
        """With one more stretch."""


def write_phrases(canvas: Canvas, settings: Settings, progress: Progress | None = None) -> Score:
    """Fill a canvas that is free from some step to its end."""
    return _Continuation(canvas, settings, progress).write()


class _Continuation:
    def __init__(self, canvas: Canvas, settings: Settings, progress: Progress | None) -> None:
        self.start, self.steps = int(canvas.free.any(axis=1).argmax()), len(canvas.grid)
        self.piece = piece = Material.of(canvas.score, canvas.grid[: self.start])
        self.canvas = replace(canvas, style="chorale" if piece.is_hymn else "fugue" if piece.statements else None)
        self.rng, self.tries = np.random.default_rng(settings.seed), by_polish(tuning.PLANS, settings)
        self.search, self.progress = Search(self.canvas, settings), progress
        self.bar = int(canvas.grid.bar[-1])
        self.limit = _closing(canvas) - self.bar if canvas.closes else 2 * self.steps  # Open music stops in mid-phrase.
        self.planner: Planner = (
            FugalPlanner(piece, canvas, self.search.manner, self.limit)
            if piece.statements
            else PeriodicPlanner(piece, canvas, self.limit)
        )

    def write(self) -> Score:
        plan, music = join(self.piece, self.canvas, self.limit), self.search.opening()
        while len(music) < self.steps:
            plans = self._extensions(plan)
            while self.tries == 1 and not self._is_whole(plans[0]):  # With no choice to make, plan it all at once.
                plans = self._extensions(plans[0])
            versions = [self._written(each, music, attempt) for attempt, each in enumerate(plans)]
            plan, best = max(zip(plans, versions, strict=True), key=lambda pair: _rank(pair[1], len(music)))
            # The end of a stretch is written again once it is known where the next one goes.
            music = best.music if self._is_whole(plan) else best.music[: max(plan.stop - self.bar // 2, len(music))]
        pauses = {stop * self.canvas.grid.step for _, stop in plan.pauses}
        return with_fermatas(self.canvas.written(self.search.grid(music)), pauses)

    def _is_whole(self, plan: Plan) -> bool:
        return plan.stop >= min(self.limit, self.steps)

    def _extensions(self, plan: Plan) -> list[Plan]:
        if self._is_whole(plan):
            return [plan]
        shape = self.planner.shape(plan, self.rng)
        return [self.planner.extend(plan, shape, self.rng) for _ in range(self.tries)]

    def _written(self, plan: Plan, music: np.ndarray, attempt: int) -> Version:
        stop = self.steps if self._is_whole(plan) else plan.stop + 1

        def report(so_far: np.ndarray) -> None:
            reached = len(music) + (attempt * (stop - len(music)) + len(so_far) - len(music)) / self.tries
            shown = so_far if self.tries == 1 else music
            self.search.tell(self.progress, (reached - self.start) / (self.steps - self.start), shown)

        return self.search.write(self._closed(plan).onto(self.canvas), music, stop, report)

    def _closed(self, plan: Plan) -> Plan:
        """Once it is near enough, the plan goes home to the canvas's cadence."""
        if not self.canvas.closes or plan.stop < self.limit:
            return plan
        arrival, home = int(np.append(self.canvas.repose, True).argmax()), self.piece.home
        homeward = max(self.limit - self.bar, *(each.arrival for each in plan.entries[-1:]), plan.keys[-1][0])
        return plan.extended(self.steps, keys=[(homeward, home)], cadences=[Cadence(arrival, home, "perfect")])


def _rank(version: Version, start: int) -> tuple[float, float]:
    return -version.faults, version.merit / max(len(version.music) - start, 1)


def _closing(canvas: Canvas) -> int:
    """The first step that the final cadence binds."""
    return int(np.append(~canvas.allowed.all(axis=(1, 2)), True).argmax())
