"""The events of one voice: its rhythm, its melody, and how it leaves a dissonance."""

import numpy as np

from fugue.compiled import inner, leaf, wide
from fugue.models.bach.critic.scene import (
    END,
    FIGURES,
    HEIGHT,
    HORIZON,
    START,
    Scene,
    action_of,
    chord_at,
    clipped,
    emit,
    figure,
    pitch_at,
    recent_notes,
    span_class,
)
from fugue.models.bach.cues import ONSET
from fugue.models.bach.draft import HOLD, STOP, STRIKE
from fugue.theory.intervals import is_clash, is_dissonant, scale_steps
from fugue.theory.metre import PULSE

PACE, RESTS, LASTING, RHYTHM, ENTERING, LEAVING, MOVE, TWO_MOVES, THREE_MOVES, TIMED_MOVE = np.arange(10)
DEGREES, REGISTER, RETURN, LOOP, COMPASS, MOTIF, RESOLUTION, TREATMENT = np.arange(10, 18)
STAYS, STEP_DOWN, STEP_UP, THIRD, LEAP, SILENT, UNKNOWN = range(7)  # Ways of reaching or leaving a note.


@inner
def rhythm_events(music: np.ndarray, scene: Scene, t: int, v: int, action: int, out: np.ndarray) -> None:
    """Those that do not wait for the cell's pitch."""
    here, sounding = scene.moments[t], wide(pitch_at(music, t - 1, v) > 0)
    if action == HOLD and here.stress < PULSE:
        return
    notes, role = recent_notes(music, t, v, here.pulse), role_of(v, music.shape[1])
    haste, quiet = drift(music, here, t)
    age = span_class(t - notes[0, START], here.ticks) if len(notes) else -1
    if action == STRIKE and sounding:
        emit(out, (PACE, clipped(round(6 * haste), 4)))
    if action == STOP or not sounding:
        emit(out, (RESTS, action, clipped(round(12 * quiet), 3)))
    if action == HOLD:
        others = 0 if sounding or not t else min((music[t - 1] > 0).sum(), 3)
        emit(out, (LASTING, sounding, age, here.stress, role, others))
    elif action == STOP:
        emit(out, (LEAVING, age, here.stress, len(notes) // 3, role))
    elif sounding and len(notes) > 1:
        lengths = min(t - notes[0, START], 12), min(notes[0, START] - notes[1, START], 12)
        emit(out, (RHYTHM, here.ticks, here.position % (2 * here.pulse)) + lengths)
    elif not sounding:
        emit(out, (ENTERING, here.stress, span_class(t - notes[0, END], here.ticks) if len(notes) else -1, role))


@leaf
def role_of(v: int, voices: int) -> int:
    return 0 if v == 0 else 2 if v == voices - 1 else 1


@inner
def drift(music: np.ndarray, here: np.record, t: int) -> tuple[float, float]:
    """How far the pace of late is above that wanted, as a logarithm; and how far the share of rests is."""
    first, struck, sounding = max(t - HORIZON * here.pulse, 0), 0, 0
    for cell in music[first:t].ravel():
        struck, sounding = struck + (cell >= ONSET), sounding + (cell > 0)
    haste = np.log((struck + 1) / (here.pace * sounding + 1))
    return haste, 1 - sounding / max((t - first) * music.shape[1], 1) - here.rests


@inner
def melody_events(music: np.ndarray, scene: Scene, t: int, v: int, out: np.ndarray) -> None:
    action, here = action_of(music, t, v), scene.moments[t]
    if action == HOLD:
        return
    notes, pitch = recent_notes(music, t, v, here.pulse), pitch_at(music, t, v)
    if len(notes) and notes[0, END] == t:
        _dissonances_left(music, scene, t, v, notes[0, START], out)
    if action == STRIKE:
        move = pitch - notes[0, HEIGHT] if len(notes) else 0
        emit(out, (REGISTER, clipped((pitch - scene.registers[v]) // 3, 4), np.sign(move)))
    if action == STRIKE and len(notes):
        _moves(notes, here, t, pitch, role_of(v, music.shape[1]), out)
        _course(notes, scene, t, pitch, out)


@leaf
def _moves(notes: np.ndarray, here: np.record, t: int, pitch: int, role: int, out: np.ndarray) -> None:
    last, move = notes[0, HEIGHT], pitch - notes[0, HEIGHT]
    emit(out, (MOVE, clipped(move, 13), role, wide(notes[0, END] < t)))
    emit(out, (TIMED_MOVE, clipped(scale_steps(move), 4), span_class(t - notes[0, START], here.ticks), here.stress))
    if here.key >= 0:
        emit(out, (DEGREES, here.key // 12, (last - here.key) % 12, (pitch - here.key) % 12))
    if len(notes) > 1:
        before = last - notes[1, HEIGHT]
        emit(out, (TWO_MOVES, clipped(before, 9), clipped(move, 9)))
        if len(notes) > 2:
            steps = scale_steps(notes[1, HEIGHT] - notes[2, HEIGHT]), scale_steps(before), scale_steps(move)
            emit(out, (THREE_MOVES, clipped(steps[0], 3), clipped(steps[1], 3), clipped(steps[2], 3)))


@leaf
def _course(notes: np.ndarray, scene: Scene, t: int, pitch: int, out: np.ndarray) -> None:
    """Whether the line gets anywhere, and whether it is made of the piece's own figures."""
    returns, lowest, highest = 0, pitch, pitch
    for back, note in enumerate(notes):
        returns |= (back < 4 and note[HEIGHT] == pitch) << back
        lowest, highest = min(lowest, note[HEIGHT]), max(highest, note[HEIGHT])
    emit(out, (RETURN, returns))
    if len(notes) > 7:
        emit(out, (COMPASS, len(notes) // 4, min(scale_steps(highest - lowest), 10)))
    for period in range(2, min(len(notes), 8) + 1):
        run = wide(notes[period - 1, HEIGHT] == pitch)
        while 0 < run <= len(notes) - period and notes[run - 1, HEIGHT] == notes[run - 1 + period, HEIGHT]:
            run += 1
        if run > 1:
            emit(out, (LOOP, min(period, 5), min(run, 5)))
    for moves in FIGURES:
        if len(notes) >= moves:
            emit(out, (MOTIF, moves, wide(scene.known[figure(notes, t, pitch, moves)])))


@leaf
def way(before: int, after: int) -> int:
    size = abs(after - before)
    if not before or not after:
        return SILENT
    return STAYS if size == 0 else STEP_DOWN + (after > before) if size <= 2 else THIRD if size <= 4 else LEAP


@leaf
def _dissonances_left(music: np.ndarray, scene: Scene, t: int, v: int, start: int, out: np.ndarray) -> None:
    """For each voice that the ending note was dissonant with: how both came to that, and how both went on."""
    mine = pitch_at(music, start, v)
    for u in range(music.shape[1]):
        met = _last_dissonance(music, t, v, u, start)
        if met < 0:
            continue
        theirs, parted = pitch_at(music, met, u), met + 1
        while parted < t + (u > v) and music[parted, u] == theirs:
            parted += 1
        if parted == t and u < v:
            sequel = UNKNOWN
        else:
            sequel = way(theirs, pitch_at(music, parted, u)) if parted <= t else UNKNOWN
        kind = 0 if is_clash(mine - theirs) else abs(mine - theirs) % 12
        ways = way(pitch_at(music, met - 1, v), mine), way(mine, pitch_at(music, t, v))
        here, length = scene.moments[met], span_class(min(parted, t) - met, scene.moments[met].ticks)
        emit(out, (RESOLUTION, kind, way(pitch_at(music, met - 1, u), theirs), sequel) + ways)
        stepwise = wide(STEP_DOWN <= ways[1] <= STEP_UP), min(sequel, THIRD) + (sequel == UNKNOWN)
        emit(out, (TREATMENT, kind, wide(here.stress >= PULSE), min(length, 3), wide(ways[0] == STAYS)) + stepwise)


@leaf
def _last_dissonance(music: np.ndarray, t: int, v: int, u: int, start: int) -> int:
    """The latest step of this note at which it, or voice u, struck a dissonance between them; -1 if none."""
    for then in range(t - 1 if u != v else -1, start - 1, -1):
        mine, theirs = pitch_at(music, then, v), pitch_at(music, then, u)
        struck = theirs > 0 and (then == start or music[then, u] >= ONSET) and is_dissonant(mine - theirs, True)
        if struck and is_dissonant(mine - theirs, min(mine, theirs) == chord_at(music, then)[0]):
            return then
    return -1
