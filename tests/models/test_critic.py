import numpy as np

from fugue import formats
from fugue.compose.continuation import continue_piece
from fugue.compose.settings import Settings
from fugue.grid import Grid
from fugue.lab.critic import correction
from fugue.models.bach.critic import list_events, load_critics
from fugue.models.bach.critic.scene import EVENTS, Scene
from fugue.models.bach.cues import cells_of


def events(score, start=0):
    grid = Grid.of(score)
    scene = Scene.of(grid, np.array([70, 64, 57, 50]), np.full(len(grid), 0.25), 0.2)
    return list_events(cells_of(grid), scene.in_keys(np.full(len(grid), 14)), start, len(grid))


def test_events_of_every_kind_get_numbers_of_their_own():
    found = events(formats.load("contrapunctus-14"))
    assert 0 <= found.min() <= found.max() < EVENTS
    assert len(set(found.tolist())) > 3000 and np.bincount(found).max() < 0.05 * len(found)


def test_a_round_of_training_prefers_bach_to_the_music_that_it_was_shown():
    weights, difference = correction([formats.load("contrapunctus-1")], False, Settings("dummy"), 4)
    piece = formats.load("contrapunctus-14")
    dummy = continue_piece(piece, Settings("dummy"))
    assert difference > 0.2
    assert weights[events(piece, 208 * 16)].mean() > 2 * abs(weights[events(dummy, 238 * 16)].mean())


def test_every_style_has_its_critic():
    assert all(load_critics()[style + search].any() for style in ("fugue", "chorale") for search in ("", " quick"))
    assert (load_critics()["whole fugue"] != load_critics()["fugue"]).any()
