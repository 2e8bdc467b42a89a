"""What tends to come next in a fugue, counted in Bach's and in the piece at hand.

A link is the music from one entry's arrival to the start of the next. Lengths are in strikes (see `Material.motion`),
and keys count from the home key.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import msgspec
import numpy as np

from fugue.compose.phrasing.material import Material, Statement
from fugue.storage import ASSETS
from fugue.theory.keys import relative_to

SHIPPED = ASSETS / "phrases.json"
PRIOR = 8  # Bach's habit counts as so many cases in the piece at hand.
SHORT_LINK, LONGEST_LINK = 12, 80
ROUNDING = 4

Counts = dict[str, Counter]
Case = tuple[str, Any]  # A question, and how the music answered it.


class Proportions(NamedTuple):
    """Of a whole fugue. Rates are for a pulse."""

    subject_pulses: float
    subject_pace: float
    pace: float  # Notes in a voice that sounds.
    motion: float  # Strikes.
    pulses: float


def proportions_for(subject_pulses: float, subject_pace: float) -> list[Proportions]:
    """Those of Bach's fugues whose subjects are most like this one in length and, above all, in pace."""

    def unlikeness(each: Proportions) -> float:
        return np.hypot(np.log(each.subject_pulses / subject_pulses), 2 * np.log(each.subject_pace / subject_pace))

    return sorted((Proportions(*each) for each in bachs_counts()["fugue"]), key=unlikeness)[:PRIOR]


def key_question(home: int, key: int, link: float, exposing: bool) -> str:
    setting = "exposition" if exposing else "short link" if link < SHORT_LINK else "episode"
    return f"key after {relative_to(key, home)} in {'minor' if home >= 12 else 'major'}, {setting}"


def count(pieces: Iterable[Material]) -> Counts:
    counts: Counts = defaultdict(Counter)
    for piece in pieces:
        for question, answer in _cases(piece):
            counts[question][answer] += 1
    return counts


def save(counts: Counts) -> None:
    table = {question: sorted(counts[question].items()) for question in sorted(counts)}
    SHIPPED.write_bytes(msgspec.json.encode(table) + b"\n")


@cache
def bachs_counts() -> Counts:
    table = msgspec.json.decode(SHIPPED.read_bytes())
    return {
        question: Counter({tuple(answer) if isinstance(answer, list) else answer: n for answer, n in answers})
        for question, answers in table.items()
    }


@lru_cache(maxsize=8)
def _own_counts(piece: Material) -> Counts:
    return count([piece])


def odds(question: str, piece: Material | None) -> Counter:
    bach = bachs_counts().get(question, Counter())
    total, own = bach.total(), _own_counts(piece)[question] if piece else Counter()
    return Counter({answer: PRIOR * n / total for answer, n in bach.items()}) + own


def draw(question: str, piece: Material | None, rng: np.random.Generator, otherwise: Any = 0) -> Any:
    chances = odds(question, piece)
    return pick(list(chances), list(chances.values()), rng) if chances else otherwise


def pick(options: Sequence, weights: Sequence[float] | np.ndarray, rng: np.random.Generator) -> Any:
    totals = np.cumsum(weights)
    return options[int(np.searchsorted(totals, rng.random() * totals[-1], side="right"))]


def _cases(piece: Material) -> Iterator[Case]:
    grid = piece.grid
    if piece.statements:
        yield "fugue", _proportions(piece)
    for each in piece.structure.restatements or ():
        if each.is_sequence(grid.bar[each.start]):
            period = ROUNDING * round(each.lag * piece.motion / ROUNDING)
            yield "sequence", (period, each.shift, min(1 + round((each.stop - each.start) / each.lag), 3))
    all_in = (grid.pitch > 0).argmax(axis=0).max() if grid.pitch.any(axis=0).all() else len(grid)
    for last, entry in pairwise(piece.statements):
        link, exposing = max(entry.start - last.arrival, 0) * piece.motion, entry.start <= all_in
        if entry.start > (last.start + last.arrival) / 2 and link <= LONGEST_LINK:  # A stretto has no link.
            yield "link in exposition" if exposing else "link", ROUNDING * round(link / ROUNDING)
            yield key_question(piece.home, int(last.keys[-1]), link, exposing), int(relative_to(entry.key, piece.home))
            if not exposing:
                yield from _cases_of_entry(piece, entry)
            if not exposing and link >= SHORT_LINK:
                yield from _cases_of_episode(piece, last.arrival, entry.start)


def _proportions(piece: Material) -> Proportions:
    grid, subject = piece.grid, piece.statements[0]
    pulse = int(grid.pulse[subject.start])
    pulses, pace = (subject.arrival - subject.start) / pulse, pulse * grid.onset.sum() / (grid.pitch > 0).sum()
    figures = pulses, (len(subject.starts) - 1) / pulses, float(pace), pulse * piece.motion, len(grid) / pulse
    return Proportions(*(round(figure, 2) for figure in figures))


def _cases_of_entry(piece: Material, entry: Statement) -> Iterator[Case]:
    yield "fidelity of entry", _fidelity(piece, entry.start, entry.arrival)
    yield f"absent of {piece.grid.voices} in entry", _absent(piece, (entry.start + entry.arrival) // 2)


def _cases_of_episode(piece: Material, start: int, stop: int) -> Iterator[Case]:
    grid, structure = piece.grid, piece.structure
    closes = [each.kind for each in structure.cadences or () if abs(each.step - stop) <= 2 * grid.pulse[stop]]
    near = (each for each in structure.restatements or () if start <= each.start < stop)
    fidelity = _fidelity(piece, start, stop)
    yield "cadence of episode", closes[0] if closes else ""
    yield "fidelity of episode", fidelity
    yield f"absent of {grid.voices} in episode", _absent(piece, (start + stop) // 2)
    if not fidelity and (stop - start) * piece.motion >= 2 * SHORT_LINK:
        yield "new episode has a sequence", any(each.is_sequence(grid.bar[start]) for each in near)


def _fidelity(piece: Material, start: int, stop: int) -> float:
    """With which half or more of these steps restate a distant passage; 0 if they do not."""
    far = [each for each in piece.structure.restatements or () if each.lag > 2 * piece.grid.bar[each.start]]
    shares = [max(min(each.stop, stop) - max(each.start, start), 0) / (stop - start) for each in far]
    return round(far[int(np.argmax(shares))].fidelity * 20) / 20 if sum(shares) >= 0.5 else 0


def _absent(piece: Material, step: int) -> int:
    return sum(start <= step < stop for _, start, stop in piece.structure.absences or ())
