"""The leaky echo state network: x(n+1) = (1 - α) x(n) + α tanh(Wⁱⁿ u(n+1) + W x(n) + Wᶠᵇ y(n) + b).

The reservoir is random and sparse. Only the readout is learned, by ridge regression. What is fed back, y(n), is the
one-hot class of the step that really came.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from fugue.models.base import Model, Report, quietly, setting
from fugue.models.encoding import FEATURES
from fugue.models.ridge import solve

RUN_UP = 256  # So many steps, and the washout if longer, set the reservoir going before it composes.


@dataclass(eq=False)
class Esn(Model):
    """A pool of random neurons in which the music echoes, with a learned readout."""

    name = "esn"
    label = "Echo state network"
    power = 2.0

    units: int = setting("Units", 2000, 20, 3000, "The size of the reservoir.")
    connections: int = setting("Connections", 20, 1, 200, "How many units each one listens to.")
    input_scale: float = setting("Input scaling", 0.3, 0.01, 10, "How hard the music drives it.", log=True)
    bias_scale: float = setting("Bias scaling", 0.9, 0, 3, "Pushes the units away from their linear range.")
    radius: float = setting("Spectral radius", 1.0, 0, 2, "How long echoes last; well above 1 they never die.")
    leak: float = setting("Leaking rate α", 0.1, 0.01, 1, "How quickly each unit follows the music.", log=True)
    feedback_scale: float = setting("Feedback scaling", 0.0, 0, 3, "How strongly its own notes are fed back.")
    beta: float = setting("Regularisation β", 10.0, 1e-3, 1e3, "The paper measures at 10, composes at 1.", log=True)
    washout: int = setting("Washout", 140, 0, 1000, "Steps ignored while it forgets its start; at most a quarter.")
    seed: int = setting("Seed", 0, 0, 9999, "Chooses the reservoir.")

    def learn(self, pitch: np.ndarray, steps: np.ndarray, report: Report) -> None:
        self._wire(np.random.default_rng(self.seed))
        steps = steps[min(np.searchsorted(steps, self.washout), len(steps) // 4) :]
        states = self.states(pitch[: steps[-1]], report=lambda share: report(0.4 * share))[steps]
        weights, bias = solve(states, self.classes_.targets(pitch[steps]), self.beta)
        self.readout_, self.bias_ = np.ascontiguousarray(weights, np.float32), bias.astype(np.float32)

    def scores(self, pitch: np.ndarray, steps: np.ndarray) -> np.ndarray:
        return (self.states(pitch[: steps[-1]]) @ self.readout_.T)[steps] + self.bias_

    def follow(self, pitch: np.ndarray, start: int) -> Iterator[np.ndarray]:
        first = max(start - max(RUN_UP, self.washout), 0)
        return (self.readout_ @ state + self.bias_ for state in islice(self._run(pitch[first:]), start - first, None))

    def states(self, pitch: np.ndarray, start: np.ndarray | None = None, report: Report = quietly) -> np.ndarray:
        """(steps + 1, units): the reservoir before each step, and after the last."""
        states = np.empty((len(pitch) + 1, self.units), np.float32)
        for step, state in enumerate(self._run(pitch, start)):
            states[step] = state
            if step % 256 == 0:
                report(step / len(states))
        return states

    def _run(self, pitch: np.ndarray, start: np.ndarray | None = None) -> Iterator[np.ndarray]:
        """Yields one array, over and over, and reads each step of `pitch` only after yielding the state before it."""
        from fugue.models.reservoir import echo, leak

        state = np.zeros(self.units, np.float32) if start is None else start.astype(np.float32)
        heard, aim = b"", np.empty_like(state)
        yield state
        for chord in pitch:
            if chord.tobytes() != heard:
                heard, drive = chord.tobytes(), self._drive(chord)
            echo(self.sources_, self.strengths_, state, drive, aim)
            leak(state, np.tanh(aim, out=aim), float(self.leak))
            yield state

    def _drive(self, chord: np.ndarray) -> np.ndarray:
        drive = self.classes_.inputs(chord) @ self.input_ + self.offset_
        return drive + self.feedback_[self.classes_.columns(chord)].sum(axis=0) if self.feedback_scale else drive

    def _wire(self, rng: np.random.Generator) -> None:
        from fugue.models.reservoir import spectral_radius

        def uniform(*shape: int) -> np.ndarray:
            return rng.random(shape, np.float32) - 0.5

        heard = min(self.connections, self.units)
        self.sources_ = np.array([rng.choice(self.units, heard, replace=False) for _ in range(self.units)], np.uint16)
        strengths = uniform(self.units, heard)
        self.strengths_ = strengths * (self.radius / spectral_radius(self.sources_, strengths))
        self.input_ = self.input_scale * uniform(self.classes_.voices * FEATURES, self.units)
        self.offset_ = self.bias_scale * uniform(self.units)
        self.feedback_ = self.feedback_scale * uniform(self.classes_.size, self.units)
