"""A keyboard on the screen, or the user's own through MIDI, on which to enter a line. See static/keyboard.js."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

import msgspec
import streamlit as st

from fugue.errors import FugueError
from fugue.formats.keyed import Press, line_of, note_names
from fugue.score import Metre
from fugue.ui import messages, session, widgets
from fugue.ui.components import component
from fugue.ui.listening import ON_OFFER

MOST_NOTES = 500
SIGNATURES = ((4, 4), (3, 4), (2, 4), (2, 2), (3, 2), (3, 8), (6, 8), (9, 8), (12, 8))
METRES = {str(Metre(*signature)): Metre(*signature) for signature in SIGNATURES}


@dataclass
class _Entry:
    presses: Annotated[list[Press], msgspec.Meta(max_length=MOST_NOTES)]
    metre: str
    upbeat: Annotated[float, msgspec.Meta(ge=0, le=8)]
    tempo: Annotated[float, msgspec.Meta(ge=20, le=300)] | None


def keyboard(name: str, apply: Callable[[str], None]) -> None:
    """A button that opens it. `apply` gets the line in note names."""
    key = f"keyboard-{name}"

    def entered() -> None:
        if sent := session.widget(key, {}).get("entry"):
            apply(_text(sent))

    with st.popover("Enter on a keyboard", icon=":material/piano:"), st.container(width=660):
        data = {"name": name, "metres": list(METRES), "most": MOST_NOTES, "choices": ON_OFFER}
        component("keyboard")(key=key, data=data, on_entry_change=widgets.callback(entered, key))
        messages.refusal(key)


def _text(sent: object) -> str:
    try:
        entry = msgspec.convert(sent, _Entry)
        metre = METRES[entry.metre]
    except (msgspec.ValidationError, KeyError) as error:
        raise FugueError(f"those notes cannot be used: {error}") from error
    return note_names(line_of(entry.presses, metre, Fraction(entry.upbeat).limit_denominator(4), entry.tempo))
