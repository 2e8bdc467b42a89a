"""How badly two given lines go together, in nats. 0 is flawless.

The free voices cannot mend a fault between two given notes, so everything that a plan fixes is first weighed here.
Whenever either line strikes, a few events describe the moment: the interval in its place, how each note came and how
it leaves. Their weights tell Bach's pairs of voices from the same voices shifted (`scripts/fit_friction.py`), and a
moment costs as much as it looks shifted.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from fugue.compiled import kernel, leaf
from fugue.compose.fugue.plan import Plan, PlannedEntry
from fugue.grid import REST, note_spans
from fugue.score import Key, Note
from fugue.storage import ASSETS
from fugue.theory import jitable  # noqa: F401
from fugue.theory.intervals import OCTAVE
from fugue.theory.voice_leading import are_parallel

SHIPPED = ASSETS / "friction.npz"
FORBIDDEN = 1000.0
PITCH, STRUCK, ROLE, LEFT, FIFTHS, HEARD = range(6)  # LEFT: steps to the note's end. HEARD: the pitch before a rest.
EVENTS, CODES = 6, 2048  # At each moment, and of each event.
# By semitones: octave, second, third or sixth, fourth, tritone, fifth, seventh. A fourth over the bass is kind 7.
KINDS = np.array([0, 1, 1, 2, 2, 3, 4, 5, 2, 2, 6, 6])


class Tables(NamedTuple):
    pairs: np.ndarray  # (EVENTS, CODES): the logit that a moment is not Bach's.
    chords: np.ndarray  # (bass is given, beat is strong, 4096): the cost of these intervals above the lowest note.
    limits: np.ndarray  # Cost for a pulse: the most that Bach commonly allows, and what shifted voices come to.


@cache
def tables() -> Tables:
    with np.load(SHIPPED) as file:
        return Tables(*(file[name].astype(np.float64) for name in Tables._fields))


class Strand(NamedTuple):
    """A line in its voice, step by step."""

    voice: int
    start: int  # In steps since the start of the plan.
    shift: int  # Semitones to add to its pitches: whole octaves.
    cells: np.ndarray  # int16 (steps, 6)

    @classmethod
    def of(cls, notes: Sequence[Note], voice: int, key: Key, plan: Plan) -> Strand:
        spans, pitches = note_spans(tuple(notes), plan.step), np.array([note.pitch for note in notes])
        cells = cells_of(spans - spans[0, 0], pitches, key.sharps - 3 + key.minor)
        return cls(voice, int(spans[0, 0] - plan.start // plan.step), 0, cells)


def strands_of(entries: Sequence[PlannedEntry], plan: Plan) -> list[Strand]:
    return [Strand.of(plan.notes(entry), entry.voice, entry.key, plan) for entry in entries]


def cells_of(spans: np.ndarray, pitches: np.ndarray, flattest: np.ndarray | int) -> np.ndarray:
    """`spans` holds each note's first step and the step after its last. Notes are spelled from `flattest` up."""
    steps = np.arange(spans[-1, 1])
    note = np.searchsorted(spans[:, 0], steps, side="right") - 1
    moves = np.concatenate([[-1], np.diff(pitches), [-1]])  # Free notes can reach it and leave it by step.
    struck, left = spans[note, 0] == steps, spans[note, 1] - steps
    arrival = (struck & (moves[note] != 0)) * (1 + (abs(moves[note]) > 2))  # Held, by step, or by leap.
    departure = np.where((moves == 0) | (abs(moves) > 2), 2, moves > 0)[note + 1]  # Down a step, up one, or otherwise.
    fifths = (7 * pitches - flattest) % OCTAVE + flattest
    heard = pitches[note] * (left >= 0)
    columns = [heard * (left > 0), struck, 3 * arrival + departure, left, fifths[note], heard]
    return np.stack(columns, axis=1).astype(np.int16)


def friction(these: Sequence[Strand], those: Sequence[Strand], plan: Plan, *, lenient: bool = False) -> np.ndarray:
    """(these, those). FORBIDDEN for parallels, for two lines in one voice, and for more friction than Bach allows.

    A user's own choice is judged leniently: it need only be better than chance.
    """
    if not these or not those:
        return np.zeros((len(these), len(those)))
    frame = plan.steps(plan.pulse), plan.steps(plan.stride), plan.voices - 1
    return _table(*_packed(these), *_packed(those), frame, tables().pairs, tables().limits[int(lenient)])


def _packed(strands: Sequence[Strand]) -> tuple[np.ndarray, np.ndarray]:
    """All the cells end to end, and for each strand its voice, start, shift, first cell and length."""
    lengths = np.array([len(strand.cells) for strand in strands])
    heads = np.column_stack([[strand[:3] for strand in strands], lengths.cumsum() - lengths, lengths])
    return np.concatenate([strand.cells for strand in strands]), heads.astype(np.int64)


