"""Changing, adding, deleting and locking single notes."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import streamlit as st

from fugue.formats.typed import parse_pitch, pitch_name
from fugue.grid import SIXTEENTH
from fugue.project import Work
from fugue.score import Bar, Note, Score
from fugue.ui import messages, widgets
from fugue.ui.player import cue
from fugue.ui.rework.bench import EDIT, Bench, Cursor

VALUES = ("semiquaver", "quaver", "crotchet", "minim", "semibreve", "breve")
LENGTHS = {
    SIXTEENTH * 2**doublings * ratio: f"{kind} {name}".strip().capitalize()
    for doublings, name in enumerate(VALUES)
    for kind, ratio in (("", Fraction(1)), ("dotted", Fraction(3, 2)))
} | {Fraction(1, 3): "Triplet quaver", Fraction(2, 3): "Triplet crotchet"}

_control = partial(widgets.control, place=EDIT)


def tool(bench: Bench) -> None:
    cursor = _cursor(bench)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _place(bench, cursor)
        _sound(bench, cursor)
        if bench.note:
            _actions(bench, *bench.note)
        else:
            text = "Write this note here, over whatever the voice has."
            widgets.button("Add note", partial(_add, bench), EDIT, help=text, type="primary", icon=":material/add:")
    messages.refusal(EDIT)
    st.caption("Click a note in the player to change it, or choose a beat where none starts to add one.")


def _cursor(bench: Bench) -> Cursor:
    """It takes on the pitch and length of the note that it stands on."""
    if bench.cursor is None:
        start = _opening(bench.score, bench.score.bar(bench.bars[0]))
        bench.cursor = Cursor(0, next((note.start for note in bench.score.voices[0] if note.start >= start), start))
    if found := bench.note:
        note = bench.score.voices[found[0]][found[1]]
        bench.cursor = Cursor(found[0], note.start, note.pitch, note.alter, note.length)
    return bench.cursor


def _opening(score: Score, bar: Bar) -> Fraction:
    """Bar 0 is silent until its upbeat."""
    return bar.start if bar.number else bar.end - score.pickup


def _place(bench: Bench, cursor: Cursor) -> None:
    def move(**changes: Any) -> None:
        bench.cursor = _cursor(bench)._replace(**changes)

    def to_bar(number: int) -> None:
        move(start=_opening(score, score.bar(number)))

    score, names = bench.score, bench.names
    bar = score.bar_at(cursor.start)
    onsets = {note.start for note in score.voices[cursor.voice] if bar.start <= note.start < bar.end}
    steps = (bar.start + step * SIXTEENTH for step in range((bar.end - bar.start) // SIXTEENTH))
    beats = sorted({*onsets, *(step for step in steps if step >= _opening(score, bar)), cursor.start})
    voices = range(len(names))
    _control(
        st.selectbox,
        "Voice",
        voices,
        value=cursor.voice,
        apply=lambda v: move(voice=v),
        format_func=names.__getitem__,
        width=130,
    )
    _control(st.number_input, "Bar", *bench.bars, value=bar.number, apply=to_bar, width=125)
    name = partial(_beat_name, bar)
    _control(
        st.selectbox, "Beat", beats, value=cursor.start, apply=lambda at: move(start=at), format_func=name, width=100
    )


def _sound(bench: Bench, cursor: Cursor) -> None:
    def respell(text: str) -> None:
        pitch, alter = parse_pitch(text, cursor.pitch)
        _change(bench, "Pitch", pitch=pitch, alter=alter)

    def shift(semitones: int) -> None:
        _change(bench, "Pitch", pitch=min(max(_cursor(bench).pitch + semitones, 1), 127), alter=None)

    draft = bench.score.with_voices([[Note(cursor.start, cursor.length, cursor.pitch, cursor.alter)]])
    name = pitch_name(bench.score, *bench.note) if bench.note else pitch_name(draft, 0, 0)
    _control(st.text_input, "Pitch", value=name, apply=respell, width=75, help="Such as F#4 or Bb3. Middle C is C4.")
    widgets.stepper([("♭", -1, "♭: a semitone lower"), ("♯", 1, "♯: a semitone higher")], shift, EDIT)
    _control(
        st.selectbox,
        "Length",
        sorted({*LENGTHS, cursor.length}),
        value=cursor.length,
        apply=lambda length: _change(bench, "Length", length=length),
        format_func=lambda length: LENGTHS.get(length, f"{length} crotchets"),
        width=160,
    )


def _actions(bench: Bench, voice: int, index: int) -> None:
    def button(label: str, icon: str, text: str, action: Callable[[Work, tuple[int, int]], Work]) -> None:
        def act() -> None:
            if note := bench.note:
                bench.edit(f"{label} {_the_note(bench)}", lambda work: action(work, note))

        widgets.button(label, act, EDIT, help=text, icon=f":material/{icon}:")

    locked = bench.score.voices[voice][index].locked
    text = "A locked note stays in every rewrite. A note that you change is locked for you."
    label, icon = ("Unlock", "lock_open") if locked else ("Lock", "lock")
    button(label, icon, text, lambda work, note: work.lock_notes([note], not locked))
    text = "Leave a rest, which no rewrite fills until you unlock its bar."
    button("Delete", "delete", text, lambda work, note: work.delete_note(*note))


def _change(bench: Bench, what: str, **changes: Any) -> None:
    """Alter the note at the cursor, or else the one that is yet to be added."""
    new = _cursor(bench)._replace(**changes)
    if note := bench.note:
        bench.edit(f"{what} of {_the_note(bench)}", lambda work: work.change_note(*note, **changes))
        cue(bench.page, new.start, new.start + new.length)
    bench.cursor = new


def _add(bench: Bench) -> None:
    new = _cursor(bench)
    bench.edit(f"Add {_the_note(bench)}", lambda w: w.add_note(new.voice, new.start, new.length, new.pitch, new.alter))
    cue(bench.page, new.start, new.start + new.length)


def _the_note(bench: Bench) -> str:
    cursor = _cursor(bench)
    return f"a note in bar {bench.score.bar_at(cursor.start).number} ({bench.names[cursor.voice]})"


def _beat_name(bar: Bar, time: Fraction) -> str:
    beat, part = divmod((time - bar.start) / bar.metre.beat, 1)
    return f"{beat + 1} + {part}" if part else f"{beat + 1}"
