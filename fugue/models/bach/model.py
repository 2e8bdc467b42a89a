"""The trained model: its weights on disk, and its predictions for real music."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np

from fugue.errors import FugueError
from fugue.grid import REST, Grid
from fugue.models.bach.candidates import CANDIDATE_SLOTS, WIDEST_LEAP
from fugue.models.bach.cues import Hints
from fugue.models.bach.draft import HOLD, STOP, STRIKE
from fugue.models.bach.examples import Examples, examples_of
from fugue.models.bach.network import LEAPS, action_logits, embed, hidden_states, network_shapes, pitch_logits, size_of
from fugue.models.bach.outline import OUTLINE_SHAPES
from fugue.storage import ASSETS, atomic

SHIPPED = ASSETS / "bach.npz"
FORMAT = 2  # Of the weights file. It changes whenever a feature or the network does.
WILD_LEAPS = 1e-4  # The share of a strike's probability that is kept for the pitches beyond the widest leap.


@dataclass(frozen=True, eq=False, repr=False)
class BachModel:
    weights: dict[str, np.ndarray]

    @classmethod
    def load(cls, path: str | Path | None = None) -> BachModel:
        """The shipped model, or one that `fugue train` wrote."""
        path = Path(path or SHIPPED)
        if not path.is_file():
            raise FugueError(f"the Bach model's weights are missing: {path}")
        return _read(path, path.stat().st_mtime_ns)

    @cached_property
    def blocks(self) -> tuple[np.ndarray, ...]:
        """The blocks' matrices, as `sparse_hidden_states` takes them."""
        blocks = range(size_of(self.weights).blocks)
        names = "up", "bias", "gate", "down"
        up, bias, gate, down = (np.stack([self.weights[f"{name}{block}"] for block in blocks]) for name in names)
        return up, bias, np.ascontiguousarray(gate.transpose(0, 2, 1)), down

    def save(self, path: Path) -> None:
        halves: dict = {name: array.astype(np.float16) for name, array in self.weights.items()}
        with atomic(path) as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, format=FORMAT, **halves)

    def predict_grid(
        self, grid: Grid, memory: bool = True, repeats_are_holds: bool = False, asked: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each cell, or each that is `asked` about, its surprise in nats and the likeliest pitch, from the past and
        the voices below alone."""
        asked = np.ones(grid.pitch.shape, bool) if asked is None else asked
        leaps = np.tile(np.arange(LEAPS) - WIDEST_LEAP, (asked.sum(), 1))
        examples = examples_of(grid, np.zeros_like(asked), Hints(memory=memory), asked, asked, leaps)
        nll, likeliest = np.zeros(grid.pitch.shape), np.zeros_like(grid.pitch)
        for first in range(0, len(examples.choices), 512):
            batch = Examples(*(part[first : first + 512] for part in examples))
            cells = batch.choices["step"], batch.choices["voice"]
            nll[cells], likeliest[cells] = self._predict(batch, repeats_are_holds)
        return nll, likeliest

    def _predict(self, batch: Examples, repeats_are_holds: bool) -> tuple[np.ndarray, np.ndarray]:
        choices, rows = batch.choices, np.arange(len(batch.choices))
        sounding, action, leap = choices["sounding"] > 0, choices["action"], choices["leap"] + WIDEST_LEAP
        actions, strikes = self._probabilities(batch, sounding)
        by_pitch = strikes.copy()
        by_pitch[:, WIDEST_LEAP] += sounding * actions[:, HOLD]
        silence = np.where(sounding, actions[:, STOP], actions[:, HOLD])
        best = np.where(silence > by_pitch.max(axis=1), REST, choices["anchor"] + by_pitch.argmax(axis=1) - WIDEST_LEAP)

        within = (leap >= 0) & (leap < LEAPS)
        struck = np.where(within, strikes[rows, leap * within], actions[:, STRIKE] * WILD_LEAPS / (128 - LEAPS))
        chance = np.where(action == STRIKE, struck, actions[rows, action])
        if repeats_are_holds:
            chance = np.where(sounding & (leap == WIDEST_LEAP), by_pitch[:, WIDEST_LEAP], chance)
        return -np.log(chance), best

    def _probabilities(self, batch: Examples, sounding: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of each action, and of striking each candidate."""
        hidden = hidden_states(self.weights, embed(self.weights["contexts"], batch.contexts))
        logits = action_logits(self.weights, hidden)
        logits[~sounding, STOP] = -np.inf
        actions = _softmax(logits)
        embedded = embed(self.weights["candidates"], batch.candidates.reshape(-1, CANDIDATE_SLOTS))
        pitches = _softmax(pitch_logits(self.weights, hidden, embedded.reshape(len(hidden), LEAPS, -1), batch.leaps))
        return actions, actions[:, STRIKE, None] * pitches * (1 - WILD_LEAPS)


def _softmax(logits: np.ndarray) -> np.ndarray:
    mass = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
    return mass / mass.sum(axis=1, keepdims=True)


@lru_cache(maxsize=2)
def _read(path: Path, _modified: int) -> BachModel:
    damaged = f"{path} is damaged, or is not a weights file from `fugue train`"
    try:
        with np.lib.npyio.NpzFile(path.open("rb"), own_fid=True) as file:
            weights = {name: file[name].astype(np.float32) for name in file.files}
        version = int(weights.pop("format"))
        if not 1 <= version <= FORMAT:
            raise FugueError(f"{path} holds weights in format {version}, and this release reads formats 1 to {FORMAT}")
        shapes = network_shapes(size_of(weights)) | OUTLINE_SHAPES
        weights = _from_format_1(weights, shapes) if version == 1 else weights
        sound = all(weights[name].shape == shape and np.isfinite(weights[name]).all() for name, shape in shapes.items())
    except (BadZipFile, ZlibError, EOFError, LookupError, TypeError, ValueError) as error:
        raise FugueError(damaged) from error
    if not sound:
        raise FugueError(damaged)
    return BachModel({name: weights[name] for name in shapes})


def _from_format_1(weights: dict[str, np.ndarray], shapes: dict[str, tuple[int, ...]]) -> dict[str, np.ndarray]:
    """It had fewer features, and no gates, biases or direct way to a leap. At zero, those change nothing."""
    added = (name for name in shapes if name.startswith(("gate", "leap")) or "bias" in name)
    grown = {name: np.zeros(shapes[name], np.float32) for name in added}
    for name, slots in (("contexts", 208), ("candidates", 69)):
        grown[name] = np.pad(weights[name], ((0, shapes[name][0] - slots), (0, 0), (0, 0)))
    return weights | grown
