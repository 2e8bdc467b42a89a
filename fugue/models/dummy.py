"""The control: it knows nothing, so whatever sounds good in its music comes from post-processing."""

import numpy as np

from fugue.models.base import Model, Report


class Dummy(Model):
    """Finds every note equally likely."""

    name = "dummy"
    label = "Dummy"

    def learn(self, pitch: np.ndarray, steps: np.ndarray, report: Report) -> None:
        pass

    def scores(self, pitch: np.ndarray, steps: np.ndarray) -> np.ndarray:
        return np.ones((len(steps), self.classes_.size), np.float32)

    def predict(self, pitch: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """All classes tie, so it guesses."""
        return self.classes_.likeliest(np.random.default_rng(0).random((len(steps), self.classes_.size)))
