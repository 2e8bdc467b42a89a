"""What every page has around it: the navigation, the style, the session's work and the way errors are shown."""

import gc
import sys
from importlib import import_module

import streamlit as st

from fugue.ui.components import STATIC, component

PAGES = {
    "compose": "piano",
    "finish": "flag",
    "harmonise": "queue_music",
    "check": "spellcheck",
    "compare": "compare_arrows",
    "lab": "science",
}


def main() -> None:
    from fugue.ui import controls, feedback, state

    st.set_page_config("Fugue Studio", str(STATIC / "icon.svg"), "wide", initial_sidebar_state=290)
    st.logo(str(STATIC / "logo.svg"), icon_image=str(STATIC / "icon.svg"), size="large")
    st.html(STATIC / "studio.css")
    page = st.navigation([link(name) for name in PAGES], position="top")
    component("shell")(key="unseen-shell")
    with controls.tracking(page.title), feedback.reporting():
        state.begin()
        page.run()


def link(name: str) -> st.Page:
    """A page, for `st.page_link` and `st.switch_page`. Its module is imported on the first visit."""

    def draw() -> None:
        import_module(f"fugue.ui.pages.{name}").page()

    return st.Page(draw, title=name.title(), icon=f":material/{PAGES[name]}:", url_path=name, default=name == "compose")


def warm_up() -> None:
    """Do once, before anyone asks, what the first page needs."""
    from threadpoolctl import threadpool_limits

    from fugue.ui.pages import compose

    threadpool_limits(1)  # The matrices are small, and each browser has a thread already.
    sys.setswitchinterval(0.001)  # The server answers browsers sooner while a thread is composing.
    compose.warm_up()
    gc.freeze()  # Collections that walk the libraries' objects would cost a slider move a tenth of a second.
