"""What one browser tab remembers. This is the only module that touches `st.session_state`.

A module keeps its memory in a class of its own, and asks for the tab's one instance with `get`.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")

# Streamlit ends an overtaken run where it next touches the session's state, which must not be in the middle of a step.
_thread = threading.local()


@dataclass
class _Session:
    parts: dict[type, Any] = field(default_factory=dict)
    lock: Any = field(default_factory=threading.RLock)


def attach() -> None:
    """Begin a run."""
    _thread.session = st.session_state.setdefault("session", _Session())


def get(kind: type[T]) -> T:
    parts = _thread.session.parts
    return parts[kind] if kind in parts else parts.setdefault(kind, kind())


def lock() -> Any:
    """Held while a project changes, since an overtaken run goes on for a moment beside the new one."""
    return _thread.session.lock


def callback(action: Callable[[], object]) -> Callable[[], None]:
    """For a widget: callbacks come before their run has begun."""
    own = _thread.session

    def call() -> None:
        _thread.session = own
        with own.lock:
            action()

    return call


def widget(key: str, default: Any = None) -> Any:
    """The value that the browser last sent."""
    return st.session_state.get(key, default)


def end_if_overtaken() -> None:
    """End this run here, if a newer one has begun or the tab has been closed."""
    st.session_state.get("session")
