"""Ridge regression on a window: W = (UᵀU + β²I)⁻¹ UᵀY, with a bias that is not penalised.

With more inputs than steps it solves the dual problem. Windows overlap, so their Gram matrix is a sum along the
diagonals of the single steps' Gram matrix, and costs the same for any window.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from fugue.models.base import CHUNK, Report, WindowModel, setting
from fugue.models.encoding import Classes

BLOCK = 48


@dataclass(eq=False)
class Ridge(WindowModel):
    """A weighted sum of the latest steps: by default, some two dozen bars."""

    name = "ridge"
    label = "Ridge regression"
    power = 2.0

    window: int = setting("Window", 378, 1, 400, "How many steps it looks back.")
    beta: float = setting("Regularisation β", 2.6, 1e-5, 1e3, "Higher values keep the weights small.", log=True)

    def learn(self, pitch: np.ndarray, steps: np.ndarray, report: Report) -> None:
        windows, targets = self.windows(pitch), self.classes_.targets(pitch[steps])
        if windows.shape[1] <= len(steps):
            weights, bias = solve(windows[steps], targets, self.beta)
        else:
            gram = _block(window_gram(self.classes_.inputs(pitch), self.window), steps, steps, in_place=True)
            report(0.3)
            dual, bias = solve_dual(gram, targets, self.beta)
            report(0.8)
            weights = np.zeros((targets.shape[1], windows.shape[1]))
            for first in range(0, len(steps), CHUNK):
                weights += dual[first : first + CHUNK].T @ windows[steps[first : first + CHUNK]]
        self.weights_, self.bias_ = np.ascontiguousarray(weights, np.float32), bias.astype(np.float32)

    def read(self, windows: np.ndarray) -> np.ndarray:
        return windows @ self.weights_.T + self.bias_

    def follow(self, pitch: np.ndarray, start: int) -> Iterator[np.ndarray]:
        """Being linear, it can weigh what is known for a block of steps at once, and add each new step's part later."""
        block, first = min(BLOCK, self.window), max(start - self.window, 0)
        inputs = np.pad(self.classes_.inputs(pitch[first:start]), ((self.window, len(pitch) - start + block), (0, 0)))
        windows, width = self.slide(inputs), inputs.shape[1]
        latest = np.ascontiguousarray(self.weights_[:, -block * width :].T)
        for begun in count(start - first, block):
            for step, known in enumerate(self.read(np.ascontiguousarray(windows[begun : begun + block])), begun):
                fresh = inputs[self.window + begun : self.window + step].ravel()
                yield known + fresh @ latest[len(latest) - len(fresh) :]
                inputs[self.window + step] = self.classes_.inputs(pitch[first + step])

    def predict_folds(
        self, pitch: np.ndarray, folds: Sequence[tuple[np.ndarray, np.ndarray]], report: Report
    ) -> list[np.ndarray]:
        """What fitting on each fold's first steps would predict for its second, with the work shared between folds."""
        self.classes_ = Classes.of(pitch)
        windows, targets = self.windows(pitch)[:-1], self.classes_.targets(pitch)
        narrow = windows.shape[1] <= 0.8 * max(len(training) for training, _ in folds)
        scorer = (
            _by_moments(windows, targets) if narrow else _by_gram(self.classes_.inputs(pitch), targets, self.window)
        )
        predictions = []
        for done, (training, testing) in enumerate(folds):
            report(done / len(folds))
            predictions.append(self.classes_.likeliest(scorer(training, testing, self.beta)))
        return predictions


Scorer = Callable[[np.ndarray, np.ndarray, float], np.ndarray]  # From steps to learn, steps to score, and β.


def _by_gram(inputs: np.ndarray, targets: np.ndarray, window: int) -> Scorer:
    gram = window_gram(inputs, window)

    def scores(training: np.ndarray, testing: np.ndarray, beta: float) -> np.ndarray:
        dual, bias = solve_dual(_block(gram, training, training), targets[training], beta)
        return _block(gram, testing, training) @ dual + bias

    return scores


def _by_moments(windows: np.ndarray, targets: np.ndarray) -> Scorer:
    """The moments of a fold are those of all steps, less those of the few that it leaves out."""
    inputs = windows - windows.mean(axis=0, dtype=float)
    square, cross = inputs.T @ inputs, inputs.T @ targets

    def scores(training: np.ndarray, testing: np.ndarray, beta: float) -> np.ndarray:
        others = np.setdiff1d(np.arange(len(inputs)), training)
        out, steps, usual = inputs[others], len(training), targets[training].mean(axis=0, dtype=float)
        mean = -out.sum(axis=0) / steps
        out = np.vstack([out, steps**0.5 * mean])  # The last row centres the fold.
        right = cross - out.T @ np.vstack([targets[others], steps**0.5 * usual])
        matrix = out.T @ out
        return (inputs[testing] - mean) @ _penalised(np.subtract(square, matrix, out=matrix), right, beta) + usual

    return scores


def solve(inputs: np.ndarray, targets: np.ndarray, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """Weights (outputs, features) and bias."""
    mean = inputs.mean(axis=0, dtype=float)
    centred = inputs - mean
    weights = _penalised(centred.T @ centred, centred.T @ targets, beta).T
    return weights, targets.mean(axis=0, dtype=float) - weights @ mean


def solve_dual(gram: np.ndarray, targets: np.ndarray, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """The same for inputs U known only by their Gram matrix, which is spent. The weights are dualᵀU."""
    means, usual = gram.mean(axis=0), targets.mean(axis=0, dtype=float)
    shifts = means - means.mean() - gram.trace() / len(gram) ** 2  # Centring leaves a null direction; this fills it.
    for row, shift in zip(gram, shifts, strict=True):
        row -= means + shift
    dual = _penalised(gram, targets - usual, beta)
    return dual, usual - means @ dual


def window_gram(inputs: np.ndarray, window: int) -> np.ndarray:
    """(steps, steps): entry i, j is the sum over k from 1 to `window` of inputs[i - k] · inputs[j - k]."""
    padded = np.pad(inputs.astype(float), ((window + 1, 0), (0, 0)))
    entering, leaving = padded[window:-1], padded[: -window - 1]
    gram = np.hstack([entering, leaving]) @ np.hstack([entering, -leaving]).T
    for step in range(1, len(gram)):
        gram[step, 1:] += gram[step - 1, :-1]
    return gram


def _block(matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray, *, in_place: bool = False) -> np.ndarray:
    """matrix[np.ix_(rows, columns)] for sorted rows, several times as fast."""
    size = len(rows) * len(columns)
    block = (matrix.ravel()[:size] if in_place else np.empty(size)).reshape(len(rows), len(columns))
    for row, source in zip(block, rows, strict=True):
        matrix[source].take(columns, out=row, mode="clip")
    return block


def _penalised(matrix: np.ndarray, right: np.ndarray, beta: float) -> np.ndarray:
    """(matrix + β²I)⁻¹ right, in place. The penalty is never so small that rounding outweighs it."""
    from scipy.linalg import cho_factor, cho_solve

    matrix[np.diag_indices_from(matrix)] += max(beta**2, 1e-14 * matrix.trace())
    return cho_solve(cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False), right, check_finite=False)
