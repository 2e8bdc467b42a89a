"""Sequences on the subjects' motifs: one voice repeats a figure step by step, and another imitates it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import numpy as np

from fugue.compose.fugue.combinations import registers
from fugue.compose.fugue.friction import FORBIDDEN, Strand, cells_of, friction
from fugue.compose.fugue.plan import Plan
from fugue.compose.fugue.themes import MAJOR, MINOR, raise_leading_notes
from fugue.grid import note_spans, steps_until
from fugue.score import Key, Note

MOTIFS_TRIED = 6
LEADERS_TRIED = 12
SCALE_STEPS = {False: (0, 0, 1, 2, 2, 3, 3, 4, 4, 5, 6, 6), True: (0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6)}  # By degree.
AWKWARD = (6, 10, 11)  # Leaps, in semitones.


class Motif(NamedTuple):
    """A figure that fills a period and lands on the next strong beat, in steps of the grid and of the scale."""

    period: int
    spans: tuple[tuple[int, int], ...]
    steps: tuple[int, ...]


class Line(NamedTuple):
    strand: Strand
    spans: np.ndarray
    pitches: np.ndarray
    cost: float

    def notes(self, plan: Plan) -> list[Note]:
        rows = zip(self.spans.tolist(), self.pitches.tolist(), strict=True)
        return [Note(plan.start + a * plan.step, (b - a) * plan.step, pitch, new=True) for (a, b), pitch in rows]


class Room(NamedTuple):
    """Where a sequence may go. Steps count from the start of the plan."""

    windows: dict[int, tuple[int, int]]  # For each voice, its first free step and the step after its last.
    key: Key
    around: Sequence[Strand]  # What is there already.


def motifs(plan: Plan) -> list[Motif]:
    """Every stretch of a subject or the countersubject, half a bar or a bar long, that has some life in it."""
    found = []
    for theme, length in product(plan.themes, sorted({plan.stride, plan.metre.bar, max(plan.stride, Fraction(3))})):
        if length % plan.stride:
            continue
        period, spans = steps_until(length, plan.step), note_spans(theme.notes, plan.step)
        degrees = np.array([note.pitch - plan.key.tonic for note in theme.notes])
        steps = degrees // 12 * 7 + np.array(SCALE_STEPS[plan.key.minor])[degrees % 12]
        for start in range(0, spans[-1, 0], steps_until(plan.stride, plan.step)):
            inside = (start < spans[:, 0]) & (spans[:, 0] <= start + period) & (spans[:, 0] < spans[:, 1])
            if inside.sum() >= 3 and len(set(steps[inside])) >= 3:
                own = np.minimum(spans[inside], spans[inside][0, 0] + period) - start
                found.append(
                    Motif(period, tuple(map(tuple, own.tolist())), tuple((steps[inside] - steps[inside][-1]).tolist()))
                )
    return list(dict.fromkeys(found))


def sequence(
    plan: Plan, room: Room, choice: Sequence[Motif], rng: np.random.Generator
) -> tuple[Motif | None, list[Line]]:
    """The motif that makes the best sequence here, and its one or two lines."""
    longest = max((stop - start for start, stop in room.windows.values()), default=0)
    usable = [motif for motif in choice if 2 * motif.period - motif.spans[0][0] <= longest]
    best: tuple[float, Motif | None, list[Line]] = (0.0, None, [])
    for index, direction in product(rng.permutation(len(usable))[:MOTIFS_TRIED], (-1, 1)):
        lines = list(_lines(plan, room, usable[index], direction))
        cost, chosen = _duet(plan, room, lines, usable[index])
        cost += 0.7 * (direction > 0) - rng.gumbel(scale=0.3)
        if chosen and cost < best[0]:
            best = cost, usable[index], chosen
    return best[1:]


def _duet(plan: Plan, room: Room, lines: list[Line], motif: Motif) -> tuple[float, list[Line]]:
    strands = [line.strand for line in lines]
    costs = friction(strands, room.around, plan).sum(axis=1) + [line.cost for line in lines]
    repeats = np.array([len(line.pitches) for line in lines]) >= 2 * len(motif.steps) - 1
    leaders = [index for index in np.argsort(costs).tolist() if repeats[index] and costs[index] < 0][:LEADERS_TRIED]
    if not leaders:
        return FORBIDDEN, []
    both = 1.5 * friction([strands[index] for index in leaders], strands, plan) + costs[leaders, None] + costs
    phases, voices = np.array([[line.spans[-1, 0] % motif.period, line.strand.voice] for line in lines]).T
    both += 1.5 * (phases[leaders, None] == phases) + FORBIDDEN * (voices[leaders, None] == voices)  # Better by turns.
    leader, follower = np.unravel_index(both.argmin(), both.shape)
    if both.min() < costs[leaders[0]]:
        return float(both.min()), [lines[leaders[leader]], lines[follower]]
    return float(costs[leaders[0]]), [lines[leaders[0]]]


def _lines(plan: Plan, room: Room, motif: Motif, direction: int) -> Iterator[Line]:
    """The sequence from each degree of the scale, in each voice, on the strong beats and half a period off them."""
    beat, stride = steps_until(plan.pulse, plan.step), steps_until(plan.stride, plan.step)
    phases = {*range(0, motif.period, stride), motif.period // 2 // beat * beat}
    for (voice, window), phase in product(room.windows.items(), sorted(phases)):
        spans, steps = _repeated(motif, direction, phase, window, beat)
        if len(steps) < max(len(motif.steps), 4):
            continue
        for degree in range(7):
            pitches = _pitches(steps - steps[-1] + degree, spans, room.key, stride)
            moves = np.abs(np.diff(pitches))
            cost = float(np.isin(moves, AWKWARD).sum() + 2 * (moves > 12).sum() + 0.5 * (moves == 0).sum())
            cost += 0.5 * (degree not in (0, 1, 2, 4)) - 1.2 * min((spans[-1, 0] - spans[0, 0]) / stride, 6)
            cells = cells_of(spans - spans[0, 0], pitches, room.key)
            for _, _, shift, strain in registers(plan, pitches.tolist(), [voice]):
                yield Line(Strand(voice, int(spans[0, 0]), shift, cells), spans, pitches + shift, cost + 2 * strain)


def _repeated(
    motif: Motif, direction: int, phase: int, window: tuple[int, int], beat: int
) -> tuple[np.ndarray, np.ndarray]:
    """The motif up to four times, as far as the window goes. It ends on a beat."""
    first = (window[0] - phase - motif.spans[len(motif.spans) // 2][0] - 1) // motif.period + 1
    turns = np.arange(first, first + 4)
    spans = (np.array(motif.spans) + (turns * motif.period + phase)[:, None, None]).reshape(-1, 2)
    steps = (np.array(motif.steps) + direction * turns[:, None]).ravel()
    ends = np.flatnonzero((spans[:, 0] % beat == 0) & (spans[:, 0] < window[1]))
    keep = (spans[:, 0] >= window[0]) & (np.arange(len(steps)) <= ends.max(initial=-1))
    return np.minimum(spans[keep], window[1]), steps[keep]


def _pitches(steps: np.ndarray, spans: np.ndarray, key: Key, stride: int) -> np.ndarray:
    """A sequence in a minor key keeps to the natural scale, and takes up the leading note only as it ends."""
    degrees = steps // 7 * 12 + np.array(MINOR if key.minor else MAJOR)[steps % 7]
    if key.minor:
        late = spans[:, 0] >= spans[-1, 0] - stride
        degrees[late] = raise_leading_notes(degrees[late].tolist())
    return degrees + key.tonic + 60
