"""One step of post-processing, compiled: weigh each voice's choices and each pair's, then draw the chord.

A voice's choices are its model's classes (a rest, then each pitch, struck afresh) and, last, holding its note. A given
cell has the one choice. A chord's probability is the product of its voices' weights and its pairs' weights.
"""

from typing import NamedTuple

import numpy as np

from fugue.compiled import kernel
from fugue.compose.canvas import MUST_HOLD, MUST_STRIKE, SILENCE
from fugue.grid import REST
from fugue.theory import jitable  # noqa: F401
from fugue.theory.intervals import is_perfect
from fugue.theory.voice_leading import are_parallel

STEERED, RAW, LIKELIEST = range(3)
FLOOR = 0.01  # The share of probability that is spread evenly, so that steering can reach every note.
BARRED = 1e-30  # The weight of parallels: they happen only where the task leaves nothing else.
CROSSED = 0.02
SWEEPS = 10


class Tables(NamedTuple):
    """The weights that steer. The first five are indexed by the bins of the viewpoints of those names."""

    length: np.ndarray  # On ending a note that has lasted so long.
    position: np.ndarray  # On any change at this step of the bar.
    pitch_class: np.ndarray
    melodic: np.ndarray
    harmonic: np.ndarray
    rests: np.ndarray  # On falling silent when a note ends, and on coming in again.
    unresolved: np.ndarray  # (1,): on leaving a second or a seventh other than by step.


class Sheet(NamedTuple):
    """The music being written, as arrays."""

    pitch: np.ndarray  # These five are as in the canvas.
    onset: np.ndarray
    free: np.ndarray
    allowed: np.ndarray
    attack: np.ndarray
    position: np.ndarray
    age: np.ndarray  # (voices,): for how many steps the present note or rest has lasted.
    last: np.ndarray  # (voices,): the latest pitch that sounded.
    edges: np.ndarray  # These two are as in the model's classes.
    classes: np.ndarray
    counts: np.ndarray  # (voices,): the number of choices at this step.
    choices: np.ndarray  # (voices, width): their pitches.
    weights: np.ndarray  # (voices, width)
    pairs: np.ndarray  # (voices, voices, width, width), upper voice first.
    chosen: np.ndarray  # (voices,)


@kernel
def write(
    sheet: Sheet, tables: Tables, scores: np.ndarray, step: int, power: float, mode: int, luck: np.ndarray
) -> None:
    """Fill the free cells of a step. `luck` holds (SWEEPS + 1) * voices uniform random numbers."""
    voices = len(sheet.age)
    for voice in range(voices):
        _weigh_voice(sheet, tables, scores, step, voice, power, mode)
    if mode == STEERED:
        for lower in range(voices):
            for upper in range(lower):
                _weigh_pair(sheet, tables, step, upper, lower)
    choose(sheet, mode, luck)
    for voice in range(voices):
        if sheet.free[step, voice]:
            choice = sheet.chosen[voice]
            sheet.pitch[step, voice] = sheet.choices[voice, choice]
            sheet.onset[step, voice] = 0 < choice < sheet.counts[voice] - 1
        pitch = sheet.pitch[step, voice]
        goes_on = pitch == sheet.pitch[step - 1, voice] and not sheet.onset[step, voice]
        sheet.age[voice] = sheet.age[voice] + 1 if goes_on else 1
        if pitch != REST:
            sheet.last[voice] = pitch


@kernel
def _weigh_voice(
    sheet: Sheet, tables: Tables, scores: np.ndarray, step: int, voice: int, power: float, mode: int
) -> None:
    choices, weights = sheet.choices[voice], sheet.weights[voice]
    if not sheet.free[step, voice]:
        sheet.counts[voice], choices[0], weights[0] = 1, sheet.pitch[step, voice], 1.0
        return
    first, hold = sheet.edges[voice], sheet.edges[voice + 1] - sheet.edges[voice]
    total, now = 1e-30, sheet.pitch[step - 1, voice]
    for choice in range(hold):
        choices[choice] = sheet.classes[first + choice]
        weights[choice] = scores[first + choice] if scores[first + choice] > 0 else 0.0
        total += weights[choice]
    sheet.counts[voice], choices[hold], weights[hold] = hold + 1, now, 0.0
    for choice in range(hold):
        weights[choice] /= total
    if mode == STEERED:
        _steer(sheet, tables, step, voice, power)
    else:
        for choice in range(hold):
            weights[choice] = weights[choice] ** power + 1e-12
            if choices[choice] == now != REST:  # To the paper's models, the same pitch again is a held note.
                weights[hold], weights[choice] = weights[choice], 1e-6 * weights[choice]
    _obey(sheet, step, voice)


