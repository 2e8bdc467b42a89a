"""The key, chord and inversion at each step, as a human analyst would write them.

A small network hears the score in slices of half a pulse. It treats the twelve pitch classes alike, so what it has
learned in one key holds in all. `harmony.find_harmony` is the rougher and quicker reading that the composer goes by.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from fugue.grid import REST, Grid
from fugue.storage import ASSETS
from fugue.theory.chords import TONES
from fugue.theory.intervals import OCTAVE, is_step
from fugue.theory.metre import DOWNBEAT, HALF_PULSE
from fugue.theory.numerals import SIGNS

WEIGHTS = ASSETS / "analyst.npz"
QUALITIES = tuple(SIGNS)
REACHES = (1, 1, 2, 4, 8, 16, 1)  # How many slices each layer looks to either side.
CHORDS, KEYS, BASSES = slice(0, len(QUALITIES)), slice(-3, -1), slice(-1, None)  # Its outputs, for each pitch class.
CHORD_CHANGE, KEY_CHANGE = 0.3, 3.0  # Costs, in nats.

Array = Any  # Of NumPy, or in training of PyTorch.


class Analysis(NamedTuple):
    """One value for each step."""

    keys: np.ndarray  # Numbered as in `theory.keys`.
    roots: np.ndarray  # Pitch classes.
    qualities: np.ndarray  # Indices in QUALITIES.
    inversions: np.ndarray


def analyse(grid: Grid, pauses: np.ndarray) -> Analysis:
    """`pauses` says of each step whether a fermata is over it."""
    starts = slice_starts(grid)
    if not len(starts):
        return Analysis(*[starts] * 4)
    heard = network(_weights(), features(grid, pauses, starts), np.zeros(len(starts), int))
    chords = _best_path(by_kind(heard, CHORDS), CHORD_CHANGE)
    changes = np.flatnonzero(np.diff(chords, prepend=-1))
    keys = _best_path(np.add.reduceat(by_kind(heard, KEYS), changes), KEY_CHANGE)
    qualities, roots = np.divmod(chords, OCTAVE)
    members = (roots[:, None] + _members()[qualities]) % OCTAVE
    inversions = np.take_along_axis(by_kind(heard, BASSES), members, axis=1).argmax(axis=1)
    columns = keys.repeat(np.diff(changes, append=len(starts))), roots, qualities, inversions
    return Analysis(*(column.repeat(np.diff([0, *starts[1:], len(grid)])) for column in columns))


def slice_starts(grid: Grid) -> np.ndarray:
    """The half pulses in which a note is struck."""
    halves = np.union1d(0, np.flatnonzero(grid.stress >= HALF_PULSE))[: len(grid)]
    starts = halves[np.add.reduceat(grid.onset.any(axis=1), halves) > 0] if len(grid) else halves
    return starts if len(starts) else halves[:1]


def features(grid: Grid, pauses: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """(slices, 12, features): what each pitch class does as the slice begins and all through it, and where that is."""
    roles, lengths = _roles(grid), np.diff(starts, append=len(grid))
    by_class = np.zeros((len(grid), OCTAVE, roles.shape[2]), np.float32)
    for voice in range(grid.voices):
        by_class[np.arange(len(grid)), grid.pitch[:, voice] % OCTAVE] += roles[:, voice]
    home = (np.arange(OCTAVE) == grid.key.tonic)[None, :, None] * [not grid.key.minor, grid.key.minor]
    pulses, number = lengths / grid.pulse[starts], np.arange(len(starts))
    places = [*(grid.stress[starts] > np.arange(DOWNBEAT)[:, None]), pulses >= 1, pulses >= 2, pauses[starts]]
    places += [number == 0, number == number[-1], np.ones(len(starts))]
    parts = (
        by_class[starts],
        np.add.reduceat(by_class, starts) / lengths[:, None, None],
        home,
        np.stack(places, 1)[:, None],
    )
    return np.concatenate([np.broadcast_to(p, (len(starts), OCTAVE, p.shape[2])) for p in parts], 2, dtype=np.float32)


def _roles(grid: Grid) -> np.ndarray:
    """(steps, voices, roles): how each sounding note lies, is reached and is left."""
    reached, left, length = np.zeros((3, *grid.pitch.shape), int)
    for voice in range(grid.voices):
        starts, lengths, pitches = grid.notes(voice)
        if len(starts):
            note = (grid.onset[:, voice].cumsum() - 1).clip(0)
            reached[:, voice] = np.diff(pitches, prepend=0)[note]
            left[:, voice], length[:, voice] = np.diff(pitches, append=0)[note], lengths[note]
    is_bass, is_top = grid.pitch == grid.lowest[:, None], grid.pitch == grid.pitch.max(axis=1, keepdims=True)
    passes, pulse = is_step(reached) & is_step(left), grid.pulse[:, None]
    roles = [grid.onset, ~grid.onset, is_bass, is_top, passes, is_bass & passes, is_bass & grid.onset, left == 1]
    roles += [length < pulse, 2 * length < pulse, ~grid.onset & is_step(left) & (left < 0)]
    for move in reached, left:
        roles += [move == 0, is_step(move) & (move > 0), is_step(move) & (move < 0), np.abs(move) > 2]
    return np.stack(roles, axis=2) & (grid.pitch != REST)[..., None]


def network(weights: Mapping[str, Array], x: Array, pieces: np.ndarray, drop: Callable = lambda x: x) -> Array:
    """(slices, 12, outputs). `pieces` numbers each slice's piece, in order; `drop` is for training."""
    first, last = np.searchsorted(pieces, pieces), np.searchsorted(pieces, pieces, "right") - 1
    state, now = _mixed(x, weights["input"]), np.arange(len(pieces))
    for layer, reach in enumerate(REACHES):
        around, past, future = weights[f"time{layer}"], np.maximum(now - reach, first), np.minimum(now + reach, last)
        hidden = state[past] @ around[0] + state @ around[1] + state[future] @ around[2] + weights[f"bias{layer}"]
        state = state + _mixed(drop(hidden.clip(0)), weights[f"pitch{layer}"])
    return drop(state) @ weights["output"]


