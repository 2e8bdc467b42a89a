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

    def begin(self, plan: Plan, stop: int) -> tuple[Plan, Version]:
        """Settle the next stretch by its music up to this step alone, which can then be heard at once."""
        plans = self.extensions(plan)[: self.tries]
        plan, best = self._best(plans, self.search.opening(), stop)
        return plan, best._replace(music=self._settled(best.music, min(plan.stop, stop), self.start))

    def draft(self, plan: Plan, begun: Version | None = None) -> tuple[Plan, Version]:
        """The plan that won, and its music."""
        music, merit, _ = begun or Version(self.search.opening())
        while len(music) < self.steps:
            is_begun = begun is not None and len(music) + self.bar // 2 < plan.stop
            plans = [plan] * self.tries if is_begun else [plan] if self._is_whole(plan) else self.extensions(plan)
            while self.tries == 1 and not self._is_whole(plans[0]):  # With no choice to make, plan it all at once.
                plans = self.extensions(plans[0])
            plan, best = self._best(plans, music, self.steps)
            music = best.music if self._is_whole(plan) else self._settled(best.music, plan.stop, len(music))
            merit += best.merit
        return plan, Version(music, merit)

    def _settled(self, music: np.ndarray, stop: int, least: int) -> np.ndarray:
        """The end of a stretch is written again once it is known where the next one goes."""
        return music[: max(stop - self.bar // 2, least)]

    def _is_whole(self, plan: Plan) -> bool:
        return plan.stop >= min(self.limit, self.steps)

    def _best(self, plans: list[Plan], music: np.ndarray, latest: int) -> tuple[Plan, Version]:
        versions = [self._written(each, music, latest, attempt, len(plans)) for attempt, each in enumerate(plans)]
        return max(zip(plans, versions, strict=True), key=lambda pair: _rank(pair[1], len(music)))

    def _written(self, plan: Plan, music: np.ndarray, latest: int, attempt: int, attempts: int) -> Version:
        stop = min(self.steps if self._is_whole(plan) else plan.stop + 1, latest)

        def report(so_far: np.ndarray) -> None:
            reached = len(music) + (attempt * (stop - len(music)) + len(so_far) - len(music)) / attempts
            shown = so_far if self.tries == 1 else music
            self.search.tell(self.progress, (reached - self.start) / (self.steps - self.start), shown)

        return self.search.write(self.staged(plan), music, stop, report)


def _rank(version: Version, start: int) -> tuple[float, float]:
    return -version.faults, version.merit / max(len(version.music) - start, 1)
