"""A subject in its other shapes: in another key or mode, answered, inverted or augmented.

A theme is a `Subject` in the home key whose times count from the barline before it, so that it keeps its place in the
bar. A degree is a number of semitones above the tonic.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Literal

import numpy as np

from fugue.analysis.subjects import Subject
from fugue.score import Key, Note, Score

Form = Literal["upright", "answer", "inverted", "augmented"]

MAJOR, MINOR = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10)
TO_MAJOR = {3: 1, 8: 1, 10: 1}
DOMINANT, SHARP_FOURTH, LEADING_NOTE = 7, 6, 11


def theme_of(name: str, notes: Sequence[Note], score: Score, longest_last_note: Fraction | None = None) -> Subject:
    """These notes of the score as a single line, its last note cut to half a bar unless told otherwise."""
    line = list({note.start: note for note in notes}.values())
    bar = score.bar_at(line[0].start)
    limits = [after.start - note.start for note, after in pairwise(line)] + [
        longest_last_note or bar.metre.beat * max(bar.metre.bar / bar.metre.beat // 2, 1)
    ]
    bare = [Note(n.start - bar.start, min(n.length, limit), n.pitch) for n, limit in zip(line, limits, strict=True)]
    return Subject(name, tuple(bare))


def at_home(theme: Subject, home: Key) -> Subject:
    """Moved back to the tonic, if it was taken from a statement in the dominant or the subdominant."""
    scale = (*MINOR, 9, 11) if home.minor else MAJOR

    def foreign(shift: int) -> float:
        return sum((note.pitch + shift - home.tonic) % 12 not in scale for note in theme.notes) + 1.5 * (shift != 0)

    return transposed(theme, min((0, 5, -5), key=foreign))


def transposed(theme: Subject, semitones: int) -> Subject:
    return theme._replace(notes=tuple(note._replace(pitch=note.pitch + semitones) for note in theme.notes))


def related_keys(home: Key) -> list[Key]:
    """The five keys next to this one, the most usual first."""
    moves = [(0, False), (1, True), (-1, True), (-1, False), (1, False)]
    if not home.minor:
        moves = [(0, True), (1, False), (-1, False), (-1, True), (1, True)]
    return [Key(home.sharps + sharps, minor) for sharps, minor in moves]


def dominant_of(key: Key) -> Key:
    return Key(key.sharps + 1, key.minor)


def span(theme: Subject) -> Fraction:
    """From its first note to the start of its last."""
    return theme.notes[-1].start - theme.notes[0].start


def shaped(theme: Subject, home: Key, key: Key, form: Form) -> tuple[Note, ...]:
    """The theme's notes from time 0, as they sound in `key`. The key of an answer is the dominant."""
    degrees = [note.pitch - home.tonic for note in theme.notes]
    fourths = _answered_at_the_fourth(degrees, theme.notes) if form == "answer" else set()
    if key.minor != home.minor:
        degrees = _in_minor(degrees) if key.minor else [degree + TO_MAJOR.get(degree % 12, 0) for degree in degrees]
    if form == "inverted":
        degrees = [120 + _mirrored(degree, key.minor) for degree in degrees]
    stretch, first = 2 if form == "augmented" else 1, theme.notes[0].start
    return tuple(
        Note((note.start - first) * stretch, note.length * stretch, key.tonic + degree - 2 * (index in fourths))
        for index, (note, degree) in enumerate(zip(theme.notes, degrees, strict=True))
    )


def changes_mode_well(theme: Subject, home: Key) -> bool:
    """A chromatic line loses its semitones in the other mode."""
    other = shaped(theme, home, Key(home.sharps, not home.minor), "upright")
    moves = [np.sign(np.diff([note.pitch for note in notes])) for notes in (theme.notes, other)]
    return bool((moves[0] == moves[1]).all())


def _mirrored(degree: int, minor: bool) -> int:
    """Tonic and dominant change places, and the third stays."""
    mirrored = DOMINANT - degree
    return mirrored + ({3: 1, 4: -1} if minor else TO_MAJOR).get(mirrored % 12, 0)


def _in_minor(degrees: list[int]) -> list[int]:
    """The seventh falls flat only on its way down to the sixth; the sixth stays sharp on its way up to the seventh."""
    moved = []
    for degree, after in zip(degrees, [*degrees[1:], degrees[-1]], strict=True):
        falling = degree % 12 == LEADING_NOTE and after == degree - 2
        rising = degree % 12 == 9 and after == degree + 2
        moved.append(degree - (degree % 12 == 4 or falling or (degree % 12 == 9 and not rising)))
    return _with_leading_notes(moved)


def _with_leading_notes(degrees: list[int]) -> list[int]:
    """In a minor key, sharpen each seventh that rises to the tonic, and each sixth that leads to such a seventh."""
    raised = list(degrees)
    for index in reversed(range(len(raised) - 1)):
        degree, rise = raised[index] % 12, raised[index + 1] - raised[index]
        raised[index] += (degree, rise) in ((10, 2), (8, 3), (10, -1))
    for index in range(1, len(raised)):  # No augmented second on the way down, either.
        raised[index - 1] -= (raised[index - 1] % 12, raised[index] - raised[index - 1]) == (LEADING_NOTE, -3)
    return raised


def _answered_at_the_fourth(degrees: list[int], notes: Sequence[Note]) -> set[int]:
    """The notes that make an answer tonal: a dominant in the subject's head, and a tail that ends in the dominant."""
    classes, fourths = [degree % 12 for degree in degrees], set()
    if DOMINANT in classes[:4]:
        index = classes.index(DOMINANT)
        if index == 0 or abs(degrees[index] - degrees[index - 1]) > 2:
            while index < len(classes) and classes[index] == DOMINANT:
                fourths.add(index)
                index += 1
    fourth_degrees = [index for index, degree in enumerate(classes) if degree in (5, SHARP_FOURTH)]
    if fourth_degrees and classes[fourth_degrees[-1]] == SHARP_FOURTH and classes[-1] in (DOMINANT, 10, LEADING_NOTE):
        after = max((index for index in fourth_degrees if classes[index] == 5), default=0)
        joints = range(after + 1, classes.index(SHARP_FOURTH, after) + 1)
        joint = max(
            joints, key=lambda i: (notes[i].start > notes[i - 1].end, abs(degrees[i] - degrees[i - 1])), default=0
        )
        fourths.update(range(joint, len(degrees)) if joint else ())
    return fourths
