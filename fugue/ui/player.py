"""The player: a piano roll and an engraved score that play, on every page. Its browser half is static/player.js."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from secrets import token_hex
from typing import Any, Literal, NamedTuple

from fugue.formats.edition import HARMONY, LAYOUTS
from fugue.formats.excerpt import all_bars, new_bars
from fugue.score import Score
from fugue.sound.timing import clock_of
from fugue.ui import offers, session, widgets
from fugue.ui.components import component, feed, feeds
from fugue.ui.listening import ON_OFFER
from fugue.ui.theme import PALETTE

NoteAddress = tuple[int, int]  # The voice, and the index in `score.voices[voice]`.
LEAD_IN_BARS = 4


@dataclass
class _Cues:
    by_player: dict[str, dict[str, Any]] = field(default_factory=dict)


class Group(NamedTuple):
    """Notes in one colour, named at the first of them. By default, groups of one name share a colour."""

    name: str
    notes: Iterable[NoteAddress]
    colour: str | None = None


class Mark(NamedTuple):
    """A place that is flagged, and plays on a click."""

    label: str
    start: Fraction
    end: Fraction
    notes: Iterable[NoteAddress] = ()
    severity: str = "error"  # Or "warning".


class Selection(NamedTuple):
    bars: tuple[int, int]  # Inclusive.
    voices: tuple[int, ...]
    notes: tuple[NoteAddress, ...] = ()  # Those that the drag touched.


def player(
    name: str,
    score: Score,
    *,
    bars: tuple[int, int] | None = None,
    start: Fraction | None = None,
    view: Literal["roll", "score"] = "roll",
    groups: Sequence[Group] = (),
    marks: Sequence[Mark] = (),
    selection: Selection | None = None,
    on_select: Callable[[Selection | None], None] | None = None,
    note: NoteAddress | None = None,
    on_note: Callable[[int, int], None] | None = None,
    beat: Fraction | None = None,
    on_beat: Callable[[Fraction], None] | None = None,
    pins: Sequence[tuple[Fraction, str]] = (),
    outlined: Sequence[NoteAddress] | None = None,
    editing: bool = False,
    badge: str = "",
    compact: bool = False,
    of: str = "",
    is_provisional: bool = False,
) -> None:
    """Show `bars` of the score, or all of it, with the cursor at `start`. Of all players, one sounds at a time.

    A player with the same `name` as on the last run plays on; if its music is `of` something else, it starts over,
    with every voice. `on_select` makes bars and voices selectable by dragging, and `on_note` notes by clicking.
    `selection` and `note` are shown as chosen; `outlined` notes stand for the selection's bars. In the score a click
    plays the bar, even on a note, unless the user is `editing`. `is_provisional` says that this run will replace it.
    `on_beat` makes the score's beats selectable, `beat` is shown as chosen, and `pins` are texts at their times.
    """
    key = f"player-{name}"
    data = _music(name, score, bars, start, groups, marks) | {
        "feeds": feeds(),
        "view": view,
        "compact": compact,
        "badge": badge,
        "of": of,
        "provisional": is_provisional,
        "answered": session.widget(key, {}).get("asked"),
        "selection": selection and selection._asdict(),
        "note": note,
        "outlined": outlined,
        "selectable": on_select is not None,
        "pickable": on_note is not None,
        "beat": None if beat is None else float(beat),
        "takesBeats": on_beat is not None,
        "pins": [(float(time), text) for time, text in pins],
        "editing": editing or note is not None,
        "cue": session.get(_Cues).by_player.pop(name, None),
    }

    def selected() -> None:
        if on_select and (event := session.widget(key, {}).get("select")):
            notes = tuple(pair for pair in map(tuple, event.get("notes", ())) if _has_note(score, *pair))
            on_select(Selection(tuple(event["bars"]), tuple(event["voices"]), notes) if "bars" in event else None)

    def picked() -> None:
        if on_note and (event := session.widget(key, {}).get("note")) and _has_note(score, *event):
            on_note(*event)

    def pointed() -> None:
        if on_beat and isinstance(time := session.widget(key, {}).get("beat"), int | float) and 0 <= time < score.end:
            on_beat(_beat_at(score, Fraction(time + 1e-6)))

    actions = {"select": selected, "note": picked, "beat": pointed}
    events = {f"on_{event}_change": widgets.callback(action, key) for event, action in actions.items()}
    component("player")(key=key, data=data, on_asked_change=lambda: None, **events)


def cue(name: str, start: Fraction, end: Fraction | None = None) -> None:
    """Have this player play a stretch when it is next drawn. Call it from a button's action."""
    session.get(_Cues).by_player[name] = {"serial": token_hex(4), "start": float(start), "end": end and float(end)}


def stage(name: str) -> None:
    """A place for a player that streams before the page has drawn it."""
    component("player")(key=f"stage-{name}-{token_hex(4)}", data={"name": name, "stage": True})


def stream(name: str, score: Score, bars: tuple[int, int] | None = None) -> None:
    """Send music that is still being written to a player."""
    music = _music(name, score, bars or _latest_bars(score), None, (), ())
    feed("player", music | {"badge": "Writing…", "provisional": True})


def _latest_bars(score: Score) -> tuple[int, int]:
    """From a few bars before the first new note to the end."""
    first, last = all_bars(score)
    return max(first, (new_bars(score) or (last,))[0] - LEAD_IN_BARS), last


def _beat_at(score: Score, time: Fraction) -> Fraction:
    bar = score.bar_at(time)
    return time - (time - bar.start) % bar.metre.beat


def _has_note(score: Score, voice: int, index: int) -> bool:
    return 0 <= voice < len(score.voices) and 0 <= index < len(score.voices[voice])


def _music(
    name: str,
    score: Score,
    bars: tuple[int, int] | None,
    start: Fraction | None,
    groups: Sequence[Group],
    marks: Sequence[Mark],
) -> dict[str, Any]:
    first, last = bars or all_bars(score)
    shown = [bar for bar in score.bars_until(score.bar(last).end) if bar.number >= first]
    opening = shown[0].end - score.pickup if shown[0].number == 0 else shown[0].start
    names = list(dict.fromkeys(group.name for group in groups))
    return {
        "name": name,
        "address": offers.offer(name, score),
        "notes": _notes(score, shown[0].start, shown[-1].end),
        "bars": [(bar.number, float(bar.start), float(bar.end)) for bar in shown],
        "opening": float(opening),
        "start": float(opening if start is None else start),
        "clock": clock_of(score).points,
        "voices": score.voice_names,
        "palette": PALETTE,
        "choices": ON_OFFER,
        "layouts": LAYOUTS,
        "harmonies": HARMONY,
        "groups": [
            {"name": label, "notes": list(notes), "colour": colour or PALETTE[names.index(label) % (len(PALETTE) - 1)]}
            for label, notes, colour in groups
        ],
        "marks": [m._asdict() | {"start": float(m.start), "end": float(m.end), "notes": list(m.notes)} for m in marks],
    }


def _notes(score: Score, start: Fraction, end: Fraction) -> list[tuple[int, int, float, float, int, int]]:
    """Those that sound between these times, as (voice, index, start, length, pitch, new + 2 × locked)."""
    rows, since = [], float(start)
    for voice, notes in enumerate(score.voices):
        for index, note in enumerate(notes[: bisect_left(notes, end, key=lambda note: note.start)]):
            at, length = note.start.numerator / note.start.denominator, note.length.numerator / note.length.denominator
            if at + length > since + 1e-9:
                rows.append((voice, index, at, length, note.pitch, note.new + 2 * note.locked))
    return rows
