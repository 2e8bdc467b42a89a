"""Turning musical quantities into the small whole numbers that the network looks up. Code 0 means absent."""

import numpy as np

from fugue.compiled import inner, leaf, wide
from fugue.models.bach.cues import ONSET, PITCH, QUARTER
from fugue.models.bach.draft import Draft
from fugue.theory.chords import TONES, class_set, classes_above

CODES = 64  # Every feature is a code below this.
NEIGHBOURS = 6  # Places for the other voices: three above, then three below, nearest first.
UNDECIDED, HELD, STRUCK, SILENT = range(4)
DECIDED, SOUNDING = 0b110, 0b111  # Sets of those, as in a sonority.

_LENGTHS = [0, 2, 3, 4, 6, 8, 9, 12, 15, 18, 21, 24, 27, 30, 36, 42, 48, 54, 60, 66, 72, 78, 84, 90, 96, 102, 120, 144]
_DURATIONS = np.searchsorted([*_LENGTHS, 192, 288, 384, 768], np.arange(769), side="right")

_QUALITIES = "major, minor, diminished, dominant seventh, minor seventh, half-diminished seventh, major seventh"
_CHORDS = [TONES[quality] for quality in [*_QUALITIES.split(", "), "suspended fourth"]]  # In the weights' order.


def _chord_roles() -> np.ndarray:
    """For each set of intervals above a note, as bits: the note's place in the plainest chord that has them all."""
    sets, roles = np.arange(4096) | 1, np.full(4096, 31)
    places = [(chord, note) for chord in _CHORDS for note in chord]
    for code, (chord, note) in reversed(list(enumerate(places, 1))):
        members = classes_above(class_set(chord), note)
        roles[sets & ~members == 0] = code
    return roles + 32 * (np.bitwise_count(sets) > 2)


_ROLES = _chord_roles()


@leaf
def chord_role(classes: int, pitch: int) -> int:
    return _ROLES[classes_above(classes, pitch)] if classes else 0


@leaf
def classes_in(chord: np.ndarray, statuses: int) -> int:
    """As bits, the pitch classes that a sonority has in any of these statuses."""
    classes = 0
    for each in range(12):
        classes |= (chord[each] & statuses > 0) << each
    return classes


@leaf
def chord_at(draft: Draft, p: int, t: int) -> tuple[int, int]:
    """The pitch classes of an earlier step, as bits, and its lowest pitch."""
    classes, lowest = 0, ONSET
    for v in range(draft.cells.shape[2] if t >= 0 else 0):
        pitch = draft.cells[p, t, v] & PITCH
        if pitch:
            classes, lowest = classes | 1 << pitch % 12, min(lowest, pitch)
    return classes, lowest


@leaf
def last_beat(here: np.record, t: int) -> int:
    """The latest step before t that began a beat."""
    return t - 1 - (here.position - 1) % here.beat


@leaf
def signed(value: int, limit: int) -> int:
    return min(max(value, -limit), limit) + limit + 1


@leaf
def duration(ticks: int) -> int:
    return _DURATIONS[min(ticks, 768)]


@leaf
def magnitude(value: float, limit: int) -> int:
    """0 for nothing, then one more for each doubling."""
    code = 0
    while value >= 1 and code < limit:
        code, value = code + 1, value / 2
    return code


@leaf
def share(part: float, whole: float) -> int:
    """How large a share is, with how much evidence."""
    return 1 + int(9.99 * (part / whole) ** 0.6) + (part > 0) + 11 * min(magnitude(whole, 10) // 2, 4) if whole else 0


@leaf
def strength_class(strength: int) -> int:
    """0 to 11."""
    return min(strength // 3, 8) + (strength > 32) + (strength > 40) + (strength > 48)


@leaf
def degree(pitch: int, key: int) -> int:
    return 1 + (pitch - key) % 12 + 12 * (key // 12)


@leaf
def put(out: np.ndarray, slot: int, codes: tuple) -> int:
    """Write codes from this slot on, and return the next."""
    for offset, code in enumerate(codes):
        out[slot + offset] = code
    return slot + len(codes)


@leaf
def keys_in_force(here: np.record, past: np.record) -> tuple[int, int]:
    """The home key and the local one: as given, or else as heard so far."""
    return here.key - 1 if here.key else past.keys[0], here.local_key - 1 if here.local_key else past.keys[1]


@leaf
def status(line: np.record, t: int) -> int:
    if line.step < t:
        return UNDECIDED
    return SILENT if line.pitch == 0 else STRUCK if line.since == t else HELD


@inner
def neighbours(draft: Draft, p: int, t: int, v: int) -> np.ndarray:
    """The voices in play around v, or -1. In a thick texture the last place on each side goes to the outer voice."""
    found, here = np.full(NEIGHBOURS, -1), draft.cues[t]
    for side, direction in enumerate((-1, 1)):
        place, u = 0, v + direction
        while 0 <= u < draft.cells.shape[2]:
            line = draft.lines[p, u]
            if line.pitch or (line.count and (t - line.since) * here.ticks <= 2 * QUARTER):
                found[3 * side + min(place, 2)] = u
                place += 1
            u += direction
    return found


@inner
def sonority(lines: np.ndarray, t: int, v: int) -> np.ndarray:
    """For each pitch class, a bit for each status in which other voices have it, and 8 if it is their lowest."""
    found, lowest = np.zeros(12, np.int64), ONSET
    for u in range(len(lines)):
        if u != v and lines[u].pitch:
            found[lines[u].pitch % 12] |= 1 << status(lines[u], t)
            lowest = min(lowest, lines[u].pitch)
    if lowest < lines[v].anchor:
        found[lowest % 12] |= 8
    return found


@leaf
def given_ahead(cues: np.ndarray, t: int, v: int) -> tuple[int, int]:
    """The next step at which the voice has a given note or rest, and that cell; (0, 0) if there is none near."""
    then = wide(cues[t].upcoming[v])
    return (then, wide(cues[then].cell[v])) if (then - t) * cues[t].ticks <= 12 * QUARTER else (0, 0)


@leaf
def guide_voice(draft: Draft, t: int, v: int) -> int:
    """The other voice whose given notes come soonest, such as the tune of a chorale; -1 if none do."""
    guide, soonest = -1, len(draft.cues)
    for u in range(draft.cells.shape[2]):
        then, cell = given_ahead(draft.cues, t, u)
        if u != v and cell and then < soonest:
            guide, soonest = u, then
    return guide
