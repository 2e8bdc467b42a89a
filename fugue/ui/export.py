"""Taking music away: files for other programs, sound files, and the printed edition. See static/downloads.js."""

from importlib.util import find_spec
from typing import Any

import streamlit as st

from fugue.formats import limits
from fugue.formats.engraving import PAPERS
from fugue.formats.excerpt import all_bars, new_bars
from fugue.formats.staves import LAYOUTS
from fugue.score import Score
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
            _more(player, all_bars(score), bars or all_bars(score))


def file(label: str, suffix: str, help: str = "", **options: Any) -> dict[str, Any]:
    """The options are those of `formats.encode`."""
    return {"label": label, "help": help, "query": {"suffix": suffix, **options}}


def buttons(player: str, files: list[dict[str, Any]]) -> None:
    key = f"downloads-{player}-{files[0]['label']}"
    component("downloads")(key=key, data={"player": player, "files": files}, width="content")


@st.fragment
def _more(player: str, every: Bars, offered: Bars) -> None:
    with st.container(width=430):
        bars = _bar_range(player, every, offered)
        staves, sheet = st.columns([3, 2])
        layout = staves.selectbox("Staves", LAYOUTS, format_func=LAYOUTS.__getitem__, key=f"{player}-layout")
        paper = sheet.segmented_control("Paper", PAPERS, default="A4", required=True, key=f"{player}-paper")
        _edition(player, bars=bars, layout=layout, paper=paper)
        st.caption("The same bars as the player sounds them, with its instrument, mutes and solos; or as pitches:")
        text = f"A sound file lasts at most {limits.MAX_AUDIO_MINUTES} minutes."
        sounds = [file(kind, f".{kind.lower()}", text, bars=bars) | {"asHeard": True} for kind in ("MP3", "OGG", "WAV")]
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
    buttons(player, [*files, file("Web page", ".html", "The edition as a file that any browser prints.", **options)])