def _mixed(x: Array, by_interval: Array) -> Array:
    """Each pitch class hears all twelve, through the weights (12, inputs, outputs) of the interval between them."""
    classes = np.arange(OCTAVE)
    matrix = by_interval[(classes[:, None] - classes) % OCTAVE].swapaxes(1, 2).reshape(OCTAVE * x.shape[2], -1)
    return (x.reshape(len(x), -1) @ matrix).reshape(len(x), OCTAVE, -1)


def by_kind(heard: Array, outputs: slice) -> Array:
    """(slices, 12 * outputs): scores for all twelve of one quality or mode, and then for the next."""
    return heard[..., outputs].swapaxes(1, 2).reshape(len(heard), -1)


def _best_path(scores: np.ndarray, change: float) -> np.ndarray:
    """The choice for each row that has the highest total, less a cost for each change."""
    behind = np.empty_like(scores)  # By how much the best path to each choice trails the best of all.
    totals = np.zeros(scores.shape[1], scores.dtype)
    for at, row in enumerate(scores):
        totals = np.maximum(totals, -change) + row
        behind[at] = totals = totals - totals.max()
    path = behind.argmax(axis=1)
    for at in range(len(path) - 2, -1, -1):
        if behind[at, path[at + 1]] > -change:
            path[at] = path[at + 1]
    return path


@cache
def _members() -> np.ndarray:
    """(qualities, 4): a triad's root stands again in place of a seventh."""
    return np.array([(*TONES[quality], 0)[:4] for quality in QUALITIES])


@cache
def _weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS) as stored:
        return {name: array.astype(np.float32) for name, array in stored.items()}
