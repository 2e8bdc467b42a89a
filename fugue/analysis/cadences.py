"""Where the harmony comes to a close."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from fugue.analysis.harmony import Harmony
from fugue.grid import Grid
from fugue.theory.intervals import OCTAVE
from fugue.theory.metre import HALF_BAR, PULSE

Kind = Literal["perfect", "imperfect", "interrupted"]
TONIC, SECOND, FIFTH, LEADING_NOTE = 0, 2, 7, 11


class Cadence(NamedTuple):
    step: int  # Of its arrival.
    key: int
    kind: Kind


def find_cadences(grid: Grid, harmony: Harmony) -> list[Cadence]:
    """The bass leaves the dominant on a strong beat, while the leading note rises or the tune falls to the tonic."""
    return list(_cadences(grid, harmony))


def _cadences(grid: Grid, harmony: Harmony) -> Iterator[Cadence]:
    bass, top = grid.lowest, grid.pitch.max(axis=1, initial=0)
    strong = grid.stress >= np.where(grid.bar >= 4 * grid.pulse, HALF_BAR, PULSE)
    for step in np.flatnonzero(strong & (np.diff(bass, prepend=bass[:1]) != 0) & (bass > 0)).tolist():
        key, before = int(harmony.keys[step - 1]), grid[max(step - int(grid.pulse[step]), 0) : step]
        heard = (before.pitch[before.pitch > 0] - key) % OCTAVE
        held = (bass[max(step - int(grid.pulse[step]) // 2, 0) : step] - key) % OCTAVE == FIFTH
        if bass[step - 1] == 0 or not held.all() or LEADING_NOTE not in heard:
            continue
        arrival, on_tonic = (bass[step] - key) % OCTAVE, (top[step] - key) % OCTAVE == TONIC and top[step] > bass[step]
        closes = np.isin((before.pitch.max(axis=1) - key) % OCTAVE, (SECOND, LEADING_NOTE)).any() and on_tonic
        if arrival == TONIC:
            yield Cadence(step, key, "perfect" if closes else "imperfect")
        elif arrival == 9 - key // OCTAVE and closes:
            yield Cadence(step, key, "interrupted")
