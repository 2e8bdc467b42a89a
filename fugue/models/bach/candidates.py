"""What the network sees of each pitch that a voice might strike: how it would sit in the line, chord, key and motif."""

import numpy as np

from fugue.compiled import inner, leaf, wide
from fugue.models.bach.codes import (
    DECIDED,
    SOUNDING,
    STRUCK,
    UNDECIDED,
    chord_at,
    chord_role,
    classes_in,
    degree,
    given_ahead,
    guide_voice,
    keys_in_force,
    last_beat,
    magnitude,
    neighbours,
    put,
    share,
    signed,
    sonority,
    status,
    strength_class,
)
from fugue.models.bach.cues import ONSET, PITCH, QUARTER
from fugue.models.bach.draft import LEVEL, MATCHES, MOVES, STRIKE, Draft
from fugue.models.bach.labels import against_labels
from fugue.models.bach.memory import SIGN, STRENGTH, copy_length, echo, foresee
from fugue.models.bach.sources import against_sources
from fugue.models.bach.usage import against_usage
from fugue.theory.chords import classes_above
from fugue.theory.intervals import scale_steps

CANDIDATE_SLOTS = 90
WIDEST_LEAP = 24


@inner
def describe_candidates(draft: Draft, p: int, t: int, v: int, pitches: np.ndarray, out: np.ndarray) -> int:
    """Fill a row of `out` for each pitch, and return how many slots that takes. The context comes first."""
    out.fill(0)
    slot = _in_line(draft, p, t, v, pitches, out, 0)
    slot = _in_key(draft, p, t, pitches, out, slot)
    slot = _in_chord(draft, p, t, v, pitches, out, slot)
    slot = _in_motif(draft, p, t, v, pitches, out, slot)
    slot = _in_echo(draft, p, t, v, pitches, out, slot)
    slot = _before_given(draft, t, v, pitches, out, slot)
    slot = against_usage(draft, p, v, pitches, out, slot)
    slot = against_sources(draft, p, t, v, pitches, out, slot)
    return against_labels(draft, p, t, v, pitches, out, slot)


