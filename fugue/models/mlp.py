"""The multilayer perceptron: one shared sigmoid layer, and a softmax head for each voice.

It minimises the heads' cross-entropies plus β² times the squared weights, with Adam, and stops early when its accuracy
on a tenth of the training steps, set aside, no longer improves.
"""

from dataclasses import dataclass

import numpy as np

from fugue.models.base import Report, WindowModel, setting

SET_ASIDE = 0.1


@dataclass(eq=False)
class Mlp(WindowModel):
    """A small neural network that sees the last two bars."""

    name = "mlp"
    label = "Multilayer perceptron"
    power = 0.5

    window: int = setting("Window", 31, 1, 400, "How many steps it looks back.")
    hidden: int = setting("Hidden units", 410, 4, 1024, "More units can learn more, and take longer.")
    batch: int = setting("Batch size", 32, 16, 512, "How many steps it sees between corrections.")
    beta: float = setting("Regularisation β", 1e-3, 1e-8, 0.1, "Higher values keep the weights small.", log=True)
    rate: float = setting("Learning rate", 3e-3, 1e-7, 0.1, "The size of each correction.", log=True)
    epochs: int = setting("Most epochs", 100, 1, 100, "How often it may go through the piece.")
    patience: int = setting("Patience", 3, 1, 20, "It stops after so many epochs without progress.")
    seed: int = setting("Seed", 0, 0, 9999, "Chooses the first weights and the order of the steps.")

    def learn(self, pitch: np.ndarray, steps: np.ndarray, report: Report) -> None:
        rng = np.random.default_rng(self.seed)
        windows, targets = self.windows(pitch), self.classes_.targets(pitch)
        aside, training = np.split(rng.permutation(steps), [int(SET_ASIDE * len(steps))])
        aside = aside if len(aside) else training
        self.hidden_ = _glorot(windows.shape[1], self.hidden, rng)
        self.heads_ = _glorot(self.hidden, self.classes_.size, rng)
        optimisers = _Adam(self.hidden_, self.rate), _Adam(self.heads_, self.rate)
        curve: list[tuple[float, float, float]] = []
        for epoch in range(self.epochs):
            losses = []
            for batch in np.array_split(rng.permutation(training), -(-len(training) // self.batch)):
                loss, gradients = self.gradients(windows[batch], targets[batch])
                losses.append(loss)
                for optimiser, gradient in zip(optimisers, gradients, strict=True):
                    optimiser.descend(gradient)
            scores = self.read(windows[aside])
            accuracy = (self.classes_.likeliest(scores) == pitch[aside]).mean()
            curve.append((float(np.mean(losses)), _cross_entropy(scores, targets[aside]), accuracy))
            since_best = epoch - np.argmax(np.array(curve)[:, 2])
            if not since_best:
                best = self.hidden_.copy(), self.heads_.copy()
            elif since_best >= self.patience:
                break
            report(max((epoch + 1) / self.epochs, 1 - 0.93 ** (epoch + 1)))
        self.hidden_, self.heads_ = best
        self.curve_ = np.array(curve)  # (epochs, 3): training loss; loss and accuracy on the steps set aside.

    def read(self, windows: np.ndarray) -> np.ndarray:
        return self._forward(windows)[1]

    def gradients(self, windows: np.ndarray, targets: np.ndarray) -> tuple[float, list[np.ndarray]]:
        """The cross-entropy, and the gradient of the whole loss for each layer."""
        active, outputs = self._forward(windows)
        error = (outputs - targets) / len(windows)
        earlier = error @ self.heads_[:-1].T * active * (1 - active)
        gradients = [self._gradient(self.hidden_, windows, earlier), self._gradient(self.heads_, active, error)]
        return _cross_entropy(outputs, targets), gradients

    def _gradient(self, layer: np.ndarray, inputs: np.ndarray, error: np.ndarray) -> np.ndarray:
        gradient = np.column_stack([inputs, np.ones(len(inputs), inputs.dtype)]).T @ error
        gradient[:-1] += 2 * self.beta**2 * layer[:-1]
        return gradient

    def _forward(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        active = 0.5 + 0.5 * np.tanh(0.5 * (windows @ self.hidden_[:-1] + self.hidden_[-1]))  # The sigmoid.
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
