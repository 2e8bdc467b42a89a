"""Lab: why the models differ. Each tab is a module with a `section`, and only the open one runs."""

from importlib import import_module

import streamlit as st

TABS = {
    "The paper's results": "results",
    "Refit": "refit",
    "Search": "search",
    "Inside the models": "inside",
    "One voice": "voice",
    "Bach-Prop": "bach_prop",
}


def page() -> None:
    st.title("Lab", anchor=False)
    for tab, module in zip(st.tabs(list(TABS), key="lab-tab", on_change="rerun"), TABS.values(), strict=True):
        if tab.open:
            with tab:
                import_module(f"{__name__}.{module}").section()
