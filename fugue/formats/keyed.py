"""A line as it is entered on a keyboard: step by step with chosen lengths, or played in rhythm."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from math import log, log2
from typing import Annotated

import numpy as np
from msgspec import Meta

from fugue.analysis.key import estimate_key
from fugue.errors import FugueError
from fugue.formats.spelling import spell, written
from fugue.score import Metre, Note, Score, Tempo

# The lengths that are told apart in playing, in quarter notes, and how unlikely each is.
LENGTHS = {0.25: 0.7, 0.5: 0.2, 0.75: 2.5, 1: 0, 1.5: 1.5, 2: 0.4, 3: 1.7, 4: 1.4}
UNEVENNESS = 0.13  # Of a player's lengths, as a share of them.
OFF_BEAT = 2  # The cost of a long note that begins between two beats.
USUAL_TEMPO = 84
FAR, NEAR = 2.2, 1.3  # How many times faster or slower than that the playing may be, or than a tempo that is given.
SLIP = 0.05  # A key that another follows within so many seconds was struck by mistake.


@dataclass(frozen=True)
class Press:
    key: Annotated[int, Meta(ge=21, le=127)] | None  # None is a rest.
    length: Annotated[float, Meta(ge=0.125, le=8)] | None  # In quarter notes; None is as played.
    down: float = 0  # In seconds, as is the next.
    up: float = 0
    fermata: bool = False


def line_of(
    presses: Sequence[Press], metre: Metre, upbeat: Fraction = Fraction(0), about: float | None = None
) -> Score:
    """`about` is roughly the tempo of the notes that were played in rhythm."""
    slips = {
        one for one, after in pairwise(presses) if not (one.length or after.length) and after.down - one.down < SLIP
    }
    presses = [press for press in presses if press not in slips]
    if not any(press.key for press in presses):
        raise FugueError("there are no notes yet; press some keys first")
    if not 0 <= upbeat < metre.bar:
        raise FugueError(f"an upbeat in {metre} is shorter than {metre.bar} quarter notes")
    time, notes = -upbeat % metre.bar, []
    tempo, lengths = min(_readings(presses, float(time), float(metre.beat), about))[1:]
    for press, length in zip(presses, lengths, strict=True):
        if press.key:
            notes.append(Note(time, Fraction(length).limit_denominator(32), press.key, fermata=press.fermata))
        time += Fraction(length).limit_denominator(32)
    line = Score((tuple(notes),), metres=(metre,), tempos=(Tempo(tempo),), pickup=upbeat)
    return replace(line, key=estimate_key(line))


def note_names(line: Score) -> str:
    """One voice as `parse_melody` reads it, so that its user sees what was understood and can change it."""
    words = [str(line.metres[0]), str(line.key), f"tempo {round(line.tempos[0].quarters_per_minute)}"]
    time = -line.pickup % line.metres[0].bar
    for note, place in zip(line.voices[0], spell(line)[0], strict=True):
        letter, alter, octave = written(note.pitch, int(place))
        name = f"{letter}{'#' * alter}{'b' * -alter}{octave}"
        words += _words(line, "r", time, note.start, "", "")
        words += _words(line, name, note.start, note.end, "~", "^" * note.fermata)
        time = note.end
    return " ".join(words).removesuffix(" |")


def _words(line: Score, name: str, start: Fraction, end: Fraction, tie: str, last: str) -> Iterator[str]:
    while start < end:
        barline = line.bar_at(start).end
        stop = min(end, barline)
        yield name + f":{stop - start}" * (stop - start != 1) + (tie if stop < end else last) + " |" * (stop == barline)
        start = stop


def _readings(
    presses: Sequence[Press], start: float, beat: float, about: float | None
) -> Iterator[tuple[float, float, list[float]]]:
    """At each tempo: how unlikely the notes are, that tempo, and their lengths. A note lasts until the next."""
    if all(press.length for press in presses):
        yield 0, about or Tempo().quarters_per_minute, [press.length or 0 for press in presses]
        return
    for ratio in ((NEAR if about else FAR) ** np.linspace(-1, 1, 61)).tolist():
        tempo, total, time, lengths = ratio * (about or USUAL_TEMPO), len(presses) * log2(ratio) ** 2, start, []
        for press, after in zip(presses, [*presses[1:], None], strict=True):
            if press.length:
                cost, length = 0.0, press.length
            elif after and not after.length:
                cost, length = _nearest((after.down - press.down) * tempo / 60, time, beat)
            else:  # When a key comes up says little.
                cost, length = 0, _nearest(max((press.up - press.down) * tempo / 55, 1), time, beat)[1]
            total, time = total + cost, time + length
            lengths.append(length)
        yield total, tempo, lengths


def _nearest(quarters: float, time: float, beat: float) -> tuple[float, float]:
    """The cost and the length of the likeliest note that was played for so long."""

    def cost(length: float) -> float:
        is_syncopated = time % min(beat, length) > 0 and (time + length) % beat > 0
        error = log(min(quarters, max(LENGTHS)) / length) / UNEVENNESS
        return error**2 / 2 + LENGTHS[length] + OFF_BEAT * is_syncopated

    return min((cost(length), length) for length in LENGTHS)
