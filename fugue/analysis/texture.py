"""A score as a teacher reads it: along each voice, and down each moment at which a note is struck.

Times are whole ticks. Of a chord within one voice the top note is read; in the bass, the lowest.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np

from fugue.analysis.analyst import QUALITIES, Analysis, analyse
from fugue.grid import Grid, note_spans
from fugue.score import Key, Note, Score, place_name, rough_times
from fugue.theory.intervals import OCTAVE, is_clash
from fugue.theory.keys import numbered_key
from fugue.theory.metre import OFF_PULSE
from fugue.theory.numerals import Chord, degree_place, tonic_place

CROTCHET = 20160  # Ticks.
CLASHES = frozenset(size for size in range(OCTAVE) if is_clash(size))

Spelled = tuple[int, int]  # A pitch, and its place on the line of fifths.


@dataclass(slots=True, eq=False, repr=False)
class Tone:
    """A note among its neighbours, which a rest of more than a beat cuts off."""

    voice: int
    index: int
    start: int
    end: int
    pitch: int
    fermata: bool
    place: int = 0  # On the line of fifths.
    moment: Moment = field(init=False)  # At which it is struck.
    before: Tone | None = None
    after: Tone | None = None

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def name(self) -> str:
        return note_name(self.pitch, self.place)

    @property
    def arrival(self) -> int | None:
        """The semitones by which it is reached."""
        return self.pitch - self.before.pitch if self.before else None

    @property
    def departure(self) -> int | None:
        return self.after.pitch - self.pitch if self.after else None

    def steps_above(self, other: Tone) -> int:
        """As written: 1 for any second, -4 for a fifth below."""
        return (7 * (self.pitch - other.pitch) - (self.place - other.place)) // OCTAVE

    def clashes_with(self, other: Tone) -> bool:
        return (self.pitch - other.pitch) % OCTAVE in CLASHES

    def onward(self) -> Iterator[Tone]:
        """The notes that follow it."""
        tone = self.after
        while tone:
            yield tone
            tone = tone.after


@dataclass(slots=True, eq=False, repr=False)
class Moment:
    """From one stroke to the next."""

    time: int
    position: int  # Since the barline.
    bar: int  # The length of one, as are `beat` and `pulse`.
    beat: int
    pulse: int
    stress: int
    key: Key
    chord: Chord
    voices: list[Tone | None]
    tones: list[Tone] = field(default_factory=list)  # Those that sound, top voice first.
    before: Moment | None = None
    after: Moment | None = None

    @property
    def bass(self) -> Tone:
        """The lowest note, whichever voice has it."""
        lowest = self.tones[-1]
        for tone in self.tones:
            if tone.pitch < lowest.pitch:
                lowest = tone
        return lowest

    @property
    def on_beat(self) -> bool:
        return self.position % self.beat == 0

    @property
    def opens_phrase(self) -> bool:
        """It is the first, or comes after a fermata or a rest in all voices."""
        if self.before is None:
            return True
        paused = [tone.end for tone in self.before.tones if tone.fermata]
        return max(paused) <= self.time if paused else all(tone.end < self.time for tone in self.before.tones)

    @property
    def closes_phrase(self) -> bool:
        return self.after is None or self.after.opens_phrase

    @property
    def is_pause(self) -> bool:
        """It is the last under a fermata."""
        return self.closes_phrase and any(tone.fermata for tone in self.tones)

    @property
    def is_struck(self) -> bool:
        """By all its voices."""
        return all(tone.start == self.time for tone in self.tones)

    @property
    def is_unison(self) -> bool:
        """Or in octaves."""
        return len(self.classes) == 1

    @property
    def end(self) -> int:
        return self.after.time if self.after else max(tone.end for tone in self.tones)

    @property
    def classes(self) -> set[int]:
        return {tone.pitch % OCTAVE for tone in self.tones}

    def in_chord(self, tone: Tone) -> bool:
        return (tone.pitch - self.key.tonic) % OCTAVE in _tones(self.chord)

    def spell(self, pitch: int) -> int:
        """The place of a pitch, as the chord or else the key would have it."""
        degree, tones = (pitch - self.key.tonic) % OCTAVE, _tones(self.chord)
        place = self.chord.places[tones.index(degree)] if degree in tones else None
        return tonic_place(self.key) + (degree_place(degree, -3 - 2 * self.key.minor) if place is None else place)


@dataclass(frozen=True, eq=False, repr=False)
class Texture:
    score: Score
    grid: Grid
    analysis: Analysis
    lines: list[list[Tone]]
    moments: list[Moment]

    @classmethod
    def of(cls, score: Score) -> Texture:
        grid, last = Grid.of(score), len(score.voices) - 1
        lines = [_line(notes, voice, 0 < voice == last) for voice, notes in enumerate(score.voices)]
        analysis = analyse(grid, pauses_of(score, grid))
        moments = _moments(lines, grid, analysis)
        for tone in (tone for line in lines for tone in line):
            tone.place = _place(score.voices[tone.voice][tone.index], tone.moment)
        return cls(score, grid, analysis, lines, moments)

    def varied(self, tones: Iterable[Tone], changes: Mapping[Tone, Spelled]) -> Texture:
        """Only these notes, in order, and some at another pitch. The score and its analysis stay as they were."""
        lines: list[list[Tone]] = [[] for _ in self.lines]
        for tone in tones:
            pitch, place = changes.get(tone, (tone.pitch, tone.place))
            lines[tone.voice].append(Tone(tone.voice, tone.index, tone.start, tone.end, pitch, tone.fermata, place))
        return Texture(self.score, self.grid, self.analysis, lines, _moments(lines, self.grid, self.analysis))

    def at(self, time: int) -> Moment:
        """The last moment by this time, or else the first."""
        return self.moments[max(bisect_right(self.moments, time, key=lambda moment: moment.time) - 1, 0)]

    def between(self, start: int, end: int) -> list[Moment]:
        first, stop = (bisect_left(self.moments, time, key=lambda moment: moment.time) for time in (start, end))
        return self.moments[first:stop]


def pauses_of(score: Score, grid: Grid) -> np.ndarray:
    """Whether a fermata is over each step."""
    pauses = np.zeros(len(grid), bool)
    for first, stop in note_spans(tuple(note for note in score.notes if note.fermata), grid.step):
        pauses[first:stop] = True
    return pauses


def note_name(pitch: int, place: int) -> str:
    return f"{place_name(place)}{(pitch - (place + 1) // 7) // OCTAVE - 1}"


def quarters(ticks: int) -> Fraction:
    return Fraction(ticks, CROTCHET)


def _line(notes: Sequence[Note], voice: int, is_bass: bool) -> list[Tone]:
    line: list[Tone] = []
    for index, (note, start, length) in enumerate(zip(notes, *rough_times(notes), strict=True)):
        first = round(start * CROTCHET)
        tone = Tone(voice, index, first, max(round((start + length) * CROTCHET), first + 1), note.pitch, note.fermata)
        if line and line[-1].start == first:
            line[-1] = line[-1] if (line[-1].pitch < tone.pitch) == is_bass else tone
            continue
        if line:
            line[-1].end = min(line[-1].end, first)
        line.append(tone)
    return line


def _moments(lines: list[list[Tone]], grid: Grid, analysis: Analysis) -> list[Moment]:
    times = sorted({tone.start for line in lines for tone in line})
    step = int(grid.step * CROTCHET)
    steps, inside = np.divmod(np.array(times, int), step)
    steps = steps.clip(max=len(grid) - 1)
    columns = (
        grid.position[steps].astype(int) * step + inside,
        grid.bar[steps].astype(int) * step,
        grid.beat[steps].astype(int) * step,
        grid.pulse[steps].astype(int) * step,
        np.where(inside, OFF_PULSE, grid.stress[steps]),
    )
    metres = zip(*(column.tolist() for column in columns), strict=True)
    harmonies = [_harmony(grid.key, *row) for row in np.stack(analysis, axis=1)[steps].tolist()]
    moments = [
        Moment(time, position, bar, beat, pulse, stress, key, chord, [None] * len(lines))
        for time, (position, bar, beat, pulse, stress), (key, chord) in zip(times, metres, harmonies, strict=True)
    ]
    for tone in (tone for line in lines for tone in line):
        sounding = moments[bisect_left(times, tone.start) : bisect_left(times, tone.end)]
        tone.moment = sounding[0]
        for moment in sounding:
            moment.voices[tone.voice] = tone
            moment.tones.append(tone)
    for moment, later in pairwise(moments):
        moment.after, later.before = later, moment
    for tone, following in (pair for line in lines for pair in pairwise(line)):
        if following.start - tone.end <= tone.moment.beat:
            tone.after, following.before = following, tone
    return moments


@cache
def local_key(number: int, home: Key) -> Key:
    """Spelled as near to home as it can be."""
    key = numbered_key(number)
    spellings = [sharps for sharps in range(-7, 8) if (sharps - key.sharps) % OCTAVE == 0]
    return Key(min(spellings, key=lambda sharps: abs(sharps - home.sharps)), key.minor)


@cache
def _tones(chord: Chord) -> tuple[int, ...]:
    return chord.tones


def _place(note: Note, moment: Moment) -> int:
    if note.alter is not None and (place := degree_place(note.pitch, 7 * note.alter - 1)) < 7 * note.alter + 6:
        return place
    return moment.spell(note.pitch)


@cache
def _harmony(home: Key, key: int, root: int, quality: int, inversion: int) -> tuple[Key, Chord]:
    return local_key(key, home), Chord((root - key) % OCTAVE, QUALITIES[quality], key >= OCTAVE, inversion)
