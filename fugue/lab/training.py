"""Training the Bach model, on the features and the networks that composing uses."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from fugue.lab.learner import Learner, Recipe, untrained
from fugue.lab.lessons import CANDIDATE_WEIGHTS, Study, examination, lesson, outline_lessons, study
from fugue.models.bach import BachModel
from fugue.models.bach.draft import STOP
from fugue.models.bach.examples import Examples
from fugue.models.bach.forgetting import CANDIDATE_RECALL, CONTEXT_RECALL
from fugue.models.bach.network import (
    Activation,
    Size,
    Weights,
    action_logits,
    embed,
    hidden_states,
    network_shapes,
    pitch_logits,
    relu,
    size_of,
)
from fugue.models.bach.outline import OUTLINE_SHAPES, outline_logits
from fugue.score import Score
from fugue.storage import atomic

NETWORK = Recipe(rate=1e-3, table_decay=1, matrix_decay=0.3, feature_dropout=0.2, unit_dropout=0.12, firing=0.18)
OUTLINE = Recipe(rate=3e-3, table_decay=1, matrix_decay=1, feature_dropout=0.45, unit_dropout=0.25)
ONWARD = NETWORK._replace(rate=2e-4, table_decay=0, matrix_decay=0, warm_up=5, firing=None)  # Keeps what it knew.
BATCH = 1024
POOL = 300_000  # Cells whose lessons are shuffled together.
OUTLINE_EPOCHS = 8
FORGETFUL = 0.12  # The share of examples that are learned without recall.
OTHER_MUSIC = 0.55  # The chance that an epoch has a piece that is neither a fugue nor a chorale.

Lesson = tuple[Examples, np.ndarray]
Report = Callable[[int, float, dict[str, float]], None]  # The epoch, its loss, and that of each validation set.


def train(
    scores: Sequence[Score],
    out: Path,
    epochs: int,
    seed: int = 0,
    start: BachModel | None = None,
    report: Report = lambda epoch, loss, validation: None,
    validation: Mapping[str, Sequence[Score]] | None = None,
) -> BachModel:
    """Write `out` and a checkpoint beside it after every epoch. The same call again resumes from the checkpoint."""
    pieces, rng = [study(score) for score in scores], np.random.default_rng(seed)
    first = start.weights if start else untrained(network_shapes(Size()), rng) | _outline(pieces, rng)
    learner = Learner({name: first[name] for name in network_shapes(size_of(first))}, ONWARD if start else NETWORK)
    examinations = {
        name: _joined([examination(study(s)) for s in group]) for name, group in (validation or {}).items() if group
    }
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
        report(epoch + 1, loss, {name: _validate(learner.average, each) for name, each in examinations.items()})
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
    rng, mixed = learner.rng, any(piece.fugal for piece in pieces)
    pieces = [piece for piece in pieces if piece.fugal or piece.chorale or not mixed or rng.random() < OTHER_MUSIC]
    pools = min(1 + sum(piece.grids[0].pitch.size for piece in pieces) // POOL, len(pieces))
    total, cells = 0.0, 0.0
    for pool, members in enumerate(np.array_split(rng.permutation(len(pieces)), pools)):
        examples, importance = _joined([lesson(pieces[member], rng) for member in members])
        _forget(examples, rng.random(len(importance)) < FORGETFUL)
        batches = np.array_split(rng.permutation(len(importance)), 1 + len(importance) // BATCH)
        for number, chosen in enumerate(batches):
            loss = _loss(
                learner.weights,
                examples,
                chosen,
                importance[chosen],
                learner.lookup,
                learner.sparse_relu,
                learner.centred_relu,
            )
            learner.descend(loss / BATCH, (epoch + (pool + number / len(batches)) / pools) / epochs)
            total += loss.item()
        cells += importance.sum()
    return float(total / max(cells, 1))


def _forget(examples: Examples, chosen: np.ndarray) -> None:
    rows = examples.choices["row"][chosen]
    examples.contexts[chosen] *= ~CONTEXT_RECALL
    examples.candidates[rows[rows >= 0]] *= ~CANDIDATE_RECALL


def _joined(lessons: list[Lesson]) -> Lesson:
    rows = 0
    for examples, _ in lessons:
        examples.choices["row"][examples.choices["row"] >= 0] += rows
        rows += len(examples.candidates)
    parts, importance = zip(*lessons, strict=True)
    return Examples(*map(np.concatenate, zip(*parts, strict=True))), np.concatenate(importance)


def _validate(weights: Weights, lesson: Lesson) -> float:
    """Nats a cell, estimated from the lesson's sample of cells and candidates."""

    def lookup(table: str, codes: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(embed(weights[table].numpy(), codes.reshape(-1, codes.shape[-1])))

    examples, importance = lesson
    batches = np.array_split(np.arange(len(importance)), 1 + len(importance) // BATCH)
    losses = (_loss(weights, examples, chosen, importance[chosen], lookup) for chosen in batches)
    return float(sum(losses) / importance.sum())


def _loss(
    weights: Weights,
    examples: Examples,
    chosen: np.ndarray,
    importance: np.ndarray,
    lookup: Callable[[str, np.ndarray], torch.Tensor],
    activate: Activation = relu,
    activate_pitches: Activation = relu,
) -> torch.Tensor:
    choices = examples.choices[chosen]
    hidden = hidden_states(weights, lookup("contexts", examples.contexts[chosen]), activate)
    actions = action_logits(weights, hidden)
    actions[torch.from_numpy(choices["sounding"] == 0), STOP] = -torch.inf
    of_actions = cross_entropy(actions, torch.tensor(choices["action"]), reduction="none") @ torch.tensor(importance)
    strikes = choices["column"] >= 0
    rows, columns = choices["row"][strikes], torch.tensor(choices["column"][strikes])
    candidates = lookup("candidates", examples.candidates[rows]).unflatten(0, (len(rows), len(CANDIDATE_WEIGHTS)))
    pitches = pitch_logits(
        weights, hidden[torch.from_numpy(strikes)], candidates, examples.leaps[rows], activate_pitches
    )
    corrections = torch.tensor(np.log(CANDIDATE_WEIGHTS), dtype=torch.float32)
    return of_actions + cross_entropy(pitches + corrections, columns, reduction="sum") + corrections[columns].sum()


def _outline(pieces: list[Study], rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Without chorales to learn from, it stays silent."""
    learner, lessons = Learner(untrained(OUTLINE_SHAPES, rng), OUTLINE), outline_lessons(pieces)
    steps = OUTLINE_EPOCHS * len(lessons[0]) // (BATCH // 2) if lessons else 0
    for step in range(steps):
        chosen = rng.integers(len(lessons[0]), size=BATCH // 2)
        codes, tune, degrees, counts = (part[chosen] for part in lessons)
        logits = outline_logits(learner.weights, learner.lookup("outline", codes), tune, learner.sparse_relu)
        losses = cross_entropy(logits.transpose(1, 2), torch.tensor(degrees).long(), reduction="none")
        learner.descend((losses * torch.tensor(counts)).mean(), step / steps)
    return learner.learned