@kernel
def _steer(sheet: Sheet, tables: Tables, step: int, voice: int, power: float) -> None:
    """Whether the voice moves, and where to, are steered apart, so that a slider for pitch leaves the rhythm alone.

    The model's odds on moving and on resting count by their square root, which keeps a sure model from sticking.
    """
    choices, weights, hold = sheet.choices[voice], sheet.weights[voice], sheet.counts[voice] - 1
    now, age, longest = choices[hold], sheet.age[voice], len(tables.length) - 1
    staying, resting = 0.0, weights[0]
    for choice in range(hold):
        if choices[choice] == now:
            staying = weights[choice]
    moving = np.sqrt((1 + FLOOR - staying) / (FLOOR + staying)) * tables.position[sheet.position[step]]
    moving *= np.exp(16 * min(max(age / longest - 1, 0.0), 1.0))  # Nothing outstays the longest note by much.
    leaping = tables.unresolved[0] if _clashes(sheet.pitch[step - 1], voice) else 1.0
    if now == REST:
        weights[0], moving = 1.0, moving * tables.rests[1]
    else:
        moving *= tables.length[min(age, longest)]
        weights[0] = moving * tables.rests[0] * leaping * np.sqrt((FLOOR + resting) / (1 + FLOOR - staying))
        weights[hold] = 1.0
    _share_out(choices[1:hold], weights[1:hold], tables, now, sheet.last[voice], power, leaping, moving)


@kernel
def _share_out(
    pitches: np.ndarray,
    weights: np.ndarray,
    tables: Tables,
    now: int,
    last: int,
    power: float,
    leaping: float,
    mass: float,
) -> None:
    """Divide `mass` among the pitches. The model cannot tell repeating a note from holding it, so has no say in it."""
    total = 1e-100
    for index in range(len(pitches)):
        weights[index] = 0.0 if pitches[index] == now else weights[index] ** power
        total += weights[index]
    steered = 0.0
    for index in range(len(pitches)):
        pitch = pitches[index]
        weight = 1 / len(pitches) if pitch == now else weights[index] / total + FLOOR / len(pitches)
        weight *= tables.pitch_class[pitch % 12] * (1.0 if abs(pitch - now) <= 2 else leaping)
        if last != REST:
            weight *= tables.melodic[min(abs(pitch - last), len(tables.melodic) - 1)]
        weights[index] = weight
        steered += weight
    for index in range(len(pitches)):
        weights[index] *= mass / steered


@kernel
def _clashes(chord: np.ndarray, voice: int) -> bool:
    for other in chord:
        if other != REST and chord[voice] != REST and abs(other - chord[voice]) % 12 in (1, 2, 10, 11):
            return True
    return False


@kernel
def _obey(sheet: Sheet, step: int, voice: int) -> None:
    """Keep the choices that break fewest of the task's demands; a pitch class counts for more than an attack."""
    choices, weights, hold = sheet.choices[voice], sheet.weights[voice], sheet.counts[voice] - 1
    if not sheet.free[step - 1, voice]:
        weights[hold] = 0.0
    attack, staying = sheet.attack[step, voice], 0 if choices[hold] == REST else hold
    faults, fewest = np.zeros(hold + 1, np.int64), 3
    for choice in range(hold + 1):
        pitch_class = SILENCE if choices[choice] == REST else choices[choice] % 12
        wrong_attack = (attack == MUST_STRIKE and (choice == 0 or choice == hold)) or (
            attack == MUST_HOLD and choice != staying
        )
        faults[choice] = (0 if sheet.allowed[step, voice, pitch_class] else 2) + (1 if wrong_attack else 0)
        if weights[choice] > 0:
            fewest = min(fewest, faults[choice])
    most = 0.0
    for choice in range(hold + 1):
        if faults[choice] > fewest:
            weights[choice] = 0.0
        most = max(most, weights[choice])
    for choice in range(hold + 1):
        weights[choice] /= most


@kernel
def _weigh_pair(sheet: Sheet, tables: Tables, step: int, upper: int, lower: int) -> None:
    pair, highs, lows = sheet.pairs[upper, lower], sheet.choices[upper], sheet.choices[lower]
    harmonic, widest = tables.harmonic, len(tables.harmonic) - 1
    high_count, low_count = sheet.counts[upper], sheet.counts[lower]
    for a in range(high_count):
        for b in range(low_count):
            gap = highs[a] - lows[b]
            weight = harmonic[min(abs(gap), widest)] * (CROSSED if gap < 0 else 1.0)
            pair[a, b] = 1.0 if highs[a] == REST or lows[b] == REST else weight
    brief = (len(tables.length) - 1) // 8  # A rest of up to a quarter note hides no parallels.
    if max(_silence(sheet, step, upper), _silence(sheet, step, lower)) <= brief:
        _bar_parallels(sheet, upper, lower, sheet.last[upper], sheet.last[lower])
    for ahead in range(step + 1, min(step + 1 + brief, len(sheet.pitch))):  # Given notes cannot step aside.
        high, low = sheet.pitch[ahead, upper], sheet.pitch[ahead, lower]
        if sheet.free[ahead, upper] or sheet.free[ahead, lower]:
            break
        if high != REST and low != REST:
            _bar_parallels(sheet, upper, lower, high, low)
            break


