"""A piece of music, exactly.

Times are fractions of a quarter note. Time 0 is always a barline: a pickup is padded with silence to a whole bar,
which is numbered 0. Voices run from the top down. Pitches are MIDI numbers, as they sound.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import count, takewhile
from typing import NamedTuple

from fugue.errors import FugueError

MAX_VOICES = 6
MAX_BARS = 2000
LETTERS_BY_FIFTHS = "FCGDAEB"


class Note(NamedTuple):
    start: Fraction
    length: Fraction
    pitch: int
    alter: int | None = None  # Sharps (+) or flats (-) as written; None leaves the spelling to the writer.
    fermata: bool = False
    new: bool = False  # Written by a model.
    locked: bool = False  # Kept by every rewrite.

    @property
    def end(self) -> Fraction:
        return self.start + self.length


class Key(NamedTuple):
    sharps: int = 0  # Of the signature; flats are negative.
    minor: bool = False

    @classmethod
    def on(cls, tonic: int, minor: bool = False) -> Key:
        """The key on this pitch class that has the simplest signature."""
        sharps = (7 * (tonic + 3 * minor)) % 12
        return cls(sharps - 12 if sharps > 6 - minor else sharps, minor)

    @classmethod
    def parse(cls, text: str) -> Key:
        """Read "G major", "bb minor", "F sharp minor" or "Ebm"."""
        found = re.fullmatch(r"([a-g])[ -]*(#|♯|sharp|b|♭|flat)? *(major|maj|minor|min|m)?", text.strip().lower())
        if not found:
            raise FugueError(f'{text!r} is not a key; write it like "G major" or "Bb minor"')
        letter, accidental, mode = found.groups()
        minor = mode in ("minor", "min", "m")
        alter = 0 if accidental is None else 1 if accidental in ("#", "♯", "sharp") else -1
        key = cls(LETTERS_BY_FIFTHS.index(letter.upper()) - 1 + 7 * alter - 3 * minor, minor)
        return key if abs(key.sharps) <= 7 else cls.on(key.tonic, minor)

    @property
    def tonic(self) -> int:
        return (7 * self.sharps - 3 * self.minor) % 12

    def __str__(self) -> str:
        alter, letter = divmod(self.sharps + 3 * self.minor + 1, 7)
        return f"{LETTERS_BY_FIFTHS[letter]}{'#' * alter}{'b' * -alter} {'minor' if self.minor else 'major'}"


class Metre(NamedTuple):
    """A time signature, and the barline from which it holds."""

    numerator: int = 4
    denominator: int = 4
    start: Fraction = Fraction(0)

    @property
    def bar(self) -> Fraction:
        return Fraction(4 * self.numerator, self.denominator)

    @property
    def beat(self) -> Fraction:
        """Dotted in compound time, and in 3/8."""
        compound = self.numerator % 3 == 0 and (self.numerator > 3 or self.denominator >= 8)
        return Fraction(12 if compound else 4, self.denominator)

    def __str__(self) -> str:
        return f"{self.numerator}/{self.denominator}"


class Tempo(NamedTuple):
    quarters_per_minute: float = 100.0
    start: Fraction = Fraction(0)


class Bar(NamedTuple):
    number: int
    start: Fraction
    end: Fraction
    metre: Metre


@dataclass(frozen=True, repr=False)
class Score:
    """Each voice holds its notes in order of start, and may hold chords."""

    voices: tuple[tuple[Note, ...], ...]
    key: Key = Key()
    metres: tuple[Metre, ...] = (Metre(),)
    tempos: tuple[Tempo, ...] = (Tempo(),)
    pickup: Fraction = Fraction(0)  # The length of the upbeat that ends bar 0, if there is one.
    title: str = ""
    remarks: tuple[str, ...] = ()  # What the reader guessed or left out, in words for the user.

    def __repr__(self) -> str:
        notes = sum(map(len, self.voices))
        return f"<Score {self.title!r}: {len(self.voices)} voices, {notes} notes, {self.key}, {self.metres[0]}>"

    @property
    def notes(self) -> Iterator[Note]:
        return (note for voice in self.voices for note in voice)

    @cached_property
    def end(self) -> Fraction:
        return max(self.notes, key=_rough_end).end if any(self.voices) else Fraction(0)

    @cached_property
    def bars(self) -> tuple[Bar, ...]:
        """Every bar up to the last note."""
        return tuple(self.bars_until(self.end))

    def bars_until(self, time: Fraction) -> Iterator[Bar]:
        """The bars that start before `time`; the last metre goes on for ever."""
        return takewhile(lambda bar: bar.start < time, self._endless_bars())

    def bar(self, number: int) -> Bar:
        """The bar with this number, which may lie beyond the last note."""
        first = 0 if self.pickup else 1
        if not first <= number <= 2 * MAX_BARS:
            raise FugueError(f"there is no bar {number}")
        if number - first < len(self.bars):
            return self.bars[number - first]
        return next(bar for bar in self._endless_bars() if bar.number == number)

    def bar_at(self, time: Fraction) -> Bar:
        if self.bars and time < self.bars[-1].end:
            return self.bars[bisect_right(self.bars, time, key=lambda bar: bar.start) - 1]
        return next(bar for bar in self._endless_bars() if time < bar.end)

    def _endless_bars(self) -> Iterator[Bar]:
        start, metre, coming = Fraction(0), self.metres[0], list(self.metres[:0:-1])
        for number in count(0 if self.pickup else 1):
            while coming and coming[-1].start <= start:
                metre = coming.pop()
            end = min(start + metre.bar, coming[-1].start) if coming else start + metre.bar
            yield Bar(number, start, end, metre)
            start = end

    def with_voices(self, voices: Iterable[Iterable[Note]]) -> Score:
        """The same piece with other notes, which may come in any order."""
        return replace(self, voices=tuple(tuple(sorted(voice, key=_in_time)) for voice in voices))

    def before(self, time: Fraction) -> Score:
        """The notes struck before `time`, each of them whole."""
        return replace(self, voices=tuple(tuple(n for n in voice if n.start < time) for voice in self.voices))


def _rough_end(note: Note) -> float:
    return note.start.numerator / note.start.denominator + note.length.numerator / note.length.denominator


def _in_time(note: Note) -> tuple[float, int]:
    return note.start.numerator / note.start.denominator, note.pitch  # Floats compare many times faster than fractions.
