"""All that the search knows of a model."""

from typing import Protocol

import numpy as np

from fugue.grid import Grid
from fugue.models.bach.cues import Hints


class Decoder(Protocol):
    """A model that follows many versions of a piece, one turn at a time. At each step the bass chooses first.

    Scores have a first axis of opinions: what the model expects, and perhaps what it makes of the counterpoint alone.
    """

    def start(self, grid: Grid, given: np.ndarray, hints: Hints, music: np.ndarray, versions: int) -> None:
        """Make room for so many versions that all begin with `music`, which is cells (steps, voices)."""

    def advance(self, cells: np.ndarray, step: int, voice: int) -> None:
        """Hear each version's cells, (versions, steps, voices), up to this voice's turn at this step."""

    def score_actions(self) -> np.ndarray:
        """(opinions, versions, 3): the logits of holding, stopping and striking at that turn."""

    def score_pitches(self, versions: np.ndarray, pitches: np.ndarray) -> np.ndarray:
        """The logits of these pitches, of which there is a row for each of these versions."""

    def reorder(self, parents: np.ndarray, since: int) -> None:
        """Make each version a copy of its parent. A parent is its own, and all are alike before step `since`."""
