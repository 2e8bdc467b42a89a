"""A bass under a melody, by one of Bach-Prop's networks."""

from dataclasses import replace

import numpy as np

from fugue.analysis.bass import Events
from fugue.errors import FugueError
from fugue.models.bach_prop import BachProp
from fugue.score import Note, Score

OCTAVES = np.array([36, 48, 60])  # The Cs from which a bass counts its notes.
MIDDLE, HIGHEST = 50, 62
PULL = 0.04  # Towards the middle of the voice: the cost of a semitone squared, where a leap costs 1 a semitone.


def add_bass(melody: Score, network: BachProp, *, seed: int | None = None, power: float = 1.0) -> Score:
    """The top voice, untouched, over a new bass. With a seed the network's choice is random, weighted by activation.

    The networks learnt only major keys, so they hear a minor tune in its relative major.
    """
    tune = replace(melody, names=()).with_voices(melody.voices[:1])
    events = Events.of_melody(replace(tune, key=tune.key._replace(minor=False)))
    if not len(events):
        raise FugueError("the melody has no notes")
    degrees = network.predict(events, None if seed is None else np.random.default_rng(seed), power)
    pitches = _in_singable_octaves((degrees + events.tonic) % 12, np.array([note.pitch for note in events.melody]))
    bass: list[Note] = []
    for start, length, above, pitch in zip(events.starts, events.lengths, events.melody, pitches, strict=True):
        if start > above.start and bass and bass[-1].pitch == pitch:
            bass[-1] = bass[-1]._replace(length=bass[-1].length + length)
        else:
            bass.append(Note(start, length, pitch, fermata=above.fermata, new=True))
    return tune.with_voices([tune.voices[0], bass])


def _in_singable_octaves(classes: np.ndarray, melody: np.ndarray) -> list[int]:
    """The line through these pitch classes with the least leaping, near the middle of the voice and under the tune."""
    choices = classes[:, None] + OCTAVES
    costs = PULL * (choices - MIDDLE) ** 2 + 1e6 * (choices > HIGHEST) + 1e3 * (choices > melody[:, None])
    total, origins = costs[0], []
    for before, now, cost in zip(choices, choices[1:], costs[1:], strict=False):
        ways = total + np.abs(now[:, None] - before)
        origins.append(ways.argmin(axis=1))
        total = ways.min(axis=1) + cost
    path = [total.argmin()]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return choices[np.arange(len(choices)), path[::-1]].tolist()