@inner
def _in_line(draft: Draft, p: int, t: int, v: int, pitches: np.ndarray, out: np.ndarray, slot: int) -> int:
    line, notes, here = draft.lines[p, v], draft.notes[p, v], draft.cues[t]
    last_move = signed(scale_steps(line.anchor - notes[line.count - 2].pitch), 3) if line.count > 1 else 0
    ago = np.zeros(ONSET + 2 * WIDEST_LEAP, np.int64)
    for back in range(min(line.count, 24), 0, -1):
        ago[notes[line.count - back].pitch] = back
    for i, pitch in enumerate(pitches):
        leap = signed(pitch - line.anchor, WIDEST_LEAP)
        contour = signed(scale_steps(pitch - line.anchor), 3) + 7 * last_move
        place = (signed((pitch - 60) // 2, 18), signed(int(pitch - line.register) // 2, 12))
        put(out[i], slot, (leap if line.pitch else 0, 0 if line.pitch else leap, contour, 1 + ago[pitch]) + place)
    for back in range(2, min(line.count, 4) + 1):
        _intervals(pitches, wide(notes[line.count - back].pitch), 13, out, slot + 4 + back)
    for column, back in enumerate((here.beat, 2 * here.beat, here.bar)):
        if back <= t and draft.cells[p, t - back, v]:
            _intervals(pitches, draft.cells[p, t - back, v] & PITCH, 13, out, slot + 9 + column)
    return slot + 12


@leaf
def _intervals(pitches: np.ndarray, reference: int, limit: int, out: np.ndarray, slot: int) -> None:
    for i, pitch in enumerate(pitches):
        out[i, slot] = signed(pitch - reference, limit)


@inner
def _in_key(draft: Draft, p: int, t: int, pitches: np.ndarray, out: np.ndarray, slot: int) -> int:
    past, here = draft.pasts[p], draft.cues[t]
    key, local = keys_in_force(here, past)
    codes, total = np.empty((12, 8), np.uint8), past.classes[0].sum() + 1
    for each in range(12):
        above, below, heard = (each + 1) % 12, (each - 1) % 12, past.heard
        degrees = (degree(each, key) + 24 * (here.key > 0), degree(each, local) + 24 * (here.local_key > 0))
        silences = (
            1 + magnitude((t - heard[each]) * here.ticks / 6, 9),
            1 + magnitude((t - heard[above]) * here.ticks / 6, 9) + 10 * (heard[above] > heard[each]),
            1 + magnitude((t - heard[below]) * here.ticks / 6, 9) + 10 * (heard[below] > heard[each]),
        )
        weight = (1 + int(20 * (past.classes[0, each] / total) ** 0.5), 1 + magnitude(past.classes[1, each] * 4, 9))
        put(codes[each], 0, degrees + silences + weight + (1 + magnitude(past.entries[each], 4),))
    for i, pitch in enumerate(pitches):
        for column in range(8):
            out[i, slot + column] = codes[pitch % 12, column]
    return slot + 8


@inner
def _in_chord(draft: Draft, p: int, t: int, v: int, pitches: np.ndarray, out: np.ndarray, slot: int) -> int:
    chord, anchor = sonority(draft.lines[p], t, v), draft.lines[p, v].anchor
    for i, pitch in enumerate(pitches):
        for interval in range(12):
            out[i, slot + interval] = chord[(pitch + interval) % 12]
    here, local = draft.cues[t], keys_in_force(draft.cues[t], draft.pasts[p])[1]
    decided, sounding, beat = classes_in(chord, DECIDED), classes_in(chord, SOUNDING), last_beat(here, t)
    latest, earlier = chord_at(draft, p, beat)[0], chord_at(draft, p, beat - here.beat)[0]
    for i, pitch in enumerate(pitches):
        roles = chord_role(decided, pitch), chord_role(sounding, pitch), chord_role(latest, pitch)
        put(out[i], slot + 12, roles + (chord_role(earlier, pitch),))
        out[i, slot + 16 + local // 12] = (pitch - local) % 12 + 12 * signed(scale_steps(pitch - anchor), 2) - 11
    slot += 18
    for u in neighbours(draft, p, t, v):
        other = draft.lines[p, u]
        if u >= 0 and other.pitch:
            _intervals(pitches, other.pitch, 20, out, slot)
            state = status(other, t)
            moved = other.pitch - other.before if state == STRUCK and other.before else 0
            for i, pitch in enumerate(pitches):
                together = moved * (pitch - anchor)
                motion = 0 if state == UNDECIDED else 1 if together == 0 else 2 if together < 0 else 3
                out[i, slot + 1] = 1 + (pitch - other.pitch) % 12 + 12 * (motion + (0 != moved == pitch - anchor))
        slot += 2
    return slot


@inner
def _in_motif(draft: Draft, p: int, t: int, v: int, pitches: np.ndarray, out: np.ndarray, slot: int) -> int:
    line = draft.lines[p, v]
    by_leap, by_move, votes = np.zeros(2 * ONSET, np.int64), np.zeros((3, MOVES), np.int64), np.zeros(MOVES)
    for rank in range(MATCHES - 1, -1, -1):  # The strongest writes last.
        match = line.matches[rank]
        action, leap, goes_on = foresee(draft, p, t, match)
        if goes_on and abs(leap) <= WIDEST_LEAP:
            move, strength = LEVEL + scale_steps(leap), match[STRENGTH]
            kind = 2 if match[SIGN] < 0 else 0 if action == STRIKE else 1
            by_move[kind, move] = 1 + strength // 2 % 40
            votes[move] += 1.25 ** (strength - line.matches[0, STRENGTH]) * (1 if action == STRIKE else 0.3)
            if kind < 2:
                by_leap[ONSET + leap] = 1 + strength_class(strength) + 12 * kind + 24 * (rank == 0)
    totals = votes.sum(), line.next_moves[0].sum(), line.next_moves[1].sum()
    for i, pitch in enumerate(pitches):
        move = LEVEL + scale_steps(pitch - line.anchor)
        near = strength_class(2 * max(by_move[0, move - 1], by_move[0, move + 1]))
        strengths = (by_leap[ONSET + pitch - line.anchor], by_move[0, move], by_move[1, move], by_move[2, move], near)
        counted = (share(line.next_moves[0, move], totals[1]), share(line.next_moves[1, move], totals[2]))
        put(out[i], slot, strengths + counted + (share(votes[move], totals[0]),))
    return slot + 8


@inner
def _in_echo(draft: Draft, p: int, t: int, v: int, pitches: np.ndarray, out: np.ndarray, slot: int) -> int:
    """What the whole texture did in the passage that some voice is quoting, transposed to here."""
    strength, then, shift = echo(draft, p, t)
    if strength > 8:
        chord, trust = np.zeros(12, np.int64), min(strength // 9, 5) - 1
        for cell in draft.cells[p, then]:
            if cell:
                chord[((cell & PITCH) + shift) % 12] |= 1 + (cell >= ONSET)
        own = draft.cells[p, then, v] & PITCH
        copied = magnitude(copy_length(draft, p, t, then, shift) * draft.cues[t].ticks / 16, 4)
        for i, pitch in enumerate(pitches):
            beside = chord[(pitch + 1) % 12] > 1 or chord[(pitch - 1) % 12] > 1
            same_voice = signed(pitch - own - shift, 5) + 11 * trust if own else 0
            repeat = (own > 0 and pitch == own + shift) * (1 + copied + 5 * (shift == 0))
            put(out[i], slot, (1 + chord[pitch % 12] + 4 * beside + 8 * trust, same_voice, repeat))
    return slot + 3


@leaf
def _before_given(draft: Draft, t: int, v: int, pitches: np.ndarray, out: np.ndarray, slot: int) -> int:
    cues, here = draft.cues, draft.cues[t]
    then, cell = given_ahead(cues, t, v)
    if cell:
        _intervals(pitches, cell & PITCH, 13, out, slot + ((then - t) * here.ticks > QUARTER))
    guide, then = guide_voice(draft, t, v), t
    for ahead in range(2 if guide >= 0 else 0):
        then, cell = given_ahead(cues, then, guide)
        if not cell:
            break
        for i, pitch in enumerate(pitches):
            out[i, slot + 2 + ahead] = 1 + ((cell & PITCH) - pitch) % 12
    if guide >= 0:
        _against_given(cues, t, pitches, out, slot + 4)
    return slot + 8


@leaf
def _against_given(cues: np.ndarray, t: int, pitches: np.ndarray, out: np.ndarray, slot: int) -> None:
    """The interval classes that a pitch would make with the given notes, and whether it or its neighbours are due."""
    quarter = QUARTER // cues[t].ticks
    for column, ahead in enumerate((quarter // 2, quarter, 2 * quarter)):
        classes = cues[min(t + ahead, len(cues) - 1)].given_classes
        for i, pitch in enumerate(pitches):
            above = classes_above(classes, pitch)
            for bit, intervals in enumerate((0x001, 0xC06, 0x040, 0x318, 0x0A0)):  # Unison, 2nd, tritone, 3rd, 5th.
                out[i, slot + column] |= (above & intervals > 0) << bit
    soon, later = 0, 0
    for ahead in range(1, min(8 * quarter, len(cues) - t)):
        later |= cues[t + ahead].given_classes
        soon = later if ahead <= 3 * quarter else soon
    for i, pitch in enumerate(pitches):
        out[i, slot + 3] = (classes_above(soon, pitch - 1) & 7) + 8 * (classes_above(later, pitch - 1) & 7)
