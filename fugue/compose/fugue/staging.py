"""From a plan to a canvas: what its sketch fixes, the keys and cadences, and the growth of the texture."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np

from fugue.compose.cadence import add_cadence
from fugue.compose.canvas import MUST_HOLD, MUST_STRIKE, SILENCE, Canvas, only
from fugue.compose.fugue.plan import Plan
from fugue.compose.fugue.sketch import FREE, SILENT, Sketch, runs
from fugue.grid import REST
from fugue.score import Key, Score, Tempo

DENSITY = (0.95, 1.15)  # At the start of the new music, and near its end.
FULL_FROM = 0.7  # From this share of the new music on, a voice rests only before an entry.
SHORTEST_PHRASE = 4  # In bars: a free stretch any shorter has no room for a rest.
# For each degree of a major and of a minor key, the way to the same note with another accidental.
OTHER_FORMS = np.array([[1, -1, 0, 0, 0, 1, -1, 1, -1, 0, 1, -1], [0, 0, 0, 1, -1, 1, -1, 0, 1, -1, 1, -1]])
SLOWEST = 0.65  # The tempo of the last chord, as a share of the piece's.


def stage(plan: Plan, piece: Score, seed: int) -> Canvas:
    """Everything but the free voices."""
    sketch = Sketch(plan, piece, seed)
    score = replace(piece.with_voices(sketch.voices), tempos=_tempos(plan, piece))
    canvas = Canvas.of(score, plan.start, plan.end, step=plan.step)
    new = slice(canvas.at(plan.start), None)
    canvas.free[new] &= sketch.cells == FREE
    for time, key in plan.keys:
        canvas.keys[canvas.at(time) :] = key.tonic, key.minor
    canvas.density[new] = np.linspace(*DENSITY, len(sketch.cells))
    canvas.ranges, canvas.style = plan.compass, "fugue"
    _bar_false_relations(canvas, new, plan.steps(plan.pulse) // 2)
    _bar_tritones(canvas, new)
    _bar_doubled_leading_notes(canvas, new)
    if plan.pedal:  # The harmony over it has the leading note.
        canvas.allowed[canvas.at(plan.pedal.start) :, :, (plan.key.tonic - 2) % 12] = False
    _end_phrases(canvas.attack[new], sketch)
    for arrival, key in plan.returns:
        _prepare(canvas, plan, arrival, key)
    for arrival, key in plan.cadences:
        _close(canvas, plan, arrival, key)
    _close(canvas, plan, plan.last_chord, plan.key)
    canvas.allowed[new, :, SILENCE] &= _may_rest(sketch)
    return canvas


def _close(canvas: Canvas, plan: Plan, arrival: Fraction, key: Key) -> None:
    """The bass comes to the dominant afresh, from a note that can prepare it."""
    final = arrival == plan.last_chord
    major_third = plan.ending.major_third or not key.minor if final else None
    add_cadence(canvas, arrival, key, final=final, broad=True, major_third=major_third)
    bound = ~canvas.allowed[: canvas.at(arrival), -1, key.tonic]
    for dominant, _ in runs(bound)[-1:].tolist():
        canvas.allowed[max(dominant - plan.steps(plan.pulse), 0) : dominant, -1] = _degrees(
            key, 0, 2, 4 - key.minor, 5, 6, 9 - key.minor
        )


def _prepare(canvas: Canvas, plan: Plan, arrival: Fraction, key: Key) -> None:
    """An entry comes in on its tonic chord, after a dominant, in whatever position."""
    before, at, third = canvas.at(arrival - plan.pulse), canvas.at(arrival), 4 - key.minor
    canvas.allowed[before, :-1] = _degrees(key, 7, 11, 2, 5, 0)
    canvas.allowed[before, -1] = _degrees(key, 7, 11, 2, 5)
    canvas.allowed[at, -1] = _degrees(key, 0, third)


def _degrees(key: Key, *degrees: int) -> np.ndarray:
    return only((key.tonic + degree) % 12 for degree in degrees)


def _bar_false_relations(canvas: Canvas, new: slice, reach: int) -> None:
    """No voice sounds the altered form of another's given note, from just before that note to just after it."""
    pitch, (tonic, minor) = canvas.grid.pitch[new], canvas.keys[new].T.astype(int)
    other_form = OTHER_FORMS[minor[:, None], (pitch - tonic[:, None]) % 12]
    for voice in range(canvas.grid.voices):
        steps = np.flatnonzero((pitch[:, voice] != REST) & (other_form[:, voice] != 0))
        classes = (pitch + other_form)[steps, voice] % 12
        for other, shift in product(set(range(canvas.grid.voices)) - {voice}, (-reach, 0, reach)):
            canvas.allowed[new][(steps + shift).clip(0, len(pitch) - 1), other, classes] = False


def _bar_doubled_leading_notes(canvas: Canvas, new: slice) -> None:
    pitch, leading = canvas.grid.pitch[new], (canvas.keys[new, 0] - 1) % 12
    steps = np.flatnonzero(((pitch != REST) & (pitch % 12 == leading[:, None])).any(axis=1))
    canvas.allowed[new][steps, :, leading[steps]] = False


def _bar_tritones(canvas: Canvas, new: slice) -> None:
    """A free voice does not leap a tritone to a given note."""
    pitch = canvas.grid.pitch[new]
    steps, voices = np.nonzero(canvas.free[new][:-1] & (pitch[1:] != REST))
    canvas.allowed[new][steps, voices, (pitch[steps + 1, voices] + 6) % 12] = False


def _end_phrases(attack: np.ndarray, sketch: Sketch) -> None:
    """A voice that is about to rest holds its last note for a beat."""
    plan, cells = sketch.plan, sketch.cells
    for last, voice in np.argwhere((cells[:-1] == FREE) & (cells[1:] == SILENT)).tolist():
        start = last - last % plan.steps(plan.pulse)
        if (cells[start:last, voice] == FREE).all():
            attack[start + 1 : last + 1, voice] = MUST_HOLD
            if start % plan.steps(plan.stride) == 0:
                attack[start, voice] = MUST_STRIKE


def _may_rest(sketch: Sketch) -> np.ndarray:
    """(steps, voices): where the model may add a rest of its own."""
    may_rest = np.zeros(sketch.cells.shape, bool)
    bar = sketch.plan.steps(sketch.plan.metre.bar)
    for voice, cells in enumerate(sketch.cells.T):
        for start, stop in runs(cells == FREE).tolist():
            may_rest[start : stop - 2 * bar, voice] = stop - start >= SHORTEST_PHRASE * bar
    may_rest[int(FULL_FROM * len(may_rest)) :] = False
    for start, stop in runs(sketch.closing).tolist():
        may_rest[max(start - bar, 0) : stop] = False
    return may_rest


def _tempos(plan: Plan, piece: Score) -> tuple[Tempo, ...]:
    """The piece's own; then, with a ritardando, slower by each beat of the two bars before the last chord."""
    tempos = tuple(tempo for tempo in piece.tempos if tempo.start <= plan.start)
    if not plan.ending.ritardando:
        return tempos
    beats = int(min(2, plan.bars - 2) * plan.metre.bar / plan.pulse)
    shares = 1 - (1 - SLOWEST) * (np.arange(1, beats + 2) / (beats + 1)) ** 1.5
    return tempos + tuple(
        Tempo(round(tempos[-1].quarters_per_minute * share, 1), plan.last_chord - (beats - beat) * plan.pulse)
        for beat, share in enumerate(shares.tolist())
    )
