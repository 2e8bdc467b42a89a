"""The Finish page: the music, and below it the plan that it follows."""

from __future__ import annotations

from functools import partial

import streamlit as st

from fugue.analysis.subjects import Analysis
from fugue.compose.fugue.plan import Plan
from fugue.errors import FugueError
from fugue.score import Score
from fugue.ui import controls, export, messages, state, writing
from fugue.ui.pages.finish import audition, editor, form, sidebar, subjects
from fugue.ui.pages.finish.task import Fugue, Task
from fugue.ui.player import LEAD_IN_BARS, stream
from fugue.ui.rework.bench import Bench
from fugue.ui.rework.workbench import workbench

PAGE = "finish"


def page() -> None:
    with st.sidebar:
        sidebar.source_controls()
        beside_source = st.container()
    project, task = state.project(), Task.of(state.project())
    title = "A new fugue" if task.subject else f"Finish {project.source.title or 'your fugue'}"
    st.title(messages.plain(project.name or title), anchor=False)
    notices, music, below, live = st.container(), st.container(), st.container(), st.container()
    with notices:
        plan, obstacle = _plan(task)
    with st.sidebar:
        sidebar.writing_controls(plan)
    analysis = task.analysis()
    with below:
        _explain(plan, task, analysis, obstacle)
    if obstacle:
        with beside_source if task.subject and not plan else notices:
            messages.error(obstacle)
    elif plan:
        fugue = Fugue(plan, task.piece, controls.bach_settings())
        with notices, messages.reporting(), live:
            writing.first_take(fugue, fugue, "Writing the fugue", partial(stream, PAGE))
    with music:
        _listen(task, analysis, plan)
    if plan and plan.rivals and state.project().work:  # The writing has settled the plan that was drawn above.
        st.rerun()
    with live:
        audition.carry_out()


def _plan(task: Task) -> tuple[Plan | None, str]:
    """The plan of the notes on the screen, or of those to come; and what keeps them from being written."""
    project, plan = state.project(), None
    if project.work and not project.plan:
        return None, ""
    try:
        with st.spinner("Planning"):
            plan = task.plan()
        if not project.work:
            task.check(plan)
    except FugueError as error:
        return plan if plan and plan.voices == len(task.piece.voices) else None, str(error)
    return plan, ""


def _explain(plan: Plan | None, task: Task, analysis: Analysis, obstacle: str) -> None:
    if plan:
        st.subheader("The plan", anchor=False, help="CS is the countersubject, and each triangle a cadence.")
        editor.plan_panel(plan, task.piece, obstacle)
        if not obstacle:
            audition.panel(task, plan)
    elif state.project().plan_is_edited:
        editor.automatic_plan_button()
    elif not obstacle:
        st.caption("This music was saved without its plan. **Start afresh** makes a new one.")
    if statements := form.found(analysis):
        st.subheader("The whole fugue", anchor=False, help="Each block is an entry of a subject in one voice.")
        figure = form.timeline(task.piece, statements + (form.planned(plan) if plan else []), plan, whole=True)
        st.plotly_chart(figure, config={"displayModeBar": False})


def _listen(task: Task, analysis: Analysis, plan: Plan | None) -> None:
    project, bench = state.project(), Bench.of_page()
    score, plan = (project.work.score, plan) if project.work else (task.piece, None)
    if not score.bars:
        workbench(None)
        return
    is_marking = bench.tool == subjects.TOOL
    first, last = score.bars[0].number, score.bars[-1].number
    opening = max(first, min(score.bar_at(plan.start).number, last) - LEAD_IN_BARS) if plan else first
    bars = (first if state.view().whole or is_marking else opening, last)
    workbench(
        score,
        settings=controls.bach_settings(),
        bars=bars,
        tools={} if task.subject else {subjects.TOOL: partial(subjects.tool, task.piece, analysis)},
        start=score.bar(first if is_marking else opening).start,
        groups=form.groups(score, _statements(score, analysis, plan)),
        outlined=subjects.taken(bench.selection, score, task.piece) if is_marking else None,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        export.downloads(PAGE, score, bars)
        if opening > first and not is_marking:
            st.space("stretch")
            controls.view_switch("Whole piece", "whole")


def _statements(score: Score, analysis: Analysis, plan: Plan | None) -> list[form.Statement]:
    new = [] if not plan else form.refound(score, plan) if state.project().is_edited else form.planned(plan)
    return [each for each in (*form.found(analysis), *new) if each.voice < len(score.voices)]
