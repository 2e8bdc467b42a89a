"""The best of many takes, with a line about each; and a section of one take set into another."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from fugue.analysis.habits import HABITS, bachs_ranges, habits_of
from fugue.compose.canvas import Progress
from fugue.compose.fugue.editing import spliced
from fugue.compose.fugue.plan import CODA, COUNTERSUBJECT, Plan, Span
from fugue.compose.fugue.staging import Passage
from fugue.compose.fugue.writing import Take, take
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.grid import Grid
from fugue.score import Score

MOST_TAKES = 50


class Candidate(NamedTuple):
    seed: int
    take: Take

    def __str__(self) -> str:
        return f"Seed {self.seed}: {'; '.join(_remarks(self.take))}."


def audition(
    plan_for: Callable[[int], Plan], piece: Score, count: int, settings: Settings, progress: Progress | None = None
) -> list[Candidate]:
    """So many takes, from the seed of the settings on. The one that the model and the critic liked best is first."""
    if not 2 <= count <= MOST_TAKES:
        raise FugueError(f"an audition has 2 to {MOST_TAKES} takes, not {count}")
    found: list[Candidate] = []

    def tell(share: float, music: Callable[[], Score]) -> None:
        if progress:
            progress((len(found) + share) / count, music)

    for seed in range(settings.seed, settings.seed + count):
        found.append(Candidate(seed, take(plan_for(seed), piece, replace(settings, seed=seed), tell)))
    return sorted(found, key=lambda each: -each.take.merit)


def shared_sections(host: Plan, donor: Plan) -> list[str]:
    """A coda goes with the section before it."""
    return [name for name in _sections(host) if name in _sections(donor)]


def graft(
    host: Take, donor: Take, section: str, piece: Score, settings: Settings, progress: Progress | None = None
) -> Take:
    """The host with the donor's section in place of its own. The episodes around it are written anew."""
    names = shared_sections(host.plan, donor.plan)
    name = next((name for name in names if name.lower() == section.strip().lower()), None)
    if name is None:
        raise FugueError(f"the sections that both takes have are {', '.join(map(repr, names))}, not {section!r}")
    own, other, bar = _sections(host.plan)[name], _sections(donor.plan)[name], host.plan.metre.bar
    lead, into = 3 * host.plan.stride / 2, -((other.start - own.start) // bar) * bar  # Its cadence may come early.
    plan = spliced(host.plan, donor.plan, own.start - lead, other.start - lead, into)
    kept = [_passage(host, host.plan.start, own.start, Fraction(0)), _passage(donor, *other, into)]
    if other.end < donor.plan.end and own.end < host.plan.end:
        out = -((own.end - other.end - into) // bar) * bar
        plan = spliced(plan, host.plan, other.end + into - lead, own.end - lead, out)
        kept.append(_passage(host, own.end, host.plan.end, out))
    return take(plan, piece, settings, progress, [_after(piece, each) for each in kept if each.start < each.end])


def _sections(plan: Plan) -> dict[str, Span]:
    sections = [each for each in plan.sections if each.name != CODA]
    ends = [*(each.start for each in sections[1:]), plan.end]
    return {each.name: Span(each.start, end) for each, end in zip(sections, ends, strict=False)}


def _passage(source: Take, start: Fraction, end: Fraction, shift: Fraction) -> Passage:
    """Up to the end of its last entry, unless the piece ends with it."""
    plan = source.plan
    if end < plan.end:
        end = max((plan.notes(each)[-1].end for each in plan.entries if start <= each.onset < end), default=start)
    voices = tuple(
        tuple(
            note._replace(start=max(note.start, start) + shift, length=min(note.end, end) - max(note.start, start))
            for note in voice
            if note.end > start and note.start < end
        )
        for voice in source.score.voices
    )
    return Passage(start + shift, end + shift, voices)


def _after(piece: Score, passage: Passage) -> Passage:
    """Without the piece's own notes."""
    ends = [max((note.end for note in voice), default=0) for voice in piece.voices]
    lines = (tuple(note for note in line if note.start >= end) for line, end in zip(passage.voices, ends, strict=True))
    return passage._replace(voices=tuple(lines))


def _remarks(source: Take) -> Iterator[str]:
    plan = source.plan
    entries = [entry for entry in plan.entries if entry.subject != COUNTERSUBJECT]
    keys = dict.fromkeys(str(entry.key) for entry in entries if entry.key != plan.key and entry.form != "answer")
    yield f"{plan.bars} bars, {len(entries)} entries" + f", visiting {', '.join(keys)}" * bool(keys)
    last = next((c.kind for c in plan.cadences[::-1] if all(e.onset < c.arrival for e in entries)), "")
    close = "an interrupted cadence before the close" if last == "interrupted" else "a plain close"
    yield f"ends on a {plan.pedal_note} pedal" if plan.pedal else close
    habits = habits_of(Grid.of(source.score, plan.step)[plan.steps(plan.start) :])
    unusual = [
        f"{'more' if value > high else 'fewer' if habit.name.endswith('s') else 'less'} {habit.name.lower()}"
        for habit, value, (low, _, high) in zip(HABITS, habits, bachs_ranges()["fugues"], strict=True)
        if not low <= value <= high
    ]
    yield f"{' and '.join(unusual[:2])} than Bach" if unusual else "all habits within Bach's range"
