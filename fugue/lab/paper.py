"""The first paper's printed results, and its experiments on the echo state network's reservoir."""

from typing import Any

import numpy as np

from fugue.lab.evaluation import Split, evaluate
from fugue.models import registry
from fugue.models.base import Report, quietly
from fugue.models.esn import Esn
from fugue.score import Score

# Training and validation accuracy, under the split that the paper uses for each model.
PRINTED = {
    ("ridge", "shuffled"): (1.0, 0.875),
    ("mlp", "shuffled"): (0.881, 0.845),
    ("esn", "chronological"): (0.663, 0.482),
}
SPLITS: tuple[Split, ...] = ("shuffled", "chronological")
RUNS = [(model, split) for model in registry.PAPER for split in SPLITS]
FORGOTTEN = 0.01  # Two runs of the reservoir agree once their distance has shrunk to this share.


def printed_row(model: str, split: Split) -> dict[str, Any]:
    training, validation = PRINTED.get((model, split), (None, None))
    return {"model": model, "split": split, "paper_training_accuracy": training, "paper_accuracy": validation}


def recomputed_row(piece: Score, model: str, split: Split, report: Report = quietly) -> dict[str, Any]:
    """The paper's figures, ours, and the hyperparameters behind ours."""
    found = evaluate(piece, model, split=split, report=report)
    return printed_row(model, split) | found._asdict() | registry.create(model).get_params()


def two_starts(model: Esn, pitch: np.ndarray, seed: int = 0) -> np.ndarray:
    """(2, steps + 1, units): the reservoir, driven by the same music from two random states."""
    starts = np.random.default_rng(seed).uniform(-0.5, 0.5, (2, model.units))
    return np.array([model.states(pitch, start) for start in starts])


def washout(runs: np.ndarray) -> int | None:
    """The step from which two runs agree for good; None if they still differ at the end."""
    distance = np.linalg.norm(runs[0] - runs[1], axis=1)
    agreed = int(np.flatnonzero(distance > FORGOTTEN * distance[0])[-1]) + 1
    return agreed if agreed < len(distance) else None
