"""What goes into the paper's models, and what comes out.

In goes a point for each voice: height, a place on the chroma circle, a place on the circle of fifths, and a flag for
rests. Out comes a score for each class: a voice's classes are a rest, then every semitone of its range.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fugue.grid import REST

FEATURES = 6
NARROWEST, WIDEST = 12, 48  # Semitones in a voice's range.
_TOP, _BOTTOM = 69, 50  # The middles of the outer voices, where a piece does not show them.


def encode(pitch: np.ndarray, middle: float | np.ndarray) -> np.ndarray:
    """(..., 6): the paper's equations 2 to 8, with height counted from the middle of the voice's range."""
    chroma, fifths = 2 * np.pi * (pitch % 12) / 12, 2 * np.pi * (7 * pitch % 12) / 12
    point = np.stack([(pitch - middle) / 6, np.cos(chroma), np.sin(chroma), np.cos(fifths), np.sin(fifths)], axis=-1)
    rests = (pitch == REST)[..., None]
    return np.concatenate([np.where(rests, 0, point), rests], axis=-1)


@dataclass(frozen=True, eq=False)
class Classes:
    """The columns of a model's output, voice after voice."""

    low: np.ndarray  # (voices,)
    high: np.ndarray

    @classmethod
    def of(cls, pitch: np.ndarray) -> Classes:
        """The ranges that the voices of `pitch` (steps, voices) use, within bounds."""
        middles = np.linspace(_TOP, _BOTTOM, pitch.shape[1]).astype(int)
        low, high = np.array([_range(*each) for each in zip(pitch.T, middles, strict=True)]).T
        return cls(low, high)

    @cached_property
    def edges(self) -> np.ndarray:
        """(voices + 1,): the column at which each voice starts, with its rest; then the number of columns."""
        return np.append(0, np.cumsum(self.high - self.low + 2))

    @cached_property
    def pitches(self) -> np.ndarray:
        """The pitch that each column stands for."""
        return np.concatenate([[REST, *range(low, high + 1)] for low, high in zip(self.low, self.high, strict=True)])

    @cached_property
    def points(self) -> np.ndarray:
        """(voices, 128, 6): the encoding of every pitch."""
        return np.array([encode(np.arange(128), middle) for middle in (self.low + self.high) / 2], np.float32)

    @property
    def voices(self) -> int:
        return len(self.low)

    @property
    def size(self) -> int:
        return int(self.edges[-1])

    def inputs(self, pitch: np.ndarray) -> np.ndarray:
        """(..., voices * 6) for pitches of shape (..., voices)."""
        return self.points[np.arange(self.voices), pitch].reshape(*pitch.shape[:-1], self.voices * FEATURES)

    def columns(self, pitch: np.ndarray) -> np.ndarray:
        """The column of each pitch in (..., voices). A pitch out of range counts as the nearest one in it."""
        return self.edges[:-1] + np.where(pitch == REST, 0, pitch.clip(self.low, self.high) - self.low + 1)

    def targets(self, pitch: np.ndarray) -> np.ndarray:
        """(steps, size): one-hot for each voice."""
        hot = np.zeros((len(pitch), self.size), np.float32)
        np.put_along_axis(hot, self.columns(pitch), 1, axis=1)
        return hot

    def likeliest(self, scores: np.ndarray) -> np.ndarray:
        """(steps, voices): the pitch that scores highest."""
        best = [voice.argmax(axis=1) for voice in np.split(scores, self.edges[1:-1], axis=1)]
        return self.pitches[self.edges[:-1] + np.stack(best, axis=1)]

    def probabilities(self, scores: np.ndarray, power: float = 1.0) -> np.ndarray:
        """The paper's rule: negative scores become 0, and the rest are raised to a power and scaled to a sum of 1."""
        return self.normalise(scores.clip(0).astype(float) ** power + 1e-30)

    def normalise(self, weights: np.ndarray) -> np.ndarray:
        """Scale (steps, size) so that each voice sums to 1."""
        return weights / np.add.reduceat(weights, self.edges[:-1], axis=1).repeat(np.diff(self.edges), axis=1)


def _range(voice: np.ndarray, middle: int) -> tuple[int, int]:
    heard = voice[voice != REST]
    if not len(heard):
        return middle - 9, middle + 9
    low, high = int(heard.min()), int(heard.max())
    if high - low > WIDEST:
        low = min(max(int(np.median(heard)) - WIDEST // 2, low), high - WIDEST)
        return low, low + WIDEST
    missing = max(NARROWEST - (high - low), 0)
    low = min(max(low - missing // 2, 1), 127 - NARROWEST) if missing else low
    return low, max(high, low + NARROWEST)
