"""Features from what is usual in the piece so far: its rhythms, contours, compass and accidentals."""

import numpy as np

from fugue.compiled import inner, wide
from fugue.models.bach.codes import chord_at, chord_role, degree, keys_in_force, last_beat, put, share, signed
from fugue.models.bach.draft import Draft, contour, last_contours, rhythm_counts
from fugue.theory.intervals import letter, spell


@inner
def describe_usage(draft: Draft, p: int, t: int, v: int, out: np.ndarray, slot: int) -> int:
    line, past, here, notes = draft.lines[p, v], draft.pasts[p], draft.cues[t], draft.notes[p, v]
    went_on, ended = rhythm_counts(past, here, notes, line, t)
    lowest, highest = line.anchor, line.anchor
    for note in notes[max(line.count - 16, 0) : line.count]:
        lowest, highest = min(lowest, wide(note.pitch)), max(highest, wide(note.pitch))
    codes = (
        share(ended, went_on + ended) if line.pitch else 0,
        signed(wide(np.floor(line.fifths - past.centre)), 8),
        1 + min(line.anchor - lowest, 14) // 2 + 8 * (min(highest - line.anchor, 12) // 2),
        1 + min(line.anchor - line.compass[0], 14) // 2 + 8 * (min(line.compass[1] - line.anchor, 12) // 2),
    )
    slot = put(out, slot, codes)
    for back in range(3, 6):  # The bass line, further back than the chords go.
        classes, bass = chord_at(draft, p, last_beat(here, t) - back * here.beat)
        if classes:
            out[slot + back - 3] = degree(bass, keys_in_force(here, past)[1]) + 24 * (
                chord_role(classes, bass) % 32 < 5
            )
    return slot + 3


@inner
def against_usage(draft: Draft, p: int, v: int, pitches: np.ndarray, out: np.ndarray, slot: int) -> int:
    line, past = draft.lines[p, v], draft.pasts[p]
    earlier, last = last_contours(draft.notes[p, v], line)
    contours, successions = past.contours[earlier, last], past.successions[line.anchor % 12]
    totals = contours.sum(), successions.sum()
    for i, pitch in enumerate(pitches):
        fifths = spell(pitch, past.centre)
        altered = signed((pitch - past.forms[letter(fifths)] + 6) % 12 - 6, 1)
        codes = (
            share(contours[contour(pitch - line.anchor)], totals[0]),
            share(successions[pitch % 12], totals[1]),
            signed(wide(np.floor(fifths - past.centre)), 7) + 15 * (altered - 1),
            signed(fifths - line.fifths, 11) + 23 * (pitch > line.anchor),
            signed(max(pitch - line.compass[1], -6), 4) + 9 * min(max(line.compass[0] - pitch + 3, 0), 5),
        )
        put(out[i], slot, codes)
    return slot + 5
