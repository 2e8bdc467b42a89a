"""Words and their notes. Apart from the notes, words are a list of syllables, each with the time when it is sung."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from fractions import Fraction

from fugue.score import Note, Syllable

Sung = tuple[Fraction, Syllable]


def sung(notes: Iterable[Note]) -> list[Sung]:
    """In order of time, and then of verse."""
    timed = [(note.start + each.delay, each._replace(delay=Fraction(0))) for note in notes for each in note.words]
    return sorted(timed, key=lambda pair: (pair[0], pair[1].verse))


def with_words(notes: Sequence[Note], words: Iterable[Sung]) -> list[Note]:
    """Give each syllable to the note last struck by its time; in a rest, to the next. The notes are one voice's."""
    notes, starts = list(notes), [note.start for note in notes]
    struck = {start.as_integer_ratio(): index for index, start in enumerate(starts)}
    for time, syllable in words if notes else ():
        if (index := struck.get(time.as_integer_ratio())) is not None:
            notes[index] = notes[index]._replace(words=joined(notes[index].words, [syllable]))
            continue
        index = bisect_right(starts, time) - 1
        if index < 0 or (notes[index].end <= time and index + 1 < len(notes)):
            index = bisect_right(starts, starts[index + 1]) - 1
        note = notes[index]
        delay = time - note.start if note.start < time < note.end else Fraction(0)
        notes[index] = note._replace(words=joined(note.words, [syllable._replace(delay=delay)]))
    return notes


def joined(words: Iterable[Syllable], more: Iterable[Syllable]) -> tuple[Syllable, ...]:
    """One note's syllables. Those of one verse that fall together are run into one."""
    found: dict[tuple[Fraction | int, int], Syllable] = {}
    for syllable in (*words, *more):
        place = syllable.delay or 0, syllable.verse
        if before := found.get(place):
            syllable = syllable._replace(text=before.text + " " * (not before.hyphen) + syllable.text)
        found[place] = syllable
    return tuple(found[place] for place in sorted(found))


def verses(notes: Iterable[Note]) -> dict[int, str]:
    """The text of each verse that these notes sing."""
    parts: dict[int, list[str]] = {}
    for _, syllable in sung(notes):
        parts.setdefault(syllable.verse, []).append(syllable.text + " " * (not syllable.hyphen))
    return {verse: "".join(parts[verse]).strip() for verse in sorted(parts)}
