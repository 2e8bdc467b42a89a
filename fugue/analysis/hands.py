"""What two hands can play."""

import numpy as np

from fugue.grid import REST
from fugue.theory.voice_leading import out_of_reach


def beyond_two_hands(pitch: np.ndarray) -> np.ndarray:
    """Has a chord a note that neither hand can reach? Voices run along the second axis."""
    lowest = pitch.min(axis=1, keepdims=True, where=pitch != REST, initial=127)
    return out_of_reach(pitch, lowest, pitch.max(axis=1, keepdims=True)).any(axis=1)
