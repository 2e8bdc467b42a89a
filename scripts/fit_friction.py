"""Learn from Bach what goes together: `python scripts/fit_friction.py FOLDER...` writes assets/friction.npz."""

import sys
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from fugue.compose.fugue.friction import CODES, EVENTS, SHIPPED, Tables, cells_of, describe
from fugue.compose.fugue.texture import chords
from fugue.compose.phrasing.material import Material
from fugue.grid import REST, Grid
from fugue.lab.corpus import gather
from fugue.theory.keys import numbered_key
from fugue.theory.metre import HALF_BAR, PULSE

WINDOW = 16  # Pulses, over which the limits are measured.
COMMON = 0.97  # The share of Bach's windows that keep within the strict limit.
SHIFTS = (0, 0, 0, 0, 5, -5, 7, -7, 12, -12)  # In semitones, of a decoy's upper voice.
ALL_CHORDS = np.arange(1 << 12)


def line(piece: Material, voice: int, semitones: int = 0) -> np.ndarray:
    starts, lengths, pitches = piece.grid.notes(voice)
    keys = map(numbered_key, piece.keys[starts].tolist())
    flattest = np.array([key.sharps - 3 + key.minor for key in keys]) + (7 * semitones + 6) % 12 - 6
    cells = cells_of(np.column_stack([starts, starts + lengths]) - starts[0], pitches + semitones, flattest)
    return np.pad(cells, ((starts[0], len(piece.grid) - starts[0] - len(cells)), (0, 0)))


def windows(piece: Material, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The events of two voices, and of the same with the upper one taken from a few strides away."""
    grid, codes = piece.grid, np.zeros(EVENTS, np.int64)
    pulse, stride = int(grid.pulse[0]), int(np.flatnonzero(grid.stress >= HALF_BAR)[1])
    lines = {(voice, shift): line(piece, voice, shift) for voice in range(grid.voices) for shift in set(SHIFTS)}
    length = WINDOW * pulse // stride * stride
    for upper, lower in combinations(range(grid.voices), 2):
        place = 0, 0, lower - upper, int(lower == grid.voices - 1)
        for start in range(4 * stride, len(grid) - length - 4 * stride, length):
            low, moved = lines[lower, 0][start:], start + stride * rng.choice([-4, -3, -2, -1, 1, 2, 3, 4])
            highs = lines[upper, 0][start:], lines[upper, rng.choice(SHIFTS)][moved:]
            real, decoy = (
                np.array([codes.copy() for t in range(length) if describe(high, low, t, place, (pulse, stride), codes)])
                for high in highs
            )
            if min(len(real), len(decoy)) >= WINDOW:
                yield real, decoy


def fit_pairs(pieces: list[Material]) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    real, decoys = zip(*(pair for piece in pieces for pair in windows(piece, rng)), strict=True)
    columns = np.concatenate([*real, *decoys]) + CODES * np.arange(EVENTS)
    rows = np.arange(0, columns.size + 1, EVENTS)
    table = csr_array((np.ones(columns.size), columns.ravel(), rows), (len(columns), EVENTS * CODES))
    is_decoy = np.arange(len(columns)) >= sum(map(len, real))
    model = LogisticRegression(C=0.3, fit_intercept=False, max_iter=300).fit(table, is_decoy)
    weights = model.coef_.reshape(EVENTS, CODES)
    own, chance = (
        [weights[np.arange(EVENTS), each].sum(axis=1).clip(0).sum() / WINDOW for each in side]
        for side in (real, decoys)
    )
    print(f"{len(real)} windows; cost for a pulse: Bach {np.median(own):.2f}, shifted {np.median(chance):.2f}")
    return weights, np.array([np.quantile(own, COMMON), np.median(chance)])


def chord_costs(grids: list[Grid]) -> np.ndarray:
    """By how many nats a chord is rarer than the usual one. Without a bass, it gets the best that can be put below."""
    counts = np.full((2, len(ALL_CHORDS)), 0.5)
    for grid in grids:
        heard = (grid.stress >= PULSE) & ((grid.pitch != REST).sum(axis=1) > 2)
        np.add.at(counts, (1 * (grid.stress[heard] >= HALF_BAR), chords(grid.pitch[heard])), 1)
    shares = counts / counts.sum(axis=1, keepdims=True)
    costs = ((shares * np.log(shares)).sum(axis=1, keepdims=True) - np.log(shares)).clip(0)
    supported = [(ALL_CHORDS << rise | ALL_CHORDS >> 12 - rise | 1) & 0xFFF for rise in range(12)]
    return np.array([costs[:, supported].min(axis=1), costs])


if __name__ == "__main__":
    scores = gather([Path(name) for name in sys.argv[1:]]).training
    pieces = [
        Material.of(score, Grid.of(score)) for score in scores if len(score.metres) == 1 and len(score.voices) > 2
    ]
    fugues = [each for each in pieces if each.statements and all(each.score.voices)]
    pairs, limits = fit_pairs(fugues)
    found = Tables(pairs, chord_costs([each.grid for each in fugues]), limits)
    arrays: dict = {name: table.astype(np.float16) for name, table in found._asdict().items()}
    np.savez_compressed(SHIPPED, **arrays)
    print(f"{len(fugues)} fugues; limits {limits.round(2)}")
