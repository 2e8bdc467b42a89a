"""Where are the barlines, in music that starts at time 0 whether or not it starts with an upbeat?

Each note of the first bar is weighed as the first downbeat, by what then falls on the strong beats.
"""

from bisect import bisect_left
from fractions import Fraction
from statistics import median

import numpy as np

from fugue.formats.excerpt import delayed
from fugue.score import Score, rough_times

UPBEAT_GUESSED = "The upbeat is a guess from the rhythm."
TICKS, SIXTEENTH = 48, 12  # To a quarter note, and to a sixteenth.
MARGIN = 1.0  # In nats, by which an upbeat must be likelier than none: a wrong one does more harm than a missed one.
# The log-odds for each column of `evidence`, from scripts/fit_upbeat.py.
WEIGHTS = np.concatenate(
    [
        [8.0, -2.8, 4.0, 1.0],  # On the downbeat: a note, a long wait, a long note, a change of harmony.
        [4.7, 2.6, 1.1, 3.2],  # On either half of the bar.
        [2.3, -0.4, -0.2, -1.7],  # On any beat.
        [3.5, 0.4, 2.6, -0.5],  # Accents on the downbeat; the last note on the three kinds of beat.
        [0.0, 1.8, -1.8, 0.3, -0.1],  # The upbeat's own length.
        [1.2, -6.0, 0.9],  # How it leads to the downbeat.
    ]
)


def with_estimated_upbeat(score: Score, accents: np.ndarray | None = None) -> Score:
    """`accents` has a row for each note: its start, and how hard it is played."""
    if _opens_alone(score):
        return score
    upbeats, columns = evidence(score, accents)
    odds = (columns @ WEIGHTS).tolist()
    if max(odds) < odds[0] + MARGIN:
        return score
    upbeat = upbeats[odds.index(max(odds))]
    return delayed(score, score.metres[0].bar - upbeat, pickup=upbeat, remarks=(*score.remarks, UPBEAT_GUESSED))


def evidence(score: Score, accents: np.ndarray | None = None) -> tuple[list[Fraction], np.ndarray]:
    """The upbeats that may be, in quarters and from 0 up, and for each a row of what speaks for it."""
    metre, notes = score.metres[0], list(score.notes)
    bar, beat = (TICKS * span.numerator // span.denominator for span in (metre.bar, metre.beat))
    periods = np.array([bar, bar // 2 if bar % (2 * beat) == 0 else beat, beat])[:, None, None]
    starts, lengths = ticks = (np.array(rough_times(notes)) * TICKS).round().astype(int)
    times, spans = sorted(set(starts.tolist())), ticks.cumsum(0)
    end = int(spans.max())
    pitches, onsets = np.array([note.pitch for note in notes]), np.array([*times, end + 1])
    gaps, onsets = np.log(onsets[1:] - onsets[:-1]), onsets[:-1]
    chord, early = onsets.searchsorted(starts), enumerate(times[: bisect_left(times, bar)])
    firsts = {0: 0} | {onset: index for index, onset in early if onset % SIXTEENTH == 0}  # Of bar 1, by upbeat.
    upbeats, bars = np.array(list(firsts)), times[-1] / bar + 1
    share = min(bars / 16, 1) ** 0.5 / bars  # It makes sums means, which count less in a short piece.

    held = np.bincount(chord, np.log(np.maximum(lengths, 1))) / np.bincount(chord)
    signs = _standard(np.array([gaps, gaps, held, _change_of_harmony(onsets, spans, pitches, beat, end)]))
    signs[0] = 1
    is_strong = (onsets[:, None] - upbeats) % periods == 0  # By period, onset and upbeat.
    on_beats = (signs @ is_strong * (periods * (share / bar))).reshape(-1, len(upbeats))
    loud = np.zeros(len(upbeats)) if accents is None else _loudness(accents, bar)[upbeats] * (share * len(times))
    waits = gaps.tolist()
    closes = min(max(waits[-1] - median(waits), 0), 1)  # A long last note is likely to be on a strong beat.
    tops = np.zeros(len(times) + 1, int)
    np.maximum.at(tops, chord, pitches)
    rises = int(tops[1] - tops[0]) == 5  # Many a tune rises by a fourth to its downbeat.
    own = [
        (*_shape(upbeat, bar, beat), min(max(waits[at] - waits[max(at - 1, 0)], -1), 1), at / 4, rises and at == 1)
        for upbeat, at in firsts.items()
    ]
    columns = np.concatenate([on_beats, loud[None], is_strong[:, -1] * closes, np.array(own, float).T])
    return [Fraction(upbeat, TICKS) for upbeat in firsts], columns.T


def _shape(upbeat: int, bar: int, beat: int) -> tuple[bool, ...]:
    return upbeat == 0, upbeat == beat, upbeat % beat == 0, 2 * upbeat > bar, 0 < upbeat < beat


def _loudness(accents: np.ndarray, bar: int) -> np.ndarray:
    """For each tick of the bar, by how much the notes there are played harder than others."""
    times, forces = accents.T
    places, levels = (4 * times).round().astype(int) * SIXTEENTH % bar, sorted(set(forces.tolist()))
    return np.bincount(places, _standard(np.asarray(np.searchsorted(levels, forces))), bar) / len(places)


def _opens_alone(score: Score) -> bool:
    """One voice of several has the first bar to itself, as in a fugue, whose subject may well avoid the downbeat."""
    entries = (voice[0].start if voice else score.end for voice in score.voices)
    return len(score.voices) > 1 and sorted(entries)[1] >= score.metres[0].bar


def _change_of_harmony(onsets: np.ndarray, times: np.ndarray, pitches: np.ndarray, beat: int, end: int) -> np.ndarray:
    """How unlike the pitch classes of the two beats before each onset are those of the two beats after it.

    `times` has the notes' starts and their ends.
    """
    span = max(2 * beat // SIXTEENTH, 1)
    now, size = onsets // SIXTEENTH, 12 * (end // SIXTEENTH + 2 * span + 2)
    struck, ended = (np.bincount(cells, None, size) for cells in (times // SIXTEENTH + span + 1) * 12 + pitches % 12)
    heard = (struck - ended).reshape(-1, 12).cumsum(0).cumsum(0)  # Until each sixteenth, from two beats before 0.
    spans = heard[span:] - heard[:-span]
    squares, products = np.vecdot(spans, spans), np.vecdot(spans[:-span], spans[span:])
    alike = (products / np.sqrt(np.maximum(squares[:-span] * squares[span:], 1)))[now]
    return 1 - np.where(now, alike, alike.sum() / len(alike))


def _standard(values: np.ndarray) -> np.ndarray:
    """Along the last axis. NumPy's `mean` and `std` take longer to start than a short tune takes to read."""
    centred = values - values.sum(-1, keepdims=True) / values.shape[-1]
    return centred / (np.sqrt(np.vecdot(centred, centred) / values.shape[-1])[..., None] + 0.01)
