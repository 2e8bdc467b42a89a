"""The controls that pages share. Each shows a part of the project, and each change is a step of its history."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from fugue.compose.settings import SLIDERS, Settings
from fugue.models import registry
from fugue.project import Choices
from fugue.project.value import Refit
from fugue.ui import links, session, state, widgets
from fugue.ui.messages import plain

MAIN_SLIDERS = ("power", "harmony", "length_bias")
OTHER_SLIDERS = ("position", "pitch_class", "melody")
RESETTABLE = ("bars", "from_bar", "tempo", "cadence", "raw")  # The choices of a continuation that Reset puts back.
MODES = {"steered": "Steered", "raw": "Raw draw", "likeliest": "Likeliest note"}
MODELS_HELP = (
    "The **Bach model** has learnt from some hundreds of his pieces, and takes up this piece's motifs. The others are "
    "the paper's, and know only this piece: **ridge** regression, a small neural network (**MLP**), an echo state "
    "network (**ESN**), and a **dummy** that knows next to nothing."
)


@dataclass
class _Hand:
    has_slid: bool = False


def told(label: str, value: Any) -> str:
    """A step's name."""
    return f"{label} {'on' if value else 'off'}" if isinstance(value, bool) else f"{label} to {value}"


def choice(widget: Callable[..., Any], label: str, *shape: Any, name: str, value: Any, **options: Any) -> None:
    """A control for one of the project's choices. Its `usual` value, which depends on the piece, is stored as None."""
    usual = options.pop("usual", None)

    def apply(new: Any) -> None:
        state.choose(told(label, new), **{name: None if new == usual else new})

    widgets.control(widget, label, *shape, value=value, apply=apply, **options)


def view_switch(label: str, name: str, **options: Any) -> None:
    value = getattr(state.view(), name)
    widgets.control(st.toggle, label, value=value, apply=lambda on: state.look(**{name: on}), **options)


def was_slid() -> bool:
    """Whether it was one of `sliders` that started this run. It says so once."""
    hand = session.get(_Hand)
    slid, hand.has_slid = hand.has_slid, False
    return slid


def bach_settings() -> Settings:
    """For the pages on which only the Bach model writes."""
    return replace(state.project().settings_for(Settings.model), mode="steered")


def model_label(settings: Settings) -> str:
    return registry.label(settings.model) + " (refitted)" * bool(settings.hyperparameters)


def model_choice() -> str:
    def apply(model: str) -> None:
        state.do(told("Model", registry.label(model)), state.project().with_model(model))

    model, names = state.settings().model, registry.names()
    widgets.control(
        st.selectbox, "Model", names, value=model, apply=apply, format_func=registry.label, help=MODELS_HELP
    )
    if changed := state.settings().hyperparameters:
        text = plain(", ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in changed))
        st.caption(f"As refitted in the Lab: {text}")
        text = "Go back to the model's own hyperparameters."
        widgets.button("Drop the refit", lambda: refit(model, ()), help=text, type="tertiary")
    return model


def refit(model: str, values: Refit) -> None:
    state.do(
        f"{'Refit' if values else 'Defaults for'} {registry.label(model)}", state.project().with_refit(model, values)
    )


def hear_on_compose(model: str, values: Refit) -> None:
    """Whatever was edited there goes to the kept takes."""
    project = state.project().with_refit(model, values).with_model(model)
    state.do(told("Model", model_label(project.settings)), project.afresh() if project.is_edited else project)
    state.go_to("compose")


def sliders(names: Iterable[str] = MAIN_SLIDERS, *, explained: bool = True, model: str = Settings.model) -> None:
    """These sliders, each with its line of help below it or, unless `explained`, in a tooltip.

    Until it is moved, Power p shows the default of the `model` that the page writes with.
    """
    for name in names:
        label, low, high, text = SLIDERS[name]
        value = getattr(state.settings(), name)
        with st.container(key=f"{'explained' if explained else 'brief'}-{name}"):
            widgets.control(
                st.slider,
                label,
                float(low),
                float(high),
                value=float(registry.default_power(model) if value is None else value),
                apply=partial(_slide, name),
                step=0.05,
                help=None if explained else text,
                disabled=name == "power" and model == "dummy",  # It has no favourite notes.
            )
            if explained:
                st.caption(text)


def take_buttons(*, afresh: bool = True) -> None:
    """New take, and Reset. With `afresh`, a new take replaces even edited music, which goes to the kept takes."""
    with st.container(horizontal=True, wrap=False):
        looks: dict[str, Any] = {"type": "primary", "icon": ":material/casino:", "width": "stretch"}
        widgets.button("New take", partial(_next_take, afresh), help="The same sliders, other notes.", **looks)
        widgets.button("Reset", _reset, help="Put every slider back.", icon=":material/restart_alt:")


def seed() -> None:
    def apply(new: int) -> None:
        state.adjust(told("Seed", new), seed=new)

    text = "The number of the take. The same seed and sliders always give the same notes."
    value = min(state.settings().seed, links.MAX_SEED)
    widgets.control(st.number_input, "Seed", 0, links.MAX_SEED, value=value, apply=apply, help=text)


def mode() -> None:
    def apply(new: str) -> None:
        state.adjust(told("Choice of notes", MODES[new]), mode=new)

    text = (
        "**Steered** nudges the model's draw with the sliders and bars parallel fifths and octaves. **Raw draw** takes "
        "the model's own odds. **Likeliest note** always plays its favourite, and tends to get stuck."
    )
    value = state.settings().mode
    widgets.control(st.selectbox, "Choice of notes", MODES, value=value, apply=apply, format_func=MODES.get, help=text)


def _slide(name: str, value: float) -> None:
    state.adjust(told(SLIDERS[name].label, f"{value:g}"), **{name: value})
    session.get(_Hand).has_slid = True


def _next_take(afresh: bool) -> None:
    project, old = state.project(), state.settings()
    new = replace(old, seed=(old.seed + 1) % (links.MAX_SEED + 1))
    state.do("New take", project.afresh(settings=new) if afresh else project.adjusted(settings=new))


def _reset() -> None:
    project, old = state.project(), state.settings()
    usual = {name: getattr(Choices, name) for name in RESETTABLE if project.kind == "piece"}
    state.do(
        "Reset", project.choosing(**usual).adjusted(settings=Settings(old.model, hyperparameters=old.hyperparameters))
    )
