"""What one page's tools have in hand. It lasts for the session; the music itself is in the project."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import streamlit as st

from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.project import Work
from fugue.score import Score
from fugue.ui import state
from fugue.ui.feedback import plain
from fugue.ui.player import Selection

CHECK = "check"  # The page that marks faults from the start, and has no music but the user's.


@contextmanager
def toasting() -> Iterator[None]:
    """Show a FugueError from a widget's callback, which has no place on the page."""
    try:
        yield
    except FugueError as error:
        st.toast(plain(f"{str(error)[:1].upper()}{str(error)[1:]}."), icon=":material/error:", duration="long")


class Cursor(NamedTuple):
    """The place being edited, and the note that is there or is to be added."""

    voice: int
    start: Fraction
    pitch: int = 60
    alter: int | None = None
    length: Fraction = Fraction(1)


@dataclass
class Bench:
    page: str
    shown: Work = Work(Score(()))  # What the page last drew.
    bars: tuple[int, int] = (1, 1)
    settings: Settings = Settings()
    tool: str | None = None
    marking: bool = False
    selection: Selection | None = None
    cursor: Cursor | None = None
    alternatives: list[Work] = field(default_factory=list)  # Of the last rewrite, after the music as it was before.
    rewrites: int = 0

    @classmethod
    def of(cls, page: str) -> Bench:
        return st.session_state.setdefault("benches", {}).setdefault(page, cls(page, marking=page == CHECK))

    @property
    def work(self) -> Work:
        return state.project().works.get(self.page, self.shown)

    @property
    def score(self) -> Score:
        return self.work.score

    @property
    def names(self) -> tuple[str, ...]:
        return self.score.voice_names

    @property
    def note(self) -> tuple[int, int] | None:
        """The voice and index of the note that starts at the cursor; of a chord, the one that was picked."""
        if (cursor := self.cursor) is None:
            return None
        voice = self.score.voices[cursor.voice]
        here = [(abs(note.pitch - cursor.pitch), i) for i, note in enumerate(voice) if note.start == cursor.start]
        return (cursor.voice, min(here)[1]) if here else None

    def show(self, work: Work, bars: tuple[int, int] | None, settings: Settings) -> None:
        """Take up what the page draws, and let go of whatever no longer points into it."""
        score, first = work.score, 0 if work.score.pickup else 1
        self.shown, self.settings = work, settings
        self.bars = first, last = bars or (first, score.bars[-1].number if score.bars else first)
        if chosen := self.selection:
            inside = first <= chosen.bars[0] <= chosen.bars[1] <= last and max(chosen.voices, default=0) < len(
                self.names
            )
            self.selection = chosen if inside else None
        if cursor := self.cursor:
            inside = cursor.voice < len(self.names) and first <= score.bar_at(cursor.start).number <= last
            self.cursor = cursor if inside else None
        if self.work not in self.alternatives:
            self.alternatives = []

    def select(self, selection: Selection | None) -> None:
        self.selection, self.tool = selection, "Rewrite" if selection else self.tool

    def pick(self, voice: int, index: int) -> None:
        note = self.score.voices[voice][index]
        self.cursor, self.tool = Cursor(voice, note.start, note.pitch, note.alter, note.length), "Edit notes"

    def edit(self, change: Callable[[Work], Work]) -> None:
        """One step that can be undone."""
        with toasting():
            work = change(self.work)
            if not any(work.score.voices):
                raise FugueError("the last note of a piece cannot be deleted")
            state.do(state.project().with_work(self.page, work))

    def start_afresh(self) -> None:
        if self.page in state.project().works:
            state.do(state.project().start_afresh(self.page))
            st.toast("Your edited music is among the kept takes.")
