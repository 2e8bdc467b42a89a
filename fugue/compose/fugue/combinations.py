"""Search voices, keys, delays and inversions for entries that make good counterpoint together."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from statistics import fmean
from typing import NamedTuple

import numpy as np

from fugue.compose.fugue.friction import FORBIDDEN, Strand, friction, strands_of
from fugue.compose.fugue.plan import Plan, PlannedEntry
from fugue.compose.fugue.texture import texture_costs
from fugue.compose.fugue.themes import Form, changes_mode_well, dominant_of, related_keys, span
from fugue.compose.fugue.tuning import BEAM, BEYOND_RANGE, LIFT, STRAIN, STRETTO, TOGETHER, UNUSUAL
from fugue.score import Key
from fugue.theory.intervals import OCTAVE


class Combination(NamedTuple):
    cost: float
    entries: tuple[PlannedEntry, ...]  # In order of onset; the first starts in the plan's first bar.


class Option(NamedTuple):
    entry: PlannedEntry
    strand: Strand
    cost: float  # For an unusual key or register.


def find_combinations(
    plan: Plan, subjects: Sequence[str], key: Key | None = None, forms: Sequence[Form] = ("upright",)
) -> list[Combination]:
    """Every accepted way to sound these subjects at once, each in a voice of its own, the best first.

    All are in the one key, unless that is not possible.
    """
    key = key or plan.key
    return _combined(plan, subjects, [key], forms) or _combined(plan, subjects, [key, *related_keys(key)[:3]], forms)


def _combined(plan: Plan, subjects: Sequence[str], keys: list[Key], forms: Sequence[Form]) -> list[Combination]:
    longest, *others = sorted(map(plan.theme, subjects), key=span, reverse=True)
    reach = int(TOGETHER * plan.metre.bar / plan.stride)
    levels = [options(plan, longest.name, [plan.start + longest.notes[0].start % plan.stride], keys[:1], forms)]
    for theme in others:
        onsets = [plan.start + theme.notes[0].start % plan.stride + n * plan.stride for n in range(-reach, reach + 1)]
        # At least half of it sounds with the longest.
        earliest, latest = plan.start - span(theme) / 2, plan.start + span(longest) - span(theme) / 2
        onsets = [onset for onset in onsets if earliest <= onset <= latest]
        levels.append(options(plan, theme.name, onsets, keys, forms))
    return _accepted(plan, levels, TOGETHER * plan.metre.bar)


def find_strettos(plan: Plan, subject: str, entries: int = 2, key: Key | None = None) -> list[Combination]:
    """Every accepted way for so many voices to take up the subject before the one ahead is two thirds through it."""
    key, theme = key or plan.key, plan.theme(subject)
    first, reach = plan.start + theme.notes[0].start, min(span(theme) * STRETTO, TOGETHER * plan.metre.bar)
    levels = [options(plan, subject, [first], [key], ["upright"])]
    for level in range(1, entries):
        onsets = [first + n * plan.pulse for n in range(level, int(level * reach / plan.pulse) + 1)]
        followers = options(plan, subject, onsets, [key, *related_keys(key)[:3]], ["upright", "inverted"])
        levels.append(followers + options(plan, subject, onsets, [dominant_of(key)], ["answer"]))
    found = _accepted(plan, levels, (entries - 1) * reach)
    return [each for each in found if all(0 < gap <= reach for gap in np.diff([e.onset for e in each.entries]))]


def options(
    plan: Plan,
    subject: str,
    onsets: Sequence[Fraction],
    keys: Sequence[Key],
    forms: Sequence[Form],
    voices: Iterable[int] | None = None,
) -> list[Option]:
    """The subject in each voice and octave that can hold it. The first key and form cost least."""
    theme, found = plan.theme(subject), []
    if not changes_mode_well(theme, plan.key):
        keys = [key for key in keys if key.minor == plan.key.minor]
    starts = [plan.steps(onset - plan.start) for onset in onsets]
    displaced = [(onset - plan.start - theme.notes[0].start) % plan.stride != 0 for onset in onsets]
    voices = list(range(plan.voices) if voices is None else voices)
    for key, form in product(keys, forms):
        shape = plan.shape(PlannedEntry(subject, 0, plan.start, key, form))
        shape = (*shape[:-1], shape[-1]._replace(length=min(shape[-1].length, plan.metre.beat)))
        whole, unusual = Strand.of(shape, 0, key, plan).cells, (key != keys[0]) + (form != forms[0])
        for voice, octave, shift, strain in registers(plan, [note.pitch for note in shape], voices):
            on_pedals = plan.is_for_feet(voice)
            for onset, start, off_beat in zip(onsets, starts, displaced, strict=True):
                entry = PlannedEntry(subject, voice, onset, key, form, octave, on_pedals)
                strand = strands_of([entry], plan)[0] if on_pedals else Strand(voice, start, shift, whole)
                found.append(Option(entry, strand, UNUSUAL * (unusual + off_beat) + strain))
    return found


def fitting(
    plan: Plan, candidates: Sequence[Option], entries: Sequence[PlannedEntry], *, lenient: bool = False
) -> list[Option]:
    """The candidates that go with these entries, with the friction added to their cost; the best first."""
    table = friction([option.strand for option in candidates], strands_of(entries, plan), plan, lenient=lenient)
    weighed = [each._replace(cost=each.cost + cost) for each, cost in zip(candidates, table.sum(axis=1), strict=True)]
    return sorted((option for option in weighed if option.cost < FORBIDDEN), key=lambda option: option.cost)


def registers(plan: Plan, pitches: Sequence[int], voices: Iterable[int]) -> Iterator[tuple[int, int, int, float]]:
    """Each voice and octave in which these pitches can lie, with the semitones to add and the strain of it."""
    lowest, highest = min(pitches), max(pitches)
    for voice in voices:
        (low, high), usual = plan.compass[voice], plan.octaves(pitches, voice)
        above = BEYOND_RANGE * (not plan.is_for_feet(voice))
        below = BEYOND_RANGE * (voice < plan.voices - 1)  # Beneath its range the bass only growls.
        too_wide = max(highest - lowest + OCTAVE - 1 - (high - low) - above - below, 0) * bool(above)
        for octave in (0, -1, 1):
            shift = OCTAVE * (usual + octave)
            under, over = low - lowest - shift, highest + shift - high
            if under <= below + too_wide and over <= above + too_wide:
                beyond = max(under, over, 0)
                off_centre = max(abs(fmean(pitches) + shift - (low + high) / 2 - LIFT * (voice > 0)) - BEYOND_RANGE, 0)
                yield voice, octave, shift, STRAIN * (beyond + off_centre)


def _accepted(plan: Plan, levels: list[list[Option]], spread: Fraction) -> list[Combination]:
    """Take one option from each level, keeping the best few at each. No two may be forbidden together."""
    if not all(levels):
        return []
    strands = [[option.strand for option in level] for level in levels]
    starts = [np.array([strand.start for strand in level]) for level in strands]
    chosen, costs = np.zeros((1, 0), int), np.zeros(1)
    for depth, level in enumerate(levels):
        total = costs[:, None] + [option.cost for option in level]
        for earlier in range(depth):
            used, places = np.unique(chosen[:, earlier], return_inverse=True)
            table = friction([strands[earlier][index] for index in used], strands[depth], plan)
            table[np.abs(starts[earlier][used, None] - starts[depth]) > int(spread / plan.step)] = FORBIDDEN
            total += table[places]
        rows, columns = np.nonzero(total < FORBIDDEN)
        best = np.argsort(total[rows, columns], kind="stable")[:BEAM]
        chosen, costs = np.column_stack([chosen[rows[best]], columns[best]]), total[rows[best], columns[best]]
    picks = [[level[index] for level, index in zip(levels, row, strict=True)] for row in chosen.tolist()]
    costs += texture_costs([[option.strand for option in pick] for pick in picks], plan)
    order = [index for index in np.argsort(costs, kind="stable").tolist() if costs[index] < FORBIDDEN]
    return [Combination(float(costs[index]), _from_first_bar(picks[index], plan)) for index in order]


def _from_first_bar(pick: list[Option], plan: Plan) -> tuple[PlannedEntry, ...]:
    in_order = sorted(pick, key=lambda option: option.strand.start)
    if in_order[0].strand.start >= 0:
        return tuple(option.entry for option in in_order)
    early = (in_order[0].entry.onset - plan.start) // plan.stride * plan.stride
    return tuple(option.entry._replace(onset=option.entry.onset - early) for option in in_order)
