"""The multilayer perceptron: one shared sigmoid layer, and a softmax head for each voice.

It minimises the heads' cross-entropies plus β² times the squared weights, with Adam, and stops early when its accuracy
on a tenth of the training steps, set aside, no longer improves.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fugue.models.base import Report, WindowModel, setting
from fugue.models.encoding import FEATURES

SET_ASIDE = 0.1
CLOSING_EPOCHS = 4  # After stopping, it learns from the steps set aside as well.
FEWEST_UPDATES = 300  # An epoch of a short piece is too brief to judge progress by.


@dataclass(eq=False)
class Mlp(WindowModel):
    """A small neural network that sees the latest steps: by default, two bars."""

    name = "mlp"
    label = "Multilayer perceptron"
    power = 0.5

    window: int = setting("Window", 31, 1, 400, "How many steps it looks back.")
    latest: float = setting("Latest step", 0.2, 0.1, 4, "Its weight; at 1, copying it crowds out the rest.", log=True)
    hidden: int = setting("Hidden units", 410, 4, 1024, "More units can learn more, and take longer.")
    batch: int = setting("Batch size", 32, 16, 512, "How many steps it sees between corrections.")
    beta: float = setting("Regularisation β", 8e-3, 1e-8, 0.1, "Higher values keep the weights small.", log=True)
    rate: float = setting("Learning rate", 0.007, 1e-7, 0.1, "The size of each correction.", log=True)
    epochs: int = setting("Most epochs", 100, 1, 100, "How often it may go through the piece.")
    patience: int = setting("Patience", 3, 1, 20, "It stops after so many epochs without progress.")
    seed: int = setting("Seed", 0, 0, 9999, "Chooses the first weights and the order of the steps.")

    def learn(self, pitch: np.ndarray, steps: np.ndarray, report: Report) -> None:
        rng = np.random.default_rng(self.seed)
        windows, targets = self.windows(pitch), self.classes_.targets(pitch)
        aside, training = np.split(rng.permutation(steps), [int(SET_ASIDE * len(steps))])
        aside = aside if len(aside) else training
        self.scale_ = np.ones(windows.shape[1], np.float32)
        self.scale_[-self.classes_.voices * FEATURES :] = self.latest
        layers = _glorot(windows.shape[1], self.hidden, rng), _glorot(self.hidden, self.classes_.size, rng)
        optimisers = [_Adam(layer, self.rate) for layer in layers]
        curve: list[tuple[float, float, float]] = []
        for epoch in range(self.epochs):
            loss = self._epoch(optimisers, windows, targets, rng.permutation(training))
            scores = self.read(windows[aside])
            accuracy = (self.classes_.likeliest(scores) == pitch[aside]).mean()
            curve.append((loss, _cross_entropy(scores, targets[aside]), accuracy))
            if epoch - np.argmax(np.array(curve)[:, 2]) >= self.patience and optimisers[0].steps >= FEWEST_UPDATES:
                break
            report(max((epoch + 1) / self.epochs, 1 - 0.9 ** (epoch + 1)))
        for _ in range(CLOSING_EPOCHS):
            self._epoch(optimisers, windows, targets, rng.permutation(steps))
        self.curve_ = np.array(curve)  # (epochs, 3): training loss; loss and accuracy on the steps set aside.

    def _epoch(self, optimisers: list[_Adam], windows: np.ndarray, targets: np.ndarray, steps: np.ndarray) -> float:
        """Leaves the model with the mean of the weights along the way, which is steadier than the last of them."""
        self.hidden_, self.heads_ = (optimiser.weights for optimiser in optimisers)
        losses, sums = [], [np.zeros_like(self.hidden_), np.zeros_like(self.heads_)]
        for batch in np.array_split(steps, -(-len(steps) // self.batch)):
            loss, gradients = self.gradients(windows[batch], targets[batch])
            losses.append(loss)
            for optimiser, gradient, total in zip(optimisers, gradients, sums, strict=True):
                optimiser.descend(gradient)
                total += optimiser.weights
        self.hidden_, self.heads_ = (total / len(losses) for total in sums)
        return float(np.mean(losses))

    def read(self, windows: np.ndarray) -> np.ndarray:
        return self._forward(windows * self.scale_)[1]

    def gradients(self, windows: np.ndarray, targets: np.ndarray) -> tuple[float, list[np.ndarray]]:
        """The cross-entropy, and the gradient of the whole loss for each layer."""
        inputs = windows * self.scale_
        active, outputs = self._forward(inputs)
        error = (outputs - targets) / len(windows)
        earlier = error @ self.heads_[:-1].T * active * (1 - active)
        gradients = [self._gradient(self.hidden_, inputs, earlier), self._gradient(self.heads_, active, error)]
        return _cross_entropy(outputs, targets), gradients

    def _gradient(self, layer: np.ndarray, inputs: np.ndarray, error: np.ndarray) -> np.ndarray:
        gradient = np.column_stack([inputs, np.ones(len(inputs), inputs.dtype)]).T @ error
        gradient[:-1] += 2 * self.beta**2 * layer[:-1]
        return gradient

    def _forward(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        active = 0.5 + 0.5 * np.tanh(0.5 * (inputs @ self.hidden_[:-1] + self.hidden_[-1]))  # The sigmoid.
        logits = active @ self.heads_[:-1] + self.heads_[-1]
        return active, self.classes_.normalise(np.exp(logits.clip(-30, 60)))


def _glorot(inputs: int, outputs: int, rng: np.random.Generator) -> np.ndarray:
    """A layer's first weights. Its last row is the bias."""
    weights = rng.uniform(-1, 1, (inputs, outputs)) * np.sqrt(6 / (inputs + outputs))
    return np.pad(weights, ((0, 1), (0, 0))).astype(np.float32)


def _cross_entropy(outputs: np.ndarray, targets: np.ndarray) -> float:
    """In nats for each voice and step."""
    return float(-np.log(outputs[targets > 0] + 1e-30).mean())


class _Adam:
    """Kingma and Ba's optimiser, in place. The moments are kept unscaled, which saves passes over memory."""

    def __init__(self, weights: np.ndarray, rate: float) -> None:
        self.weights, self.rate, self.steps = weights, rate, 0
        self.mean, self.square = np.zeros_like(weights), np.zeros_like(weights)

    def descend(self, gradient: np.ndarray) -> None:
        """The gradient is spent."""
        self.steps += 1
        self.mean *= 0.9
        self.mean += gradient
        self.square *= 0.999
        self.square += np.square(gradient, out=gradient)
        mean_scale, root_scale = 0.1 / (1 - 0.9**self.steps), (0.001 / (1 - 0.999**self.steps)) ** 0.5
        step = np.sqrt(self.square, out=gradient)
        step += 1e-8 / root_scale
        np.divide(self.mean, step, out=step)
        step *= self.rate * mean_scale / root_scale
        self.weights -= step
