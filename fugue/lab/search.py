"""Searches for hyperparameters, on joblib. Every trial is cached as it ends, so a stopped search resumes by itself."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from fugue.errors import FugueError
from fugue.lab.evaluation import Fold, Split, evaluation_folds, folds, repeat_accuracy
from fugue.models import registry
from fugue.models.base import MAX_STEPS, Model, Report, quietly
from fugue.models.cache import fingerprint, look_up, remember
from fugue.models.ridge import Ridge
from fugue.models.threads import one_thread

Candidate = dict[str, float]

SEARCHABLE = ("ridge", "mlp", "esn")
MAX_CANDIDATES = 1000
MINUTE = 60
QUICK_CANDIDATES = {"ridge": 24, "mlp": 12, "esn": 40}
MAX_JOBS = 4  # Unless asked for more: each may need 300 MB.
RESERVOIRS = 5

# The paper's Table 4 starts here, and tunes these in this order. It does not say which values it tried.
UNTUNED: Candidate = {
    "units": 500,
    "input_scale": 1,
    "bias_scale": 1,
    "radius": 1,
    "leak": 1,
    "beta": 1e-3,
    "washout": 0,
}
TUNED_IN_TURN = {
    "input_scale": (0.1, 0.3, 0.6, 1, 2),
    "bias_scale": (0, 0.3, 0.6, 0.9, 1.5),
    "radius": (0.4, 0.7, 0.9, 1, 1.2),
    "leak": (0.03, 0.1, 0.2, 0.5, 1),
}


class Trial(NamedTuple):
    hyperparameters: Candidate
    accuracy: float  # The mean over the folds.
    spread: float  # The standard deviation.
    repeat_accuracy: float  # Of guessing that nothing changes, on the same steps.
    training_accuracy: float | None = None  # Only where it is what was tuned for.
    varied: str = ""  # When tuning one parameter at a time.


Watch = Callable[[float, list[Trial]], None]  # Told the share done and the trials so far. It stops the work by raising.


@dataclass(frozen=True)
class Search:
    """By default the paper's: 100 random candidates from its ranges, each scored on five folds."""

    model: str = "ridge"
    split: Split = "chronological"
    count: int = 100
    seed: int = 0
    quick: bool = False  # Fewer and smaller candidates, and a minute at most.

    def __post_init__(self) -> None:
        if self.model not in SEARCHABLE:
            raise FugueError(f"there is no search for {self.model!r}; choose from {', '.join(SEARCHABLE)}")
        if not 1 <= self.count <= MAX_CANDIDATES:
            raise FugueError(f"the number of candidates must be from 1 to {MAX_CANDIDATES}, not {self.count}")
        if not 0 <= self.seed < 2**32:
            raise FugueError(f"the seed must be from 0 to {2**32 - 1}, not {self.seed}")

    def candidates(self) -> list[Candidate]:
        from sklearn.model_selection import ParameterSampler

        count = min(self.count, QUICK_CANDIDATES[self.model]) if self.quick else self.count
        drawn = ParameterSampler(self._ranges(), count, random_state=self.seed)
        return [{name: np.asarray(value).item() for name, value in each.items()} for each in drawn]

    def run(self, pitch: np.ndarray, watch: Watch = lambda share, trials: None, jobs: int | None = None) -> list[Trial]:
        """The trials, best first. `jobs` run at once: by default one for each core, up to four."""
        pitch = pitch[-MAX_STEPS:]
        candidates, every = self.candidates(), folds(len(pitch), self.split, self.seed)
        keys = [fingerprint("trial", self.model, self.split, self.seed, each, pitch) for each in candidates]
        found = {i: stored["scores"] for i, key in enumerate(keys) if (stored := look_up(key))}
        missing, started = [index for index in range(len(keys)) if index not in found], monotonic()

        baseline = repeat_accuracy(pitch, every)

        def trials() -> list[Trial]:
            done = (Trial(candidates[i], float(x.mean()), float(x.std()), baseline) for i, x in sorted(found.items()))
            return sorted(done, key=lambda trial: -trial.accuracy)

        def trial(index: int, check: Report) -> tuple[int, np.ndarray]:
            model = registry.create(self.model, candidates[index].items())
            return index, remember(keys[index], lambda: {"scores": cross_validate(model, pitch, every, check)})[
                "scores"
            ]

        with one_thread(), closing(_in_parallel(trial, missing, jobs)) as ended:
            for some in ended:
                found.update(some)
                share = max(1 - (len(keys) - len(found)) / len(missing), self.quick * (monotonic() - started) / MINUTE)
                watch(min(share, 1), trials())
                if found and share >= 1:
                    break
        return trials()

    def _ranges(self) -> dict[str, Any]:
        from scipy.stats import loguniform, randint, uniform

        if self.model == "ridge":
            return {"window": randint(1, 401), "beta": loguniform(1e-5, 1e3)}
        if self.model == "mlp":
            window, hidden, batch = (48, 256, 6) if self.quick else (400, 1024, 4)
            sizes = {"window": randint(1, window + 1), "hidden": randint(4, hidden + 1)}
            return sizes | {"batch": [2**n for n in range(batch, 10)], "beta": loguniform(1e-8, 0.1)}
        return {
            "units": [200, 400] if self.quick else [250, 500, 1000, 2000],
            "input_scale": loguniform(0.03, 3),
            "bias_scale": uniform(0, 2),
            "radius": uniform(0, 1.5),
            "leak": loguniform(0.03, 1),
            "beta": loguniform(0.1, 100),
        }


