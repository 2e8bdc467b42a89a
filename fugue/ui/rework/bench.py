"""What one page's tools have in hand. It lasts for the tab; the music itself is in the project."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from secrets import token_hex
from typing import NamedTuple

from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.project import Work
from fugue.project.document import Document
from fugue.score import Score
from fugue.ui import session, state
from fugue.ui.player import Selection

REWRITE, EDIT = "Rewrite", "Edit notes"


class Cursor(NamedTuple):
    """The place being edited, and the note that is there or is to be added."""

    voice: int
    start: Fraction
    pitch: int = 60
    alter: int | None = None
    length: Fraction = Fraction(1)


@dataclass
class _Benches:
    by_page: dict[str, Bench] = field(default_factory=dict)


@dataclass
class Bench:
    document: Document
    tool: str | None = None
    marking: bool = False
    name: str = field(default_factory=lambda: token_hex(4))
    shown: Score = Score(())  # What the player last got.
    bars: tuple[int, int] = (1, 1)
    settings: Settings = Settings()
    selection: Selection | None = None
    cursor: Cursor | None = None
    alternatives: list[Work] = field(default_factory=list)  # Of the last rewrite, after the music as it was before.
    rewrites: int = 0
    mended: tuple[Work, Work] | None = None  # Before and after the last mending.

    @classmethod
    def of_page(cls) -> Bench:
        """Another project finds the same tool open, with nothing in hand. Check marks faults from the start."""
        document, benches = state.document(), session.get(_Benches).by_page
        page = document.project.page
        old = benches.setdefault(page, cls(document, marking=page == "check"))
        if old.document is not document:
            benches[page] = cls(document, old.tool, old.marking)
        return benches[page]

    @property
    def page(self) -> str:
        return self.document.project.page

    @property
    def work(self) -> Work:
        return self.document.project.work or Work(self.shown)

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

    def show(self, score: Score, bars: tuple[int, int] | None, settings: Settings) -> None:
        """Take up what the page draws, and let go of whatever no longer points into it."""
        first = 0 if score.pickup else 1
        self.shown, self.settings = score, settings
        self.bars = first, last = bars or (first, score.bars[-1].number if score.bars else first)
        if chosen := self.selection:
            inside = first <= chosen.bars[0] <= chosen.bars[1] <= last
            self.selection = chosen if inside and max(chosen.voices, default=0) < len(self.names) else None
        if cursor := self.cursor:
            inside = cursor.voice < len(self.names) and first <= score.bar_at(cursor.start).number <= last
            self.cursor = cursor if inside else None
        if self.work not in self.alternatives:
            self.alternatives = []

    def select(self, selection: Selection | None, tool: str | None) -> None:
        self.selection, self.tool = selection, tool if selection else self.tool

    def pick(self, voice: int, index: int) -> None:
        note = self.shown.voices[voice][index]
        self.cursor, self.tool = Cursor(voice, note.start, note.pitch, note.alter, note.length), EDIT

    def edit(self, what: str, change: Callable[[Work], Work]) -> None:
        """One step that can be undone."""
        if self.document is not state.document() or self.document.project.work is None:
            raise FugueError("that music is no longer on the page")
        work = change(self.work)
        if not any(work.score.voices):
            raise FugueError("the last note of a piece cannot be deleted")
        state.do(what, state.project().with_work(self.page, work))
