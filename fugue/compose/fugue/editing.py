"""Changes to a plan. An entry takes its countersubject with it."""

from __future__ import annotations

from dataclasses import replace

from fugue.compose.fugue.checks import problems
from fugue.compose.fugue.combinations import fitting, options
from fugue.compose.fugue.countersubject import accompany
from fugue.compose.fugue.plan import COUNTERSUBJECT, Cadence, Plan, PlannedEntry
from fugue.compose.fugue.themes import related_keys
from fugue.errors import FugueError
from fugue.score import Score

PLACES_TRIED = 40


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
    found.sort(key=lambda option: option.cost + 2 * (option.entry.key != plan.key_at(option.entry.onset)))
    for option in [option for option in found if option.entry.onset >= piece.end][:PLACES_TRIED]:
        if not problems(plan.with_entries([*plan.entries, option.entry]), piece):
            return option.entry
    raise FugueError("there is no room for another entry; make the plan longer first")


def _countersubjects(plan: Plan, entry: PlannedEntry) -> list[PlannedEntry]:
    """Those that stand where this entry's would."""
    if entry.subject == COUNTERSUBJECT or plan.themes[-1].name != COUNTERSUBJECT:
        return []
    onset = entry.onset + plan.themes[-1].notes[0].start - plan.theme(entry.subject).notes[0].start
    return [each for each in plan.entries if each.subject == COUNTERSUBJECT and each.onset == onset]
