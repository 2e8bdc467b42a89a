"""Features from the earlier passages that the present may be restating: what did the like voice do there?

The sources are the plan's, the three that align best, and the one that the motif memory is quoting.
"""

import numpy as np

from fugue.analysis.restatements import LETTERS, shifted
from fugue.compiled import leaf, wide
from fugue.models.bach.alignment import count_letters
from fugue.models.bach.codes import magnitude, put
from fugue.models.bach.cues import ONSET, PITCH
from fugue.models.bach.draft import HOLD, SOURCES, STOP, STRIKE, Draft
from fugue.models.bach.memory import echo
from fugue.theory.intervals import letter, scale_steps, spell

THEN, SHIFT, TRUST, PARTNER, AGREEMENT, LEAP = range(6)  # The columns of a source; an unused one has no trust.
NO_LEAP = 99


@leaf
def describe_sources(draft: Draft, p: int, t: int, v: int, out: np.ndarray, slot: int) -> int:
    _find_sources(draft, p, t, v)
    line, here, waiting = draft.lines[p, v], draft.cues[t], 0
    for other in draft.lines[p]:
        waiting += other.step < t
    for index in range(SOURCES):
        then, shift, trust = line.sources[index, THEN], line.sources[index, SHIFT], line.sources[index, TRUST]
        if trust:
            partner, agreement = _partner(draft, p, t, v, then, shift, index == 0)
            cell, before = draft.cells[p, then, partner], draft.cells[p, max(then - 1, 0), partner] & PITCH
            line.sources[index, PARTNER], line.sources[index, AGREEMENT] = partner, agreement
            line.sources[index, LEAP] = (cell & PITCH) - before if cell >= ONSET and before else NO_LEAP
            action = STRIKE if cell >= ONSET else HOLD if cell else STOP
            missing = count_letters(np.int32(_struck_there(draft, p, then, shift) & ~wide(draft.struck[p, t])))
            move = _letters_up(line.fifths, shifted(wide(draft.letters[p, then, partner]), shift))
            codes = (
                1 + action + 3 * trust + 24 * (partner == v),
                1 + action + 3 * agreement + 18 * (trust > 2),
                1 + move + 8 * (action == STRIKE) + 16 * min(agreement // 2 + (trust > 3), 2),
                1 + min(missing, 3) + 4 * min(waiting - 1, 3) + 16 * min(trust // 2, 2),
                1 + shift + LETTERS * min(magnitude((t - then) / here.pulse, 9), 7),
            )
            put(out, slot + 5 * index, codes)
    return slot + 5 * SOURCES


@leaf
def against_sources(draft: Draft, p: int, t: int, v: int, pitches: np.ndarray, out: np.ndarray, slot: int) -> int:
    line = draft.lines[p, v]
    for index in range(SOURCES):
        source = line.sources[index]
        if not source[TRUST]:
            continue
        then, shift, sounding = source[THEN], source[SHIFT], 0
        for letters in draft.letters[p, then]:
            sounding |= shifted(wide(letters), shift)
        struck, own = (
            _struck_there(draft, p, then, shift),
            shifted(wide(draft.letters[p, then, source[PARTNER]]), shift),
        )
        for i, pitch in enumerate(pitches):
            bit, leap = 1 << letter(spell(pitch, draft.pasts[p].centre)), pitch - line.anchor
            place = 1 + (bit & draft.struck[p, t] == 0) if bit & struck else 3 * (bit & sounding > 0)
            alike = source[LEAP] != NO_LEAP and scale_steps(leap) == scale_steps(source[LEAP])
            likeness = (bit == own) + 2 * (alike + (leap == source[LEAP]))
            out[i, slot + 2 * index] = 1 + place + 4 * (bit == own) + 8 * (source[TRUST] - 1)
            out[i, slot + 2 * index + 1] = likeness and likeness + 5 * source[AGREEMENT] + 30 * (source[TRUST] > 2)
    return slot + 2 * SOURCES


@leaf
def _find_sources(draft: Draft, p: int, t: int, v: int) -> None:
    sources, here, alignment = draft.lines[p, v].sources, draft.cues[t], draft.pasts[p].alignment
    sources.fill(0)
    if here.source_lag and here.source_start <= t:
        put(sources[0], THEN, (t - here.source_lag, here.source_shift, here.source_fidelity))
    for rank in range(3):
        if alignment.strengths[rank] > 1 and alignment.lags[rank] <= t:
            trust = min(wide(2.6 * alignment.strengths[rank] ** 0.5) - 1, 7)
            put(sources[1 + rank], THEN, (t - alignment.lags[rank], alignment.shifts[rank], trust))
    strength, then, semitones = echo(draft, p, t)
    if strength > 8:
        put(sources[4], THEN, (then, scale_steps(semitones % 12) % LETTERS, min(strength // 8, 7)))


@leaf
def _partner(draft: Draft, p: int, t: int, v: int, then: int, shift: int, planned: bool) -> tuple[int, int]:
    """The voice that had there what this one has just had, and how well they agree, from 0 to 5."""
    here, partner, best = draft.cues[t], v, -99.0
    span = min(3 * here.pulse, then, t - here.source_start if planned else then)
    for u in range(draft.cells.shape[2]):
        score, weight = 0.3 * (u == v), 6 / here.pulse
        for back in range(1, span + 1):
            mine, theirs = draft.cells[p, t - back, v], draft.cells[p, then - back, u]
            same = draft.letters[p, t - back, v] == shifted(wide(draft.letters[p, then - back, u]), shift)
            if mine >= ONSET or theirs >= ONSET:
                score += weight * ((1.0 if same else 0.0) if min(mine, theirs) >= ONSET else -0.5)
            else:
                score += weight * (0.4 if same else -0.2)
            weight *= 1 - 0.6 / here.pulse
        if score > best:
            partner, best = u, score
    return partner, min(max(wide(best / 1.1), 0), 5)


@leaf
def _struck_there(draft: Draft, p: int, then: int, shift: int) -> int:
    return shifted(wide(draft.struck[p, then]), shift)


@leaf
def _letters_up(fifths: int, bit: int) -> int:
    """From one note's letter to another's; 7 if that is a rest."""
    return (magnitude(bit, LETTERS) - 1 - letter(fifths)) % LETTERS if bit else LETTERS
