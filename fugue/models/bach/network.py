"""The network, written once: these functions run on NumPy arrays to compose and on PyTorch tensors to train.

h      = sum of the context's embeddings; then, for each block, h += (relu(h U + b) * (1 + h G / rms(h))) D
action = softmax(h A)
z_i    = residual block(relu(sum of candidate i's embeddings + h Q))
pitch  = softmax over i of z_i . (h R) + (h L)[leap to i]
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from fugue.compiled import kernel, leaf
from fugue.models.bach.candidates import CANDIDATE_SLOTS, WIDEST_LEAP
from fugue.models.bach.codes import CODES
from fugue.models.bach.context import CONTEXT_SLOTS

Tensor = Any  # A NumPy array or a PyTorch tensor.
Weights = Mapping[str, Tensor]
Activation = Callable[[Tensor, Tensor], Tensor]  # Of sums and their biases.

LEAPS = 2 * WIDEST_LEAP + 1


class Size(NamedTuple):
    width: int = 320
    units: int = 320  # In each block.
    blocks: int = 3
    pitch_width: int = 96


def size_of(weights: Weights) -> Size:
    width, units = weights["up0"].shape
    return Size(width, units, sum(name.startswith("up") for name in weights), len(weights["mix"]))


def network_shapes(size: Size) -> dict[str, tuple[int, ...]]:
    width, units, blocks, pitch_width = size
    return {
        "contexts": (CONTEXT_SLOTS, CODES, width),
        "candidates": (CANDIDATE_SLOTS, CODES, pitch_width),
        **{f"{name}{block}": (width, units) for name in ("up", "gate") for block in range(blocks)},
        **{f"down{block}": (units, width) for block in range(blocks)},
        **{f"bias{block}": (units,) for block in range(blocks)},
        "action": (width, 3),
        "leap": (width, LEAPS),
        "query": (width, 2 * pitch_width),
        "mix": (pitch_width, pitch_width),
        "candidate_bias": (pitch_width,),
        "mix_bias": (pitch_width,),
    }


def relu(sums: Tensor, bias: Tensor) -> Tensor:
    return np.maximum(sums + bias, 0) if isinstance(sums, np.ndarray) else (sums + bias).relu()


def hidden_states(weights: Weights, hidden: Tensor, activate: Activation = relu) -> Tensor:
    """From (n, width) summed embeddings."""
    for block in range(size_of(weights).blocks):
        scale = ((hidden * hidden).mean(-1) + 1e-3)[:, None] ** -0.5
        gates = 1 + hidden @ weights[f"gate{block}"] * scale
        units = activate(hidden @ weights[f"up{block}"], weights[f"bias{block}"])
        hidden = hidden + (units * gates) @ weights[f"down{block}"]
    return hidden


@kernel(cache=False, fastmath=True)
def sparse_hidden_states(
    hidden: np.ndarray, up: np.ndarray, bias: np.ndarray, gate: np.ndarray, down: np.ndarray
) -> np.ndarray:
    """The same, for a search. Most units are silent, so their gates and outputs are never read."""
    count, width = hidden.shape
    scales = np.empty(count, np.float32)
    for block in range(len(up)):
        units, before = hidden @ up[block], hidden.copy()
        for row in range(count):
            power = np.float32(0)
            for i in range(width):
                power += before[row, i] * before[row, i]
            scales[row] = (power / width + 1e-3) ** -0.5
        for unit in range(units.shape[1]):
            for row in range(count):
                if units[row, unit] + bias[block, unit] > 0:
                    opening = np.float32(0)
                    for i in range(width):
                        opening += before[row, i] * gate[block, unit, i]
                    output = (units[row, unit] + bias[block, unit]) * (np.float32(1) + opening * scales[row])
                    for i in range(width):
                        hidden[row, i] += output * down[block, unit, i]
    return hidden


def action_logits(weights: Weights, hidden: Tensor) -> Tensor:
    return hidden @ weights["action"]


def pitch_logits(
    weights: Weights, hidden: Tensor, candidates: Tensor, leaps: np.ndarray, activate: Activation = relu
) -> Tensor:
    """(n, pitches), from hidden states, and from the summed embeddings of the candidates and the leaps to them."""
    query, width = (hidden @ weights["query"])[:, None], len(weights["mix"])
    z = activate(candidates + query[..., :width], weights["candidate_bias"])
    z = z - activate(z.reshape(-1, width) @ weights["mix"], weights["mix_bias"]).reshape(z.shape)
    direct = (hidden @ weights["leap"])[np.arange(len(leaps))[:, None], leaps.astype(np.int64) + WIDEST_LEAP]
    return (z @ query[:, 0, width:, None])[..., 0] + direct


@leaf
def add_slot(table: np.ndarray, codes: np.ndarray, slot: int, out: np.ndarray) -> None:
    """To each row of sums, add the table's entry for its code in this slot."""
    for row in range(len(codes)):
        code = codes[row, slot] % CODES
        if code:
            for unit in range(table.shape[2]):
                out[row, unit] += table[slot, code, unit]


@kernel
def embed(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """(n, slots) codes to (n, width) sums."""
    out = np.zeros((len(codes), table.shape[2]), np.float32)
    for first in range(0, len(codes), 32):  # A batch that stays in the processor's cache.
        batch, sums = codes[first : first + 32], out[first : first + 32]
        for slot in range(codes.shape[1]):
            add_slot(table, batch, slot, sums)
    return out
