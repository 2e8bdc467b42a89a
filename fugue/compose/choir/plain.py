"""A plain hymn: the cheapest path through the voicings of the chords that fit each note, by Viterbi's method.

Off the beat the choir may also keep its chord, while the tune passes over it.
"""

from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise
from zlib import crc32

import numpy as np

from fugue.compose.canvas import MUST_HOLD, MUST_STRIKE, Canvas
from fugue.compose.choir.grammar import CHORD, chords_in, opening_costs, progressions, sonority
from fugue.compose.choir.options import BASS, MOST_NOTES, SOPRANO
from fugue.compose.choir.voicing import FAULT, VOICING, best_origins, doubling_costs, spacings
from fugue.compose.search.particles import local_keys
from fugue.errors import FugueError
from fugue.grid import REST, Grid
from fugue.theory.chords import class_set, fits_triad_on
from fugue.theory.keys import key_number
from fugue.theory.metre import HALF_BAR, PULSE

WHIM = 0.35  # By how much a seed sways the cost of a chord.
OFF_BEAT = 1.6  # The cost of a new chord there.
CADENCE, LAST_CADENCE = 1.2, 6.0  # How much they matter.
OPEN_FIFTH = 1.2  # Of a line that steps onto the fifth of its last chord, where it could close on a root.
WIDTH = 400  # Voicings kept at each note.


