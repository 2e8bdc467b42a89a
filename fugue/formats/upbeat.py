"""Where are the barlines, in music that starts at time 0 whether or not it starts with an upbeat?

Each note of the first bar is weighed as the first downbeat, by what then falls on the strong beats.
"""

from dataclasses import replace
from fractions import Fraction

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
    periods = bar, bar // 2 if bar % (2 * beat) == 0 else beat, beat
    starts, lengths = (np.round(np.array(times) * TICKS).astype(int) for times in rough_times(notes))
    onsets, chord = np.unique(starts, return_inverse=True)
    upbeats = np.union1d([0], onsets[(onsets < bar) & (onsets % SIXTEENTH == 0)])
    bars = onsets[-1] / bar + 1

    def on_strong_beats(period: int, times: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The mean of the values that fall there. It counts for less in a short piece."""
        return (
            np.bincount(times % period, values, period)[upbeats % period]
            * period
            / bar
            / bars
            * min(bars / 16, 1) ** 0.5
        )

    gaps = np.log(np.diff(onsets, append=(starts + lengths).max() + 1))
    held = np.bincount(chord, np.log(np.maximum(lengths, 1))) / np.bincount(chord)
    change = _change_of_harmony(onsets, starts, lengths, np.array([note.pitch for note in notes]), beat)
    signs = np.ones(len(onsets)), _standard(gaps), _standard(held), _standard(change)
    columns = [on_strong_beats(period, onsets, values) for period in periods for values in signs]
    times, forces = (np.zeros((1, 2)) if accents is None else accents).T
    times, ranks = np.round(4 * times).astype(int) * SIXTEENTH, np.unique(forces, return_inverse=True)[1]
    columns.append(on_strong_beats(bar, times, _standard(ranks)) * len(onsets) / len(times))
    closes = np.clip(gaps[-1] - np.median(gaps), 0, 1)  # A last note that is long is likely to be on a strong beat.
    columns += [((onsets[-1] - upbeats) % period == 0) * closes for period in periods]
    columns += [upbeats == 0, upbeats == beat, upbeats % beat == 0, 2 * upbeats > bar, (upbeats > 0) & (upbeats < beat)]
    first = np.searchsorted(onsets, upbeats).clip(max=len(onsets) - 1)
    columns += [(gaps[first] - gaps[np.maximum(first - 1, 0)]).clip(-1, 1), first / 4]
    pitches = np.zeros(len(onsets), int)
    np.maximum.at(pitches, chord, [note.pitch for note in notes])
    columns.append((pitches[first] - pitches[0] == 5) * (first == 1))  # Many a tune rises by a fourth to its downbeat.
    return [Fraction(upbeat, TICKS) for upbeat in upbeats.tolist()], np.stack(columns, 1)


def _opens_alone(score: Score) -> bool:
    """One voice of several has the first bar to itself, as in a fugue, whose subject may well avoid the downbeat."""
    entries = sorted(voice[0].start if voice else score.end for voice in score.voices)
    return len(entries) > 1 and entries[1] >= score.metres[0].bar


def _change_of_harmony(
    onsets: np.ndarray, starts: np.ndarray, lengths: np.ndarray, pitches: np.ndarray, beat: int
) -> np.ndarray:
    """How unlike the pitch classes of the two beats before each onset are those of the two beats after it."""
    changes = np.zeros(((starts + lengths).max() // SIXTEENTH + 2, 12))
    np.add.at(changes, (starts // SIXTEENTH, pitches % 12), 1)
    np.add.at(changes, ((starts + lengths) // SIXTEENTH, pitches % 12), -1)
    heard = np.vstack([np.zeros(12), changes.cumsum(0).cumsum(0)])
    now, span = onsets // SIXTEENTH, max(2 * beat // SIXTEENTH, 1)
    before = heard[now] - heard[np.maximum(now - span, 0)]
    after = heard[np.minimum(now + span, len(heard) - 1)] - heard[now]
    alike = (before * after).sum(1) / np.maximum(np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1), 1)
    return np.where(now > 0, 1 - alike, 1 - alike.mean())


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() + 0.01)
