"""Keeping some of many choices, each at most once, with weights that stay fair: priority sampling."""

from typing import NamedTuple

import numpy as np

from fugue.compiled import inner

CHOICE = np.dtype(
    [
        ("parent", np.int64),  # The version that makes it.
        ("cell", np.int64),
        ("weight", np.float64),  # Its logarithm.
        ("merit", np.float64),  # What the model and the critic have given the whole version.
        ("faults", np.float64),  # The cost of the rules that the whole version has broken.
    ],
    align=True,
)


class Beam(NamedTuple):
    cells: np.ndarray  # uint8 (versions, steps, voices)
    versions: np.ndarray  # CHOICE (versions,): the latest choice of each.
    choices: np.ndarray  # CHOICE: room for those of one turn.
    state: np.ndarray  # Indexed by the names below.


STEP, VOICE, ALIVE, CHOSEN, SINCE, DICE = range(6)  # The turn; the counts of versions and choices; see `Decoder`.


@inner
def thin(beam: Beam, count: int) -> None:
    """Keep `count` of the choices. With a count of one, this is a plain draw."""
    choices = beam.choices[: beam.state[CHOSEN]]
    if len(choices) <= count:
        return
    keys = np.empty(len(choices))
    for index, choice in enumerate(choices):
        keys[index] = choice.weight - np.log(-np.log(_roll(beam.state)))
    threshold, kept = _nth_highest(keys.copy(), count), 0
    for index, choice in enumerate(choices):
        if keys[index] > threshold:
            choice.weight -= np.log(-np.expm1(-np.exp(max(choice.weight - threshold, -30.0))))
            choices[kept], kept = choice, kept + 1
    beam.state[CHOSEN] = kept


@inner
def take_choices(beam: Beam) -> None:
    """Make the choices the versions. A parent's first choice takes its place, and the others take those left over."""
    t, v, count = beam.state[STEP], beam.state[VOICE], beam.state[CHOSEN]
    places, taken, spare = np.full(count, -1), np.zeros(len(beam.versions), np.bool_), 0
    for index in range(count):
        parent = beam.choices[index].parent
        if not taken[parent]:
            places[index], taken[parent] = parent, True
    for index in range(count):
        choice = beam.choices[index]
        if places[index] < 0:
            while taken[spare]:
                spare += 1
            places[index], taken[spare] = spare, True
            for then in range(beam.state[SINCE], t + 1):
                for u in range(beam.cells.shape[2]):
                    beam.cells[spare, then, u] = beam.cells[choice.parent, then, u]
        beam.versions[places[index]], beam.cells[places[index], t, v] = choice, choice.cell
    beam.state[ALIVE] = count


@inner
def _roll(state: np.ndarray) -> float:
    """Uniform between 0 and 1, by SplitMix64: a generator of NumPy's is slow to pass to a kernel."""
    state[DICE] += 1
    bits = np.uint64(state[DICE]) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return (np.float64(bits >> np.uint64(12)) + 0.5) / 2.0**52


@inner
def _nth_highest(values: np.ndarray, rank: int) -> float:
    """Counting from 0, by Hoare's selection, which compiles far sooner than `np.partition`. It shuffles the values."""
    first, last = 0, len(values) - 1
    while first < last:
        pivot, left, right = values[rank], first, last
        while left <= right:
            while values[left] > pivot:
                left += 1
            while values[right] < pivot:
                right -= 1
            if left <= right:
                values[left], values[right], left, right = values[right], values[left], left + 1, right - 1
        first, last = left if right < rank else first, right if rank < left else last
    return values[rank]
