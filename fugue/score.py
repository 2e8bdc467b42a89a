"""A piece of music, exactly.

Times are fractions of a quarter note. Time 0 is always a barline: a pickup is padded with silence to a whole bar,
which is numbered 0. Voices run from the top down. Pitches are MIDI numbers, as they sound.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import count, islice, takewhile
from typing import NamedTuple

from fugue.errors import FugueError

MAX_VOICES = 6
MAX_BARS = 2000
MAX_QUARTERS = 16_000  # 64,000 sixteenths, where Contrapunctus XIV has 3,824.
LETTERS_BY_FIFTHS = "FCGDAEB"
# How many more sharps each mode has than the major key on its tonic.
MODES = {"lydian": 1, "major": 0, "mixolydian": -1, "dorian": -2, "minor": -3, "phrygian": -4, "locrian": -5}
USUAL_NAMES = {
    1: ("Melody",),
    2: ("Upper voice", "Lower voice"),
    3: ("Upper voice", "Middle voice", "Lower voice"),
    4: ("Soprano", "Alto", "Tenor", "Bass"),
    5: ("Soprano I", "Soprano II", "Alto", "Tenor", "Bass"),
    6: ("Soprano I", "Soprano II", "Alto", "Tenor I", "Tenor II", "Bass"),
}


class Syllable(NamedTuple):
    """It is sung from its note on. Later notes without a syllable of this verse are a melisma, or have no words."""

    text: str
    verse: int = 1
    hyphen: bool = False  # Its word goes on.
    held: bool = False  # It ends a word, and a line shows that it is held over the next notes.
    delay: Fraction = Fraction(0)  # Into its note, where one verse sings two syllables and the others tie them.


class Note(NamedTuple):
    start: Fraction
    length: Fraction
    pitch: int
    alter: int | None = None  # Sharps (+) or flats (-) as written; None leaves the spelling to the writer.
    fermata: bool = False
    new: bool = False  # Written by a model.
    locked: bool = False  # Kept by every rewrite.
    words: tuple[Syllable, ...] = ()  # In order of delay, and then of verse.

    @property
    def end(self) -> Fraction:
        return self.start + self.length

    def at(self, start: Fraction) -> Note:
        """Several times as quick as `_replace`."""
        return tuple.__new__(Note, (start,) + self[1:])


class Key(NamedTuple):
    """A church mode is the major or minor key with its tonic and its third, and a name: D dorian has one flat here."""

    sharps: int = 0  # Of the major or minor key; flats are negative.
    minor: bool = False
    mode: str = ""  # A church mode's name in `MODES`.

    @classmethod
    def on(cls, tonic: int, minor: bool = False, mode: str = "") -> Key:
        """The key on this pitch class that has the simplest signature."""
        sharps = (7 * (tonic + 3 * minor)) % 12
        return cls(sharps - 12 if sharps > 6 - minor else sharps, minor, mode)

    @classmethod
    def with_signature(cls, signature: int, mode: str) -> Key:
        """The key in one of `MODES` that is written with so many sharps, or else its enharmonic twin."""
        minor = MODES[mode] < -1
        key = cls(signature - MODES[mode] - 3 * minor, minor, "" if mode in ("major", "minor") else mode)
        return key if max(abs(key.sharps), abs(signature)) <= 7 else cls.on(key.tonic, minor, key.mode)

    @classmethod
    def parse(cls, text: str) -> Key:
        """Read "G major", "bb minor", "F sharp minor", "Ebm", "D dorian" or "Amix"."""
        found = re.fullmatch(r"([a-g])[ -]*(#|♯|sharp|b|♭|flat)?[ -]*([a-z]*)", text.strip().lower())
        if not found or not (mode := mode_named(found[3])):
            raise FugueError(f'{text!r} is not a key; write it like "G major", "Bb minor" or "D dorian"')
        letter, accidental = found[1], found[2]
        alter = 0 if accidental is None else 1 if accidental in ("#", "♯", "sharp") else -1
        return cls.with_signature(LETTERS_BY_FIFTHS.index(letter.upper()) - 1 + 7 * alter + MODES[mode], mode)

    @property
    def tonic(self) -> int:
        return (7 * self.sharps - 3 * self.minor) % 12

    @property
    def scale(self) -> str:
        """Its name in `MODES`."""
        return self.mode or ("minor" if self.minor else "major")

    @property
    def signature(self) -> int:
        """The sharps that it is written with."""
        return self.sharps + 3 * self.minor + MODES[self.scale]

    @property
    def tonal(self) -> Key:
        """The major or minor key with its tonic and its third."""
        return Key(self.sharps, self.minor)

    def __str__(self) -> str:
        return f"{place_name(self.sharps + 3 * self.minor)} {self.scale}"


def mode_named(word: str) -> str | None:
    """The name in `MODES` of "", "m", "Dor", "aeolian" and the like."""
    names = {name: name for name in MODES} | {"ionian": "major", "aeolian": "minor"}
    word = {"": "major", "m": "minor"}.get(word.lower(), word.lower())
    return next((mode for name, mode in names.items() if len(word) > 2 and name.startswith(word)), None)


def place_name(place: int) -> str:
    """Of a place on the line of fifths: C is 0, G is 1, Bb is -2."""
    alter, letter = divmod(place + 1, 7)
    return f"{LETTERS_BY_FIFTHS[letter]}{'#' * alter}{'b' * -alter}"


class Metre(NamedTuple):
    """A time signature, and the barline from which it holds."""

    numerator: int = 4
    denominator: int = 4
    start: Fraction = Fraction(0)

    @property
    def is_usable(self) -> bool:
        """It can be written down, and its bar lasts at most eight semibreves."""
        return self.denominator in (1, 2, 4, 8, 16, 32, 64) and 0 < self.numerator <= min(64, 8 * self.denominator)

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


class ChordSymbol(NamedTuple):
    """As over a lead sheet: F#m7/A has the root "F#", the quality "m7" and the bass "A". N.C. has no root."""

    start: Fraction
    root: str
    quality: str = ""
    bass: str = ""

    def __str__(self) -> str:
        return f"{self.root}{self.quality}{'/' * bool(self.bass)}{self.bass}" if self.root else "N.C."


