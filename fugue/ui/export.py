"""Taking music away: files for other programs, sound files, and the printed edition."""

import re
from functools import partial
from importlib.util import find_spec
from secrets import token_hex
from typing import Any

import streamlit as st

from fugue import formats
from fugue.formats import audio, limits
from fugue.formats.engraving import PAPERS
from fugue.formats.excerpt import all_bars, new_bars
from fugue.formats.staves import LAYOUTS
from fugue.score import Score
from fugue.ui import state
from fugue.ui.components import component
from fugue.ui.feedback import reporting

Bars = tuple[int, int]


def downloads(name: str, score: Score, bars: Bars | None = None) -> None:
    """One row of buttons. Printing and the other files start out with `bars`; `name` is unique on its page."""
    if not any(score.voices):
        return
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        button("MIDI", name, score, ".mid", help="The whole piece, with a track for each voice.")
        if (new := new_bars(score)) and new != all_bars(score):
            button("MIDI of new bars", name, score, ".mid", bars=new, help="Bars {} to {}.".format(*new))
        button("MusicXML", name, score, ".musicxml", help="The whole piece, for MuseScore, Dorico, Finale or Sibelius.")
        with st.popover("Print and more", icon=":material/print:", key=f"{name}-more"):
            _more(name, score, bars or all_bars(score))


def button(
    label: str, name: str, score: Score, suffix: str, *, help: str | None = None, disabled: bool = False, **options: Any
) -> None:
    """Its file is made on the click, from this very score, and the page does not run again."""
    st.download_button(
        label,
        partial(formats.encode, score, suffix, sound=state.sound(), **options),
        file_name(score, suffix, options.get("bars")),
        key=f"{name}-download-{label}",
        help=help,
        on_click="ignore",
        icon=":material/download:",
        disabled=disabled,
    )


def file_name(score: Score, suffix: str, bars: Bars | None = None) -> str:
    words = re.findall(r"[^\W_]+", score.title[:50]) or ["music"]
    return "-".join(words) + ("-bars-{}-{}".format(*bars) if bars and bars != all_bars(score) else "") + suffix


@st.fragment
def _more(name: str, score: Score, offered: Bars) -> None:
    with st.container(width=430):
        bars = _bar_range(name, score, offered)
        staves, sheet = st.columns([3, 2])
        layout = staves.selectbox("Staves", LAYOUTS, format_func=LAYOUTS.__getitem__, key=f"{name}-layout")
        paper = sheet.segmented_control("Paper", PAPERS, default="A4", required=True, key=f"{name}-paper")
        _edition(name, score, bars=bars, layout=layout, paper=paper)
        st.caption(f"The same bars with the player's sound ({state.sound() or audio.DEFAULT_SOUND}), or as pitches:")
        _sounds_and_table(name, score, bars)


def _bar_range(name: str, score: Score, offered: Bars) -> Bars:
    first, last = all_bars(score)
    if first == last:
        return first, last
    start, end = (min(max(bar, first), last) for bar in offered)
    return st.slider("Bars", first, last, (start, end), key=f"{name}-bars-{first}-{start}-{end}-{last}")


def _edition(name: str, score: Score, **options: Any) -> None:
    with st.container(horizontal=True):
        is_printing = st.button("Print", f"{name}-print", type="primary", icon=":material/print:")
        if find_spec("typst"):
            button("PDF", name, score, ".pdf", **options)
        button("Web page", name, score, ".html", help="The edition as a file that any browser prints.", **options)
    if is_printing:
        with reporting(), st.spinner("Engraving…"):
            page = formats.encode(score, ".html", **options).decode()
            component("print")(key=f"{name}-printer", data={"page": page, "job": token_hex()})


def _sounds_and_table(name: str, score: Score, bars: Bars) -> None:
    start, end = audio.seconds(score, [float(score.bar(bars[0]).start), float(score.bar(bars[1]).end)])
    is_long = end - start > 60 * limits.MAX_AUDIO_MINUTES
    text = f"A sound file lasts at most {limits.MAX_AUDIO_MINUTES} minutes." if is_long else None
    with st.container(horizontal=True):
        for kind in ("MP3", "OGG", "WAV"):
            button(kind, name, score, f".{kind.lower()}", bars=bars, help=text, disabled=bool(is_long))
        button("Table", name, score, ".txt", bars=bars, help="A row for each sixteenth, a column for each voice.")
