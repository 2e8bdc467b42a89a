"""Every table downloads as CSV, with the settings that made it."""

import csv
import io
from collections.abc import Mapping, Sequence

import streamlit as st

Row = Mapping[str, object]


def csv_button(rows: Sequence[Row], name: str, settings: Row) -> None:
    """A download of `name`.csv, in which each row is followed by the settings and the seed."""
    st.download_button(
        "CSV",
        lambda: as_csv(rows, settings),
        f"{name}.csv",
        "text/csv",
        key=f"csv-{name}",
        help="The table, with its settings and seed.",
        on_click="ignore",
        icon=":material/download:",
    )


def as_csv(rows: Sequence[Row], settings: Row) -> bytes:
    full = [{**row, **{name: value for name, value in settings.items() if name not in row}} for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in full for name in row)))
    writer.writeheader()
    writer.writerows({name: _inert(value) for name, value in row.items()} for row in full)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8.


def _inert(value: object) -> object:
    """A title that starts like a formula stays text in a spreadsheet."""
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
