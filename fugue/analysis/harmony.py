"""The local key and the chord at each step: the cheapest path through all keys and their chords."""

from functools import cache
from typing import NamedTuple

import numpy as np

from fugue.compiled import kernel
from fugue.grid import REST, Grid
from fugue.theory.chords import TONES
from fugue.theory.intervals import OCTAVE, is_step
from fugue.theory.keys import KEYS, PROFILES, key_number, signatures_apart
from fugue.theory.metre import HALF_PULSE


class Chord(NamedTuple):
    numeral: str
    root: int  # In semitones above the tonic.
    quality: str
    rarity: float  # The cost of moving to it.


def _chords(table: str) -> list[Chord]:
    rows = (row.split(maxsplit=3) for row in table.split(","))
    return [Chord(numeral, int(root), quality.strip(), float(rarity)) for numeral, root, rarity, quality in rows]


_DOMINANTS = """V 7 0.1 major, V7 7 0.5 dominant seventh, viio 11 0.7 diminished, V/V 2 1.6 major,
    V7/V 2 1.7 dominant seventh, viio7/V 6 2.2 diminished seventh, """
_MAJOR = """I 0 0 major, ii 2 0.6 minor, ii7 2 0.9 minor seventh, iii 4 1.1 minor, IV 5 0.4 major,
    IVmaj7 5 1.6 major seventh, vi 9 0.6 minor, vi7 9 1.5 minor seventh, viiø7 11 1.5 half-diminished seventh,
    viio7 11 2.2 diminished seventh, Imaj7 0 2 major seventh, iii7 4 2 minor seventh, V7/IV 0 1.8 dominant seventh,
    V/vi 4 2.2 major, V/ii 9 2.2 major"""
_MINOR = """i 0 0 minor, iio 2 1 diminished, iiø7 2 0.9 half-diminished seventh, III 3 0.9 major, iv 5 0.4 minor,
    iv7 5 1.4 minor seventh, IV 5 1.3 major, v 7 1.3 minor, VI 8 0.7 major, VImaj7 8 1.8 major seventh,
    VII 10 1.2 major, viio7 11 0.9 diminished seventh, I 0 1.8 major, N 1 2.2 major, i7 0 2 minor seventh"""
CHORDS = (_chords(_DOMINANTS + _MAJOR), _chords(_DOMINANTS + _MINOR))  # By mode.

# Costs. Those of notes are for each half pulse that they sound.
FOREIGN_NOTE, ORNAMENT, MISSING_TONE, ODD_BASS, OUT_OF_KEY = 2.2, 0.3, 0.45, 0.5, 0.3
CHANGE = np.array([0, 1.1, 0.25, 0.05, 0])  # Of chord, by stress.
MODULATION, REMOTE, AWAY = 3.0, 1.0, 0.02
ROOT_MOTIONS = np.array([0.1, 0, 0.1, 0.5, 0.5, -0.3, 0.5, 0.2, 0.2, 0.2, 0.5, 0.5])  # By rising semitones.


