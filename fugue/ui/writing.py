"""Writes the notes that a project asks for, and puts them in it. Notes that it has are never written again unasked."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Protocol

from fugue.compose.canvas import Progress
from fugue.project import Project
from fugue.project.value import Stage
from fugue.score import Score
from fugue.ui import address, memory, offers, session, state, widgets
from fugue.ui.feedback import working

BREATH_SECONDS = 0.25  # Lets the quick take reach the screen, and the next slider move arrive, before polishing.
BADGES = {"quick": "Quick take", "stopped": "Stopped", "edited": "Edited"}


class Job(Protocol):
    """All that decides some notes."""

    @property
    def given(self) -> Score:
        """What there is before any is written."""

    def write(self, progress: Progress | None = None) -> Score: ...

    def into(self, project: Project, score: Score) -> Project:
        """The project with this music of the job's."""


@dataclass
class _Polishing:
    due: dict[str, Project] = field(default_factory=dict)  # By page: the project whose quick take is to be replaced.


def is_written(job: Job) -> bool:
    return job in memory.known("takes")


def notes(job: Job, progress: Progress | None = None) -> Score:
    return memory.remembered("takes", job, lambda: job.write(progress))


def first_take(job: Job, quick: Job, label: str, show: Callable[[Score], None] | None = None) -> None:
    """Give the project the best that can be had at once, if it has no notes. `show` streams them as they come."""
    project, so_far = state.project(), job.given
    if project.work:
        return

    def feed(score: Score) -> None:
        nonlocal so_far
        so_far = score
        if show:
            show(score)

    def stop() -> None:
        _put(project, job, so_far, "stopped")

    first = job if is_written(job) else quick
    with working(label, player=show and project.page, show=show and feed, on_stop=stop) as progress:
        score = notes(first, progress)
    _put(project, job, score, "finished" if first == job else "quick")


def is_polishing() -> bool:
    """Only a quick take that this tab has just written is replaced by itself."""
    project = state.project()
    due = session.get(_Polishing).due.get(project.page)
    return project.stage == "quick" and due is not None and due.work is project.work


def polish(job: Job) -> None:
    """Put the take that follows a quick one in the project. The page must then be drawn again."""
    project = state.project()
    _put(project, job, polished(job, on_stop=session.get(_Polishing).due.clear), "finished")


def polished(job: Job, on_stop: Callable[[], None]) -> Score:
    address.write()
    offers.wait_for_a_player()
    time.sleep(BREATH_SECONDS)
    with working("Polishing", on_stop=on_stop) as progress:
        progress(0)
        return notes(job, progress)


def carry_on_button() -> None:
    def carry_on() -> None:
        project = state.project()
        if project.stage == "quick":
            session.get(_Polishing).due[project.page] = project
        elif project.stage == "stopped":
            state.do("Carry on", replace(project, work=None, stage="finished"))

    if state.project().stage in ("quick", "stopped") and not is_polishing():
        widgets.button("Carry on", carry_on, icon=":material/resume:", help="Write this take in full.")


def badge(finished: str = "") -> str:
    return BADGES.get(state.project().stage, finished)


def _put(project: Project, job: Job, score: Score, stage: Stage) -> None:
    new = replace(job.into(project, score), stage=stage)
    state.written(project, new)
    if state.project() is new:
        session.get(_Polishing).due[project.page] = new
