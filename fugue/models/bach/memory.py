"""The motif memory: where has the piece already played what this voice is playing, and what came next?

Notes are compared as figures (scale steps moved, and time since the last onset), upright and inverted, in every voice.
A match survives one altered note, as in a tonal answer.
"""

import numpy as np

from fugue.compiled import leaf, wide
from fugue.models.bach.cues import ONSET, PITCH
from fugue.models.bach.draft import ENTRY, HOLD, LEVEL, MATCHES, MOVES, STOP, STRIKE, Draft

STRENGTH, VOICE, INDEX, DELAY, SIGN = range(5)  # The columns of a match; an unused one has no strength.
LOST = 3  # What a match foresees once the voice has left it.
SPAN = 14  # Notes compared.
BRIEF = 7  # The most that a match of one note can earn, with its place in the bar.
UTMOST = 3 * SPAN + 9  # The same for any match, other than with a voice's opening.
REACH = 1200  # Notes of each voice searched, which keeps the cost of a note flat in a long piece.


@leaf
def refresh(draft: Draft, p: int, t: int) -> None:
    """Look up the notes that any voice has struck since the last call."""
    for v in range(draft.cells.shape[2]):
        line = draft.lines[p, v]
        if draft.cues[t].memory and line.recalled != line.count:
            line.recalled = line.count
            _recall(draft, p, v)


@leaf
def _recall(draft: Draft, p: int, v: int) -> None:
    line, mine, cues = draft.lines[p, v], draft.notes[p, v], draft.cues
    last, now = line.count - 1, cues[mine[line.count - 1].start]
    line.matches.fill(0)
    line.next_moves.fill(0)
    line.next_lengths.fill(0)
    company = _companions_delay(draft.lines[p], v)
    for sign in (1, -1):
        a, b, c = _figure(mine, last, sign), _figure(mine, last - 1, sign), _figure(mine, last - 2, sign)
        for u in range(draft.cells.shape[2]):
            theirs, count = draft.notes[p, u], draft.lines[p, u].count
            for j in range(count - (u == v) - 1, max(count - REACH, 0) - 1, -1):  # The near make the far hopeless.
                alike = theirs[j].figure == a
                if not alike and (j < 2 or (theirs[j - 1].figure != b) | (theirs[j - 2].figure != c)):
                    continue
                delay, then = mine[last].start - theirs[j].start, cues[theirs[j].start]
                if delay < 0:
                    continue
                if delay > 16 * now.bar and _is_ostinato(line.matches, now.bar):
                    break
                nearness = 4 * (delay == company) + 2 * (delay <= 2 * now.bar) + (delay <= 8 * now.bar) - 4 * (sign < 0)
                brief = j > 1 and theirs[j - 1].figure != b and theirs[j - 2].figure != c and a != ENTRY
                most = (BRIEF if brief else UTMOST + 3 * (j < SPAN)) + nearness
                hopeless = (most, -delay) <= (line.matches[MATCHES - 1, STRENGTH], -line.matches[MATCHES - 1, DELAY])
                if hopeless and sign < 0:
                    continue
                on_beat = then.position % then.beat == now.position % now.beat
                if alike and sign > 0 and j + 1 < count:
                    _count_sequel(line, theirs[j], theirs[j + 1], on_beat, j > 0 and theirs[j - 1].figure == b)
                if not hopeless:
                    place = 2 * on_beat + (then.position == now.position)
                    _keep(line.matches, _likeness(mine, last, theirs, j, sign) + place + nearness, u, j, delay, sign)


@leaf
def _is_ostinato(matches: np.ndarray, bar: int) -> bool:
    """Even the weakest match is whole and near. The distant past would only say the same again."""
    return matches[MATCHES - 1, STRENGTH] >= UTMOST and matches[MATCHES - 1, DELAY] <= 8 * bar


@leaf
def _figure(notes: np.ndarray, index: int, sign: int) -> int:
    if index < 0:
        return ENTRY - 1
    figure = wide(notes[index].figure)
    return figure if sign > 0 or figure == ENTRY else figure - 2 * (figure % MOVES - LEVEL)


