"""How the model hears whole phrases: it lays the last few bars against every earlier place, on every degree.

Only the letters struck at each step are compared, so voices may have changed places and the mode may differ.
"""

import numpy as np

from fugue.analysis.restatements import LETTERS, shifted
from fugue.compiled import inner
from fugue.models.bach.cues import QUARTER
from fugue.theory.intervals import Number

LAGS = 256  # In pulses.
NEAR = 8  # Lags of so many pulses make sequences, and longer ones returns.
CHANCE = 0.55  # The share of notes that must agree for a place to gain.
FADING = 5 * QUARTER

ALIGNMENT = np.dtype(
    [
        ("scores", np.float32, (LETTERS, LAGS)),  # By shift, and lag less one.
        ("lags", np.int64, 3),  # In steps: of the best near place, and of the two best far ones.
        ("shifts", np.int64, 3),
        ("strengths", np.float64, 3),
    ],
    align=True,
)


@inner
def align(alignment: np.record, struck: np.ndarray, t: int, pulse: int, ticks: int) -> None:
    """Take in step t."""
    lags, kept = min(t // pulse, LAGS), np.float32(1 - ticks / FADING)
    earlier, best = np.zeros(LAGS, np.int32), np.zeros(LAGS, np.float32)
    for lag in range(lags):
        earlier[lag] = struck[t - (lag + 1) * pulse]
    now = count_letters(np.int32(struck[t]))
    for shift in range(LETTERS):
        letters, scores = np.int32(shifted(np.int64(struck[t]), (LETTERS - shift) % LETTERS)), alignment.scores[shift]
        for lag in range(LAGS):
            notes = np.float32(now + count_letters(earlier[lag]))
            gain = np.float32(count_letters(earlier[lag] & letters)) - np.float32(CHANCE / 2) * notes
            scores[lag] = max(scores[lag] * kept + gain, np.float32(0))
            best[lag] = max(best[lag], scores[lag])
    for rank in range(3):
        lag = _highest(best, NEAR if rank else 0, LAGS if rank else NEAR)
        alignment.lags[rank], alignment.strengths[rank], best[lag] = (lag + 1) * pulse, best[lag], 0
        alignment.shifts[rank] = _highest(alignment.scores[:, lag], 0, LETTERS)


@inner
def count_letters(letters: Number) -> Number:
    """In narrow arithmetic, which the processor does many at a time."""
    pairs = np.int32(letters - (letters >> 1 & 0x55))
    fours = np.int32((pairs & 0x33) + (pairs >> 2 & 0x33))
    return np.int32(fours + (fours >> 4) & 0x0F)


@inner
def _highest(values: np.ndarray, first: int, stop: int) -> int:
    found = first
    for index in range(first, stop):
        if values[index] > values[found]:
            found = index
    return found
