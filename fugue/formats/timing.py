"""From the ticks of a MIDI file to written times. Exact files are left alone; loose ones are tidied."""

from math import gcd

import numpy as np

from fugue.errors import FugueError

TICKS = 240  # Per quarter, in tidied music.
WRITTEN_DIVISIONS = {*range(1, 17), 18, 20, 24, 28, 32}
PLAIN_DIVISIONS = (1, 2, 3, 4, 6, 8, 12, 16)
DIVISION_COSTS = {1: 0, 2: 0.5, 4: 1, 3: 3, 8: 4, 6: 5, 5: 9, 12: 8, 16: 9}  # Of a quarter.
LEAST_SPREAD = 0.012  # Of onsets around their written time, in quarters.
OVERLAP = 0.1  # A legato note may last so far into the next.

Spans = np.ndarray  # (notes, 2): start and end.


def is_exact(spans: Spans, ticks: int) -> bool:
    """Every onset lies on a division that musicians write, and every end on a plain one or on one that onsets use."""
    starts, ends = ({ticks // gcd(place, ticks) for place in set(times)} for times in (spans.T % ticks).tolist())
    written = starts <= WRITTEN_DIVISIONS
    return written and ends <= {*PLAIN_DIVISIONS, *starts} and bool((spans[:, 1] > spans[:, 0]).all())


def tidy(tracks: list[Spans]) -> list[Spans]:
    """Times in quarters become whole numbers of `TICKS`."""
    onsets = np.concatenate([track[:, 0] for track in tracks])
    lag = _lag(onsets)
    errors = np.minimum(_distance(onsets - lag, 4), _distance(onsets - lag, 3))
    spread = max(LEAST_SPREAD, 1.5 * float(np.median(errors)))
    return [_tidy_track(np.maximum(track - lag, 0), spread) for track in tracks]


def _distance(times: np.ndarray, division: int) -> np.ndarray:
    return np.abs(times - (times * division).round() / division)


def _lag(onsets: np.ndarray) -> float:
    """How late the onsets are as a whole. They must cluster on some division of the beat more than chance allows."""
    divisions = np.array([1, 2, 3, 4, 6, 8, 12])
    pulses = np.exp(2j * np.pi * divisions[:, None] * onsets).mean(1)
    if np.abs(pulses).max() < np.clip(2.2 / np.sqrt(len(onsets)), 0.3, 0.7):
        raise FugueError(
            "the file follows no beat, as if played without a click, so its bars mean nothing; "
            "record it to a metronome, or quantise it in a sequencer"
        )
    best = np.abs(pulses).argmax()
    lag = np.angle(pulses[best]) / (2 * np.pi * divisions[best])
    return float(lag) if 0.01 < abs(lag) < 0.1 and np.median(_distance(onsets, 12)) > 0.005 else 0.0


def _tidy_track(spans: Spans, spread: float) -> Spans:
    starts = _tidy_starts(spans, spread)
    return np.round(np.stack([starts, _tidy_ends(starts, spans, spread)], 1) * TICKS).astype(int)


def _tidy_starts(spans: Spans, spread: float) -> np.ndarray:
    """Divide each quarter in the simplest way that fits its onsets and keeps successive notes apart."""
    starts, ends = spans.T
    quarter = np.floor(starts + 0.03).astype(int)
    successive = (np.diff(starts) > 0.03) & (ends[:-1] - starts[1:] < np.diff(starts))
    divisions = np.array(list(DIVISION_COSTS))[:, None]
    snapped = (starts * divisions).round() / divisions
    misfits = ((snapped - starts) / spread) ** 2 / 2
    misfits[:, :-1] += 20 * (successive & (np.diff(snapped) == 0))
    costs = [np.bincount(quarter, row) + cost for row, cost in zip(misfits, DIVISION_COSTS.values(), strict=True)]
    return snapped[np.argmin(costs, 0)[quarter], np.arange(len(starts))]


def _tidy_ends(starts: np.ndarray, spans: Spans, spread: float) -> np.ndarray:
    """End each note at a nearby onset, beat or sixteenth, allowing for the player's habit of releasing early."""
    lengths = spans[:, 1] - spans[:, 0]
    onsets = np.append(np.unique(starts), np.inf)
    earliest = starts + np.maximum(0.01, lengths - np.minimum(lengths / 3, OVERLAP + spread))
    heard_next = np.append(starts, np.inf)[np.searchsorted(spans[:, 0], spans[:, 0] + earliest - starts)]
    earliest = np.where(heard_next > starts, np.minimum(earliest, heard_next), earliest)
    following = onsets[np.searchsorted(onsets, earliest)]
    meant = starts + lengths / np.clip(np.median(lengths / (following - starts)), 0.75, 1)
    after = np.searchsorted(onsets, np.maximum(meant, earliest))
    nearest = np.stack([np.maximum(onsets[np.maximum(after - 1, 0)], following), onsets[after]])
    onset = np.where(meant - nearest[0] <= nearest[1] - meant, *nearest)
    division = np.where(_distance(starts, 4) < 0.001, 4, np.where(_distance(starts, 8) < 0.001, 8, 12))
    on_grid = np.maximum(np.floor(meant * division + 0.6), np.floor(starts * division + 1.001)) / division
    onset = np.where(lengths < 0.2, following, onset)  # The notes of a trill never overlap.
    latest = meant + OVERLAP + spread
    return np.where(onset <= latest, onset, np.where(np.ceil(earliest) <= latest, np.ceil(earliest), on_grid))
