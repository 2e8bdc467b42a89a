"""Ridge regression on a window: W = (UᵀU + β²I)⁻¹ UᵀY, with a bias that is not penalised."""

from dataclasses import dataclass

import numpy as np

from fugue.models.base import CHUNK, Report, WindowModel, setting


@dataclass(eq=False)
class Ridge(WindowModel):
    """A weighted sum of the last two dozen bars."""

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
            gram = window_gram(diagonal_sums(self.classes_.inputs(pitch)), self.window)[np.ix_(steps, steps)]
            report(0.3)
            dual, bias = solve_dual(gram, targets, self.beta)
            report(0.8)
            weights = np.zeros((targets.shape[1], windows.shape[1]))
            for first in range(0, len(steps), CHUNK):
                weights += dual[first : first + CHUNK].T @ windows[steps[first : first + CHUNK]]
        self.weights_, self.bias_ = np.ascontiguousarray(weights, np.float32), bias.astype(np.float32)

    def read(self, windows: np.ndarray) -> np.ndarray:
        return windows @ self.weights_.T + self.bias_


def solve(inputs: np.ndarray, targets: np.ndarray, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """Weights (outputs, features) and bias."""
    mean = inputs.mean(axis=0, dtype=float)
    centred = inputs - mean
    weights = penalised(centred.T @ centred, centred.T @ targets, beta).T
    return weights, targets.mean(axis=0, dtype=float) - weights @ mean


def solve_dual(gram: np.ndarray, targets: np.ndarray, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """The same for inputs U known only by their Gram matrix, which is spent. The weights are dualᵀU."""
    means, usual = gram.mean(axis=0), targets.mean(axis=0, dtype=float)
    gram -= means
    gram -= (means - means.mean())[:, None]
    dual = penalised(gram, targets - usual, beta)
    dual -= dual.mean(axis=0)
    return dual, usual - means @ dual


def penalised(matrix: np.ndarray, right: np.ndarray, beta: float) -> np.ndarray:
    """(matrix + β²I)⁻¹ right, in place. A penalty too small to outweigh rounding is raised until it does."""
    from scipy.linalg import cho_factor, cho_solve

    matrix[np.diag_indices_from(matrix)] += max(beta**2, 1e-14 * matrix.trace())
    return cho_solve(cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False), right, check_finite=False)


def diagonal_sums(inputs: np.ndarray) -> np.ndarray:
    """(steps, steps): entry i, j is the sum over k ≥ 1 of inputs[i - k] · inputs[j - k]."""
    earlier = np.pad(inputs[:-1].astype(float), ((1, 0), (0, 0)))
    sums = earlier @ earlier.T.copy()
    for step in range(1, len(sums)):
        sums[step, 1:] += sums[step - 1, :-1]
    return sums


def window_gram(sums: np.ndarray, window: int) -> np.ndarray:
    """Turn `diagonal_sums` into the Gram matrix of all windows, in place, without ever building a window."""
    for step in range(len(sums) - 1, window - 1, -1):
        sums[step, window:] -= sums[step - window, :-window]
    return sums
