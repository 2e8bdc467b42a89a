"""People's harmonic analyses of Bach's chorales, to train the analyst on and to measure it by."""

import csv
from collections import defaultdict
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from fugue import formats
from fugue.lab.corpus import subsets_of
from fugue.score import Key, Score


class Label(NamedTuple):
    """It holds until the next. Pitch classes count from C."""

    onset: Fraction
    key: Key
    root: int
    bass: int
    classes: frozenset[int]


class Analysed(NamedTuple):
    score: Score
    labels: list[Label]


def read_analyses(folder: Path, table: Path) -> dict[str, list[Analysed]]:
    """The scores beside `numerals.csv`, by the subset of the `table` of chorales that they are editions of."""
    labels = defaultdict(list)
    with (folder / "numerals.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            chord = int(row["root"]), int(row["bass"]), frozenset(map(int, row["pitch_classes"].split()))
            labels[row["chorale"]].append(Label(Fraction(row["onset"]), Key.parse(row["key"]), *chord))
    scores = [formats.load(folder / f"{name}.krn", repeats=False) for name in labels]
    found = defaultdict(list)
    for subset, score, own in zip(subsets_of(scores, table), scores, labels.values(), strict=True):
        found[subset].append(Analysed(score, own))
    return found
