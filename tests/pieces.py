"""Small pieces for tests of the models."""

from fractions import Fraction
from functools import cache

import numpy as np

from fugue import formats
from fugue.grid import Grid
from fugue.score import Metre, Note, Score


@cache
def fugue(bars=None):
    """Contrapunctus XIV, or its first bars."""
    whole = formats.load("contrapunctus-14")
    return whole if bars is None else whole.before(whole.bar(bars + 1).start)


def pitches(bars):
    return Grid.of(fugue(bars)).pitch[: 16 * bars]


def wandering(voices, bars=6, metre=Metre(), length=Fraction(1, 2), seed=0):  # noqa: B008
    """Random walks in even notes, an octave or so apart."""
    rng, count = np.random.default_rng(seed), int(bars * metre.bar / length)
    walks = 84 - 10 * np.arange(voices)[:, None] + rng.integers(-2, 3, (voices, count)).cumsum(axis=1).clip(-7, 7)
    lines = (tuple(Note(i * length, length, pitch) for i, pitch in enumerate(walk)) for walk in walks.tolist())
    return Score(tuple(lines), metres=(metre,))


def new_notes(score):
    return [note for note in score.notes if note.new]


def given_notes(score):
    return tuple(tuple(note for note in voice if not note.new) for voice in score.voices)
