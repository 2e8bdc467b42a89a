"""The controls that pages share. Each shows a part of the project and changes it, so it holds from page to page."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import streamlit as st

from fugue.compose.settings import SLIDERS, Settings
from fugue.models import registry
from fugue.ui import links, state
from fugue.ui.feedback import plain

MAIN_SLIDERS = ("power", "harmony", "length_bias")
OTHER_SLIDERS = ("position", "pitch_class", "melody")
RESETTABLE = ("bars", "from_bar", "tempo", "cadence", "raw")  # The choices that Reset puts back.
MODES = {"steered": "Steered", "raw": "Raw draw", "likeliest": "Likeliest note"}
MODELS_HELP = (
    "The **Bach model** has learnt from some hundreds of his pieces, and takes up this piece's motifs. The others are "
    "the paper's, and know only this piece: **ridge** regression, a small neural network (**MLP**), an echo state "
    "network (**ESN**), and a **dummy** that knows next to nothing."
)


@contextmanager
def tracking(page: str) -> Iterator[None]:
    """Around a page's run: note which bound widgets the browser is then sure to have."""
    session = st.session_state
    if session.get("drawn_page") != page:
        session.drawn_page, session.drawn, session.slid = page, set(), False
    session.drawing = set()
    yield
    session.drawn = session.drawing


def bound(key: str, value: Any, apply: Callable[[Any], None]) -> dict[str, Any]:
    """The arguments that make a widget show `value`, and hand what its user chooses to `apply`.

    A widget that the browser has is left alone while it is right, or it would jump back under a quick hand.
    Not for use in a popover: while that is closed, its widgets hear of no change.
    """
    session, shown = st.session_state, st.session_state.setdefault("shown", {})
    is_there = key in session and key in session.get("drawn", ())
    if is_there and session[key] != value == shown.get(key):
        apply(value := session[key])  # A newer run overtook the callback.
    elif not is_there or session[key] != value:
        session[key] = value
    shown[key] = value
    session.setdefault("drawing", set()).add(key)
    return {"key": key, "on_change": lambda: apply(session[key])}


def setting(name: str, value: Any = None) -> dict[str, Any]:
    """`bound`, for a field of the settings."""
    value = getattr(state.settings(), name) if value is None else value
    return bound(name, value, lambda new: state.adjust(**{name: new}))


def choice(name: str, value: Any, default: Any) -> dict[str, Any]:
    """`bound`, for one of the project's choices. The default is stored as None, which keeps it out of links."""
    return bound(name, value, lambda new: state.choose(name, None if new == default else new))


def was_slid() -> bool:
    """Whether it was one of `sliders` that started this run. It says so once."""
    return st.session_state.pop("slid", False)


def model_choice() -> str:
    binding = bound("model", state.settings().model, state.choose_model)
    model = st.selectbox("Model", registry.names(), format_func=registry.label, help=MODELS_HELP, **binding)
    if changed := state.settings().hyperparameters:
        text = plain(", ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in changed))
        undo = "Go back to the model's own hyperparameters."
        st.caption(f"As refitted in the Lab: {text}")
        st.button("Undo the refit", help=undo, on_click=state.choose_model, args=[model, ()], type="tertiary")
    return model


def sliders(names: Iterable[str] = MAIN_SLIDERS, *, explained: bool = True, model: str = Settings.model) -> Settings:
    """These sliders, each with its line of help below it or, unless `explained`, in a tooltip.

    Until it is moved, Power p shows the default of the `model` that the page writes with.
    """
    for name in names:
        label, low, high, text = SLIDERS[name]
        binding = _slider_binding(name, model)
        with st.container(key=f"{'explained' if explained else 'brief'}-{name}"):
            st.slider(
                label,
                float(low),
                float(high),
                st.session_state[binding["key"]],  # What a slider shows if it loads too late to be told.
                step=0.05,
                help=None if explained else text,
                disabled=name == "power" and model == "dummy",  # It has no favourite notes.
                **binding,
            )
            if explained:
                st.caption(text)
    return state.settings()


def take_buttons(page: str = "") -> None:
    """New take, and Reset. A new take sends the music that was edited on `page` to the kept takes."""
    with st.container(horizontal=True, wrap=False):
        again = "The same sliders, other notes."
        st.button(
            "New take",
            help=again,
            on_click=_next_take,
            args=[page],
            type="primary",
            icon=":material/casino:",
            width="stretch",
        )
        st.button("Reset", help="Put every slider back.", on_click=_reset, icon=":material/restart_alt:")


def seed() -> None:
    text = "The number of the take. The same seed and sliders always give the same notes."
    st.number_input("Seed", 0, links.MAX_SEED, help=text, **setting("seed", min(state.settings().seed, links.MAX_SEED)))


def mode() -> None:
    text = (
        "**Steered** nudges the model's draw with the sliders and bars parallel fifths and octaves. **Raw draw** takes "
        "the model's own odds. **Likeliest note** always plays its favourite, and tends to get stuck."
    )
    st.selectbox("Choice of notes", list(MODES), format_func=MODES.__getitem__, help=text, **setting("mode"))


def _slider_binding(name: str, model: str) -> dict[str, Any]:
    """Each default of power has its own slider, so that a late message about one cannot move the next."""

    def slide(new: float) -> None:
        state.adjust(**{name: new})
        st.session_state.slid = True

    value, default_power = getattr(state.settings(), name), registry.default_power(model)
    key = f"power-{default_power:g}" if name == "power" else name
    return bound(key, float(default_power if value is None else value), slide)


def _next_take(page: str) -> None:
    state.start_afresh(page)
    state.adjust(seed=(state.settings().seed + 1) % (links.MAX_SEED + 1))


def _reset() -> None:
    project, old = state.project(), state.settings()
    choices = {name: value for name, value in project.choices.items() if name not in RESETTABLE}
    state.amend(replace(project, settings=Settings(old.model, hyperparameters=old.hyperparameters), choices=choices))
