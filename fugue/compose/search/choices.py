"""One voice's turn in every version, in three kernels with the network between them: ask, act, pick."""

from typing import NamedTuple

import numpy as np

from fugue.compiled import inner, kernel
from fugue.compose.search.brief import Brief
from fugue.compose.search.leanings import lean_actions, lean_pitches
from fugue.compose.search.rules import action_costs, pitch_costs
from fugue.compose.search.tally import BARRED, FORBIDDEN, close_step
from fugue.models.bach.candidates import CANDIDATE_SLOTS, describe_candidates
from fugue.models.bach.context import CONTEXT_SLOTS, describe_context
from fugue.models.bach.draft import HOLD, STOP, STRIKE, Draft, open_step, write
from fugue.models.bach.network import PITCH_WIDTH, WIDTH, embed_rows
from fugue.models.bach.sheet import ONSET

OCTAVE = 12
CANDIDATES = 2 * OCTAVE + 1
CONVICTION = 0.55  # How much of the model's surprise at a choice counts against its version.
ALLOWANCE = 0.8  # What a note usually loses to rules and surprise; given back, so that silence gains nothing.

TURN = np.dtype(
    [
        ("version", np.int64),
        ("costs", np.float64, 3),
        ("fallback", np.int64),  # The cell to write if no pitch will do, or -1.
        ("lowest", np.int64),  # The candidates are the pitches from here,
        ("count", np.int64),  # so many of them.
    ],
    align=True,
)


class Desk(NamedTuple):
    """Room for one turn's work, with a row for each version that has a choice to make."""

    context_table: np.ndarray
    candidate_table: np.ndarray
    turns: np.ndarray  # TURN
    contexts: np.ndarray  # Summed embeddings.
    strikers: np.ndarray  # The rows that strike,
    candidates: np.ndarray  # and the summed embeddings of their pitches.

    @classmethod
    def of(cls, weights: dict[str, np.ndarray], versions: int) -> "Desk":
        rows = np.zeros(versions, TURN), np.zeros((versions, WIDTH), np.float32), np.zeros(versions, np.int64)
        candidates = np.zeros((versions, CANDIDATES, PITCH_WIDTH), np.float32)
        return cls(weights["contexts"], weights["candidates"], *rows, candidates)


@kernel
def ask(draft: Draft, brief: Brief, tallies: np.ndarray, desk: Desk, place: np.ndarray, stop: int) -> int:
    """Go on from `place`, a step and a voice, to the next turn that needs the network; 0 if `stop` comes first."""
    voices, codes = draft.cells.shape[2], np.empty((len(tallies), CONTEXT_SLOTS), np.uint8)
    while True:
        place[1] -= 1  # The bass chooses first. The places beyond the voices open and close the step.
        t, v, asking = place[0], place[1], 0
        if t == stop:
            return 0
        for p in range(len(tallies)):
            if v == voices:
                open_step(draft, p, t)
            elif v < 0:
                close_step(draft, brief, tallies[p], p, t)
            elif not draft.sheet[t].given[v]:
                turn = desk.turns[asking]
                action_costs(draft, brief, tallies[p], p, t, v, turn.costs)
                if min(turn.costs[STOP], turn.costs[STRIKE]) - turn.costs[HOLD] >= BARRED / 2 > turn.costs[HOLD]:
                    write(draft, p, t, v, draft.lines[p, v].pitch)
                else:
                    describe_context(draft, p, t, v, codes[asking])
                    turn.version, asking = p, asking + 1
        if v < 0:
            place[0], place[1] = t + 1, voices + 1
        if asking:
            embed_rows(desk.context_table, codes[:asking], desk.contexts[:asking])
            return asking


