"""Set blocks of entries end to end, with episodes and cadences between them, and a close. Lengths are in strides."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple, get_args

from fugue.analysis.cadences import Kind
from fugue.compose.fugue.blocks import Block, Builder
from fugue.compose.fugue.checks import spoils
from fugue.compose.fugue.countersubject import owner
from fugue.compose.fugue.plan import MOST_BARS, Cadence, PedalNote, Plan, PlannedEntry, Section
from fugue.compose.fugue.tuning import ENDINGS
from fugue.compose.phrasing.odds import SHORT_LINK, pick
from fugue.errors import FugueError


class Link(NamedTuple):
    """The music before a block, or before the last chord. One that wants nothing keeps its least length."""

    least: int
    wanted: int
    cadence: Kind | None = None


class Layout:
    """For a plan whose first block may start at `opening`. A `grand` one is interrupted where another ends plainly."""

    def __init__(self, builder: Builder, opening: Fraction, grand: bool = False) -> None:
        self.builder, self.plan, self.customs = builder, builder.plan, builder.customs
        self.opening = -((self.plan.start - opening) // self.plan.stride)
        self.bar = int(self.plan.metre.bar / self.plan.stride)
        self.approach = max(self.customs.strides(SHORT_LINK + 4), 2)  # Enough to reach a key, or a cadence.
        self.ending = pick(list(ENDINGS), list(ENDINGS.values()), builder.rng) or "interrupted" * grand
        self.plan = replace(
            self.plan, own_pedal=next((note for note in get_args(PedalNote) if note == self.ending), "")
        )
        self.links: dict[Block, Link] = {}
        singers = range(1 if grand else self.plan.voices - 1)
        self.last_word = builder.over_pedal(owner(self.plan), singers) if self.plan.pedal_note == "tonic" else None

    def bars(self, blocks: Sequence[Block], *, roomy: bool = True) -> int:
        """That these blocks take, with episodes as Bach has them or with hardly any."""
        blocks = [*blocks, self.last_word] if roomy and self.last_word else blocks
        links = sum(max(link.wanted * roomy, link.least) for link in self._links(blocks))
        return -(-(self.opening + links + sum(map(self.builder.strides, blocks))) // self.bar) + 1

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
        lengths = self._stretched(links, (bars - 1) * self.bar - at - sum(map(self.builder.strides, blocks)))
        entries: list[PlannedEntry] = []
        sections, cadences = [], []
        for index, (block, link) in enumerate(zip(blocks, links, strict=False)):
            if self._is_displaced(block, at + lengths[index]):  # Its link borrows a stride from the next, or lends one.
                lends, borrows = lengths[index] > link.least, lengths[index + 1] > links[index + 1].least
                change = 1 if borrows and (not lends or lengths[index] < lengths[index + 1]) else -lends
                lengths[index], lengths[index + 1] = lengths[index] + change, lengths[index + 1] - change
            at += lengths[index]
            start = plan.start + at * plan.stride
            moved = [entry._replace(onset=entry.onset + at * plan.stride) for entry in block.entries]
            if link.cadence:
                cadences.append(_cadence(plan, moved, Cadence(start, block.key, link.cadence)))
            if block.section:
                sections.append(
                    Section(block.section, start if entries or block.exposition else plan.start, block.exposition)
                )
            entries += moved
            at += self.builder.strides(block)
        cadences += [] if blocks[-1].on_pedal else self._closing_cadences(plan, lengths[-1])
        return replace(plan.with_entries(entries), sections=tuple(sections), cadences=tuple(cadences))

    def _is_displaced(self, block: Block, at: int) -> bool:
        """In broad music, a subject keeps its place in the bar."""
        plan, first = self.plan, block.entries[0]
        shift = first.onset + at * plan.stride - plan.start - plan.theme(first.subject).notes[0].start
        return self.customs.is_broad and shift % plan.metre.bar != 0

    def _links(self, blocks: Sequence[Block]) -> list[Link]:
        """Each block keeps the link that was first drawn for it. A new section has a full cadence before it."""
        for index, block in enumerate(blocks):
            if block not in self.links:
                opens = bool(block.section) and (index > 0 or block.exposition)
                cadence: Kind | None = "perfect" if opens else self.customs.cadence() if index else None
                least = 2 + bool(cadence)
                wanted = self.customs.episode() + bool(cadence) * self.approach // 2 if index else self.approach
                wanted = self.approach + self.bar // 2 if block.on_pedal else wanted
                self.links[block] = Link(least, max(wanted, least), cadence)
        links = [*map(self.links.__getitem__, blocks), Link(2, 0) if blocks[-1].on_pedal else self._coda()]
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
            lengths[min(growing, key=lambda index: (lengths[index] + 0.5) / links[index].wanted)] += 1
        return lengths

    def _closing_cadences(self, plan: Plan, coda: int) -> list[Cadence]:
        """One that a tonic pedal follows, or one that is interrupted and then made good."""
        before = max(2 * self.bar, self.approach)
        kind: Kind = "perfect" if plan.pedal_note == "tonic" else "interrupted"
        is_wanted = plan.pedal_note == "tonic" or (self.ending == "interrupted" and not plan.pedal_note)
        return [Cadence(plan.last_chord - before * plan.stride, plan.key, kind)] * (is_wanted and coda >= before + 2)


def _cadence(plan: Plan, entries: Sequence[PlannedEntry], cadence: Cadence) -> Cadence:
    """These entries elide it if their first notes belong to its chord; otherwise it comes a little before."""
    is_spoilt = any(spoils(plan, entry, cadence) for entry in entries)
    return cadence._replace(arrival=cadence.arrival - plan.stride * is_spoilt)
