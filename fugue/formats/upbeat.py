"""Where are the barlines, in music that starts at time 0 whether or not it starts with an upbeat?

Each note of the first bar is weighed as the first downbeat, by what then falls on the strong beats.
"""

from dataclasses import replace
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
    odds = columns @ WEIGHTS
    if odds.max() < odds[0] + MARGIN:
        return score
    upbeat = upbeats[int(odds.argmax())]
    score = replace(score, pickup=upbeat, remarks=(*score.remarks, UPBEAT_GUESSED))
    return delayed(score, score.metres[0].bar - upbeat)


def evidence(score: Score, accents: np.ndarray | None = None) -> tuple[list[Fraction], np.ndarray]:
    """The upbeats that may be, in quarters and from 0 up, and for each a row of what speaks for it."""
    metre, notes = score.metres[0], list(score.notes)
    bar, beat = round(metre.bar * TICKS), round(metre.beat * TICKS)
    periods = np.array([[bar], [bar // 2 if bar % (2 * beat) == 0 else beat], [beat]])
    starts, lengths = np.rint(np.array(rough_times(notes)) * TICKS).astype(int)
    pitches, onsets = np.array([note.pitch for note in notes]), np.array(sorted(set(starts.tolist())))
    chord, early = onsets.searchsorted(starts), onsets[onsets < bar].tolist()
    upbeats = np.array([0, *(onset for onset in early if onset and onset % SIXTEENTH == 0)])
    bars = onsets[-1] / bar + 1
    share = periods / bar / bars * min(bars / 16, 1) ** 0.5  # It makes sums means, which count less in a short piece.

    gaps = np.log(np.concatenate([onsets[1:], [(starts + lengths).max() + 1]]) - onsets)
    held = np.bincount(chord, np.log(np.maximum(lengths, 1))) / np.bincount(chord)
    signs = _standard(np.array([gaps, gaps, held, _change_of_harmony(onsets, starts, lengths, pitches, beat)]))
    signs[0] = 1
    is_strong = (onsets[:, None] - upbeats) % periods[..., None] == 0  # By period, onset and upbeat.
    columns = list((signs @ is_strong * share[..., None]).reshape(-1, len(upbeats)))
    times, forces = (np.zeros((1, 2)) if accents is None else accents).T
    times, ranks = np.rint(4 * times).astype(int) * SIXTEENTH, np.searchsorted(sorted(set(forces.tolist())), forces)
    columns.append(np.bincount(times % bar, _standard(ranks), bar)[upbeats] * (share[0] * len(onsets) / len(times)))
    closes = min(max(gaps[-1] - median(gaps.tolist()), 0), 1)  # A long last note is likely to be on a strong beat.
    columns += list(is_strong[:, -1] * closes)
    columns += [upbeats == 0, upbeats == beat, upbeats % beat == 0, 2 * upbeats > bar, (upbeats > 0) & (upbeats < beat)]
    first = np.minimum(onsets.searchsorted(upbeats), len(onsets) - 1)
    columns += [(gaps[first] - gaps[np.maximum(first - 1, 0)]).clip(-1, 1), first / 4]
    tops = np.zeros(len(onsets), int)
    np.maximum.at(tops, chord, pitches)
    columns.append((tops[first] - tops[0] == 5) * (first == 1))  # Many a tune rises by a fourth to its downbeat.
    return [Fraction(upbeat, TICKS) for upbeat in upbeats.tolist()], np.array(columns).T


def _opens_alone(score: Score) -> bool:
    """One voice of several has the first bar to itself, as in a fugue, whose subject may well avoid the downbeat."""
    entries = sorted(voice[0].start if voice else score.end for voice in score.voices)
    return len(entries) > 1 and entries[1] >= score.metres[0].bar


def _change_of_harmony(
    onsets: np.ndarray, starts: np.ndarray, lengths: np.ndarray, pitches: np.ndarray, beat: int
) -> np.ndarray:
    """How unlike the pitch classes of the two beats before each onset are those of the two beats after it."""
    cells = np.array([starts, starts + lengths]) // SIXTEENTH * 12 + 12 + pitches % 12
    size = (cells[1].max() // 12 + 2) * 12
    changes = np.bincount(cells[0], minlength=size) - np.bincount(cells[1], minlength=size)
    heard = changes.reshape(-1, 12).cumsum(0).cumsum(0).astype(float)
    now, span = onsets // SIXTEENTH, max(2 * beat // SIXTEENTH, 1)
    before = heard[now] - heard[np.maximum(now - span, 0)]
    after = heard[np.minimum(now + span, len(heard) - 1)] - heard[now]
    alike = np.vecdot(before, after) / np.maximum(np.sqrt(np.vecdot(before, before) * np.vecdot(after, after)), 1)
    return np.where(now > 0, 1 - alike, 1 - alike.sum() / len(alike))


def _standard(values: np.ndarray) -> np.ndarray:
    """Along the last axis. NumPy's `mean` and `std` take longer to start than a short tune takes to read."""
    centred = values - values.sum(-1, keepdims=True) / values.shape[-1]
    return centred / (np.sqrt(np.vecdot(centred, centred) / values.shape[-1])[..., None] + 0.01)
