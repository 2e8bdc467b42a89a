"""The groups of entries from which a plan is built. Each is laid out as if it opened the plan."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

import numpy as np

from fugue.compose.fugue.combinations import Combination, find_combinations, find_strettos, fitting, options
from fugue.compose.fugue.countersubject import accompany
from fugue.compose.fugue.friction import FORBIDDEN, friction, strands_of
from fugue.compose.fugue.plan import COUNTERSUBJECT, Plan, PlannedEntry
from fugue.compose.fugue.themes import Form, dominant_of, span
from fugue.errors import FugueError
from fugue.score import Key

CHANCE = 0.8  # How much worse than the best a choice may easily be.
SHORTLIST = 100


class Block(NamedTuple):
    entries: tuple[PlannedEntry, ...]
    key: Key
    section: str = ""  # The name of the section that it opens.
    exposition: bool = False


@dataclass
class Builder:
    """Chooses by lot among good blocks, and gives each subject to the voices that have had it least."""

    plan: Plan
    rng: np.random.Generator
    heard: frozenset[tuple[str, str, Fraction]] = frozenset()  # Subjects that the piece has combined, and the delay.
    stated: Counter[tuple[str, int]] = field(default_factory=Counter)
    voicings: list[set[tuple[str, int]]] = field(default_factory=list)

    def exposition(self, subject: str, order: Sequence[int], opening_partner: int | None = None) -> Block:
        """Subject and answer by turns, each as soon as the one before is over, which goes on to the countersubject."""
        plan, entries = self.plan, list[PlannedEntry]()
        theme = plan.theme(subject)
        onset, least = plan.start + theme.notes[0].start, -(-span(theme) // plan.stride)
        for turn, voice in enumerate(order):
            key, form = self._turn(turn)
            tries = (options(plan, subject, [onset + n * plan.stride], [key], [form], [voice]) for n in range(9))
            found = next(filter(None, (fitting(plan, each, entries) for each in tries)), None)
            if not found:
                raise FugueError(
                    f"the subject is too wide for voice {voice + 1}" + " on the pedals" * plan.ending.organ_pedals
                )
            entries.append(entry := found[0].entry)
            partners = order[:turn][::-1] or ([] if opening_partner is None else [opening_partner])
            entries += accompany(plan, entry, entries, partners)
            codetta = turn == 1 and len(order) > 2 and least * plan.stride <= 2 * plan.metre.bar
            onset = entry.onset + least * plan.stride + codetta * plan.metre.bar
        return self._used(Block(tuple(entries), plan.key, exposition=True))

    def order(self, subject: str) -> tuple[int, ...]:
        """Each voice enters next to those already heard; the first at the subject's own pitch, if it can."""
        plan, pitch = self.plan, self.plan.theme(subject).notes[0].pitch

        def cost(order: tuple[int, ...]) -> float:
            turns = [self._turn(turn) for turn in range(len(order))]
            found = [
                options(plan, subject, [plan.start], [k], [f], [v]) for (k, f), v in zip(turns, order, strict=True)
            ]
            if not all(found):
                return FORBIDDEN
            best = [min(each, key=lambda option: option.cost) for each in found]
            return sum(option.cost for option in best) + 3 * (plan.notes(best[0].entry)[0].pitch != pitch)

        orders = [order for order in permutations(range(plan.voices)) if _grows(order)]
        return orders[self._draw([cost(order) for order in orders])]

    def entry(self, subject: str, keys: Sequence[Key], voices: Sequence[int] | None = None) -> Block | None:
        """One entry and its countersubject, in the first of these keys that the subject can take."""
        plan = self.plan
        onset = plan.start + plan.theme(subject).notes[0].start
        found = next(filter(None, (options(plan, subject, [onset], [key], ["upright"], voices) for key in keys)), None)
        if not found:
            return None
        entry = found[
            self._draw([option.cost + 3 * self.stated[subject, option.entry.voice] for option in found])
        ].entry
        neighbours = sorted(set(range(plan.voices)) - {entry.voice}, key=lambda v: self.stated[COUNTERSUBJECT, v])
        counter = accompany(plan, entry, [entry], neighbours) if subject == plan.themes[0].name else []
        return self._used(Block((entry, *counter), entry.key))

    def combination(self, subjects: Sequence[str], key: Key, form: Form = "upright", lead: str = "") -> Block | None:
        return self._choose(find_combinations(self.plan, subjects, key, [form]), key, lead)

    def stretto(self, subject: str, key: Key) -> Block | None:
        """Of three voices if that is nearly as clean as one of two; the closer the better."""
        length = span(self.plan.theme(subject))
        found = [
            Combination(cost + float(3 * (entries[-1].onset - entries[0].onset) / length) / (size - 1) - size, entries)
            for size in range(2, min(self.plan.voices, 3) + 1)
            for cost, entries in find_strettos(self.plan, subject, size, key)[:SHORTLIST]
            if len({entry.voice for entry in entries}) == size
        ]
        return self._choose(sorted(found), key)

    def crowned(self, exposition: Block, subjects: Sequence[str]) -> Block | None:
        """The exposition, with the other subjects joining its last entry."""
        plan = self.plan
        last = [entry for entry in exposition.entries if entry.subject != COUNTERSUBJECT][-1]
        before = [entry for entry in exposition.entries if entry.onset < last.onset]
        found, heard = list[Combination](), strands_of(before, plan)
        for cost, entries in find_combinations(plan, subjects, last.key):
            if entries[0][:2] == last[:2] and entries[0].key == last.key and len(found) < 20:
                moved = tuple(e._replace(onset=e.onset - entries[0].onset + last.onset) for e in entries)
                found.append(Combination(cost + friction(strands_of(moved, plan), heard, plan).sum(), moved))
        block = self._choose([each for each in found if each.cost < FORBIDDEN], last.key, self.any_of(subjects))
        return block and exposition._replace(entries=(*before, *block.entries))

    def bars(self, block: Block) -> int:
        """Up to the barline at which its last note has begun."""
        return -((self.plan.start - max(self.plan.span(entry).end for entry in block.entries)) // self.plan.metre.bar)

    def any_of(self, subjects: Sequence[str]) -> str:
        return subjects[int(self.rng.integers(len(subjects)))]

    def _turn(self, turn: int) -> tuple[Key, Form]:
        return (dominant_of(self.plan.key), "answer") if turn % 2 else (self.plan.key, "upright")

    def _choose(self, found: Sequence[Combination], key: Key, lead: str = "") -> Block | None:
        """The `lead` subject would rather be on top, or else in the bass, where it is heard best."""
        if not found:
            return None
        hidden = [0, *[4] * (self.plan.voices - 2), 1]
        costs = [
            cost + self._staleness(entries) + sum(hidden[entry.voice] for entry in entries if entry.subject == lead)
            for cost, entries in found[:SHORTLIST]
        ]
        return self._used(Block(found[self._draw(costs)].entries, key))

    def _staleness(self, entries: tuple[PlannedEntry, ...]) -> float:
        """High for subjects in voices that have had them, and for sprawl; low for a fit that the composer found."""
        pairs = [(a, b) for a, b in permutations(entries, 2) if a.key == b.key and a.form == b.form == "upright"]
        own = sum((a.subject, b.subject, b.onset - a.onset) in self.heard for a, b in pairs)
        voicing = {entry[:2] for entry in entries}
        worn = 0.8 * sum(self.stated[each] for each in voicing) + 10 * (voicing in self.voicings)
        return worn + 0.7 * self.bars(Block(entries, self.plan.key)) - 0.6 * own

    def _draw(self, costs: Sequence[float]) -> int:
        return int(np.argmin(costs - self.rng.gumbel(scale=CHANCE, size=len(costs))))

    def _used(self, block: Block) -> Block:
        self.voicings.append({entry[:2] for entry in block.entries})
        self.stated.update(self.voicings[-1])
        return block


def _grows(order: Sequence[int]) -> bool:
    return all(max(order[: n + 1]) - min(order[: n + 1]) == n for n in range(len(order)))
