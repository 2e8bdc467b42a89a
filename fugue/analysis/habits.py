"""The habits of a passage in a musician's words, and how far they range in Bach's own music."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fugue.analysis.cadences import find_cadences
from fugue.analysis.faults import next_moves, unresolved_dissonances
from fugue.analysis.harmony import find_harmony
from fugue.analysis.restatements import find_restatements
from fugue.grid import REST, Grid
from fugue.storage import ASSETS
from fugue.theory.chords import fits_chord
from fugue.theory.intervals import OCTAVE, is_dissonant, is_step, scale_steps
from fugue.theory.metre import PULSE

SHIPPED = ASSETS / "habits.json"
STRETCH = 120  # Pulses: the length of the passages of Bach's that set his range.
RANGE = (5, 50, 95)  # Percentiles.
FIGURE = 5  # Moves.
HYMN_LIKE = 0.55  # The share of voices that strike on a beat.


class Habit(NamedTuple):
    name: str
    unit: str
    meaning: str
    share: Callable[[Grid], float]


def habits_of(grid: Grid) -> list[float]:
    """In the order of HABITS, each in a hundred."""
    return [100 * float(habit.share(grid)) if len(grid) else 0 for habit in HABITS]


def is_hymn(grid: Grid) -> bool:
    """Three or more voices that begin together, hardly rest, and mostly move together on the beat."""
    beats = grid.pitch.any(axis=1) & (grid.position % grid.beat == 0)
    together = _mean(grid.onset[beats]) > HYMN_LIKE and grid.onset.sum() < 1.6 * grid.voices * beats.sum()
    return bool(
        grid.voices > 2
        and grid.pitch[beats][:2].all(axis=1).any()
        and _mean(grid.pitch[beats] == REST) < 0.04
        and together
    )


@cache
def bachs_ranges() -> dict[str, list[list[float]]]:
    """For "fugues" and "chorales": the low end, the middle and the high end of each habit."""
    return msgspec.json.decode(SHIPPED.read_bytes())


def measure_ranges(grids: Iterable[Grid]) -> list[list[float]]:
    """Over stretches of these pieces; a short piece counts whole."""
    found = []
    for grid in grids:
        length = STRETCH * int(grid.pulse[-1])
        found += [habits_of(grid[start : start + length]) for start in range(0, max(len(grid) - length, 0) + 1, length)]
    return np.percentile(found, RANGE, axis=0).T.round(1).tolist()


def _mean(flags: np.ndarray) -> float:
    return float(flags.mean()) if flags.size else 0.0


def _per_pulse(count: int, grid: Grid) -> float:
    return count / max((grid.stress >= PULSE).sum(), 1)


def _moves(grid: Grid) -> list[np.ndarray]:
    return [np.diff(grid.notes(voice)[2]) for voice in range(grid.voices)]


def _suspensions(grid: Grid) -> float:
    steps = 1 + np.flatnonzero(grid.stress[1:] >= PULSE)
    now, move, bass = grid.pitch[steps], next_moves(grid)[steps], grid.lowest[steps]
    held, sounding = now == grid.pitch[steps - 1], now != REST
    against = (
        is_dissonant(now[:, :, None] - now[:, None], now[:, None] == bass[:, None, None]) & (sounding & ~held)[:, None]
    )
    return _mean((held & sounding & is_step(move) & (move < 0) & against.any(axis=2)).any(axis=1))


def _chords(grid: Grid) -> float:
    beats = grid.pitch[grid.stress >= PULSE].astype(int)
    return _mean(fits_chord(np.bitwise_or.reduce((beats != REST) << beats % OCTAVE, axis=1)))


def _cadences(grid: Grid) -> float:
    return _per_pulse(len(find_cadences(grid, find_harmony(grid))), grid)


def _leaps(grid: Grid) -> float:
    return _mean(abs(np.concatenate(_moves(grid))) >= 5)


def _contrary_motion(grid: Grid) -> float:
    directions = np.sign(np.diff(grid.pitch, axis=0)) * (grid.pitch[1:] != REST) * (grid.pitch[:-1] != REST)
    upper, lower = np.triu_indices(grid.voices, 1)
    together = directions[:, upper] * directions[:, lower]
    return _mean(together[together != 0] < 0)


def _sequences(grid: Grid) -> float:
    found = (each for each in find_restatements(grid) if each.is_sequence(grid.bar[each.start]))
    return sum(each.stop - each.start for each in found) / len(grid)


def _imitation(grid: Grid) -> float:
    figures = []
    for starts, _, pitches in map(grid.notes, range(grid.voices)):
        moves = 256 * np.diff(starts) + scale_steps(np.diff(pitches))
        figures.append(list(map(bytes, sliding_window_view(moves, FIGURE).copy())) if len(moves) >= FIGURE else [])
    others = [set().union(*figures[:voice], *figures[voice + 1 :]) for voice in range(grid.voices)]
    return _mean(np.array([figure in theirs for mine, theirs in zip(figures, others, strict=True) for figure in mine]))


HABITS = (
    Habit("Suspensions", "in 100 beats", "A note is held into a dissonance, and falls by step.", _suspensions),
    Habit("Plain chords", "of 100 beats", "The notes on the beat belong to one triad or seventh.", _chords),
    Habit(
        "Loose dissonances",
        "in 100 beats",
        "Neither note of a second or a seventh moves on by step.",
        lambda grid: _per_pulse(len(unresolved_dissonances(grid)), grid),
    ),
    Habit("Cadences", "in 100 beats", "The bass closes from the dominant, on a strong beat.", _cadences),
    Habit("Leaps", "of 100 moves", "A voice moves by a fourth or more.", _leaps),
    Habit("Contrary motion", "of 100 moves", "Two voices that move together go opposite ways.", _contrary_motion),
    Habit("Sequences", "of 100 beats", "The last bar or two are said again, higher or lower.", _sequences),
    Habit("Imitation", "of 100 figures", "Another voice has the same six notes, at any pitch.", _imitation),
)
