"""Temperaments of a keyboard with twelve keys to the octave, worked out from their fifths. A keeps its pitch in all."""

from itertools import accumulate
from math import log2
from typing import NamedTuple

# In cents.
PURE_FIFTH = 1200 * log2(3 / 2)
PYTHAGOREAN_COMMA = 12 * PURE_FIFTH - 7 * 1200
SYNTONIC_COMMA = 1200 * log2(81 / 80)
SCHISMA = PYTHAGOREAN_COMMA - SYNTONIC_COMMA

CHAIN = ("Eb", "Bb", "F", "C", "G", "D", "A", "E", "B", "F#", "C#")  # The fifth above G sharp takes what is left.
A4 = 69


class Temperament(NamedTuple):
    label: str
    narrowed: dict[str, float]  # By how many cents the fifth above a note is narrower than pure.


TEMPERAMENTS = {
    "equal": Temperament("Equal temperament", dict.fromkeys(CHAIN, PYTHAGOREAN_COMMA / 12)),
    "werckmeister": Temperament("Werckmeister III", dict.fromkeys(("C", "G", "D", "B"), PYTHAGOREAN_COMMA / 4)),
    "kirnberger": Temperament("Kirnberger III", dict.fromkeys("CGDA", SYNTONIC_COMMA / 4) | {"F#": SCHISMA}),
    "meantone": Temperament("Quarter-comma meantone", dict.fromkeys(CHAIN, SYNTONIC_COMMA / 4)),
}


def cents(key: int, temperament: str, pitch: float) -> float:
    """How far a key sounds above its equal-tempered self at A = 440 Hz, when its A is at `pitch` hertz."""
    narrowed = TEMPERAMENTS[temperament].narrowed
    drift = [0, *accumulate(PURE_FIFTH - 700 - narrowed.get(name, 0) for name in CHAIN)]
    home = CHAIN.index("A")
    return drift[(home + 7 * (key - A4)) % 12] - drift[home] + 1200 * log2(pitch / 440)


def frequency(key: int, temperament: str, pitch: float) -> float:
    return 440 * 2 ** ((key - A4) / 12 + cents(key, temperament, pitch) / 1200)
