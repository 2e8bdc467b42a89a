"""Intervals, and the line of fifths, on which C is 0, G is 1 and F is -1."""

from typing import Any

import numpy as np

Number = Any  # An integer, or an array of them.

OCTAVE = 12
SPELLING_MEMORY = 24  # Notes.
SHARPWARD = 0.7  # In fifths: leading notes are commoner than flattened degrees.
_SCALE_STEPS = np.round(np.arange(128) * 7 / 12 - 0.01).astype(np.int64)


def scale_steps(semitones: Number) -> Number:
    """2 for a rising third, -1 for a falling second. A tritone counts as a fourth."""
    return np.sign(semitones) * _SCALE_STEPS[np.abs(semitones)]


def is_step(semitones: Number) -> Number:
    return (semitones != 0) & (np.abs(semitones) <= 2)


def is_clash(semitones: Number) -> Number:
    """A second or a seventh, in any octave."""
    return (semitones % OCTAVE != 0) & (np.abs(semitones % OCTAVE - 6) >= 4)


def is_perfect(semitones: Number) -> Number:
    """A unison or a fifth, in any octave."""
    return (np.abs(semitones) % OCTAVE == 0) | (np.abs(semitones) % OCTAVE == 7)


def is_dissonant(semitones: Number, over_bass: Number) -> Number:
    """A fourth is so only over the bass."""
    size = np.abs(semitones) % OCTAVE
    return is_clash(size) | (size == 6) | (size == 5) & over_bass


def spell(pitch: int, centre: float) -> int:
    """The pitch's place on the line of fifths, among notes whose mean place is `centre`."""
    flattest = int(np.floor(centre + SHARPWARD)) - 5
    return flattest + (7 * pitch - flattest) % OCTAVE


def recentre(centre: float, fifths: int, heard: int) -> float:
    """The centre after one more note, which follows so many."""
    return centre + (fifths - centre) / min(heard + 1, SPELLING_MEMORY)


def letter(fifths: Number) -> Number:
    """C is 0 and B is 6."""
    return 4 * fifths % 7