@kernel
def _silence(sheet: Sheet, step: int, voice: int) -> int:
    return sheet.age[voice] if sheet.pitch[step - 1, voice] == REST else 0


@kernel
def _bar_parallels(sheet: Sheet, upper: int, lower: int, high: int, low: int) -> None:
    """If `high` and `low` make a fifth or an octave, bar the same interval on any other notes."""
    if high == REST or low == REST or not is_perfect(high - low):
        return
    pair, highs, lows = sheet.pairs[upper, lower], sheet.choices[upper], sheet.choices[lower]
    for a in range(sheet.counts[upper]):
        for b in range(sheet.counts[lower]):
            if are_parallel(high, low, highs[a], lows[b]):
                pair[a, b] = BARRED


@kernel
def choose(sheet: Sheet, mode: int, luck: np.ndarray) -> None:
    """Draw `sheet.chosen` from the weights on the sheet."""
    voices = len(sheet.age)
    for voice in range(voices):
        weights = sheet.weights[voice, : sheet.counts[voice]]
        sheet.chosen[voice] = weights.argmax() if mode == LIKELIEST else _pick(weights, luck[voice])
    if mode == STEERED and voices > 4:
        _sweep(sheet, luck[voices:])
    elif mode == STEERED and voices > 1:
        _draw_exactly(sheet, luck[voices:])


@kernel
def _draw_exactly(sheet: Sheet, luck: np.ndarray) -> None:
    """Draw choices a and b of the top two voices with the others summed out, then c and d of those others."""
    ab, ac, ad = _pair(sheet, 0, 1), _pair(sheet, 0, 2), _pair(sheet, 0, 3)
    bc, bd, cd = _pair(sheet, 1, 2), _pair(sheet, 1, 3), _pair(sheet, 2, 3)
    _sum_out(ab, ac, ad, bc, bd, cd)
    a, b = divmod(_pick(ab.ravel(), luck[0]), len(bc))
    for c in range(cd.shape[0]):
        for d in range(cd.shape[1]):
            cd[c, d] *= ac[a, c] * bc[b, c] * ad[a, d] * bd[b, d]
    c, d = divmod(_pick(cd.ravel(), luck[1]), cd.shape[1])
    for voice in range(len(sheet.chosen)):
        sheet.chosen[voice] = (a, b, c, d)[voice]


@kernel(fastmath={"reassoc", "contract"})
def _sum_out(ab: np.ndarray, ac: np.ndarray, ad: np.ndarray, bc: np.ndarray, bd: np.ndarray, cd: np.ndarray) -> None:
    """Multiply each entry of `ab` by the sum, over every c and d, of the other five."""
    given_a, over_c = np.empty_like(cd), np.empty_like(bd)
    for a in range(len(ac)):
        for c in range(cd.shape[0]):
            for d in range(cd.shape[1]):
                given_a[c, d] = cd[c, d] * ac[a, c] * ad[a, d]
        np.dot(bc, given_a, over_c)
        for b in range(len(bc)):
            total = 0.0
            for d in range(cd.shape[1]):
                total += over_c[b, d] * bd[b, d]
            ab[a, b] *= total


@kernel
def _pair(sheet: Sheet, upper: int, lower: int) -> np.ndarray:
    """A copy of a pair's weights. Pairs 0-1 and 2-3 take in their voices' own; an absent voice has one choice."""
    voices, weights, is_own = len(sheet.age), sheet.weights, lower == upper + 1 and upper != 1
    pair = np.ones((sheet.counts[upper] if upper < voices else 1, sheet.counts[lower] if lower < voices else 1))
    for a in range(pair.shape[0]):
        own = weights[upper, a] if is_own and upper < voices else 1.0
        pair[a, 0] = own
        for b in range(pair.shape[1] if lower < voices else 0):
            pair[a, b] = own * sheet.pairs[upper, lower, a, b] * (weights[lower, b] if is_own else 1.0)
    return pair


@kernel
def _sweep(sheet: Sheet, luck: np.ndarray) -> None:
    """Gibbs sampling: draw each voice again given the others, several times over."""
    voices, chosen, pairs = len(sheet.age), sheet.chosen, sheet.pairs
    for turn in range(len(luck)):
        voice = turn % voices
        mass = sheet.weights[voice, : sheet.counts[voice]].copy()
        for other in range(voices):
            for choice in range(len(mass)):
                if other < voice:
                    mass[choice] *= pairs[other, voice, chosen[other], choice]
                elif other > voice:
                    mass[choice] *= pairs[voice, other, choice, chosen[other]]
        chosen[voice] = _pick(mass, luck[turn])


@kernel
def _pick(mass: np.ndarray, luck: float) -> int:
    total = 0.0
    for weight in mass:
        total += weight
    left, picked = luck * total, 0
    for index in range(len(mass)):
        if mass[index] > 0:
            left, picked = left - mass[index], index
            if left < 0:
                break
    return picked
