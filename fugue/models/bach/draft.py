"""Music being written, in several versions at once, with the running account that the model keeps of each.

Throughout the kernels, `p` numbers a version (a particle), `t` a step and `v` a voice.
"""

from typing import NamedTuple

import numpy as np

from fugue.compiled import inner, wide
from fugue.models.bach.alignment import ALIGNMENT, align
from fugue.models.bach.cues import NEVER, ONSET, PITCH, QUARTER
from fugue.theory import jitable  # noqa: F401
from fugue.theory.intervals import letter, recentre, scale_steps, spell
from fugue.theory.keys import likeliest_key

HOLD, STOP, STRIKE = 0, 1, 2  # A voice's actions. Holding a rest is HOLD too.
MATCHES = 16  # The places that the motif memory keeps in mind for a voice.
ENTRY = -1  # The figure of a note that follows a long rest.
MOVES = 32  # A figure is MOVES * (steps since the last onset) + LEVEL + (scale steps moved).
LEVEL = 16
SOURCES = 5  # The earlier passages that a voice compares the present with.
CONTOURS = 9  # Moves are counted from a fifth down to a fifth up.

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
        ("fifths", np.int64),  # How its last pitch is spelt.
        ("compass", np.int64, 2),  # Its lowest and highest pitch so far.
        ("sources", np.int64, (SOURCES, 6)),  # What each suggests for its present turn.
    ],
    align=True,
)
PAST = np.dtype(
    [
        ("heard", np.int64, 12),  # The last step at which each pitch class sounded.
        ("classes", np.float64, (2, 12)),  # How long each has sounded: in the whole piece, and of late.
        ("keys", np.int64, 2),  # The keys that those suggest.
        ("entries", np.int64, 12),  # How often a voice has entered on each.
        ("struck", np.int64),  # The last step at which any voice struck.
        ("phrase", np.int64),  # The last at which one did after all had paused.
        ("repeats", np.int64),  # Of a pitch struck again.
        ("endings", np.int32, (48, 8, 2)),  # By place in the bar and age: notes that went on, and notes that ended.
        ("rhythms", np.int32, (8, 6, 8, 2)),  # The same by place in the beat, the length before, and age.
        ("contours", np.int32, (CONTOURS, CONTOURS, CONTOURS)),  # Counts of three moves in a row, in any rhythm.
        ("successions", np.int32, (12, 12)),  # Of two pitch classes in a row.
        ("centre", np.float64),  # Of the latest notes, on the line of fifths.
        ("notes", np.int64),
        ("forms", np.int64, 7),  # The pitch class in which each letter was last struck.
        ("alignment", ALIGNMENT),
    ],
    align=True,
)


class Draft(NamedTuple):
    cues: np.ndarray  # CUE (steps,), shared by all versions.
    cells: np.ndarray  # uint8 (versions, steps, voices)
    letters: np.ndarray  # uint8 (versions, steps, voices): that of each cell, as a bit.
    struck: np.ndarray  # uint8 (versions, steps): the letters struck in any voice.
    notes: np.ndarray  # NOTE (versions, voices, room)
    lines: np.ndarray  # LINE (versions, voices)
    pasts: np.ndarray  # PAST (versions,)


def blank_draft(cues: np.ndarray, registers: np.ndarray, versions: int = 1) -> Draft:
    """Before the first step. `registers` says roughly where each voice will enter."""
    voices = len(registers)
    free = ~cues["given"][:, :voices].all(axis=1, keepdims=True)
    room = int(((cues["cell"][:, :voices] >= ONSET) | free).sum(axis=0).max()) + 1
    lines, pasts = np.zeros((versions, voices), LINE), np.zeros(versions, PAST)
    lines["anchor"], lines["register"], lines["step"], pasts["heard"] = registers, registers, -1, -NEVER
    lines["compass"] = registers[:, None]
    cells, notes = np.zeros((versions, len(cues), voices), np.uint8), np.zeros((versions, voices, room), NOTE)
    return Draft(cues, cells, cells.copy(), cells[..., 0].copy(), notes, lines, pasts)


def usual_registers(voices: int) -> np.ndarray:
    return np.linspace(72, 50, voices).round().astype(np.int64)


