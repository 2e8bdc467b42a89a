"""What the studio says: errors that stay in their place until they are dealt with, and passing notices."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import streamlit as st

from fugue.errors import FugueError
from fugue.ui import session

TOP = "top"  # The place above every page.


@dataclass
class _Messages:
    scope: str = ""  # Each project's page has its own errors.
    errors: dict[str, dict[str, str]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    @property
    def here(self) -> dict[str, str]:
        return self.errors.setdefault(self.scope, {})


def plain(text: str) -> str:
    """Text that Markdown shows as it is, with no links, images, emoji or formulas."""
    unlinked = re.sub(r"([:.@])(?=\S)", "\\1\u2060", text)  # Escapes alone do not stop addresses and emoji.
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", unlinked)


def sentence(error: FugueError | str) -> str:
    message = str(error)
    return f"{message[:1].upper()}{message[1:].rstrip('.')}."


def error(text: FugueError | str) -> None:
    st.error(plain(sentence(text)), icon=":material/error:")


@contextmanager
def reporting() -> Iterator[None]:
    """Show a FugueError where it happens, and go on after the block. For errors that every run meets again."""
    try:
        yield
    except FugueError as found:
        error(found)


@contextmanager
def attempting(place: str) -> Iterator[None]:
    """Around a user's action. If it is refused, `refusal` shows why, until the next attempt there or an undo."""
    session.get(_Messages).here.pop(place, None)
    try:
        yield
    except FugueError as found:
        refuse(place, f"Nothing was changed. {sentence(found)}")


def refuse(place: str, text: str) -> None:
    session.get(_Messages).here[place] = text


def refusal(place: str, key: str = "") -> None:
    """With a `key`, the same may be shown in a second place."""
    errors = session.get(_Messages).here
    if text := errors.get(place):
        with st.container(key=f"refusal-{place}{key}", gap=None):
            error(text)
            dismiss = session.callback(lambda: errors.pop(place, None))
            st.button("Dismiss", f"dismiss-{place}{key}", on_click=dismiss, type="tertiary", icon=":material/close:")


def turn_to(scope: str) -> None:
    session.get(_Messages).scope = scope


def forget_errors(scope: str) -> None:
    session.get(_Messages).errors.pop(scope, None)


def tell(text: str) -> None:
    session.get(_Messages).notices.append(text)


def show_notices() -> None:
    notices = session.get(_Messages).notices
    while notices:
        st.toast(plain(notices[0]))
        del notices[:1]
