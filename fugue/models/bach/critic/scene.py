"""What the critic knows besides the notes, and how it reads them.

`music` is an array of cells (steps, voices). A list of events is an array whose first number counts the rest.
"""

from typing import NamedTuple

import numpy as np

from fugue.compiled import inner, kernel, leaf, wide
from fugue.grid import Grid
from fugue.models.bach.cues import ONSET, PITCH, QUARTER, cells_of
from fugue.models.bach.draft import HOLD, STOP, STRIKE
from fugue.theory.chords import classes_above
from fugue.theory.intervals import scale_steps

EVENTS = 1 << 18  # Events are hashed to numbers below this. In a list, their kind adds a multiple of it.
RECENT = 12  # The notes of a voice that the critic looks back over,
HORIZON = 16  # and the pulses.
START, END, HEIGHT = range(3)  # The columns of a note.
FIGURES = (3, 6)  # Their lengths, in moves.

MOMENT = np.dtype(
    [(name, np.int64) for name in ("position", "bar", "pulse", "ticks", "stress", "key")]  # The key may be -1.
    + [("pace", np.float64), ("rests", np.float64)],  # The notes to a step in a voice that sounds; the share of rests.
    align=True,
)


class Scene(NamedTuple):
    moments: np.ndarray  # MOMENT (steps,)
    registers: np.ndarray  # The middle of each voice.
    known: np.ndarray  # bool (EVENTS,): the figures and the passages of the given music, hashed.

    @classmethod
    def of(cls, grid: Grid, registers: np.ndarray, pace: np.ndarray, rests: float) -> "Scene":
        moments = np.zeros(len(grid), MOMENT)
        values = grid.position, grid.bar, grid.pulse, int(grid.step * QUARTER), grid.stress, -1, pace, rests
        for name, value in zip(MOMENT.names or (), values, strict=True):
            moments[name] = value
        return cls(moments, registers, _known(cells_of(grid), moments))

    def in_keys(self, keys: np.ndarray) -> "Scene":
        moments = self.moments.copy()
        moments["key"] = keys
        return self._replace(moments=moments)


@leaf
def mix(seed: int, value: int) -> int:
    """Within 31 bits, since a compiler may do anything with a signed product that overflows."""
    mixed = ((seed ^ value + 0x9E37) & 0x7FFFFFFF) * 0x6545F491
    return (mixed ^ mixed >> 27) & 0x7FFFFFFF


@leaf
def emit(out: np.ndarray, event: tuple) -> None:
    """The first number of an event names its kind. As a NumPy integer it costs no compilation of its own."""
    hashed = wide(0)
    for value in event:
        hashed = mix(hashed, value)
    out[0] += 1
    out[out[0]] = event[0] * EVENTS + (hashed & EVENTS - 1)


@leaf
def pitch_at(music: np.ndarray, t: int, v: int) -> int:
    return music[t, v] & PITCH if t >= 0 else 0


@leaf
def action_of(music: np.ndarray, t: int, v: int) -> int:
    return STRIKE if music[t, v] >= ONSET else HOLD if music[t, v] == pitch_at(music, t - 1, v) else STOP


@leaf
def chord_at(music: np.ndarray, t: int) -> tuple[int, int, int]:
    """The lowest pitch, the highest, and the pitch classes counted from the lowest."""
    lowest, highest, classes = 0, 0, 0
    for v in range(music.shape[1]):
        pitch = pitch_at(music, t, v)
        if pitch:
            lowest, highest, classes = min(lowest or pitch, pitch), max(highest, pitch), classes | 1 << pitch % 12
    return lowest, highest, classes_above(classes, lowest)


@inner
def recent_notes(music: np.ndarray, t: int, v: int, pulse: int) -> np.ndarray:
    """The voice's notes before step t, latest first, back to a rest longer than a pulse."""
    notes, count, end, silence = np.empty((RECENT, 3), np.int64), 0, 0, 0
    for then in range(t - 1, max(t - 2 * HORIZON * pulse, 0) - 1, -1):
        cell = wide(music[then, v])
        silence = 0 if cell else silence + 1
        end = end or (then + 1 if cell else 0)
        if cell >= ONSET:
            notes[count, START], notes[count, END], notes[count, HEIGHT] = then, end, cell - ONSET
            count, end = count + 1, 0
        if silence > pulse or count == RECENT:
            break
    return notes[:count]


@leaf
def figure(notes: np.ndarray, t: int, pitch: int, moves: int) -> int:
    """The hash of the last moves, in scale steps and in time, if the voice goes on to this pitch at step t."""
    hashed = wide(moves)
    for note in notes[:moves]:
        hashed = mix(mix(hashed, scale_steps(pitch - note[HEIGHT])), t - note[START])
        t, pitch = note[START], note[HEIGHT]
    return hashed & EVENTS - 1


@leaf
def passage(music: np.ndarray, t: int, steps: int) -> int:
    """The hash of all voices in the steps up to t, whatever their key and octaves."""
    bass, hashed = chord_at(music, t)[0], wide(1)
    for then in range(t - steps + 1, t + 1):
        for v in range(music.shape[1]):
            pitch = pitch_at(music, then, v)
            hashed = mix(hashed, (pitch - bass) % 12 if pitch else 12)
    return hashed & EVENTS - 1


@leaf
def clipped(value: int, limit: int) -> int:
    return min(max(value, -limit), limit)


@leaf
def span_class(steps: int, ticks: int) -> int:
    """Demisemiquaver 0, semiquaver 1, quaver 2, up to a dotted crotchet 3, minim 4, longer 5."""
    time = steps * ticks
    return (time > 4) + (time > 8) + (time > 18) + (time > 36) + (time > 60)


@kernel
def _known(music: np.ndarray, moments: np.ndarray) -> np.ndarray:
    known = np.zeros(EVENTS, np.bool_)
    for t in range(max(len(music) - 100 * HORIZON * moments[0].pulse, 0), len(music)):
        here = moments[t]
        if here.position % here.pulse == 0:
            known[passage(music, t, 4 * here.pulse)] = True
        for v in range(music.shape[1]):
            if music[t, v] >= ONSET:
                notes = recent_notes(music, t, v, here.pulse)
                for moves in FIGURES:
                    known[figure(notes, t, pitch_at(music, t, v), moves)] |= len(notes) >= moves
    return known
