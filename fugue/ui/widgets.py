"""Widgets that show a value, and report only what their user does.

The program never writes into a widget. When the value or the range that one should show changes under it, it is
replaced by another with a new key. So a clamped, reset or late value from the browser is never taken for a choice.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any

import streamlit as st

from fugue.ui import messages, session
from fugue.ui.components import component

Apply = Callable[[Any], object]
BY_INDEX, BY_DEFAULT = ("selectbox", "radio"), ("pills", "segmented_control")  # How these are told their value.


@dataclass
class _Control:
    key: str
    shape: tuple[object, ...]
    value: Any  # The browser's, as last heard.
    apply: Apply
    place: str


@dataclass
class _Controls:
    by_name: dict[str, _Control] = field(default_factory=dict)


@dataclass
class _Stepper:
    name: str = field(default_factory=lambda: token_hex(6))
    total: int = 0


def control(widget: Callable[..., Any], label: str, *shape: Any, value: Any, apply: Apply, **options: Any) -> None:
    """`shape` is the widget's range or options. A refusal by `apply` stands below it, unless it has another `place`."""
    name, place = f"{widget.__name__}-{label}", options.pop("place", "")
    if widget.__name__ in BY_INDEX:
        options["index"] = None if value is None else list(shape[0]).index(value)
    else:
        options["default" if widget.__name__ in BY_DEFAULT else "value"] = value
    widget(label, *shape, **bound(name, value, apply, shape, place), **options)
    if not place:
        messages.refusal(name)


def bound(name: str, value: Any, apply: Apply, shape: tuple[object, ...] = (), place: str = "") -> dict[str, Any]:
    """The key and the callback for a widget that starts out with `value`. Its `name` is unique on its page."""
    session.end_if_overtaken()
    controls = session.get(_Controls).by_name
    known = controls.get(name)
    is_right = known and (known.value, known.shape) == (value, shape)
    key = known.key if known and is_right else f"control-{token_hex(6)}"
    controls[name] = _Control(key, shape, value, apply, place or name)
    return {"key": key, "on_change": session.callback(catch_up)}


def button(label: str, action: Callable[[], object], place: str = messages.TOP, **options: Any) -> None:
    st.button(label, on_click=callback(action, place), **options)


def stepper(buttons: list[tuple[str, int, str]], apply: Callable[[int], None], place: str) -> None:
    """Buttons, each with a label, a step and a line of help. `apply` gets every step, however quick the clicks."""
    known = session.get(_Stepper)

    def step() -> None:
        if isinstance(total := session.widget(known.name).get("total"), int) and total != known.total:
            steps, known.total = total - known.total, total
            apply(steps)

    data = {"name": known.name, "buttons": buttons}
    component("stepper")(key=known.name, data=data, on_total_change=callback(step, place), width="content")


def callback(action: Callable[[], object], place: str = messages.TOP) -> Callable[[], None]:
    """For a click, which comes after whatever was typed before it."""

    def act() -> None:
        catch_up()
        with messages.attempting(place):
            action()

    return session.callback(act)


def catch_up() -> None:
    """Apply every change that the browser has sent, even one whose own run was overtaken."""
    for each in list(session.get(_Controls).by_name.values()):
        if (new := session.widget(each.key, each.value)) != each.value:
            each.value = new
            with messages.attempting(each.place):
                each.apply(new)


def forget() -> None:
    """The page is another."""
    session.get(_Controls).by_name.clear()
