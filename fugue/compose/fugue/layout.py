"""Set blocks of entries end to end, with episodes and cadences between them, and a close. Lengths are in strides."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from fugue.analysis.cadences import Kind
from fugue.compose.fugue.blocks import Block, Builder
from fugue.compose.fugue.checks import spoils
from fugue.compose.fugue.countersubject import owner
from fugue.compose.fugue.plan import CODA, MOST_BARS, Cadence, Placing, Plan, PlannedEntry, Section
from fugue.compose.fugue.tuning import APPROACH
from fugue.compose.search.tuning import PLANS
from fugue.errors import FugueError

ENDINGS = ("plain", "interrupted", "tonic")  # Bach hardly ever ends on a dominant pedal.


class Link(NamedTuple):
    """The music before a block, or before the last chord. One that wants nothing keeps its least length."""

    least: int
    wanted: int
    cadence: Kind | None = None


class Layout:
    """For a plan whose first block may start at `opening`. One with a `signature` gives that subject the last word,
    unless it ends on a pedal."""

    def __init__(self, builder: Builder, opening: Fraction, signature: str = "") -> None:
        self.builder, self.plan, self.customs = builder, builder.plan, builder.customs
        self.opening = -((self.plan.start - opening) // self.plan.stride)
        self.bar = int(self.plan.metre.bar / self.plan.stride)
        self.approach = max(self.customs.strides(APPROACH), 2)
        self.ending = ENDINGS[builder.rng.integers(bool(signature), len(ENDINGS))]
        self.plan = replace(self.plan, own_pedal="tonic" if self.ending == "tonic" else "")
        self.links: dict[Block, Link] = {}
        self.last_word = builder.signature(signature) if signature and not self.plan.pedal_note else None
        if self.plan.pedal_note == "tonic":
            self.last_word = builder.over_pedal(owner(self.plan), range(1 if signature else self.plan.voices - 1))

    def bars(self, blocks: Sequence[Block], *, roomy: bool = True) -> int:
        """That these blocks take, with episodes as Bach has them or with hardly any."""
        blocks = [*blocks, self.last_word] if roomy and self.last_word else blocks
        links = sum(max(link.wanted * roomy, link.least) for link in self._links(blocks))
        return -(-(self.opening + links + self._strides(blocks)) // self.bar) + 1

    def filled(self, first: Sequence[Block], extras: Iterator[Block], last: Sequence[Block], bars: int) -> list[Block]:
        """With as many of the extras in the middle as come nearest to this length."""
        blocks = [*first, *last]
        while self.bars(blocks) < min(bars, MOST_BARS) and (extra := next(extras, None)):
            longer = [*blocks[: len(blocks) - len(last)], extra, *last]
            if self.bars(longer) - bars > bars - self.bars(blocks) or self.bars(longer, roomy=False) > bars:
                break
            blocks = longer
        return blocks

    def placed(self, blocks: Sequence[Block], bars: int | None = None) -> Plan:
        """A plan of exactly so many bars."""
        bars = min(self.bars(blocks), MOST_BARS) if bars is None else bars
        if not 1 <= bars <= MOST_BARS:
            raise FugueError(f"the number of bars must be from 1 to {MOST_BARS}, not {bars}")
        if bars < (fewest := self.bars(blocks, roomy=False)):
            raise FugueError(f"{bars} bars are too few: the entries and cadences of this fugue need at least {fewest}")
        if self.last_word and self.bars([*blocks, self.last_word], roomy=False) + len(blocks) <= bars:
            blocks = [*blocks, self.last_word]
        plan, links, at = replace(self.plan, bars=bars), self._links(blocks), self.opening
        lengths = self._stretched(links, (bars - 1) * self.bar - at - self._strides(blocks))
        entries: list[PlannedEntry] = []
        sections, cadences, rivals = [], [], []
        for index, (block, link) in enumerate(zip(blocks, links, strict=False)):
            if self._is_displaced(block.entries, at + lengths[index]):  # Its link borrows a stride, or lends one.
                lends, borrows = lengths[index] > link.least, lengths[index + 1] > links[index + 1].least
                change = 1 if borrows and (not lends or lengths[index] < lengths[index + 1]) else -lends
                lengths[index], lengths[index + 1] = lengths[index] + change, lengths[index + 1] - change
            at += lengths[index]
            start = plan.start + at * plan.stride
            moved = _moved(block.entries, at * plan.stride)
            if link.cadence:
                cadences.append(_cadence(plan, moved, Cadence(start, block.key, link.cadence)))
            if block.section:
                sections.append(
                    Section(block.section, start if entries or block.exposition else plan.start, block.exposition)
                )
            if block.rivals:
                rivals.append((moved, *islice(self._rivals(block, at, cadences[-1:], not entries), PLANS[-1] - 1)))
            entries += moved
            at += self.builder.strides(block.entries)
        cadences += [] if blocks[-1].coda else self._closing_cadences(plan, lengths[-1])
        plan = plan.with_entries(entries)
        return replace(plan, sections=tuple(sections), cadences=tuple(cadences), rivals=tuple(rivals))

    def _strides(self, blocks: Sequence[Block]) -> int:
        return sum(self.builder.strides(block.entries) for block in blocks)

    def _rivals(self, block: Block, at: int, cadences: list[Cadence], is_first: bool) -> Iterator[Placing]:
        """Those that can take its place. The first entry of a plan stays, since the first bars lead up to it."""
        plan, length = self.plan, self.builder.strides(block.entries)
        for rival in block.rivals:
            is_like = 0 <= length - self.builder.strides(rival) < 2 * self.bar
            is_like &= self._is_displaced(rival, at) <= self._is_displaced(block.entries, at)
            if is_like and not (is_first and _first(rival) != _first(block.entries)):
                moved = _moved(rival, at * plan.stride)
                if not any(spoils(plan, entry, cadence) for entry in moved for cadence in cadences):
                    yield moved

    def _is_displaced(self, entries: Placing, at: int) -> bool:
        """In broad music, a subject keeps its place in the bar."""
        plan, first = self.plan, entries[0]
        shift = first.onset + at * plan.stride - plan.start - plan.theme(first.subject).notes[0].start
        return self.customs.is_broad and shift % plan.metre.bar != 0

    def _links(self, blocks: Sequence[Block]) -> list[Link]:
        """Each block keeps the link that was first drawn for it. A full cadence comes before and after an exposition,
        and before the last section, which then presses on with short links."""
        for index, block in enumerate(blocks):
            if block not in self.links:
                is_last = not any(each.section not in ("", CODA) for each in blocks[index + 1 :])
                opens = block.exposition or bool(block.section and index and (is_last or blocks[index - 1].exposition))
                cadence: Kind | None = block.coda or ("perfect" if opens else self.customs.cadence() if index else None)
                least = 2 + bool(cadence)
                wanted = self.customs.episode() if index and (block.section or not is_last) and not block.coda else 0
                wanted = max(wanted, self.approach + bool(cadence) + self.approach * bool(block.coda))  # For a climax.
                self.links[block] = Link(least, max(wanted, least), cadence)
        last = Link(2 * (blocks[-1].coda == "perfect"), 0) if blocks[-1].coda else self._coda()
        links = [*map(self.links.__getitem__, blocks), last]
        return links if self.plan.start else [Link(0, 0), *links[1:]]

    def _coda(self) -> Link:
        """The cadence, and before it or after it whatever the ending needs."""
        extra = max(2 * self.bar, self.approach) * bool(self.plan.pedal_note or self.ending == "interrupted")
        return Link(max(self.bar, 2), self.approach + self.bar * (not extra) + extra)

    def _stretched(self, links: Sequence[Link], total: int) -> list[int]:
        """Each gets its least, and the rest goes to those that are furthest from what they want."""
        lengths = [link.least for link in links]
        growing = [index for index, link in enumerate(links) if link.wanted]
        for _ in range(total - sum(lengths)):
            lengths[min(growing, key=lambda index: lengths[index] / links[index].wanted)] += 1
        return lengths

    def _closing_cadences(self, plan: Plan, coda: int) -> list[Cadence]:
        """One that a tonic pedal follows, or one that is interrupted and then made good."""
        before = max(2 * self.bar, self.approach)
        kind: Kind = "perfect" if plan.pedal_note == "tonic" else "interrupted"
        is_wanted = plan.pedal_note == "tonic" or (self.ending == "interrupted" and not plan.pedal_note)
        return [Cadence(plan.last_chord - before * plan.stride, plan.key, kind)] * (is_wanted and coda >= before + 2)


def _moved(entries: Placing, time: Fraction) -> Placing:
    return tuple(entry._replace(onset=entry.onset + time) for entry in entries)


def _first(entries: Placing) -> PlannedEntry:
    return min(entries, key=lambda entry: (entry.onset, entry.voice))


def _cadence(plan: Plan, entries: Sequence[PlannedEntry], cadence: Cadence) -> Cadence:
    """These entries elide it if their first notes belong to its chord; otherwise it comes a little before."""
    is_spoilt = any(spoils(plan, entry, cadence) for entry in entries)
    return cadence._replace(arrival=cadence.arrival - plan.stride * is_spoilt)
