"""The Finish page's controls."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import streamlit as st

from fugue.compose.fugue.editing import resized
from fugue.compose.fugue.plan import MOST_BARS, Plan
from fugue.compose.fugue.planning import subject_of
from fugue.formats.keyed import note_names
from fugue.formats.typed import parse_melody
from fugue.project import Project
from fugue.score import Score
from fugue.ui import controls, piece, state, takes, widgets
from fugue.ui.pages.finish.task import Task, attempt, break_bar, replanned

USES = {"xiv": "Contrapunctus XIV", "unfinished": "Any unfinished fugue", "new-fugue": "A new fugue"}
CAPTIONS = ["Bach's last, with all four subjects.", "From its own subjects.", "On a subject of yours."]
ENDING = {
    "major_third": ("Major third", "End a fugue in a minor key on a major chord, as Bach mostly does."),
    "ritardando": ("Ritardando", "Slow down over the last bars."),
    "organ_pedals": ("Bass for organ pedals", "Write the new bass for feet: on a pedalboard, simpler, and with rests."),
}
PEDALS = {"As the plan likes": None, "On the dominant": True, "None": False}
MELODIES = {
    "countersubject": "A line that goes with the subject, as it sounds against it. Start with a rest, such as r:2.",
    "second_subject": "It gets an exposition of its own, and is then combined with the first.",
}


def source_controls() -> None:
    """Each use has a project of its own, so looking at another changes nothing."""
    kind, looks = state.project().kind, {"format_func": USES.get, "captions": CAPTIONS}
    widgets.control(st.radio, "What to write", USES, value=kind, apply=state.turn_to, **looks)
    with st.container():
        if kind == "new-fugue":
            _subject_controls()
        elif kind == "unfinished":
            piece.choose_piece()
            _break_control()


def writing_controls(plan: Plan | None) -> None:
    controls.take_buttons()
    _length_control(plan)
    for name, (label, text) in ENDING.items():
        widgets.control(st.toggle, label, value=getattr(state.choices(), name), apply=partial(_end, name), help=text)
    _pedal_control()
    with st.expander("Sliders"):
        controls.sliders([*controls.MAIN_SLIDERS, *controls.OTHER_SLIDERS, "polish"], explained=False)
        controls.seed()


def _subject_controls() -> None:
    def apply(voices: int) -> None:
        state.do(controls.told("Voices", voices), replanned().choosing(voices=voices))

    piece.text_box("Subject", height=130)
    piece.another_button("Another subject")
    piece.uploader("Or a file with the subject", "new-fugue", _on_subject_of)
    _more_melodies()
    widgets.control(st.select_slider, "Voices", (2, 3, 4), value=state.choices().voices, apply=apply)


def _more_melodies() -> None:
    """What cannot be read or used is kept, and the page says why."""

    def apply(name: str, text: str) -> None:
        state.do("Typing", replanned().choosing(**{name: text}))

    choices = state.choices()
    with st.expander("More themes", expanded=bool(choices.countersubject or choices.second_subject)):
        for name, text in MELODIES.items():
            looks = {"help": text, "max_chars": piece.MAX_TYPED, "height": 70}
            label = name.replace("_", " ").capitalize()
            widgets.control(st.text_area, label, value=getattr(choices, name), apply=partial(apply, name), **looks)


def _pedal_control() -> None:
    def apply(label: str) -> None:
        attempt(controls.told("Pedal point", label), state.project().afresh().choosing(pedal_point=PEDALS[label]))

    chosen = next(label for label, wish in PEDALS.items() if wish is state.choices().pedal_point)
    text = "A note held in the bass at the end. Left to itself, the plan sometimes holds the tonic, as Bach does."
    widgets.control(st.selectbox, "Pedal point", PEDALS, value=chosen, apply=apply, help=text)


def _break_control() -> None:
    def apply(bar: int) -> None:
        state.do(f"Break off at bar {bar}", replanned().choosing(from_bar=bar if bar < latest else None))

    earliest, latest = takes.start_bars(state.project().source)
    if earliest < latest:
        text = "Leave out the piece from this bar on, to hear another ending. At the far right every note stays."
        bar = break_bar(state.project()) or latest
        widgets.control(st.slider, "Break off at bar", earliest, latest, value=bar, apply=apply, help=text)


def _length_control(plan: Plan | None) -> None:
    """An edited plan keeps its entries."""

    def apply(bars: int) -> None:
        project, what = state.project().afresh(), controls.told("New bars", bars)
        if plan and project.plan_is_edited:
            attempt(
                what,
                replace(project, plan=resized(plan, Task.of(project).piece, bars, project.settings.seed).to_json()),
            )
        else:
            attempt(what, project.choosing(fugue_bars=bars))

    bars = min(max(plan.bars if plan else state.choices().fugue_bars or 32, 2), MOST_BARS)
    text = "More bars bring more entries and longer episodes."
    widgets.control(st.number_input, "New bars", 2, MOST_BARS, value=bars, apply=apply, help=text)


def _end(name: str, is_on: Any) -> None:
    attempt(controls.told(ENDING[name][0], is_on), state.project().afresh().choosing(**{name: is_on}))


def _on_subject_of(score: Score) -> Project:
    line = replace(score, metres=score.metres[:1], pickup=Fraction(0)).with_voices([subject_of(score).notes])
    return Project("new-fugue", source=parse_melody(text := note_names(line)), text=text)