@inner
def ending_counts(past: np.record, here: np.record, age: int) -> np.ndarray:
    return past.endings[here.position % 48, min(age if age < 5 else 4 + age // 5, 7)]


@inner
def rhythm_counts(past: np.record, here: np.record, notes: np.ndarray, line: np.record, t: int) -> np.ndarray:
    before, age = notes[line.count - 1].start - notes[max(line.count - 2, 0)].start, t - line.since
    return past.rhythms[here.position % (2 * here.pulse) % 8, min(before, 4) + (before > 6), min(age, 6) + (age > 8)]


@inner
def contour(semitones: int) -> int:
    return min(max(scale_steps(semitones), -4), 4) + 4


@inner
def last_contours(notes: np.ndarray, line: np.record) -> tuple[int, int]:
    a, b, c = notes[max(line.count - 3, 0)], notes[max(line.count - 2, 0)], notes[max(line.count - 1, 0)]
    return contour(b.pitch - a.pitch), contour(c.pitch - b.pitch)


@inner
def write(draft: Draft, p: int, t: int, v: int, cell: int) -> None:
    """Put down one cell. A voice's cells come in order of time."""
    line, past, here = draft.lines[p, v], draft.pasts[p], draft.cues[t]
    pitch, struck = cell & PITCH, cell >= ONSET
    changes = struck or pitch != line.pitch
    if line.pitch:
        ending_counts(past, here, t - line.since)[int(changes)] += 1
        rhythm_counts(past, here, draft.notes[p, v], line, t)[int(changes)] += 1
    if struck:
        _count_pitch(draft.notes[p, v], line, past, pitch)
        _add_note(draft.notes[p, v], line, past, t, pitch, here.ticks)
    if pitch:
        draft.notes[p, v, line.count - 1].length += 1
    if changes:
        line.since = t
    line.activity += (struck * QUARTER - line.activity * here.ticks) / (6 * QUARTER)
    line.before, line.pitch, line.step = line.pitch, pitch, t
    draft.cells[p, t, v], draft.letters[p, t, v] = cell, (pitch > 0) << letter(line.fifths)
    draft.struck[p, t] |= struck << letter(line.fifths)


@inner
def _count_pitch(notes: np.ndarray, line: np.record, past: np.record, pitch: int) -> None:
    if line.pitch:
        earlier, last = last_contours(notes, line)
        past.contours[earlier, last, contour(pitch - line.pitch)] += 1
        past.successions[line.pitch % 12, pitch % 12] += 1
    line.fifths = spell(pitch, past.centre)
    line.compass[0], line.compass[1] = min(line.compass[0], pitch), max(line.compass[1], pitch)
    past.centre, past.notes = recentre(past.centre, line.fifths, past.notes), past.notes + 1
    past.forms[letter(line.fifths)] = pitch % 12


@inner
def _add_note(notes: np.ndarray, line: np.record, past: np.record, t: int, pitch: int, ticks: int) -> None:
    note = notes[line.count]
    note.start, note.length, note.pitch = t, 0, pitch
    if line.count == 0 or (line.pitch == 0 and (t - line.since) * ticks > QUARTER):
        note.figure = ENTRY
        past.entries[pitch % 12] += 1
    else:
        move = min(max(scale_steps(pitch - line.anchor), -15), 15)
        note.figure = MOVES * min(t - notes[line.count - 1].start, 255) + LEVEL + move
    if line.pitch == 0:
        line.phrase = line.count
    if (t - past.struck) * ticks >= 2 * QUARTER:
        past.phrase = t
    past.struck = t
    past.repeats += pitch == line.pitch
    line.count += 1
    line.anchor = pitch
    line.register += (pitch - line.register) / min(line.count + 1, 48)


@inner
def open_step(draft: Draft, p: int, t: int) -> None:
    """Hear the step before, then put down this step's given cells."""
    past, here = draft.pasts[p], draft.cues[t]
    draft.struck[p, t] = 0
    if here.memory and t:
        align(past.alignment, draft.struck[p], t - 1, here.pulse, here.ticks)
    for pitch_class in range(12):
        past.classes[1, pitch_class] *= 1 - here.ticks / (6 * QUARTER)
    for v in range(draft.cells.shape[2]):
        pitch = draft.lines[p, v].pitch
        if pitch:
            past.heard[pitch % 12] = t - 1
            past.classes[0, pitch % 12] += 1 + 4 * (t * here.ticks <= 2 * QUARTER)  # Openings tend to give the key.
            past.classes[1, pitch % 12] += 1
        if here.given[v]:
            write(draft, p, t, v, wide(here.cell[v]))
    for span in range(2):
        past.keys[span] = likeliest_key(past.classes[span])
