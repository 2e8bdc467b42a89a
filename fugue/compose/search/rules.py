"""The rules, and what breaking each costs: the canvas, ranges, hands, the piece's rhythms, and parallels.

`music` is one version's cells (steps, voices). The given cells are in it from the start.
"""

import numpy as np

from fugue.compiled import leaf, wide
from fugue.compose.canvas import EITHER, MUST_HOLD, MUST_STRIKE, SILENCE
from fugue.compose.search.constraints import Constraints
from fugue.compose.search.manner import BEAT_STEPS
from fugue.compose.search.tuning import AWKWARD, BARRED, FORBIDDEN, IMPOSSIBLE, PARALLEL
from fugue.models.bach.critic.scene import pitch_at
from fugue.models.bach.cues import ONSET, QUARTER
from fugue.models.bach.draft import HOLD, STOP
from fugue.theory.chords import classes_above, fits_triad_on
from fugue.theory.intervals import OCTAVE
from fugue.theory.voice_leading import are_parallel, out_of_reach

THIRDS = 0b11000


@leaf
def action_cost(
    music: np.ndarray, limits: np.ndarray, option: np.record, here: np.record, t: int, v: int, action: int
) -> float:
    """What does not depend on the other voices."""
    limit, pitch = limits[t], pitch_at(music, t - 1, v)
    allowed, attack, after_given = limit.allowed[v], limit.attack[v], t > 0 and limits[t - 1].given[v] > 0
    if action == HOLD:
        cost = FORBIDDEN * (attack == MUST_STRIKE or not allowed >> (pitch % OCTAVE if pitch else SILENCE) & 1)
        cost += IMPOSSIBLE * (after_given and pitch > 0)
    elif action == STOP:
        cost = FORBIDDEN * (attack != EITHER or not allowed >> SILENCE & 1) + IMPOSSIBLE * (pitch == 0)
    else:
        cost = FORBIDDEN * (attack == MUST_HOLD or allowed & 0xFFF == 0)
    if not option.steered or attack != EITHER or (after_given and pitch):
        return cost
    place, age = here.position % limit.beat, _age(music, t, v, 2 * here.bar)
    if action == HOLD:
        return cost + BARRED * (pitch > 0 and place == 0 and age == 2 * here.bar)
    return cost + BARRED * (not option.may_end[min(max(place - age, 0), BEAT_STEPS - 1), min(place, BEAT_STEPS - 1)])


@leaf
def _age(music: np.ndarray, t: int, v: int, most: int) -> int:
    """For how many steps the voice's note or rest has lasted."""
    age = 1
    while age < min(most, t) and music[t - age, v] == pitch_at(music, t - age - 1, v):
        age += 1
    return age


@leaf
def cell_cost(music: np.ndarray, constraints: Constraints, here: np.record, t: int, v: int) -> float:
    """Of the cell as it stands, against the voices below and the given ones."""
    limit, option, pitch, cost = constraints.limits[t], constraints.options[0], pitch_at(music, t, v), 0.0
    if music[t, v] >= ONSET:
        outside = not option.ranges[v, 0] <= pitch <= option.ranges[v, 1]
        cost += FORBIDDEN * (outside + (not limit.allowed[v] >> pitch % OCTAVE & 1))
        cost += BARRED * (option.steered and abs(pitch - (pitch_at(music, t - 1, v) or pitch)) > OCTAVE)
    if limit.required:
        cost += FORBIDDEN * _lacks_tones(music, limit, t, v)
    if option.steered and option.choir and pitch:
        cost += BARRED * _is_misplaced(music, limit, t, v)
    if option.steered:
        cost += _chord_cost(music, limit, option, t, v) + _parallel_cost(music, constraints.limits, here, t, v)
        if pitch and t + 1 < len(music) and constraints.limits[t + 1].given[v] and music[t + 1, v]:
            cost += AWKWARD * (abs(pitch_at(music, t + 1, v) - pitch) > OCTAVE)
    return cost


@leaf
def has_chosen(limit: np.record, u: int, v: int) -> bool:
    """Whether voice u's cell is known once v has had its turn."""
    return u >= v or limit.given[u] > 0


@leaf
def _lacks_tones(music: np.ndarray, limit: np.record, t: int, v: int) -> bool:
    """Whether more of the required pitch classes are missing than the voices that have yet to choose can bring."""
    missing = wide(limit.required)
    for u in range(music.shape[1]):
        if has_chosen(limit, u, v) and music[t, u]:
            missing &= ~(1 << pitch_at(music, t, u) % OCTAVE)
    for u in range(v):
        if not limit.given[u]:
            missing &= missing - 1
    return missing != 0


@leaf
def _is_misplaced(music: np.ndarray, limit: np.record, t: int, v: int) -> bool:
    """Whether it crosses another voice, or leaves more than an octave between the upper ones."""
    bass = music.shape[1] - 1
    for u in range(bass + 1):
        if u != v and has_chosen(limit, u, v) and music[t, u]:
            gap = (pitch_at(music, t, v) - pitch_at(music, t, u)) * (1 if v < u else -1)
            if gap < 0 or (gap > OCTAVE * abs(u - v) and max(u, v) < bass):
                return True
    return False


@leaf
def _chord_cost(music: np.ndarray, limit: np.record, option: np.record, t: int, v: int) -> float:
    lowest, highest, classes, whole = ONSET, 0, 0, True
    for u in range(music.shape[1]):
        whole &= has_chosen(limit, u, v)
        pitch = pitch_at(music, t, u) * has_chosen(limit, u, v)
        if pitch:
            lowest, highest, classes = min(lowest, pitch), max(highest, pitch), classes | 1 << pitch % OCTAVE
    cost = AWKWARD * (whole and not classes and limit.allowed[v] & 0xFFF != 0) / limit.beat
    if limit.repose and classes:
        no_third = whole and music.shape[1] > 2 and not classes_above(classes, lowest) & THIRDS
        cost += BARRED * (no_third or not fits_triad_on(classes, lowest))
    for u in range(music.shape[1] if option.keyboard and music[t, v] else 0):
        if has_chosen(limit, u, v) and out_of_reach(pitch_at(music, t, u), lowest, highest):
            return cost + AWKWARD
    return cost


@leaf
def _parallel_cost(music: np.ndarray, limits: np.ndarray, here: np.record, t: int, v: int) -> float:
    """Into this step, also past notes quicker than a semiquaver; and out of it, into two given notes."""
    breath, mine = -(-QUARTER // (4 * here.ticks)), pitch_at(music, t, v)
    reach = 1 if breath == 1 else 2 * breath
    for u in range(music.shape[1]):
        if u == v or not has_chosen(limits[t], u, v):
            continue
        for then in range(max(t - reach, 0), t if mine else 0):
            if are_parallel(
                _heard(music, then, v, breath), _heard(music, then, u, breath), mine, pitch_at(music, t, u)
            ):
                return PARALLEL
        if t + 1 < len(music) and limits[t + 1].given[v] and limits[t + 1].given[u]:
            now = _heard(music, t, v, breath), _heard(music, t, u, breath)
            if are_parallel(now[0], now[1], pitch_at(music, t + 1, v), pitch_at(music, t + 1, u)):
                return PARALLEL
    return 0.0


@leaf
def _heard(music: np.ndarray, t: int, v: int, breath: int) -> int:
    """A pitch lingers through a semiquaver's rest, which hides no parallel."""
    for then in range(t, max(t - breath - 1, -1), -1):
        if music[then, v]:
            return pitch_at(music, then, v)
    return wide(0)
