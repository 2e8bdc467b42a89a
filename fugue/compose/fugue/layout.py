"""Set blocks of entries end to end, with room between them for episodes and cadences."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from fugue.compose.fugue.blocks import Block, Builder
from fugue.compose.fugue.checks import spoils
from fugue.compose.fugue.plan import MOST_BARS, Cadence, Plan, PlannedEntry, Section
from fugue.errors import FugueError
from fugue.score import Key


def lay_out(
    builder: Builder, opening: Sequence[Block], extras: Iterator[Block], close: Sequence[Block], lead_in: int, bars: int
) -> Plan:
    """A plan of exactly `bars` bars, with as many of the `extras` between the opening and the close as have room."""
    if not 1 <= bars <= MOST_BARS:
        raise FugueError(f"the number of bars must be from 1 to {MOST_BARS}, not {bars}")
    blocks = [*opening, *close]
    if bars < (fewest := length(builder, blocks, lead_in, roomy=False)):
        raise FugueError(f"{bars} bars are too few: the entries and cadences of this fugue need at least {fewest}")
    while bars - length(builder, blocks, lead_in) > 2 and (extra := next(extras, None)):
        longer = [*blocks[: len(blocks) - len(close)], extra, *close]
        if length(builder, longer, lead_in) > bars + 2:
            break
        blocks = longer
    gaps, wanted = (_gaps(builder.plan, blocks, lead_in, roomy) for roomy in (False, True))
    for _ in range(bars - length(builder, blocks, lead_in, roomy=False)):
        need = wanted - gaps + builder.rng.random(len(gaps))
        gaps[need[1:].argmax() + 1] += 1  # The first entry does not wait.
    return _placed(builder, blocks, gaps.tolist(), bars)


def length(builder: Builder, blocks: Sequence[Block], lead_in: int, *, roomy: bool = True) -> int:
    """The bars that these blocks take, with episodes of a pleasant length or with hardly any."""
    return sum(map(builder.bars, blocks)) + int(_gaps(builder.plan, blocks, lead_in, roomy).sum()) + 1


def _gaps(plan: Plan, blocks: Sequence[Block], lead_in: int, roomy: bool) -> np.ndarray:
    """The bars before each block, and before the last chord. A new section needs room for a cadence."""
    unit = -(-3 // plan.metre.bar)  # Short bars count in pairs.
    room = roomy * (plan.metre.bar < 6)
    between = [1 + room + (1 if block.section else room * (len(block.entries) > 3)) for block in blocks[1:]]
    coda = unit * min(plan.voices - 1, 2) + sum(len(block.entries) for block in blocks) // 16  # Longer after much.
    first = lead_in and lead_in + blocks[0].exposition
    return np.array([first, *(unit * gap for gap in between), unit * 2 + roomy * coda])


def _placed(builder: Builder, blocks: Sequence[Block], gaps: list[int], bars: int) -> Plan:
    plan, bar, key = builder.plan, 0, builder.plan.key
    entries: list[PlannedEntry] = []
    sections, cadences = [], []
    for index, (block, gap) in enumerate(zip(blocks, gaps, strict=False)):
        bar += gap
        moved = [entry._replace(onset=entry.onset + bar * plan.metre.bar) for entry in block.entries]
        start = plan.start + bar * plan.metre.bar
        opens = block.section and (index > 0 or (block.exposition and gap > 0))
        if opens:
            cadences.append(
                _cadence(plan, moved, start, block.key if block.exposition or block.key != plan.key else key)
            )
        if block.section:
            sections.append(Section(block.section, start if opens else plan.start, block.exposition))
        entries += moved
        bar, key = bar + builder.bars(block), block.key
    return replace(plan.with_entries(entries), bars=bars, sections=tuple(sections), cadences=tuple(cadences))


def _cadence(plan: Plan, entries: Sequence[PlannedEntry], start: Fraction, key: Key) -> Cadence:
    """At the start of these entries if their first notes belong to its chord, and otherwise a little before."""
    cadence = Cadence(start, key)
    return Cadence(start - plan.stride, key) if any(spoils(plan, entry, cadence) for entry in entries) else cadence
