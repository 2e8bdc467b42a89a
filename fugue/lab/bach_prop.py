"""Bach-Prop's experiments: every network with every proposal of the paper, and the learning curves."""

from __future__ import annotations

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from fugue.analysis.bass import BassFigures, Events, bass_figures
from fugue.errors import FugueError
from fugue.lab.corpus import read_chorales
from fugue.models.bach_prop import NETWORKS, SCALE, SWEEPS, WEIGHTS, BachProp, Design, save_networks
from fugue.score import Key, Score
from fugue.storage import atomic

RECORD = WEIGHTS.with_suffix(".json")
PAPER_CHORALES = 17
FOREIGN_SHARE = 0.04  # A chorale keeps its key if no more of its notes than this lie outside the scale.
CURVE_LINES = (100, 250, 471, 839, 2000, 4000)
PASSES = 3  # Through a training set that is too large for the paper's 5,000 sweeps.
DESIGNS = [Design(*design) for design in product(NETWORKS, (False, True), (False, True))]


class Result(NamedTuple):
    design: Design
    training: str  # "paper" or "all".
    likeliest: BassFigures
    weighted: BassFigures  # With the random choice.


class Point(NamedTuple):
    network: str
    lines: int
    figures: BassFigures


@dataclass(frozen=True)
class Study:
    chorales: dict[str, int]  # How many are in "paper", "all" and "test".
    seed: int
    bach: BassFigures
    results: list[Result]
    curve: list[Point]

    def table(self) -> list[dict[str, object]]:
        """A row for each result under each rule of choice."""
        return [
            {**design._asdict(), "chorales": self.chorales[training], "choice": choice, **figures._asdict()}
            for design, training, likeliest, weighted in self.results
            for choice, figures in (("likeliest", likeliest), ("weighted", weighted))
        ]

    def curve_table(self) -> list[dict[str, object]]:
        return [{"network": network, "lines": lines, **figures._asdict()} for network, lines, figures in self.curve]


def run_study(
    train: Sequence[Score], test: Sequence[Score], seed: int = 0, progress: Callable[[float], None] | None = None
) -> tuple[Study, list[tuple[str, BachProp]]]:
    """Train on the major chorales of one list, and score on those of the other at the paper's own events."""
    sets, truths = training_sets(train), [Events.of_setting(score) for score in test if not score.key.minor]
    if not truths:
        raise FugueError("there is no chorale in a major key to test on")
    total = sum(map(len, sets["all"]))
    networks, results, curve = [], [], []
    for done, design in enumerate(DESIGNS, 1):
        for training, chorales in sets.items():
            network = _trained(design, chorales, sum(map(len, chorales)), seed)
            networks.append((training, network))
            results.append(
                Result(design, training, score_network(network, truths), score_network(network, truths, seed))
            )
        if design == Design(design.network):
            for lines in [*(lines for lines in CURVE_LINES if lines < total), total]:
                network = _trained(design, sets["all"], lines, seed)
                curve.append(Point(design.network, lines, score_network(network, truths)))
        if progress:
            progress(done / len(DESIGNS))
    counts = {name: len(chorales) for name, chorales in {**sets, "test": truths}.items()}
    return Study(counts, seed, bass_figures(truths, [truth.bass for truth in truths]), results, curve), networks


def chorales_in_keys(path: str | Path, subset: str, keys: Path | None = None) -> list[Score]:
    """A subset of the chorale table. `keys` is a CSV of rows like "test/3,Bb major": only those are then taken."""
    chorales = read_chorales(path, subset)
    if keys is None:
        return chorales
    rows = csv.reader(keys.read_text("utf-8-sig", "replace").splitlines())
    named = {row[0]: row[1] for row in rows if len(row) > 1}
    return [replace(score, key=Key.parse(named[score.title])) for score in chorales if score.title in named]


def training_sets(chorales: Sequence[Score]) -> dict[str, list[Events]]:
    """The first 17 major chorales that keep their key, and all the major ones, which begin with those."""
    major = [score for score in chorales if not score.key.minor]
    steady = [score for score in major if _foreign_share(score) <= FOREIGN_SHARE][:PAPER_CHORALES]
    if not steady:
        raise FugueError("there is no chorale that stays in a major key to train on")
    events = [Events.of_setting(score) for score in steady + [score for score in major if score not in steady]]
    return {"paper": events[: len(steady)], "all": events}


def score_network(network: BachProp, truths: Sequence[Events], seed: int | None = None) -> BassFigures:
    random = None if seed is None else np.random.default_rng(seed)
    return bass_figures(truths, [network.predict(truth, random) for truth in truths])


def save_study(study: Study, networks: Sequence[tuple[str, BachProp]], folder: Path) -> None:
    save_networks(networks, folder / WEIGHTS.name)
    with atomic(folder / RECORD.name) as scratch:
        scratch.write_bytes(msgspec.json.encode(study))


def recorded_study() -> Study:
    """What was measured when the shipped networks were trained."""
    return msgspec.json.decode(RECORD.read_bytes(), type=Study)


def _trained(design: Design, chorales: Sequence[Events], lines: int, seed: int) -> BachProp:
    return BachProp(design, seed).fit(chorales, max(SWEEPS, PASSES * lines), lines)


def _foreign_share(score: Score) -> float:
    return float(np.mean([(note.pitch - score.key.tonic) % 12 not in SCALE for note in score.notes]))
