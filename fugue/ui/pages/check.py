"""Check: mark the faults in a user's own counterpoint, with nothing generated."""

from dataclasses import replace

import streamlit as st

from fugue.compose.settings import Settings
from fugue.formats.typed import parse_melody
from fugue.project import Work
from fugue.score import Score
from fugue.ui import export, piece, rework, state
from fugue.ui.rework.bench import CHECK, Bench, toasting

PAGE = CHECK
EXAMPLE = """X:1
T:An exercise with some mistakes
M:4/4
L:1/4
K:C
V:Soprano
c c d e | e e f2 | d c B2 | G4 |]
V:Alto
G A B c | c A A2 | A E F2 | G4 |]
V:Tenor
E F D G | E ^C D2 | D G D2 | E4 |]
V:Bass
C, F, G, C, | A, A,, D,2 | F, G, G,,2 | C,4 |]
"""


def page() -> None:
    score = rework.edited(PAGE) or parse_melody(EXAMPLE)
    with st.sidebar:
        piece.uploader("Upload your counterpoint", PAGE, _open)
        with st.popover("Or type it", icon=":material/keyboard:", width="stretch"), st.form("typed", border=False):
            st.text_area("ABC, with a V: line for each voice", EXAMPLE, height=360, width=430, key="check-text")
            st.form_submit_button("Check", type="primary", on_click=_read_typed)
        piece.understood(score)
        with st.popover("Correct or transpose", width="stretch"), st.container(width=430):
            piece.corrections(score, PAGE, lambda corrected: Bench.of(PAGE).edit(lambda _: Work(corrected)))
    st.title("Check your counterpoint", anchor=False)
    rework.workbench(PAGE, score, settings=replace(state.settings_for(Settings.model), mode="steered"), view="score")
    export.downloads(PAGE, score)


def _open(score: Score) -> None:
    state.do(state.project().start_afresh(PAGE).with_work(PAGE, Work(score)))


def _read_typed() -> None:
    with toasting():
        _open(parse_melody(st.session_state["check-text"]))
