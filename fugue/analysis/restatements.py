"""Passages that say again what came before, on other degrees and in any voices: sequences, and returns."""

from typing import NamedTuple

import numpy as np

from fugue.compiled import kernel
from fugue.grid import Grid
from fugue.theory import jitable  # noqa: F401
from fugue.theory.intervals import Number, letter, recentre, spell

LETTERS = 7
REACH = 400  # Pulses searched.
CHANCE = 0.62  # The share of notes that must agree for a passage to gain.
OPENING_COST = 3.0  # In notes.
DISTANCE_COST = 0.01  # For each pulse and each doubling of the lag, so that a sequence gets its shortest period.
LONGEST_PERIOD = 2  # In bars.


class Restatement(NamedTuple):
    """From `start` to `stop`, the music is that of `lag` steps earlier, `shift` letters higher."""

    start: int
    stop: int
    lag: int
    shift: int  # 0 to 6.
    fidelity: float  # The share of notes that agree.

    def is_sequence(self, bar: int) -> bool:
        return self.shift != 0 and self.lag <= LONGEST_PERIOD * bar and self.stop - self.start >= 0.7 * self.lag


def find_restatements(grid: Grid) -> list[Restatement]:
    if not len(grid):
        return []
    pulse = int(np.median(grid.pulse))
    struck = _struck_letters(grid.pitch * grid.onset)
    path = _best_path(struck, pulse)
    edges = np.flatnonzero(np.diff(path, prepend=-1, append=-1))
    found = []
    for first, after in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True):
        if path[first] >= 0:
            lag, shift = divmod(int(path[first]), LETTERS)
            start, stop, lag = first * pulse, min(after * pulse, len(grid)), lag * pulse
            now, then = struck[start:stop], shifted(struck[start - lag : stop - lag], shift)
            agreed, *notes = (int(np.bitwise_count(each).sum()) for each in (now & then, now, then))
            found.append(Restatement(start, stop, lag, shift, 2 * agreed / max(sum(notes), 1)))
    return found


@kernel
def shifted(letters: Number, shift: int) -> Number:
    """A set of letters, as bits, so many degrees higher."""
    return (letters << shift | letters >> LETTERS - shift) & 0x7F


@kernel
def _struck_letters(pitches: np.ndarray) -> np.ndarray:
    """For each step, as bits."""
    struck, centre, heard = np.zeros(len(pitches), np.int64), 0.0, 0
    for step in range(len(pitches)):
        for pitch in pitches[step, ::-1]:
            if pitch:
                fifths = spell(pitch, centre)
                centre, heard = recentre(centre, fifths, heard), heard + 1
                struck[step] |= 1 << letter(fifths)
    return struck


_COUNTS = np.bitwise_count(np.arange(1 << LETTERS)).astype(np.int64)


@kernel
def _best_path(struck: np.ndarray, pulse: int) -> np.ndarray:
    """For each pulse, LETTERS * lag + shift, or -1 where the music is new."""
    pulses = -(-len(struck) // pulse)
    gains, since = np.full(REACH * LETTERS, -np.inf), np.zeros(REACH * LETTERS, np.int64)
    best, ending, began = 0.0, np.full(pulses, -1), np.arange(pulses)
    for at in range(pulses):
        opening = best - OPENING_COST
        for state in range(LETTERS, min(at + 1, REACH) * LETTERS):
            lag, shift = divmod(state, LETTERS)
            if gains[state] < opening:
                gains[state], since[state] = opening, at
            gains[state] -= DISTANCE_COST * np.log2(lag)
            for step in range(at * pulse, min((at + 1) * pulse, len(struck))):
                now, then = struck[step], shifted(struck[step - lag * pulse], shift)
                gains[state] += _COUNTS[now & then] - CHANCE * (_COUNTS[now] + _COUNTS[then]) / 2
            if gains[state] > best:
                best, ending[at], began[at] = gains[state], state, since[state]
    path, at = np.full(pulses, -1), pulses - 1
    while at >= 0:
        path[began[at] : at + 1], at = ending[at], began[at] - 1
    return path
