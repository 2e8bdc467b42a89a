"""Words as singers read them: printed once where they are shared, with a slur over each melisma."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from fugue.formats.staves import Part, has_words
from fugue.score import Note, Score, Syllable
from fugue.words import sung, verses, with_words

IN_STEP = 0.85  # A voice without words sings another's if it has a note for this share of the syllables.
LONGEST_UNMARKED = 8  # Quarter notes of a melisma that neither a hyphen nor a line announces.


class Slur(NamedTuple):
    first: int  # Indices in the voice.
    last: int
    is_dashed: bool  # Some verse has a syllable under it.


def singing(score: Score, voice: int) -> Sequence[Note]:
    """The voice's notes, with the tune's words if it has none and keeps in step with them, as in a hymnal."""
    notes = score.voices[voice]
    tune = next((each for each in score.voices if any(note.words for note in each)), None)
    if tune is None or any(note.words for note in notes):
        return notes
    syllables, starts = sung(tune), {note.start for note in notes}
    is_in_step = sum(time in starts for time, _ in syllables) >= IN_STEP * len(syllables)
    return with_words(notes, syllables) if is_in_step else notes


def for_the_page(score: Score, parts: Sequence[Part]) -> Score:
    """A voice's words go under those of the voices above it on its staff, or not at all if the same.

    Where voices share staves, the lower staff reads the words between them, unless its own are others.
    """
    if not has_words(score):
        return score
    voices, staves = list(score.voices), [staff.voices for part in parts for staff in part.staves]
    shown: list[dict[int, str]] = []
    for above, staff in zip([(), *staves], staves, strict=False):
        shown, lines = shown if len(above) > 1 else [], 0
        for voice in staff:
            own = verses(voices[voice])
            is_new = bool(own) and own not in shown
            voices[voice] = tuple(note._replace(words=_lowered(note, lines) * is_new) for note in voices[voice])
            if is_new:
                shown, lines = [*shown, own], lines + max(own)
    return replace(score, voices=tuple(voices))


def melismas(notes: Sequence[Note]) -> list[Slur]:
    """Those of every verse, without overlaps."""
    numbers = {syllable.verse for note in notes for syllable in note.words}
    by_verse = [set(_melismas(notes, verse)) for verse in numbers]
    slurs: list[Slur] = []
    for first, last in sorted(set().union(*by_verse), key=lambda span: (span[0], -span[1])):
        if not slurs or first > slurs[-1].last:
            slurs.append(Slur(first, last, any(note.words for note in notes[first + 1 : last + 1])))
    return slurs


def _melismas(notes: Sequence[Note], verse: int) -> Iterator[tuple[int, int]]:
    """From a syllable to the next or to a rest. A verse that stops early, as before a refrain, makes none."""
    syllables = {index: each for index, note in enumerate(notes) for each in note.words if each.verse == verse}
    worded = [index for index, note in enumerate(notes) if note.words]
    for first, following in zip(syllables, [*list(syllables)[1:], len(notes)], strict=True):
        last, syllable = first, syllables[first]
        while last + 1 < following and notes[last + 1].start == notes[last].end and not notes[last].fermata:
            last += 1
        others = worded[bisect_left(worded, first + 1) : bisect_left(worded, last + 1)]
        if len(others) > 2 or (others and following == len(notes)):
            last = others[0] - 1
        is_short = notes[last].start - notes[first].start <= LONGEST_UNMARKED
        if last > first and (is_short or syllable.hyphen or syllable.held):
            yield first, last


def _lowered(note: Note, lines: int) -> tuple[Syllable, ...]:
    return tuple(syllable._replace(verse=syllable.verse + lines) for syllable in note.words)
