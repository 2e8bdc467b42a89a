"""The rules: what each choice costs, in nats. A cost tilts the draw, and counts against its version in the search."""

import numpy as np

from fugue.compiled import inner, wide
from fugue.compose import canvas
from fugue.compose.search.brief import Brief
from fugue.compose.search.manner import BEAT_STEPS
from fugue.compose.search.tally import (
    BARRED,
    FORBIDDEN,
    PARALLEL,
    ROUGH,
    are_parallel,
    beyond_two_hands,
    breath,
    clash,
    heard_at,
    intervals_in,
    is_step,
    is_triad,
)
from fugue.models.bach.codes import given_ahead, is_chord
from fugue.models.bach.draft import HOLD, STOP, STRIKE, Draft
from fugue.models.bach.outline import PARTS
from fugue.models.bach.sheet import ONSET, PITCH, QUARTER

IMPOSSIBLE = 1e4
_SILENCE, _MUST_STRIKE, _MUST_HOLD = canvas.SILENCE, canvas.STRIKE, canvas.HOLD
_AWKWARD_LEAPS = np.array([0, 0, 0, 0, 0, 0, 1.0, 0, 0.3, 0.5, 1.0, 4.0, 0] + [BARRED] * 116)


@inner
def action_costs(draft: Draft, brief: Brief, tally: np.record, p: int, t: int, v: int, costs: np.ndarray) -> None:
    """Of holding, stopping and striking."""
    line, here, goal, taste = draft.lines[p, v], draft.sheet[t], brief.goals[t], brief.tastes[0]
    may_rest, attack = goal.allowed[v] >> _SILENCE & 1, goal.attack[v]
    may_stay = goal.allowed[v] >> line.pitch % 12 & 1 if line.pitch else may_rest
    costs[HOLD] = FORBIDDEN * (not may_stay or attack == _MUST_STRIKE)
    costs[STOP] = FORBIDDEN * (not may_rest or attack != canvas.EITHER) + IMPOSSIBLE * (line.pitch == 0)
    costs[STRIKE] = FORBIDDEN * (attack == _MUST_HOLD or goal.allowed[v] & 0xFFF == 0)
    after_given = t > 0 and draft.sheet[t - 1].given[v]
    costs[HOLD] += IMPOSSIBLE * (after_given and line.pitch > 0)
    if not taste.steered:
        return
    costs[HOLD] += _chord_cost(draft, brief, p, t, v, line.pitch, _decided(draft, p, t, v)) + _join_cost(
        draft, p, t, v, line.pitch
    )
    if line.pitch and t - line.since < 2 * breath(here) - 1:
        costs[HOLD] += _parallel_cost(draft, p, t, v, line.pitch)
    costs[STOP] += _join_cost(draft, p, t, v, 0) + ROUGH * taste.strictness * _must_step(draft, tally, p, t, v)
    if attack == canvas.EITHER and not after_given:
        _rhythm_costs(line, here, taste, t, costs)
        _phrase_costs(draft, p, t, v, costs)
        if v == 0 and here.position % here.beat == 0 and draft.ears[p].struck < t and not goal.repose:
            costs[HOLD] += taste.flow * (1 + (here.position == 0))


@inner
def _rhythm_costs(line: np.record, here: np.record, taste: np.record, t: int, costs: np.ndarray) -> None:
    """Keep to the piece's ways of dividing a beat, and let no note stick."""
    place, age = here.position % here.beat, t - line.since
    if not taste.may_end[min(max(place - age, 0), BEAT_STEPS - 1), min(place, BEAT_STEPS - 1)]:
        costs[STOP] += BARRED
        costs[STRIKE] += BARRED
    if line.pitch and place == 0:
        costs[HOLD] += ROUGH / 2 * (age < here.beat and not taste.may_tie[min(here.beat - age, BEAT_STEPS - 1)])
        costs[HOLD] += ROUGH * (age >= 1.5 * here.bar and age * here.ticks >= 4 * QUARTER) + BARRED * (
            age >= 2 * here.bar
        )