class Harmony(NamedTuple):
    """One value for each step."""

    keys: np.ndarray
    chords: np.ndarray  # Indices in CHORDS, for the key's mode.

    def chord(self, step: int) -> Chord:
        return CHORDS[self.keys[step] // OCTAVE][self.chords[step]]


def find_harmony(grid: Grid) -> Harmony:
    starts = np.union1d(0, np.flatnonzero(grid.stress >= HALF_PULSE))
    if not len(grid):
        return Harmony(starts[:0], starts[:0])
    keys = np.arange(KEYS)
    roots, rarities = (np.array([[chord[field] for chord in mode] for mode in CHORDS]) for field in (1, 3))
    moves = (ROOT_MOTIONS[(roots[:, None] - roots[..., None]) % OCTAVE] + rarities[:, None]).repeat(OCTAVE, axis=0)
    modulations = MODULATION + REMOTE * signatures_apart(keys[:, None], keys)
    entries = rarities.repeat(OCTAVE, axis=0)
    path = _cheapest_path(_misfits(grid, starts), CHANGE[grid.stress[starts]], moves, modulations, entries)
    return Harmony(*path.repeat(np.diff(starts, append=len(grid)), axis=0).T)


def _misfits(grid: Grid, starts: np.ndarray) -> np.ndarray:
    """(slices, keys, chords): how badly each chord explains the notes from each start to the next."""

    def amounts(weights: np.ndarray) -> np.ndarray:
        found = np.zeros((len(grid), OCTAVE), np.float32)
        np.add.at(found, (np.arange(len(grid))[:, None], grid.pitch % OCTAVE), weights * (grid.pitch != REST))
        return np.add.reduceat(found, starts) / np.diff(starts, append=len(grid))[:, None].astype(np.float32)

    tones, members, upper = _templates()
    weights, sounding = _structural(grid), amounts(np.ones(1))
    bass = amounts(weights * (grid.pitch == grid.lowest[:, None]))
    cost = FOREIGN_NOTE * amounts(weights) @ (1 - members) + MISSING_TONE * (sounding == 0) @ tones
    cost += ODD_BASS * bass @ upper
    by_key = -OUT_OF_KEY * sounding @ np.minimum(PROFILES, -2.3).T + AWAY * (np.arange(KEYS) != key_number(grid.key))
    return (cost.reshape(len(starts), KEYS, -1) + by_key[..., None]).astype(np.float32)


@cache
def _templates() -> np.ndarray:
    """Three tables (12, keys * chords): how much each tone is missed, which belong, and which make an odd bass."""
    tables = np.zeros((3, OCTAVE, KEYS, len(CHORDS[0])), np.float32)
    for key in range(KEYS):
        for index, chord in enumerate(CHORDS[key // OCTAVE]):
            classes = (key + chord.root + np.array(TONES[chord.quality])) % OCTAVE
            tables[:, classes, key, index] = np.array([[1, 1, 0.4, 1], [1, 1, 1, 1], [0, 0.15, 1, 0.4]])[
                :, : len(classes)
            ]
    return tables.reshape(3, OCTAVE, -1)


def _structural(grid: Grid) -> np.ndarray:
    """(steps, voices): 1, or less for what may be a passing note, a neighbour or a suspension."""
    weights = np.ones(grid.pitch.shape, np.float32)
    for voice in range(grid.voices):
        starts, lengths, pitches = grid.notes(voice)
        if len(starts):
            reached, left = np.diff(pitches, prepend=pitches[0]), np.diff(pitches, append=pitches[-1])
            note = (np.searchsorted(starts, np.arange(len(grid)), side="right") - 1).clip(0)
            passing = (is_step(reached) & is_step(left) & (lengths <= grid.beat[starts]))[note]
            held_over = np.arange(len(grid)) - grid.position % grid.pulse > starts[note]
            suspended = (is_step(left) & (left < 0))[note] & (held_over | (reached == 0)[note])
            unaccented = (grid.position % grid.beat > 0)[starts][note]
            weights[passing, voice] = 2 * ORNAMENT
            weights[passing & unaccented | suspended, voice] = ORNAMENT
    return weights


@kernel
def _cheapest_path(
    misfits: np.ndarray, changes: np.ndarray, moves: np.ndarray, modulations: np.ndarray, entries: np.ndarray
) -> np.ndarray:
    """(slices, 2): the key and the chord, by Viterbi's method. A new key is entered from the old one's best chord."""
    slices, keys, chords = misfits.shape
    totals, earlier = misfits[0] + entries, np.zeros((slices, keys, chords, 2), np.int8)
    for at in range(1, slices):
        before, best = totals.copy(), [totals[key].argmin() for key in range(keys)]
        for key in range(keys):
            origin, leaving = key, np.inf
            for other in range(keys):
                if other != key and before[other, best[other]] + modulations[other, key] < leaving:
                    origin, leaving = other, before[other, best[other]] + modulations[other, key]
            for chord in range(chords):
                cost, source = leaving + changes[at] + entries[key, chord], (origin, best[origin])
                for other in range(chords):
                    move = 0.0 if other == chord else changes[at] + moves[key, other, chord]
                    if before[key, other] + move < cost:
                        cost, source = before[key, other] + move, (key, other)
                totals[key, chord] = cost + misfits[at, key, chord]
                earlier[at, key, chord, 0], earlier[at, key, chord, 1] = source
    path, (key, chord) = np.empty((slices, 2), np.int64), divmod(totals.argmin(), chords)
    for at in range(slices - 1, -1, -1):
        path[at, 0], path[at, 1] = key, chord
        key, chord = earlier[at, key, chord, 0], earlier[at, key, chord, 1]
    return path
