"""What an analyst writes on a score: its chords, its cadences, and the notes that belong to no chord."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from fugue.analysis.closes import CadenceLabel, name_cadences
from fugue.analysis.embellishments import ABBREVIATIONS, SUSPENSION, embellishment
from fugue.analysis.texture import Moment, Texture, Tone, quarters
from fugue.score import ChordSymbol, Key, Score
from fugue.theory.numerals import Chord


class ChordLabel(NamedTuple):
    """It holds until the next."""

    onset: Fraction
    key: Key
    numeral: str  # In RomanText, such as "V6/5/V" or "viiø7".
    figures: tuple[str, ...]  # As in `Figures.stack`; empty for a plain triad.
    symbol: ChordSymbol
    chord: Chord


class NonChordNote(NamedTuple):
    onset: Fraction  # From when it is outside the chord, which for a suspension is after it is struck.
    voice: int
    note: int  # Its index in the voice.
    kind: str
    label: str  # Short enough for a score: "p", "n", or "4–3" for a suspension.


class Annotations(NamedTuple):
    """Each in order of time."""

    chords: list[ChordLabel]
    cadences: list[CadenceLabel]
    non_chord_notes: list[NonChordNote]


def annotate(score: Score) -> Annotations:
    texture = Texture.of(score)
    return Annotations(list(_chords(texture)), name_cadences(texture), list(_non_chord_notes(texture)))


def _chords(texture: Texture) -> Iterator[ChordLabel]:
    for moment in texture.moments:
        key, chord, before = moment.key, moment.chord, moment.before
        if before is None or (before.key, before.chord) != (key, chord):
            onset, figures = quarters(moment.time), chord.figures(key, texture.score.key.signature)
            yield ChordLabel(onset, key, chord.numeral, figures, chord.symbol(key, onset), chord)


def _non_chord_notes(texture: Texture) -> Iterator[NonChordNote]:
    named: set[Tone] = set()
    for moment in texture.moments:
        for tone in moment.tones:
            if tone not in named and not moment.in_chord(tone):
                named.add(tone)
                kind = embellishment(tone, moment)
                label = _suspension(tone, moment) if kind == SUSPENSION else ABBREVIATIONS[kind]
                yield NonChordNote(quarters(moment.time), tone.voice, tone.index, kind, label)


def _suspension(tone: Tone, moment: Moment) -> str:
    """Its intervals above the bass; one in the bass makes a second, and then a third."""
    if tone is moment.bass:
        return "2–3"
    number = tone.steps_above(moment.bass) % 7 + 1
    return {1: ABBREVIATIONS[SUSPENSION], 2: "9–8"}.get(number, f"{number}–{number - 1}")
