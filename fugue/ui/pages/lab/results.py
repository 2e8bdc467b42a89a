"""The paper's results, recomputed beside the printed ones."""

import plotly.graph_objects as go
import streamlit as st

from fugue.formats import library
from fugue.lab import paper
from fugue.models import registry
from fugue.models.base import Report, part
from fugue.ui import memory, tables
from fugue.ui.pages.lab import parts
from fugue.ui.theme import GREY

COLUMNS = {
    "model": "Model",
    "split": "Split",
    "paper_training_accuracy": "Training, paper",
    "training_accuracy": "Training, here",
    "paper_accuracy": "Validation, paper",
    "accuracy": "Validation, here",
    "repeat_accuracy": "Repeat baseline",
    "accuracy_on_changes": "On changes",
}
TERMS = """
**Accuracy** is the share of sixteenths at which a model's favourite pitch for a voice is Bach's.

**Training** counts the steps that it learnt from, and **validation** the fifth that was kept from it.

The **repeat baseline** is what you score by guessing that every voice stays where it is.

**On changes** counts only the steps at which a voice moves, where that guess scores nothing.
"""
ACCOUNT = """
The paper cuts the fugue into overlapping windows, one for each sixteenth, and **shuffles** them before it keeps a fifth
back. So the window just before a test step, and the one just after, are nearly always among those learnt; and since
most notes last several sixteenths, they mostly have the same answer. A model that only recognises *where in the piece
it is* can score well. It is like a test on a poem with every fifth word blanked out, after reading the poem.

Composing asks for something else: what comes *after* the last bar. The **chronological** split asks that, by keeping
back the last fifth of the piece. There all three models do far worse than guessing that nothing changes, and ridge
regression, the paper's winner, does worst. The echo state network looks poor in the paper only because it alone was
given this harder test.
"""


def section() -> None:
    piece, known = library.piece(library.DEFAULT), memory.known("paper")
    st.sidebar.markdown(TERMS)
    st.caption("How well the first paper's models predict the next sixteenth of Contrapunctus XIV, bars 1 to 238.")
    place, download = st.empty(), st.container()
    st.subheader("Why shuffling flatters", anchor=False)
    with st.grid(2, min_column_width=380):
        st.markdown(ACCOUNT)
        picture = st.container()

    def draw() -> None:
        rows = [known.get(run) or paper.printed_row(*run) for run in paper.RUNS]
        place.table(parts.cells(rows, COLUMNS, blank="…"), hide_index=True)

    def recompute(report: Report) -> bool:
        missing = sorted((run for run in paper.RUNS if run not in known), key=lambda run: run[1])
        for index, run in enumerate(missing):
            known[run] = paper.recomputed_row(piece, *run, part(report, index, len(missing)))
            draw()
        return True

    draw()
    with download:
        if not parts.job("Recomputing the paper's results", "paper", recompute):
            return
        tables.csv_button([known[run] for run in paper.RUNS], "paper-results", {"piece": piece.title, "seed": 0})
    with picture:
        _bars(known)


def _bars(known: dict) -> None:
    models, labels = list(registry.PAPER), [registry.label(model) for model in registry.PAPER]
    shades = {"shuffled": "/", "chronological": ""}
    bars = [
        go.Bar(
            x=labels, y=[known[m, split]["accuracy"] for m in models], name=split.title(), marker_pattern_shape=shade
        )
        for split, shade in shades.items()
    ]
    baseline = [known[model, "chronological"]["repeat_accuracy"] for model in models]
    line = go.Scatter(x=labels, y=baseline, name="Repeat baseline", mode="lines", line={"color": GREY, "dash": "dash"})
    parts.plot([*bars, line], "", "Validation accuracy", yaxis_tickformat=".0%")
