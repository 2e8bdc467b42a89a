"""The groups of entries from which a plan is built. Each is laid out as if it opened the plan."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, count, islice, permutations, takewhile
from typing import NamedTuple

import numpy as np

from fugue.analysis.cadences import Kind
from fugue.compose.fugue.combinations import Combination, find_combinations, find_strettos, fitting, options
from fugue.compose.fugue.countersubject import accompany, placings
from fugue.compose.fugue.customs import Customs
from fugue.compose.fugue.friction import FORBIDDEN, tables
from fugue.compose.fugue.plan import CODA, COUNTERSUBJECT, Placing, Plan, PlannedEntry
from fugue.compose.fugue.themes import Form, dominant_of, modulation, span
from fugue.compose.fugue.tuning import AVOIDED, CLEAN, LONGEST_PEDAL, OVERLAP, SHORTLIST, UNUSUAL
from fugue.compose.phrasing.odds import SHORT_LINK
from fugue.errors import FugueError
from fugue.score import Key


class Block(NamedTuple):
    entries: tuple[PlannedEntry, ...]
    key: Key
    section: str = ""  # The name of the section that it opens.
    exposition: bool = False
    coda: Kind | None = None  # For the last word of a fugue, the cadence before it.
    rivals: tuple[Placing, ...] = ()  # The next best ways to place the same subjects.

    @property
    def statements(self) -> int:
        return sum(entry.subject != COUNTERSUBJECT for entry in self.entries)


@dataclass
class Builder:
    """Chooses by lot among good blocks, and gives each subject to the voices that have had it least."""

    plan: Plan
    customs: Customs
    stated: Counter[tuple[str, int]] = field(default_factory=Counter)

    @property
    def rng(self) -> np.random.Generator:
        return self.customs.rng

    def exposition(self, subject: str, order: Sequence[int], first: PlannedEntry | None = None) -> Block:
        """Subject and answer by turns, each voice going on to the countersubject. A codetta leads home again.

        Unless the first entry is given, it has company in the lowest voice that does not enter next.
        """
        plan, stays = self.plan, not modulation(self.plan.theme(subject), self.plan.key)
        entries, company = [first] if first else [], [max(order[2:] or order[1:])]
        for turn, voice in list(enumerate(order))[len(entries) :]:
            has_codetta = turn == 2 and (stays or self.customs.has_episode("link in exposition"))
            link, partners = self.customs.length(SHORT_LINK) * has_codetta, order[:turn][::-1] or company
            if not (following := self._next(subject, entries, voice, *self._turn(turn), link, partners)):
                raise FugueError(
                    f"the subject is too wide for voice {voice + 1}" + " on the pedals" * plan.ending.organ_pedals
                )
            entries += following
        return self._used(Block(tuple(entries), plan.key, exposition=True))

    def order(self, subject: str, first: int | None = None) -> tuple[int, ...]:
        """Each voice enters next to those already heard, where the subject or the answer lies well."""
        plan = self.plan

        def strain(turn: int, voice: int) -> float:
            key, form = self._turn(turn)
            return min(
                (each.cost for each in options(plan, subject, [plan.start], [key], [form], [voice])), default=FORBIDDEN
            )

        strains = [[strain(turn, voice) for voice in range(plan.voices)] for turn in range(2)]
        orders = [order for order in permutations(range(plan.voices)) if _grows(order) and first in (None, order[0])]
        return orders[self._by_lot([sum(strains[n % 2][v] for n, v in enumerate(order)) for order in orders])[0]]

    def entry(
        self, subject: str, key: Key, voices: Sequence[int] | None = None, answered: bool = False
    ) -> Block | None:
        """One entry and its countersubject; and if it is `answered`, another at once."""
        plan, theme = self.plan, self.plan.theme(subject)
        found = options(plan, subject, [plan.start + theme.notes[0].start % plan.stride], [key], ["upright"], voices)
        if not found:
            return None
        entry = found[self._by_lot([each.cost + AVOIDED * self.stated[each.entry[:2]] for each in found])[0]].entry
        others = sorted(set(range(plan.voices)) - {entry.voice}, key=lambda v: self.stated[COUNTERSUBJECT, v])
        entries = [entry, *accompany(plan, entry, [entry], others)]
        voice = min(others, key=lambda v: (v in {each.voice for each in entries}, self.stated[subject, v]))
        if answered:
            entries += self._next(
                subject, entries, voice, dominant_of(key), "answer", Fraction(0), [entry.voice, *others]
            )
        return self._used(Block(tuple(entries), key))

    def over_pedal(self, subject: str, voices: Sequence[int]) -> Block | None:
        """A last word, high in one of these voices, for a subject that is short enough and stays at home."""
        plan, theme = self.plan, self.plan.theme(subject)
        room = LONGEST_PEDAL - 3  # A bar each for the cadence, the way home and the last chord.
        if modulation(theme, plan.key) or theme.notes[-1].start > room * plan.metre.bar:
            return None
        onsets = [plan.start + theme.notes[0].start % plan.stride]
        found = [each.entry for each in options(plan, subject, onsets, [plan.key], ["upright"], voices)]
        highest = {entry.voice: entry for entry in sorted(found, key=lambda entry: entry.octave)}
        if not found:
            return None
        return Block((list(highest.values())[self.rng.integers(len(highest))],), plan.key, CODA, coda="perfect")

    def signature(self, subject: str) -> Block | None:
        """A bar after an interrupted cadence, this subject leads in the top voice to the last chord."""
        plan = self.plan
        onset = plan.start + plan.metre.bar + plan.theme(subject).notes[0].start % plan.stride
        found = options(plan, subject, [onset], [plan.key], ["upright"], [0])
        return Block((max(each.entry for each in found),), plan.key, CODA, coda="interrupted") if found else None

    def combination(
        self,
        groups: Sequence[Sequence[str]],
        key: Key,
        form: Form = "upright",
        lead: tuple[str, Collection[int]] = ("", ()),
        *,
        clean: bool = False,
    ) -> Block | None:
        """Of the subjects of any one group. The `lead` subject is in one of its voices, if it can be."""
        found = [each for group in groups for each in find_combinations(self.plan, group, key, [form])]
        led = [each for each in found if any(e.subject == lead[0] and e.voice in lead[1] for e in each.entries)]
        found = sorted(led or found)[:SHORTLIST]
        return self._choose(list(filter(self._is_clean, found)) if clean else found, key)

    def stretto(self, subject: str, key: Key) -> Block | None:
        found = [
            each
            for size in range(2, min(self.plan.voices, 3) + 1)
            for each in find_strettos(self.plan, subject, size, key)[:SHORTLIST]
            if len({entry.voice for entry in each.entries}) == size and self._is_clean(each)
            if all(abs(entry.key.sharps - self.plan.key.sharps) <= 1 for entry in each.entries)
        ]
        return self._choose(found, key)

    def strides(self, entries: Placing) -> int:
        """Up to the strong beat at which their last note has begun."""
        return -((self.plan.start - max(self.plan.span(entry).end for entry in entries)) // self.plan.stride)

    def _turn(self, turn: int) -> tuple[Key, Form]:
        return (dominant_of(self.plan.key), "answer") if turn % 2 else (self.plan.key, "upright")

    def _next(
        self,
        subject: str,
        entries: Sequence[PlannedEntry],
        voice: int,
        key: Key,
        form: Form,
        link: Fraction,
        partners: Sequence[int],
    ) -> list[PlannedEntry]:
        """An entry as soon as it fits well, once the last one and the link are over; and a partner's countersubject."""
        plan, theme = self.plan, self.plan.theme(subject)
        onset = plan.start + theme.notes[0].start % plan.stride
        if last := next((each for each in reversed(entries) if each.subject == subject), None):
            lingers = max(plan.notes(last)[-1].length - plan.metre.bar, Fraction(0))
            onset = last.onset - (-(span(theme) + lingers) // plan.stride) * plan.stride + link
        delay = plan.metre.bar if self.customs.is_broad else plan.stride
        tries = takewhile(bool, (options(plan, subject, [onset + n * delay], [key], [form], [voice]) for n in count()))
        first, *later = [*islice(filter(None, (fitting(plan, each, entries) for each in tries)), 2)] or [[]]
        found = later[0] if later and later[0][0].cost + UNUSUAL < first[0].cost else first
        pairs = [
            (each.cost + counter.cost, [each.entry, counter.entry])
            for each in (found if last else found[:1])  # The first entry lies where it sounds best.
            for counter in placings(plan, each.entry, [*entries, each.entry], partners)[:1]
        ]
        return min(pairs)[1] if pairs else [each.entry for each in found[:1]]

    def _allowance(self, combination: Combination) -> float:
        """For the pulses that its pairs of entries share."""
        pairs = combinations([tuple(map(float, self.plan.span(entry))) for entry in combination.entries], 2)
        shared = sum(max(min(a[1], b[1]) - max(a[0], b[0]), 0) for a, b in pairs)
        return CLEAN * float(tables().limits[0]) * shared / float(self.plan.pulse)

    def _is_clean(self, combination: Combination) -> bool:
        """An entry in another key is none the less clean for that."""
        foreign = sum(entry.key != combination.entries[0].key for entry in combination.entries)
        return combination.cost <= self._allowance(combination) + UNUSUAL * foreign

    def _choose(self, found: Sequence[Combination], key: Key) -> Block | None:
        """Entries gain by sounding together, in proportion to the friction that is allowed them for it."""
        if not found:
            return None
        costs = [
            each.cost - OVERLAP * self._allowance(each) + UNUSUAL * self._staleness(each.entries) for each in found
        ]
        chosen, *others = (found[index].entries for index in self._by_lot(costs))
        rivals = (each for each in others if sorted(e.subject for e in each) == sorted(e.subject for e in chosen))
        return self._used(Block(chosen, key, rivals=tuple(rivals)))

    def _staleness(self, entries: Placing) -> float:
        """High for subjects in voices that have had them, and for sprawl."""
        worn = sum(self.stated[entry[:2]] for entry in entries)
        return worn + float((entries[-1].onset - entries[0].onset) / self.plan.metre.bar)

    def _by_lot(self, costs: Sequence[float]) -> list[int]:
        """An order in which each is as likely to come first as its cost, in nats, says."""
        return np.argsort(costs - self.rng.gumbel(size=len(costs))).tolist()

    def _used(self, block: Block) -> Block:
        self.stated.update({entry[:2] for entry in block.entries})
        return block


def _grows(order: Sequence[int]) -> bool:
    return all(max(order[: n + 1]) - min(order[: n + 1]) == n for n in range(len(order)))
