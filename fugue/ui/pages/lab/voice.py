"""The paper's side experiment: one voice as notes, with length as a second class."""

import streamlit as st

from fugue.lab import paper, single_voice
from fugue.lab.evaluation import study_grid
from fugue.ui import controls, state
from fugue.ui.pages.lab import parts
from fugue.ui.player import player

BARS = 16
BETAS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
COLUMNS = {
    "split": "Split",
    "pitch_accuracy": "Pitch right",
    "pitch_repeat_accuracy": "Repeating the last pitch",
    "length_accuracy": "Length right",
    "length_repeat_accuracy": "Repeating the last length",
}


def section() -> None:
    piece, usual = state.project().source, single_voice.NoteModel()
    grid, names = study_grid(piece), piece.voice_names
    with st.sidebar:
        voice = st.selectbox("Voice", range(len(names)), format_func=names.__getitem__)
        window = st.slider("Window", 1, 32, usual.window, help="How many notes it looks back.")
        text = "Higher values keep the weights small."
        beta = st.select_slider("Regularisation β", BETAS, usual.beta, format_func="{:g}".format, help=text)
        controls.seed()
    st.caption(
        "Instead of one step for each sixteenth, ridge regression here takes one step for each **note**, and predicts "
        "its length as well as its pitch. So nothing is won by guessing that a note goes on. "
        "The paper gave this up because the notes of several voices do not start together."
    )
    model, notes, seed = single_voice.NoteModel(window, beta), single_voice.notes_of(grid, voice), state.settings().seed
    player(
        "voice", single_voice.melody(model, piece, grid, voice, BARS, seed), badge="No post-processing", of=piece.title
    )
    rows = [single_voice.accuracies(model, notes, split) for split in paper.SPLITS]
    settings = {"piece": piece.title, "voice": names[voice], "window": window, "beta": beta, "seed": 0}
    parts.table(rows, COLUMNS, "one-voice", settings)
