"""What no pair of voices shows: whether several lines make Bach's chords, and whether two hands can play them."""

from collections.abc import Sequence

import numpy as np

from fugue.analysis.hands import beyond_two_hands
from fugue.compose.fugue.friction import FORBIDDEN, PITCH, Strand, tables
from fugue.compose.fugue.plan import Plan
from fugue.grid import REST
from fugue.theory.intervals import OCTAVE


def texture_costs(textures: Sequence[Sequence[Strand]], plan: Plan) -> np.ndarray:
    """In nats, for each pulse at which three lines sound: how rare their chord is. Two hands must reach them."""
    if not any(textures):
        return np.zeros(len(textures))
    pulse, stride = plan.steps(plan.pulse), plan.steps(plan.stride)
    pitch = _pitches(textures, plan.voices, stride)
    on_pulses = pitch[:, :, ::pulse]
    is_strong = np.arange(0, pitch.shape[2], pulse) % stride == 0
    rarity = tables().chords[1 * (on_pulses[:, -1] != REST), 1 * is_strong, chords(on_pulses)]
    is_full = (on_pulses != REST).sum(axis=1) > 2
    return (rarity * is_full).sum(axis=1) + FORBIDDEN * beyond_two_hands(pitch).any(axis=1)


def chords(pitch: np.ndarray) -> np.ndarray:
    """The intervals above the lowest note, as bits. Voices run along the second axis."""
    sounding = pitch != REST
    above = (pitch - pitch.min(axis=1, keepdims=True, where=sounding, initial=127)) % OCTAVE
    return np.bitwise_or.reduce(np.where(sounding, 1 << above, 0), axis=1)


def _pitches(textures: Sequence[Sequence[Strand]], voices: int, stride: int) -> np.ndarray:
    """(textures, voices, steps), from a strong beat on."""
    first = min(strand.start for strands in textures for strand in strands) // stride * stride
    stop = max(strand.start + len(strand.cells) for strands in textures for strand in strands)
    pitch = np.zeros((len(textures), voices, stop - first), np.int16)
    for rows, strands in zip(pitch, textures, strict=True):
        for voice, start, shift, cells in strands:
            line = cells[:, PITCH]
            rows[voice, start - first : start - first + len(cells)] = (line + shift) * (line != REST)
    return pitch
