"""The network, written once: these functions run on NumPy arrays to compose and on PyTorch tensors to train.

h      = residual blocks(sum of the context's embeddings)
action = softmax(h A)
z_i    = residual block(relu(sum of candidate i's embeddings + h Q))
pitch  = softmax over i of z_i . (h R)
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from fugue.compiled import inner, kernel
from fugue.models.bach.candidates import CANDIDATE_SLOTS
from fugue.models.bach.codes import CODES
from fugue.models.bach.context import CONTEXT_SLOTS

Tensor = Any  # A NumPy array or a PyTorch tensor.
Weights = Mapping[str, Tensor]
Activation = Callable[[Tensor], Tensor]

WIDTH, HIDDEN, BLOCKS, PITCH_WIDTH = 256, 384, 2, 64
NETWORK_SHAPES = {
    "contexts": (CONTEXT_SLOTS, CODES, WIDTH),
    "candidates": (CANDIDATE_SLOTS, CODES, PITCH_WIDTH),
    **{f"up{block}": (WIDTH, HIDDEN) for block in range(BLOCKS)},
    **{f"down{block}": (HIDDEN, WIDTH) for block in range(BLOCKS)},
    "action": (WIDTH, 3),
    "query": (WIDTH, 2 * PITCH_WIDTH),
    "mix": (PITCH_WIDTH, PITCH_WIDTH),
}


def relu(x: np.ndarray) -> np.ndarray:
    return np.maximum(x, 0)


def think(weights: Weights, context: Tensor, activate: Activation = relu) -> Tensor:
    """(n, WIDTH) summed embeddings to (n, WIDTH) hidden states."""
    for block in range(BLOCKS):
        context = context + activate(context @ weights[f"up{block}"]) @ weights[f"down{block}"]
    return context


def action_logits(weights: Weights, hidden: Tensor) -> Tensor:
    return hidden @ weights["action"]


def pitch_logits(weights: Weights, hidden: Tensor, candidates: Tensor, activate: Activation = relu) -> Tensor:
    """(n, WIDTH) hidden states and (n, pitches, PITCH_WIDTH) summed embeddings to (n, pitches)."""
    query = (hidden @ weights["query"])[:, None]
    z = activate(candidates + query[..., :PITCH_WIDTH])
    z = z - activate(z.reshape(-1, PITCH_WIDTH) @ weights["mix"]).reshape(z.shape)
    return (z @ query[:, 0, PITCH_WIDTH:, None])[..., 0]


@inner
def embed_rows(table: np.ndarray, codes: np.ndarray, out: np.ndarray) -> None:
    """Sum the table's entries for each row of codes."""
    out.fill(0)
    for slot in range(codes.shape[1]):
        for row in range(len(codes)):
            code = codes[row, slot] % CODES
            if code:
                for unit in range(table.shape[2]):
                    out[row, unit] += table[slot, code, unit]


@kernel
def embed(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """(n, slots) codes to (n, width) sums."""
    out = np.empty((len(codes), table.shape[2]), np.float32)
    for first in range(0, len(codes), 32):  # A batch that stays in the processor's cache.
        embed_rows(table, codes[first : first + 32], out[first : first + 32])
    return out
