"""A project's steps, for undo and redo. They name versions, so a history costs next to nothing and forgets none."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple


class Step(NamedTuple):
    what: str  # What the user did, in words.
    version: str  # Where taking it back, or doing it again, leads.


@dataclass(frozen=True)
class History:
    present: str = ""
    past: tuple[Step, ...] = ()
    future: tuple[Step, ...] = ()
    abandoned: tuple[Step, ...] = ()  # Undone, and then passed over by another step.
    unfinished: tuple[str, ...] = ()  # What the present was while its notes were being written.

    def do(self, what: str, version: str) -> History:
        return History(version, (*self.past, Step(what, self.present)), (), (*self.abandoned, *self.future))

    def amend(self, version: str) -> History:
        return replace(self, present=version, unfinished=(*self.unfinished, self.present))

    def has_steps_of(self, other: History | None) -> bool:
        return other is not None and replace(self, present=other.present, unfinished=other.unfinished) == other

    def undo(self) -> History:
        what, version = self.past[-1]
        return History(version, self.past[:-1], (Step(what, self.present), *self.future), self.abandoned)

    def redo(self) -> History:
        what, version = self.future[0]
        return History(version, (*self.past, Step(what, self.present)), self.future[1:], self.abandoned)
