"""All that is particular to Contrapunctus XIV: the Art of Fugue's main theme, and the order of the missing events."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate, combinations

import numpy as np

from fugue.analysis.subjects import Analysis, Subject
from fugue.compose.fugue.blocks import Block, Builder
from fugue.compose.fugue.layout import Layout
from fugue.compose.fugue.plan import COUNTERSUBJECT, MOST_BARS, THEME, Plan
from fugue.compose.fugue.themes import related_keys, transposed
from fugue.errors import FugueError
from fugue.score import Key, Note, Score

MAIN_THEME = (74, 81, 77, 74, 73, 74, 76, 77, 79, 77, 76, 74), (8, 8, 8, 8, 8, 4, 4, 10, 2, 2, 2, 2)  # In sixteenths.
ORDER_OF_ENTRIES = (0, 3, 2, 1)  # Göncz's.
NUMBERS = {2: "Two", 3: "Three"}


def is_contrapunctus_14(score: Score, analysis: Analysis) -> bool:
    """In any edition or key: four voices, three subjects of which the third spells B-A-C-H."""
    if len(score.voices) != 4 or len(analysis.subjects) != 3 or not score.key.minor:
        return False
    return np.diff([note.pitch for note in analysis.subjects[2].notes[:4]]).tolist() == [-1, 3, -1]


def main_theme(plan: Plan) -> Subject:
    pitches, sixteenths = MAIN_THEME
    lengths = [plan.metre.bar * each / 16 for each in sixteenths]
    notes = map(Note, accumulate(lengths, initial=Fraction(0)), lengths, pitches)
    return transposed(Subject(THEME, tuple(notes)), plan.key.tonic - pitches[0] % 12)


def missing_blocks(layout: Layout, analysis: Analysis, extras: Iterator[Block], bars: int | None) -> list[Block]:
    """Close the third section in the dominant, where Bach's last notes point; expose the main theme, and take it to a
    major key; before or after that, combine subjects inverted; and then all four upright, with the theme on top,
    and in every other plan first in the bass.

    With few bars, only the exposition and the last combination are sure to stay.
    """
    builder, plan = layout.builder, layout.plan
    *own, _ = names = [theme.name for theme in plan.themes if theme.name != COUNTERSUBJECT]
    relative, dominant, subdominant, submediant, _ = related_keys(plan.key)
    last = builder.combination([names], plan.key, lead=(THEME, [0]))
    if last is None:
        raise FugueError("these subjects do not combine with the main theme; check how they are marked")
    builder.stated.update((entry.subject, entry.voice) for entry in analysis.entries[-len(own) :])  # Just heard.
    slow, running = own[:2]  # In a major key or upside down, B-A-C-H no longer spells the name.
    mirrored, below = (subdominant, plan.key)[:: builder.rng.choice([-1, 1])]
    wished = {
        "closing": _named(builder.combination([own], dominant), "Close of the third section"),
        "exposition": builder.exposition(THEME, ORDER_OF_ENTRIES)._replace(section="The main theme"),
        "major": _in_major(builder, running, (relative, submediant)[builder.rng.integers(2)]),
        "inverted": _inverted(builder, [slow, running], mirrored),
        "below": builder.combination([names], below, lead=(THEME, [plan.voices - 1])),
        "last": last,
    }
    if builder.rng.integers(2):
        wished = {name: wished[name] for name in ("closing", "exposition", "inverted", "major", "below", "last")}
    for spared in ("", "below", "closing", "major", "inverted")[builder.rng.integers(2) :]:
        wished.pop(spared, None)
        first = "below" if wished.get("below") else "last"
        blocks = [*filter(None, (wished | {first: _named(wished[first], "All four subjects")}).values())]
        if layout.bars(blocks, roomy=False) + len(blocks) <= (bars or MOST_BARS):
            break
    end = len(blocks) - 1 - (first == "below")
    return layout.filled(blocks[:end], extras, blocks[end:], bars or 0)


def _in_major(builder: Builder, subject: str, key: Key) -> Block | None:
    """The main theme with this subject, or alone."""
    block = builder.combination([[THEME, subject]], key) or builder.entry(THEME, key)
    return _named(block, "In a major key")


def _inverted(builder: Builder, own: list[str], key: Key) -> Block | None:
    """The main theme upside down, with as many of these subjects as go well so."""
    groups = [[THEME, *group] for count in (1, 2) for group in combinations(own, count)]
    block = builder.combination(groups, key, "inverted", clean=True)
    return block and _named(block, f"{NUMBERS[len(block.entries)]} subjects inverted")


def _named(block: Block | None, section: str) -> Block | None:
    return block and block._replace(section=section)
