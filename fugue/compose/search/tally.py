"""The account that the search keeps of each version: dissonances still owed, faults made, and drift."""

import numpy as np

from fugue.analysis.hands import HAND
from fugue.compiled import inner
from fugue.compose.search.brief import BY_STEP, OTHERWISE, Brief
from fugue.compose.search.manner import AGES
from fugue.models.bach.draft import Draft
from fugue.models.bach.sheet import ONSET, PITCH, QUARTER
from fugue.score import MAX_VOICES

# Costs, in nats. Where every choice breaks a rule, the cheapest rule gives way.
PARALLEL, FORBIDDEN, BARRED, ROUGH = 90.0, 45.0, 25.0, 6.0
HORIZON = 32 * QUARTER  # Drift is forgotten over about this many ticks.

TALLY = np.dtype(
    [
        ("weight", np.float64),  # Its logarithm, since the last resampling.
        ("faults", np.float64),  # Their cost, since the start.
        ("clashes", np.uint8, (MAX_VOICES, MAX_VOICES)),  # Pairs of notes of which one must still move by step.
        ("owes", np.uint8, MAX_VOICES),  # Notes that must, since their partners did not.
        ("surplus", np.float64),  # Notes beyond the pace wanted, as a share of those due within the horizon.
        ("silence", np.float64),  # Rests beyond the share wanted, likewise.
        ("lockstep", np.float64),  # The recent share of onsets at which all voices struck.
        ("ages", np.int64, MAX_VOICES),  # Of each voice's note, in steps.
        ("endings", np.float64, AGES),  # Notes that ended at each age, beyond the number due.
        ("moves", np.float64, 13),  # Melodic intervals beyond the piece's share of each, likewise.
        ("foreign", np.float64),  # The recent share of notes outside the key.
    ],
    align=True,
)


@inner
def clash(a: int, b: int) -> bool:
    """A second or a seventh."""
    return a > 0 and b > 0 and 0xC06 >> (a - b) % 12 & 1 == 1


@inner
def is_step(a: int, b: int) -> bool:
    return a > 0 and b > 0 and 0 < abs(a - b) <= 2


@inner
def are_parallel(a: int, b: int, next_a: int, next_b: int) -> bool:
    moving = min(a, b, next_a, next_b) > 0 and next_a - a == next_b - b != 0
    return moving and (abs(a - b) % 12 == 0 or abs(a - b) % 12 == 7)


@inner
def heard_at(draft: Draft, p: int, t: int, v: int) -> int:
    """The pitch of a written cell. It lingers through a sixteenth's rest, which hides no parallel."""
    for then in range(t, max(t - breath(draft.sheet[0]) - 1, -1), -1):
        if draft.cells[p, then, v]:
            return draft.cells[p, then, v] & PITCH
    return 0


