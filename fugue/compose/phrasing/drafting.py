"""Write music stretch by stretch. Given time, several plans are tried for each stretch, and the best music decides."""

from abc import ABC, abstractmethod

import numpy as np

from fugue.compose.canvas import Canvas, Progress
from fugue.compose.phrasing.plan import Plan
from fugue.compose.search import tuning
from fugue.compose.search.particles import Search, Version, by_polish
from fugue.compose.settings import Settings


class Drafter(ABC):
    """For a canvas that is to be filled from its first free step to its end."""

    def __init__(self, canvas: Canvas, settings: Settings, progress: Progress | None, critic: str = "") -> None:
        self.canvas, self.search, self.progress = canvas, Search(canvas, settings, critic=critic), progress
        self.start, self.steps = int(canvas.free.any(axis=1).argmax()), len(canvas.grid)
        self.rng, self.tries = np.random.default_rng(settings.seed), by_polish(tuning.PLANS, settings)
        self.bar, self.limit = int(canvas.grid.bar[-1]), self.steps  # A plan that reaches the limit is whole.

    @abstractmethod
    def extensions(self, plan: Plan) -> list[Plan]:
        """Rival plans with one more stretch. They are so much alike that their music can be compared."""

    def staged(self, plan: Plan) -> Canvas:
        return plan.onto(self.canvas)

    def draft(self, plan: Plan) -> tuple[Plan, Version]:
        """The plan that won, and its music."""
        music, merit = self.search.opening(), 0.0
        while len(music) < self.steps:
            plans = [plan] if self._is_whole(plan) else self.extensions(plan)
            while self.tries == 1 and not self._is_whole(plans[0]):  # With no choice to make, plan it all at once.
                plans = self.extensions(plans[0])
            versions = [self._written(each, music, attempt, len(plans)) for attempt, each in enumerate(plans)]
            plan, best = max(zip(plans, versions, strict=True), key=lambda pair: _rank(pair[1], len(music)))
            # The end of a stretch is written again once it is known where the next one goes.
            music = best.music if self._is_whole(plan) else best.music[: max(plan.stop - self.bar // 2, len(music))]
            merit += best.merit
        return plan, Version(music, merit)

    def _is_whole(self, plan: Plan) -> bool:
        return plan.stop >= min(self.limit, self.steps)

    def _written(self, plan: Plan, music: np.ndarray, attempt: int, attempts: int) -> Version:
        stop = self.steps if self._is_whole(plan) else plan.stop + 1

        def report(so_far: np.ndarray) -> None:
            reached = len(music) + (attempt * (stop - len(music)) + len(so_far) - len(music)) / attempts
            shown = so_far if self.tries == 1 else music
            self.search.tell(self.progress, (reached - self.start) / (self.steps - self.start), shown)

        return self.search.write(self.staged(plan), music, stop, report)


def _rank(version: Version, start: int) -> tuple[float, float]:
    return -version.faults, version.merit / max(len(version.music) - start, 1)
