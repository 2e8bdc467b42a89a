"""The Words tool: type or paste verses, and have them set under the tune."""

from dataclasses import replace

import streamlit as st

from fugue.compose.choir.underlay import MOST_LETTERS, as_text, set_words
from fugue.errors import FugueError
from fugue.ui import messages, state, widgets
from fugue.ui.harmonising.request import Request
from fugue.ui.rework.bench import Bench

NAME = "Words"
HELP = (
    "A line for each phrase, and an empty line between verses. Hyphens divide a word your way (`heav'n-ly`, "
    "`bless-ed`), and each `_` gives the syllable before it one more note."
)


def tool(request: Request, _: Bench) -> None:
    """The text is kept even if it does not fit, so that it can be put right."""
    choices = request.choices

    def apply(text: str) -> None:
        state.do("Words", state.project().afresh(choices=replace(state.choices(), words=text.strip() and text)))

    given = request.given
    text = choices.words or as_text(given, given.voices[0])
    widgets.control(st.text_area, "Verses", value=text, apply=apply, max_chars=MOST_LETTERS, height=260)
    st.caption(HELP)
    try:
        set_words(request.source, choices.words, choices.given)
    except FugueError as error:
        messages.error(error)
