from fractions import Fraction

import numpy as np

from fugue import formats
from fugue.analysis.faults import parallels
from fugue.compiled import kernel
from fugue.compose.canvas import Canvas
from fugue.compose.search import Search
from fugue.compose.search.selection import CHOICE, CHOSEN, Beam, thin
from fugue.compose.settings import Settings


@kernel(cache=False)
def thinned(beam, count):
    thin(beam, count)


def test_thinning_keeps_each_choices_weight_on_average():
    weights, totals, state = np.array([5, 1, 0.6, 0.3, 0.1]), np.zeros(5), np.zeros(6, np.int64)
    for _ in range(4000):
        choices, state[CHOSEN] = np.zeros(5, CHOICE), 5
        choices["cell"], choices["weight"] = range(5), np.log(weights)
        thinned(Beam(np.zeros((1, 1, 1), np.uint8), choices[:1], choices, state), 3)
        assert state[CHOSEN] == len(set(choices["cell"][:3])) == 3
        totals[choices["cell"][:3]] += np.exp(choices["weight"][:3])
    assert np.allclose(totals / 4000, weights, rtol=0.12)


class WhiteKeys:
    """A model that knows nothing of the search's insides."""

    def start(self, grid, given, hints, music, versions):
        pass

    def advance(self, cells, step, voice):
        self.versions = len(cells)

    def score_actions(self):
        return np.tile(np.array([0, -9, 0], np.float32), (1, self.versions, 1))

    def score_pitches(self, versions, pitches):
        return np.where(np.isin(pitches % 12, (0, 2, 4, 5, 7, 9, 11)), 0, -30).astype(np.float32)[None]

    def reorder(self, parents, since):
        assert (parents[parents] == parents).all()


def test_the_search_takes_another_model():
    canvas = Canvas.of(formats.load("fugue-c-minor").before(Fraction(40)), Fraction(44), Fraction(60))
    search = Search(canvas, Settings(polish=0.5), WhiteKeys())
    new = search.grid(search.write(canvas, search.opening(), len(canvas.grid), lambda music: None).music)[44 * 4 :]
    assert new.onset.sum() > 20 and set(new.pitch[new.onset] % 12) <= {0, 2, 4, 5, 7, 9, 11} and not len(parallels(new))
