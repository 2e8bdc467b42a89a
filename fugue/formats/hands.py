"""On two staves for one player, an inner voice moves to the staff where it is easier to read."""

from bisect import bisect_right
from collections.abc import Sequence

from fugue.formats.staves import BASS, Part
from fugue.score import Bar, Score, rough_times

LOWEST_IN_TREBLE, HIGHEST_IN_BASS = 57, 64  # With two ledger lines.
# Costs, where a note counts 1 for each semitone beyond those.
CROWDED, MOVE, AWAY = 14, 7, 1


def splits(score: Score, part: Part, bars: Sequence[Bar]) -> list[int]:
    """For each bar, the first voice on the lower staff. No voice moves during a note."""
    upper, lower = part.staves
    voices, usual = (*upper.voices, *lower.voices), len(upper.voices)
    choices = [split for split in (usual, usual - 1, usual + 1) if 0 < split < len(voices)]
    if lower.clef != BASS or len(choices) < 2:
        return [usual] * len(bars)
    pitches, tied = zip(*(_by_bar(score, voice, bars) for voice in voices), strict=True)
    totals, steps = dict.fromkeys(choices, 0.0), []
    for bar in range(len(bars)):
        arrivals = {
            split: min(
                (total + MOVE * (before != split), before)
                for before, total in totals.items()
                if not any(own[bar] for own in tied[min(before, split) : max(before, split)])
            )
            for split in choices
        }
        heard = [own[bar] for own in pitches]
        totals = {split: arrivals[split][0] + _cost(heard, split) + AWAY * (split != usual) for split in choices}
        steps.append(arrivals)
    path = [min(choices, key=totals.__getitem__)]
    for arrivals in steps[:0:-1]:
        path.append(arrivals[path[-1]][1])
    return path[::-1]


def _by_bar(score: Score, voice: int, bars: Sequence[Bar]) -> tuple[list[list[int]], list[bool]]:
    """The pitches in each bar, and whether a note is held into it."""
    lines = [float(bar.start) for bar in bars] + [float(bars[-1].end)]
    pitches: list[list[int]] = [[] for _ in bars]
    tied, notes = [False] * len(bars), score.voices[voice]
    for note, start, length in zip(notes, *rough_times(notes), strict=True):
        first, stop = bisect_right(lines, start + 1e-6) - 1, bisect_right(lines, start + length - 1e-6)
        for bar in range(max(first, 0), min(stop, len(bars))):
            pitches[bar].append(note.pitch)
            tied[bar] |= bar > first
    return pitches, tied


def _cost(heard: list[list[int]], split: int) -> float:
    above, below = heard[:split], heard[split:]
    ledgers = sum(max(LOWEST_IN_TREBLE - pitch, 0) for own in above for pitch in own)
    ledgers += sum(max(pitch - HIGHEST_IN_BASS, 0) for own in below for pitch in own)
    return ledgers + CROWDED * sum(max(sum(map(bool, staff)) - 2, 0) for staff in (above, below))
