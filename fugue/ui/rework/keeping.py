"""Kept takes, versions that were undone, and the project's file."""

from functools import partial

import streamlit as st

from fugue.project import Take
from fugue.ui import project_files, session, state, widgets
from fugue.ui.messages import plain
from fugue.ui.rework.bench import Bench


def takes(bench: Bench) -> None:
    project = state.project()
    with st.form("keep", clear_on_submit=True, border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        row.text_input("Name", key="take-name", max_chars=80, placeholder="Optional", width=300)
        keep, icon = widgets.callback(_keep), ":material/bookmark_add:"
        row.form_submit_button("Keep this take", on_click=keep, type="primary", icon=icon, disabled=not project.work)
    for index, take in enumerate(project.takes):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(take.name.strip())}** &nbsp; {plain(_about(take))}", width="stretch")
            text = "Go back to this music, with its sliders and plan. Edited music that it replaces is kept too."
            is_shown = project.shows(take)
            widgets.button("Open take", partial(_open, take), key=f"open-take-{index}", help=text, disabled=is_shown)
            widgets.button("Remove", partial(_drop, take), key=f"remove-take-{index}", type="tertiary")
    _abandoned()


def files(bench: Bench) -> None:
    saving, opening = st.columns([1, 2], vertical_alignment="center")
    with saving:
        document = state.document()
        project_files.download_button(
            "Save project", lambda: document.project, project_title=document.project.title, type="primary"
        )
        st.caption(
            "One file with the music, its source, sliders, locks and kept takes. The project is also in **My work** "
            "from your first change on, and the address is a link to the music as it stands."
        )
    with opening:
        project_files.uploader(bench.page)


def _abandoned() -> None:
    """Undo followed by another step loses nothing."""
    if steps := state.document().history.abandoned:
        widgets.control(
            st.selectbox,
            "Bring back something that you undid",
            range(len(steps) - 1, -1, -1),
            value=None,
            apply=lambda index: state.bring_back(steps[index]),
            format_func=lambda index: f"{index + 1}. {steps[index].what}",
            placeholder="Choose a step",
            width=420,
        )


def _about(take: Take) -> str:
    kept = take.project
    bars = [f"{len(kept.work.score.bars)} bars"] if kept.work else []
    return " · ".join([kept.title, *bars, *["edited notes"] * kept.is_edited, *["edited plan"] * kept.plan_is_edited])


def _keep() -> None:
    state.do("Keep this take", state.project().keep(session.widget("take-name", "").strip()))


def _open(take: Take) -> None:
    state.do(f"Open {take.name}", state.project().resume(take))


def _drop(take: Take) -> None:
    state.do(f"Remove {take.name}", state.project().drop(take))
