"""What an edition writes by the notes: where the new music starts, the subjects' entries and the harmony."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

from fugue.formats import library
from fugue.formats.edition import NO_TEMPO, Edition
from fugue.formats.staves import Staff
from fugue.formats.symbols import accompanied
from fugue.score import Bar, Figures, Key, Score

if TYPE_CHECKING:
    from fugue.analysis.annotations import Annotations

Address = tuple[int, int]  # A voice, and the index of a note in it.
NEW_COLOUR = "#1F5FBF"
FORMS = {"inverted": " inv.", "augmented": " aug.", "diminished": " dim."}


class Text(NamedTuple):
    time: Fraction
    voice: int | None  # None stands above the top staff.
    words: str
    style: Literal["label", "aside", "direction"] = "label"  # Bold, small italic, or bold italic.


class TempoMark(NamedTuple):
    words: str
    unit: float  # In quarter notes, before any dot.
    is_dotted: bool
    per_minute: int


def tempo_mark(score: Score, bar: Bar, edition: Edition) -> TempoMark | None:
    """At the start of this bar, counted in its beats."""
    if edition.tempo_mark == NO_TEMPO:
        return None
    speed = score.tempos[max(bisect_right(score.tempos, bar.start, key=lambda tempo: tempo.start) - 1, 0)][0]
    beat = float(bar.metre.beat) if 0.5 <= bar.metre.beat <= 3 else 1.0
    is_dotted = beat in (0.75, 1.5, 3)
    return TempoMark(edition.tempo_mark, beat / 1.5 if is_dotted else beat, is_dotted, round(speed / beat))


def new_colours(score: Score) -> dict[Address, str]:
    return {(v, i): NEW_COLOUR for v, voice in enumerate(score.voices) for i, note in enumerate(voice) if note.new}


def labelled(score: Score, labels: Mapping[Address, str]) -> list[Text]:
    return [Text(score.voices[voice][index].start, voice, words) for (voice, index), words in labels.items()]


def new_labels(score: Score, staves: Sequence[Staff], since: Fraction) -> Iterator[Text]:
    """A word on each staff's first new note from this time on, which survives black and white."""
    for staff in staves:
        firsts = []
        for voice in staff.voices:
            notes = score.voices[voice]
            later = notes[bisect_left(notes, since, key=lambda note: note.start) :]
            firsts += [next((Text(note.start, voice, "New") for note in later if note.new), None)]
        yield from sorted(filter(None, firsts))[:1]


def join(score: Score) -> Iterator[Text]:
    """Where music in several voices stops and new music goes on. A harmonised tune has no such place."""
    start = min((note.start for note in score.notes if note.new), default=None)
    given = [starts for voice in score.voices if (starts := [note.start for note in voice if not note.new])]
    if start and len(given) >= min(2, len(score.voices)) and max(map(max, given)) < score.bar_at(start).end:
        is_bach = "Bach" in score.composer or score.title in map(library.title, library.names())
        last = max(start, *map(max, given))
        yield Text(last, None, "Bach’s music ends here" if is_bach else "The original ends here", "aside")


def ritardando(score: Score) -> Iterator[Text]:
    """Where the tempo starts to fall, step by step, until the end."""
    steps = list(pairwise(tempo for tempo in score.tempos if tempo.start < score.end))
    steady = (at for at, (one, other) in enumerate(steps, 1) if other.quarters_per_minute >= one.quarters_per_minute)
    if len(falling := steps[max(steady, default=0) :]) > 1:
        yield Text(falling[0][1].start, None, "rit.", "direction")


def pausing_together(score: Score) -> Score:
    """A fermata in one voice is in every voice whose note ends with it."""
    ends = {note.end for note in score.notes if note.fermata}
    if not ends:
        return score
    voices = (tuple(note._replace(fermata=note.end in ends) for note in voice) for voice in score.voices)
    return replace(score, voices=tuple(voices))


def entries(score: Score) -> Iterator[Text]:
    from fugue.analysis.subjects import find_subjects

    subjects, found = find_subjects(score, score.subjects)
    pitches = [score.voices[entry.voice][entry.notes[0]].pitch for entry in found]
    for entry, pitch in zip(found, pitches, strict=True):
        shift = pitch - pitches[0]
        is_answer = entry.form == "tonal" or (entry.form == "real" and shift % 12 == 7)
        name = f"Subject {entry.subject}" if len(subjects) > 1 else "Answer" if is_answer else "Subject"
        yield Text(entry.onset, entry.voice, name + FORMS.get(entry.form, ""))


def with_harmony(score: Score, edition: Edition) -> Score:
    """The chord symbols and figures that are asked for, after any that the score has of its own."""
    chords = _annotations(score).chords if {"symbols", "figures"} & set(edition.show) else []
    if "symbols" in edition.show:
        symbols = [chord.symbol for chord in chords]
        changes = [now for at, now in enumerate(symbols) if not at or symbols[at - 1][1:] != now[1:]]
        score = replace(score, chords=_continued(score.chords, changes))
    if "figures" in edition.show:
        figures = [Figures(chord.onset, chord.figures) for chord in chords if chord.figures]
        score = replace(score, figures=_continued(score.figures, figures))
    return score


def numerals(score: Score, since: Fraction) -> Iterator[tuple[Fraction, str]]:
    """In RomanText. The first has its key, as has each that changes it."""
    chords, key = _annotations(score).chords, None
    for chord in chords[max(bisect_right(chords, since, key=lambda chord: chord.onset) - 1, 0) :]:
        yield max(chord.onset, since), f"{_letter(chord.key)}: " * (chord.key != key) + chord.numeral
        key = chord.key


def harmony_texts(score: Score, edition: Edition) -> Iterator[Text]:
    for cadence in _annotations(score).cadences if "cadences" in edition.show else ():
        tonic = str(cadence.key).split()[0].replace("b", "♭").replace("#", "♯")
        yield Text(cadence.onset, None, f"{cadence.kind} in {tonic}{' minor' * cadence.key.minor}", "direction")
    for note in _annotations(score).non_chord_notes if "non-chord" in edition.show else ():
        yield Text(note.onset, note.voice, note.label, "aside")


@lru_cache(2)  # The screen asks for a long score a run of bars at a time.
def _annotations(score: Score) -> Annotations:
    from fugue.analysis.annotations import annotate

    return annotate(accompanied(score) if len(score.voices) == 1 and score.chords else score)


def _continued(own: tuple, found: list) -> tuple:
    return (*own, *(mark for mark in found if not own or mark.start > own[-1].start))


def _letter(key: Key) -> str:
    tonic = str(key).split()[0]
    return tonic.lower() if key.minor else tonic
