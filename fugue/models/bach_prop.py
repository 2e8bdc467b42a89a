"""Bach-Prop (Meyerson, 2001): three small networks that guess a bass, one event at a time.

    y(t) = sigmoid(W · [x(t), sigmoid(V · x(t) + c), y(t - 1), 1])

x holds the soprano's past, present and next degree, twelve units each, and y the bass's twelve degrees. The pre-wired
network has the middle term: seven chord units for each soprano note, each joined only to the three degrees of one
triad of the major scale. The recurrent network has the copy of its last output. The third has both.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from fugue.analysis.bass import Events
from fugue.errors import FugueError
from fugue.storage import ASSETS, atomic

NETWORKS = {"prop-recurrent": "Recurrent", "prop-prewired": "Pre-wired", "prop-both": "Recurrent and pre-wired"}
WEIGHTS = ASSETS / "bach-prop.npz"
SWEEPS, LEARNING_RATE = 5000, 0.1
SCALE = (0, 2, 4, 5, 7, 9, 11)
TRIADS = np.array([[degree in (SCALE * 2)[root : root + 5 : 2] for degree in range(12)] for root in range(7)])
LENGTH_CLASSES = (0.5, 1, 2, 4)  # Shorter, quaver, crotchet, minim, and semibreve or fermata.


class Design(NamedTuple):
    """A network, and which of the paper's proposals it takes up."""

    network: str = "prop-both"
    context: bool = False  # Three soprano notes each way, and in a recurrent network two past bass notes.
    lengths: bool = False  # Five more inputs, for the length of the soprano's note.

    @property
    def reach(self) -> int:
        return 3 if self.context else 1

    @property
    def memory(self) -> int:
        """How many past outputs are copied back."""
        return 0 if self.network == "prop-prewired" else 2 if self.context else 1

    @property
    def wiring(self) -> np.ndarray:
        """(chord units, inputs): which are joined. The last input is the bias."""
        notes = 2 * self.reach + 1
        chords = np.kron(np.eye(notes), TRIADS)[: 0 if self.network == "prop-recurrent" else None]
        return np.hstack([chords, np.zeros((len(chords), 5 * self.lengths)), np.ones((len(chords), 1))])

    def inputs(self, events: Events) -> np.ndarray:
        """(events, inputs). Beyond either end of the tune, a note's twelve units are all off."""
        notes = np.pad(np.eye(12)[events.soprano], ((self.reach, self.reach), (0, 0)))
        columns = [notes[shift : shift + len(events)] for shift in range(2 * self.reach + 1)]
        if self.lengths:
            quarters = [4 if note.fermata else float(note.length) for note in events.melody]
            columns.append(np.eye(5)[np.digitize(quarters, LENGTH_CLASSES)])
        return np.hstack([*columns, np.ones((len(events), 1))])


class BachProp:
    def __init__(self, design: Design | None = None, seed: int = 0) -> None:
        self.design, self.seed = design or Design(), seed
        if self.design.network not in NETWORKS:
            raise FugueError(f"the network must be one of {', '.join(NETWORKS)}, not {self.design.network!r}")

    def fit(self, chorales: Sequence[Events], sweeps: int = SWEEPS, lines: int | None = None) -> BachProp:
        """A sweep is one event. They come in order and over again: all of them, or the first `lines`.

        The weights kept are the mean over the later half of the sweeps, so that the last chorale does not rule them.
        """
        wiring, random = self.design.wiring, np.random.default_rng(self.seed)
        self.chords_ = wiring * random.uniform(-0.1, 0.1, wiring.shape)
        self.outputs_ = random.uniform(-0.1, 0.1, (12, sum(wiring.shape) + 12 * self.design.memory))
        chords, outputs, past = 0 * self.chords_, 0 * self.outputs_, np.zeros(12 * self.design.memory)
        course = islice(cycle(islice(self._lines(chorales), lines)), sweeps)
        for sweep, (opens, inputs, target) in enumerate(course):
            past = self._learn(inputs, past * (not opens), target, wiring)
            if sweep >= sweeps // 2:
                chords += self.chords_
                outputs += self.outputs_
        self.chords_, self.outputs_ = chords / (sweeps - sweeps // 2), outputs / (sweeps - sweeps // 2)
        return self

    def activations(self, events: Events) -> np.ndarray:
        """(events, 12)."""
        found, past = np.empty((len(events), 12)), np.zeros(12 * self.design.memory)
        for event, inputs in enumerate(self.design.inputs(events)):
            found[event] = self._forward(inputs, past)[1]
            past = np.concatenate([found[event], past])[: len(past)]
        return found

    def predict(self, events: Events, random: np.random.Generator | None = None, power: float = 1.0) -> np.ndarray:
        """A degree for each event: the most active, or with `random` a choice weighted by activation to a power."""
        strength = np.log(self.activations(events))
        return (strength if random is None else power * strength + random.gumbel(size=strength.shape)).argmax(axis=1)

    def _forward(self, inputs: np.ndarray, past: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        units = np.concatenate([_sigmoid(self.chords_ @ inputs), inputs, past])
        return units, _sigmoid(self.outputs_ @ units)

    def _learn(self, inputs: np.ndarray, past: np.ndarray, target: np.ndarray, wiring: np.ndarray) -> np.ndarray:
        """Back-propagate the cross-entropy of one event, and return what is copied back to the next."""
        units, output = self._forward(inputs, past)
        error, chords = LEARNING_RATE * (target - output), units[: len(wiring)]
        self.chords_ += wiring * np.outer(error @ self.outputs_[:, : len(wiring)] * chords * (1 - chords), inputs)
        self.outputs_ += np.outer(error, units)
        return np.concatenate([output, past])[: len(past)]

    def _lines(self, chorales: Sequence[Events]) -> Iterable[tuple[bool, np.ndarray, np.ndarray]]:
        for events in chorales:
            yield from zip(
                np.arange(len(events)) == 0, self.design.inputs(events), np.eye(12)[events.bass], strict=True
            )


@cache
def pretrained(design: Design, training: str = "all") -> BachProp:
    """A shipped network, trained on the "paper"'s 17 chorales or on "all" the major ones."""
    network = BachProp(design)
    try:
        with np.load(WEIGHTS) as arrays:
            network.chords_, network.outputs_ = (arrays[name].astype(float) for name in _names(design, training))
    except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
        raise FugueError(f"Bach-Prop's weights are missing or damaged ({WEIGHTS.name}); install again") from error
    return network


def save_networks(networks: Iterable[tuple[str, BachProp]], path: Path) -> None:
    """Each with the name of its training."""
    arrays = {
        name: weights.astype(np.float16)
        for training, network in networks
        for name, weights in zip(_names(network.design, training), (network.chords_, network.outputs_), strict=True)
    }
    with atomic(path) as scratch:
        np.savez_compressed(scratch, allow_pickle=False, **arrays)


def _names(design: Design, training: str) -> list[str]:
    options = ["context"] * design.context + ["lengths"] * design.lengths
    return [".".join([design.network, training, *options, layer]) for layer in ("chords", "outputs")]


def _sigmoid(x: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-x))
