"""What the Finish page is asked for, its controls, and the plan that follows from them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import streamlit as st

from fugue.compose.fugue.plan import Ending, Plan
from fugue.compose.fugue.planning import blank_page, broken_off, plan_completion, plan_fugue, subject_of
from fugue.formats.typed import parse_melody, pitch_name
from fugue.score import Note, Score
from fugue.ui import controls, state, takes
from fugue.ui.pages.harmonise import TYPING
from fugue.ui.piece import choose_piece, uploader

PAGE = "finish"
BACH, OWN, NEW = USES = ("Contrapunctus XIV", "Any unfinished fugue", "A new fugue")
EXAMPLE = "4/4 G minor r:1/2 G4:1/2 D5:1/2 C5:1/4 Bb4:1/4 Eb5 F#4 G4:1/2 A4:1/4 Bb4:1/4 C5:1/2 A4:1/2 Bb4"
ENDING = {
    "major_third": ("Major third", "End a fugue in a minor key on a major chord, as Bach mostly does."),
    "ritardando": ("Ritardando", "Slow down over the last bars."),
    "pedal_point": ("Pedal point", "Hold the dominant in the bass before the last chord."),
    "organ_pedals": ("Bass for organ pedals", "Keep the new bass between the C and the D of a pedalboard."),
}


@dataclass(frozen=True)
class Task:
    """All that decides a plan, unless the user has edited it."""

    piece: Score = field(hash=False)  # What is written on: for a new fugue, an empty page.
    subject: Score | None = field(hash=False)  # Of a new fugue.
    corrected: tuple[tuple[Note, ...], ...]
    seed: int
    bars: int | None
    ending: Ending

    def plan(self) -> Plan:
        if edited := state.project().plan:
            return replace(Plan.from_json(edited), ending=self.ending)
        return takes.remembered("plans", self, self._planned)

    def _planned(self) -> Plan:
        if self.subject:
            return plan_fugue(self.subject, len(self.piece.voices), self.seed, bars=self.bars, ending=self.ending)
        return plan_completion(self.piece, self.seed, bars=self.bars, ending=self.ending, subjects=self.corrected)


def use() -> str:
    chosen = state.choice("fugue_use")
    return NEW if chosen == NEW else OWN if chosen == OWN or state.project().piece else BACH


def current() -> Task:
    ending = Ending(*(bool(state.choice(name, default)) for name, default in Ending()._asdict().items()))
    common = state.settings().seed, _whole_number("fugue_bars"), ending
    if use() == NEW:
        subject = parse_melody(_typed())
        return Task(blank_page(subject, _voices()), subject, (), *common)
    return Task(broken_off(state.piece(), _break()), None, state.project().subjects, *common)


def choose_use() -> None:
    captions = ["Bach's last, with all four subjects.", "From its own subjects.", "On a subject of yours."]
    st.radio("What to write", USES, captions=captions, **controls.bound("fugue_use", use(), _turn_to))
    if use() == NEW:
        _subject_controls()
    elif use() == OWN:
        _piece_controls()


def ending_controls() -> None:
    for name, default in Ending()._asdict().items():
        label, text = ENDING[name]
        st.toggle(label, help=text, **controls.choice(name, bool(state.choice(name, default)), default))


def restart(**changes: Any) -> None:
    """Change the project so that its plan no longer holds. Edited music goes to the kept takes."""
    project = replace(state.project().start_afresh(PAGE), plan="").with_choice("fugue_bars", None)
    state.do(replace(project, **changes))


def _restart_with(name: str, value: Any) -> None:
    restart(choices={**state.project().choices, "fugue_bars": None, name: value})


def _bound(name: str, value: Any) -> dict[str, Any]:
    return controls.bound(name, value, lambda new: _restart_with(name, new))


def _turn_to(chosen: str) -> None:
    if chosen == BACH and state.project().piece:
        state.open_piece(state.DEFAULT_PIECE)
    _restart_with("fugue_use", None if chosen == BACH else chosen)


def _piece_controls() -> None:
    choose_piece()
    earliest, latest = takes.start_bars(state.piece())
    if earliest < latest:
        text = "Leave out the piece from this bar on, to hear another ending. At the far right every note stays."
        st.slider(
            "Break off at bar", earliest, latest, help=text, **controls.bound("break", _break() or latest, _break_at)
        )


def _break_at(bar: int) -> None:
    """The bar is remembered with its piece's title, so that it does not cut the next piece short."""
    _restart_with("fugue_break", [state.piece().title, bar])


def _break() -> int | None:
    """Unless told otherwise, the library's finished fugues break off in the middle and other pieces not at all."""
    if use() != OWN:
        return None
    earliest, latest = takes.start_bars(state.piece())
    bar = latest // 2 if state.choice("piece") else latest
    match state.choice("fugue_break"):
        case [title, int(chosen)] if title == state.piece().title:
            bar = chosen
    return bar if earliest <= bar < latest else None


def _subject_controls() -> None:
    st.text_area("Subject", help=TYPING, height=130, **_bound("fugue_subject", _typed()))
    uploader("Or a file with the subject", "subject", lambda score: _restart_with("fugue_subject", _as_typed(score)))
    st.select_slider("Voices", (2, 3, 4), **_bound("fugue_voices", _voices()))


def _voices() -> int:
    return min(max(_whole_number("fugue_voices") or 4, 2), 4)


def _as_typed(score: Score) -> str:
    """The subject in note names, so that its user sees what was understood and can change it."""
    line = score.with_voices([subject_of(score).notes])
    words, time = (
        [str(score.metres[0]), str(score.key), f"tempo {round(score.tempos[0].quarters_per_minute)}"],
        Fraction(0),
    )
    for index, note in enumerate(line.voices[0]):
        words += [f"r:{note.start - time}"] * (note.start > time) + [f"{pitch_name(line, 0, index)}:{note.length}"]
        time = note.end
    return " ".join(words)


def _typed() -> str:
    return str(state.choice("fugue_subject", EXAMPLE))


def _whole_number(name: str) -> int | None:
    return value if isinstance(value := state.choice(name), int) else None
