"""The reservoir's arithmetic, compiled. Row i of `sources` and `strengths` lists the units that unit i listens to."""

import numpy as np

from fugue.compiled import kernel


@kernel(fastmath={"reassoc", "contract"})
def echo(sources: np.ndarray, strengths: np.ndarray, state: np.ndarray, drive: np.ndarray, out: np.ndarray) -> None:
    """out = W state + drive."""
    for unit in range(len(out)):
        total = drive[unit]
        for link in range(sources.shape[1]):
            total += strengths[unit, link] * state[sources[unit, link]]
        out[unit] = total


@kernel
def leak(state: np.ndarray, towards: np.ndarray, rate: float) -> None:
    for unit in range(len(state)):
        state[unit] += rate * (towards[unit] - state[unit])


def spectral_radius(sources: np.ndarray, strengths: np.ndarray, rounds: int = 300) -> float:
    """The rate at which W makes a vector grow in the long run, to about a percent."""
    grown, silence = np.zeros((2, len(sources)), np.float32)
    vector, growth = np.ones_like(grown), []
    for _ in range(rounds):
        echo(sources, strengths, vector, silence, grown)
        growth.append(np.linalg.norm(grown))
        vector = grown / growth[-1]
    return float(np.exp(np.log(growth[rounds // 3 :]).mean()))
