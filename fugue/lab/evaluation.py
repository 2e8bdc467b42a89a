"""How well a model predicts steps that it has not seen. Figures are shares of voice-steps, pooled over pieces."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from fugue.compose.continuation import first_new_bar
from fugue.errors import FugueError
from fugue.grid import SIXTEENTH, Grid
from fugue.models import registry
from fugue.models.base import MAX_STEPS, Model, Report, part, quietly
from fugue.models.cache import fingerprint, remember
from fugue.models.threads import one_thread
from fugue.score import Score

Split = Literal["chronological", "shuffled"]
Fold = tuple[np.ndarray, np.ndarray]  # The steps to learn from, and the steps to be tested on.

FOLDS = 5
FEWEST_STEPS = 16
SMOOTHING = 0.01  # The share of probability that is spread evenly for the nll, as a linear model often gives 0.


class Evaluation(NamedTuple):
    accuracy: float
    accuracy_on_changes: float  # Where a voice's pitch differs from the step before.
    repeat_accuracy: float  # Of guessing that nothing changes.
    nll: float  # In nats.
    training_accuracy: float | None  # None for a pretrained model.
    cells: int  # The voice-steps that were scored.


def evaluate(
    pieces: Score | Sequence[Score],
    model: str,
    hyperparameters: Iterable[tuple[str, float]] = (),
    split: Split | None = "chronological",
    report: Report = quietly,
    *,
    memory: bool = True,
    repeats_are_holds: bool = False,
) -> Evaluation:
    """Chronological tests on each piece's last fifth; shuffled, on five random fifths in turn.

    A model of the paper learns from the other steps. A pretrained model learns nothing, and with no `split` is tested
    on whole pieces; the last two arguments are for it alone.
    """
    pieces = [pieces] if isinstance(pieces, Score) else pieces
    if not pieces:
        raise FugueError("there are no pieces to evaluate on")
    tally: Callable[[Score, Report], np.ndarray]
    if registry.is_pretrained(model):
        tally = partial(_pretrained_tally, model, split, memory, repeats_are_holds)
    else:
        tally = partial(_learner_tally, registry.create(model, hyperparameters), split or "chronological")
    with one_thread():
        sums = np.sum([tally(piece, part(report, i, len(pieces))) for i, piece in enumerate(pieces)], axis=0).tolist()
    cells, right, changes, right_on_changes, nll, trained, right_in_training = sums
    training = right_in_training / trained if trained else None
    on_changes = right_on_changes / max(changes, 1)
    return Evaluation(right / cells, on_changes, 1 - changes / cells, nll / cells, training, int(cells))


def study_grid(piece: Score) -> Grid:
    """What the paper's models are measured on: the complete bars or, of a very long piece, the latest of them."""
    grid = Grid.of(piece, end=first_new_bar(piece).start)[-MAX_STEPS:]
    if len(grid) < FEWEST_STEPS:
        raise FugueError(f"{piece.title or 'the piece'} is too short to measure a model on: it needs a bar of 4/4")
    return grid


def repeat_accuracy(pitch: np.ndarray, every: Sequence[Fold]) -> float:
    """Of guessing that nothing changes: the mean over the steps that these folds test."""
    return float(np.mean([(pitch[testing] == pitch[testing - 1]).mean() for _, testing in every]))


def folds(steps: int, split: Split, seed: int = 0, count: int = FOLDS) -> list[Fold]:
    """Chronological folds test on the stretch that follows what they learn from. Step 0 has nothing to go by."""
    from sklearn.model_selection import KFold, TimeSeriesSplit

    splitter = KFold(count, shuffle=True, random_state=seed) if split == "shuffled" else TimeSeriesSplit(count)
    return [(training + 1, testing + 1) for training, testing in splitter.split(np.arange(steps - 1))]


def evaluation_folds(steps: int, split: Split) -> list[Fold]:
    """Each tests on a fifth, and learns from the other four."""
    return folds(steps, split) if split == "shuffled" else folds(steps, split, count=FOLDS - 1)[-1:]


def _learner_tally(model: Model, split: Split, piece: Score, report: Report) -> np.ndarray:
    pitch = study_grid(piece).pitch

    def measure() -> dict[str, np.ndarray]:
        every = evaluation_folds(len(pitch), split)
        tallies = [_fold_tally(copy(model), pitch, fold, part(report, i, len(every))) for i, fold in enumerate(every)]
        return {"tally": np.sum(tallies, axis=0)}

    return registry.recall(model, measure, "evaluation", split, pitch)["tally"]


def _fold_tally(model: Model, pitch: np.ndarray, fold: Fold, report: Report) -> list[float]:
    training, testing = fold
    classes = model.fit(pitch, training, report).classes_
    even = classes.normalise(np.ones((1, classes.size)))
    chances = (1 - SMOOTHING) * classes.probabilities(model.scores(pitch, testing)) + SMOOTHING * even
    nll = -np.log(np.take_along_axis(chances, classes.columns(pitch[testing]), axis=1))
    trained = pitch[training].size
    return [
        *_tally(pitch, testing, model.predict(pitch, testing), nll),
        trained,
        trained * model.score(pitch, training),
    ]


def _pretrained_tally(
    name: str, split: Split | None, memory: bool, repeats_are_holds: bool, piece: Score, report: Report
) -> np.ndarray:
    from fugue.models.bach import BachModel

    model = BachModel.load(registry.weights_path(name))
    grid = study_grid(piece) if split else Grid.of(piece, SIXTEENTH)
    tested = [fold[1] for fold in evaluation_folds(len(grid), split)] if split else [np.arange(len(grid))]

    def measure() -> dict[str, np.ndarray]:
        report(0)
        nll, predicted = model.predict_grid(grid, memory=memory, repeats_are_holds=repeats_are_holds)
        steps = np.concatenate(tested)
        return {"tally": np.array([*_tally(grid.pitch, steps, predicted[steps], nll[steps]), 0, 0])}

    inputs = (*vars(grid).values(), *model.weights.values(), split, memory, repeats_are_holds)
    return remember(fingerprint("evaluation", *inputs), measure, on_disk=False)["tally"]


def _tally(pitch: np.ndarray, steps: np.ndarray, predicted: np.ndarray, nll: np.ndarray) -> list[float]:
    right, changes = predicted == pitch[steps], np.diff(pitch, axis=0, prepend=0)[steps] != 0
    return [right.size, right.sum(), changes.sum(), right[changes].sum(), nll.sum()]