@inner
def _phrase_costs(draft: Draft, p: int, t: int, v: int, costs: np.ndarray) -> None:
    """No scraps of phrases, no voice that stays away, and never silence in all."""
    line, here = draft.lines[p, v], draft.sheet[t]
    others = 0
    for u in range(draft.cells.shape[2]):
        others += u != v and draft.lines[p, u].pitch > 0
    thin = ROUGH * (others == 0) + 2.0 * (others == 1) if draft.cells.shape[2] > 2 else 2.0 * (others == 0)
    if line.pitch:
        phrase = t - draft.notes[p, v, line.phrase].start
        costs[STOP] += thin + 4.0 * (line.count - line.phrase < 6 and phrase < 2 * here.bar)
        return
    if here.position % here.beat == 0:
        costs[HOLD] += thin / 2 + 1.0 * ((t - line.since) * here.ticks > 16 * QUARTER and line.count > 0)
    until = wide(here.upcoming[v])
    if until - t < here.bar and until < len(draft.sheet) and draft.sheet[until].cell[v] == 0:
        costs[STRIKE] += ROUGH


@inner
def pitch_costs(
    draft: Draft, brief: Brief, tally: np.record, p: int, t: int, v: int, pitches: np.ndarray, costs: np.ndarray
) -> None:
    line, goal, taste = draft.lines[p, v], brief.goals[t], brief.tastes[0]
    chord, owes = _decided(draft, p, t, v), taste.strictness * _must_step(draft, tally, p, t, v)
    then, cell = given_ahead(draft.sheet, t, v)
    landing, coming = (cell & PITCH) * (then - t <= 2 * draft.sheet[t].beat), 0
    for then in range(t + 1, min(t + draft.sheet[t].beat + 1, len(draft.sheet))):
        coming |= draft.sheet[then].given_classes
    for i, pitch in enumerate(pitches):
        cost = _melodic_cost(draft.notes[p, v], line, goal, pitch) + _parallel_cost(draft, p, t, v, pitch)
        cost += taste.strictness * _false_relation_cost(draft, goal, p, t, v, pitch, coming)
        cost += _chord_cost(draft, brief, p, t, v, pitch, chord) + _join_cost(draft, p, t, v, pitch)
        cost += ROUGH * owes * (pitch != line.pitch and not is_step(pitch, line.pitch))
        cost += min(_AWKWARD_LEAPS[abs(landing - pitch)], 4.0) if landing else 0
        cost += 0.5 * max(taste.comfort[v, 0] - pitch, pitch - taste.comfort[v, 1], 0)
        outside = not taste.ranges[v, 0] <= pitch <= taste.ranges[v, 1]
        costs[i] = taste.steered * cost + FORBIDDEN * ((goal.allowed[v] >> pitch % 12 & 1 == 0) + outside)


@inner
def _decided(draft: Draft, p: int, t: int, v: int) -> np.ndarray:
    """The pitches of the other voices that have made their choice at this step."""
    chord = np.zeros(draft.cells.shape[2], np.int64)
    for u in range(len(chord)):
        chord[u] = draft.lines[p, u].pitch if u != v and draft.lines[p, u].step == t else 0
    return chord


@inner
def _must_step(draft: Draft, tally: np.record, p: int, t: int, v: int) -> bool:
    must = tally.owes[v] > 0
    for u in range(draft.cells.shape[2]):
        other = draft.lines[p, u]
        if tally.clashes[v, u] and other.step == t and other.pitch != other.before:
            must |= not is_step(other.pitch, other.before)
    return must


@inner
def _melodic_cost(notes: np.ndarray, line: np.record, goal: np.record, pitch: int) -> float:
    if not line.pitch:
        return 0.0
    leap = pitch - line.pitch
    last = line.pitch - notes[line.count - 2].pitch if line.count - line.phrase > 1 else 0
    onward = leap * last > 0 and min(abs(leap), abs(last)) > 2 and abs(leap + last) > 9 and abs(leap + last) != 12
    augmented = abs(leap) == 3 and abs(_fifths(pitch, goal) - _fifths(line.pitch, goal)) == 9
    return _AWKWARD_LEAPS[abs(leap)] + 2.0 * onward + 3.0 * augmented


@inner
def _fifths(pitch: int, goal: np.record) -> int:
    """Its place on the line of fifths, as the key in force would spell it."""
    return (7 * pitch - goal.flattest) % 12


