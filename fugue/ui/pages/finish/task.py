"""What a project asks of the Finish page, and the plan and the music that follow from that."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any

from fugue.analysis.subjects import Analysis, find_subjects
from fugue.compose.canvas import Progress
from fugue.compose.fugue.checks import problems
from fugue.compose.fugue.plan import Ending, Plan
from fugue.compose.fugue.planning import blank_page, broken_off, plan_completion, plan_fugue
from fugue.compose.fugue.rehearsal import rehearsed
from fugue.compose.fugue.writing import take
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.formats.typed import parse_melody
from fugue.project import Project, Work
from fugue.score import Note, Score
from fugue.ui import memory, state, takes

PROBLEMS_SHOWN = 3


@dataclass(frozen=True)
class Task:
    """All that decides a plan."""

    piece: Score = field(hash=False)  # What is written on: for a new fugue, an empty page.
    subject: Score | None = field(hash=False)  # Of a new fugue.
    corrected: tuple[tuple[Note, ...], ...]
    seed: int
    bars: int | None
    ending: Ending
    stored: str  # The project's own plan, if it has one.
    typed: tuple[str, str] = ("", "")  # A new fugue's countersubject and second subject.

    @classmethod
    def of(cls, project: Project) -> Task:
        choices = project.choices
        ending = Ending(*(getattr(choices, name) for name in Ending._fields))
        common = project.settings.seed, choices.fugue_bars, ending, project.plan
        if project.kind == "new-fugue":
            typed = choices.countersubject, choices.second_subject
            return cls(blank_page(project.source, choices.voices), project.source, (), *common, typed)
        return cls(broken_off(project.source, break_bar(project)), None, project.subjects, *common)

    def plan(self) -> Plan:
        if self.stored:
            return _read(self.stored, self.ending)
        return memory.remembered("plans", self, self._planned)

    def check(self, plan: Plan) -> None:
        if found := problems(plan, self.piece):
            raise FugueError(f"this plan cannot work. {' '.join(found[:PROBLEMS_SHOWN])}")

    def analysis(self) -> Analysis:
        if self.subject:
            return Analysis()
        key = replace(self, seed=0, bars=None, ending=Ending(), stored="")
        return memory.remembered("analyses", key, lambda: find_subjects(self.piece, self.corrected))

    def _planned(self) -> Plan:
        if self.subject:
            counter, second = map(_melody, ("countersubject", "second subject"), self.typed)
            options: dict = {"bars": self.bars, "ending": self.ending, "counter": counter, "second": second}
            return plan_fugue(self.subject, len(self.piece.voices), self.seed, **options)
        return plan_completion(self.piece, self.seed, bars=self.bars, ending=self.ending, subjects=self.corrected)


@dataclass(frozen=True)
class Fugue:
    """All that decides the notes."""

    plan: Plan
    given: Score = field(hash=False)
    settings: Settings

    def write(self, progress: Progress | None = None) -> Score:
        return take(self.plan, self.given, self.settings, progress, rehearse=self._rehearsed).score

    def into(self, project: Project, score: Score) -> Project:
        """A take that was stopped before its first entry was stopped before its rehearsal too."""
        has_entries = any(entry.onset < score.end for entry in self.plan.entries[:1])
        plan = self._rehearsed(self.plan, self.given, self.settings) if has_entries else self.plan
        return replace(project, work=Work(score), plan=plan.to_json())

    def _rehearsed(self, *args: Any) -> Plan:
        return memory.remembered("plans", self, partial(rehearsed, *args)) if self.plan.rivals else self.plan


def break_bar(project: Project) -> int | None:
    earliest, latest = takes.start_bars(project.source)
    bar = project.choices.from_bar
    return bar if bar is not None and earliest <= bar < latest else None


def attempt(what: str, new: Project) -> None:
    """Take a step, unless it leads from music that works to a plan that does not."""
    if state.project().work:
        task = Task.of(new)
        task.check(task.plan())
    state.do(what, new)


def replanned(**changes: object) -> Project:
    """The project with an automatic plan, of the usual length. What was edited goes to the kept takes."""
    return state.project().afresh(plan="", plan_is_edited=False, **changes).choosing(fugue_bars=None)


def _melody(name: str, text: str) -> Score | None:
    try:
        return parse_melody(text) if text.strip() else None
    except FugueError as error:
        raise FugueError(f"in the {name}, {error}") from error


@lru_cache(32)
def _read(text: str, ending: Ending) -> Plan:
    return replace(Plan.from_json(text), ending=ending)
