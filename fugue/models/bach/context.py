"""What the network sees when a voice must hold, stop or strike. Pitches are relative to the voice's last one."""

import numpy as np

from fugue.compiled import inner, leaf
from fugue.models.bach.codes import (
    DECIDED,
    SOUNDING,
    chord_at,
    chord_role,
    classes_in,
    degree,
    duration,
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
from fugue.models.bach.draft import MATCHES, STOP, STRIKE, Draft, ending_counts
from fugue.models.bach.labels import describe_labels
from fugue.models.bach.memory import DELAY, LOST, STRENGTH, VOICE, copy_length, echo, foresee, refresh
from fugue.models.bach.sources import describe_sources
from fugue.models.bach.usage import describe_usage
from fugue.theory.intervals import scale_steps

CONTEXT_SLOTS = 263


@inner
def describe_context(draft: Draft, p: int, t: int, v: int, out: np.ndarray) -> int:
    """Fill `out` with codes, and return how many slots they take."""
    refresh(draft, p, t)
    out.fill(0)
    slot = _time(draft.cues[t], t, out, 0)
    slot = _own_line(draft, p, t, v, out, slot)
    slot = _tonality(draft, p, t, v, out, slot)
    slot = _texture(draft, p, t, v, out, slot)
    for u in neighbours(draft, p, t, v):
        slot = _other_voice(draft, p, t, v, u, out, slot) if u >= 0 else slot + 11
    slot = _motifs(draft, p, t, v, out, slot)
    slot = _ahead(draft, p, t, v, out, slot)
    slot = describe_usage(draft, p, t, v, out, slot)
    slot = describe_sources(draft, p, t, v, out, slot)
    return describe_labels(draft, p, t, v, out, slot)


@leaf
def _time(here: np.record, t: int, out: np.ndarray, slot: int) -> int:
    beats, ticks = min(max(here.bar // here.beat, 1), 6), here.ticks
    metre = (1 + min(here.bar * ticks // 6, 62), duration(here.beat * ticks), min(ticks, 63))
    place = (
        1 + 48 * here.position // here.bar,
        1 + 24 * (here.position % here.beat) // here.beat,
        1 + here.position * ticks % QUARTER,
        1 + 6 * beats + here.position // here.beat % 6,
        1 + magnitude(t * ticks / QUARTER, 9),
    )
    return put(out, slot, metre + place + (here.style, here.density, here.rests, here.to_end, here.to_fermata))


@leaf
def _own_line(draft: Draft, p: int, t: int, v: int, out: np.ndarray, slot: int) -> int:
    line, notes, here, voices = draft.lines[p, v], draft.notes[p, v], draft.cues[t], draft.cells.shape[2]
    age, began = duration((t - line.since) * here.ticks), draft.cues[line.since]
    now = (
        age if line.pitch else 0,
        0 if line.pitch else age,
        1 + 24 * (began.position % began.beat) // began.beat + 24 * (line.pitch > 0),
        1 + min(t - line.since, 6) * 8 + here.position % 8 if line.pitch else 0,
        1 + magnitude(line.count - line.phrase, 8) + 9 * (line.count == 0),
        1 + min(int(8 * line.activity**0.5), 24),
        1 + int(t > 0 and draft.cues[t - 1].given[v]),
    )
    place = (signed((line.anchor - 60) // 2, 15), signed(int(line.anchor - line.register) // 2, 8))
    slot = put(out, slot, now + place + (1 + 6 * (voices - 1) + v, 1 + int(v == 0) + 2 * int(v == voices - 1)))
    for back in range(1, min(line.count, 7)):
        note, after = notes[line.count - 1 - back], notes[line.count - back]
        gap, away = duration((after.start - note.start) * here.ticks), scale_steps(note.pitch - line.anchor)
        put(out, slot + 3 * (back - 1), (signed(after.pitch - note.pitch, 13), gap, signed(away, 9)))
    return slot + 18


@inner
def _tonality(draft: Draft, p: int, t: int, v: int, out: np.ndarray, slot: int) -> int:
    past, here, anchor = draft.pasts[p], draft.cues[t], draft.lines[p, v].anchor
    key, local = keys_in_force(here, past)
    told = 1 + int(here.key > 0) + 2 * int(here.local_key > 0)
    slot = put(out, slot, (degree(anchor, key), degree(anchor, local), degree(local, key) + 24 * (local // 12), told))
    chord = sonority(draft.lines[p], t, v)
    for interval in range(12):
        above = (anchor + interval) % 12
        slot = put(out, slot, (chord[above], 1 + magnitude((t - past.heard[above]) * here.ticks / 12, 6)))
    for step in range(12):
        out[slot + step] = chord[(local + step) % 12] and chord[(local + step) % 12] + 16 * (local // 12)
    roles = chord_role(classes_in(chord, DECIDED), anchor), chord_role(classes_in(chord, SOUNDING), anchor)
    slot = put(out, slot + 12, roles + (degree(anchor, local) + 24 * (here.position % here.beat == 0),))
    for back in range(3):
        classes, lowest = chord_at(draft, p, last_beat(here, t) - back * here.beat)
        if classes:
            put(out, slot + 3 * back, (degree(lowest, local), chord_role(classes, lowest), chord_role(classes, anchor)))
    return slot + 9


@inner
def _texture(draft: Draft, p: int, t: int, v: int, out: np.ndarray, slot: int) -> int:
    """The rhythm of all voices together, and of this one a beat and a bar ago."""
    here, past, line = draft.cues[t], draft.pasts[p], draft.lines[p, v]
    sounding, struck, undecided, activity = 0, 0, 0, 0.0
    for other in draft.lines[p]:
        sounding += other.pitch > 0
        struck += other.pitch > 0 and other.since == t
        undecided += other.step < t and other.pitch > 0
        activity += other.activity
    went_on, ended = ending_counts(past, here, t - line.since)
    habit = share(ended, went_on + ended) if line.pitch else 0
    counts = (1 + sounding, 1 + 7 * struck + undecided, 1 + int(min(8 * activity**0.5, 40)), habit)
    slot = put(out, slot, counts + (1 + magnitude(past.repeats, 3) + 4 * magnitude(t * here.ticks / 192, 3),))
    slot = put(
        out, slot, (1 + min((t - past.phrase) * here.ticks // QUARTER, 40), duration((t - past.struck) * here.ticks))
    )
    for back in (1, 2, 3, 4, here.beat, 2 * here.beat, here.bar, 2 * here.bar):
        out[slot] = _rhythm_at(draft, p, t - back, v) if back <= t else 0
        slot += 1
    return slot


@leaf
def _rhythm_at(draft: Draft, p: int, t: int, v: int) -> int:
    """1 to 12: whether this voice rests, holds or strikes, and how many others strike."""
    others, own = 0, draft.cells[p, t, v]
    for u in range(draft.cells.shape[2]):
        others += u != v and draft.cells[p, t, u] >= ONSET
    return 1 + int(own > 0) + int(own >= ONSET) + 3 * min(others, 3)


@leaf
def _other_voice(draft: Draft, p: int, t: int, v: int, u: int, out: np.ndarray, slot: int) -> int:
    line, notes, here, anchor = draft.lines[p, u], draft.notes[p, u], draft.cues[t], draft.lines[p, v].anchor
    last, before = notes[line.count - 1], notes[max(line.count - 2, 0)]
    action, leap, _ = foresee(draft, p, t + (line.step == t), line.matches[0])
    then, cell = given_ahead(draft.cues, t, u)
    codes = (
        signed((line.anchor - anchor) // 3, 10),
        1 + (line.anchor - anchor) % 12 + 12 * status(line, t) if line.pitch else 60 + status(line, t),
        duration((t - line.since) * here.ticks),
        signed(last.pitch - before.pitch, 12),
        duration((last.start - before.start) * here.ticks),
        signed(scale_steps(before.pitch - notes[max(line.count - 3, 0)].pitch), 4),
        degree(line.anchor, keys_in_force(here, draft.pasts[p])[1]) + 24 * (line.step == t),
        1 + action + 4 * strength_class(line.matches[0, STRENGTH]),
        signed(scale_steps(leap), 7) if action != LOST and line.matches[0, STRENGTH] > 14 else 0,
        duration((then - t) * here.ticks) if then else 0,
        1 + ((cell & PITCH) - anchor) % 12 if cell else 0,
    )
    return put(out, slot, codes)


@inner
def _motifs(draft: Draft, p: int, t: int, v: int, out: np.ndarray, slot: int) -> int:
    line = draft.lines[p, v]
    strongest, votes, shown = np.zeros(4, np.int64), np.zeros(4), 0
    for rank in range(MATCHES):
        match = line.matches[rank]
        action, leap, goes_on = foresee(draft, p, t, match)
        strongest[action] = max(strongest[action], match[STRENGTH])
        votes[action] += 1.25 ** (match[STRENGTH] - line.matches[0, STRENGTH])
        if action != LOST and shown < 2:
            trust = 1 + action + 3 * strength_class(match[STRENGTH])
            move = signed(leap, 12) + 25 * (match[STRENGTH] > 17) if goes_on else 0
            put(out, slot + 3 * shown, (trust, move, 1 + int(match[VOICE] == v) + 2 * magnitude(match[DELAY], 10)))
            shown += 1
    live, age = votes[:LOST].sum(), min(t - line.since, 64)
    strength, then, shift = echo(draft, p, t)
    copied = magnitude(copy_length(draft, p, t, then, shift) * draft.cues[t].ticks / 16, 4) if strength else 0
    summary = (
        1 + strongest[0] // 2 % 40,
        1 + strongest[1] // 2 % 40,
        1 + strongest[2] // 2 % 40,
        share(votes[STOP], live) + 30 * (line.pitch > 0) if live else 0,
        share(votes[STRIKE], live),
        share(line.next_lengths[age], line.next_lengths[age:].sum()) if line.pitch else 0,
        _rhythm_at(draft, p, then, v) + 12 * min(strength // 9, 4) if strength else 0,
        _rhythm_at(draft, p, then, v) + 12 * copied if strength else 0,
        1 + copied + 5 * (shift == 0) if strength else 0,
        signed(scale_steps((draft.cells[p, then, v] & PITCH) + shift - line.anchor), 5) if copied else 0,
    )
    return put(out, slot + 6, summary)


@leaf
def _ahead(draft: Draft, p: int, t: int, v: int, out: np.ndarray, slot: int) -> int:
    """The given notes to come: the next in this voice, and the next five of the guide."""
    here, anchor = draft.cues[t], draft.lines[p, v].anchor
    then, cell = given_ahead(draft.cues, t, v)
    if then:
        put(out, slot, (duration((then - t) * here.ticks), signed((cell & PITCH) - anchor, 15) if cell else 40))
    guide, then, key = guide_voice(draft, t, v), t, keys_in_force(here, draft.pasts[p])[0]
    for ahead in range(5 if guide >= 0 else 0):
        then, cell = given_ahead(draft.cues, then, guide)
        if not then:
            break
        pitch = cell & PITCH
        note = (degree(pitch, key), 1 + (pitch - anchor) % 12) if cell else (30, 30)
        put(out, slot + 2 + 3 * ahead, (duration((then - t) * here.ticks),) + note)
    return slot + 17
