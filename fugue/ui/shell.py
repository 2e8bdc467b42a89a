"""What every page has around it: the navigation, the style, the tab's project and what must be said about it."""

import gc
import sys
from dataclasses import dataclass
from importlib import import_module

import streamlit as st

from fugue.stopping import checked_by
from fugue.ui import session
from fugue.ui.components import STATIC, component

PAGES = {
    "compose": "piano",
    "finish": "flag",
    "harmonise": "queue_music",
    "check": "spellcheck",
    "compare": "compare_arrows",
    "lab": "science",
    "my-work": "folder_open",
}
MODULES = {"finish": "finish.page", "lab": "lab.page", "my-work": "my_work"}


@dataclass
class _Visit:
    page: str = ""


def main() -> None:
    from fugue.ui import address, messages, standing, state, widgets

    session.attach()
    st.set_page_config("Fugue Studio", str(STATIC / "icon.svg"), "wide", initial_sidebar_state=290)
    st.logo(str(STATIC / "logo.svg"), icon_image=str(STATIC / "icon.svg"), size="large")
    st.html(STATIC / "studio.css")
    pages = {name: _page(name) for name in PAGES}
    page = st.navigation(list(pages.values()), position="top")
    component("shell")(key="unseen-shell", on_reconnect_change=lambda: None)
    name, visit = page.url_path or "compose", session.get(_Visit)
    with session.lock():
        widgets.catch_up()
        is_arriving, visit.page = name != visit.page, name
        if is_arriving:
            widgets.forget()
        address.arrive(name)
    if (destination := state.destination()) not in ("", name):
        st.switch_page(pages[destination])
    if is_arriving:  # Otherwise the music goes first, since a new address has the browser draw the page again.
        address.write()
    messages.show_notices()
    standing.notices(has_project=name != "my-work")
    with messages.reporting(), checked_by(session.end_if_overtaken):
        page.run()
    address.write()


def warm_up() -> None:
    """Do once, before anyone asks, what the first page needs."""
    sys.setswitchinterval(0.001)  # The server answers browsers sooner while a thread is importing or composing.
    from threadpoolctl import threadpool_limits

    from fugue.ui import feedback, takes

    threadpool_limits(1)  # The matrices are small, and each browser has a thread already.
    import_module("fugue.ui.pages.compose")
    takes.write_ahead()
    feedback.awake.set()
    gc.freeze()  # Collections that walk the libraries' objects would cost a slider move a tenth of a second.


def _page(name: str) -> st.Page:
    """Its module is imported on the first visit."""

    def draw() -> None:
        import_module(f"fugue.ui.pages.{MODULES.get(name, name)}").page()

    title, icon = name.replace("-", " ").capitalize(), f":material/{PAGES[name]}:"
    return st.Page(draw, title=title, icon=icon, url_path=name, default=name == "compose")
