"""Pictures of what goes into the models, what happens inside them, and what post-processing makes of it."""

from typing import Any, cast

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from fugue.analysis.viewpoints import PITCH_CLASS
from fugue.compose import sampler
from fugue.compose.canvas import Canvas
from fugue.compose.continuation import continuation_canvas
from fugue.grid import REST, Grid
from fugue.lab import paper
from fugue.models import registry
from fugue.models.encoding import encode
from fugue.models.esn import Esn
from fugue.models.mlp import Mlp
from fugue.ui import controls, state, tables, takes
from fugue.ui.pages.lab import parts
from fugue.ui.theme import GREY, PALETTE

WATCHED_UNITS = 3
WATCHED_STEPS = 500


def section() -> None:
    views = {"One step": _step, "Pitch encoding": _encoding, "Echo state network": _reservoir, "Perceptron": _learning}
    view = st.sidebar.radio("Look at", list(views), key="inside-view", persist_state="session")
    request = takes.current()
    views[view](
        continuation_canvas(request.piece, bars=request.bars, from_bar=request.from_bar, cadence=request.cadence)
    )


def _step(canvas: Canvas) -> None:
    with st.sidebar:
        model = parts.model_choice(registry.learners())
        step = _step_choice(canvas)
        controls.sliders(explained=False, model=model)
    st.caption(
        "What each voice might do at one step of the take that Compose plays with this model: the model's own "
        "probabilities, and the same after post-processing. ▼ marks what was drawn."
    )
    settings = state.project().settings_for(model)
    found = parts.job("Fitting", settings, lambda report: sampler.chances(canvas, settings, step, report))
    if not found:
        return
    rows = []
    with st.grid(2, min_column_width=380):
        for voice, chances, free in zip(canvas.score.voice_names, found, canvas.free[step], strict=True):
            names = [_name(pitch, canvas.grid) for pitch in chances.pitches]
            _chances(voice if free else f"{voice} (a given note)", names, chances)
            for name, before, after in zip(names, chances.before.tolist(), chances.after.tolist(), strict=True):
                rows.append({"voice": voice, "note": name, "before": before, "after": after})
    tables.csv_button(rows, "probabilities", {"piece": canvas.score.title, "step": step, **vars(settings)})


def _step_choice(canvas: Canvas) -> int:
    steps = np.flatnonzero(canvas.free.any(axis=1))
    first, last = (canvas.score.bar_at(int(step) * canvas.grid.step).number for step in steps[[0, -1]])
    bar = canvas.score.bar(st.slider("Bar", first, last, min(first + 1, last)) if first < last else first)
    inside = [step for step in range(canvas.at(bar.start), canvas.at(bar.end)) if steps[0] <= step <= steps[-1]]
    places = {int(canvas.grid.position[step]) + 1: step for step in inside}
    return places[st.select_slider("Step of the bar", list(places))] if len(places) > 1 else inside[0]


def _chances(title: str, names: list[str], chances: sampler.Chances) -> None:
    traces = [
        go.Bar(x=names, y=chances.before, name="Before", marker_color=GREY),
        go.Bar(x=names, y=chances.after, name="After", marker_color=PALETTE[0]),
    ]
    chosen = int(abs(chances.pitches - chances.chosen).argmin())
    top = max(chances.before[chosen], chances.after[chosen])
    mark = {"x": names[chosen], "y": top, "text": "▼", "showarrow": False, "yanchor": "bottom"}
    axis = {"range": [0, 1.15], "tickformat": ".0%"}
    parts.plot(
        traces, "", "", 280, key=title, annotations=[mark], yaxis=axis, xaxis_tickangle=-90, title=title, legend_x=0.6
    )


def _name(pitch: int, grid: Grid) -> str:
    name = PITCH_CLASS.labels(grid)[pitch % 12]
    return "rest" if pitch == REST else f"{name}{(pitch - name.count('♯') + name.count('♭')) // 12 - 1}"


def _encoding(canvas: Canvas) -> None:
    names, pitches = PITCH_CLASS.labels(canvas.grid), np.arange(48, 85)
    with st.sidebar:
        label = {pitch: _name(pitch, canvas.grid) for pitch in pitches.tolist()}
        pitch = st.select_slider("Note", list(label), 60 + canvas.grid.key.tonic, format_func=label.__getitem__)
    st.caption(
        "The paper's models see each note as five numbers: its height, and its place on two circles. Notes a semitone "
        "apart are neighbours on the first circle, and notes of one key are neighbours on the second. A sixth number "
        "flags a rest."
    )
    points = encode(np.arange(60, 72), 66)
    with st.grid(2, min_column_width=260):
        _circle("Chroma circle", points[:, 1:3], names, pitch % 12)
        _circle("Circle of fifths", points[:, 3:5], names, pitch % 12)
    distances = np.linalg.norm(encode(pitches, 66) - encode(np.array(pitch), 66), axis=1)
    bars = go.Bar(x=list(label.values()), y=distances)
    parts.plot([bars], "", "Distance", 240, title=f"How far each note is from {label[pitch]}, to the models")


