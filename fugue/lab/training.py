"""Training the Bach model, on the features and the networks that composing uses."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from fugue.lab.learner import Learner, Recipe, untrained
from fugue.lab.lessons import Study, lesson, outline_lessons, study
from fugue.models.bach import BachModel
from fugue.models.bach.draft import STOP
from fugue.models.bach.examples import LEAPS, Examples
from fugue.models.bach.network import NETWORK_SHAPES, action_logits, pitch_logits, think
from fugue.models.bach.outline import OUTLINE_SHAPES, outline_logits
from fugue.score import Score
from fugue.storage import atomic

NETWORK = Recipe(rate=1e-3, table_decay=1.5, matrix_decay=0.5, feature_dropout=0.28, unit_dropout=0.28)
OUTLINE = Recipe(rate=3e-3, table_decay=1, matrix_decay=1, feature_dropout=0.45, unit_dropout=0.25)
ONWARD = NETWORK._replace(rate=2e-4, table_decay=0, matrix_decay=0, warm_up=5)  # Keeps what it knew.
BATCH = 1024
POOL = 300_000  # Cells whose lessons are shuffled together.
OUTLINE_EPOCHS = 8
_HALF_PRECISION = torch.cpu._is_avx512_bf16_supported()


def train(
    scores: Sequence[Score],
    out: Path,
    epochs: int,
    seed: int = 0,
    start: BachModel | None = None,
    report: Callable[[int, float, BachModel], None] = lambda epoch, loss, model: None,
) -> BachModel:
    """Write `out` and a checkpoint beside it after every epoch. The same call again resumes from the checkpoint."""
    pieces, rng = [study(score) for score in scores], np.random.default_rng(seed)
    first = start.weights if start else untrained(NETWORK_SHAPES, rng) | _outline(pieces, rng)
    learner = Learner({name: first[name] for name in NETWORK_SHAPES}, ONWARD if start else NETWORK)
    checkpoint = out.with_name(f"{out.name}.checkpoint")
    run = np.array([epochs, seed, start is None, *(piece.grids[0].pitch.sum() for piece in pieces)], np.int64)
    for epoch in range(_resume(learner, checkpoint, run), epochs):
        learner.rng = np.random.default_rng([seed, epoch])
        loss = _epoch(learner, pieces, epoch, epochs)
        model = BachModel(first | learner.learned)
        model.save(out)
        arrays: dict = {name: tensor.numpy() for name, tensor in learner.state().items()}
        with atomic(checkpoint) as scratch, scratch.open("wb") as file:
            np.savez(file, run=run, epochs=epoch + 1, **arrays)
        report(epoch + 1, loss, model)
    checkpoint.unlink(missing_ok=True)
    return BachModel(first | learner.learned)


def _resume(learner: Learner, checkpoint: Path, run: np.ndarray) -> int:
    """The number of epochs that this very run has behind it."""
    if not checkpoint.exists():
        return 0
    with np.load(checkpoint) as saved:
        if not np.array_equal(saved["run"], run):
            return 0
        for name, tensor in learner.state().items():
            tensor.copy_(torch.from_numpy(saved[name]))
        return int(saved["epochs"])


def _epoch(learner: Learner, pieces: list[Study], epoch: int, epochs: int) -> float:
    """The mean loss of a cell. Lessons are made a pool at a time, which bounds the memory."""
    pools = min(1 + sum(piece.grids[0].pitch.size for piece in pieces) // POOL, len(pieces))
    total, cells, rng = 0.0, 0.0, learner.rng
    for pool, members in enumerate(np.array_split(rng.permutation(len(pieces)), pools)):
        examples, importance = _joined([lesson(pieces[member], rng) for member in members])
        batches = np.array_split(rng.permutation(len(importance)), 1 + len(importance) // BATCH)
        for number, chosen in enumerate(batches):
            loss = _loss(learner, examples, chosen, importance[chosen])
            learner.descend(loss / BATCH, (epoch + (pool + number / len(batches)) / pools) / epochs)
            total += loss.item()
        cells += importance.sum()
    return float(total / max(cells, 1))


def _joined(lessons: list[tuple[Examples, np.ndarray]]) -> tuple[Examples, np.ndarray]:
    rows = 0
    for examples, _ in lessons:
        examples.choices["row"][examples.choices["row"] >= 0] += rows
        rows += len(examples.candidates)
    parts, importance = zip(*lessons, strict=True)
    return Examples(*map(np.concatenate, zip(*parts, strict=True))), np.concatenate(importance)


def _loss(learner: Learner, examples: Examples, chosen: np.ndarray, importance: np.ndarray) -> torch.Tensor:
    choices, weights = examples.choices[chosen], learner.weights
    strikes = choices["row"] >= 0
    with torch.autocast("cpu", enabled=_HALF_PRECISION):
        hidden = think(weights, learner.lookup("contexts", examples.contexts[chosen]), learner.noisy_relu)
    actions = action_logits(weights, hidden)
    actions[torch.from_numpy(choices["sounding"] == 0), STOP] = -torch.inf
    candidates = learner.lookup("candidates", examples.candidates[choices["row"][strikes]]).unflatten(0, (-1, LEAPS))
    pitches = pitch_logits(weights, hidden[torch.from_numpy(strikes)], candidates, torch.relu)
    of_actions = cross_entropy(actions, torch.tensor(choices["action"]), reduction="none") @ torch.tensor(importance)
    return of_actions + cross_entropy(pitches, torch.tensor(choices["leap"][strikes]), reduction="sum")


def _outline(pieces: list[Study], rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Without chorales to learn from, it stays silent."""
    learner, lessons = Learner(untrained(OUTLINE_SHAPES, rng), OUTLINE), outline_lessons(pieces)
    steps = OUTLINE_EPOCHS * len(lessons[0]) // (BATCH // 2) if lessons else 0
    for step in range(steps):
        chosen = rng.integers(len(lessons[0]), size=BATCH // 2)
        codes, tune, degrees, counts = (part[chosen] for part in lessons)
        logits = outline_logits(learner.weights, learner.lookup("outline", codes), tune, learner.noisy_relu)
        losses = cross_entropy(logits.transpose(1, 2), torch.tensor(degrees).long(), reduction="none")
        learner.descend((losses * torch.tensor(counts)).mean(), step / steps)
    return learner.learned
