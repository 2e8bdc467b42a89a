"""How badly two given lines go together, by the rules of two-part counterpoint. 0 is flawless.

The free voices cannot mend a fault between two given notes, so everything that a plan fixes is first weighed here.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fugue.compiled import kernel
from fugue.compose.fugue.plan import Plan, PlannedEntry
from fugue.grid import REST, note_spans
from fugue.score import Key, Note

FORBIDDEN = 100.0
OPEN = 99  # The interval before a line's first note and after its last, which a free note will decide.
PITCH, STRUCK, INTO, OUT, LEFT, FIFTHS = range(6)  # LEFT counts the steps that the note still lasts.


class Strand(NamedTuple):
    """A line in its voice, step by step."""

    voice: int
    start: int  # In steps since the start of the plan.
    shift: int  # Semitones to add to its pitches.
    cells: np.ndarray  # int16 (steps, 6)

    @classmethod
    def of(cls, notes: Sequence[Note], voice: int, key: Key, plan: Plan) -> Strand:
        spans = note_spans(tuple(notes), plan.step)
        pitches = np.array([note.pitch for note in notes])
        return cls(voice, int(spans[0, 0] - plan.start // plan.step), 0, cells_of(spans - spans[0, 0], pitches, key))


def strands_of(entries: Sequence[PlannedEntry], plan: Plan) -> list[Strand]:
    return [Strand.of(plan.notes(entry), entry.voice, entry.key, plan) for entry in entries]


def cells_of(spans: np.ndarray, pitches: np.ndarray, key: Key) -> np.ndarray:
    """`spans` holds each note's first step and the step after its last."""
    steps = np.arange(spans[-1, 1])
    note = np.searchsorted(spans[:, 0], steps, side="right") - 1
    moves = np.concatenate([[OPEN], np.diff(pitches), [OPEN]])
    flattest = key.sharps - 3 + key.minor
    fifths = (7 * pitches - flattest) % 12 + flattest
    left = spans[note, 1] - steps
    columns = [pitches[note] * (left > 0), spans[note, 0] == steps, moves[note], moves[note + 1], left, fifths[note]]
    return np.stack(columns, axis=1).astype(np.int16)


def friction(these: Sequence[Strand], those: Sequence[Strand], plan: Plan) -> np.ndarray:
    """(these, those). FORBIDDEN for parallels, for two lines in one voice, and for more friction than Bach allows."""
    if not these or not those:
        return np.zeros((len(these), len(those)))
    beat, stride = plan.steps(plan.pulse), plan.steps(plan.stride)
    return _table(*_packed(these), *_packed(those), beat, stride, plan.voices - 1)


def _packed(strands: Sequence[Strand]) -> tuple[np.ndarray, np.ndarray]:
    """All the cells end to end, and for each strand its voice, start, shift, first cell and length."""
    lengths = np.array([len(strand.cells) for strand in strands])
    heads = np.column_stack([[strand[:3] for strand in strands], lengths.cumsum() - lengths, lengths])
    return np.concatenate([strand.cells for strand in strands]), heads.astype(np.int64)


@kernel
def _table(
    cells: np.ndarray, heads: np.ndarray, others: np.ndarray, other_heads: np.ndarray, beat: int, stride: int, bass: int
) -> np.ndarray:
    table = np.zeros((len(heads), len(other_heads)))
    for i in range(len(heads)):
        for j in range(len(other_heads)):
            a, b = heads[i], other_heads[j]
            if a[0] == b[0]:
                table[i, j] = _join(cells, a, others, b, beat) if a[1] <= b[1] else _join(others, b, cells, a, beat)
            elif a[0] < b[0]:
                table[i, j] = _pair(cells, a, others, b, beat, stride, bass)
            else:
                table[i, j] = _pair(others, b, cells, a, beat, stride, bass)
    return table


@kernel
def _join(first: np.ndarray, a: np.ndarray, second: np.ndarray, b: np.ndarray, beat: int) -> float:
    """Of two lines in one voice. A free note must come between them, and one cannot bridge a wide leap."""
    between, leap = b[1] - a[1] - a[4], abs(first[a[3] + a[4] - 1, PITCH] + a[2] - second[b[3], PITCH] - b[2])
    return FORBIDDEN if between <= 0 else 0.4 * max(leap - 5, 0) * (between <= beat)


