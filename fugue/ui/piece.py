"""Which piece the studio works on: the library, an upload, what was understood of it, and corrections."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from fugue import formats
from fugue.errors import FugueError
from fugue.formats import library, limits
from fugue.formats.corrections import correct
from fugue.formats.summary import summary
from fugue.score import MAX_BARS, MAX_VOICES, Key, Score
from fugue.ui import state
from fugue.ui.feedback import plain, reporting

SCALES = ("major", "minor", "dorian", "phrygian", "lydian", "mixolydian", "locrian")
KEY_NAMES = list(
    dict.fromkeys(
        str(Key.with_signature(sharps, scale)) for scale in SCALES for sharps in sorted(range(-7, 8), key=abs)
    )
)
FILES = "MIDI, MusicXML, **kern, ABC or a table of pitches"


def choose_piece() -> None:
    """One button for the sidebar, which opens the library, the upload and the corrections."""
    with st.popover("Change piece", icon=":material/library_music:", width="stretch"), st.container(width=430):
        understood(state.piece())
        opening, correcting = st.tabs(["Open", "Correct or transpose"])
        with opening:
            _library()
            uploader("Or your own score", "piece", state.open_piece)
        with correcting:
            corrections(state.piece(), "piece", state.open_piece)


def uploader(label: str, name: str, take: Callable[[Score], None]) -> None:
    """Hands each uploaded score to `take`. A file that is refused changes nothing, and the cause is shown."""
    key = f"{name}-file"

    def read() -> None:
        if file := st.session_state[key]:
            _attempt(key, lambda: take(formats.read(file.getvalue(), file.name)))

    limit = f"{limits.MAX_BYTES >> 20} MB, {limits.MAX_NOTES:,} notes and {MAX_BARS:,} bars"
    st.file_uploader(
        label,
        list(formats.READERS),
        key=key,
        help=plain(f"{FILES}, of up to {limit}."),
        max_upload_size=limits.MAX_BYTES >> 20,
        on_change=read,
    )
    if st.session_state[key]:
        _refusal(key)


def understood(score: Score) -> None:
    st.markdown(f"**{plain(score.title or 'Untitled')}**  \n{plain(summary(score))}")
    if score.remarks:
        st.caption("  \n".join(map(plain, score.remarks)))


def corrections(score: Score, name: str, take: Callable[[Score], None]) -> None:
    """A form whose fields show the score as it is. `take` gets the corrected score."""
    shown: dict[str, Any] = {"key": str(score.key), "metre": str(score.metres[0]), "upbeat": str(score.pickup)}
    shown |= {"voices": len(score.voices), "semitones": 0}
    form = f"{name}-corrections-{hash((*shown.values(), score.title, next(score.notes, None)))}"

    def apply() -> None:
        changes = {field: new for field in shown if (new := st.session_state[f"{form}-{field}"]) != shown[field]}
        if changes:
            _attempt(form, lambda: take(correct(score, **changes)))

    with st.form(form, border=False):
        key, voices = st.columns(2)
        text = "The key that the piece is in. No pitch changes."
        key.selectbox("Key", KEY_NAMES, KEY_NAMES.index(shown["key"]), key=f"{form}-key", help=text)
        voices.number_input("Voices", 1, MAX_VOICES, len(score.voices), key=f"{form}-voices")
        metre, upbeat, semitones = st.columns(3)
        metre.text_input("Metre", shown["metre"], key=f"{form}-metre")
        text = "How many quarter notes before the first full bar the music starts, like 1 or 1/2."
        upbeat.text_input("Upbeat", shown["upbeat"], key=f"{form}-upbeat", help=text)
        semitones.number_input("Transpose", -48, 48, 0, key=f"{form}-semitones", help="In semitones.")
        st.form_submit_button("Apply", on_click=apply, help="Undo brings the piece back as it was.")
    _refusal(form)


def _library() -> None:
    chosen = state.choice("piece", None if state.project().piece else library.DEFAULT)
    names, key = library.names(), f"library-{chosen}"  # A new widget for each piece: a closed popover hears no change.

    def turn() -> None:
        if name := st.session_state[key]:
            state.open_piece(name)

    index = names.index(chosen) if chosen in names else None
    st.selectbox("A piece by Bach", names, index, library.title, key, on_change=turn, placeholder="Choose one")


def _attempt(key: str, action: Callable[[], None]) -> None:
    refusals = st.session_state.setdefault("refusals", {})
    refusals.pop(key, None)
    try:
        action()
    except FugueError as error:
        refusals[key] = str(error)


def _refusal(key: str) -> None:
    if cause := st.session_state.get("refusals", {}).get(key):
        with reporting():
            raise FugueError(f"Nothing was changed. {cause}")
