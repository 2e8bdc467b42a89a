"""What a project works on: the library, an upload, what was understood of it, typed notes, and corrections."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from fugue import formats
from fugue.errors import FugueError
from fugue.formats import library, limits
from fugue.formats.corrections import correct
from fugue.formats.summary import summary
from fugue.formats.typed import parse_melody
from fugue.project import Kind, Project
from fugue.project.starting import corrected, typed
from fugue.score import MAX_BARS, MAX_VOICES, Key, Score
from fugue.ui import messages, session, state, widgets
from fugue.ui.keyboard import keyboard
from fugue.ui.messages import plain

SCALES = ("major", "minor", "dorian", "phrygian", "lydian", "mixolydian", "locrian")
KEY_NAMES = list(
    dict.fromkeys(
        str(Key.with_signature(sharps, scale)) for scale in SCALES for sharps in sorted(range(-7, 8), key=abs)
    )
)
FILES = "MIDI, MusicXML, **kern, ABC or a table of pitches"
TYPING = """**Note names.** `C4` is middle C; `F#4`, `Bb3`; `r` is a rest. A note is a crotchet unless a length follows:
`G4:2`, `G4:1/2`, `G4:1.5`. `^` adds a fermata and `~` a tie. A key and a metre may come first. Barlines `|` are
optional; a short first bar is an upbeat. A chord symbol or a bass's figures stand in quotes before their note:
`"Am"C5`, `"6 4"G2`.

**ABC** works too: paste a tune with its `K:` line."""
MAX_TYPED = 20_000


def choose_piece() -> None:
    """One button for the sidebar, which opens the library, the upload and the corrections."""
    project = state.project()
    with st.popover("Change piece", icon=":material/library_music:", width="stretch"), st.container(width=430):
        understood(project.source)
        opening, correcting = st.tabs(["Open", "Correct or transpose"])
        with opening:
            library_choice("A piece by Bach", library.names(), library.title)
            uploader("Or your own score", project.kind)
        with correcting:
            corrections(project.source)


def library_choice(label: str, names: list[str], title: Callable[[str], str]) -> None:
    project = state.project()
    widgets.control(
        st.selectbox,
        label,
        names,
        value=project.piece if project.piece in names else None,
        apply=lambda name: state.turn_to(project.kind, name or ""),
        format_func=title,
        placeholder="Choose one",
    )


def uploader(label: str, kind: Kind, begin: Callable[[Score], Project] | None = None) -> None:
    """Each uploaded score begins a project of this kind. A file that is refused changes nothing."""

    def read(file: Any) -> None:
        score = formats.read(file.getvalue(), file.name)
        state.bring(begin(score) if begin else Project(kind, source=score))

    limit = f"{limits.MAX_BYTES >> 20} MB, {limits.MAX_NOTES:,} notes and {MAX_BARS:,} bars"
    text, size = plain(f"{FILES}, of up to {limit}."), limits.MAX_BYTES >> 20
    st.file_uploader(label, list(formats.READERS), help=text, max_upload_size=size, **widgets.bound(label, None, read))
    messages.refusal(label)


def text_box(label: str, **options: Any) -> None:
    """For the project's typed notes, which can also be entered on a keyboard."""
    text = state.project().text
    widgets.control(st.text_area, label, value=text, apply=type_in, max_chars=MAX_TYPED, help=TYPING, **options)
    misreading(text)
    keyboard(state.project().kind, type_in)


def type_in(text: str) -> None:
    state.do("Typing", typed(state.project(), text))


def misreading(text: str) -> None:
    """Say what is wrong with typed notes, for as long as it is."""
    try:
        parse_melody(text)
    except FugueError as error:
        messages.error(f"{messages.sentence(error)} The music is still that of the last text that could be read")


def another_button(label: str) -> None:
    text = "Begin a new project. This one stays in My work."
    project, looks = state.project(), {"icon": ":material/add:", "type": "tertiary"}
    if not state.document().is_draft:
        widgets.button(label, lambda: state.turn_to(project.kind, is_fresh=True), help=text, **looks)


def understood(score: Score) -> None:
    st.markdown(f"**{plain(score.title or 'Untitled')}**  \n{plain(summary(score))}")
    if score.remarks:
        st.caption("  \n".join(map(plain, score.remarks)))


def corrections(score: Score) -> None:
    """A form whose fields show the score as it is. The corrected score becomes the project's source."""
    shown: dict[str, Any] = {"key": str(score.key), "metre": str(score.metres[0]), "upbeat": str(score.pickup)}
    shown |= {"voices": len(score.voices), "semitones": 0}
    form = f"corrections-{hash((*shown.values(), score.title, next(score.notes, None)))}"

    def apply() -> None:
        fields = {name: session.widget(f"{form}-{name}", old) for name, old in shown.items()}
        if changes := {name: new for name, new in fields.items() if new != shown[name]}:
            what = ", ".join(f"{name} {new}" for name, new in changes.items())
            state.do(f"Correction: {what}", corrected(state.project(), correct(score, **changes), fields["semitones"]))

    with st.form(form, border=False):
        key, voices = st.columns(2)
        text, keys = "The key that the piece is in. No pitch changes.", list(dict.fromkeys([*KEY_NAMES, shown["key"]]))
        key.selectbox("Key", keys, keys.index(shown["key"]), key=f"{form}-key", help=text)
        voices.number_input("Voices", 1, MAX_VOICES, len(score.voices), key=f"{form}-voices")
        metre, upbeat, semitones = st.columns(3)
        metre.text_input("Metre", shown["metre"], key=f"{form}-metre")
        text = "How many quarter notes before the first full bar the music starts, like 1 or 1/2."
        upbeat.text_input("Upbeat", shown["upbeat"], key=f"{form}-upbeat", help=text)
        semitones.number_input("Transpose", -48, 48, 0, key=f"{form}-semitones", help="In semitones.")
        text = "Undo brings the piece back as it was."
        st.form_submit_button("Apply", on_click=widgets.callback(apply, "corrections"), help=text)
    messages.refusal("corrections")
