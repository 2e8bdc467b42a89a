"""The player and the row of tools under it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from fugue.compose.settings import Settings
from fugue.score import Score
from fugue.ui import standing, state, widgets, writing
from fugue.ui.player import player
from fugue.ui.rework import keeping, marking, notes, passage
from fugue.ui.rework.bench import EDIT, REWRITE, Bench

Tools = Mapping[str, Callable[[Bench], None]]
EDITING: Tools = {REWRITE: passage.tool, EDIT: notes.tool}
KEEPING: Tools = {"Kept takes": keeping.takes, "Save or open": keeping.files}


def workbench(
    score: Score | None,
    *,
    settings: Settings | None = None,
    bars: tuple[int, int] | None = None,
    badge: str = "",
    can_edit: bool = True,
    tools: Tools | None = None,
    **shown: Any,
) -> None:
    """Show the project's music, or whatever stands in for it. Undo and the kept takes are there even without any.

    Rewrites use `settings`, or the sliders'. `tools` are the page's own. The other arguments are the player's.
    """
    bench, project = Bench.of_page(), state.project()
    has_notes = score is not None and any(score.voices)
    can_edit = can_edit and has_notes and project.work is not None
    offered = {**(EDITING if can_edit else {}), **(tools or {}), **KEEPING}
    bench.tool = bench.tool if bench.tool in offered else None
    faults = []
    with st.container():
        if score and has_notes:
            bench.show(score, bars, settings or state.settings())
            faults = marking.visible_faults(bench) if bench.marking and can_edit else []
            shown |= {"marks": marking.marks(bench, faults), "badge": writing.badge(badge)}
            if bench.marking and can_edit:
                shown["groups"] = [*shown.get("groups", ()), *marking.mended_notes(bench)]
            _player(bench, score, can_edit, **shown)
    _toolbar(bench, offered, can_edit)
    if bench.tool:
        with st.container(border=True, key="rework-tool"):
            offered[bench.tool](bench)
    if bench.marking and can_edit:
        with st.container(key="rework-faults", gap="xsmall"):
            marking.listing(bench, faults)
    if _is_held():
        st.caption("Your edited music stays as it is: the sliders act on what you rewrite, or when you start afresh.")


def _player(bench: Bench, score: Score, can_edit: bool, **shown: Any) -> None:
    is_editing, is_own_tool = bench.tool == EDIT, bench.tool not in (None, *EDITING, *KEEPING)
    player(
        bench.page,
        _with_locks_shown(score, bench.work.locked_voices) if bench.tool == REWRITE else score,
        bars=bench.bars,
        selection=bench.selection,
        on_select=partial(bench.select, tool=bench.tool if is_own_tool else REWRITE)
        if can_edit or is_own_tool
        else None,
        note=bench.note if is_editing else None,
        on_note=bench.pick if can_edit and not is_own_tool else None,
        editing=is_editing,
        of=bench.name,
        is_provisional=writing.is_polishing(),
        **shown,
    )


def _toolbar(bench: Bench, tools: Tools, can_edit: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        choose = partial(setattr, bench, "tool")
        looks = {"label_visibility": "collapsed", "wrap": True}
        widgets.control(st.segmented_control, "Rework", list(tools), value=bench.tool, apply=choose, **looks)
        standing.undo_buttons()
        text = "Mark what a teacher would: parallels, dissonances, doublings, spacing, leaps and cadences."
        mark = partial(setattr, bench, "marking")
        widgets.control(st.toggle, "Mark faults", value=bench.marking, apply=mark, help=text, disabled=not can_edit)
        writing.carry_on_button()
        if _is_held():
            text = "Write from the sliders again. Your edited music goes to the kept takes."
            widgets.button("Start afresh", _start_afresh, help=text, icon=":material/refresh:")


def _is_held() -> bool:
    """Whether the page would otherwise be writing from its sliders."""
    return state.project().is_edited and state.project().page != "check"


def _start_afresh() -> None:
    state.do("Start afresh", state.project().afresh())


def _with_locks_shown(score: Score, voices: tuple[int, ...]) -> Score:
    if not voices:
        return score
    lines = (
        tuple(n._replace(locked=True) for n in line) if v in voices else line for v, line in enumerate(score.voices)
    )
    return replace(score, voices=tuple(lines))
