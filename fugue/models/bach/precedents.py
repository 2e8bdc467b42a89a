"""Which bass Bach put under turns of melody like this one: counts, by a hash of the tune around each half beat.

The outline generalises, and so forgets what he did with a particular line. The best guess asks both.
"""

from collections.abc import Iterable
from functools import cache

import numpy as np

from fugue.grid import Grid
from fugue.storage import ASSETS, atomic

SHIPPED = ASSETS / "precedents.npz"
# How many beats back and ahead each context reaches. The longer, the more it counts.
CONTEXTS = ((2, 3), (1, 5), (4, 2), (0, 7), (7, 0), (3, 5), (6, 3), (1, 9), (10, 1), (6, 7))
TRUST = 0.3  # In nats, for each beat of a context.
MOVED, DOUBT = 4, 6  # What a note that is struck counts, and what is added to every total.


def precedents(grid: Grid) -> np.ndarray:
    """(steps, 12): by how many nats they favour each pitch class in the bass, under the top voice."""
    (keys, counts), steps = _shipped(), _half_beats(grid)
    wanted = _hashes(grid, steps)[..., None] + np.arange(12, dtype=np.uint32)
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    found = counts[places] * (keys[places] == wanted)
    shares = found / (found.sum(axis=2, keepdims=True) + DOUBT)
    votes = np.tensordot(np.exp(TRUST * (np.sum(CONTEXTS, axis=1) - 4)), shares, 1)
    favour = np.zeros((len(grid), 12))
    favour[steps[:, None], (grid.pitch[steps, :1] + np.arange(12)) % 12] = np.log1p(votes)
    return favour


def count(chorales: Iterable[Grid]) -> None:
    """Write the shipped counts."""
    keys, weights = [], []
    for grid in chorales:
        steps = _half_beats(grid)
        below = (grid.pitch[steps, -1] - grid.pitch[steps, 0]) % 12
        keys.append((_hashes(grid, steps) + below.astype(np.uint32)).ravel())
        weights.append(np.tile(np.where(grid.onset[steps][:, [0, -1]].any(axis=1), MOVED, 1), len(CONTEXTS)))
    distinct, which = np.unique(np.concatenate(keys), return_inverse=True)
    counts = np.bincount(which, np.concatenate(weights)).clip(max=2**16 - 1).astype(np.uint16)
    with atomic(SHIPPED) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, gaps=np.diff(distinct, prepend=np.uint32(0)), counts=counts)
    _shipped.cache_clear()


@cache
def _shipped() -> tuple[np.ndarray, np.ndarray]:
    with np.load(SHIPPED) as file:
        return file["gaps"].cumsum(dtype=np.uint32), file["counts"]


def _half_beats(grid: Grid) -> np.ndarray:
    return np.flatnonzero(2 * grid.position % grid.pulse == 0)


def _hashes(grid: Grid, steps: np.ndarray) -> np.ndarray:
    """(contexts, steps): multiples of 16, from the tune on each beat around, counted from its present note."""
    tune, pulse, place = grid.pitch[:, 0].astype(np.int64), grid.pulse[steps], (grid.position % grid.pulse)[steps]
    sung = np.flatnonzero(tune)
    found = np.empty((len(CONTEXTS), len(steps)), np.uint32)
    for index, (back, ahead) in enumerate(CONTEXTS):
        state = (2 * index + (place > 0)).astype(np.uint32)
        for away in range(-back, ahead + 1):
            then = steps - place + away * pulse
            heard = np.where((then < sung[0]) | (then > sung[-1]), 200, tune[then.clip(0, len(tune) - 1)] - tune[steps])
            state = (state * 331 + (heard + 128).astype(np.uint32)) * np.uint32(2654435761)
            state ^= state >> 15
        found[index] = state << 4
    return found
