"""My work: this browser's projects, newest first, to open, rename, download and delete."""

import time
from dataclasses import replace
from functools import partial

import streamlit as st

from fugue.project.document import Document
from fugue.project.shelf import Record
from fugue.ui import messages, project_files, state, widgets
from fugue.ui.messages import plain

PAGE = "my-work"
KINDS = {
    "piece": "Compose",
    "xiv": "Finish",
    "unfinished": "Finish",
    "new-fugue": "Finish · a new fugue",
    "chorale": "Harmonise",
    "typed-tune": "Harmonise · typed",
    "uploaded-tune": "Harmonise · uploaded",
    "typed-exercise": "Check · typed",
    "uploaded-exercise": "Check · uploaded",
}
SHOWN = 25
UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))


def page() -> None:
    with st.sidebar:
        project_files.uploader(PAGE)
        st.caption(
            "This list is this browser's own, and goes by a cookie. Download what you want to take to another "
            "browser, or to keep when you clear its cookies."
        )
    st.title("My work", anchor=False)
    records = state.shelf().records()
    if not records:
        st.info("Whatever you bring or change on any page is saved, and listed here.", icon=":material/folder_open:")
    starts = range(0, len(records), SHOWN)
    first = st.selectbox("Show", starts, format_func=lambda n: f"From number {n + 1}", width=200) if starts[1:] else 0
    for record in records[first : first + SHOWN]:
        with st.container(border=True, key=f"project-{record.id}"):
            _row(record)
            messages.refusal(record.id)


def _row(record: Record) -> None:
    id, shelf = record.id, state.shelf()
    with st.container(horizontal=True, vertical_alignment="center"):
        about = f"{KINDS[record.kind]} · {_ago(record.changed)}"
        st.markdown(f"**{plain(record.title)}**  \n:small[:gray[{about}]]", width="stretch")
        widgets.button("Open", partial(_open, id), id, key=f"open-{id}", type="primary")
        with st.popover("Rename", icon=":material/edit:", key=f"rename-{id}-{hash(record.title)}"):
            binding = widgets.bound(f"name-{id}", record.title, partial(_rename, id), place=id)
            st.text_input("Name", record.title, max_chars=200, width=320, **binding)
        project_files.download_button(
            "Download", lambda: Document.open(shelf, id).project, record.title, key=f"get-{id}"
        )
        with st.popover("Delete", icon=":material/delete:", key=f"deleting-{id}"):
            st.caption("With its history and kept takes. Its links will lead nowhere.")
            widgets.button("Delete for good", partial(_delete, id), id, key=f"delete-{id}")


def _open(id: str) -> None:
    document = state.opened(id)
    state.show(document)
    state.go_to(document.project.page)


def _rename(id: str, name: str) -> None:
    document = state.opened(id)
    document.do("Rename", replace(document.project, name=" ".join(name.split())))


def _delete(id: str) -> None:
    state.shelf().delete(id)
    state.close(id)


def _ago(moment: float) -> str:
    for unit, seconds in UNITS:
        if (count := int((time.time() - moment) // seconds)) > 0:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"
