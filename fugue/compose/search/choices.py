"""One voice's turn in every version, in three kernels with the model between them.

A choice is worth its likelihood, raised to a power, and the critic's verdict, less the cost of the rules it breaks.
"""

from typing import NamedTuple

import numpy as np

from fugue.compiled import inner, kernel, wide
from fugue.compose.search.constraints import Constraints
from fugue.compose.search.rules import action_cost, cell_cost, has_chosen
from fugue.compose.search.selection import ALIVE, CHOSEN, STEP, VOICE, Beam, take_choices, thin
from fugue.compose.search.tuning import AWKWARD, BARRED, IMPOSSIBLE, SURPRISE
from fugue.models.bach.critic import sound_events, verdict
from fugue.models.bach.critic.line import drift, rhythm_events
from fugue.models.bach.critic.scene import Scene, action_of, pitch_at
from fugue.models.bach.cues import ONSET
from fugue.models.bach.draft import HOLD, STOP, STRIKE
from fugue.theory.intervals import OCTAVE

CANDIDATES = 2 * OCTAVE + 1


class Judges(NamedTuple):
    constraints: Constraints
    scene: Scene
    critic: np.ndarray
    events: np.ndarray  # Room for a list of them.


@kernel
def next_turn(beam: Beam, judges: Judges, stop: int) -> bool:
    """Go on from the beam's turn to the first at which some version has a choice. False if `stop` comes first."""
    state, limits = beam.state, judges.constraints.limits
    while state[STEP] < stop:
        t, v = state[STEP], state[VOICE]
        if not limits[t].given[v] and _has_choice(beam, judges, t, v):
            return True
        for p in range(state[ALIVE]):
            music = beam.cells[p]
            if not limits[t].given[v]:
                music[t, v] = pitch_at(music, t - 1, v)
                _add(beam.versions[p], _sound(music, judges, t, v), _cost(music, judges, t, v))
            elif v == music.shape[1] - 1:
                _add(beam.versions[p], _given_from(music, judges, t, v), 0.0)
        _pass_turn(state, beam.cells.shape[2])
    return False


