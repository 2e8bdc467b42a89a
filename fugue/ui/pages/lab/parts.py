"""What the Lab's tabs share: jobs that can be stopped, tables and figures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import plotly.graph_objects as go
import streamlit as st

from fugue.models import registry
from fugue.ui import memory, state, tables, widgets
from fugue.ui.feedback import Meter, working
from fugue.ui.messages import plain
from fugue.ui.theme import style

T = TypeVar("T")

SPLIT_HELP = (
    "**Chronological** tests a model on bars that come after those it learnt from. **Shuffled**, as in the paper, "
    "tests it on steps picked at random, whose neighbours it has seen."
)


def job(label: str, key: object, make: Callable[[Meter], T]) -> T | None:
    """Run a job that starts without a click, with a progress bar. None while the user has it stopped."""
    if memory.is_stopped(key):
        memory.carry_on_button()
        return None
    with working(label, on_stop=lambda: memory.stop(key)) as progress:
        return make(progress)


def model_choice(names: Iterable[str]) -> str:
    """Which model the Lab looks at. It changes nothing in the project."""
    offered = list(names)
    model = state.view().studied if state.view().studied in offered else offered[0]
    looks = {"format_func": registry.label}
    widgets.control(st.selectbox, "Model", offered, value=model, apply=lambda new: state.look(studied=new), **looks)
    return model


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
