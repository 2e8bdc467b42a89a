"""The five ways of looking at music. Each gives a chart, a table of steering weights and a slider.

A viewpoint turns a grid into events, each with a step and a whole-number value. The value is the event's bin, and the
last bin also takes everything larger. Histograms are comparable when counted `like` the same grid, whose step and
last metre set the bins.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from fugue.grid import REST, Grid
from fugue.score import LETTERS_BY_FIFTHS
from fugue.theory.keys import PROFILES, key_number

LONGEST_NOTE = 8  # Quarter notes.
WIDEST_LEAP = 24  # Semitones.
WIDEST_GAP = 48

CONSONANCE = np.array([0.7, 0.05, 0.1, 1, 1, 0.5, 0.15, 0.9, 1, 1, 0.12, 0.05])

Events = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Viewpoint:
    name: str
    title: str
    axis: str
    slider: str  # Its field in the settings.
    find: Callable[[Grid], list[Events]]
    labels: Callable[[Grid], list[str]]  # One for each bin.
    metrical: bool = False  # Only bars of one length can be compared.

    def events(self, grid: Grid, like: Grid) -> Events:
        """The step and the bin of each event."""
        steps, values = np.concatenate([np.empty((2, 0), int), *map(np.stack, self.find(grid))], axis=1)
        kept = grid.bar[steps] == like.bar[-1] if self.metrical else slice(None)
        return steps[kept], np.minimum(values[kept], len(self.labels(like)) - 1)

    def count(self, grid: Grid, like: Grid | None = None) -> np.ndarray:
        like = grid if like is None else like
        return np.bincount(self.events(grid, like)[1], minlength=len(self.labels(like)))


def _lengths(grid: Grid) -> list[Events]:
    return [grid.notes(voice)[:2] for voice in range(grid.voices)]


def _positions(grid: Grid) -> list[Events]:
    steps = np.nonzero(grid.onset)[0]
    return [(steps, grid.position[steps])]


def _pitch_classes(grid: Grid) -> list[Events]:
    return [(np.nonzero(grid.onset)[0], grid.pitch[grid.onset] % 12)]


def _leaps(grid: Grid) -> list[Events]:
    voices = map(grid.notes, range(grid.voices))
    return [(starts[1:], abs(np.diff(pitches))) for starts, _, pitches in voices]


def _gaps(grid: Grid) -> list[Events]:
    """Every pair of sounding voices, at every step."""
    events = []
    for upper, lower in combinations(grid.pitch.T, 2):
        steps = np.flatnonzero((upper != REST) & (lower != REST))
        events.append((steps, abs(upper[steps] - lower[steps])))
    return events


def _up_to(last: int) -> list[str]:
    return [*map(str, range(last)), f"{last}+"]


def _note_names(grid: Grid) -> list[str]:
    """From C, spelt as is usual in the grid's key."""
    flattest = grid.key.sharps - (2 if grid.key.minor else 3)
    names = {}
    for fifths in range(flattest, flattest + 12):
        alter, letter = divmod(fifths + 1, 7)
        names[7 * fifths % 12] = LETTERS_BY_FIFTHS[letter] + "♯" * alter + "♭" * -alter
    return [names[pitch_class] for pitch_class in range(12)]


LENGTH = Viewpoint(
    "length", "Note length", "steps", "length_bias", _lengths, lambda grid: _up_to(LONGEST_NOTE // grid.step)
)
POSITION = Viewpoint(
    "position",
    "Position in the bar",
    "step of the bar",
    "position",
    _positions,
    lambda grid: [str(step + 1) for step in range(grid.bar[-1])],
    metrical=True,
)
PITCH_CLASS = Viewpoint("pitch_class", "Pitch class", "note", "pitch_class", _pitch_classes, _note_names)
MELODIC = Viewpoint("melodic", "Melodic interval", "semitones", "melody", _leaps, lambda _: _up_to(WIDEST_LEAP))
HARMONIC = Viewpoint("harmonic", "Interval between voices", "semitones", "harmony", _gaps, lambda _: _up_to(WIDEST_GAP))

VIEWPOINTS = (LENGTH, POSITION, PITCH_CLASS, MELODIC, HARMONIC)


def histograms(grid: Grid, like: Grid | None = None) -> dict[str, np.ndarray]:
    """The counts of every viewpoint, by name."""
    return {viewpoint.name: viewpoint.count(grid, like) for viewpoint in VIEWPOINTS}


def shares(counts: np.ndarray) -> np.ndarray:
    """Scale the last axis to a sum of 1; an empty histogram stays empty."""
    total = counts.sum(axis=-1, keepdims=True)
    return counts / np.where(total > 0, total, 1)


def hazards(lengths: np.ndarray) -> np.ndarray:
    """From a histogram of lengths: the chance that a note which has lasted so long ends there."""
    lasting = lengths[::-1].cumsum()[::-1]
    return lengths / np.where(lasting > 0, lasting, 1)


def habits(piece: Grid) -> dict[str, np.ndarray]:
    """What tonal music does in general, for each viewpoint, as weights up to 1."""
    bar, beat = int(piece.bar[-1]), int(piece.beat[-1])
    part = beat // 3 if beat % 3 == 0 and beat * piece.step != 1 else max(beat // 2, 1)  # The beat's first division.
    steps, leaps, gaps = np.arange(bar), np.arange(WIDEST_LEAP + 1), np.arange(WIDEST_GAP + 1)
    profile = PROFILES[key_number(piece.key)]
    length = np.zeros(len(LENGTH.labels(piece)))
    length[np.minimum([part, beat, 2 * beat], len(length) - 1)] = 1, 1, 0.3
    return {
        "length": length,
        "position": np.select([steps == 0, steps % beat == 0, steps % part == 0], [1, 0.6, 0.1], 0.01),
        "pitch_class": np.exp(profile - profile.max()),
        "melodic": np.select([leaps == 0, leaps <= 2, leaps <= 5, np.isin(leaps, (7, 12))], [0.1, 1, 0.1, 0.04], 0.005),
        "harmonic": CONSONANCE[gaps % 12] * np.exp(-(((gaps - 8) / 16) ** 2)),
    }
