"""Finish: complete Contrapunctus XIV or any other fugue, or write a new one, to a plan that can be edited."""

from __future__ import annotations

from dataclasses import replace

import streamlit as st

from fugue.analysis.subjects import Analysis, find_subjects
from fugue.compose.fugue.checks import problems
from fugue.compose.fugue.plan import Plan
from fugue.compose.fugue.writing import write
from fugue.compose.settings import Settings
from fugue.score import Score
from fugue.ui import controls, export, rework, state, takes
from fugue.ui.feedback import plain, reporting, working
from fugue.ui.pages.finish import form, task
from fugue.ui.pages.finish.editor import length_control, plan_panel
from fugue.ui.pages.finish.subjects import subjects_panel
from fugue.ui.pages.finish.task import PAGE, Task
from fugue.ui.player import LEAD_IN_BARS

PROBLEMS_SHOWN = 4


def page() -> None:
    with st.sidebar:
        task.choose_use()
    asked = task.current()
    st.title(plain("A new fugue" if asked.subject else f"Finish {asked.piece.title or 'your fugue'}"), anchor=False)
    notices, result, live = st.container(), st.container(), st.container()
    plan = None
    with notices, reporting(), st.spinner("Planning"):
        plan = asked.plan()
    with st.sidebar:
        _controls(plan)
    analysis = Analysis() if asked.subject else _analysis(asked)
    with live:
        _explain(plan, asked.piece, analysis, bool(asked.subject))
    with notices:
        score = rework.edited(PAGE) or (plan and _written(plan, asked))
    with result:
        if score and (score.title, len(score.voices)) != (asked.piece.title, len(asked.piece.voices)):
            analysis, plan = Analysis(), None  # A kept take of another fugue.
        _listen(score or asked.piece, analysis, plan if score else None)


def _controls(plan: Plan | None) -> None:
    controls.take_buttons(PAGE)
    length_control(plan)
    task.ending_controls()
    with st.expander("Sliders"):
        controls.sliders([*controls.MAIN_SLIDERS, *controls.OTHER_SLIDERS, "polish"], explained=False)
        controls.seed()


def _analysis(asked: Task) -> Analysis:
    key = replace(asked, seed=0, bars=None)
    return takes.remembered("analyses", key, lambda: find_subjects(asked.piece, asked.corrected))


def _explain(plan: Plan | None, piece: Score, analysis: Analysis, is_new: bool) -> None:
    if plan and plan.voices == len(piece.voices):
        st.subheader("The plan", anchor=False, help="CS is the countersubject, and each triangle a cadence.")
        plan_panel(plan, piece)
    elif state.project().plan:
        st.button("Automatic plan", on_click=task.restart)
    if not is_new:
        st.subheader("The whole fugue", anchor=False, help="Each block is an entry of a subject in one voice.")
        subjects_panel(piece, analysis, plan if plan and plan.voices == len(piece.voices) else None)


def _written(plan: Plan, asked: Task) -> Score | None:
    """The plan's music, unless it cannot work or the user has stopped it."""
    settings = _settings()
    job = (plan, asked, settings)
    if job not in st.session_state.get("fugues", {}):
        if found := problems(plan, asked.piece):
            reasons = "".join(f"\n- {plain(problem)}" for problem in found[:PROBLEMS_SHOWN])
            st.error(f"This plan cannot work. Edit it below, or undo.{reasons}", icon=":material/error:")
            return None
        if takes.is_stopped(job):
            st.button("Carry on", on_click=takes.stop, args=[None], icon=":material/resume:")
            return None
    with working("Writing the fugue", player=PAGE, on_stop=lambda: takes.stop(job)) as progress:
        return takes.remembered("fugues", job, lambda: write(plan, asked.piece, settings, progress))


def _settings() -> Settings:
    """Only the Bach model can follow a plan's keys and look ahead to its entries."""
    return replace(state.settings_for(Settings.model), mode="steered")


def _listen(score: Score, analysis: Analysis, plan: Plan | None) -> None:
    if not score.bars:
        return
    statements = form.found(analysis)
    if plan:
        statements += form.refound(score, plan) if rework.edited(PAGE) else form.planned(plan)
    first, last = score.bars[0].number, score.bars[-1].number
    opening = max(first, min(score.bar_at(plan.start).number, last) - LEAD_IN_BARS) if plan else first
    bars = (first if st.session_state.get("whole_fugue") else opening, last)
    groups = form.groups(score, statements)
    rework.workbench(PAGE, score, settings=_settings(), bars=bars, start=score.bar(opening).start, groups=groups)
    with st.container(horizontal=True, vertical_alignment="center"):
        export.downloads(PAGE, score, bars)
        if opening > first:
            st.space("stretch")
            st.toggle("Whole piece", key="whole_fugue", persist_state="session")