@leaf
def _likeness(mine: np.ndarray, i: int, theirs: np.ndarray, j: int, sign: int) -> int:
    """Three points a note in common, less beyond an altered one; more for the same semitones, or a voice's opening."""
    points, worth = 0, 3
    for back in range(min(SPAN, i + 1, j + 1)):
        figure = _figure(mine, i - back, sign)
        if figure != theirs[j - back].figure:
            if worth < 3:
                break
            worth = 2
        elif figure == ENTRY:
            return points + worth + 3 * (j == back)
        else:
            leap = mine[i - back].pitch - mine[i - back - 1].pitch
            points += worth + (back < 6 and sign * leap == theirs[j - back].pitch - theirs[j - back - 1].pitch)
    return points


@leaf
def _count_sequel(line: np.record, note: np.record, sequel: np.record, on_beat: bool, longer: bool) -> None:
    if sequel.figure != ENTRY:
        line.next_moves[0, sequel.figure % MOVES] += 1
        line.next_moves[1, sequel.figure % MOVES] += longer
    line.next_lengths[min(note.length, 64)] += on_beat


@leaf
def _keep(matches: np.ndarray, strength: int, voice: int, index: int, delay: int, sign: int) -> None:
    """Insert a match, strongest first, and the nearer first among equals."""
    place = MATCHES
    while place and (strength, -delay) > (matches[place - 1, STRENGTH], -matches[place - 1, DELAY]):
        place -= 1
        if place + 1 < MATCHES:
            for column in range(5):
                matches[place + 1, column] = matches[place, column]
    if place < MATCHES:
        for column, value in enumerate((strength, voice, index, delay, sign)):
            matches[place, column] = value


@leaf
def _companions_delay(lines: np.ndarray, v: int) -> int:
    """How far back the other voices are quoting from: a countersubject is to be found there."""
    delay, strongest = -1, 14
    for u in range(len(lines)):
        if u != v and lines[u].matches[0, STRENGTH] > strongest:
            delay, strongest = lines[u].matches[0, DELAY], lines[u].matches[0, STRENGTH]
    return delay


@leaf
def foresee(draft: Draft, p: int, t: int, match: np.ndarray) -> tuple[int, int, bool]:
    """The action that a match expects at step t, the interval to its next note, and whether it has such a note."""
    u, index, then = match[VOICE], match[INDEX], t - match[DELAY]
    if match[STRENGTH] <= 0:
        return LOST, 0, False
    goes_on = index + 1 < draft.lines[p, u].count
    leap = match[SIGN] * (draft.notes[p, u, index + 1].pitch - draft.notes[p, u, index].pitch) if goes_on else 0
    if then > draft.lines[p, u].step or (goes_on and draft.notes[p, u, index + 1].start < then):
        return LOST, leap, goes_on
    cell = draft.cells[p, then, u]
    return STRIKE if cell >= ONSET else STOP if cell == 0 else HOLD, leap, goes_on


@leaf
def echo(draft: Draft, p: int, t: int) -> tuple[int, int, int]:
    """The strongest upright quotation in any voice: its strength, the step it has reached, and its transposition."""
    strength, then, shift = 0, 0, 0
    for v in range(draft.cells.shape[2]):
        line = draft.lines[p, v]
        match = line.matches[0]
        stronger = match[STRENGTH] > strength and match[SIGN] > 0 and match[DELAY] > 0
        if stronger and foresee(draft, p, min(t, line.step), match)[0] != LOST:
            strength, then = match[STRENGTH], t - match[DELAY]
            shift = line.anchor - draft.notes[p, match[VOICE], match[INDEX]].pitch
    return strength, then, shift


@leaf
def copy_length(draft: Draft, p: int, t: int, then: int, shift: int) -> int:
    """For how many steps before t, up to two bars, all voices have repeated what came before `then`."""
    limit = min(then, 2 * draft.cues[t].bar)
    for back in range(limit):
        for v in range(draft.cells.shape[2]):
            pitch, source = draft.cells[p, t - 1 - back, v] & PITCH, draft.cells[p, then - 1 - back, v] & PITCH
            if (pitch - source - shift) % 12 if pitch and source else pitch != source:
                return back
    return limit
