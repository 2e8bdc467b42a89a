"""The plan as a timeline, with the tools to move, add and remove its entries. An edit that cannot work is refused."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, get_args

import streamlit as st

from fugue.analysis.cadences import Kind
from fugue.compose.fugue import editing
from fugue.compose.fugue.checks import label, place
from fugue.compose.fugue.plan import COUNTERSUBJECT, MOST_BARS, Cadence, Plan, PlannedEntry
from fugue.compose.fugue.themes import Form, related_keys
from fugue.score import Score
from fugue.ui import messages, session, state, widgets
from fugue.ui.messages import plain
from fugue.ui.pages.finish import form
from fugue.ui.pages.finish.task import attempt, replanned

Item = PlannedEntry | Cadence
PLACE = "plan"


@dataclass
class _Editor:
    chosen: Item | None = None


def plan_panel(plan: Plan, piece: Score, obstacle: str) -> None:
    def clicked() -> None:
        points = [point for point in session.widget("timeline").selection.points if point["curve_number"] == 0]
        if points and points[0]["point_index"] < len(plan.entries):
            _select(plan.entries[points[0]["point_index"]])

    figure = form.timeline(piece, form.planned(plan), plan, whole=False)
    figure.update_traces(unselected_marker_opacity=0.8, selector=0)
    on_select, config = session.callback(clicked), {"displayModeBar": False}
    st.plotly_chart(figure, key="timeline", on_select=on_select, selection_mode="points", config=config)
    with st.expander("Edit the plan", icon=":material/edit:"):
        _choose_and_edit(plan, piece)
        with st.container():
            messages.refusal(PLACE)
            if obstacle:
                messages.error(obstacle)
        _whole_plan_buttons(plan, piece)


def automatic_plan_button() -> None:
    def restart() -> None:
        state.do("Automatic plan", replanned())

    text = "Let each take have a plan of its own again. Yours goes to the kept takes."
    is_automatic = not state.project().plan_is_edited
    widgets.button("Automatic plan", restart, PLACE, help=text, type="tertiary", disabled=is_automatic)


def _choose_and_edit(plan: Plan, piece: Score) -> None:
    items: list[Item] = [*plan.entries, *plan.cadences]
    if not items:
        return
    chosen = session.get(_Editor).chosen
    item = chosen if chosen and chosen in items else items[0]
    names, text = [_told(each, piece) for each in items], "Or click an entry in the timeline."
    binding = widgets.bound("Entry or cadence", items.index(item), lambda index: _select(items[index]), tuple(items))
    st.selectbox("Entry or cadence", range(len(items)), items.index(item), names.__getitem__, help=text, **binding)
    _edit(plan, piece, item)


def _told(item: Item, piece: Score) -> str:
    if isinstance(item, Cadence):
        return f"{place(item.arrival, piece).capitalize()}: {item.kind} cadence in {item.key}"
    return f"{place(item.onset, piece).capitalize()}: {label(item.subject)}, {piece.voice_names[item.voice]}"


def _edit(plan: Plan, piece: Score, item: Item) -> None:
    """The fields keep a refused edit, so that it can be put right."""
    name = f"edit-{hash(item)}"

    def field(key: str) -> Any:
        return session.widget(f"{name}-{key}")

    def apply() -> None:
        time = piece.bar(field("bar")).start + field("beat")
        new: Item
        if isinstance(item, Cadence):
            new = Cadence(time, field("key"), field("kind"))
        else:
            where, on_pedals = (field("voice"), time, field("key")), plan.is_for_feet(field("voice"))
            new = PlannedEntry(item.subject, *where, field("form"), field("octave"), on_pedals)
        if new != item:
            _keep(f"Plan: change {_told(item, piece)}", editing.changed(plan, item, new), new)

    def remove() -> None:
        _keep(f"Plan: remove {_told(item, piece)}", editing.without(plan, item))

    with st.form(name, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        _time_fields(name, plan, piece, item.arrival if isinstance(item, Cadence) else item.onset)
        keys = list(dict.fromkeys([item.key, plan.key, *related_keys(plan.key)]))
        st.selectbox("Key", keys, format_func=str, key=f"{name}-key", width=130)
        if isinstance(item, PlannedEntry):
            _entry_fields(name, piece, item)
        else:
            st.selectbox("Kind", get_args(Kind), get_args(Kind).index(item.kind), key=f"{name}-kind", width=150)
        st.form_submit_button("Apply", type="primary", on_click=widgets.callback(apply, PLACE))
        st.form_submit_button("Remove", icon=":material/delete:", on_click=widgets.callback(remove, PLACE))


def _time_fields(name: str, plan: Plan, piece: Score, time: Fraction) -> None:
    first, bar, beat = piece.bar_at(plan.start).number, piece.bar_at(time), plan.metre.beat
    low, high = min(first, bar.number), max(first + MOST_BARS, bar.number)
    st.number_input("Bar", low, high, bar.number, key=f"{name}-bar", width=130)
    offsets = sorted({time - bar.start, *(n * plan.step for n in range(int(plan.metre.bar / plan.step)))})
    index = offsets.index(time - bar.start)
    st.selectbox("Beat", offsets, index, lambda at: f"{float(at / beat + 1):.3g}", f"{name}-beat", width=90)


def _entry_fields(name: str, piece: Score, entry: PlannedEntry) -> None:
    voices, forms, octaves = piece.voice_names, get_args(Form), sorted({-1, 0, 1, entry.octave})
    st.selectbox("Voice", range(len(voices)), entry.voice, voices.__getitem__, f"{name}-voice", width=140)
    text = "An answer is the subject as the second voice has it, bent to fit the dominant key."
    st.selectbox("Form", forms, forms.index(entry.form), key=f"{name}-form", help=text, width=130)
    index = octaves.index(entry.octave)
    st.selectbox("Octave", octaves, index, lambda n: f"{n:+}" if n else "usual", f"{name}-octave", width=100)


def _whole_plan_buttons(plan: Plan, piece: Score) -> None:
    def add(subject: str) -> None:
        entry = editing.room_for(plan, piece, subject)
        _keep(f"Plan: add {label(subject)}", plan.with_entries([*plan.entries, entry]), entry)

    with st.container(horizontal=True):
        for name in (theme.name for theme in plan.themes if theme.name != COUNTERSUBJECT):
            text = "One more entry, where it fits best. You can then move it."
            widgets.button(f"Add {plain(label(name))}", partial(add, name), PLACE, help=text, icon=":material/add:")
        automatic_plan_button()


def _select(item: Item | None) -> None:
    session.get(_Editor).chosen = item


def _keep(what: str, plan: Plan, chosen: Item | None = None) -> None:
    attempt(what, state.project().afresh(plan=plan.to_json(), plan_is_edited=True))
    _select(chosen)
