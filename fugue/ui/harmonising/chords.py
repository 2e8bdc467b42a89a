"""The Chords tool: fix the chord on a beat, or the cadence and key of its phrase."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

import streamlit as st

from fugue.compose.choir.demands import note_at, place_in, pulse_at
from fugue.compose.choir.options import Pin
from fugue.compose.choir.pins import CADENCES, fitting_numerals, phrase_of
from fugue.compose.harmonise import Kept, Task
from fugue.score import Key, Note
from fugue.ui import messages, piece, session, state, widgets
from fugue.ui.harmonising.request import Request
from fugue.ui.messages import plain
from fugue.ui.rework.bench import Bench

NAME = PLACE = "Chords"
ANY = "Any"
TYPING = (
    "A numeral such as `V6/5`, `viio7/V` or, in another key, `d: iv`; a symbol such as `F#m/A`; "
    "or, over a given bass, figures such as `6 4`."
)


@dataclass
class _Pointer:
    beat: Fraction = Fraction(0)


def shown(request: Request) -> dict[str, Any]:
    """For the player: the pins, and while the tool is open, the choice of a beat."""
    pins: dict[str, Any] = {"pins": [tuple(pin) for pin in request.choices.pins]}
    if Bench.of_page().tool != NAME:
        return pins
    return pins | {"beat": _beat(request.task), "on_beat": _point}


def tool(request: Request, _: Bench) -> None:
    task = request.task
    beat, pins = _beat(task), request.choices.pins
    last = next(note for note in task.ends if beat < note.end)
    old = next((pin for pin in pins if pin.start == beat and not phrase_of(pin)), None)
    ending = next((pin for pin in pins if pin.start == last.start and phrase_of(pin)), None)
    kind, key = (ending and phrase_of(ending)) or ("", "")
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.stepper([("◀", -1, "The beat before"), ("▶", 1, "The next beat")], partial(_move, task), PLACE)
        st.markdown(f"**{place_in(task.given, beat).capitalize()}**", width="content")
        st.caption("Click a beat in the score, and choose its chord. The other voices are written to fit.")
    _chord(task, beat, old, Key.parse(key) if key else task.given.key)
    _phrase(task, last, ending, kind, key)
    messages.refusal(PLACE)
    with st.container(horizontal=True):
        for pin in pins:
            label = plain(f"{pin.text} at {place_in(task.given, pin.start)}")
            free = partial(_fix, pin, pin.start, "")
            widgets.button(label, free, PLACE, icon=":material/close:", help="Let the model choose here again.")


def _chord(task: Task, beat: Fraction, old: Pin | None, key: Key) -> None:
    numerals, text = fitting_numerals(task.given, beat, key), old.text if old else ""
    looks: dict[str, Any] = {"apply": lambda new: _fix(old, beat, (new or "").strip()), "place": PLACE}
    widgets.control(st.pills, f"Chords in {key}", numerals, value=text if text in numerals else None, **looks)
    widgets.control(st.text_input, "Or type one", value=text, max_chars=40, help=TYPING, width=240, **looks)


def _phrase(task: Task, last: Note, old: Pin | None, kind: str, key: str) -> None:
    def fix(kind: str, key: str) -> None:
        words = [f"{kind} cadence"] * (kind not in (ANY, "")) + [f"in {key}"] * (key not in (ANY, ""))
        _fix(old, last.start, " ".join(words))

    keys = list(dict.fromkeys([ANY, *sorted(piece.KEY_NAMES), key or ANY]))
    looks: dict[str, Any] = {"place": PLACE, "width": 240}
    with st.container(horizontal=True):
        label, kinds = f"Cadence at {place_in(task.given, last.start)}", [ANY, *CADENCES]
        widgets.control(st.selectbox, label, kinds, value=kind or ANY, apply=lambda new: fix(new, key), **looks)
        widgets.control(st.selectbox, "Key of the phrase", keys, value=key or ANY, apply=partial(fix, kind), **looks)


def _fix(old: Pin | None, start: Fraction, text: str) -> None:
    """Put a pin in place of another. The music changes only around it, or in its phrase."""
    project, request, new = state.project(), Request.of_page(), Pin(start, text)
    pins = sorted([pin for pin in request.choices.pins if pin != old] + [new] * bool(text))
    request = replace(request, choices=replace(request.choices, pins=tuple(pins)))
    task, kept = request.task, None
    if project.work and task.is_set_by(project.score):
        first, stop = start - pulse_at(task.given, start), start + 2 * pulse_at(task.given, start)
        if any(phrase_of(pin) for pin in (old, new) if pin):
            first = max((note.end for note in task.ends if note.end <= start), default=Fraction(0))
        kept = Kept(project.score, max(first, Fraction(0)), stop)
    score = request.write(kept=kept, vital=new)
    what = f"{text or 'Free choice'} at {place_in(task.given, start)}"
    state.do(what, request.into(project.afresh(choices=request.choices), score))


def _beats(task: Task) -> list[Fraction]:
    """Those on which the tune sounds."""
    given, times = task.given, []
    for bar in given.bars:
        pulse = pulse_at(given, bar.start)
        times += [bar.start + pulse * count for count in range(-((bar.start - bar.end) // pulse))]
    line = given.voices[task.voice]
    return [time for time in times if note_at(line, time) is not None] or [line[0].start]


def _beat(task: Task) -> Fraction:
    return min(_beats(task), key=lambda time: abs(time - session.get(_Pointer).beat))


def _point(beat: Fraction) -> None:
    session.get(_Pointer).beat = beat


def _move(task: Task, steps: int) -> None:
    beats = _beats(task)
    _point(beats[min(max(beats.index(_beat(task)) + steps, 0), len(beats) - 1)])
