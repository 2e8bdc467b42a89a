"""Kept takes, and the project file."""

import streamlit as st

from fugue import project as projects
from fugue.ui import shell, state
from fugue.ui.feedback import plain
from fugue.ui.rework.bench import Bench, toasting


def takes(bench: Bench) -> None:
    with st.form(f"{bench.page}-keep", clear_on_submit=True, border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        row.text_input("Name", key="take-name", max_chars=80, placeholder="Optional", width=300)
        row.form_submit_button(
            "Keep this take", type="primary", icon=":material/bookmark_add:", on_click=_keep, args=[bench]
        )
    for index, take in enumerate(state.project().takes):
        with st.container(horizontal=True, vertical_alignment="center"):
            about = f"{take.page.title()} · {take.work.score.title or 'Untitled'} · {len(take.work.score.bars)} bars"
            st.markdown(f"**{plain(take.name.strip())}** &nbsp; {plain(about)}", width="stretch")
            is_shown = take.page == bench.page and take.work == bench.work
            text = "Hear it and work on it. Edited music that it replaces is kept too."
            if st.button(
                "Open take", f"open-take-{index}", help=text, disabled=is_shown or take.page not in shell.PAGES
            ):
                state.do(state.project().resume(index))
                Bench.of(take.page).tool = bench.tool
                st.switch_page(shell.link(take.page))
            st.button("Remove", f"remove-take-{index}", type="tertiary", on_click=_drop, args=[take])


def files(bench: Bench) -> None:
    whole = state.project().with_work(bench.page, bench.work)
    saving, opening = st.columns([1, 2], vertical_alignment="center")
    saving.download_button(
        "Save project",
        lambda: projects.encode(whole),
        "project.fugue.json",
        "application/json",
        on_click="ignore",
        type="primary",
        icon=":material/save:",
    )
    saving.caption("One file with the piece, the sliders, every page's edited music, the locks and the kept takes.")
    key = f"project-file-{st.session_state.get('opened', 0)}"
    size = projects.file.MAX_BYTES // 10**6
    opening.file_uploader("Open a project", "json", key=key, max_upload_size=size, on_change=_open, args=[key])


def _keep(bench: Bench) -> None:
    state.do(state.project().keep(bench.page, bench.work, st.session_state["take-name"].strip()))


def _drop(take: projects.Take) -> None:
    if take in state.project().takes:
        state.do(state.project().drop(state.project().takes.index(take)))


def _open(key: str) -> None:
    """The file box is emptied, so that the same file can be opened again."""
    if file := st.session_state[key]:
        st.session_state.opened = st.session_state.get("opened", 0) + 1
        with toasting():
            opened = projects.decode(file.getvalue())
            state.do(opened.rescuing(state.project()))
            pages = ", ".join(page.title() for page in opened.works if page in shell.PAGES)
            st.toast(f"Opened. Its music is on: {pages}." if pages else "Opened.", icon=":material/check:")