class Figures(NamedTuple):
    """Under the bass, top first: "6", "#4", "b7", "n" (a natural third), "6+" (a stroke raises it), "_" (held on)."""

    start: Fraction
    stack: tuple[str, ...]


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
    names: tuple[str, ...] = ()  # Of the voices, as the file gives them; "" for one that it does not name.
    composer: str = ""  # This and the next three may have several lines.
    lyricist: str = ""
    rights: str = ""
    stanzas: tuple[str, ...] = ()  # Verses printed below the music.
    chords: tuple[ChordSymbol, ...] = ()  # In order of start, as are the figures.
    figures: tuple[Figures, ...] = ()
    subjects: tuple[tuple[Note, ...], ...] = ()  # Those that a fugue was written on. Without any, they are sought.

    def __repr__(self) -> str:
        notes = sum(map(len, self.voices))
        return f"<Score {self.title!r}: {len(self.voices)} voices, {notes} notes, {self.key}, {self.metres[0]}>"

    @property
    def notes(self) -> Iterator[Note]:
        return (note for voice in self.voices for note in voice)

    @property
    def voice_names(self) -> tuple[str, ...]:
        """The file's own, or else the usual ones."""
        usual = usual_names(len(self.voices))
        given = self.names if len(self.names) == len(usual) else usual
        return tuple(name or other for name, other in zip(given, usual, strict=True))

    @cached_property
    def end(self) -> Fraction:
        return max(self.notes, key=_rough_end).end if any(self.voices) else Fraction(0)

    @cached_property
    def bars(self) -> tuple[Bar, ...]:
        """Every bar up to the last note."""
        return bars_of(self.metres, bool(self.pickup), self.end)

    def bars_until(self, time: Fraction) -> Iterator[Bar]:
        """The bars that start before `time`; the last metre goes on for ever."""
        return takewhile(lambda bar: bar.start < time, _endless_bars(self.metres, bool(self.pickup)))

    def bar(self, number: int) -> Bar:
        """The bar with this number, which may lie beyond the last note."""
        first = 0 if self.pickup else 1
        if not first <= number <= 2 * MAX_BARS:
            raise FugueError(f"there is no bar {number}")
        if number - first < len(self.bars):
            return self.bars[number - first]
        return next(islice(_endless_bars(self.metres, bool(self.pickup)), number - first, None))

    def bar_at(self, time: Fraction) -> Bar:
        if (index := bisect_right(self._bar_ends, float(time))) < len(self.bars):
            return self.bars[index]
        return next(bar for bar in _endless_bars(self.metres, bool(self.pickup)) if time < bar.end)

    @cached_property
    def _bar_ends(self) -> list[float]:
        return [float(bar.end) for bar in self.bars]

    def with_voices(self, voices: Iterable[Iterable[Note]]) -> Score:
        """The same piece with other notes, which may come in any order."""
        return replace(self, voices=tuple(map(in_time, voices)))

    def before(self, time: Fraction) -> Score:
        """The notes struck before `time`, each of them whole, with their chord symbols and figures."""
        voices = tuple(tuple(note for note in voice if note.start < time) for voice in self.voices)
        chords = tuple(chord for chord in self.chords if chord.start < time)
        return replace(self, voices=voices, chords=chords, figures=tuple(f for f in self.figures if f.start < time))


@lru_cache(maxsize=8)
def bars_of(metres: tuple[Metre, ...], has_pickup: bool, end: Fraction) -> tuple[Bar, ...]:
    """Those that start before `end`. The takes of one piece share them."""
    return tuple(takewhile(lambda bar: bar.start < end, _endless_bars(metres, has_pickup)))


def _endless_bars(metres: tuple[Metre, ...], has_pickup: bool) -> Iterator[Bar]:
    start, metre, length, coming = Fraction(0), metres[0], metres[0].bar, list(metres[:0:-1])
    for number in count(0 if has_pickup else 1):
        while coming and coming[-1].start <= start:
            metre = coming.pop()
            length = metre.bar
        end = min(start + length, coming[-1].start) if coming else start + length
        yield Bar(number, start, end, metre)
        start = end


def usual_names(voices: int) -> tuple[str, ...]:
    return USUAL_NAMES.get(voices) or tuple(f"Voice {number + 1}" for number in range(voices))


def in_time(notes: Iterable[Note]) -> tuple[Note, ...]:
    return tuple(sorted(notes, key=_in_time))


def rough_times(notes: Sequence[Note]) -> tuple[list[float], list[float]]:
    """Starts and lengths, several times sooner than `float` gives them."""
    starts = [top / bottom for note in notes for top, bottom in [note.start.as_integer_ratio()]]
    return starts, [top / bottom for note in notes for top, bottom in [note.length.as_integer_ratio()]]


def _rough_end(note: Note) -> float:
    return note.start.numerator / note.start.denominator + note.length.numerator / note.length.denominator


def _in_time(note: Note) -> tuple[float, int]:
    top, bottom = note.start.as_integer_ratio()
    return top / bottom, note.pitch  # Floats compare many times faster than fractions.
