"""Other basses for the same tune, with their figures: Bach's own, and those of Bach-Prop's networks."""

import streamlit as st

from fugue.analysis.bass import END_WEIGHT, BassFigures, compare_basses
from fugue.analysis.figures import figures
from fugue.compose.bass import add_bass
from fugue.grid import Grid
from fugue.models.bach_prop import NETWORKS, Design, pretrained
from fugue.score import Score
from fugue.ui import state
from fugue.ui.player import player
from fugue.ui.tables import csv_button

TRAININGS = {"all": "All the major chorales", "paper": "17, as in the paper"}
COLUMNS = {
    "Same as Bach": (
        "%.0f%%",
        "Wherever Bach's soprano or bass moves: how often the bass has his note, in any octave.",
    ),
    "By duration": ("%.0f%%", "The same, with long notes counting for more."),
    "With the ends": ("%.0f%%", f"By duration, with the first and last notes counting {END_WEIGHT} times."),
    "Mean step": ("%.2f", "In semitones from each of those moments to the next, by the shorter way round."),
    "Leading note rises": ("%.0f%%", "How often the bass, on leaving the leading note, goes to the tonic."),
    "Parallels": ("%.0f", "Parallel fifths and octaves, in 100 bars."),
    "Rough dissonances": ("%.0f", "Seconds and sevenths that do not resolve by step, in 100 bars."),
}


def section(ours: Score, given: int, original: Score | None) -> None:
    """Bach's own setting, if there is one, and the three networks' basses under the same tune."""
    if original and [note[:3] for note in original.voices[given]] != [note[:3] for note in ours.voices[given]]:
        original = None  # The user has changed the tune, or opened a take of another.
    if not original and given:
        return
    st.subheader("Beside Bach" if original else "Beside Bach-Prop", anchor=False)
    others = {"Bach": original} if original else {}
    chosen: dict[str, object] = {}
    if not given:
        st.caption("Bach-Prop is three small networks from a paper of 2001. They write only a bass, and know no minor.")
        design, training, weighted = options("harmonise")
        seed, chosen = state.settings().seed if weighted else None, {**design._asdict(), "training": training}
        for name, label in NETWORKS.items():
            others[label] = add_bass(ours, pretrained(design._replace(network=name), training), seed=seed)
    if original:
        rows = [_row(name, score, original) for name, score in {"Ours": ours, **others}.items()]
        table(rows)
        st.caption("A bass that is not Bach's may still be good. No model was trained on this setting.")
        csv_button(rows, "basses", {"tune": original.title, "seed": state.settings().seed, **chosen})
    columns = st.columns(3 if len(others) == 3 else 2)
    for number, (name, score) in enumerate(others.items()):
        with columns[number % len(columns)]:
            st.markdown(f"**{name}**")
            player(f"bass-{name}", score, compact=True, of=ours.title)


def options(page: str) -> tuple[Design, str, bool]:
    """The paper's proposals, the training, and whether the choice is random."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        training = st.selectbox(
            "Trained on", TRAININGS, format_func=TRAININGS.__getitem__, key=f"{page}-training", width=230
        )
        text = "Choose each note at random, by the network's activations, and not always its favourite."
        weighted = st.toggle("Random choice", key=f"{page}-weighted", help=text)
        text = "Three soprano notes each way; the recurrent networks also hear two past bass notes."
        context = st.toggle("More context", key=f"{page}-context", help=text)
        lengths = st.toggle(
            "Note lengths", key=f"{page}-lengths", help="The networks see how long the soprano's note is."
        )
    return Design(context=context, lengths=lengths), training, weighted


def cells(found: BassFigures) -> dict[str, float | None]:
    resolution = None if found.resolution is None else 100 * found.resolution
    return dict(zip(COLUMNS, (*(100 * share for share in found[:3]), found.step_size, resolution), strict=False))


def table(rows: list[dict]) -> None:
    config = {name: st.column_config.NumberColumn(format=form, help=text) for name, (form, text) in COLUMNS.items()}
    st.dataframe(rows, column_config=config, hide_index=True, placeholder="–")


def _row(name: str, score: Score, original: Score) -> dict:
    found = figures(Grid.of(score), 0)
    faults = {"Parallels": found.parallels, "Rough dissonances": found.dissonances}
    return {"Setting": name, **cells(compare_basses([original], [score])), **faults}
