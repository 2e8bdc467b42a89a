"""Repeat signs, endings and jumps: in which order are the written measures played?"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.score import MAX_BARS

JUMPS = ("segno", "coda", "dacapo", "dalsegno", "tocoda", "fine")
MOST_MEASURES = 2 * MAX_BARS  # A bar may be written as two measures.
JUMP_WORDS = {
    "dacapo": r"(?:d\.? ?c\b\.?|da ?capo)",
    "dalsegno": r"(?:d\.? ?s\b\.?|dal ?segno)",
    "tocoda": r"(?:to|da) ?coda",
    "fine": r"fine\.?",
    "segno": "segno",
}
JUMP = re.compile(f"(?:{'|'.join(f'(?P<{name}>{words})' for name, words in JUMP_WORDS.items())})(?: ?al ?\\w+\\.?)?")


@dataclass
class Signs:
    """What stands at one measure."""

    opens: bool = False
    passes: int = 0  # If a repeat closes here: how often it is played in all.
    after_jump: bool = False  # Whether that repeat is taken after a da capo too.
    endings: frozenset[int] = frozenset()  # The passes on which it is played, if not on all.
    jumps: set[str] = field(default_factory=set)
    section: str = ""  # The name of a section that starts here.

    def add(self, other: "Signs") -> None:
        self.opens, self.passes = self.opens or other.opens, self.passes or other.passes
        self.endings, self.section = self.endings or other.endings, self.section or other.section
        self.jumps |= other.jumps


def jump_named(words: str) -> str | None:
    """The one of `JUMPS` that words such as "D.C. al Fine" ask for."""
    found = JUMP.fullmatch(words.strip().lower())
    return found and found.lastgroup


def playing_order(signs: Sequence[Signs], form: Sequence[str] = ()) -> tuple[list[int], list[str]]:
    """The measures' indices, and remarks. Signs that would leave a measure unplayed are not followed.

    `form` names the sections in the order in which they are played.
    """
    if any(each.passes > limits.MAX_PASSES for each in signs):
        raise FugueError(f"a repeat is over the limit of {limits.MAX_PASSES} passes")
    has_form = form and set(form) <= {each.section for each in signs}
    order = list(islice(_in_form(signs, form) if has_form else _with_jumps(signs), 2 * MOST_MEASURES + 1))
    if len(order) > 2 * MOST_MEASURES:
        raise FugueError(f"with its repeats played out, the piece is over the limit of {MAX_BARS:,} bars")
    if len(set(order)) < len(signs) and not has_form:
        return list(range(len(signs))), ["The repeats could not be followed, so each bar is played once."]
    if form and not has_form:
        return order, ["The order of the sections could not be followed, so they come as written."]
    return order, ["Sections that the order of play does not name were left out."] * (len(set(order)) < len(signs))


def _in_form(signs: Sequence[Signs], form: Sequence[str]) -> Iterator[int]:
    edges = [index for index, each in enumerate(signs) if each.section]
    spans: dict[str, list[tuple[int, int]]] = {}
    for first, stop in pairwise([*edges, len(signs)]):
        spans.setdefault(signs[first].section, []).append((first, stop))
    yield from _with_repeats(signs, 0, edges[0])
    for name in form:
        yield from _with_repeats(signs, *spans[name][0])
        spans[name] = spans[name][1:] or spans[name]  # A section may be written out again.


def _with_jumps(signs: Sequence[Signs]) -> Iterator[int]:
    def places(*jumps: str) -> list[int]:
        return [index for index, each in enumerate(signs) if each.jumps.intersection(jumps)]

    position, segnos, codas = 0, places("segno"), places("coda")
    for turn in places("dacapo", "dalsegno"):
        if turn < position:
            continue
        yield from _with_repeats(signs, position, turn + 1)
        segno = next((index for index in segnos if position <= index < turn), min([*segnos, turn]) if segnos else 0)
        yield from _after_jump(signs, 0 if "dacapo" in signs[turn].jumps else segno, turn + 1)
        position = turn + 1 if turn + 1 in codas or not codas else max(codas[-1], turn + 1)
    yield from _with_repeats(signs, position, len(signs))


def _after_jump(signs: Sequence[Signs], first: int, stop: int) -> Iterator[int]:
    """Up to the Fine or the sign that leads to the coda, by the last endings and with only the repeats that ask."""
    ends = (index + 1 for index in range(first, stop) if signs[index].jumps & {"fine", "tocoda"})
    stop = min([*ends, *(index for index in range(first + 1, stop) if "coda" in signs[index].jumps), stop])
    if any(each.after_jump for each in signs[first:stop]):
        return _with_repeats(signs, first, stop)
    last = _last_passes(signs)
    return (index for index in range(first, stop) if max(signs[index].endings, default=0) >= last[index])


def _with_repeats(signs: Sequence[Signs], first: int, stop: int) -> Iterator[int]:
    signs = signs[first:stop]
    index, start, current, last = 0, 0, 1, _last_passes(signs)
    while index < len(signs):
        here = signs[index]
        if index != start and (here.opens or (signs[index - 1].endings and not here.endings)):
            start, current = index, 1
        index += 1
        if here.endings and current not in here.endings:
            continue
        yield first + index - 1
        if here.passes and current < max(here.passes, last[index - 1]):
            index, current = start, current + 1
        elif here.passes:
            start, current = index, 1


def _last_passes(signs: Sequence[Signs]) -> list[int]:
    """For each measure, the highest number among the endings that run on from it."""
    last = [0]
    for each in reversed(signs):
        last.append(max(last[-1], *each.endings) if each.endings else 0)
    return last[:0:-1]