@inner
def breath(here: np.record) -> int:
    """The steps that a sixteenth covers."""
    return -(-QUARTER // (4 * here.ticks))


@inner
def beyond_two_hands(chord: np.ndarray) -> bool:
    lowest, highest = ONSET, 0
    for pitch in chord:
        lowest, highest = min(lowest, pitch if pitch else ONSET), max(highest, pitch)
    stranded = False
    for pitch in chord:
        stranded |= lowest + HAND < pitch < highest - HAND
    return stranded


@inner
def intervals_in(chord: np.ndarray) -> int:
    """Above its lowest note, as bits."""
    lowest, intervals = ONSET, 0
    for pitch in chord:
        lowest = min(lowest, pitch if pitch else ONSET)
    for pitch in chord:
        intervals |= (pitch > 0) << (pitch - lowest) % 12
    return intervals


@inner
def is_triad(chord: np.ndarray) -> bool:
    """Whether the notes could all belong to a major or minor triad on the lowest."""
    return intervals_in(chord) & ~0b10010001 == 0 or intervals_in(chord) & ~0b10001001 == 0


@inner
def close_step(draft: Draft, brief: Brief, tally: np.record, p: int, t: int) -> None:
    """Charge the version for what all voices together have done at this step."""
    taste, chord = brief.tastes[0], np.empty(draft.cells.shape[2], np.int64)
    for v in range(len(chord)):
        chord[v] = draft.lines[p, v].pitch
    cost = ROUGH * taste.strictness * _rough_dissonances(draft, brief.goals[t], tally, p, t)
    cost += PARALLEL * _parallels(draft, p, t)
    if draft.sheet[t].given[: len(chord)].sum() < len(chord):
        cost += ROUGH / 2 * taste.keyboard * beyond_two_hands(chord)
        if brief.goals[t].repose:
            cost += BARRED * (not is_triad(chord)) + BARRED * (len(chord) > 2 and intervals_in(chord) & 0b11000 == 0)
        _drift(draft, brief, tally, p, t)
    tally.weight -= taste.steered * cost
    tally.faults += taste.steered * cost


@inner
def _rough_dissonances(draft: Draft, goal: np.record, tally: np.record, p: int, t: int) -> int:
    """Settle the clashes of notes that have just been left, and take on the new ones."""
    lines, rough, voices = draft.lines[p], 0, draft.cells.shape[2]
    for by_step in (True, False):
        for v in range(voices):
            if lines[v].pitch != lines[v].before and is_step(lines[v].pitch, lines[v].before) == by_step:
                rough += tally.owes[v] and not by_step
                tally.owes[v] = 0
                for u in range(voices):
                    tally.owes[u] |= tally.clashes[v, u] and not by_step
                    tally.clashes[v, u] = tally.clashes[u, v] = 0
    for v in range(voices):
        for u in range(voices):
            fresh = lines[v].pitch != lines[v].before or lines[u].pitch != lines[u].before
            if fresh and clash(lines[v].pitch, lines[u].pitch) and not goal.departure[v]:
                if goal.departure[u] == OTHERWISE:
                    tally.owes[v] = 1
                elif goal.departure[u] != BY_STEP:
                    tally.clashes[v, u] = 1
    return rough + (tally.owes.sum() + tally.clashes.sum() // 2 if t == len(draft.sheet) - 1 else 0)


@inner
def _parallels(draft: Draft, p: int, t: int) -> int:
    """Those that a free note has a part in. The rules bar them, so these are what could not be foreseen."""
    lines, found = draft.lines[p], 0
    for v in range(len(lines) if t else 0):
        for u in range(v):
            if lines[v].since == t == lines[u].since:
                before, now = draft.sheet[t - 1].given, draft.sheet[t].given
                pitches = heard_at(draft, p, t - 1, v), heard_at(draft, p, t - 1, u), lines[v].pitch, lines[u].pitch
                found += are_parallel(*pitches) and not (before[v] and before[u] and now[v] and now[u])
    return found


@inner
def _drift(draft: Draft, brief: Brief, tally: np.record, p: int, t: int) -> None:
    goal, here, voices = brief.goals[t], draft.sheet[t], draft.cells.shape[2]
    rate = here.ticks / HORIZON
    tally.surplus *= 1 - rate
    tally.silence *= 1 - rate
    free = voices - here.given[:voices].sum()
    sounding, striking = 0, 0
    for v in range(voices):
        line = draft.lines[p, v]
        sounding, striking = sounding + (line.pitch > 0), striking + (line.pitch > 0 and line.since == t)
        age, tally.ages[v] = min(tally.ages[v], AGES - 1), t + 1 - line.since
        odds = brief.tastes[0].endings[age] * goal.haste**2
        if line.before and odds and not here.given[v]:
            tally.endings[age] += (line.since == t) - odds / (1 + odds) - tally.endings[age] / 100
        tally.silence += rate * ((line.pitch == 0) - brief.tastes[0].rests) / voices
        if not here.given[v]:
            due = goal.pace * (1 - brief.tastes[0].rests)
            tally.surplus += rate * ((line.pitch > 0 and line.since == t) / due - 1) / free
        if line.pitch and not here.given[v]:
            if line.since == t and line.before:
                for size in range(13):
                    found = size == abs(line.pitch - line.before)
                    tally.moves[size] += (found - brief.tastes[0].moves[size] - tally.moves[size]) / 150
            tally.foreign += 3 * rate * ((goal.scale >> line.pitch % 12 & 1 == 0) - tally.foreign) / free
    if striking and sounding >= min(voices, 3):
        tally.lockstep += ((striking == sounding) - tally.lockstep) / 16
