"""Taking music away: files for other programs, sound files, and the printed edition. See static/downloads.js."""

from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import streamlit as st

from fugue.formats import limits
from fugue.formats.edition import EACH_PART, HARMONY, LAYOUTS, PAPERS
from fugue.formats.excerpt import all_bars, new_bars
from fugue.score import Score
from fugue.ui import state, widgets
from fugue.ui.components import component

Bars = tuple[int, int]


def downloads(player: str, score: Score, bars: Bars | None = None) -> None:
    """One row of buttons for this player's music. Printing and the other files start out with `bars`."""
    if not any(score.voices):
        return
    files = [file("MIDI", ".mid", "The whole piece, with a track for each voice.")]
    if (new := new_bars(score)) and new != all_bars(score):
        files.append(file("MIDI of new bars", ".mid", "Bars {} to {}.".format(*new), bars="new"))
    files.append(file("MusicXML", ".musicxml", "The whole piece, for MuseScore, Dorico, Finale or Sibelius."))
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        buttons(player, files)
        with st.popover("Print and more", icon=":material/print:", key=f"{player}-more"):
            _more(player, score, bars or all_bars(score))


def file(label: str, suffix: str, help: str = "", **options: Any) -> dict[str, Any]:
    """The options are `bars`, and `edition` for a file that follows the print panel."""
    return {"label": label, "help": help, "query": {"suffix": suffix, **options}}


def buttons(player: str, files: list[dict[str, Any]]) -> None:
    key = f"downloads-{player}-{files[0]['label']}"
    component("downloads")(key=key, data={"player": player, "files": files}, width="content")


def _more(player: str, score: Score, offered: Bars) -> None:
    with st.container(width=520, gap="xsmall"):
        _credits(score)
        _look(score)
        _files(player, all_bars(score), offered)


def _credits(score: Score) -> None:
    fields = {"Title": score.title, "Composer": score.composer, "Tempo mark": "Like Andante"}
    for column, (label, usual) in zip(st.columns([4, 3, 3]), fields.items(), strict=True):
        with column:
            name = label.lower().replace(" ", "_")
            _choice(st.text_input, label, name, placeholder=usual, max_chars=limits.MAX_TITLE)


def _look(score: Score) -> None:
    staves, part, paper = st.columns([4, 3, 3])
    with staves:
        _choice(st.selectbox, "Staves", "layout", list(LAYOUTS), format_func=LAYOUTS.get)
    with part:
        own = state.project().edition.part
        parts = list(dict.fromkeys(["", *score.voice_names, EACH_PART, own]))
        names = {"": "Full score", EACH_PART: "Each in turn"}
        _choice(st.selectbox, "Part", "part", parts, format_func=lambda name: names.get(name, name))
    with paper:
        _choice(st.segmented_control, "Paper", "paper", list(PAPERS), required=True)
    with st.container(horizontal=True):
        _choice(
            st.toggle, "Plain copy", "plain", help="For performing: black notes, and one mark where new music starts."
        )
        _choice(st.toggle, "Label the entries", "entries")
    text = "With none chosen, the harmony that the player's score shows."
    _choice(st.pills, "Harmony", "show", list(HARMONY), format_func=HARMONY.get, selection_mode="multi", help=text)


def _choice(widget: Callable[..., Any], label: str, name: str, *shape: Any, **options: Any) -> None:
    """A control for one field of the project's edition."""

    def apply(value: Any) -> None:
        project = state.project()
        changed: dict[str, Any] = {name: tuple(value) if name == "show" else value}
        state.do(f"Printing: {label.lower()}", replace(project, edition=replace(project.edition, **changed)))

    value = getattr(state.project().edition, name)
    widgets.control(widget, label, *shape, value=list(value) if name == "show" else value, apply=apply, **options)


@st.fragment
def _files(player: str, every: Bars, offered: Bars) -> None:
    bars = _bar_range(player, every, offered)
    _edition(player, bars=bars, edition=True)
    st.caption("The same bars as the player sounds them, with its instrument, mutes and solos; or as pitches:")
    text = f"A sound file lasts at most {limits.MAX_AUDIO_MINUTES} minutes."
    sounds = [file(kind, f".{kind.lower()}", text, bars=bars) for kind in ("MP3", "OGG", "WAV")]
    text = "A row for each sixteenth, a column for each voice."
    buttons(player, [*sounds, file("Table", ".txt", text, bars=bars)])


def _bar_range(player: str, every: Bars, offered: Bars) -> Bars:
    first, last = every
    if first == last:
        return first, last
    start, end = (min(max(bar, first), last) for bar in offered)
    return st.slider("Bars", first, last, (start, end), key=f"{player}-bars-{first}-{start}-{end}-{last}")


def _edition(player: str, **options: Any) -> None:
    files = [file("Print", ".html", **options) | {"prints": True}]
    if find_spec("typst"):
        files.append(file("PDF", ".pdf", **options))
    files.append(file("Web page", ".html", "The edition as a file that any browser prints.", **options))
    buttons(player, [*files, file("Editable copy", ".musicxml", "The edition as MusicXML.", **options)])