@kernel
def _pair(high: np.ndarray, a: np.ndarray, low: np.ndarray, b: np.ndarray, beat: int, stride: int, bass: int) -> float:
    first, stop = max(a[1], b[1]), min(a[1] + a[4], b[1] + b[4])
    limit, cost = 2.0 + 0.35 * max(stop - first, 0) / stride, 0.0
    last_gap = last_pitch = beat_gap = beat_pitch = OPEN
    for step in range(first, stop):
        i, j = a[3] + step - a[1], b[3] + step - b[1]
        if high[i, PITCH] == REST or low[j, PITCH] == REST:
            continue
        pitch = high[i, PITCH] + a[2]
        gap, on_beat = pitch - low[j, PITCH] - b[2], step % beat == 0
        cost += _spacing(gap, pitch, 9 + 8 * (b[0] - a[0]) + 7 * (b[0] == bass)) / beat
        if high[i, STRUCK] or low[j, STRUCK]:
            if abs(gap) % 12 in (0, 7):
                cost += _perfect(gap, last_gap, pitch != last_pitch, high[i], low[j])
                if on_beat and abs(gap) % 12 == abs(beat_gap) % 12 and beat_gap != OPEN and pitch != beat_pitch:
                    cost += 0.8
            cost += 0.3 * (gap == last_gap and gap % 12 in (5, 6) and pitch != last_pitch)  # Parallel fourths.
            if step - first >= beat // 2 > 0:
                cost += _false_relation(high[i], low[j - beat // 2]) + _false_relation(low[j], high[i - beat // 2])
            accent = 1.0 if step % stride == 0 else 0.7 if on_beat else 0.4
            cost += accent * _clash(abs(gap) % 12, high[i], low[j], b[0] == bass, on_beat, beat)
        last_gap, last_pitch = gap, pitch
        if on_beat:
            beat_gap, beat_pitch = gap, pitch
        if cost > limit:
            return FORBIDDEN
    return cost


@kernel
def _spacing(gap: int, upper: int, widest: int) -> float:
    """The cost of a beat's crossing, unison, hollow, or muddy closeness in the bass."""
    return 0.5 * (gap < 0) + 0.15 * (gap == 0) + 0.2 * (gap > widest) + 0.3 * (gap < 7 and upper < 52)


@kernel
def _false_relation(note: np.ndarray, earlier: np.ndarray) -> float:
    return 1.0 * (note[STRUCK] and earlier[PITCH] != REST and abs(note[FIFTHS] - earlier[FIFTHS]) == 7)


@kernel
def _perfect(gap: int, last_gap: int, moved: bool, high: np.ndarray, low: np.ndarray) -> float:
    """The cost of how a fifth or an octave is reached."""
    if moved and last_gap != OPEN and abs(gap) % 12 == abs(last_gap) % 12 and high[STRUCK] and low[STRUCK]:
        return FORBIDDEN if gap == last_gap else 2.0
    if moved and gap == last_gap:
        return FORBIDDEN
    direct = high[STRUCK] and low[STRUCK] and high[INTO] * low[INTO] > 0 and 2 < abs(high[INTO]) < OPEN
    doubled_leading_note = gap % 12 == 0 and high[OUT] == 1 and low[OUT] == 1
    return 0.4 * direct + 0.5 * doubled_leading_note + 0.05 * (gap % 12 == 0)


@kernel
def _clash(interval: int, high: np.ndarray, low: np.ndarray, on_bass: bool, on_beat: bool, beat: int) -> float:
    """The cost of an interval as it is struck."""
    apart = abs(high[FIFTHS] - low[FIFTHS])
    lasts = min(high[LEFT], low[LEFT]) / beat
    cost = 4.0 if apart == 7 or apart >= 10 else 0.8 * lasts * (apart >= 8)  # Augmented and diminished intervals.
    harsh = interval in (1, 2, 10, 11)
    weight = (
        1.3 if interval in (1, 11) else 1.0 if harsh else 0.25 if interval == 6 else 0.5 * (interval == 5) * on_bass
    )
    if weight == 0:
        return cost
    together = 0.4 * (high[STRUCK] and low[STRUCK])
    stuck = 3.0 * (harsh and not _steps(high[OUT]) and not _steps(low[OUT]))
    return cost + stuck + weight * (together + min(_excuse(high, on_beat, beat), _excuse(low, on_beat, beat)))


@kernel
def _excuse(note: np.ndarray, on_beat: bool, beat: int) -> float:
    """The cost of calling this note the dissonant one."""
    long = max(note[LEFT] / beat - 1, 0)
    if not note[STRUCK] or note[INTO] == 0:
        if note[OUT] in (-1, -2, OPEN):
            return 0.1 + 0.3 * long  # A suspension.
        return 0.8 + 0.3 * long if _steps(note[OUT]) else 3.0
    if _steps(note[INTO]) and _steps(note[OUT]):
        return 0.3 * on_beat + long  # A passing or neighbouring note.
    if _steps(note[OUT]):
        return 1.0 + long  # An appoggiatura.
    return 1.5 + long if _steps(note[INTO]) and not on_beat else 3.0


@kernel
def _steps(move: int) -> bool:
    return 0 < abs(move) <= 2 or move == OPEN
