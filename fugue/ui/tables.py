"""Every table downloads as CSV, with the settings that made it."""

from collections.abc import Mapping, Sequence

import streamlit as st

from fugue.lab.tables import as_csv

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
