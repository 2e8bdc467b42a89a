"""Write many takes, rank them, and let the user hear one or borrow a section from it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import streamlit as st

from fugue.compose.canvas import Progress
from fugue.compose.fugue.audition import MOST_TAKES, Candidate, audition, graft, shared_sections
from fugue.compose.fugue.plan import Plan
from fugue.compose.fugue.writing import Take
from fugue.project import Work
from fugue.ui import controls, messages, session, state, widgets
from fugue.ui.feedback import working
from fugue.ui.messages import plain
from fugue.ui.pages.finish.task import Task

PLACE = "audition"


@dataclass
class _Audition:
    count: int = 4
    asked: object = None  # All that its takes have in common.
    ranked: list[Candidate] = field(default_factory=list)
    due: tuple[str, Callable[[Progress], None]] | None = None  # A job for the next run, and its label.


def panel(task: Task, plan: Plan) -> None:
    own = session.get(_Audition)
    task = task if state.project().plan_is_edited else replace(task, stored="")
    asked = replace(task, seed=0), replace(controls.bach_settings(), seed=0)

    def run(progress: Progress) -> None:
        settings = controls.bach_settings()
        ranked = audition(lambda seed: replace(task, seed=seed).plan(), task.piece, own.count, settings, progress)
        own.asked, own.ranked = asked, ranked

    with st.expander("Audition", icon=":material/leaderboard:"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            apply = partial(setattr, own, "count")
            widgets.control(st.number_input, "Takes", 2, MOST_TAKES, value=own.count, apply=apply, width=140)
            text = "From this seed on. They are ranked by how well the model and its critic like their notes."
            widgets.button("Write and rank them", partial(_ask, "Writing the takes", run), PLACE, help=text)
        for place, candidate in enumerate(own.ranked if own.asked == asked else (), 1):
            _row(place, candidate, task, plan)
        messages.refusal(PLACE)


def carry_out() -> None:
    """What the panel asked for. Stopping it, or any other click, gives it up."""
    own = session.get(_Audition)
    if own.due:
        (label, job), own.due = own.due, None
        with messages.attempting(PLACE), working(label) as progress:
            job(progress)
        st.rerun()


def _row(place: int, candidate: Candidate, task: Task, plan: Plan) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f"**{place}.** {plain(str(candidate))}", width="stretch")
        widgets.button(f"Hear seed {candidate.seed}", partial(_hear, candidate), PLACE, icon=":material/play_arrow:")
        with st.popover("Borrow a section"):
            for name in shared_sections(plan, candidate.take.plan):
                job = partial(_borrow, candidate, name, task, plan)
                label = f"{plain(name)}, from seed {candidate.seed}"
                widgets.button(label, partial(_ask, "Joining the sections", job), PLACE, type="tertiary")


def _ask(label: str, job: Callable[[Progress], None]) -> None:
    session.get(_Audition).due = label, job


def _hear(candidate: Candidate) -> None:
    project, (plan, score, _) = state.project(), candidate.take
    settings = replace(project.settings, seed=candidate.seed)
    state.do(f"Hear seed {candidate.seed}", project.afresh(settings=settings, work=Work(score), plan=plan.to_json()))


def _borrow(candidate: Candidate, section: str, task: Task, plan: Plan, progress: Progress) -> None:
    """The result is the user's own music and plan, which no slider replaces."""
    project = state.project()
    plan, score, _ = graft(
        Take(plan, project.score, 0), candidate.take, section, task.piece, controls.bach_settings(), progress
    )
    joined = replace(project, work=Work(score), plan=plan.to_json(), plan_is_edited=True, stage="edited")
    state.do(f"{section} from seed {candidate.seed}", joined)