def cross_validate(model: Model, pitch: np.ndarray, every: Sequence[Fold], check: Report = quietly) -> np.ndarray:
    """The accuracy on each fold."""
    if isinstance(model, Ridge):
        predictions = model.predict_folds(pitch, every, check)
    else:
        predictions = [model.fit(pitch, training, check).predict(pitch, testing) for training, testing in every]
    return np.array([(found == pitch[testing]).mean() for found, (_, testing) in zip(predictions, every, strict=True)])


def tune_one_at_a_time(
    pitch: np.ndarray, split: Split = "chronological", watch: Watch = lambda share, trials: None, seed: int = 0
) -> list[Trial]:
    """The paper's way with the ESN: of each parameter in turn, keep the value with the best *training* accuracy."""
    training, testing = evaluation_folds(len(pitch), split)[0]
    baseline = repeat_accuracy(pitch, [(training, testing)])
    best, trials, total = UNTUNED, list[Trial](), sum(map(len, TUNED_IN_TURN.values()))

    def measure(candidate: Candidate) -> dict[str, np.ndarray]:
        seeds = ((RESERVOIRS * seed + index) % 10_000 for index in range(RESERVOIRS))
        models = (registry.create("esn", (candidate | {"seed": each}).items()).fit(pitch, training) for each in seeds)
        return {"scores": np.array([[model.score(pitch, steps) for steps in (training, testing)] for model in models])}

    for name, values in TUNED_IN_TURN.items():
        for value in values:
            candidate = best | {name: value}
            key = fingerprint("tuning", split, seed, candidate, pitch)
            learned, tested = remember(key, partial(measure, candidate))["scores"].T
            figures = float(tested.mean()), float(tested.std()), baseline, float(learned.mean())
            trials.append(Trial(candidate, *figures, name))
            watch(len(trials) / total, trials)
        best = best_trial(trials).hyperparameters
    return trials


def best_trial(trials: Sequence[Trial]) -> Trial:
    """By the measure that the search went by."""
    return max(trials, key=lambda trial: trial.training_accuracy or trial.accuracy)


def trial_rows(trials: Sequence[Trial]) -> list[dict[str, Any]]:
    """For a table: the figures, the repeat baseline, then the hyperparameters."""
    rows: list[dict[str, Any]] = []
    for trial in trials:
        tuned = {"training_accuracy": trial.training_accuracy, "varied": trial.varied} if trial.varied else {}
        figures = {"accuracy": trial.accuracy, "spread": trial.spread, "repeat_accuracy": trial.repeat_accuracy}
        rows.append({**figures, **tuned, **trial.hyperparameters})
    return rows


class _StoppedError(Exception):
    pass


@dataclass
class _Switch:
    """Tells running trials that nobody waits for them. Unlike an event, it can travel to another process."""

    off: bool = False

    def __call__(self, share: float) -> None:
        if self.off:
            raise _StoppedError


def _in_parallel(
    task: Callable[[int, Report], Any], indices: list[int], jobs: int | None
) -> Generator[list[Any], None, None]:
    """Each result as it comes, in a list; and an empty list twice a second, so that the caller can stop at any time."""
    from joblib import Parallel, cpu_count, delayed

    if jobs is not None and jobs < 1:
        raise FugueError(f"the number of jobs must be 1 or more, not {jobs}")
    switch, jobs = _Switch(), jobs or min(cpu_count(), MAX_JOBS)
    parallel = Parallel(jobs, prefer="threads", return_as="generator_unordered", batch_size=1, pre_dispatch="n_jobs")
    results = parallel(delayed(task)(index, switch) for index in indices)
    with ThreadPoolExecutor(1) as waiter:
        try:
            for _ in indices:
                coming = waiter.submit(next, results)
                while not wait([coming], timeout=0.5).done:
                    yield []
                yield [coming.result()]
        finally:
            switch.off = True
            waiter.submit(list, results)  # Drains the tasks that were cut short.
