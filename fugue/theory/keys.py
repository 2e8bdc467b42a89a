"""The 24 keys."""

import numpy as np

from fugue.score import Key
from fugue.theory.intervals import OCTAVE, Number

KEYS = 24
SCALES = np.array([[0, 2, 4, 5, 7, 9, 11], [0, 2, 3, 5, 7, 8, 10]])  # Major, and minor by its signature.
# How much each semitone above the tonic sounds in a passage, in major and in minor.
DEGREE_SHARES = np.array(
    [[20, 0.6, 14, 0.6, 15, 10, 2, 19, 0.8, 10, 1, 9], [20, 1, 12, 14, 1, 12, 1.2, 18, 7, 2.5, 5, 6]]
)
PROFILES = np.log([np.roll(shares, tonic) / shares.sum() for shares in DEGREE_SHARES for tonic in range(OCTAVE)])


def key_number(key: Key) -> int:
    return key.tonic + OCTAVE * key.minor


def numbered_key(number: int) -> Key:
    return Key.on(number % OCTAVE, number >= OCTAVE)


def relative_to(key: Number, home: Number) -> Number:
    """The key's number if home were on C."""
    return (key - home) % OCTAVE + key // OCTAVE * OCTAVE


def transposed(key: Number, semitones: Number) -> Number:
    return (key + semitones) % OCTAVE + key // OCTAVE * OCTAVE


def signatures_apart(key: Number, other: Number) -> Number:
    """By how many sharps or flats their signatures differ."""
    fifths = 7 * (key + 3 * (key // OCTAVE) - other - 3 * (other // OCTAVE)) % OCTAVE
    return np.minimum(fifths, OCTAVE - fifths)


def likeliest_key(amounts: np.ndarray) -> int:
    """From how long each pitch class has sounded."""
    best, best_fit = 0, -np.inf
    for key in range(KEYS):
        fit = 0.0
        for pitch_class in range(OCTAVE):
            fit += PROFILES[key, pitch_class] * amounts[pitch_class]
        if fit > best_fit:
            best, best_fit = key, fit
    return best