@kernel
def _table(
    cells: np.ndarray,
    heads: np.ndarray,
    others: np.ndarray,
    other_heads: np.ndarray,
    frame: tuple[int, int, int],
    weights: np.ndarray,
    limit: float,
) -> np.ndarray:
    table, codes = np.zeros((len(heads), len(other_heads))), np.zeros(EVENTS, np.int64)
    for i, a in enumerate(heads):
        for j, b in enumerate(other_heads):
            first, stop = max(a[1], b[1]), min(a[1] + a[4], b[1] + b[4])
            if a[0] == b[0]:
                table[i, j] = FORBIDDEN * (first <= stop)  # A free note must come between them.
            elif first < stop:
                mine, theirs = cells[a[3] + first - a[1] :][: stop - first], others[b[3] + first - b[1] :]
                high, low, rise = (mine, theirs, a[2] - b[2]) if a[0] < b[0] else (theirs, mine, b[2] - a[2])
                place = first, rise, abs(a[0] - b[0]), int(max(a[0], b[0]) == frame[2])
                table[i, j] = _pair(high, low, place, frame, weights, limit, codes)
    return table


@leaf
def _pair(
    high: np.ndarray, low: np.ndarray, place: tuple, frame: tuple, weights: np.ndarray, limit: float, codes: np.ndarray
) -> float:
    steps, rise, cost = min(len(high), len(low)), place[1], 0.0
    for t in range(steps):
        if describe(high, low, t, place, frame, codes):
            before, now = (high[t - 1, HEARD] + rise) * (high[t - 1, HEARD] > 0), high[t, PITCH] + rise
            logit = 0.0
            for event in range(EVENTS):
                logit += weights[event, codes[event]]
            cost += max(logit, 0.0)
            if t and are_parallel(before, low[t - 1, HEARD], now, low[t, PITCH]):
                return FORBIDDEN
            if cost > limit * (steps + 2 * frame[1]) / frame[0]:
                return FORBIDDEN
    return cost


@kernel
def describe(high: np.ndarray, low: np.ndarray, t: int, place: tuple, frame: tuple, codes: np.ndarray) -> bool:
    """The events at cell t of two lines, if both sound and either strikes.

    `place` has the step of cell 0, the semitones to add to `high`, the distance of the voices, and 1 if `low` is the
    bass. `frame` starts with the steps of a pulse and of a stride.
    """
    if high[t, PITCH] == REST or low[t, PITCH] == REST or not (high[t, STRUCK] or low[t, STRUCK]):
        return False
    (first, rise, apart, on_bass), pulse, stride = place, frame[0], frame[1]
    gap, step = high[t, PITCH] + rise - low[t, PITCH], first + t
    size, strikers = abs(gap) % OCTAVE, high[t, STRUCK] + 2 * low[t, STRUCK] - 1
    kind = 7 if size == 5 and on_bass else KINDS[size]
    accent = (2 * step % pulse == 0) + (step % pulse == 0) + (step % stride == 0)
    spelled = min(max((high[t, FIFTHS] - low[t, FIFTHS]) * (1 if gap >= 0 else -1), -10), 10) + 10
    lasts = min(2 * min(high[t, LEFT], low[t, LEFT]) // pulse, 4)
    last, earlier = _size(high, low, t - 1, rise), _size(high, low, t - pulse, rise)
    similar = t > 0 and (high[t, PITCH] - high[t - 1, PITCH]) * (low[t, PITCH] - low[t - 1, PITCH]) > 0
    moved = t >= pulse and high[t, PITCH] != high[t - pulse, PITCH]
    then = max(t - (pulse + 1) // 2, 0)
    false = abs(high[t, FIFTHS] - low[then, FIFTHS]) == 7 or abs(low[t, FIFTHS] - high[then, FIFTHS]) == 7
    codes[0] = ((spelled * 4 + accent) * 2 + on_bass) * 2 + false
    codes[1] = ((kind * 9 + high[t, ROLE]) * 9 + low[t, ROLE]) * 2 + (accent > 1)
    codes[2] = ((kind * 5 + lasts) * 4 + accent) * 3 + strikers
    codes[3] = ((last * OCTAVE + size) * 2 + (strikers == 2)) * 2 + similar
    codes[4] = (accent > 1) * (1 + (earlier * OCTAVE + size) * 2 + moved)
    codes[5] = ((min(max(gap // 3, -3), 12) + 3) * 4 + min(apart, 3)) * 2 + on_bass
    return True


@leaf
def _size(high: np.ndarray, low: np.ndarray, t: int, rise: int) -> int:
    """The interval within an octave; OCTAVE where there is none."""
    sounds = t >= 0 and high[t, PITCH] != REST and low[t, PITCH] != REST
    return abs(high[t, PITCH] + rise - low[t, PITCH]) % OCTAVE if sounds else OCTAVE
