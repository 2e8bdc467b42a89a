"""The Lab's section on Bach-Prop: its results, its learning curves, and training it again."""

from pathlib import Path
from tempfile import TemporaryDirectory

import plotly.graph_objects as go
import streamlit as st

from fugue.lab.bach_prop import Study, chorales_in_keys, recorded_study, run_study
from fugue.models.bach_prop import NETWORKS
from fugue.ui import basses, memory
from fugue.ui.feedback import working
from fugue.ui.messages import reporting
from fugue.ui.tables import csv_button
from fugue.ui.theme import DASHES, GREY, style

PAPER_LINES = (471, 839)


def section() -> None:
    own = memory.known("bach-prop").get("study")
    study, source = own or recorded_study(), "on your file" if own else "when the studio's own networks were trained"
    st.markdown(
        "The second paper's three networks guess a chorale's bass from three notes of its soprano. It reports nearly "
        "50% of Bach's notes on two chorales, in which his bass moves by 2.4 semitones on average. These figures are "
        f"from {study.chorales['test']} major chorales that the networks never saw, measured {source}."
    )
    _results(study)
    for column, figure in zip(st.columns(2), ("Same as Bach", "Mean step"), strict=True):
        column.plotly_chart(_curve(study, figure), config={"displayModeBar": False})
    st.caption("A line is one moment at which soprano or bass moves. The paper stopped at 471 and at 839 (dotted).")
    csv_button(study.curve_table(), "bach-prop-curve", {"seed": study.seed})
    with st.expander("Train them again"), reporting():
        _retrain()


def _results(study: Study) -> None:
    design, training, weighted = basses.options("lab")
    rows = [
        {"Bass": NETWORKS[each.design.network], **basses.cells(each.weighted if weighted else each.likeliest)}
        for each in study.results
        if each.training == training and each.design == design._replace(network=each.design.network)
    ]
    basses.table([*rows, {"Bass": "Bach", **basses.cells(study.bach)}])
    csv_button(study.table(), "bach-prop", {"seed": study.seed})


def _curve(study: Study, figure: str) -> go.Figure:
    chart = go.Figure()
    for (name, label), dash in zip(NETWORKS.items(), DASHES, strict=False):
        points = {each.lines: basses.cells(each.figures)[figure] for each in study.curve if each.network == name}
        chart.add_scatter(x=list(points), y=list(points.values()), name=label, line_dash=dash, mode="lines+markers")
    for lines in PAPER_LINES:
        chart.add_vline(lines, line={"dash": "dot", "color": GREY, "width": 1})
    chart.update_xaxes(title="Lines of training", type="log", tickvals=list(points))
    return style(chart.update_yaxes(title=f"{figure}, {'semitones' if figure == 'Mean step' else '%'}"))


def _retrain() -> None:
    text = (
        "The JSB chorales in sixteenths (Jsb16thSeparated.json): `train` and `test`, each a list of four-part chorales."
    )
    file = st.file_uploader("A table of chorales", "json", help=text)
    seed = st.number_input("Seed", 0, 999_999, key="bach-prop-seed", width=160)
    if st.button("Train and score", disabled=file is None) and file:
        with TemporaryDirectory() as folder:
            path = Path(folder, "chorales.json")
            path.write_bytes(file.getvalue())
            train, test = (chorales_in_keys(path, subset) for subset in ("train", "test"))
        with working("Training Bach-Prop") as progress:
            memory.known("bach-prop")["study"], _ = run_study(train, test, seed, progress)
        st.rerun()
