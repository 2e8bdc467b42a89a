"""Train the voice separator's two networks on a folder of scores with known voices. Held-out pieces are skipped.

python scripts/train_separation.py ../shared/corpus
"""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier

from fugue import formats
from fugue.formats.separation import WEIGHTS, Texture
from fugue.lab.corpus import HELD_OUT
from fugue.score import Note, Score

EASY_SHARE = 0.25  # Of the pairs that are no link, so many are trained on; the bias makes up for it.


def versions(score: Score) -> Iterator[list[list[Note]]]:
    """The piece, and the piece upside down, which is counterpoint too."""
    yield [list(voice) for voice in score.voices]
    yield [[note._replace(pitch=127 - note.pitch) for note in voice] for voice in score.voices[::-1]]


def examples(voices: list[list[Note]]) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    texture = Texture([note for voice in voices for note in voice])
    truth = np.repeat(range(len(voices)), [len(voice) for voice in voices])[texture.order]
    previous = np.full(len(truth), -1)
    for voice in range(len(voices)):
        own = np.flatnonzero(truth == voice)
        previous[own[1:]] = own[:-1]
    links = texture.link_features(slice(None), texture.note_features()), texture.earlier == previous[:, None]
    places = texture.place_features(len(voices)), truth[:, None] == np.arange(len(voices))
    return {"link": links, "place": places}


def train(pieces: list[tuple[np.ndarray, np.ndarray]], negatives: float) -> list[np.ndarray]:
    random = np.random.default_rng(0)
    kept = [labels | (random.random(labels.shape) < negatives) for _, labels in pieces]
    inputs, labels = (np.concatenate([p[i][keep] for p, keep in zip(pieces, kept, strict=True)]) for i in (0, 1))
    network = MLPClassifier((96, 48), batch_size=1024, learning_rate_init=0.0015, max_iter=25, random_state=0)
    network.fit(inputs, labels)
    network.intercepts_[-1] += np.log(negatives)
    return [np.vstack(layer).astype(np.float32) for layer in zip(network.coefs_, network.intercepts_, strict=True)]


def main(folder: str) -> None:
    scores = [formats.load(path) for path in sorted(Path(folder).rglob("*.krn")) if path.stem not in HELD_OUT]
    data = [examples(voices) for score in scores for voices in versions(score)]
    layers = {}
    for name, negatives in ("link", EASY_SHARE), ("place", 0.5):
        for index, layer in enumerate(train([piece[name] for piece in data], negatives)):
            layers[f"{name}{index}"] = layer
    np.savez_compressed(WEIGHTS, **layers)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Stochastic Optimizer")  # It is stopped early on purpose.
    main(sys.argv[1])
