"""Repeat signs, endings and jumps: in which order are the written measures played?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.score import MAX_BARS

JUMPS = ("segno", "coda", "dacapo", "dalsegno", "tocoda", "fine")
MOST_MEASURES = 2 * MAX_BARS  # A bar may be written as two measures.


@dataclass
class Signs:
    """What stands at one measure."""

    opens: bool = False
    passes: int = 0  # If a repeat closes here: how often it is played in all.
    endings: frozenset[int] = frozenset()  # The passes on which it is played, if not on all.
    jumps: set[str] = field(default_factory=set)


def playing_order(signs: Sequence[Signs]) -> tuple[list[int], list[str]]:
    """The measures' indices, and remarks. Signs that would leave a measure unplayed are not followed."""
    if any(each.passes > limits.MAX_PASSES for each in signs):
        raise FugueError(f"a repeat is over the limit of {limits.MAX_PASSES} passes")
    order = list(islice(_with_jumps(signs), MOST_MEASURES + 1))
    if len(order) > MOST_MEASURES:
        raise FugueError(f"with its repeats played out, the piece is over the limit of {MAX_BARS:,} bars")
    if len(set(order)) < len(signs):
        return list(range(len(signs))), ["The repeats could not be followed, so each bar is played once."]
    return order, []


def _with_jumps(signs: Sequence[Signs]) -> Iterator[int]:
    def place(jump: str, after: int = -1) -> int | None:
        return next((index for index in range(after + 1, len(signs)) if jump in signs[index].jumps), None)

    turn = place("dacapo") or place("dalsegno")
    if turn is None:
        yield from _with_repeats(signs, 0, len(signs))
        return
    yield from _with_repeats(signs, 0, turn + 1)
    for index in range(0 if "dacapo" in signs[turn].jumps else place("segno") or 0, turn + 1):
        if not signs[index].endings or max(signs[index].endings) >= _last_pass(signs, index):
            yield index
            if signs[index].jumps & {"fine", "tocoda"}:
                break
    yield from _with_repeats(signs, place("coda", turn) or turn + 1, len(signs))


def _with_repeats(signs: Sequence[Signs], first: int, stop: int) -> Iterator[int]:
    index, start, current = first, first, 1
    while index < stop:
        here = signs[index]
        if index != start and (here.opens or (signs[index - 1].endings and not here.endings)):
            start, current = index, 1
        index += 1
        if here.endings and current not in here.endings:
            continue
        yield index - 1
        if here.passes and current < max(here.passes, _last_pass(signs, index - 1)):
            index, current = start, current + 1
        elif here.passes:
            start, current = index, 1


def _last_pass(signs: Sequence[Signs], index: int) -> int:
    """The highest number among the endings that run on from this measure."""
    run = takewhile(bool, (signs[later].endings for later in range(index, len(signs))))
    return max(map(max, run), default=0)