def _circle(title: str, points: np.ndarray, names: list[str], chosen: int) -> None:
    colours = [PALETTE[1] if index == chosen else PALETTE[0] for index in range(12)]
    marker = {"size": [42 if index == chosen else 30 for index in range(12)], "color": colours, "opacity": 1}
    x, y = points.T
    dots = go.Scatter(x=x, y=y, text=names, mode="markers+text", marker=marker, textfont_color="black")
    ring = {"type": "circle", "x0": -1, "y0": -1, "x1": 1, "y1": 1, "line_color": GREY, "layer": "below"}
    axes: dict[str, Any] = {"xaxis": {"visible": False}, "yaxis": {"visible": False, "scaleanchor": "x"}}
    parts.plot([dots], "", "", 320, title=title, shapes=[ring], **axes)


def _fitted(canvas: Canvas, name: str) -> Any:
    settings = state.project().settings_for(name)
    st.sidebar.caption("This is the model as it stands on the Refit tab, where you can change it.")
    return parts.job("Fitting", settings, lambda report: sampler.learner(canvas, settings, report))


def _reservoir(canvas: Canvas) -> None:
    if not (found := _fitted(canvas, "esn")):
        return
    model, piece = cast(Esn, found[0]), found[1]
    first = st.sidebar.number_input("First unit shown", 1, model.units - WATCHED_UNITS + 1) - 1
    runs = paper.two_starts(model, piece.pitch[:WATCHED_STEPS], state.settings().seed)
    washout, units = paper.washout(runs), range(first, first + WATCHED_UNITS)
    verdict = "They still differ at the end." if washout is None else f"They agree, to 1%, from step {washout} on."
    st.caption(
        "**Washout.** The same music drives the reservoir from two random starting states, solid and dotted. "
        f"{verdict} A reservoir that forgets where it started has the *echo state property*."
    )
    with st.grid(2, min_column_width=380):
        early = [line for colour, unit in zip(PALETTE, units, strict=False) for line in _pair(runs, unit, colour)]
        parts.plot(early, "Step", "Activation", xaxis_range=[0, min(2 * (washout or WATCHED_STEPS), len(runs[0]))])
        apart = go.Scatter(y=np.linalg.norm(runs[0] - runs[1], axis=1))
        parts.plot([apart], "Step", "Distance between the two runs", yaxis={"type": "log", "exponentformat": "power"})
    st.caption(
        "**Activations and readout.** Each unit echoes the music in its own way. The readout, the only part that is "
        f"learnt, weighs them; its weights run from {model.readout_.min():.3f} to {model.readout_.max():.3f}."
    )
    with st.grid(2, min_column_width=380):
        lines = [go.Scatter(y=runs[0, :, unit], name=f"Unit {unit + 1}") for unit in units]
        parts.plot(lines, "Step", "Activation")
        counts, edges = np.histogram(model.readout_, 80)
        parts.plot([go.Bar(x=(edges[1:] + edges[:-1]) / 2, y=counts)], "Readout weight", "Count", bargap=0)


def _pair(runs: np.ndarray, unit: int, colour: str) -> list[go.Scatter]:
    return [
        go.Scatter(y=run[:, unit], name=f"Unit {unit + 1}", showlegend=not dash, line={"color": colour, "dash": dash})
        for run, dash in zip(runs, (None, "dot"), strict=True)
    ]


def _learning(canvas: Canvas) -> None:
    if not (found := _fitted(canvas, "mlp")):
        return
    model = cast(Mlp, found[0])
    training, aside, accuracy = model.curve_.T.tolist()
    epochs = list(range(1, len(training) + 1))
    st.caption(
        "The loss is the network's surprise at the piece's notes. It learns from nine tenths of the steps, and stops "
        f"when its accuracy on the other tenth has not risen for {model.patience} epochs (passes through the piece). "
        "Those steps are shuffled among the rest, so they flatter it as the paper's split does."
    )
    lines = [
        go.Scatter(x=epochs, y=training, name="Training", mode="lines+markers"),
        go.Scatter(x=epochs, y=aside, name="Set aside", mode="lines+markers", line_dash="dot"),
    ]
    parts.plot(lines, "Epoch", "Loss, in nats a voice and step", 380, yaxis_rangemode="tozero")
    names = "epoch", "training_loss", "set_aside_loss", "set_aside_accuracy"
    rows = [dict(zip(names, row, strict=True)) for row in zip(epochs, training, aside, accuracy, strict=True)]
    tables.csv_button(rows, "loss-curve", {"piece": canvas.score.title, **model.get_params()})
