"""The interface of a model that learns one piece. It follows scikit-learn's conventions without importing it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from itertools import count
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fugue.errors import FugueError
from fugue.models.encoding import Classes
from fugue.models.threads import one_thread

MAX_STEPS = 4096  # A model learns from so many of a piece's latest steps, which bounds time and memory.
CHUNK = 256  # Windows held in memory at once.

Report = Callable[[float], None]  # Told the share done. It stops the work by raising.


def quietly(share: float) -> None:
    """The report that nobody reads."""


def part(report: Report, index: int, parts: int) -> Report:
    """The report for one of several equal parts of a job."""
    return lambda share: report((index + share) / parts)


class Hyperparameter(NamedTuple):
    label: str
    default: float  # An int means that only whole numbers will do.
    low: float
    high: float
    help: str
    log: bool = False  # Whether ratios matter, not differences.


def setting(label: str, default: float, low: float, high: float, help: str, *, log: bool = False) -> Any:
    """Declare a field of a model as a hyperparameter, which the Lab then offers."""
    return field(default=default, metadata={"about": Hyperparameter(label, default, low, high, help, log)})


@dataclass(eq=False)
class Model:
    """Predicts each voice's next pitch from the steps before. A subclass writes `learn` and `scores`.

    `pitch` is always an array (steps, voices) of MIDI numbers, with 0 for a rest, and `steps` a sorted array of
    indices into it. What is learned goes in attributes that end in an underscore.
    """

    name: ClassVar[str]
    label: ClassVar[str]
    power: ClassVar[float] = 1.0  # The exponent p that suits its scores.

    def learn(self, pitch: np.ndarray, steps: np.ndarray, report: Report) -> None:
        """Learn to predict `pitch[steps]`. `self.classes_` is ready."""
        raise NotImplementedError

    def scores(self, pitch: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """(len(steps), classes_.size): how likely each class is, judging by earlier steps alone. Below 0 means 0."""
        raise NotImplementedError

    def follow(self, pitch: np.ndarray, start: int) -> Iterator[np.ndarray]:
        """The scores of each step from `start` on, while the caller writes the steps into `pitch`."""
        return (self.scores(pitch, np.array([step]))[0] for step in count(start))

    def fit(self, pitch: np.ndarray, steps: np.ndarray | None = None, report: Report = quietly) -> Self:
        for name, about in self.hyperparameters().items():
            value = getattr(self, name)
            if not about.low <= value <= about.high:
                raise FugueError(f"{self.name}'s {name} must be from {about.low:g} to {about.high:g}, not {value:g}")
        self.classes_ = Classes.of(pitch)
        with one_thread():
            self.learn(pitch, np.arange(1, len(pitch)) if steps is None else steps, report)
        return self

    def predict(self, pitch: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """(len(steps), voices): the likeliest pitches."""
        return self.classes_.likeliest(self.scores(pitch, steps))

    def score(self, pitch: np.ndarray, steps: np.ndarray) -> float:
        """Accuracy: the share of voice-steps predicted right."""
        return float((self.predict(pitch, steps) == pitch[steps]).mean())

    @classmethod
    def hyperparameters(cls) -> dict[str, Hyperparameter]:
        return {each.name: each.metadata["about"] for each in fields(cls) if "about" in each.metadata}

    def get_params(self, deep: bool = True) -> dict[str, float]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def set_params(self, **values: float) -> Self:
        known = self.hyperparameters()
        for name, value in values.items():
            if name not in known:
                raise FugueError(f"{self.name} has no setting {name!r}; it has {', '.join(known) or 'none'}")
            whole = isinstance(known[name].default, int)
            if whole and not float(value).is_integer():
                raise FugueError(f"{self.name}'s {name} must be a whole number, not {value:g}")
            setattr(self, name, int(value) if whole else float(value))
        return self


class WindowModel(Model):
    """A model that sees the latest steps, laid end to end. Before the piece begins there are zeros."""

    window: int

    def read(self, windows: np.ndarray) -> np.ndarray:
        """The scores for (n, window * voices * 6)."""
        raise NotImplementedError

    def windows(self, pitch: np.ndarray) -> np.ndarray:
        """A view (steps + 1, window * voices * 6), in which each step has the steps before it."""
        return self.slide(np.pad(self.classes_.inputs(pitch), ((self.window, 0), (0, 0))))

    def slide(self, inputs: np.ndarray) -> np.ndarray:
        return sliding_window_view(inputs.ravel(), self.window * inputs.shape[1])[:: inputs.shape[1]]

    def scores(self, pitch: np.ndarray, steps: np.ndarray) -> np.ndarray:
        windows = self.windows(pitch)
        return np.concatenate([self.read(windows[some]) for some in np.array_split(steps, len(steps) // CHUNK + 1)])

    def follow(self, pitch: np.ndarray, start: int) -> Iterator[np.ndarray]:
        first = max(start - self.window, 0)
        inputs = np.pad(self.classes_.inputs(pitch[first:]), ((self.window, 0), (0, 0)))
        for step in count(start - first):
            yield self.read(inputs[step : step + self.window].reshape(1, -1))[0]
            inputs[step + self.window] = self.classes_.inputs(pitch[first + step])
