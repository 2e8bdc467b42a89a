"""The faults that can be counted on a grid, quickly enough for a composer to compare its versions by them.

Each function returns an array (faults, 3), in order of time: the step, and the two voices concerned.
A fault of motion stands at the step on which the voices arrive.
"""

from fractions import Fraction

import numpy as np

from fugue.grid import REST, SIXTEENTH, Grid
from fugue.score import Key
from fugue.theory.intervals import is_clash, is_dissonant
from fugue.theory.numerals import degree_place
from fugue.theory.voice_leading import are_parallel


def parallels(grid: Grid) -> np.ndarray:
    """Fifths, octaves and unisons that follow their like. A sixteenth's rest does not hide them."""
    pitch = _across_breaths(grid.pitch, grid.pitch != REST, grid.step)
    upper, lower = np.triu_indices(grid.voices, 1)
    before = _previous(pitch)
    return _listed(are_parallel(before[:, upper], before[:, lower], pitch[:, upper], pitch[:, lower]), upper, lower)


def unresolved_dissonances(grid: Grid) -> np.ndarray:
    """Seconds and sevenths of which neither note moves on by step, within a bar of its end."""
    upper, lower = np.triu_indices(grid.voices, 1)
    move = np.abs(next_moves(grid))
    stuck = (grid.pitch != REST) & ((move == 0) | (move > 2))
    fresh = grid.onset & (grid.pitch != _previous(grid.pitch))
    harsh = is_clash(grid.pitch[:, upper] - grid.pitch[:, lower])
    return _listed(harsh & stuck[:, upper] & stuck[:, lower] & (fresh[:, upper] | fresh[:, lower]), upper, lower)


def leaping_dissonances(grid: Grid) -> np.ndarray:
    """The first voice leaps onto a clash and off it, while the second holds a note that will not fall by step.

    Fourths and tritones clash too in a piece of two voices.
    """
    first, second = np.nonzero(~np.eye(grid.voices, dtype=bool))
    before, move, sounding = _previous(grid.pitch), next_moves(grid), grid.pitch != REST
    leaps = grid.onset & (before != REST) & (np.abs(grid.pitch - before) > 2) & (np.abs(move) > 2)
    holds = sounding & (grid.pitch == before) & (move != -1) & (move != -2)
    interval = grid.pitch[:, first] - grid.pitch[:, second]
    harsh = is_dissonant(interval, True) if grid.voices == 2 else is_clash(interval)
    return _listed(harsh & leaps[:, first] & holds[:, second], first, second)


def next_moves(grid: Grid) -> np.ndarray:
    """(steps, voices): the interval by which each sounding note is left; 0 if nothing follows it within a bar."""
    moves = np.zeros_like(grid.pitch)
    for voice, pitch in enumerate(grid.pitch.T if len(grid) else ()):
        starts = np.flatnonzero(np.diff(pitch, prepend=-1))  # Runs of one pitch, or of rest.
        lengths, pitches = np.diff(starts, append=len(pitch)), pitch[starts]
        runs = np.flatnonzero(pitches != REST)
        this, following = runs[:-1], runs[1:]
        soon = starts[following] - starts[this] - lengths[this] <= grid.bar[starts[this]]
        by_run = np.zeros_like(pitches)
        by_run[this] = (pitches[following] - pitches[this]) * soon
        moves[:, voice] = np.repeat(by_run, lengths)
    return moves


def false_relations(grid: Grid) -> np.ndarray:
    """The second voice strikes the altered form of a note that the first has just had, and neither makes the change."""
    fifths = _fifths_in(grid.key)[grid.pitch % 12]
    first, second = np.nonzero(~np.eye(grid.voices, dtype=bool))
    before, sounding = _previous(fifths), grid.pitch != REST
    inflects = (np.abs(fifths - before) == 7) & sounding & _previous(sounding)
    prepared = (_previous(_chords(grid.pitch))[:, None] >> (grid.pitch % 12)) & 1 == 1
    strikes = (grid.onset & ~inflects & ~prepared)[:, second]
    altered = np.abs(before[:, first] - fifths[:, second]) == 7
    return _listed(altered & strikes & (_previous(sounding) & ~inflects)[:, first], first, second)


def crossings(grid: Grid) -> np.ndarray:
    """The steps on which a voice goes below the next one that sounds."""
    upper, lower = np.triu_indices(grid.voices, 1)
    heard = np.cumsum(grid.pitch != REST, axis=1)
    neighbours = (heard[:, lower] - heard[:, upper] == 1) & (grid.pitch[:, upper] != REST)
    crossed = neighbours & (grid.pitch[:, upper] < grid.pitch[:, lower])
    return _listed(crossed & ~_previous(crossed), upper, lower)


def _fifths_in(key: Key) -> np.ndarray:
    """Of each pitch class: from E flat to G sharp in C major, from B flat to D sharp in A minor."""
    return np.array([degree_place(pitch, key.sharps - 3 + key.minor) for pitch in range(12)])


def _chords(pitch: np.ndarray) -> np.ndarray:
    """(steps,): the pitch classes that sound, as bits."""
    return np.bitwise_or.reduce(np.where(pitch != REST, 1 << (pitch.astype(int) % 12), 0), axis=1)


def _previous(cells: np.ndarray) -> np.ndarray:
    """The same cells a step later, with silence before them."""
    shifted = np.zeros_like(cells)
    shifted[1:] = cells[:-1]
    return shifted


def _across_breaths(cells: np.ndarray, sounding: np.ndarray, step: Fraction) -> np.ndarray:
    """Carry each note's cells on through the first sixteenth of a rest."""
    for _ in range(max(SIXTEENTH // step, 1)):
        cells = np.where(~sounding & _previous(sounding), _previous(cells), cells)
        sounding = sounding | _previous(sounding)
    return cells


def _listed(faulty: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    steps, pairs = np.nonzero(faulty)
    return np.stack([steps, first[pairs], second[pairs]], axis=1)
