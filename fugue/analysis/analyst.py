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
from fugue.theory.metre import DOWNBEAT, HALF_PULSE, PULSE
from fugue.theory.numerals import SIGNS

WEIGHTS = ASSETS / "analyst.npz"
QUALITIES = tuple(SIGNS)
REACHES = (1, 1, 2, 4, 8, 16, 1)  # How many slices each layer looks to either side.
CHORDS, KEYS, BASSES = slice(0, len(QUALITIES)), slice(-3, -1), slice(-1, None)  # Its outputs, for each pitch class.
CHORD_CHANGE, FLEETING_CHANGE, KEY_CHANGE, PLAIN_CHORD = 0.3, 2.5, 3.0, 8.0  # Three costs and a bonus, in nats.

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
    voices, plain = (grid.pitch[starts] != REST).sum(axis=1), _plain_chords(grid, starts)
    is_fleeting = (grid.stress[starts] < PULSE) & (voices < 4)  # There a reader wants fewer labels than in a chorale.
    chords = _best_path(by_kind(heard, CHORDS) + PLAIN_CHORD * plain, CHORD_CHANGE + FLEETING_CHANGE * is_fleeting)
    is_new = np.diff(chords, prepend=-1) != 0
    keys = _best_path(np.add.reduceat(by_kind(heard, KEYS), np.flatnonzero(is_new)), np.full(is_new.sum(), KEY_CHANGE))
    members, is_settled = _members()[chords], is_new | ~is_fleeting
    is_plain_bass = plain.any(axis=1, keepdims=True) & (members == grid.lowest[starts, None] % OCTAVE)
    basses = np.take_along_axis(by_kind(heard, BASSES), members, axis=1) + PLAIN_CHORD * is_plain_bass
    inversions = (basses.argmax(axis=1) * (voices > 1))[is_settled][is_settled.cumsum() - 1]
    columns = keys[is_new.cumsum() - 1], chords % OCTAVE, chords // OCTAVE, inversions
    return Analysis(*(column.repeat(np.diff([0, *starts[1:], len(grid)])) for column in columns))


def _plain_chords(grid: Grid, starts: np.ndarray) -> np.ndarray:
    """(slices, chords): whether all the notes of that chord, and no others, stand for a whole pulse.

    The network doubts what Bach's chorales lack, such as an augmented sixth, however plainly it is written.
    """
    classes = np.bitwise_or.reduce((grid.pitch[starts] != REST) << (grid.pitch[starts] % OCTAVE).astype(int), axis=1)
    strokes = np.add.reduceat(grid.onset.any(axis=1), starts)
    is_plain = (strokes == 1) & (np.diff(starts, append=len(grid)) >= grid.pulse[starts])
    return is_plain[:, None] & (classes[:, None] == np.bitwise_or.reduce(1 << _members(), axis=1))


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


def _best_path(scores: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """The choice for each row that has the highest total, less the cost of each row at which it changes."""
    behind = np.empty_like(scores)  # By how much the best path to each choice trails the best of all.
    totals = np.zeros(scores.shape[1], scores.dtype)
    for at, row in enumerate(scores):
        totals = np.maximum(totals, -changes[at]) + row
        behind[at] = totals = totals - totals.max()
    path = behind.argmax(axis=1)
    for at in range(len(path) - 2, -1, -1):
        if behind[at, path[at + 1]] > -changes[at + 1]:
            path[at] = path[at + 1]
    return path


@cache
def _members() -> np.ndarray:
    """(chords, 4): pitch classes. A triad's root stands again in place of a seventh."""
    sizes = np.array([(*TONES[quality], 0)[:4] for quality in QUALITIES])
    return ((sizes[:, None] + np.arange(OCTAVE)[:, None]) % OCTAVE).reshape(-1, 4)


@cache
def _weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS) as stored:
        return {name: array.astype(np.float32) for name, array in stored.items()}
