"""Where the open project stands: whether it is saved, whether it is a copy, and the steps back and forth."""

import streamlit as st

from fugue.project.document import Document
from fugue.ui import messages, state, widgets
from fugue.ui.messages import plain


def notices(has_project: bool) -> None:
    with st.container():
        messages.refusal(messages.TOP)
        if has_project and state.document().trouble:
            messages.error(f"Your work cannot be saved ({state.document().trouble}). Download it, under Save or open")
        if has_project and state.document().is_draft and state.document().origin:
            _about_copy(state.document())


def undo_buttons() -> None:
    past, future = state.document().history.past, state.document().history.future
    text = plain(f"Take back: {past[-1].what}") if past else None
    widgets.button("Undo", state.undo, key="undo", help=text, icon=":material/undo:", disabled=not past)
    text = plain(f"Do again: {future[0].what}") if future else None
    widgets.button("Redo", state.redo, key="redo", help=text, icon=":material/redo:", disabled=not future)


def heading(title: str, about: str) -> None:
    """For a page that works on the open piece, and has no tools to rework it."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, anchor=False, width="content")
        st.caption(plain(about))
        undo_buttons()


def _about_copy(copy: Document) -> None:
    id = copy.origin.partition("-")[0]
    with st.container(horizontal=True, vertical_alignment="center"):
        if state.shelf().has(id):
            st.caption("This is your work as it was when the link was made. A change here starts a copy.")
            widgets.button("Open the latest", lambda: state.show(state.opened(id)), icon=":material/update:")
        else:
            st.caption("This music came by a link. Your first change puts a copy in My work, and leaves the sender's.")
