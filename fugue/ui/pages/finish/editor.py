"""The plan as a timeline, with the tools to move, add and remove its entries and to change its length."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import get_args

import streamlit as st

from fugue.compose.fugue import editing
from fugue.compose.fugue.checks import label, place
from fugue.compose.fugue.plan import COUNTERSUBJECT, MOST_BARS, Cadence, Plan, PlannedEntry
from fugue.compose.fugue.themes import Form, related_keys
from fugue.score import Score, usual_names
from fugue.ui import controls, state
from fugue.ui.feedback import plain
from fugue.ui.pages.finish import form
from fugue.ui.pages.finish.task import PAGE, restart
from fugue.ui.rework.bench import toasting

Item = PlannedEntry | Cadence


def plan_panel(plan: Plan, piece: Score) -> None:
    def clicked() -> None:
        points = [point for point in st.session_state.timeline.selection.points if point["curve_number"] == 0]
        if points and points[0]["point_index"] < len(plan.entries):
            st.session_state.plan_item = plan.entries[points[0]["point_index"]]

    figure = form.timeline(piece, form.planned(plan), plan, whole=False)
    figure.update_traces(unselected_marker_opacity=0.8, selector=0)
    st.plotly_chart(
        figure, key="timeline", on_select=clicked, selection_mode="points", config={"displayModeBar": False}
    )
    with st.expander("Edit the plan", icon=":material/edit:"):
        _choose_and_edit(plan, piece)
        _whole_plan_buttons(plan, piece)


def length_control(plan: Plan | None) -> None:
    """An edited plan keeps its entries, and its ending moves."""

    def apply(bars: int) -> None:
        if plan and state.project().plan:
            _keep(replace(plan, bars=bars))
        else:
            state.do(state.project().start_afresh(PAGE).with_choice("fugue_bars", bars))

    bars = plan.bars if plan else min(max(int(state.choice("fugue_bars", 32)), 8), MOST_BARS)
    text = "More bars bring more entries and longer episodes."
    st.number_input("New bars", min(bars, 8), MOST_BARS, help=text, **controls.bound("fugue_bars", bars, apply))


def _choose_and_edit(plan: Plan, piece: Score) -> None:
    def told(item: Item) -> str:
        if isinstance(item, Cadence):
            return f"{place(item.arrival, piece).capitalize()}: cadence in {item.key}"
        return f"{place(item.onset, piece).capitalize()}: {label(item.subject)}, {usual_names(plan.voices)[item.voice]}"

    items: list[Item] = [*plan.entries, *plan.cadences]
    if not items:
        return
    chosen = st.session_state.get("plan_item")
    key = f"plan-item-{hash(tuple(items))}"
    binding = controls.bound(key, items.index(chosen) if chosen in items else 0, lambda index: _select(items[index]))
    text = "Or click an entry in the timeline."
    index = st.selectbox(
        "Entry or cadence", range(len(items)), format_func=lambda i: told(items[i]), help=text, **binding
    )
    _edit(plan, piece, items[index])


def _edit(plan: Plan, piece: Score, item: Item) -> None:
    with st.form(f"edit-{item}", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        time = _time_input(plan, piece, item.arrival if isinstance(item, Cadence) else item.onset)
        keys = list(dict.fromkeys([item.key, plan.key, *related_keys(plan.key)]))
        key = st.selectbox("Key", keys, format_func=str, width=130)
        new: Item = (
            Cadence(time, key) if isinstance(item, Cadence) else _entry_input(plan, item._replace(onset=time, key=key))
        )
        if st.form_submit_button("Apply", type="primary"):
            _keep(editing.changed(plan, item, new), new)
            st.rerun()
        if st.form_submit_button("Remove", icon=":material/delete:"):
            _keep(editing.without(plan, item))
            st.rerun()


def _time_input(plan: Plan, piece: Score, time: Fraction) -> Fraction:
    first, bar, beat = piece.bar_at(plan.start).number, piece.bar_at(time), plan.metre.beat
    number = st.number_input("Bar", min(first, bar.number), max(first + MOST_BARS, bar.number), bar.number, width=130)
    offsets = sorted({time - bar.start, *(n * plan.step for n in range(int(plan.metre.bar / plan.step)))})
    offset = st.selectbox(
        "Beat", offsets, offsets.index(time - bar.start), lambda at: f"{float(at / beat + 1):.3g}", width=90
    )
    return piece.bar(number).start + offset


def _entry_input(plan: Plan, entry: PlannedEntry) -> PlannedEntry:
    names, forms = usual_names(plan.voices), get_args(Form)
    voice = st.selectbox("Voice", range(plan.voices), entry.voice, names.__getitem__, width=140)
    text = "An answer is the subject as the second voice has it, bent to fit the dominant key."
    shape = st.selectbox("Form", forms, forms.index(entry.form), help=text, width=130)
    octaves = sorted({-1, 0, 1, entry.octave})
    octave = st.selectbox(
        "Octave", octaves, octaves.index(entry.octave), lambda n: f"{n:+}" if n else "usual", width=100
    )
    return entry._replace(voice=voice, form=shape, octave=octave)


def _whole_plan_buttons(plan: Plan, piece: Score) -> None:
    def add(subject: str) -> None:
        with toasting():
            entry = editing.room_for(plan, piece, subject)
            _keep(plan.with_entries([*plan.entries, entry]), entry)

    with st.container(horizontal=True):
        for name in (theme.name for theme in plan.themes if theme.name != COUNTERSUBJECT):
            text = "One more entry, where it fits best. You can then move it."
            st.button(f"Add {plain(label(name))}", help=text, icon=":material/add:", on_click=add, args=[name])
        text = "Let go of your changes, so that each take has a plan of its own again."
        st.button("Automatic plan", help=text, type="tertiary", disabled=not state.project().plan, on_click=restart)


def _select(item: Item | None) -> None:
    st.session_state.plan_item = item


def _keep(plan: Plan, chosen: Item | None = None) -> None:
    state.do(replace(state.project().start_afresh(PAGE), plan=plan.to_json()))
    _select(chosen)
