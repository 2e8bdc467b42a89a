"""What two hands can play."""

import numpy as np

from fugue.grid import REST

HAND = 14  # Its reach, in semitones.


def beyond_two_hands(pitch: np.ndarray) -> np.ndarray:
    """Has a chord a note that neither hand can reach? Voices run along the second axis."""
    top, bottom = pitch.max(axis=1, keepdims=True), np.where(pitch != REST, pitch, 127).min(axis=1, keepdims=True)
    return ((pitch > bottom + HAND) & (pitch < top - HAND)).any(axis=1)
