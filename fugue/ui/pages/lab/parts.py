"""What the Lab's tabs share: jobs that can be stopped, tables and figures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import plotly.graph_objects as go
import streamlit as st

from fugue.models import registry
from fugue.ui import tables, takes
from fugue.ui.feedback import Meter, plain, working
from fugue.ui.theme import style

T = TypeVar("T")

SPLIT_HELP = (
    "**Chronological** tests a model on bars that come after those it learnt from. **Shuffled**, as in the paper, "
    "tests it on steps picked at random, whose neighbours it has seen."
)


def job(label: str, key: object, make: Callable[[Meter], T]) -> T | None:
    """Run a job that starts without a click, with a progress bar. None while the user has it stopped."""
    if takes.is_stopped(key):
        st.button("Carry on", on_click=takes.stop, args=[None], icon=":material/resume:", help=f"{label}.")
        return None
    with working(label, on_stop=lambda: takes.stop(key)) as progress:
        return make(progress)


def model_choice(key: str, names: Iterable[str]) -> str:
    return st.selectbox("Model", list(names), format_func=registry.label, key=key, persist_state="session")


def cells(rows: Sequence[Mapping[str, Any]], columns: Mapping[str, str], blank: str = "–") -> list[dict[str, str]]:
    """These columns under their titles. Accuracies become percentages."""

    def text(name: str, value: Any) -> str:
        if isinstance(value, float):
            return f"{value:.1%}" if name.endswith(("accuracy", "on_changes", "spread")) else f"{value:.4g}"
        return "–" if value is None else plain(registry.label(value) if name == "model" else str(value))

    return [{title: text(name, row[name]) if name in row else blank for name, title in columns.items()} for row in rows]


def table(rows: Sequence[Mapping[str, Any]], columns: Mapping[str, str], name: str, settings: tables.Row) -> None:
    st.table(cells(rows, columns), hide_index=True)
    tables.csv_button(rows, name, settings)


def plot(traces: Sequence[Any], x: str, y: str, height: int = 300, key: str | None = None, **layout: Any) -> None:
    figure = style(go.Figure(traces), height).update_layout(xaxis_title=x, yaxis_title=y).update_layout(**layout)
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})
