"""Music being written, in several versions at once, with the running account that the model keeps of each.

Throughout the kernels, `p` numbers a version (a particle), `t` a step and `v` a voice.
"""

from typing import NamedTuple

import numpy as np

from fugue.compiled import inner, kernel, wide
from fugue.models.bach.sheet import NEVER, ONSET, PITCH, QUARTER

HOLD, STOP, STRIKE = 0, 1, 2  # A voice's actions. Holding a rest is HOLD too.
MATCHES = 16  # The places that the motif memory keeps in mind for a voice.
ENTRY = -1  # The figure of a note that follows a long rest.
MOVES = 32  # A figure is MOVES * (steps since the last onset) + LEVEL + (scale steps moved).
LEVEL = 16

NOTE = np.dtype([("start", np.int32), ("length", np.int32), ("figure", np.int16), ("pitch", np.int16)])
LINE = np.dtype(
    [
        ("pitch", np.int64),  # What sounds at the voice's latest step.
        ("before", np.int64),  # What sounded a step earlier.
        ("anchor", np.int64),  # The last pitch struck; the model hears everything relative to it.
        ("since", np.int64),  # The step at which this note or rest began.
        ("step", np.int64),  # The latest step written.
        ("count", np.int64),  # Of its notes.
        ("phrase", np.int64),  # The first note after its last rest.
        ("register", np.float64),  # Its mean pitch of late.
        ("activity", np.float64),  # Its notes to a quarter of late.
        ("recalled", np.int64),  # The count for which the fields below were found.
        ("matches", np.int64, (MATCHES, 5)),
        ("next_moves", np.int32, (2, MOVES)),
        ("next_lengths", np.int32, 65),
    ],
    align=True,
)
EAR = np.dtype(
    [
        ("heard", np.int64, 12),  # The last step at which each pitch class sounded.
        ("classes", np.float64, (2, 12)),  # How long each has sounded: in the whole piece, and of late.
        ("keys", np.int64, 2),  # The keys that those suggest.
        ("entries", np.int64, 12),  # How often a voice has entered on each.
        ("struck", np.int64),  # The last step at which any voice struck.
        ("phrase", np.int64),  # The last at which one did after all had paused.
        ("repeats", np.int64),  # Of a pitch struck again.
        ("endings", np.int32, (48, 8, 2)),  # By place in the bar and age: notes that went on, and notes that ended.
    ],
    align=True,
)

_DEGREE_WEIGHTS = [[20, 0.6, 14, 0.6, 15, 10, 2, 19, 0.8, 10, 1, 9], [20, 1, 12, 14, 1, 12, 1.2, 18, 7, 2.5, 5, 6]]
_PROFILES = np.log([np.roll(weights, tonic) / sum(weights) for weights in _DEGREE_WEIGHTS for tonic in range(12)])
_SCALE_STEPS = np.round(np.arange(128) * 7 / 12 - 0.01).astype(np.int64)


class Draft(NamedTuple):
    sheet: np.ndarray  # STEP (steps,), shared by all versions.
    cells: np.ndarray  # uint8 (versions, steps, voices)
    notes: np.ndarray  # NOTE (versions, voices, room)
    lines: np.ndarray  # LINE (versions, voices)
    ears: np.ndarray  # EAR (versions,)


def blank_draft(sheet: np.ndarray, registers: np.ndarray, versions: int = 1) -> Draft:
    """Before the first step. `registers` says roughly where each voice will enter."""
    voices = len(registers)
    room = int(((sheet["cell"] >= ONSET) | (sheet["given"] == 0))[:, :voices].sum(axis=0).max()) + 1
    lines, ears = np.zeros((versions, voices), LINE), np.zeros(versions, EAR)
    lines["anchor"], lines["register"], lines["step"], ears["heard"] = registers, registers, -1, -NEVER
    cells, notes = np.zeros((versions, len(sheet), voices), np.uint8), np.zeros((versions, voices, room), NOTE)
    return Draft(sheet, cells, notes, lines, ears)