@inner
def _false_relation_cost(draft: Draft, goal: np.record, p: int, t: int, v: int, pitch: int, coming: int) -> float:
    """Of a note whose altered form another voice has just had, still has, or is given within a beat."""
    place = _fifths(pitch, goal)
    if 5 <= place < 7:
        return 0.0
    altered = (pitch + (1 if place < 5 else -1)) % 12
    cost = 2.0 * (coming >> altered & 1)
    if draft.lines[p, v].anchor % 12 != altered:  # Otherwise it is this voice that makes the change.
        cost += 2.0 * ((t - draft.ears[p].heard[altered]) * draft.sheet[t].ticks <= QUARTER // 2)
    for u in range(draft.cells.shape[2]):
        other = draft.lines[p, u]
        cost += 4.0 * (u != v and other.step == t and other.pitch > 0 and other.pitch % 12 == altered)
    return cost


@inner
def _chord_cost(draft: Draft, brief: Brief, p: int, t: int, v: int, pitch: int, chord: np.ndarray) -> float:
    """Of sounding this pitch with the voices that have chosen: crossings, clashes, stretches and odd chords."""
    if not pitch:
        return 0.0
    taste, cost, here = brief.tastes[0], 0.0, draft.sheet[t]
    struck, ending = pitch != draft.lines[p, v].pitch, (len(draft.sheet) - t) * here.ticks <= QUARTER
    on_beat = here.position % here.beat == 0
    for u, other in enumerate(chord):
        if other and (struck or draft.lines[p, u].since == t):
            cost += 3.0 * ((other - pitch) * (u - v) > 0) + 0.7 * (other == pitch)
            cost += taste.spacing * (abs(u - v) == 1 and max(u, v) < len(chord) - 1 and abs(other - pitch) > 12)
        if clash(pitch, other):
            lasting = not struck and on_beat and t - max(draft.lines[p, u].since, draft.lines[p, v].since) >= here.beat
            cost += taste.strictness * (ROUGH * ending + 2.0 * lasting)
    was_chord = is_chord(intervals_in(chord))
    chord[v] = pitch
    cost += taste.blend * (on_beat and was_chord and not is_chord(intervals_in(chord)))
    cost += brief.goals[t].detours[v, pitch % 12] if v < PARTS else 0
    cost += ROUGH * taste.keyboard * beyond_two_hands(chord)
    if brief.goals[t].repose and chord[-1]:
        cost += BARRED * (not is_triad(chord))
    chord[v] = 0
    return cost


@inner
def _parallel_cost(draft: Draft, p: int, t: int, v: int, pitch: int) -> float:
    """Parallels are barred, also when quicker notes than a sixteenth come between; on successive beats they cost."""
    here, cost = draft.sheet[t], 0.0
    reach = 1 if here.ticks * 4 >= QUARTER else 2 * breath(here)
    for u in range(draft.cells.shape[2]):
        other = draft.lines[p, u]
        if u == v or other.step < t or not other.pitch or 0x81 >> abs(pitch - other.pitch) % 12 & 1 == 0:
            continue
        for then in range(max(t - reach, 0), t):
            if are_parallel(heard_at(draft, p, then, v), heard_at(draft, p, then, u), pitch, other.pitch):
                return PARALLEL
        if other.since == t >= here.beat and here.position % here.beat == 0:
            before = draft.cells[p, t - here.beat]
            cost += 2.0 * are_parallel(before[v] & PITCH, before[u] & PITCH, pitch, other.pitch)
        line = draft.lines[p, v]
        if other.since == t and line.pitch and other.before and (pitch - line.pitch) % 12:
            cost += 2.5 * ((line.pitch - other.before - pitch + other.pitch) % 12 == 0)  # By contrary motion.
            outer, top = min(u, v) == 0 and max(u, v) == draft.cells.shape[2] - 1, draft.lines[p, 0]
            leap = pitch - line.pitch if v == 0 else top.pitch - top.before
            cost += 1.5 * (outer and abs(leap) > 2 and (pitch - line.pitch) * (other.pitch - other.before) > 0)
    return cost


@inner
def _join_cost(draft: Draft, p: int, t: int, v: int, pitch: int) -> float:
    """Of meeting two given notes at the next step in parallel."""
    if t + 1 == len(draft.sheet):
        return 0.0
    ahead, mine = draft.sheet[t + 1], pitch if pitch else draft.lines[p, v].pitch
    for u in range(draft.cells.shape[2] if ahead.cell[v] >= ONSET else 0):
        joins = u != v and ahead.cell[u] >= ONSET and draft.lines[p, u].step == t
        if joins and are_parallel(mine, heard_at(draft, p, t, u), ahead.cell[v] & PITCH, ahead.cell[u] & PITCH):
            return PARALLEL
    return 0.0
