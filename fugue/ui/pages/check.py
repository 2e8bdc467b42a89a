"""Check: mark the faults in a user's own counterpoint, with nothing generated."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from fugue.errors import FugueError
from fugue.formats.typed import parse_melody
from fugue.project import Project, Work
from fugue.project.starting import EXAMPLES
from fugue.ui import controls, export, piece, session, state, widgets
from fugue.ui.rework.workbench import workbench

PAGE = "check"


def page() -> None:
    if (project := state.project()).work is None:
        state.written(project, replace(project, work=Work(project.source)))
    score = state.project().score
    with st.sidebar:
        piece.uploader("Upload your counterpoint", "uploaded-exercise")
        with st.popover("Or type it", icon=":material/keyboard:", width="stretch"), st.container(width=430):
            _typing(project.text)
        if project.text:
            piece.misreading(project.text)
        piece.understood(score)
        with st.popover("Correct or transpose", width="stretch"), st.container(width=430):
            piece.corrections(score)
        if project.kind == "typed-exercise":
            piece.another_button("Another exercise")
    st.title("Check your counterpoint", anchor=False)
    workbench(score, settings=controls.bach_settings(), view="score")
    export.downloads(PAGE, score)


def _typing(text: str) -> None:
    key = f"check-text-{hash(text)}"
    with st.form(f"form-{key}", border=False):
        label = "ABC, with a V: line for each voice"
        st.text_area(label, text or EXAMPLES["typed-exercise"], height=320, max_chars=piece.MAX_TYPED, key=key)
        if text:
            piece.misreading(text)
        st.form_submit_button("Check", type="primary", on_click=widgets.callback(lambda: _read(session.widget(key))))


def _read(text: str) -> None:
    """What is typed over an upload is another piece of work."""
    with suppress(FugueError):
        if state.project().kind != "typed-exercise":
            state.bring(Project("typed-exercise", source=parse_melody(text), text=text))
    piece.type_in(text)
