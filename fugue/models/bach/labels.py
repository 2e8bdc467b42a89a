"""Features from the plan's labels: the keys, cadences, entries, restatements and rests to come."""

import numpy as np

from fugue.analysis.restatements import LETTERS
from fugue.compiled import leaf, wide
from fugue.models.bach.codes import degree, magnitude, put, signed
from fugue.models.bach.cues import FAR, PITCH
from fugue.models.bach.draft import Draft
from fugue.theory.intervals import scale_steps


@leaf
def describe_labels(draft: Draft, p: int, t: int, v: int, out: np.ndarray, slot: int) -> int:
    here, line, voices = draft.cues[t], draft.lines[p, v], draft.cells.shape[2]
    part = 0 if v == 0 else 2 if v == voices - 1 else 1
    key = (here.next_key, here.to_key, degree(line.anchor, _next_key(here)) if here.next_key else 0)
    slot = put(out, slot, (here.function,) + key)
    slot = put(out, slot, (here.to_cadence, here.since_cadence, here.cadence, here.to_entry))
    out[slot + part] = here.to_cadence
    out[slot + 3] = here.entry[v] and here.entry[v] + 28 * (line.pitch > 0)
    out[slot + 4] = here.presence[v] and here.presence[v] + 28 * (line.pitch > 0)
    slot += 5
    for u in range(voices):
        side = slot + 2 * (u > v)
        if u != v and here.entry[u]:
            out[side] = _more_pressing(wide(out[side]), wide(here.entry[u]))
        if u != v and here.presence[u]:
            out[side + 1] = _more_pressing(wide(out[side + 1]), wide(here.presence[u]))
    return _restatement(draft, p, t, v, out, slot + 4)


@leaf
def against_labels(draft: Draft, p: int, t: int, v: int, pitches: np.ndarray, out: np.ndarray, slot: int) -> int:
    here, goal = draft.cues[t], _restart(draft, p, t, v)
    closing, voices = 0 < here.to_cadence <= 7 and here.local_key, draft.cells.shape[2]
    for i, pitch in enumerate(pitches):
        if here.next_key:
            out[i, slot] = degree(pitch, _next_key(here)) + 24 * (here.to_key <= 5)
        if closing:
            part = 0 if v == 0 else 2 if v == voices - 1 else 1
            out[i, slot + 1 + part] = 1 + (pitch - here.local_key + 1) % 12 + 12 * min(here.to_cadence - 1, 4)
        if goal:
            wait = min(magnitude(2 * (here.source_start - t) / here.pulse, 4), 3)
            out[i, slot + 4] = signed(_steps_to(pitch, goal, here), 7) + 15 * wait
        if here.entry[v] > FAR + 1 and not draft.lines[p, v].pitch and here.local_key:
            out[i, slot + 5] = degree(pitch, here.local_key - 1)
    return slot + 6


@leaf
def _next_key(here: np.record) -> int:
    return (here.local_key + here.next_key - 2) % 12 + 12 * ((here.next_key - 1) // 12)


@leaf
def _more_pressing(code: int, other: int) -> int:
    """Of two voices' codes, that whose span starts or ends sooner."""
    return other if not code or ((other - 1) % (FAR + 1), -other) < ((code - 1) % (FAR + 1), -code) else code


@leaf
def _restatement(draft: Draft, p: int, t: int, v: int, out: np.ndarray, slot: int) -> int:
    here, goal = draft.cues[t], _restart(draft, p, t, v)
    wait, lag = here.source_start - t, here.source_lag // here.pulse
    out[slot] = here.source_fidelity
    if here.source_lag:
        first_statement = 0 < wait <= here.source_lag <= FAR * here.pulse
        codes = (
            1 + min(-(-2 * max(wait, 0) // here.pulse), 2 * FAR) + 25 * first_statement,
            1 + min(lag, FAR) + 13 * (wait > 0),
            1 + here.source_shift + LETTERS * (first_statement + 2 * (wait <= 0)),
            here.to_source_end * (wait <= 0),
            signed(_steps_to(draft.lines[p, v].anchor, goal, here), 7) if goal else 0,
        )
        put(out, slot + 1, codes)
    return slot + 6


@leaf
def _restart(draft: Draft, p: int, t: int, v: int) -> int:
    """The pitch with which this voice began the passage that is about to be restated; 0 if there is none yet."""
    here = draft.cues[t]
    then = here.source_start - here.source_lag
    return draft.cells[p, then, v] & PITCH if here.source_lag and then < t < here.source_start else 0


@leaf
def _steps_to(pitch: int, restart: int, here: np.record) -> int:
    """In scale steps, to where the restatement will begin."""
    return scale_steps(restart - pitch) + (here.source_shift + 3) % LETTERS - 3
