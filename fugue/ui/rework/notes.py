"""Changing, adding, deleting and locking single notes."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import streamlit as st

from fugue.formats.typed import parse_pitch, pitch_name
from fugue.grid import SIXTEENTH
from fugue.project import Work
from fugue.score import Bar, Note
from fugue.ui import controls
from fugue.ui.player import cue
from fugue.ui.rework.bench import Bench, Cursor, toasting

VALUES = ("semiquaver", "quaver", "crotchet", "minim", "semibreve", "breve")
LENGTHS = {
    SIXTEENTH * 2**doublings * ratio: f"{kind} {name}".strip().capitalize()
    for doublings, name in enumerate(VALUES)
    for kind, ratio in (("", Fraction(1)), ("dotted", Fraction(3, 2)))
} | {Fraction(1, 3): "Triplet quaver", Fraction(2, 3): "Triplet crotchet"}


def tool(bench: Bench) -> None:
    cursor = _cursor(bench)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _place(bench, cursor)
        _sound(bench, cursor)
        if bench.note:
            _actions(bench, *bench.note)
        else:
            text = "Write this note here, over whatever the voice has."
            st.button("Add note", help=text, type="primary", icon=":material/add:", on_click=_add, args=[bench])
    st.caption("Click a note in the player to change it, or choose a beat where none starts to add one.")


def _cursor(bench: Bench) -> Cursor:
    """It takes on the pitch and length of the note that it stands on."""
    if bench.cursor is None:
        start = bench.score.bar(bench.bars[0]).start
        bench.cursor = Cursor(0, next((note.start for note in bench.score.voices[0] if note.start >= start), start))
    if bench.note:
        bench.pick(*bench.note)
    return bench.cursor


def _place(bench: Bench, cursor: Cursor) -> None:
    def move(**changes: Any) -> None:
        bench.cursor = cursor._replace(**changes)

    bar, names = bench.score.bar_at(cursor.start), bench.names
    onsets = {note.start for note in bench.score.voices[cursor.voice] if bar.start <= note.start < bar.end}
    steps = {bar.start + step * SIXTEENTH for step in range((bar.end - bar.start) // SIXTEENTH)}
    beats = {_beat_name(bar, time): time for time in sorted({*onsets, *steps, cursor.start})}
    binding = _bound(bench, "voice", names[cursor.voice], lambda name: move(voice=names.index(name)))
    st.selectbox("Voice", names, width=130, **binding)
    binding = _bound(bench, "bar", bar.number, lambda number: move(start=bench.score.bar(number).start))
    st.number_input("Bar", *bench.bars, width=125, **binding)
    beat = _beat_name(bar, cursor.start)
    binding = _bound(bench, "beat", beat, lambda name: move(start=beats[name]))
    st.selectbox("Beat", beats, width=100, **binding)


def _sound(bench: Bench, cursor: Cursor) -> None:
    def respell(text: str) -> None:
        with toasting():
            pitch, alter = parse_pitch(text, cursor.pitch)
            _change(bench, pitch=pitch, alter=alter)

    draft = bench.score.with_voices([[Note(cursor.start, cursor.length, cursor.pitch, cursor.alter)]])
    name = pitch_name(bench.score, *bench.note) if bench.note else pitch_name(draft, 0, 0)
    binding = _bound(bench, "pitch", name, respell)
    st.text_input("Pitch", width=75, help="Such as F#4 or Bb3. Middle C is C4.", **binding)
    for label, semitones in (("♭", -1), ("♯", 1)):
        text = f"A semitone {'higher' if semitones > 0 else 'lower'}."
        st.button(label, help=text, on_click=_shift, args=[bench, semitones])
    lengths = {LENGTHS.get(length, f"{length} crotchets"): length for length in sorted({*LENGTHS, cursor.length})}
    name = next(name for name, length in lengths.items() if length == cursor.length)
    binding = _bound(bench, "length", name, lambda name: _change(bench, length=lengths[name]))
    st.selectbox("Length", lengths, width=160, **binding)


def _actions(bench: Bench, voice: int, index: int) -> None:
    def act(action: Callable[[Work, tuple[int, int]], Work]) -> None:
        if note := bench.note:
            bench.edit(lambda work: action(work, note))

    locked = bench.score.voices[voice][index].locked
    st.button(
        "Unlock" if locked else "Lock",
        help="A locked note stays in every rewrite. A note that you change is locked for you.",
        icon=":material/lock_open:" if locked else ":material/lock:",
        on_click=act,
        args=[lambda work, note: work.lock_notes([note], not locked)],
    )
    text = "Leave a rest, which no rewrite fills until you unlock its bar."
    st.button("Delete", help=text, icon=":material/delete:", on_click=act, args=[lambda w, note: w.delete_note(*note)])


def _shift(bench: Bench, semitones: int) -> None:
    _change(bench, pitch=min(max(_cursor(bench).pitch + semitones, 1), 127), alter=None)


def _change(bench: Bench, **changes: Any) -> None:
    """Alter the note at the cursor, or else the one that is yet to be added."""
    new = _cursor(bench)._replace(**changes)
    if note := bench.note:
        bench.edit(lambda work: work.change_note(*note, **changes))
        cue(bench.page, new.start, new.start + new.length)
    bench.cursor = new


def _add(bench: Bench) -> None:
    new = _cursor(bench)
    bench.edit(lambda work: work.add_note(new.voice, new.start, new.length, new.pitch, new.alter))
    cue(bench.page, new.start, new.start + new.length)


def _beat_name(bar: Bar, time: Fraction) -> str:
    beat, part = divmod((time - bar.start) / bar.metre.beat, 1)
    return f"{beat + 1} + {part}" if part else f"{beat + 1}"


def _bound(bench: Bench, name: str, value: Any, apply: Callable[[Any], None]) -> dict[str, Any]:
    return controls.bound(f"{bench.page}-note-{name}", value, apply)
