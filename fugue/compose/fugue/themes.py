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
from fugue.compose.fugue.tuning import FOREIGN
from fugue.score import Key, Note, Score
from fugue.theory.keys import PROFILES, key_number

Form = Literal["upright", "answer", "inverted", "augmented"]

MAJOR = (0, 2, 4, 5, 7, 9, 11)
TO_MAJOR = {3: 1, 8: 1, 10: 1}
DOMINANT, SHARP_FOURTH, LEADING_NOTE = 7, 6, 11
RARITY = (np.log(FOREIGN) - PROFILES).clip(0)  # In nats, of each pitch class that is foreign to each key.


def theme_of(name: str, notes: Sequence[Note], score: Score) -> Subject:
    """These notes of the score as a single line."""
    line = list({note.start: note for note in notes}.values())
    barline = score.bar_at(line[0].start).start
    ends = [*(min(note.end, after.start) for note, after in pairwise(line)), line[-1].end]
    bare = (Note(n.start - barline, end - n.start, n.pitch, n.alter) for n, end in zip(line, ends, strict=True))
    return Subject(name, tuple(bare))


def at_home(theme: Subject, home: Key, heard_in: Key | None = None) -> Subject:
    """Moved back to the tonic and its mode, if it was taken from a statement in a related key."""

    def misfit(key: Key) -> float:
        pitches = [note.pitch % 12 for note in theme.notes]
        opens_well = (pitches[0] - key.tonic) % 12 in (0, DOMINANT)
        return -PROFILES[key_number(key), pitches].sum() - opens_well - (key == home) - (key == heard_in)

    key = min([home, *related_keys(home)], key=misfit)
    if key == home:
        return theme
    notes, first = shaped(theme, key, home, "upright"), theme.notes[0]
    shift = 12 * round((first.pitch - notes[0].pitch) / 12)
    return theme._replace(notes=tuple(n._replace(start=n.start + first.start, pitch=n.pitch + shift) for n in notes))


def transposed(theme: Subject, semitones: int) -> Subject:
    return theme._replace(notes=tuple(Note(note.start, note.length, note.pitch + semitones) for note in theme.notes))


def related_keys(home: Key) -> list[Key]:
    """The five keys next to this one, the most usual first."""
    moves = [(0, False), (1, True), (-1, True), (-1, False), (1, False)]
    if not home.minor:
        moves = [(0, True), (1, False), (-1, False), (-1, True), (1, True)]
    return [Key(home.sharps + sharps, minor) for sharps, minor in moves]


def dominant_of(key: Key) -> Key:
    return Key(key.sharps + 1, key.minor)


def subdominant_of(key: Key) -> Key:
    return Key(key.sharps - 1, key.minor)


def span(theme: Subject) -> Fraction:
    """From its first note to the start of its last."""
    return theme.notes[-1].start - theme.notes[0].start


def shaped(theme: Subject, home: Key, key: Key, form: Form) -> tuple[Note, ...]:
    """The theme's notes from time 0, as they sound in `key`. The key of an answer is the dominant."""
    degrees = own = [note.pitch - home.tonic for note in theme.notes]
    fourths = _answered_at_the_fourth(degrees, modulation(theme, home)) if form == "answer" else set()
    if key.minor != home.minor:
        degrees = _in_minor(degrees) if key.minor else [degree + TO_MAJOR.get(degree % 12, 0) for degree in degrees]
    if form == "inverted":
        degrees = [120 + _mirrored(degree, key.minor) for degree in degrees]
    stretch, first, notes = 2 if form == "augmented" else 1, theme.notes[0].start, []
    for index, (note, degree) in enumerate(zip(theme.notes, degrees, strict=True)):
        lowered = 2 * (index in fourths)
        alter = _alter(note, key.sharps - home.sharps - lowered) if degrees is own else None
        notes.append(Note((note.start - first) * stretch, note.length * stretch, key.tonic + degree - lowered, alter))
    return tuple(notes)


def is_spelled(note: Note) -> bool:
    return isinstance(note.alter, int) and abs(note.alter) <= 2 and (note.pitch - note.alter) % 12 in MAJOR


def _alter(note: Note, fifths: int) -> int | None:
    """The note's accidental, so many fifths higher."""
    if note.alter is None:
        return None
    letter = (7 * (note.pitch - note.alter) + 1) % 12  # F is 0, and B is 6.
    alter = note.alter + (letter + fifths) // 7
    return alter if abs(alter) <= 2 else None


def for_feet(notes: Sequence[Note], quickest: Fraction) -> list[Note]:
    """Of each group of quicker notes the first stands for all."""
    plain: list[Note] = []
    for note in notes:
        if plain and note.start // quickest == plain[-1].start // quickest:
            continue
        if plain and note.start % quickest and note is not notes[-1]:
            plain[-1] = plain[-1]._replace(length=note.end - plain[-1].start)
        else:
            plain.append(note)
    ends = [after.start for after in plain[1:]] + [plain[-1].end + quickest]
    return [
        note._replace(length=min(-(-note.end // quickest) * quickest, end) - note.start)
        for note, end in zip(plain, ends, strict=True)
    ]


def modulation(theme: Subject, home: Key) -> int:
    """The index of the note from which a subject is in the dominant; 0 if it stays at home."""
    degrees = [note.pitch - home.tonic for note in theme.notes]
    classes, notes = [degree % 12 for degree in degrees], theme.notes
    fourths = [index for index, degree in enumerate(classes) if degree in (5, SHARP_FOURTH)]
    if not fourths or classes[fourths[-1]] != SHARP_FOURTH or classes[-1] not in (DOMINANT, 10, LEADING_NOTE):
        return 0
    after = max((index for index in fourths if classes[index] == 5), default=0)
    joints = range(after + 1, classes.index(SHARP_FOURTH, after) + 1)
    return max(joints, key=lambda i: (notes[i].start > notes[i - 1].end, abs(degrees[i] - degrees[i - 1])), default=0)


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


def _answered_at_the_fourth(degrees: list[int], turn: int) -> set[int]:
    """The notes that make an answer tonal: a dominant in the subject's head, and a tail that ends in the dominant."""
    classes, fourths = [degree % 12 for degree in degrees], set()
    if DOMINANT in classes[:4]:
        index = classes.index(DOMINANT)
        if index == 0 or abs(degrees[index] - degrees[index - 1]) > 2:
            while index < len(classes) and classes[index] == DOMINANT:
                fourths.add(index)
                index += 1
    return fourths.union(range(turn, len(degrees)) if turn else ())