def usual_registers(voices: int) -> np.ndarray:
    return np.linspace(72, 50, voices).round().astype(np.int64)


def key_fits(classes: np.ndarray) -> np.ndarray:
    """(..., 12) amounts of each pitch class to (..., 24) log-likelihoods of each key."""
    return classes @ _PROFILES.T


@inner
def scale_steps(semitones: int) -> int:
    return _SCALE_STEPS[semitones] if semitones >= 0 else -_SCALE_STEPS[-semitones]


@inner
def likeliest_key(classes: np.ndarray) -> int:
    best, best_fit = 0, -np.inf
    for key in range(24):
        fit = 0.0
        for pitch_class in range(12):
            fit += _PROFILES[key, pitch_class] * classes[pitch_class]
        if fit > best_fit:
            best, best_fit = key, fit
    return best


@inner
def ending_counts(ear: np.record, here: np.record, age: int) -> np.ndarray:
    return ear.endings[here.position % 48, min(age if age < 5 else 4 + age // 5, 7)]


@inner
def write(draft: Draft, p: int, t: int, v: int, cell: int) -> None:
    """Put down one cell. A voice's cells come in order of time."""
    line, ear, here = draft.lines[p, v], draft.ears[p], draft.sheet[t]
    pitch, struck = cell & PITCH, cell >= ONSET
    changes = struck or pitch != line.pitch
    if line.pitch:
        ending_counts(ear, here, t - line.since)[int(changes)] += 1
    if struck:
        _add_note(draft.notes[p, v], line, ear, t, pitch, here.ticks)
    if pitch:
        draft.notes[p, v, line.count - 1].length += 1
    if changes:
        line.since = t
    line.activity += (struck * QUARTER - line.activity * here.ticks) / (6 * QUARTER)
    line.before, line.pitch, line.step = line.pitch, pitch, t
    draft.cells[p, t, v] = cell


@inner
def _add_note(notes: np.ndarray, line: np.record, ear: np.record, t: int, pitch: int, ticks: int) -> None:
    note = notes[line.count]
    note.start, note.length, note.pitch = t, 0, pitch
    if line.count == 0 or (line.pitch == 0 and (t - line.since) * ticks > QUARTER):
        note.figure = ENTRY
        ear.entries[pitch % 12] += 1
    else:
        move = min(max(scale_steps(pitch - line.anchor), -15), 15)
        note.figure = MOVES * min(t - notes[line.count - 1].start, 255) + LEVEL + move
    if line.pitch == 0:
        line.phrase = line.count
    if (t - ear.struck) * ticks >= 2 * QUARTER:
        ear.phrase = t
    ear.struck = t
    ear.repeats += pitch == line.pitch
    line.count += 1
    line.anchor = pitch
    line.register += (pitch - line.register) / min(line.count + 1, 48)


@inner
def open_step(draft: Draft, p: int, t: int) -> None:
    """Hear the step before, then put down this step's given cells."""
    ear, here = draft.ears[p], draft.sheet[t]
    for pitch_class in range(12):
        ear.classes[1, pitch_class] *= 1 - here.ticks / (6 * QUARTER)
    for v in range(draft.cells.shape[2]):
        pitch = draft.lines[p, v].pitch
        if pitch:
            ear.heard[pitch % 12] = t - 1
            ear.classes[0, pitch % 12] += 1 + 4 * (t * here.ticks <= 2 * QUARTER)  # Openings tend to give the key.
            ear.classes[1, pitch % 12] += 1
        if here.given[v]:
            write(draft, p, t, v, wide(here.cell[v]))
    for span in range(2):
        ear.keys[span] = likeliest_key(ear.classes[span])


@kernel
def open_steps(draft: Draft, first: int, stop: int, versions: int) -> None:
    for p in range(versions):
        for t in range(first, stop):
            open_step(draft, p, t)
