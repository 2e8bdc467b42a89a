"""The project, and its history for undo and redo. Neither is ever changed in place."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from fugue.compose.settings import Settings
from fugue.project.work import Work
from fugue.score import Note, Score

UNDO_STEPS = 200


class Take(NamedTuple):
    """Music that the user has put by."""

    name: str
    page: str
    work: Work


@dataclass(frozen=True)
class Project:
    """A page has a work once its user has edited or chosen some music; until then it writes from its controls."""

    piece: Score | None = None  # None is the built-in Contrapunctus XIV.
    settings: Settings = Settings()
    works: Mapping[str, Work] = field(default_factory=dict)  # By page: "compose", "harmonise" and so on.
    takes: tuple[Take, ...] = ()
    subjects: tuple[tuple[Note, ...], ...] = ()  # The piece's, as the user corrected them.
    plan: str = ""  # The fugue's, as the JSON that the plan itself writes and checks.
    melody: Score | None = None  # One that was uploaded to be harmonised.
    choices: Mapping[str, Any] = field(default_factory=dict)  # Whatever else a page must remember, as JSON values.

    def with_work(self, page: str, work: Work) -> Project:
        return replace(self, works={**self.works, page: work})

    def with_choice(self, name: str, value: Any) -> Project:
        """Remember a JSON value, such as a typed melody."""
        return replace(self, choices={**self.choices, name: value})

    def with_piece(self, piece: Score | None) -> Project:
        """Turn to another piece. What was written on the old one goes to the kept takes."""
        return replace(self.start_afresh("compose").start_afresh("finish"), piece=piece, subjects=(), plan="")

    def keep(self, page: str, work: Work, name: str = "") -> Project:
        """Add a take, unless that very music is kept already and no new name is asked for."""
        if not name and any(take.page == page and take.work == work for take in self.takes):
            return self
        return replace(self, takes=(*self.takes, Take(name or self._free_name(), page, work)))

    def drop(self, index: int) -> Project:
        return replace(self, takes=self.takes[:index] + self.takes[index + 1 :])

    def start_afresh(self, page: str) -> Project:
        """Let the page write from its controls again. Its work goes to the kept takes."""
        if page not in self.works:
            return self
        works = {other: work for other, work in self.works.items() if other != page}
        return replace(self.keep(page, self.works[page]), works=works)

    def resume(self, index: int) -> Project:
        """Work on a kept take. The work that it replaces is kept in turn."""
        take = self.takes[index]
        return self.start_afresh(take.page).with_work(take.page, take.work)

    def rescuing(self, other: Project) -> Project:
        """This project, with whatever music only the other has among its kept takes."""
        own = [*self.works.values(), *(take.work for take in self.takes)]
        project = replace(self, takes=(*self.takes, *(take for take in other.takes if take.work not in own)))
        for page, work in other.works.items():
            project = project if work in own else project.keep(page, work)
        return project

    def _free_name(self) -> str:
        used, count = {take.name for take in self.takes}, len(self.takes)
        return next(name for n in range(count + 1, 2 * count + 2) if (name := f"Take {n}") not in used)


@dataclass(frozen=True)
class History:
    present: Project = Project()
    past: tuple[Project, ...] = ()
    future: tuple[Project, ...] = ()

    def do(self, project: Project) -> History:
        """A step that can be undone."""
        return self if project == self.present else History(project, (*self.past, self.present)[-UNDO_STEPS:])

    def amend(self, project: Project) -> History:
        """A change that is no step of its own, such as a slider's."""
        return replace(self, present=project)

    def undo(self) -> History:
        return History(self.past[-1], self.past[:-1], (self.present, *self.future)) if self.past else self

    def redo(self) -> History:
        return History(self.future[0], (*self.past, self.present), self.future[1:]) if self.future else self
