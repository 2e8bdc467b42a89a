"""Change a model's hyperparameters, refit it, and hear the result."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from fugue.errors import FugueError
from fugue.lab.evaluation import evaluate
from fugue.models import registry
from fugue.models.base import Hyperparameter, Report, part
from fugue.ui import controls, session, state, takes, widgets
from fugue.ui.pages.lab import parts
from fugue.ui.player import player
from fugue.ui.takes import Request, Take

COLUMNS = {
    "settings": "Settings",
    "training_accuracy": "Training accuracy",
    "accuracy": "On the last fifth, unseen",
    "repeat_accuracy": "Repeat baseline",
    "accuracy_on_changes": "On changes",
}
ROUND_NUMBERS = [float(f"{digit}e{power}") for power in range(-9, 7) for digit in (1, 1.5, 2, 3, 5, 7)]


@dataclass
class _Form:
    resets: int = 0


def section() -> None:
    with st.sidebar:
        model = parts.model_choice(name for name, each in registry.learners().items() if each.hyperparameters())
        _form(model)
    request = replace(takes.current(), settings=state.project().settings_for(model))
    st.caption(
        f"{registry.learners()[model].__doc__ or ''} Change its hyperparameters in the sidebar, and press **Refit**. "
        "Compose and Compare then use your version, in this project."
    )
    found = parts.job("Refitting", ("refit", request), lambda report: _refit(request, report))
    if not found:
        return
    take, rows = found
    player("refit", take.at_tempo(), bars=take.bars_heard(), badge=takes.badge(request), of=take.score.title)
    hear = partial(controls.hear_on_compose, model, request.settings.hyperparameters)
    widgets.button("Hear it on Compose", hear, icon=":material/piano:", help="With all the sliders and charts.")
    if rows:
        settings = {"piece": request.piece.title, "model": model, "split": "chronological", "seed": 0}
        parts.table(rows, COLUMNS, "refit", settings)


def _form(model: str) -> None:
    tuned, abouts = (
        dict(state.project().settings_for(model).hyperparameters),
        registry.learners()[model].hyperparameters(),
    )
    form = f"refit-{model}-{hash(tuple(tuned.items()))}-{session.get(_Form).resets}"  # Other values, other sliders.

    def refit() -> None:
        chosen = {name: session.widget(f"{form}-{name}") for name in abouts}
        controls.refit(model, tuple((name, x) for name, x in chosen.items() if x != abouts[name].default))

    def put_back() -> None:
        session.get(_Form).resets += 1
        controls.refit(model, ())

    with st.form(form, border=False):
        with st.container(horizontal=True, wrap=False):
            looks: dict[str, Any] = {"type": "primary", "icon": ":material/refresh:", "width": "stretch"}
            st.form_submit_button("Refit", on_click=widgets.callback(refit), **looks)
            st.form_submit_button("Defaults", on_click=widgets.callback(put_back))
        for name, about in abouts.items():
            _slider(about, tuned.get(name, about.default), f"{form}-{name}")


def _slider(about: Hyperparameter, value: float, key: str) -> None:
    kind = type(about.default)
    value = kind(np.clip(value, about.low, about.high)) if np.isfinite(value) else about.default
    if about.log:
        options = sorted({value, about.default, *(x for x in ROUND_NUMBERS if about.low <= x <= about.high)})
        st.select_slider(about.label, options, value, format_func="{:g}".format, help=about.help, key=key)
    else:
        st.slider(about.label, kind(about.low), kind(about.high), value, help=about.help, key=key)


def _refit(request: Request, report: Report) -> tuple[Take, list[dict[str, Any]]]:
    model, tuned = request.settings.model, request.settings.hyperparameters
    versions = {"Yours": tuned, "Defaults": ()} if tuned else {"Defaults": ()}
    writing = part(report, 0, 1 + len(versions))
    take, rows = takes.get(request, lambda share, _: writing(share)), []
    with suppress(FugueError):  # The piece is too short to keep a part of it back.
        for index, (name, values) in enumerate(versions.items(), 1):
            found = evaluate(request.piece, model, values, report=part(report, index, 1 + len(versions)))
            rows.append({"settings": name, **found._asdict(), **registry.create(model, values).get_params()})
    return take, rows