@kernel
def choose_actions(beam: Beam, judges: Judges, logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Keep the best actions. Returns the versions that would strike, and the pitches that each could."""
    t, v, option, here = beam.state[STEP], beam.state[VOICE], judges.constraints.options[0], judges.scene.moments
    beam.state[CHOSEN], scores, biases = 0, np.empty(3), np.zeros(3)
    for p in range(beam.state[ALIVE]):
        music, sounding = beam.cells[p], pitch_at(beam.cells[p], t - 1, v)
        biases[STRIKE] = judges.constraints.limits[t].urge
        biases[STOP] = biases[STRIKE] if sounding else -np.inf
        _weigh(logits[:, p], biases, option.power, option.conviction[0], True, scores)
        toll = option.steadiness * drift(music, here[t], t)[0]
        scores[STRIKE] -= toll
        scores[STOP if sounding else HOLD] -= option.calm * toll  # Silence is no way to longer notes.
        for action in range(3):
            cost = action_cost(music, judges.constraints.limits, option, here[t], t, v, action)
            if cost < IMPOSSIBLE:
                rhythm_events(music, judges.scene, t, v, action, judges.events)
                merit = scores[action] + verdict(judges.critic, judges.events)
                music[t, v] = ONSET if action == STRIKE else sounding if action == HOLD else 0
                if action != STRIKE:
                    merit, cost = merit + _sound(music, judges, t, v), cost + _cost(music, judges, t, v)
                _offer(beam, beam.versions[p], p, wide(music[t, v]), merit, cost)
    if len(beam.versions) > 1:
        thin(beam, len(beam.versions))
    else:
        _draw_with_fallback(beam)
    return _strikers(beam, judges, t, v)


@kernel
def choose_pitches(beam: Beam, judges: Judges, pitches: np.ndarray, logits: np.ndarray) -> None:
    """Put each strike's pitches in its place, keep the best choices of all, and end the turn."""
    t, v, option = beam.state[STEP], beam.state[VOICE], judges.constraints.options[0]
    actions, scores, row = beam.choices[: beam.state[CHOSEN]].copy(), np.empty(pitches.shape[1]), 0
    costs, biases, beam.state[CHOSEN] = np.empty(pitches.shape[1]), np.empty(pitches.shape[1]), 0
    for action in actions:
        p, music = action.parent, beam.cells[action.parent]
        if action.cell != ONSET:
            _offer(beam, action, p, action.cell, 0.0, 0.0)
            continue
        for i, pitch in enumerate(pitches[row]):
            music[t, v] = ONSET + pitch
            biases[i], costs[i] = _slid(music, judges.constraints, t, v, pitch), _cost(music, judges, t, v)
        _weigh(logits[:, row], biases, option.power, option.conviction[1], False, scores)
        floor = -np.inf
        for i in range(len(scores)):
            floor = max(floor, scores[i] - costs[i] - AWKWARD)
        for i, pitch in enumerate(pitches[row]):
            if scores[i] - costs[i] >= floor:
                music[t, v] = ONSET + pitch
                _offer(beam, action, p, ONSET + pitch, scores[i] + _sound(music, judges, t, v), costs[i])
        row += 1
    thin(beam, len(beam.versions))
    take_choices(beam)
    _pass_turn(beam.state, beam.cells.shape[2])


@inner
def _pass_turn(state: np.ndarray, voices: int) -> None:
    state[STEP], state[VOICE] = state[STEP] + (state[VOICE] == 0), (state[VOICE] - 1) % voices


@inner
def _has_choice(beam: Beam, judges: Judges, t: int, v: int) -> bool:
    """Whether any version may do other than hold."""
    limits, option, here = judges.constraints.limits, judges.constraints.options[0], judges.scene.moments[t]
    for music in beam.cells[: beam.state[ALIVE]]:
        for action in range(3):
            if (action_cost(music, limits, option, here, t, v, action) >= BARRED) == (action == HOLD):
                return True
    return False


@inner
def _cost(music: np.ndarray, judges: Judges, t: int, v: int) -> float:
    return cell_cost(music, judges.constraints, judges.scene.moments[t], t, v)


@inner
def _sound(music: np.ndarray, judges: Judges, t: int, v: int) -> float:
    """The verdict on a free cell's pitch, and on the given cells just above it."""
    sound_events(music, judges.scene, t, v, judges.events)
    detours, merit = judges.constraints.detours, verdict(judges.critic, judges.events)
    if len(detours) and music[t, v]:
        merit -= detours[t, v, pitch_at(music, t, v) % OCTAVE]
    return merit + _given_from(music, judges, t, v - 1)


@inner
def _given_from(music: np.ndarray, judges: Judges, t: int, v: int) -> float:
    merit = 0.0
    while v >= 0 and judges.constraints.limits[t].given[v]:
        rhythm_events(music, judges.scene, t, v, action_of(music, t, v), judges.events)
        sound_events(music, judges.scene, t, v, judges.events)
        merit, v = merit + verdict(judges.critic, judges.events), v - 1
    return merit


@inner
def _add(choice: np.record, merit: float, cost: float) -> None:
    choice.weight += merit - cost
    choice.merit += merit - cost
    choice.faults += cost * (cost >= BARRED)


@inner
def _offer(beam: Beam, basis: np.record, parent: int, cell: int, merit: float, cost: float) -> None:
    beam.choices[beam.state[CHOSEN]] = basis
    choice = beam.choices[beam.state[CHOSEN]]
    choice.parent, choice.cell = parent, cell
    _add(choice, merit, cost)
    beam.state[CHOSEN] += 1


@inner
def _draw_with_fallback(beam: Beam) -> None:
    """A lone version that strikes keeps its first other action in reserve, in case every pitch breaks a rule."""
    reserve = beam.choices[: beam.state[CHOSEN]].copy()
    thin(beam, 1)
    if beam.choices[0].cell == ONSET and len(reserve) > 1:
        beam.choices[0] = reserve[-1]
        _offer(beam, reserve[0], 0, reserve[0].cell, 0.0, 0.0)
        beam.choices[1].weight = min(reserve[0].weight, reserve[-1].weight) - AWKWARD


@inner
def _weigh(
    logits: np.ndarray, biases: np.ndarray, power: float, conviction: np.ndarray, centred: bool, out: np.ndarray
) -> None:
    """Each choice's log-likelihood, and shares of it in each opinion less what is usual.

    If `centred`, the usual is the opinion's own entropy, so that a version gains nothing from being dull.
    No score is so low that breaking a rule would beat it.
    """
    out.fill(0)
    for index in range(2):
        opinion, top, total, expected = logits[min(index, len(logits) - 1)], -np.inf, 0.0, 0.0
        for i in range(len(out)):
            top = max(top, power * opinion[i] + biases[i])
        for i in range(len(out)):
            score = max(power * opinion[i] + biases[i] - top, -IMPOSSIBLE)
            total, expected = total + np.exp(score), expected + np.exp(score) * score
        normaliser, usual = top + np.log(total), np.log(total) - expected / total if centred else SURPRISE
        for i in range(len(out)):
            score = max(power * opinion[i] + biases[i] - normaliser, -IMPOSSIBLE)
            out[i] += score * (index == 0) + conviction[index] * (score + usual)
    for i in range(len(out)):
        if out[i] < -BARRED / 2:
            out[i] = -BARRED / 2 - np.log1p(-BARRED / 2 - out[i])


@inner
def _slid(music: np.ndarray, constraints: Constraints, t: int, v: int, pitch: int) -> float:
    """What the sliders for melody, key and harmony add."""
    option, before = constraints.options[0], pitch_at(music, t - 1, v)
    lean = option.tonal[pitch % OCTAVE] + (option.melodic[min(abs(pitch - before), 2 * OCTAVE)] if before else 0)
    for u in range(music.shape[1]):
        other = pitch_at(music, t if has_chosen(constraints.limits[t], u, v) else t - 1, u)
        if u != v and other:
            lean += option.harmonic[abs(pitch - other) % OCTAVE] / (1 + (u < v))
    return lean


@inner
def _strikers(beam: Beam, judges: Judges, t: int, v: int) -> tuple[np.ndarray, np.ndarray]:
    """Each may strike the two octaves of its range that lie nearest to its last pitch."""
    low, high = judges.constraints.options[0].ranges[v]
    versions, count = np.empty(beam.state[CHOSEN], np.int64), 0
    pitches = np.empty((len(versions), min(CANDIDATES, high - low + 1)), np.int64)
    for choice in beam.choices[: len(versions)]:
        if choice.cell == ONSET:
            centre = pitch_at(beam.cells[choice.parent], t - 1, v) or judges.scene.registers[v]
            lowest = min(max(centre - OCTAVE, low), high + 1 - pitches.shape[1])
            for column in range(pitches.shape[1]):
                pitches[count, column] = lowest + column
            versions[count], count = choice.parent, count + 1
    return versions[:count], pitches[:count]
