"""The continuations that Compose and Compare ask for, and their controls."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import streamlit as st

from fugue.analysis.figures import Comparison, compare
from fugue.compose.canvas import Progress
from fugue.compose.continuation import continue_piece, first_new_bar
from fugue.compose.settings import Settings
from fugue.models import registry
from fugue.project import Choices, Project, Work
from fugue.score import Score, Tempo
from fugue.ui import controls, memory, state, writing
from fugue.ui.player import LEAD_IN_BARS

LENGTHS = (*range(1, 65), *range(72, 129, 8), *range(150, 501, 50))
TEMPOS = (30, 240)


@dataclass(frozen=True)
class Request:
    """All that decides a take's notes."""

    piece: Score = field(hash=False)  # Hashing every note would take longer than a take; comparing is at once.
    settings: Settings = Settings()
    bars: int = Choices.bars
    from_bar: int | None = None
    cadence: bool = False

    def having(self, **changes: Any) -> Request:
        return replace(self, settings=replace(self.settings, **changes))

    @property
    def is_polished(self) -> bool:
        settings = self.settings
        return registry.is_pretrained(settings.model) and settings.mode == "steered" and settings.polish > 0

    @property
    def quick(self) -> Request:
        return self.having(polish=0.0) if self.is_polished else self

    @property
    def given(self) -> Score:
        return self.piece if self.from_bar is None else self.piece.before(self.piece.bar(self.from_bar).start)

    def write(self, progress: Progress | None = None) -> Score:
        if self in _ahead:
            return _ahead[self]
        options: dict[str, Any] = {"bars": self.bars, "from_bar": self.from_bar, "cadence": self.cadence}
        return continue_piece(self.piece, self.settings, progress=progress, **options)

    def into(self, project: Project, score: Score) -> Project:
        return replace(project, work=Work(score))

    def take(self, score: Score) -> Take:
        """This request's music, or as much of it as is written."""
        first = first_new_bar(self.piece, self.from_bar).number
        return Take(score, first, max(first + self.bars - 1, score.bars[-1].number * self.cadence))


@dataclass(frozen=True, eq=False)
class Take:
    score: Score
    first: int  # The new bars.
    last: int

    @classmethod
    def of(cls, score: Score) -> Take:
        """Edited music. Its take is the last run of bars with new notes, or else its last bar."""
        first = last = score.bars[-1].number
        for bar in sorted({score.bar_at(note.start).number for note in score.notes if note.new}, reverse=True):
            if first - bar > LEAD_IN_BARS and first < last:
                break
            first = bar
        return cls(score, first, last)

    @property
    def so_far(self) -> Take:
        """Without the bars that are still to be written."""
        return replace(self, last=min(self.last, max(self.first, self.score.bars[-1].number)))

    @cached_property
    def comparison(self) -> Comparison:
        return compare(self.score, self.score.bar(self.first).start, self.score.bar(self.so_far.last).end)

    @property
    def own_distances(self) -> list[float]:
        """Of the piece's stretches of this length; none if the piece is so short that they would be much of itself."""
        is_long_enough = self.first - self.score.bars[0].number >= 2 * (self.last - self.first + 1)
        return self.comparison.own_distances.tolist() if is_long_enough else []

    def bars_heard(self, lead_in: int = LEAD_IN_BARS) -> tuple[int, int]:
        return max(self.score.bars[0].number, self.first - lead_in), self.last

    def at_tempo(self) -> Score:
        """The score with all its tempos scaled, so that the new bars go at the slider's."""
        if (tempo := state.choices().tempo) is None:
            return self.score
        ratio = _within(tempo, *TEMPOS) / _tempo_at(self.score, self.first)
        return replace(
            self.score, tempos=tuple(Tempo(t.quarters_per_minute * ratio, t.start) for t in self.score.tempos)
        )


_ahead: dict[Request, Score] = {}


def write_ahead() -> None:
    """The take that a new visitor hears first, while the browser is still loading the page."""
    request = Request(Project().source).quick
    _ahead[request] = request.write()


def get(request: Request, progress: Progress | None = None) -> Take:
    return measured(request.take(writing.notes(request, progress)))


def measured(take: Take) -> Take:
    """The same, with its comparison if this tab has made that before."""
    return memory.remembered("measured", (id(take.score), take.first, take.last), lambda: take)


def activity(request: Request) -> str:
    model = request.settings.model
    return (
        f"{registry.label(model)}: {'writing' if registry.is_pretrained(model) else 'learning the piece and writing'}"
    )


def badge(request: Request) -> str:
    if request.settings.mode != "steered":
        return controls.MODES[request.settings.mode]
    if not registry.is_pretrained(request.settings.model):
        return ""
    return "Polished" if request.is_polished else "Quick take"


def current() -> Request:
    """What the controls ask for. A link's values are brought within their ranges."""
    piece, choices = state.project().source, state.choices()
    bars = _within(choices.bars, LENGTHS[0], LENGTHS[-1])
    from_bar = None if choices.from_bar is None else _within(choices.from_bar, *start_bars(piece))
    return Request(piece, state.settings(), bars, from_bar, choices.cadence)


def passage_controls() -> None:
    """Cadence, length, start bar, tempo and seed."""
    request = current()
    text = "Bring the new bars to a close in the piece's key."
    controls.choice(st.toggle, "End with a cadence", name="cadence", value=request.cadence, help=text)
    text, lengths = "How many bars to write. A long take appears as it is written.", sorted({*LENGTHS, request.bars})
    controls.choice(st.select_slider, "Length in bars", lengths, name="bars", value=request.bars, help=text)
    earliest, latest = start_bars(request.piece)
    start = request.from_bar or latest
    if earliest < latest:
        text = "Where the new music starts. At the far right every note of the piece stays."
        controls.choice(st.slider, "Start bar", earliest, latest, name="from_bar", value=start, usual=latest, help=text)
    own = _within(round(_tempo_at(request.piece, start)), *TEMPOS)
    tempo = own if (chosen := state.choices().tempo) is None else _within(chosen, *TEMPOS)
    text = "Quarter notes a minute, in the player and the downloads."
    controls.choice(st.slider, "Tempo", *TEMPOS, name="tempo", value=tempo, usual=own, format="♩ = %d", help=text)
    controls.seed()


def reference_name() -> str:
    """What a take is compared with. Every built-in piece is by Bach."""
    return "Bach" if state.project().piece else "The piece"


def start_bars(piece: Score) -> tuple[int, int]:
    """The models need to have heard every voice."""
    entered = piece.bar_at(max(voice[0].start for voice in piece.voices if voice)).number
    latest = first_new_bar(piece).number
    return min(entered + 1, latest), latest


def _tempo_at(score: Score, bar: int) -> float:
    start = score.bar(bar).start
    return next((t for t in reversed(score.tempos) if t.start < start), score.tempos[0]).quarters_per_minute


def _within(value: int, low: int, high: int) -> int:
    return min(max(value, low), high)
