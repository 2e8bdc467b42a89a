"""Which voices rest in each phrase, so that the texture thins and thickens as Bach's does. Times are steps."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from fugue.analysis.phrases import ABSENCE_PULSES, Span, runs
from fugue.compose.canvas import SILENCE, Canvas
from fugue.compose.fugue.customs import Customs
from fugue.compose.fugue.plan import CODA, Plan
from fugue.compose.fugue.tuning import LONGEST_ABSENCE
from fugue.compose.phrasing.plan import Plan as Outline
from fugue.theory.metre import DOWNBEAT, HALF_BAR


class Phrase(NamedTuple):
    start: int
    stop: int
    is_entry: bool


def phrases(outline: Outline, start: int, stop: int) -> Iterator[Phrase]:
    """Entries that overlap are one phrase."""
    for entry in outline.entries:
        if entry.start > start:
            yield Phrase(start, entry.start, False)
        together = [each.arrival for each in outline.entries if entry.start <= each.start < entry.arrival]
        if entry.arrival > start:
            yield Phrase(max(start, entry.start), start := max(together, default=entry.arrival), True)
    yield Phrase(start, stop, False)


def absences(plan: Plan, outline: Outline, canvas: Canvas, customs: Customs) -> list[Span]:
    """A voice leaves where a phrase ends, first the one that enters next. None leaves at the join or the close."""
    grid, pulse, first = canvas.grid, plan.steps(plan.pulse), canvas.at(plan.start)
    given = ~canvas.free & (grid.pitch > 0)
    silent = ~canvas.free & (grid.pitch == 0)
    silent[:first] = False
    for entry in outline.entries:
        silent[entry.start : entry.arrival, entry.voice] = False
    rested = np.zeros(plan.voices, int)  # For how many phrases in a row.
    for start, stop, is_entry in list(phrases(outline, first, len(grid)))[1:-1]:
        able = ~given[start + pulse : stop].any(axis=0) & ~silent[(start + stop) // 2]
        absent = able & (rested > 0)
        if stop - start >= ABSENCE_PULSES * pulse:
            room = plan.voices - int(silent[(start + stop) // 2].sum())
            able &= rested < LONGEST_ABSENCE
            absent = _resting(plan, outline, customs, Phrase(start, stop, is_entry), able, rested, room)
        for voice in np.flatnonzero(absent).tolist():
            silent[start + pulse * (rested[voice] == 0) : stop, voice] = True
        late = [each for each in outline.entries[::-1] if start + ABSENCE_PULSES * pulse < each.start < stop]
        spare = plan.voices - 2 - silent[(start + stop) // 2].sum()
        for each in late[: max(spare, 0)]:  # They wait for their entries, which are then noticed.
            wait = slice(start + pulse * (rested[each.voice] == 0), each.start)
            silent[wait, each.voice] |= canvas.free[wait, each.voice].all()
        rested = (rested + 1) * absent
    for voice, line in enumerate(silent.T):  # No voice comes back for a moment, only to leave again or to enter.
        for start, stop in runs(canvas.free[:, voice] & ~line)[1:]:
            line[start:stop] |= bool(
                line[start - 1] and canvas.free[start, voice] and stop - start < ABSENCE_PULSES * pulse
            )
    return [Span(voice, *run) for voice, line in enumerate(silent.T) for run in runs(line) if line[run[0]]]


def keep_singing(canvas: Canvas, outline: Outline) -> None:
    """Unless it is about to enter or to be absent, a voice takes only a breath: in the close, not even half a bar."""
    grid, bar = canvas.grid, int(canvas.grid.bar[-1])
    excused = grid.onset & ~canvas.free
    for voice, start, stop in outline.absences:
        excused[start : stop + 1, voice] = True
    excused = maximum_filter1d(excused, bar + 1, axis=0, origin=-(bar // 4))
    is_close = np.arange(len(grid)) >= max((each.start for each in outline.entries), default=0)
    leads_on = np.roll(grid.stress >= np.where(is_close, HALF_BAR, DOWNBEAT), -1)
    canvas.allowed[leads_on[:, None] & ~excused, SILENCE] = False


def _resting(
    plan: Plan, outline: Outline, customs: Customs, phrase: Phrase, able: np.ndarray, rested: np.ndarray, room: int
) -> np.ndarray:
    """Which of the able voices do so. Of the `room` voices that have come in, three stay in a cadence."""
    (start, stop, is_entry), bass = phrase, plan.voices - 1
    closes = any(start < cadence.step <= stop for cadence in outline.cadences)
    is_combined = sum(start <= each.start < stop for each in outline.entries) > 1  # Then the bass must carry them.
    coming = [each.voice for each in outline.entries if each.start >= stop]
    section = next((each for each in plan.sections[::-1] if plan.steps(each.start) <= start), None)
    voices = [
        voice
        for voice in np.flatnonzero(able).tolist()
        if voice != bass or not (closes or is_combined and not plan.ending.organ_pedals)
    ]
    count, fewest = customs.absent("entry" if is_entry else "episode"), 3 if closes or plan.voices > 3 else 2
    coda = min((plan.steps(each.start) for each in plan.sections if each.name == CODA), default=np.inf)
    is_close = sum(stop <= each.start < coda for each in outline.entries) <= is_entry
    is_close |= any(pedal.start <= stop for pedal in outline.pedals)
    exposed = {each.voice for each in outline.entries if section and plan.steps(section.start) <= each.start < stop}
    if section and section.exposition and len(exposed) < plan.voices:  # The next voice makes way for its entry.
        voices, count, fewest = [voice for voice in voices if voice in coming[:1]], 1, 2
    elif (section and section.exposition and is_entry) or is_close:
        count = 0
    rests_feet = plan.ending.organ_pedals and bass in voices
    count = min(max(count, rests_feet and not is_entry), room - fewest)

    def order(voice: int) -> tuple:
        return not (rests_feet and voice == bass), voice not in coming[:1], not rested[voice], customs.rng.random()

    return np.isin(np.arange(plan.voices), sorted(voices, key=order)[: max(count, 0)])
