"""Sequences on the subjects' motifs: one voice repeats a figure step by step, another imitates it, a third supports."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from fugue.compose.fugue.combinations import registers
from fugue.compose.fugue.friction import FORBIDDEN, Strand, cells_of, friction
from fugue.compose.fugue.plan import Plan
from fugue.compose.fugue.texture import texture_costs
from fugue.compose.fugue.themes import MAJOR, MINOR
from fugue.grid import note_spans
from fugue.score import Key, Note

MOTIFS_TRIED, DUETS_TRIED, SUPPORTS_TRIED, MOST_REPEATS = 4, 12, 3, 4
BASS_STEPS = (-3, 4, -1, 1, 2, -2, 3)  # From which a plain bass may reach its strong note.
SCALE_STEPS = {False: (0, 0, 1, 2, 2, 3, 3, 4, 4, 5, 6, 6), True: (0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6)}  # By degree.
LEAPS = np.array([0.4, 0, 0, 0, 0, 0, 1, 0.1, 0.4, 0.5, 1.5, 3, 0.6, *[4] * 115])  # What each costs, by semitones.


class Motif(NamedTuple):
    """A figure that lands on a strong beat and is held until it starts again; in steps of the grid and the scale."""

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
    on_dominant: bool  # Over the pedal point, where a sequence would rather rise and needs the leading note.


def motifs(plan: Plan) -> list[Motif]:
    """Every stretch of a subject or the countersubject, half a bar or a bar long, that has some life in it."""
    lengths = {plan.stride, plan.metre.bar, plan.metre.bar * (1 + (plan.metre.bar < 3))}
    found = []
    for theme, period in product(plan.themes, sorted(map(plan.steps, lengths))):
        spans = note_spans(theme.notes, plan.step)
        degrees = np.array([note.pitch - plan.key.tonic for note in theme.notes])
        steps = degrees // 12 * 7 + np.array(SCALE_STEPS[plan.key.minor])[degrees % 12]
        for start in range(0, spans[-1, 0], plan.steps(plan.stride)):
            inside = (start < spans[:, 0]) & (spans[:, 0] <= start + period) & (spans[:, 0] < spans[:, 1])
            if len(set(steps[inside])) >= 3 and spans[inside][-1, 0] % plan.steps(plan.pulse) == 0:
                starts = (spans[inside, 0] - start).tolist()
                own = zip(starts, [*starts[1:], starts[0] + period], strict=True)
                found.append(Motif(period, tuple(own), tuple((steps[inside] - steps[inside][-1]).tolist())))
    return list(dict.fromkeys(found))


def sequence(
    plan: Plan, room: Room, choice: Sequence[Motif], rng: np.random.Generator
) -> tuple[Motif | None, list[Line]]:
    """The motif that makes the best sequence here, and its lines. Those that breathe are tried first."""
    longest = max((stop - start for start, stop in room.windows.values()), default=0)
    usable = [motif for motif in choice if 2 * motif.period - motif.spans[0][0] <= longest]
    usable.sort(key=lambda motif: rng.random() - motif.spans[0][0] / motif.period)
    found = []
    for motif, direction in product(usable[:MOTIFS_TRIED], (-1, 1)):
        cost, lines = _duet(plan, room, list(_lines(plan, room, motif, direction)), motif)
        cost += 1.0 * ((direction > 0) != room.on_dominant) - rng.gumbel(scale=0.3)
        found += [(cost, motif, direction, lines)] if lines else []
    best: tuple[float, Motif | None, list[Line]] = (0.0, None, [])
    for cost, motif, direction, lines in sorted(found, key=lambda each: each[0])[:SUPPORTS_TRIED]:
        gain, support = _support(plan, room, lines, motif.period, direction)
        best = min(best, (cost + gain, motif, lines + support), key=lambda each: each[0])
    return best[1:]


def _support(plan: Plan, room: Room, above: list[Line], period: int, direction: int) -> tuple[float, list[Line]]:
    """A plain bass of two notes to the period, in the lowest voice there is, which gives the sequence its harmony."""
    voice, beat, played = max(room.windows), plan.steps(plan.pulse), [line.strand for line in above]
    if room.on_dominant or voice <= max(strand.voice for strand in played) or period < 2 * beat:
        return 0.0, []
    start, stop = room.windows[voice]
    window = max(start, min(line.spans[0, 0] for line in above)), min(stop, max(line.spans[-1, 1] for line in above))
    upbeat = -(-period // (2 * beat)) * beat
    figures = [Motif(period, ((upbeat, period), (period, period + upbeat)), (step, 0)) for step in BASS_STEPS]
    below = room._replace(windows={voice: window})
    lines = [line for figure in figures for line in _lines(plan, below, figure, direction, fewest=3)]
    costs = friction([line.strand for line in lines], [*played, *room.around], plan).sum(axis=1)
    costs += [line.cost / 2 for line in lines]
    tried = np.argsort(costs)[: 2 * DUETS_TRIED]
    textures = _added_texture(plan, [*played, *room.around], [[lines[index].strand] for index in tried])
    costs = np.append(0, costs[tried] + 2 * textures)
    return float(costs.min()), [lines[tried[best - 1]]] if (best := costs.argmin()) else []


def _duet(plan: Plan, room: Room, lines: list[Line], motif: Motif) -> tuple[float, list[Line]]:
    """A line that has the motif at least twice, with the one that best follows it."""
    strands = [line.strand for line in lines]
    costs = friction(strands, room.around, plan).sum(axis=1) + [line.cost for line in lines]
    if len(room.windows) > 2:  # The top voice is heard best, and the lowest is wanted for support.
        costs += [(strand.voice == max(room.windows)) - 1.5 * (strand.voice == min(room.windows)) for strand in strands]
    repeats = np.array([len(line.pitches) for line in lines]) >= 2 * len(motif.steps) - 1
    leaders = [index for index in np.argsort(costs).tolist() if repeats[index] and costs[index] < 0][:DUETS_TRIED]
    if not leaders:
        return FORBIDDEN, []
    both = 1.5 * friction([strands[index] for index in leaders], strands, plan) + costs[leaders, None] + costs
    phases, voices = np.array([[line.spans[-1, 0] % motif.period, line.strand.voice] for line in lines]).T
    both += 4.0 * (phases[leaders, None] == phases) + FORBIDDEN * (voices[leaders, None] == voices)  # Better by turns.
    duets = [[leaders[0]], *([leader, row.argmin()] for leader, row in zip(leaders, both, strict=True))]
    textures = _added_texture(plan, room.around, [[strands[index] for index in duet] for duet in duets])
    totals = textures + np.array([costs[leaders[0]], *both.min(axis=1)])
    return float(totals.min()), [lines[index] for index in duets[totals.argmin()]]


def _added_texture(plan: Plan, there: Sequence[Strand], additions: list[list[Strand]]) -> np.ndarray:
    costs = texture_costs([there, *([*there, *added] for added in additions)], plan)
    return costs[1:] - costs[0]


def _lines(plan: Plan, room: Room, motif: Motif, direction: int, fewest: int = 4) -> Iterator[Line]:
    """The sequence from each degree of the scale, in each voice, on the strong beats and half a period off them."""
    beat, stride = plan.steps(plan.pulse), plan.steps(plan.stride)
    phases = sorted({*range(0, motif.period, stride), motif.period // 2 // beat * beat})
    for window, phase in product(sorted(set(room.windows.values())), phases):
        spans, steps = _repeated(motif, direction, phase, window, beat)
        if len(steps) < max(len(motif.steps), fewest):
            continue
        voices = [voice for voice, own in room.windows.items() if own == window]
        flowing = len(set((spans[spans[:, 0] % beat > 0, 0] // beat).tolist()))  # Beats with motion inside them.
        reward = 1.1 * min((spans[-1, 0] - spans[0, 0]) / stride, 6) + 0.15 * flowing
        for degree in range(7):
            pitches = _pitches(steps - steps[-1] + degree, spans, room, stride)
            cost = LEAPS[np.abs(np.diff(pitches))].sum() + 0.5 * (degree not in (0, 1, 2, 4)) - reward
            cells = cells_of(spans - spans[0, 0], pitches, room.key)
            for voice, _, shift, strain in registers(plan, pitches.tolist(), voices):
                yield Line(Strand(voice, int(spans[0, 0]), shift, cells), spans, pitches + shift, cost + 2 * strain)


def _repeated(
    motif: Motif, direction: int, phase: int, window: tuple[int, int], beat: int
) -> tuple[np.ndarray, np.ndarray]:
    """The motif again and again, as far as the window goes. It ends with a beat's note on a beat."""
    first = (window[0] - phase - motif.spans[len(motif.spans) // 2][0] - 1) // motif.period + 1
    turns = np.arange(first, first + MOST_REPEATS)
    spans = (np.array(motif.spans) + (turns * motif.period + phase)[:, None, None]).reshape(-1, 2)
    steps = (np.array(motif.steps) + direction * turns[:, None]).ravel()
    last = np.flatnonzero((spans[:, 0] % beat == 0) & (spans[:, 0] < window[1])).max(initial=-1)
    keep = (spans[:, 0] >= window[0]) & (np.arange(len(steps)) <= last)
    return np.minimum(spans[keep], min(window[1], spans[last, 0] + beat)), steps[keep]


def _pitches(steps: np.ndarray, spans: np.ndarray, room: Room, stride: int) -> np.ndarray:
    """A sequence in a minor key keeps to the natural scale, and takes up the leading note only as it ends."""
    degrees = steps // 7 * 12 + np.array(MINOR if room.key.minor else MAJOR)[steps % 7]
    if room.key.minor:
        leading = (steps % 7 == 6) & ((spans[:, 0] >= spans[-1, 0] - stride) | room.on_dominant)
        beside = np.append(leading[1:], False) | np.append(False, leading[:-1])
        degrees += leading | (beside & (steps % 7 == 5))
    return degrees + room.key.tonic + 60
