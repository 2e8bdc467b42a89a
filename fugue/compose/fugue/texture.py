"""What no pair of voices shows: whether several lines make chords, and whether two hands can play them."""

from collections.abc import Sequence

import numpy as np

from fugue.analysis.hands import beyond_two_hands
from fugue.compose.fugue.friction import PITCH, Strand
from fugue.compose.fugue.plan import Plan
from fugue.grid import REST
from fugue.theory.chords import fits_chord


def texture_costs(textures: Sequence[Sequence[Strand]], plan: Plan) -> np.ndarray:
    """Low where the beats are chords, with a third or a sixth over the lowest note and no fourth."""
    if not any(textures):
        return np.zeros(len(textures))
    beat = plan.steps(plan.pulse)
    pitch = _pitches(textures, beat)
    on_beats = pitch[:, :, ::beat]
    sounding = on_beats != REST
    above = (on_beats - np.where(sounding, on_beats, 127).min(axis=1, keepdims=True)) % 12
    chords = np.bitwise_or.reduce(np.where(sounding, 1 << above, 0), axis=1)
    bare = (sounding.sum(axis=1) > 2) & (chords & 0b1100011000 == 0)
    faults = 0.3 * ~fits_chord(chords) + 0.15 * (chords >> 5 & 1) + 0.15 * bare
    return faults.sum(axis=1) + 10 * beyond_two_hands(pitch).sum(axis=1) / beat


def _pitches(textures: Sequence[Sequence[Strand]], beat: int) -> np.ndarray:
    """(textures, strands, steps), from a beat on."""
    first = min(strand.start for strands in textures for strand in strands) // beat * beat
    stop = max(strand.start + len(strand.cells) for strands in textures for strand in strands)
    pitch = np.zeros((len(textures), max(map(len, textures)), stop - first), np.int16)
    for rows, strands in zip(pitch, textures, strict=True):
        for row, (_, start, shift, cells) in zip(rows, strands, strict=False):
            row[start - first : start - first + len(cells)] = (cells[:, PITCH] + shift) * (cells[:, PITCH] != REST)
    return pitch
