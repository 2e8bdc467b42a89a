"""Ranges of bars. A range is a pair of the piece's own bar numbers, both included."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from fugue.errors import FugueError
from fugue.score import Bar, Note, Score
from fugue.words import sung, with_words


def all_bars(score: Score) -> tuple[int, int]:
    first = 0 if score.pickup else 1
    return first, score.bars[-1].number if score.bars else first


def new_bars(score: Score) -> tuple[int, int] | None:
    """The bars that hold new notes."""
    new = [note for note in score.notes if note.new]
    if not new:
        return None
    start, end = min(note.start for note in new), max(note.end for note in new)
    return score.bar_at(start).number, next(bar.number for bar in score.bars if bar.end >= end)


def bars_between(score: Score, bars: tuple[int, int] | None) -> list[Bar]:
    """The last may lie beyond the last note."""
    first, last = bars or all_bars(score)
    if first > last:
        raise FugueError(f"bar {first} comes after bar {last}")
    start = score.bar(first).start
    return [bar for bar in score.bars_until(score.bar(last).end) if bar.start >= start]


def check_bars(score: Score, bars: tuple[int, int]) -> tuple[int, int]:
    first, last = all_bars(score)
    if not first <= bars[0] <= bars[1] <= last:
        raise FugueError(f"there are no bars {bars[0]} to {bars[1]}: the piece has bars {first} to {last}")
    return bars


def excerpt(score: Score, bars: tuple[int, int]) -> Score:
    """These bars as a piece of their own. Notes that cross its ends are cut there."""
    chosen = bars_between(score, check_bars(score, bars))
    start, end = chosen[0].start, chosen[-1].end
    pickup = Fraction(0) if start else score.pickup
    voices = (_cut(voice, start, end) for voice in score.voices)
    return replace(score, pickup=pickup, **_moved(score.before(end), -start)).with_voices(voices)


def delayed(score: Score, delay: Fraction, **changes: Any) -> Score:
    """`changes` are other fields to replace."""
    more, parts = delay.as_integer_ratio()
    starts = [[note.start.as_integer_ratio() for note in voice] for voice in score.voices]
    later = {(a, b): Fraction(a * parts + more * b, b * parts) for a, b in set().union(*starts)}  # Voices share onsets.
    voices = (
        tuple(map(Note.at, voice, map(later.__getitem__, own))) for voice, own in zip(score.voices, starts, strict=True)
    )
    return replace(score, voices=tuple(voices), **_moved(score, delay) | changes)


def _cut(voice: tuple[Note, ...], start: Fraction, end: Fraction) -> list[Note]:
    inside = [note for note in voice if note.start < end and note.end > start]
    notes = [
        note._replace(
            start=max(note.start, start) - start, length=min(note.end, end) - max(note.start, start), words=()
        )
        for note in inside
    ]
    return with_words(notes, [(time - start, syllable) for time, syllable in sung(inside) if start <= time < end])


def _moved(score: Score, delay: Fraction) -> dict[str, Any]:
    """Its marks, later by `delay`. The metre and tempo that hold at the new time 0 start there."""

    def marks(events: tuple) -> tuple:
        return tuple(event._replace(start=event.start + delay) for event in events if event.start + delay >= 0)

    def shift(events: tuple) -> tuple:
        later = [event._replace(start=event.start + delay) for event in events[1:] if event.start + delay > 0]
        return (events[len(events) - len(later) - 1]._replace(start=Fraction(0)), *later)

    return {
        "chords": marks(score.chords),
        "figures": marks(score.figures),
        "metres": shift(score.metres),
        "tempos": shift(score.tempos),
    }
