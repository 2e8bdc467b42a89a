"""The continuations that Compose and Compare ask for, their controls, and each session's memory of the latest."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import streamlit as st

from fugue.analysis.figures import Comparison, compare
from fugue.compose.canvas import Progress
from fugue.compose.continuation import continue_piece, first_new_bar
from fugue.compose.settings import Settings
from fugue.models import registry
from fugue.score import Score, Tempo
from fugue.ui import controls, state
from fugue.ui.feedback import working
from fugue.ui.player import LEAD_IN_BARS

DEFAULT_BARS = 30
LENGTHS = (*range(1, 65), *range(72, 129, 8), *range(150, 501, 50))
TEMPOS = (30, 240)
REMEMBERED = 16
BREATH_SECONDS = 0.25  # Lets the quick take reach the screen, and the next slider move arrive, before polishing.

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    """All that decides a take's notes."""

    piece: Score = field(hash=False)  # Hashing every note would take longer than a take; comparing is at once.
    settings: Settings = Settings()
    bars: int = DEFAULT_BARS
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

    def write(self, progress: Progress | None = None) -> Take:
        options: dict[str, Any] = {"bars": self.bars, "from_bar": self.from_bar, "cadence": self.cadence}
        return self.take(continue_piece(self.piece, self.settings, progress=progress, **options))

    def take(self, score: Score) -> Take:
        """This request's music, or as much of it as is written."""
        first = first_new_bar(self.piece, self.from_bar).number
        return Take(score, first, first + self.bars - 1)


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

    def bars_heard(self, lead_in: int = LEAD_IN_BARS) -> tuple[int, int]:
        return max(self.score.bars[0].number, self.first - lead_in), self.last

    def at_tempo(self) -> Score:
        """The score with all its tempos scaled, so that the new bars go at the slider's."""
        if state.choice("tempo") is None:
            return self.score
        ratio = _within(state.choice("tempo"), *TEMPOS) / _tempo_at(self.score, self.first)
        return replace(
            self.score, tempos=tuple(Tempo(t.quarters_per_minute * ratio, t.start) for t in self.score.tempos)
        )


def remembered(shelf: str, key: object, make: Callable[[], T], size: int = REMEMBERED) -> T:
    """What `make` gave this session for this key, if that is among the latest `size` on the shelf."""
    kept = st.session_state.setdefault(shelf, {})
    found = kept.pop(key) if key in kept else make()
    kept[key] = found
    for oldest in list(kept)[:-size]:
        kept.pop(oldest, None)
    return found


def is_written(request: Request) -> bool:
    return request in st.session_state.get("takes", {})


def get(request: Request, progress: Progress | None = None) -> Take:
    return remembered("takes", request, lambda: request.write(progress))


def polish(request: Request, on_stop: Callable[[], None]) -> None:
    """Write the take that follows a quick one, and draw the page again."""
    time.sleep(BREATH_SECONDS)
    with working("Polishing", on_stop=on_stop) as progress:
        progress(0)
        get(request, progress)
    st.rerun()


def stop(job: object) -> None:
    """Remember that the user stopped this job, so that the next run does not start it again."""
    st.session_state.stopped = job


def is_stopped(job: object) -> bool:
    return st.session_state.get("stopped") == job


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
    piece, from_bar = state.piece(), state.choice("from_bar")
    bars = _within(state.choice("bars", DEFAULT_BARS), LENGTHS[0], LENGTHS[-1])
    from_bar = None if from_bar is None else _within(from_bar, *start_bars(piece))
    return Request(piece, state.settings(), bars, from_bar, state.choice("cadence", False))


def cadence_switch() -> None:
    text = "Bring the new bars to a close in the piece's key."
    st.toggle("End with a cadence", help=text, **controls.choice("cadence", current().cadence, False))


def passage_controls() -> None:
    """Length, start bar, tempo and seed."""
    request = current()
    text = "How many bars to write. A long take appears as it is written."
    lengths = sorted({*LENGTHS, request.bars})
    st.select_slider("Length in bars", lengths, help=text, **controls.choice("bars", request.bars, DEFAULT_BARS))
    usual, (earliest, latest) = first_new_bar(request.piece).number, start_bars(request.piece)
    if earliest < latest:
        text = "Where the new music starts. At the far right every note of the piece stays."
        binding = controls.choice("from_bar", request.from_bar or usual, usual)
        st.slider("Start bar", earliest, latest, help=text, **binding)
    own = _within(round(_tempo_at(request.piece, request.from_bar or usual)), *TEMPOS)
    binding = controls.choice("tempo", _within(state.choice("tempo", own), *TEMPOS), own)
    st.slider(
        "Tempo", *TEMPOS, format="♩ = %d", help="Quarter notes a minute, in the player and the downloads.", **binding
    )
    controls.seed()


def reference_name() -> str:
    """What a take is compared with. Every built-in piece is by Bach."""
    return "Bach" if state.project().piece is None or state.choice("piece") else "The piece"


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
