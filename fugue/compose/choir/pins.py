"""Reading what the user has fixed: a chord, a phrase's cadence, or its key."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from fugue.compose.choir.demands import Demand, note_at, of_figures, of_symbol, place_in, pulse_at
from fugue.compose.choir.grammar import vocabulary
from fugue.compose.choir.numerals import parse_numeral
from fugue.compose.choir.options import BASS, Pin, RefusedPinError
from fugue.errors import FugueError
from fugue.formats.spelling import spell
from fugue.formats.symbols import parse_chord, parse_figures
from fugue.formats.typed import pitch_name
from fugue.score import Key, Note, Score

# In major and in minor: the chords that may lead to it, and the one on which it ends.
CADENCES = {
    "perfect": ("V V7 > I", "V V7 > i"),
    "half": ("> V", "> V"),
    "plagal": ("IV > I", "iv > i"),
    "interrupted": ("V V7 > vi", "V V7 > VI"),
    "phrygian": ("iv6 > V", "iv6 > V"),
}
PHRASE = re.compile(rf"(?i)(?:({'|'.join(CADENCES)})(?: cadence)?)? ?(?:\bin (.+))?")
PLACE = re.compile(r"\s*(\d{1,4})(?::(\d{1,2}(?:\.\d{1,3})?))?[\s=]+(\S.*)")
HELP = 'write a chord like V6/5, "d: iv" or F#m/A, figures like "6 4", or "half cadence in D major"'


class Fixed(NamedTuple):
    demands: list[Demand]
    keys: list[tuple[Fraction, Fraction, Key]]  # From one time to another.


def parse_pin(score: Score, text: str) -> Pin:
    """Such as "4:3 V7", for the third beat of bar 4."""
    if not (found := PLACE.fullmatch(text)):
        raise FugueError(f'write the bar, the beat and the harmony, like "4:3 V7", not {text[:40]!r}')
    bar = score.bar(int(found[1]))
    start = bar.start + (Fraction(found[2] or 1) - 1) * bar.metre.beat
    if not bar.start <= start < bar.end:
        raise FugueError(f"bar {bar.number} has no beat {found[2]}")
    return Pin(start, found[3].strip())


def phrase_of(pin: Pin) -> tuple[str, str] | None:
    """The kind of cadence and the key, either of which may be "", if the pin is about a whole phrase."""
    found = PHRASE.fullmatch(" ".join(pin.text.split()))
    return ((found[1] or "").lower(), found[2] or "") if found and found[0] else None


def read_pins(given: Score, voice: int, pins: Sequence[Pin], ends: Sequence[Note]) -> Fixed:
    """Numerals count from the key of their phrase. A pin that is no harmony, or clashes with the tune, is refused."""
    fixed = Fixed([], [])
    for pin in sorted(pins, key=lambda pin: phrase_of(pin) is None):
        try:
            if note_at(given.voices[voice], pin.start) is None:
                raise FugueError("the tune has no note there")
            if phrase := phrase_of(pin):
                demands = list(_phrase(given, voice, pin, *phrase, ends, fixed))
            else:
                key = next((key for start, end, key in fixed.keys if start <= pin.start < end), given.key)
                demands = [_fitting(given, pin.start, [pin.text], key)]
            for demand in demands:
                if rival := next((other for other in fixed.demands if other.start == demand.start), None):
                    raise FugueError(f"{rival.name} is fixed at {place_in(given, rival.start)} already")
                fixed.demands.append(demand._replace(pin=pin))
        except FugueError as error:
            raise RefusedPinError(pin, place_in(given, pin.start), str(error)) from error
    fixed.demands.sort(key=lambda demand: demand.start)  # Each lasts until the next, in whatever order they came.
    return fixed


def fitting_numerals(given: Score, start: Fraction, key: Key) -> list[str]:
    """The usual chords that have the given notes, the commonest first."""
    costs = vocabulary(key.minor)
    chords = (_chord(given, start, numeral, key) for numeral in sorted(costs, key=costs.__getitem__))
    return [chord.name for chord in chords if _misfit(given, chord._replace(end=start)) is None]


def _phrase(
    given: Score, voice: int, pin: Pin, kind: str, name: str, ends: Sequence[Note], fixed: Fixed
) -> Iterator[Demand]:
    key, line = Key.parse(name) if name else given.key, given.voices[voice]
    arrival = line[note_at(line, pin.start) or 0]
    start = max((note.end for note in ends if note.end <= arrival.start), default=Fraction(0))
    fixed.keys.append((start, arrival.end if kind else next(n.end for n in ends if n.end >= arrival.end), key))
    if not kind:
        return
    leading, last = map(str.split, CADENCES[kind][key.minor].split(">"))
    may_be_major = last == ["i"]  # Where the tune has the major third.
    yield _fitting(given, arrival.start, last + ["I"] * may_be_major, key)._replace(end=arrival.end)
    if leading:
        if arrival is line[0]:
            raise FugueError("a cadence needs two chords")
        latest = min(line[line.index(arrival) - 1].end, arrival.start) - Fraction(1, 96)
        beat = latest - (latest - given.bar_at(latest).start) % pulse_at(given, latest)
        yield _fitting(given, beat, leading, key)._replace(end=arrival.start)


def _fitting(given: Score, start: Fraction, names: Sequence[str], key: Key) -> Demand:
    """The first of these chords that the given notes allow."""
    demands = [_chord(given, start, name, key) for name in names]
    for demand in demands:
        if _misfit(given, demand) is None:
            return demand
    voice, index = _misfit(given, demands[0]) or (0, 0)
    note, chord = pitch_name(given, voice, index), demands[0].name
    raise FugueError(f"{note} is not the bass of {chord}" if voice == BASS else f"{chord} lacks the tune's {note}")


def _chord(given: Score, start: Fraction, text: str, key: Key) -> Demand:
    end, bass = start + pulse_at(given, start), note_at(given.voices[BASS], start)
    if stack := parse_figures(text):
        if bass is None:
            raise FugueError("figures need a given bass")
        demand = of_figures(stack, int(spell(given)[BASS][bass]), given.key.signature, {})
        return demand._replace(start=start, end=min(end, given.voices[BASS][bass].end))
    if symbol := parse_chord(text, start):
        is_loose = bass is not None and not symbol.bass
    else:
        name, _, numeral = text.rpartition(":")
        key = Key.parse(name + " minor" * bool(re.fullmatch(r"\s*[a-g][#b]?\s*", name))) if name else key
        chord = parse_numeral(numeral, key.minor)
        symbol, is_loose = chord and chord.symbol(key, start), False
    if not symbol or not symbol.root:
        raise FugueError(HELP)
    demand = of_symbol(symbol, end)
    needs = tuple(dict.fromkeys([*demand.needs, *(demand.tones if len(demand.tones) == 3 else ())]))
    return demand._replace(name=text, needs=needs, is_loose=is_loose)


def _misfit(given: Score, demand: Demand) -> tuple[int, int] | None:
    """The voice and index of a given note that is foreign to it. One may lean on it, and step to it within the beat."""
    for voice, line in enumerate(given.voices):
        if (index := note_at(line, demand.start)) is None:
            continue
        fitting = {demand.bass} if voice == BASS and not demand.is_loose else demand.tones
        note, following = line[index], line[min(index + 1, len(line) - 1)]
        resolves = following.start < demand.end and abs(following.pitch - note.pitch) <= 2 and voice != BASS
        if note.pitch % 12 not in fitting and not (resolves and following.pitch % 12 in fitting):
            return voice, index
    return None