@kernel
def act(
    draft: Draft, brief: Brief, tallies: np.ndarray, desk: Desk, place: np.ndarray, logits: np.ndarray, dice: np.ndarray
) -> int:
    """Draw each version's action, and describe the pitches of those that strike; returns how many do."""
    t, v, taste, striking = place[0], place[1], brief.tastes[0], 0
    codes = np.empty((CANDIDATES, CANDIDATE_SLOTS), np.uint8)
    for row in range(len(logits)):
        turn, scores = desk.turns[row], np.empty(3)
        p, line = turn.version, draft.lines[turn.version, v]
        for action in range(3):
            scores[action] = logits[row, action] * taste.power if line.pitch or action != STOP else -np.inf
        if taste.steered:
            lean_actions(draft, brief, tallies[p], p, t, v, scores)
        action, kept = _draw(scores, turn.costs, dice[row, 0])
        surprise, entropy = _surprise(logits[row], action, -1 if line.pitch else STOP)
        _charge(tallies[p], kept + CONVICTION * (entropy - surprise), turn.costs[action])
        if action != STRIKE:
            write(draft, p, t, v, line.pitch if action == HOLD else 0)
            continue
        turn.fallback = line.pitch if turn.costs[HOLD] <= turn.costs[STRIKE] + 1 and taste.steered else -1
        turn.lowest, turn.count = _window(line.anchor, taste.ranges[v, 0], taste.ranges[v, 1])
        describe_candidates(draft, p, t, v, np.arange(turn.lowest, turn.lowest + turn.count), codes[: turn.count])
        embed_rows(desk.candidate_table, codes[: turn.count], desk.candidates[striking, : turn.count])
        desk.strikers[striking], striking = row, striking + 1
    return striking


@kernel
def pick(
    draft: Draft, brief: Brief, tallies: np.ndarray, desk: Desk, place: np.ndarray, logits: np.ndarray, dice: np.ndarray
) -> None:
    """Draw the pitches. Where the rules leave little of what the model wanted, the voice may hold instead."""
    t, v, taste = place[0], place[1], brief.tastes[0]
    for striker in range(len(logits)):
        turn = desk.turns[desk.strikers[striker]]
        p, pitches = turn.version, np.arange(turn.lowest, turn.lowest + turn.count)
        scores, costs = np.empty(turn.count), np.empty(turn.count)
        for i in range(turn.count):
            scores[i] = logits[striker, i] * taste.power
        if taste.steered:
            lean_pitches(draft, brief, tallies[p], p, t, v, pitches, scores)
        pitch_costs(draft, brief, tallies[p], p, t, v, pitches, costs)
        chosen, kept = _draw(scores, costs, dice[striker, 1])
        if turn.fallback >= 0 and kept + 2.5 < np.log(dice[striker, 2]):
            tallies[p].weight -= 2.0
            write(draft, p, t, v, turn.fallback)
        else:
            surprise, _ = _surprise(logits[striker, : turn.count], chosen, -1)
            _charge(tallies[p], kept + ALLOWANCE - CONVICTION * surprise, costs[chosen])
            write(draft, p, t, v, pitches[chosen] + ONSET)


@inner
def _window(anchor: int, low: int, high: int) -> tuple[int, int]:
    """The lowest candidate and their number: what the range has within an octave of the last pitch, or else near it."""
    centre = min(max(min(max(anchor, low), high), anchor - OCTAVE), anchor + OCTAVE)
    first, last = max(centre - OCTAVE, low), min(centre + OCTAVE, high)
    return (first, last - first + 1) if first <= last else (max(centre - OCTAVE, 1), OCTAVE)


@inner
def _draw(scores: np.ndarray, costs: np.ndarray, die: float) -> tuple[int, float]:
    """Draw from softmax(scores) * exp(-costs); also the logarithm of how much mass that keeps.

    No score is so low, however high the power, that a forbidden choice would beat it.
    """
    top, total, masses, best = scores.max(), 0.0, np.empty(len(scores)), -np.inf
    for score in scores:
        total += np.exp(score - top)
    for i in range(len(scores)):
        logarithm = scores[i] - top - np.log(total)
        masses[i] = (logarithm if logarithm > -12 else -12 - np.log1p(-12 - logarithm) / 2) - costs[i]
        best = max(best, masses[i])
    kept = 0.0
    for i in range(len(scores)):
        kept += np.exp(masses[i] - best)
        masses[i] = kept
    chosen = 0
    while masses[chosen] < die * kept:
        chosen += 1
    return chosen, best + np.log(kept)


@inner
def _surprise(logits: np.ndarray, chosen: int, impossible: int) -> tuple[float, float]:
    """The model's own surprise at a choice, in nats, and the surprise that it expected."""
    top, total, weighted = logits.max(), 0.0, 0.0
    for i in range(len(logits)):
        mass = np.exp(np.float64(logits[i] - top)) * (i != impossible)
        total, weighted = total + mass, weighted + mass * (logits[i] - top)
    return np.log(total) - (logits[chosen] - top), np.log(total) - weighted / total


@inner
def _charge(tally: np.record, kept: float, cost: float) -> None:
    tally.weight += kept
    tally.faults += cost * (cost >= FORBIDDEN)
