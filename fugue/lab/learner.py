"""Gradient descent in PyTorch for networks that begin with a sum of embeddings."""

from typing import Any, NamedTuple

import numpy as np
import torch

from fugue.compiled import kernel
from fugue.models.bach.network import embed

AVERAGING = 0.998  # The weights that are kept are a moving average of those that train.
SAMPLE = 256  # Rows from which a quantile is taken.


class Recipe(NamedTuple):
    rate: float
    table_decay: float  # Weight decay of the embeddings,
    matrix_decay: float  # and of the rest.
    feature_dropout: float
    unit_dropout: float
    warm_up: int = 100  # Steps.
    firing: float | None = None  # See `Learner.sparse_relu`; None learns the biases like any weight.


class Learner:
    def __init__(self, first: dict[str, np.ndarray], recipe: Recipe) -> None:
        self.recipe, self.steps, self.rng = recipe, torch.zeros(()), np.random.default_rng(0)
        self.weights = {name: torch.tensor(array, requires_grad=True) for name, array in first.items()}
        self.average = {name: torch.tensor(array) for name, array in first.items()}
        decays = {1: 0, 2: recipe.matrix_decay, 3: recipe.table_decay}
        groups = [{"params": [weight], "weight_decay": decays[weight.ndim]} for weight in self.weights.values()]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-7, fused=True)

    @property
    def learned(self) -> dict[str, np.ndarray]:
        return {name: tensor.numpy() for name, tensor in self.average.items()}

    def lookup(self, table: str, codes: np.ndarray) -> torch.Tensor:
        """Summed embeddings, with some features dropped: the same ones for all the rows of an example."""
        dice = self.rng.random((len(codes), *[1] * (codes.ndim - 2), codes.shape[-1]), np.float32)
        kept = (codes * (dice > self.recipe.feature_dropout)).reshape(-1, codes.shape[-1])
        return _Embed.apply(self.weights[table], kept) / (1 - self.recipe.feature_dropout)

    def sparse_relu(self, sums: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        """With dropout. Each unit fires on a set share of the examples, so that none dies and most are silent."""
        return self._dropped(self.centred_relu(sums, bias, self.recipe.firing or 0))

    def centred_relu(self, sums: torch.Tensor, bias: torch.Tensor, firing: float = 0) -> torch.Tensor:
        """The bias follows what the batches call for: the mean, or else a quantile, which no outlier can move."""
        if self.recipe.firing is None or not sums.numel():
            return (sums + bias).relu()
        rows = sums.flatten(0, -2)
        mean, sample = rows.mean(0), rows.detach()[:SAMPLE].T.contiguous()
        level = sample.kthvalue(1 + int((1 - firing) * sample.shape[1])).values if firing else mean.detach()
        bias.detach().lerp_(-level, 0.2)
        return (sums + (bias.detach() + mean.detach() - mean)).relu()  # No gradient shifts all the examples alike.

    def _dropped(self, x: torch.Tensor) -> torch.Tensor:
        kept = self.rng.integers(256, size=x.shape, dtype=np.uint8) >= round(256 * self.recipe.unit_dropout)
        return x * torch.from_numpy(kept * np.float32(1 / (1 - self.recipe.unit_dropout)))

    def descend(self, loss: torch.Tensor, done: float) -> None:
        """One step, `done` of the way through the run."""
        steps = int(self.steps.add_(1))
        for group in self.optimiser.param_groups:
            group["lr"] = self.recipe.rate * min(steps / self.recipe.warm_up, 1, 1.6 * (1.02 - done))
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        if steps % 8 == 0 or steps < 64:
            for name, tensor in self.average.items():
                tensor.lerp_(self.weights[name].detach(), min(max(1 - AVERAGING**8, 64 / steps), 1))

    def state(self) -> dict[str, torch.Tensor]:
        """Everything that a checkpoint needs, as the live tensors."""
        found = {"steps": self.steps}
        for name, weight in self.weights.items():
            moments = self.optimiser.state[weight]
            if not moments:
                moments.update(step=torch.zeros(()), exp_avg=weight.detach() * 0, exp_avg_sq=weight.detach() * 0)
            parts = {"weight": weight.detach(), "average": self.average[name], **moments}
            found |= {f"{name}.{part}": tensor for part, tensor in parts.items()}
        return found


def untrained(shapes: dict[str, tuple[int, ...]], rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Embeddings start at zero, so that a code which training never meets says nothing."""

    def scale(name: str) -> float:
        silent = len(shapes[name]) != 2 or name == "leap"
        return 0 if silent else (0.3 if "down" in name or "gate" in name else 1) / shapes[name][0] ** 0.5

    return {name: scale(name) * rng.standard_normal(shape, np.float32) for name, shape in shapes.items()}


class _Embed(torch.autograd.Function):
    """`embed`, with its gradient; several times faster here than PyTorch's own embedding bag."""

    @staticmethod
    def forward(context: Any, table: torch.Tensor, codes: np.ndarray) -> torch.Tensor:
        context.codes, context.shape = codes, table.shape
        return torch.from_numpy(embed(table.detach().numpy(), codes))

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        table = torch.zeros(context.shape)
        _spread(table.numpy(), context.codes, gradient.contiguous().numpy())
        return table, None


@kernel
def _spread(table: np.ndarray, codes: np.ndarray, gradient: np.ndarray) -> None:
    for first in range(0, len(codes), 128):
        for slot in range(codes.shape[1]):
            for row in range(first, min(first + 128, len(codes))):
                code = codes[row, slot]
                if code:
                    for unit in range(table.shape[2]):
                        table[slot, code, unit] += gradient[row, unit]
