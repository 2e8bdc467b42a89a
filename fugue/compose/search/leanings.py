"""Leanings: what is added to the model's logits to keep a take on course. Unlike a rule, none makes a fault.

Left alone, a search drifts to whatever is safest: silence, or all voices walking in crotchets. So most leanings push
back, in proportion, against what a version has had too much of.
"""

import numpy as np

from fugue.compiled import inner
from fugue.compose.search.brief import Brief
from fugue.compose.search.manner import AGES
from fugue.compose.search.tally import ROUGH
from fugue.models.bach.draft import ENTRY, HOLD, STOP, STRIKE, Draft, scale_steps
from fugue.models.bach.memory import DELAY, INDEX, LOST, SIGN, STRENGTH, VOICE, copy_length, echo, foresee
from fugue.models.bach.sheet import PITCH

# How hard each drift of the tally is pushed back, in nats for a unit of it.
PACE, RESTS, LENGTHS, LOCKSTEP, LEAPS, KEY, REGISTER = 12.0, 45.0, 0.12, 12.0, 3.0, 40.0, 0.06
PLAUSIBLE = 3.0  # Nats below the model's first choice. Beyond that, a choice is thinned out before any leaning.


@inner
def lean_actions(draft: Draft, brief: Brief, tally: np.record, p: int, t: int, v: int, logits: np.ndarray) -> None:
    """Keep the piece's pace, rests, note lengths and independence of voices, and follow a motif through."""
    _trim(logits)
    line, urge = draft.lines[p, v], brief.goals[t].urge
    silence = _limited(RESTS * tally.silence, 3.0)
    if line.pitch:
        logits[STRIKE] += urge - _limited(PACE * tally.surplus, 2.5)
        logits[STOP] += urge - silence
        logits[HOLD] += _limited(LENGTHS * tally.endings[min(t - line.since, AGES - 1)], 2.0)
        if _all_have_struck(draft.lines[p], t):
            logits[HOLD] += LOCKSTEP * max(tally.lockstep - 1.3 * brief.tastes[0].lockstep, 0)
    else:
        logits[STRIKE] += urge + silence / 2
    action, _, pull = _motif_to_follow(draft, brief, p, t, v)
    if action != LOST:
        logits[action] += 0.75 * pull


@inner
def lean_pitches(
    draft: Draft, brief: Brief, tally: np.record, p: int, t: int, v: int, pitches: np.ndarray, logits: np.ndarray
) -> None:
    """Back towards the key, the register and the piece's leaps; after a motif, but not into a loop or a copy."""
    _trim(logits)
    line, goal, taste = draft.lines[p, v], brief.goals[t], brief.tastes[0]
    action, leap, pull = _motif_to_follow(draft, brief, p, t, v)
    stale, homesick = _stale_pitch(draft, p, t, v), KEY * max(tally.foreign - taste.foreign, 0)
    strayed = line.register - taste.comfort[v].sum() / 2
    for i, pitch in enumerate(pitches):
        size = abs(pitch - line.pitch)
        if size <= 12 and taste.moves[size]:
            logits[i] -= _limited(LEAPS * tally.moves[size] / (taste.moves[size] + 0.04), 1.5)
        logits[i] += _slid(draft.lines[p], taste, t, v, pitch)
        logits[i] -= REGISTER * strayed * _limited(float(pitch - line.anchor), 4.0)
        logits[i] -= homesick * (goal.scale >> pitch % 12 & 1 == 0) + ROUGH * (pitch % 12 == stale)
        logits[i] += pull * (action == STRIKE and scale_steps(pitch - line.anchor) == scale_steps(leap))


@inner
def _limited(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


@inner
def _trim(logits: np.ndarray) -> None:
    floor = logits.max() - PLAUSIBLE
    for i in range(len(logits)):
        logits[i] -= min(max(floor - logits[i], 0), 2)


@inner
def _slid(lines: np.ndarray, taste: np.record, t: int, v: int, pitch: int) -> float:
    """What the sliders for melody, key and harmony add."""
    lean = taste.melodic[min(abs(pitch - lines[v].anchor), 24)] + taste.tonal[pitch % 12]
    for u, other in enumerate(lines):
        if u != v and other.pitch:
            lean += taste.harmonic[abs(pitch - other.pitch) % 12] * (1.0 if other.step == t else 0.4)
    return lean


@inner
def _all_have_struck(lines: np.ndarray, t: int) -> bool:
    """Of the voices that have chosen and sound: all, and at least two, or the only other."""
    struck, held = 0, 0
    for line in lines:
        if line.step == t and line.pitch:
            struck, held = struck + (line.since == t), held + (line.since < t)
    return held == 0 and struck >= min(len(lines) - 1, 2)


@inner
def _motif_to_follow(draft: Draft, brief: Brief, p: int, t: int, v: int) -> tuple[int, int, float]:
    """What comes next in the entry that this phrase began like, or in another voice's new music; and its pull."""
    line, taste, here = draft.lines[p, v], brief.tastes[0], draft.sheet[t]
    in_minims = here.bar == 4 * here.beat and brief.goals[t].pace * here.beat < 1.5
    stride, sung = here.beat * (1 + in_minims), line.count - 1 - line.phrase  # A motif keeps its place in the metre.
    for match in line.matches:
        source, index = draft.notes[p, match[VOICE]], match[INDEX]
        entry = 0 <= sung <= index and source[index - sung].figure == ENTRY and match[STRENGTH] >= 3 * sung + 3
        new = match[VOICE] != v and t - match[DELAY] >= taste.first
        if match[SIGN] > 0 and match[DELAY] > 0 and match[DELAY] % stride == 0 and (new or entry):
            action, leap, goes_on = foresee(draft, p, t, match)
            if action != LOST and goes_on:
                return action, leap, taste.imitation * (min(match[STRENGTH] / 14, 1.5) + 1.5 * entry)
    return LOST, 0, 0.0


@inner
def _stale_pitch(draft: Draft, p: int, t: int, v: int) -> int:
    """The pitch class that would prolong a copy of the whole texture, a loop or an overlong sequence; else -1."""
    strength, then, shift = echo(draft, p, t)
    if strength and draft.cells[p, then, v] and copy_length(draft, p, t, then, shift) >= 0.75 * draft.sheet[t].bar:
        return ((draft.cells[p, then, v] & PITCH) + shift) % 12
    line = draft.lines[p, v]
    match = line.matches[0]
    period = line.count - 1 - match[INDEX]  # In notes.
    if match[STRENGTH] and match[VOICE] == v and match[SIGN] > 0 and period <= 16:
        notes, last, run = draft.notes[p, v], line.count - 1, 0
        while last - run - period > 0 and notes[last - run].figure == notes[last - run - period].figure:
            run += 1
        in_place = notes[last].pitch == notes[last - period].pitch
        if run >= (max(period - 1, 3) if in_place else max(5 * period // 2, 8)):
            return (line.anchor + foresee(draft, p, t, match)[1]) % 12
    return -1