class PlainHymn:
    """Writes the free voices of a choir's canvas. With no seed it writes the very cheapest setting."""

    def __init__(self, canvas: Canvas, seed: int | None, power: float = 1.0) -> None:
        self.canvas, self.seed, self.whim, grid = canvas, seed, WHIM / power, canvas.grid
        self.required = np.zeros(len(grid), int) if canvas.required is None else canvas.required
        self.keys = np.where((keys := local_keys(canvas)) < 0, _keys_of_lines(canvas), keys)
        sings = canvas.free.max(axis=1)
        strikes = grid.onset.any(axis=1) | (self.required != 0) | (canvas.attack == MUST_STRIKE).any(axis=1)
        strikes = (strikes & (canvas.attack != MUST_HOLD).any(axis=1)) | np.diff(sings, prepend=False)
        edges = np.append(np.flatnonzero(strikes), len(grid)).tolist()
        self.slots = [(start, stop) for start, stop in zip(edges, edges[1:], strict=False) if sings[start]]
        if len(self.slots) > MOST_NOTES:
            raise FugueError(f"a plain hymn may have {MOST_NOTES:,} notes, and this tune has {len(self.slots):,}")
        self.voicings = [self._voicings(*slot) for slot in self.slots]
        self.layers: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []  # Voicings, their origins, which are held.

    def rewrite(self, _: Grid, steps: np.ndarray) -> Grid:
        """The canvas's detours have changed on these steps."""
        del self.layers[bisect_left(self.slots, (steps.argmax(), 0)) :]
        return self.write()

    def write(self) -> Grid:
        layers = self.layers
        for index, (start, _) in list(enumerate(self.slots))[len(layers) :]:
            chords, voicings = self.voicings[index]
            now, origins, held = voicings.copy(), np.zeros(len(voicings), int), np.zeros(len(voicings), bool)
            if layers:
                now, origins, held = self._step(layers[-1][0], chords, now, index)
            else:
                now["cost"] += opening_costs(now["chord"])
            if self.canvas.detours is not None:
                now["cost"] += self.canvas.detours[start, range(4), now["pitches"] % 12].sum(axis=1)
            order = np.argsort(now["cost"], kind="stable")[:WIDTH]
            layers.append((now[order], origins[order], held[order]))
        pitch, onset, chosen = self.canvas.grid.pitch.copy(), self.canvas.grid.onset.copy(), 0
        for (start, stop), (voicings, origins, held) in zip(self.slots[::-1], layers[::-1], strict=True):
            free = self.canvas.free[start:stop]
            pitch[start:stop] = np.where(free, voicings["pitches"][chosen], pitch[start:stop])
            onset[start] |= free[0] & ~held[chosen]
            chosen = origins[chosen]
        return replace(self.canvas.grid, pitch=pitch, onset=onset)

    def _step(
        self, before: np.ndarray, chords: np.ndarray, now: np.ndarray, index: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        canvas, (last, joint), (start, stop) = self.canvas, self.slots[index - 1], self.slots[index]
        stress, breathes = canvas.grid.stress, joint < start or canvas.repose[last]
        _, firsts, kinds = np.unique(before["kind"], return_index=True, return_inverse=True)
        before = before.copy()
        before["kind"] = kinds
        accent = int(stress[start] - stress[last]) * (stress[start] >= HALF_BAR or stress[start] < stress[last])
        closes = canvas.repose[start] and not breathes
        finality = closes * (LAST_CADENCE if index == len(self.slots) - 1 else CADENCE)
        moves = progressions(before["chord"][firsts], chords, accent, finality) * (0.3 if breathes else 1)
        totals, origins = best_origins(before, now, moves, canvas.free[start], 0.4 if breathes else 1.0)
        is_off_beat = stress[start] < PULSE and not breathes and not self.required[start] and not closes
        now["cost"] += totals + OFF_BEAT * is_off_beat
        if not is_off_beat:
            return now, origins, np.zeros(len(now), bool)
        kept = self._kept(before, start, stop)
        kept["kind"] += len(chords)
        held = np.arange(len(now) + len(kept)) >= len(now)
        return np.concatenate([now, kept]), np.append(origins, np.arange(len(kept))), held

    def _kept(self, before: np.ndarray, start: int, stop: int) -> np.ndarray:
        """The same chords under the tune's next note, which is one of their own or else an ornament."""
        kept, grid, free = before.copy(), self.canvas.grid, self.canvas.free[start]
        pitches = kept["pitches"] = np.where(free | (grid.pitch[start] == REST), kept["pitches"], grid.pitch[start])
        for voice in np.flatnonzero(grid.onset[start]):
            earlier, pitch, later = grid.pitch[[start - 1, start, min(stop, len(grid) - 1)], voice].astype(int)
            leaps = int(abs(pitch - earlier) > 2) + int(abs(later - pitch) > 2)
            ornament = (0.1, 2.5, FAULT)[leaps] + 3 * (grid.stress[start:stop] >= PULSE).any()
            kept["cost"] += np.where(kept["chord"]["tones"] >> pitch % 12 & 1, 0, ornament)
        kept["cost"] += 1 + FAULT * (np.diff(pitches) > 0).any(axis=1) + 3 * (-np.diff(pitches)[:, :2] > 12).any(axis=1)
        kept["cost"] += FAULT * (~self.canvas.allowed[start, range(4), pitches % 12] & free).any(axis=1)
        return kept

    def _voicings(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """The chords that can stand there, and their voicings, each with its own cost."""
        canvas, given, free = self.canvas, self.canvas.grid.pitch[start].tolist(), self.canvas.free[start]
        ranges = tuple((pitch, pitch) if pitch else own for pitch, own in zip(given, canvas.ranges or (), strict=True))
        rows, costs = spacings(ranges)
        classes = np.bitwise_or.reduce(1 << rows % 12, axis=1)
        allowed = canvas.allowed[start:stop].min(axis=0)
        flaws = (~allowed[range(4), rows % 12] & free).sum(axis=1) + (self.required[start] & ~classes != 0)
        flaws += canvas.repose[start] & ~fits_triad_on(classes, rows[:, BASS])
        rows, costs, classes = (each[flaws == flaws.min()] for each in (rows, costs, classes))
        chords = chords_in(int(self.keys[start]))
        fits = (classes[:, None] & ~chords["tones"] == 0) & (chords["needs"] & ~classes[:, None] == 0)
        fits &= rows[:, BASS, None] % 12 == chords["bass"]
        if not fits.any():
            chords, fits = self._sonorities(start, rows, class_set(np.flatnonzero(allowed[free, :12].any(axis=0))))
        chords, (row, kind) = chords[fits.any(axis=0)], np.nonzero(fits[:, fits.any(axis=0)])
        voicings = np.zeros(len(row), VOICING)
        voicings["pitches"], voicings["chord"], voicings["kind"] = rows[row], chords[kind], kind
        own = self._chord_costs(chords, start, stop)[kind]
        voicings["cost"] = own + costs[row] + doubling_costs(rows[row], voicings["chord"])
        return chords, voicings

    def _sonorities(self, start: int, rows: np.ndarray, tones: int) -> tuple[np.ndarray, np.ndarray]:
        basses = np.unique(rows[:, BASS] % 12)
        key, needs = int(self.keys[start]), int(self.required[start])
        chords = np.concatenate([sonority(key, tones, needs, int(bass)) for bass in basses], dtype=CHORD)
        return chords, rows[:, BASS, None] % 12 == basses

    def _steps_to(self, start: int) -> bool:
        """Whether the tune comes by step to its note, or to an anticipation of it."""
        tune = self.canvas.grid.pitch[max(start - int(self.canvas.grid.bar[start]), 0) : start + 1, SOPRANO]
        return bool((abs(tune[tune != tune[-1]][-1:] - tune[-1]) <= 2).any())

    def _chord_costs(self, chords: np.ndarray, start: int, stop: int) -> np.ndarray:
        """A seed sways like notes of the tune alike, so that a line which returns has its harmony again."""
        grid = self.canvas.grid
        is_weak, is_long = grid.stress[start] < PULSE, stop - start > grid.bar[start] // 2
        costs = chords["cost"] * (1 + 0.5 * is_long) + FAULT * (chords["is_six_four"] & (is_weak or stop == len(grid)))
        tune = grid.pitch[start, SOPRANO]
        if tune and self.canvas.repose[start] and self._steps_to(start):
            costs = costs + OPEN_FIFTH * (chords["is_tonic"] & ((tune - chords["root"]) % 12 == 7))
        if self.seed is None:
            return costs
        around = grid.pitch[[max(start - 1, 0), start, min(stop, len(grid) - 1)]]
        whims = np.random.default_rng([self.seed, crc32(around.tobytes())]).gumbel(0, self.whim, (12, 12))
        return costs - whims[chords["root"], chords["bass"]]


def _keys_of_lines(canvas: Canvas) -> np.ndarray:
    """For each step: the home key, or the dominant where a line of a major tune has turned to it."""
    home, tune = canvas.score.key, canvas.grid.pitch[:, SOPRANO]
    keys, degrees = np.full(len(tune), key_number(home)), np.where(tune == REST, -1, (tune - home.tonic) % 12)
    ends = np.flatnonzero(canvas.repose[:-1] & ~canvas.repose[1:]) + 1
    for first, stop in pairwise([0, *ends]) if not home.minor else ():
        keys[first + _turn_to_dominant(degrees[first:stop]) : stop] = (home.tonic + 7) % 12
    return keys


def _turn_to_dominant(degrees: np.ndarray) -> int:
    """The step of a sharpened fourth that is not undone, or of a close down from the seventh; else the line's end."""
    changes = np.flatnonzero(np.diff(degrees, prepend=-2))
    sharpened = changes[(degrees[changes] == 6) & (changes > np.flatnonzero(degrees == 5).max(initial=-1))]
    if len(sharpened) and degrees[-1] in (7, 11, 2):
        return int(sharpened[0])
    return int(changes[-3]) if degrees[changes[-3:]].tolist() == [11, 9, 7] else len(degrees)
