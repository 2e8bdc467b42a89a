"""Changes to a plan. An entry takes its countersubject with it."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

import numpy as np

from fugue.compose.fugue.blocks import Builder
from fugue.compose.fugue.checks import problems
from fugue.compose.fugue.combinations import fitting, options
from fugue.compose.fugue.countersubject import accompany
from fugue.compose.fugue.customs import Customs, material_of
from fugue.compose.fugue.plan import CODA, COUNTERSUBJECT, Cadence, Plan, PlannedEntry
from fugue.compose.fugue.planning import middle_blocks
from fugue.compose.fugue.themes import related_keys
from fugue.compose.fugue.tuning import APPROACH, AVOIDED, SHORTLIST
from fugue.errors import FugueError
from fugue.score import Score


def without(plan: Plan, item: PlannedEntry | Cadence) -> Plan:
    if isinstance(item, Cadence):
        return replace(plan, cadences=tuple(cadence for cadence in plan.cadences if cadence != item))
    entries = [entry for entry in plan.entries if entry not in _countersubjects(plan, item)]
    entries.remove(item)
    return plan.with_entries(entries)


def changed(plan: Plan, old: PlannedEntry | Cadence, new: PlannedEntry | Cadence) -> Plan:
    rest = without(plan, old)
    if isinstance(new, Cadence):
        return replace(rest, cadences=tuple(sorted((*rest.cadences, new))))
    entries = [*rest.entries, new]
    if isinstance(old, PlannedEntry) and new.subject == old.subject and _countersubjects(plan, old):
        entries += accompany(plan, new, entries, range(plan.voices))
    return plan.with_entries(entries)


def resized(plan: Plan, piece: Score, bars: int, seed: int = 0) -> Plan:
    """More bars go before the last section, with more entries if they have room. Fewer are taken from the end."""
    if bars <= plan.bars or not plan.entries:
        shorter = replace(plan, bars=bars)
        return replace(
            shorter, cadences=tuple(c for c in plan.cadences if c.arrival < shorter.last_chord - plan.metre.bar)
        )
    close = max((each.start for each in plan.sections if each.name != CODA), default=plan.start)
    gaps = [gap for gap in plan.episodes if gap.start <= close and plan.start < gap.end < plan.last_chord]
    first, cut = gaps[-1] if gaps else (max(plan.span(entry).end for entry in plan.entries),) * 2
    cut = max(cut - 2 * plan.stride, first + plan.step)  # The cadence that leads to the section goes with it.
    longer = spliced(plan, plan, cut, cut, (bars - plan.bars) * plan.metre.bar)
    builder = Builder(longer, Customs(longer, material_of(piece), np.random.default_rng(seed)))
    builder.stated.update(entry[:2] for entry in plan.entries)
    free = max(first, *(each.arrival for each in longer.cadences if each.arrival < cut), plan.start)
    at = -((plan.start - free) // plan.stride)
    link = max(builder.customs.strides(APPROACH), builder.customs.episode(), 2)
    for block in middle_blocks(builder, [entry.key for entry in plan.entries]):
        start, at = at + link, at + link + builder.strides(block.entries)
        if plan.start + (at + link - 2) * plan.stride > cut + longer.end - plan.end:
            break
        moved = (entry._replace(onset=entry.onset + start * plan.stride) for entry in block.entries)
        longer = longer.with_entries([*longer.entries, *moved])
    return longer


def spliced(first: Plan, second: Plan, until: Fraction, since: Fraction, shift: Fraction) -> Plan:
    """One plan until a time, and then another from a time on, moved later by whole bars. It has the first's themes."""

    def borrowed(entry: PlannedEntry) -> PlannedEntry:
        pitches = [note.pitch for note in second.shape(entry)]
        octave = entry.octave + second.octaves(pitches, entry.voice) - first.octaves(pitches, entry.voice)
        return entry._replace(onset=entry.onset + shift, octave=octave)

    shared = {theme.name for theme in second.themes if theme in first.themes}
    entries = [each for each in first.entries if each.onset < until]
    entries += [borrowed(each) for each in second.entries if each.onset >= since and each.subject in shared]
    sections = [each for each in first.sections if each.start < until]
    sections += [each._replace(start=each.start + shift) for each in second.sections if each.start >= since]
    cadences = [each for each in first.cadences if each.arrival < until]
    cadences += [each._replace(arrival=each.arrival + shift) for each in second.cadences if each.arrival >= since]
    bars = second.bars + int(shift / first.metre.bar)
    plan = replace(first, bars=bars, sections=tuple(sections), cadences=tuple(cadences), own_pedal=second.own_pedal)
    return plan.with_entries(entries)


def room_for(plan: Plan, piece: Score, subject: str) -> PlannedEntry:
    """One more entry of this subject, where it fits best."""
    first = plan.start + plan.theme(subject).notes[0].start % plan.stride
    onsets = [first + n * plan.stride for n in range(int((plan.last_chord - first) / plan.stride))]
    candidates = options(plan, subject, onsets, [plan.key, *related_keys(plan.key)], ["upright", "inverted"])
    found = [
        option
        for option in fitting(plan, candidates, plan.entries)
        if plan.span(option.entry).end < plan.last_chord - plan.metre.bar
    ]
    found.sort(key=lambda option: option.cost + AVOIDED * (option.entry.key != plan.key_at(option.entry.onset)))
    for option in [option for option in found if option.entry.onset >= piece.end][:SHORTLIST]:
        if not problems(plan.with_entries([*plan.entries, option.entry]), piece):
            return option.entry
    raise FugueError("there is no room for another entry; make the plan longer first")


def _countersubjects(plan: Plan, entry: PlannedEntry) -> list[PlannedEntry]:
    """Those that stand where this entry's would."""
    if entry.subject == COUNTERSUBJECT or plan.themes[-1].name != COUNTERSUBJECT:
        return []
    onset = entry.onset + plan.themes[-1].notes[0].start - plan.theme(entry.subject).notes[0].start
    return [each for each in plan.entries if each.subject == COUNTERSUBJECT and each.onset == onset]
