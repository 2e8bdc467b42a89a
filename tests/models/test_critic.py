import numpy as np

from fugue import formats
from fugue.compose.continuation import continue_piece
from fugue.compose.settings import Settings
from fugue.grid import Grid
from fugue.lab.critic import _damped, correction
from fugue.models.bach.critic import list_events
from fugue.models.bach.critic.scene import EVENTS, Scene
from fugue.models.bach.critic.weights import Habits, count, load_critic, load_habits
from fugue.models.bach.cues import cells_of


def events(score, start=0):
    grid = Grid.of(score)
    scene = Scene.of(grid, np.array([70, 64, 57, 50]), np.full(len(grid), 0.25), 0.2)
    return list_events(cells_of(grid), scene.in_keys(np.full(len(grid), 14)), start, len(grid))


def test_events_of_every_kind_get_numbers_of_their_own():
    found = events(formats.load("contrapunctus-14"))
    assert len(set((found // EVENTS).tolist())) == 41
    assert (count(found) > 0).sum() > 3000 and count(found).max() < 0.05 * len(found)


def test_a_round_of_training_prefers_bach_to_the_music_that_it_was_shown():
    weights, difference = correction([formats.load("contrapunctus-1")], False, Settings("dummy"), 4)
    piece = formats.load("contrapunctus-14")
    dummy = continue_piece(piece, Settings("dummy"))
    assert difference > 0.2
    assert weights[events(piece, 208 * 16) % EVENTS].mean() > 2 * abs(weights[events(dummy, 238 * 16) % EVENTS].mean())


def test_events_that_go_together_are_corrected_less_than_those_that_do_not():
    ours = np.full((20, 20), 10.0)
    apart, together = _damped(ours + 20 * np.eye(20), ours), _damped(ours + 1, ours)
    assert apart.min() > 1.5 * together.max() > 0


def test_a_piece_is_peculiar_in_what_it_does_more_than_other_music():
    slow, quick = (events(formats.load(name)) for name in ("contrapunctus-14", "fugue-c-minor"))
    peculiar = Habits.of(np.append(slow, quick)).peculiarities(slow[: len(slow) // 2])
    assert peculiar[slow[len(slow) // 2 :] % EVENTS].mean() > peculiar[quick % EVENTS].mean()
    assert not load_habits().peculiarities(slow[:0]).any()


def test_every_style_has_its_critic():
    assert all(load_critic(style + search).any() for style in ("fugue", "chorale") for search in ("", " quick"))
    assert (load_critic("whole fugue") != load_critic("fugue")).any()
