from itertools import combinations, product

import numpy as np
import pytest

from fugue.compose import draw, steering
from fugue.compose.continuation import continuation_canvas
from fugue.compose.sampler import example
from fugue.compose.writer import Writer
from fugue.models.dummy import Dummy
from tests.pieces import wandering


@pytest.mark.parametrize("voices", range(1, 7))
def test_chords_are_drawn_from_the_joint_distribution(voices):
    """Exactly for up to four voices; closely, by Gibbs sweeps, for more."""
    canvas, rng = continuation_canvas(wandering(voices, bars=1), bars=1), np.random.default_rng(voices)
    piece = example(canvas)
    sheet = Writer(canvas, Dummy().fit(piece.pitch), steering.first_guess(piece), 1, "steered", 0).sheet
    sheet.counts[:] = [2, 3, 2, 3, 2, 2][:voices]
    sheet.weights[:], sheet.pairs[:] = rng.random(sheet.weights.shape), rng.random(sheet.pairs.shape) + 0.05
    exact, found = np.zeros((2, *sheet.counts))
    for chord in product(*map(range, sheet.counts)):
        pairs = [sheet.pairs[a, b, chord[a], chord[b]] for a, b in combinations(range(voices), 2)]
        exact[chord] = np.prod(sheet.weights[range(voices), chord]) * np.prod(pairs)
    for luck in rng.random((8000, (draw.SWEEPS + 1) * voices)):
        draw.choose(sheet, draw.STEERED, luck)
        found[tuple(sheet.chosen)] += 1
    assert abs(found / found.sum() - exact / exact.sum()).sum() / 2 < 0.04
