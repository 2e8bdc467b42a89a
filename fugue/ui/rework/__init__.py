"""A player with the tools to rework its music. Every page that makes music shows it:

score = rework.edited(PAGE) or write_a_take()
rework.workbench(PAGE, score)
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from fugue.compose.settings import Settings
from fugue.project import Work
from fugue.score import Score
from fugue.ui import controls, state
from fugue.ui.player import player
from fugue.ui.rework import keeping, marking, notes, passage
from fugue.ui.rework.bench import CHECK, Bench

TOOLS = {"Rewrite": passage.tool, "Edit notes": notes.tool, "Kept takes": keeping.takes, "Save or open": keeping.files}


def edited(page: str) -> Score | None:
    """The page's music, once its user has worked on it. The page must then show that, and write nothing new."""
    work = state.project().works.get(page)
    return work.score if work else None


def workbench(
    page: str,
    score: Score,
    *,
    settings: Settings | None = None,
    locked_voices: Sequence[int] = (),
    bars: tuple[int, int] | None = None,
    badge: str = "",
    **shown: Any,
) -> None:
    """Rewrites use `settings`, or the sliders'. `locked_voices` start locked. The other arguments are the player's."""
    bench = Bench.of(page)
    bench.show(Work(score, locked_voices=tuple(locked_voices)), bars, settings or state.settings())
    is_held = page != CHECK and edited(page) is not None  # The page would otherwise be writing from its sliders.
    faults = marking.visible_faults(bench) if bench.marking else []
    player(
        page,
        _with_locks_shown(score, bench.work.locked_voices) if bench.tool == "Rewrite" else score,
        bars=bench.bars,
        badge="Edited" if is_held else badge,
        marks=marking.marks(bench, faults),
        selection=bench.selection,
        on_select=bench.select,
        note=bench.note if bench.tool == "Edit notes" else None,
        on_note=bench.pick,
        editing=bench.tool == "Edit notes",
        **shown,
    )
    _toolbar(bench, is_held)
    if bench.tool:
        with st.container(border=True, key="rework-tool"):
            TOOLS[bench.tool](bench)
    if bench.marking:
        with st.container(key="rework-faults", gap="xsmall"):
            marking.listing(bench, faults)
    if is_held:
        st.caption("Your edited music stays as it is: the sliders act on what you rewrite, or when you start afresh.")


def _toolbar(bench: Bench, is_held: bool) -> None:
    history = state.history()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control("Rework", list(TOOLS), label_visibility="collapsed", **_bound(bench, "tool"))
        st.button("Undo", icon=":material/undo:", disabled=not history.past, on_click=_undo)
        st.button("Redo", icon=":material/redo:", disabled=not history.future, on_click=_redo)
        text = "Mark parallels, unresolved notes, false relations and crossings, as a teacher would."
        st.toggle("Mark faults", help=text, **_bound(bench, "marking"))
        if is_held:
            text = (
                "This is your edited music, saved as you go, and the sliders act only on what you rewrite. "
                "Start afresh to write from the sliders again; your music goes to the kept takes."
            )
            st.button("Start afresh", help=text, icon=":material/refresh:", on_click=bench.start_afresh)


def _bound(bench: Bench, name: str) -> dict[str, Any]:
    return controls.bound(f"{bench.page}-{name}", getattr(bench, name), lambda value: setattr(bench, name, value))


def _undo() -> None:
    state.commit(state.history().undo())


def _redo() -> None:
    state.commit(state.history().redo())


def _with_locks_shown(score: Score, voices: tuple[int, ...]) -> Score:
    if not voices:
        return score
    lines = (
        tuple(n._replace(locked=True) for n in line) if v in voices else line for v, line in enumerate(score.voices)
    )
    return replace(score, voices=tuple(lines))
