"""Fit the weights of fugue/formats/upbeat.py on the chorales and folk tunes that music21 ships, and print them.

python scripts/fit_upbeat.py
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from importlib.resources import files
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from fugue import formats
from fugue.errors import FugueError
from fugue.formats.corrections import with_metre
from fugue.formats.upbeat import evidence
from fugue.score import Score

CORPUS = Path(str(files("music21") / "corpus"))
TUNES = {"essenFolksong": 900, "airdsAirs": 150, "oneills1850": 150}
PLAYERS = [(0, 0)] * 3 + [(8, 0), (8, 8), (0, 15)]  # The spread of their velocities, and their accent on a downbeat.
SHRINKAGE = 0.1


def pieces(dice: np.random.Generator) -> Iterator[Score]:
    for path in sorted(CORPUS.glob("bach/*.mxl")):
        with suppress(FugueError):
            chorale = formats.load(path)
            yield from (chorale, chorale.with_voices(chorale.voices[:1]))
    for folder, count in TUNES.items():
        text = b"\n".join(path.read_bytes() for path in sorted(CORPUS.glob(f"{folder}/*.abc")))
        tunes = re.split(rb"(?m)^(?=X:)", text)
        for index in dice.choice(len(tunes), count, replace=False):
            with suppress(FugueError):
                yield formats.read(tunes[index], "tune.abc")


def examples(dice: np.random.Generator) -> Iterator[tuple[np.ndarray, int]]:
    """The evidence for each upbeat, and which is right."""
    for score in pieces(dice):
        entry = min(note.start for note in score.notes)
        if len(score.metres) > 1 or entry != -score.pickup % score.metres[0].bar:
            continue
        notes = list(score.notes)
        downbeats = np.array([note.start % score.metres[0].bar == 0 for note in notes])
        spread, accent = PLAYERS[dice.integers(len(PLAYERS))]
        forces = np.round(dice.normal(80 + accent * downbeats, spread))
        accents = np.stack([[float(note.start - entry) for note in notes], forces], 1)
        upbeats, columns = evidence(with_metre(score, None, Fraction(0)), accents)
        if score.pickup in upbeats:
            yield columns, upbeats.index(score.pickup)


def main() -> None:
    data = list(examples(np.random.default_rng(0)))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = SHRINKAGE * weights @ weights, 2 * SHRINKAGE * weights
        for columns, right in data:
            odds = columns @ weights - logsumexp(columns @ weights)
            total, slope = total - odds[right], slope + np.exp(odds) @ columns - columns[right]
        return total, slope

    weights = minimize(loss, np.zeros(data[0][0].shape[1]), jac=True, method="L-BFGS-B").x
    right = np.mean([np.argmax(columns @ weights) == right for columns, right in data])
    print(f"{right:.1%} of {len(data)} right", weights.round(1).tolist(), sep="\n")


if __name__ == "__main__":
    main()
