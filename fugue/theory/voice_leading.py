"""What may follow what, and what hands can hold."""

from fugue.theory.intervals import OCTAVE, Number, is_perfect

NINTH = OCTAVE + 2  # The most that one hand takes.


def are_parallel(upper: Number, lower: Number, next_upper: Number, next_lower: Number) -> Number:
    """Two voices go from a fifth or an octave to the same interval on other notes."""
    sounding = (upper > 0) & (lower > 0) & (next_upper > 0) & (next_lower > 0)
    return sounding & (next_upper != upper) & (next_upper - next_lower == upper - lower) & is_perfect(upper - lower)


def out_of_reach(pitch: Number, lowest: Number, highest: Number) -> Number:
    """With one hand on a chord's lowest note and the other on its highest, neither can take this one."""
    return (pitch - lowest > NINTH) & (highest - pitch > NINTH)
