"""The paper's side experiment: one voice as notes instead of steps, with length as a second class to predict.

Ridge regression reads a window of the latest notes and rests, each as its pitch encoding and a one-hot length.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fugue.errors import FugueError
from fugue.grid import REST, Grid
from fugue.lab.evaluation import Split, evaluation_folds
from fugue.models.encoding import Classes
from fugue.models.ridge import solve
from fugue.models.threads import one_thread
from fugue.score import Note, Score

FEWEST_NOTES = 12
LONGEST = 4  # Quarter notes. A longer note or rest is cut to this.


def notes_of(grid: Grid, voice: int) -> np.ndarray:
    """(notes, 2): the pitch and the length in steps of each note or rest."""
    pitch = grid.pitch[:, voice]
    starts = np.flatnonzero(grid.onset[:, voice] | (np.diff(pitch, prepend=REST) != 0))
    if len(starts) < FEWEST_NOTES:
        raise FugueError(f"this voice has too few notes to learn from: it needs {FEWEST_NOTES}")
    return np.column_stack([pitch[starts], np.diff(starts, append=len(pitch)).clip(max=LONGEST // grid.step)])


@dataclass
class NoteModel:
    window: int = 8  # Notes.
    beta: float = 3.0

    def fit(self, notes: np.ndarray, learned: np.ndarray | None = None) -> Self:
        learned = np.arange(1, len(notes)) if learned is None else learned
        self.pitches_, self.lengths_ = Classes.of(notes[:, :1]), np.unique(notes[:, 1])
        targets = np.hstack([self.pitches_.targets(notes[:, :1]), notes[:, 1:] == self.lengths_])
        with one_thread():
            self.weights_, self.bias_ = solve(self._windows(notes)[learned], targets[learned], self.beta)
        return self

    def predict(self, notes: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """(len(wanted), 2): the likeliest pitch and length."""
        pitches, lengths = self._scores(self._windows(notes)[wanted])
        return np.column_stack([self.pitches_.likeliest(pitches), self.lengths_[lengths.argmax(axis=1)]])

    def go_on(self, notes: np.ndarray, steps: int, seed: int, power: float = 2.0) -> np.ndarray:
        """New notes that last at least so many steps, drawn with the paper's power rule and no steering."""
        rng, given = np.random.default_rng(seed), len(notes)
        while notes[given:, 1].sum() < steps:
            scores = self._scores(self._windows(notes[-self.window :])[-1])
            odds = (each.clip(0) ** power for each in scores)
            classes = zip((self.pitches_.pitches, self.lengths_), odds, strict=True)
            notes = np.vstack([notes, [rng.choice(values, p=mass / mass.sum()) for values, mass in classes]])
        return notes[given:]

    def _windows(self, notes: np.ndarray) -> np.ndarray:
        inputs = np.hstack([self.pitches_.inputs(notes[:, :1]), notes[:, 1:] == self.lengths_])
        padded = np.pad(inputs, ((self.window, 0), (0, 0)))
        return sliding_window_view(padded, self.window, axis=0).reshape(len(notes) + 1, -1)

    def _scores(self, windows: np.ndarray) -> list[np.ndarray]:
        return np.split(windows @ self.weights_.T + self.bias_, [self.pitches_.size], axis=-1)


def accuracies(model: NoteModel, notes: np.ndarray, split: Split) -> dict[str, Any]:
    """For pitch and for length: the model's accuracy, and that of repeating the note before."""
    every = evaluation_folds(len(notes), split)
    tested = np.concatenate([testing for _, testing in every])
    predicted = np.vstack([replace(model).fit(notes, training).predict(notes, testing) for training, testing in every])
    right, repeated = ((guess == notes[tested]).mean(axis=0).tolist() for guess in (predicted, notes[tested - 1]))
    names = "pitch_accuracy", "length_accuracy", "pitch_repeat_accuracy", "length_repeat_accuracy"
    return {"split": split, **dict(zip(names, right + repeated, strict=True))}


def melody(model: NoteModel, piece: Score, grid: Grid, voice: int, bars: int, seed: int) -> Score:
    """So many new bars for that voice alone."""
    notes, steps = notes_of(grid, voice), bars * int(grid.bar[-1])
    pitches, lengths = replace(model).fit(notes).go_on(notes, steps, seed).T
    ends = lengths.cumsum()
    spans = zip((ends - lengths).tolist(), ends.clip(max=steps).tolist(), pitches.tolist(), strict=True)
    line = tuple(Note(at * grid.step, (end - at) * grid.step, pitch, new=True) for at, end, pitch in spans if pitch)
    return Score(
        (line,), piece.key, (piece.metres[-1]._replace(start=Fraction(0)),), piece.tempos[:1], title=piece.title
    )
