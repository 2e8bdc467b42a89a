"""Four-part writing by the book: how a chord is spaced and doubled, and how each voice goes on to the next."""

from functools import lru_cache

import numpy as np

from fugue.compiled import kernel, leaf
from fugue.compose.choir.grammar import CHORD
from fugue.compose.choir.options import BASS, SOPRANO
from fugue.theory import jitable  # noqa: F401
from fugue.theory.intervals import OCTAVE, is_perfect

VOICING = np.dtype([("pitches", np.int64, 4), ("chord", CHORD), ("kind", np.int64), ("cost", np.float64)], align=True)
EASY = np.array([(64, 76), (60, 69), (54, 64), (43, 57)])  # Where each voice is at ease.
FAULT = 30.0
# The cost of a move, by its semitones up to one more than an octave: in the soprano, the inner voices and the bass.
_INNER = [0.15, 0.1, 0.1, 0.5, 0.5, 0.9, FAULT, 1.8, 3.5, 3.5, FAULT, FAULT, 5, FAULT]
MOVES = np.array(
    [
        [0.5, 0, 0, 0.4, 0.4, 0.9, FAULT, 1.5, 2.5, 3, FAULT, FAULT, 4, FAULT],
        _INNER,
        _INNER,
        [0.1, 0, 0, 0.15, 0.15, 0.2, 3, 0.3, 1.5, 1.5, FAULT, FAULT, 0.7, FAULT],
    ]
)


@lru_cache(256)
def spacings(ranges: tuple[tuple[int, int], ...]) -> tuple[np.ndarray, np.ndarray]:
    """(n, 4): all the pitches that the voices can take together, in order and close enough; and their costs."""
    rows = np.stack(np.meshgrid(*(np.arange(low, high + 1) for low, high in ranges)), axis=-1).reshape(-1, 4)
    gaps = -np.diff(rows)
    flaws = (gaps < 0).sum(axis=1) + (gaps[:, :2] > OCTAVE).sum(axis=1)
    rows, gaps = rows[flaws == flaws.min()], gaps[flaws == flaws.min()]
    strain = np.abs(rows - rows.clip(*EASY.T)).sum(axis=1)
    is_muddy = (rows[:, 2] < 50) & (gaps[:, 2] < 7)
    return rows, 0.2 * strain + (gaps == 0) @ (0.9, 0.7, 0.3) + 0.8 * is_muddy + 0.3 * (gaps[:, 2] - 17).clip(0, 9)


def doubling_costs(pitches: np.ndarray, chords: np.ndarray) -> np.ndarray:
    """For rows of pitches, each with its chord."""
    classes = pitches % OCTAVE

    def doubled(tones: np.ndarray) -> np.ndarray:
        return (tones[:, None] >> classes & 1).sum(axis=1) > 1

    is_major_third = (chords["third"] - chords["root"]) % OCTAVE == 4
    thirds, roots = ((classes == chords[tone][:, None]).sum(axis=1) for tone in ("third", "root"))
    costs = FAULT * (doubled(chords["rises"]) | (doubled(chords["falls"]) & (chords["root"] >= 0)))
    costs += 0.9 * (np.bitwise_or.reduce(1 << classes, axis=1) != chords["tones"]) + 0.25 * (roots < 2)
    costs += (thirds > 1) * np.where(is_major_third, 1.3, 0.1) + 2 * doubled(chords["falls"])
    return costs + FAULT * (chords["is_six_four"] & ~doubled(1 << chords["bass"]))


@kernel
def best_origins(
    before: np.ndarray, after: np.ndarray, progressions: np.ndarray, free: np.ndarray, care: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each voicing, the cheapest way to it and whence. Those `before` are in order of cost.

    `care` is less than 1 across a breath.
    """
    totals, origins = np.full(len(after), np.inf), np.zeros(len(after), np.int64)
    for j, b in enumerate(after):
        for i, a in enumerate(before):
            if a.cost >= totals[j]:
                break
            cost = a.cost + progressions[a.kind, b.kind]
            if cost < totals[j]:
                cost += _lines_cost(a, b, free, care) + _pairs_cost(a, b, free)
                if cost < totals[j]:
                    totals[j], origins[j] = cost, i
    return totals, origins


@leaf
def _lines_cost(a: np.record, b: np.record, free: np.ndarray, care: float) -> float:
    cost, changes = 0.0, a.chord.root != b.chord.root or a.chord.root < 0
    for v in range(4):
        was, now = a.pitches[v] % OCTAVE, b.pitches[v] % OCTAVE
        move, fifths = b.pitches[v] - a.pitches[v], b.chord.places[now] - a.chord.places[was]
        if free[v]:
            size = MOVES[v, min(abs(move), OCTAVE + 1)]
            is_augmented = abs(move) > 1 and abs(fifths) > 5 and fifths * move > 0
            cost += (
                size * (care if size < FAULT else 1) + FAULT * is_augmented + 2 * (abs(fifths) > 5 and abs(move) > 1)
            )
        if a.chord.falls >> was & 1 and not -2 <= move <= 0:
            cost += 6 if changes else 2
        if a.chord.rises >> was & 1 and changes and b.chord.tones >> a.chord.goal & 1 and move != 1:
            cost += care * (5 if v == BASS or (v == SOPRANO and free[v]) else 1.2 * free[v])
        if b.chord.falls >> now & 1 and move:
            cost += 2.5 if b.chord.goal < 0 else 0.8 * (move < -2)
    if (a.chord.is_six_four or b.chord.is_six_four) and abs(b.pitches[BASS] - a.pitches[BASS]) % OCTAVE > 2:
        cost += 1 if a.chord.root == a.chord.bass else FAULT
    return cost


@leaf
def _pairs_cost(a: np.record, b: np.record, free: np.ndarray) -> float:
    cost, ups, downs = 0.0, 0, 0
    for u in range(4):
        rise = b.pitches[u] - a.pitches[u]
        ups, downs = ups + (rise > 0), downs + (rise < 0)
        for v in range(u + 1, 4):
            if not free[u] and not free[v]:
                continue
            other, gap = b.pitches[v] - a.pitches[v], b.pitches[u] - b.pitches[v]
            if is_perfect(gap) and rise % OCTAVE and (rise - other) % OCTAVE == 0:
                cost += FAULT * (2 if rise == other else 1)
            elif is_perfect(gap) and rise * other > 0 and a.chord.root != b.chord.root:
                cost += (5 if abs(rise) > 2 else 0.2) if v - u == BASS else 0.4 * (abs(rise) > 2)
            if v == u + 1 and (b.pitches[v] > a.pitches[u] or b.pitches[u] < a.pitches[v]):
                cost += 2 if a.chord.root != b.chord.root else 0.6
            cost += 4 * (_contradicts(a, b, u, v) or _contradicts(a, b, v, u))
    return cost + 0.7 * (max(ups, downs) == 4)


@leaf
def _contradicts(a: np.record, b: np.record, u: int, v: int) -> bool:
    """A false relation: v takes the altered form of the note that u had, which was not its own."""
    was = a.chord.places[a.pitches[u] % OCTAVE]
    return abs(b.chord.places[b.pitches[v] % OCTAVE] - was) == 7 and (a.pitches[u] - a.pitches[v]) % OCTAVE != 0
