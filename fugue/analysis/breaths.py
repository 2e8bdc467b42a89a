"""Where a tune's phrases end: at its fermatas and rests, and where its words, long notes and bars agree."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from fugue.score import Note, Score

CERTAIN = 15.0
DOUBT = 4.5  # The evidence that a phrase's end needs.
SHORTEST, LONGEST = 5, 12  # Of an ordinary phrase, in notes of the tune's usual length.
REACH = 64  # Notes.


def phrase_ends(score: Score, line: Sequence[Note]) -> list[int]:
    """The indices of the notes that end a phrase, the last among them."""
    starts = np.array([float(note.start) for note in line] + [float(line[-1].end)])
    usual = float(np.median(np.diff(starts)))
    evidence, bar = _evidence(score, line, np.diff(starts) / max(usual, 1e-9)), float(score.metres[0].bar)
    unit = max(usual, min(float(score.metres[0].beat), 1))
    best, origins = np.zeros(len(starts)), np.zeros(len(starts), int)
    for stop in range(1, len(starts)):
        firsts = np.append(0, np.arange(max(stop - REACH, 1), stop))
        lengths = starts[stop] - starts[firsts]
        square = np.isin(lengths / bar, (2, 4)) + 0.5 * (lengths / bar == 3)
        totals = (
            best[firsts] + square * (lengths <= 1.5 * LONGEST * unit) - np.clip(SHORTEST - lengths / unit + 1, 0, 3)
        )
        totals -= 0.15 * np.clip(lengths / unit - LONGEST, 0, 14)
        best[stop], origins[stop] = totals.max() + evidence[stop - 1] - DOUBT, firsts[totals.argmax()]
    ends = [len(line)]
    while origins[ends[-1]]:
        ends.append(int(origins[ends[-1]]))
    return [stop - 1 for stop in reversed(ends)]


def _evidence(score: Score, line: Sequence[Note], spans: np.ndarray) -> np.ndarray:
    """For each note. `spans` reach to the next note, in notes of the usual length."""
    two_bars = 2 * score.metres[0].bar
    openings = line[0].start % two_bars, two_bars / 2 * bool(score.pickup)  # With the upbeat, and without.
    stands_out = spans > np.maximum(np.roll(spans, 1), np.roll(spans, -1))
    fills_two_bars = [sequel.start % two_bars in openings for sequel in line[1:]]
    by_step = np.isin(np.diff([note.pitch for note in line], prepend=0), (-2, -1, 1))
    found = 2 * np.log2(spans.clip(0.25)) + 0.5 * stands_out + 0.7 * np.append(fills_two_bars, 0) + 0.7 * by_step
    found += CERTAIN * (spans >= 5) + _in_words(line)
    for index, (note, sequel) in enumerate(pairwise(line)):
        beat, rest = score.bar_at(note.start).metre.beat, sequel.start - note.end
        found[index] += CERTAIN * (note.fermata or rest >= beat) + 1.5 * (2 * rest >= beat)
    paused = [note.fermata for note in line]
    return found - 2 * ~np.array(paused) * (sum(paused) * 2 * LONGEST > spans.sum())  # Then fermatas mark them all.


def _in_words(line: Sequence[Note]) -> np.ndarray:
    """A line of verse ends with a stop, and the next has a capital. No breath is taken within a word."""
    numbers = {syllable.verse for note in line for syllable in note.words}
    found, counts = np.zeros((2, len(line)))
    for verse in numbers:
        sung = [(index, each) for index, note in enumerate(line) for each in note.words if each.verse == verse]
        for (_, last), (index, following) in pairwise(sung):
            stops, capital = not last.text.rstrip("'\"’”")[-1:].isalpha(), following.text.lstrip("'\"‘“")[:1].isupper()
            found[index - 1] += 0 if last.hyphen else 2 + 3 * stops + 4 * capital
            counts[index - 1] += 1
    return found / counts.clip(1) - 4 * bool(numbers)
