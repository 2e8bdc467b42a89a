"""Compare's table: each model's figures over eight seeds and its accuracy on unseen bars, above the piece's own."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
import streamlit as st

from fugue.errors import FugueError
from fugue.lab.evaluation import evaluate
from fugue.models import registry
from fugue.ui import controls, memory, tables, takes, writing
from fugue.ui.messages import plain
from fugue.ui.takes import Request, Take

SEEDS = 8
FIGURES = {
    "distance": ("Distance", ".3f"),
    "parallels": ("Parallels", ".0f"),
    "dissonances": ("Rough dissonances", ".0f"),
    "notes_per_bar": ("Notes a bar", ".1f"),
}
ACCURACIES = {
    "accuracy": "Accuracy on unseen bars",
    "repeat_accuracy": "Repeating the last note",
    "accuracy_on_changes": "Accuracy on changes",
}
NOTE = (
    "Mean ± standard deviation over eight seeds. **Distance** is the mean divergence of the five charts. "
    "**A divergence below Bach's own is not better music**: his stretches differ from each other, and with "
    "post-processing even the dummy matches the charts. Parallel fifths and octaves, and dissonances that do not "
    "resolve, are counted in 100 bars. **Accuracy** is the share of steps predicted right in the last fifth of the "
    "piece, which the model has not seen. Most steps only hold a note, so compare it with repeating the last note, and "
    "with the accuracy where the note changes. The Bach model has never seen Contrapunctus XIV, but it was "
    "trained on most of Bach's other fugues."
)

Row = dict[str, Any]
Report = Callable[[float], None]


def ranking(requests: list[Request], take: Take) -> Callable[[Report], None]:
    """Draw the table with the rows that are known, and return what works out the others."""
    st.subheader("Over eight takes", anchor=False)
    place, known = st.empty(), memory.known("rows")
    st.caption(NOTE)
    button, own = st.empty(), _own_row(requests[0], take)

    def draw() -> list[Row]:
        rows = [known.get(request, {"model": controls.model_label(request.settings)}) for request in requests]
        rows.append(own)
        place.table([_cells(row, "…" if len(row) == 1 else "–") for row in rows], hide_index=True)
        return rows

    def fill(report: Report) -> None:
        missing = sorted((request for request in requests if request not in known), key=lambda r: r.is_polished)
        for done, request in enumerate(missing):
            row = _measure(request, lambda share, done=done: report((done + share) / len(missing)))  # type: ignore[misc]
            memory.remembered("rows", request, row.copy, size=100)
            draw()
        with button:
            tables.csv_button(draw(), "comparison", {"piece": requests[0].piece.title})

    draw()
    return fill


def _measure(request: Request, report: Report) -> Row:
    settings, found = request.settings, []
    for done in range(SEEDS):
        each = request.having(seed=settings.seed + done)
        report(done / (SEEDS + 1))
        progress = lambda share, _, done=done: report((done + share) / (SEEDS + 1))  # noqa: E731
        comparison = each.take(writing.notes(each) if writing.is_written(each) else each.write(progress)).comparison
        found.append({"distance": comparison.distance, **comparison.take._asdict()})
    row: Row = {"model": controls.model_label(settings)}
    for name in FIGURES:
        row |= _spread(name, [figures[name] for figures in found])
    row |= _accuracies(request, lambda share: report((SEEDS + share) / (SEEDS + 1)))
    power = registry.default_power(settings.model) if settings.power is None else settings.power
    passage = {"takes": SEEDS, "bars": request.bars, "from_bar": request.from_bar, "cadence": request.cadence}
    return asdict(settings) | passage | {"power": power} | row


def _accuracies(request: Request, report: Report) -> Row:
    """Nothing, if the piece is too short to keep a part of it back."""
    settings = request.settings
    try:
        found = evaluate(request.piece, settings.model, settings.hyperparameters, split="chronological", report=report)
    except FugueError:
        return {}
    return {name: getattr(found, name) for name in ACCURACIES}


def _own_row(request: Request, take: Take) -> Row:
    """The bars that the takes replace, measured as they are; or else the piece's stretches of their length."""
    name, piece = "Bach himself" if takes.reference_name() == "Bach" else "The piece itself", request.piece
    if request.from_bar is not None and take.first <= piece.bars[-1].number:
        own = takes.measured(request.take(piece).so_far)
        name, figures = f"{name}, bars {own.first} to {own.last}", own.comparison.take._asdict()
        distance = {"distance": own.comparison.distance}
    else:
        figures = take.comparison.piece._asdict()
        distance = _spread("distance", take.own_distances) if take.own_distances else {}
    return {"model": name} | distance | {figure: value for figure, value in figures.items() if figure in FIGURES}


def _spread(name: str, values: list[float]) -> Row:
    return {name: float(np.mean(values)), f"{name}_sd": float(np.std(values))}


def _cells(row: Row, blank: str) -> dict[str, str]:
    cells = {"Model": f"**{plain(row['model'])}**"}
    for name, (title, form) in FIGURES.items():
        cells[title] = " ± ".join(format(row[part], form) for part in (name, f"{name}_sd") if part in row) or blank
    return cells | {title: f"{row[name]:.0%}" if name in row else blank for name, title in ACCURACIES.items()}
