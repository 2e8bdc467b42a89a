"""Chords, as sets of pitch classes."""

from collections.abc import Iterable
from itertools import accumulate

import numpy as np

from fugue.theory.intervals import OCTAVE, Number

# Each quality is a stack of intervals on its root.
STACKS = {
    "major": (4, 3),
    "minor": (3, 4),
    "diminished": (3, 3),
    "augmented": (4, 4),
    "suspended fourth": (5, 2),
    "dominant seventh": (4, 3, 3),
    "minor seventh": (3, 4, 3),
    "major seventh": (4, 3, 4),
    "half-diminished seventh": (3, 3, 4),
    "diminished seventh": (3, 3, 3),
}
TONES = {quality: tuple(accumulate(stack, initial=0)) for quality, stack in STACKS.items()}
HARSH = ("augmented", "suspended fourth", "major seventh")


def class_set(pitches: Iterable[int]) -> int:
    return sum({1 << pitch % OCTAVE for pitch in pitches})


def classes_above(classes: Number, pitch: Number) -> Number:
    """The same set, counted from this pitch."""
    return (classes | classes << OCTAVE) >> pitch % OCTAVE & 0xFFF


def _subsets_of(chords: list[int]) -> np.ndarray:
    return (np.arange(1 << OCTAVE)[:, None] & ~np.array(chords) == 0).any(axis=1)


_TRIADS = _subsets_of([class_set(TONES["major"]), class_set(TONES["minor"])])
_CHORDS = _subsets_of(
    [classes_above(class_set(TONES[name]), root) for name in TONES if name not in HARSH for root in range(OCTAVE)]
)


def fits_chord(classes: Number) -> Number:
    """Whether one triad or seventh, other than a harsh one, has them all."""
    return _CHORDS[classes]


def fits_triad_on(classes: Number, root: Number) -> Number:
    """Whether the major or the minor triad on this root has them all."""
    return _TRIADS[classes_above(classes, root)]
