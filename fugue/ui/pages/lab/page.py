"""The Lab's tabs. Each is a module with a `section`, and only the open one runs."""

from importlib import import_module

import streamlit as st

from fugue.ui import standing, state, widgets

TABS = {
    "results": "The paper's results",
    "refit": "Refit",
    "search": "Search",
    "inside": "Inside the models",
    "voice": "One voice",
    "bach_prop": "Bach-Prop",
}
FIXED = {"results": "On Contrapunctus XIV", "bach_prop": "On Bach's chorales"}  # The others study the open piece.


def page() -> None:
    names, titles = list(TABS), list(TABS.values())
    name = state.view().tab if state.view().tab in TABS else names[0]
    standing.heading("Lab", FIXED.get(name, f"On {state.project().title}"))
    binding = widgets.bound("lab-tab", TABS[name], lambda title: state.look(tab=names[titles.index(title)]))
    with st.tabs(titles, default=TABS[name], **binding)[names.index(name)]:
        import_module(f"{__package__}.{name}").section()
