"""Check: mark the faults in a user's own counterpoint, with nothing generated."""

from dataclasses import replace

import streamlit as st

from fugue.compose.settings import Settings
from fugue.formats.typed import parse_melody
from fugue.project import Work
from fugue.score import Key, Score
from fugue.ui import controls, rework, state
from fugue.ui.feedback import plain
from fugue.ui.pages.harmonise import KEYS, downloads, uploader
from fugue.ui.rework.bench import Bench, toasting

PAGE = "check"
EXAMPLE = """X:1
T:An exercise with some mistakes
M:4/4
L:1/4
K:C
V:Soprano
c c d e | f d B2 | c A B G | G4 |]
V:Alto
G A B G | A A G2 | E F F F | E4 |]
V:Tenor
E F G C | C F D2 | C C D B, | C4 |]
V:Bass
C, F, G, C, | F, D, G,2 | A, F, G, G,, | C,4 |]
"""


def page() -> None:
    score = rework.edited(PAGE) or parse_melody(EXAMPLE)
    with st.sidebar:
        uploader("Upload your counterpoint", PAGE, _open)
        with st.expander("Or type it in ABC"), st.form("typed-check", border=False):
            st.text_area("ABC, with a V: line for each voice", EXAMPLE, height=320, key="check-text")
            st.form_submit_button("Check", type="primary", on_click=_read_typed)
        keys = {**KEYS, str(score.key): score.key}
        binding = controls.bound("check-key", str(score.key), lambda name: _set_key(keys[name]))
        st.selectbox("Key", keys, help="It decides which note is the leading note.", **binding)
    st.title("Check your counterpoint", anchor=False)
    st.caption(plain(" · ".join([score.title or "Untitled", str(score.key), *score.remarks])))
    rework.workbench(PAGE, score, settings=replace(state.settings_for(Settings.model), mode="steered"), view="score")
    downloads(score)


def _open(score: Score) -> None:
    state.do(state.project().start_afresh(PAGE).with_work(PAGE, Work(score)))


def _read_typed() -> None:
    with toasting():
        _open(parse_melody(st.session_state["check-text"]))


def _set_key(key: Key) -> None:
    Bench.of(PAGE).edit(lambda work: replace(work, score=replace(work.score, key=key)))
