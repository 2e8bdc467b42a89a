from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fugue.analysis.faults import parallels
from fugue.compose.continuation import continuation_canvas, continue_piece
from fugue.compose.sampler import example
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.grid import Grid
from fugue.models.base import MAX_STEPS
from fugue.score import Metre, Note, Score
from tests.pieces import fugue, given_notes, new_notes, wandering

DUMMY = Settings("dummy")
SMALL = {"ridge": (), "mlp": (("hidden", 8), ("epochs", 2)), "esn": (("units", 40),), "dummy": ()}


def test_bachs_notes_stay_and_the_rests_that_trail_off_are_filled(judge):
    take = continue_piece(fugue(), DUMMY, cadence=True)
    assert given_notes(take) == fugue().voices
    assert take.bar_at(min(note.start for note in new_notes(take))).number == 239 and take.end == take.bar(268).end
    grid = Grid.of(take)
    assert judge.closes_on(judge.Grid(grid.pitch.astype(int), grid.onset), tonic=2)


def test_from_a_bar_everything_is_replaced_and_nothing_of_it_is_learned():
    piece = replace(wandering(2, bars=8), metres=(Metre(), Metre(3, 4, Fraction(24))))
    canvas = continuation_canvas(piece, bars=4, from_bar=5)
    assert canvas.score.voices == piece.before(Fraction(16)).voices and canvas.score.metres == (Metre(),)
    assert len(example(canvas)) == 64 and canvas.free[64:].all() and len(canvas.grid) == 128


def test_a_rest_before_a_given_note_stays():
    piece = Score(((Note(Fraction(0), Fraction(4), 60), Note(Fraction(6), Fraction(1), 62)),))
    assert continuation_canvas(piece, bars=1).free[:, 0].tolist() == [False] * 28 + [True] * 4


@settings(max_examples=25)
@given(
    model=st.sampled_from(list(SMALL)),
    voices=st.integers(1, 6),
    bars=st.integers(1, 3),
    metre=st.sampled_from([Metre(), Metre(3, 8), Metre(5, 4), Metre(9, 16), Metre(3, 2), Metre(1, 4)]),
    length=st.sampled_from([Fraction(1, 4), Fraction(1, 8), Fraction(1, 6), Fraction(1, 5)]),
    cadence=st.booleans(),
)
def test_every_model_continues_any_piece(model, voices, bars, metre, length, cadence):
    piece = wandering(voices, bars, metre, length)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fugue.compose.steering.ROUNDS", 2)
        patch.setattr("fugue.models.registry.remember", lambda key, compute, on_disk: compute())
        take = continue_piece(piece, Settings(model, hyperparameters=SMALL[model]), bars=4, cadence=cadence)
    assert given_notes(take) == piece.voices and take.end <= take.bar(bars + 4).end
    assert all(voice[-1].new for voice in take.voices)
    grid = Grid.of(take, step := Grid.of(piece).step)
    assert cadence or not (parallels(grid)[:, 0] * step > piece.end).any()


def test_a_very_long_piece_is_learned_from_its_end():
    piece = wandering(1, bars=400, length=Fraction(2))
    assert (example(continuation_canvas(piece)).pitch == Grid.of(piece).pitch[-MAX_STEPS:]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [({"bars": 0}, "from 1 to 2000"), ({"bars": 10**9}, "from 1 to 2000"), ({"from_bar": 1}, "bars 2 to 7")],
)
def test_impossible_requests_are_explained(options, message):
    with pytest.raises(FugueError, match=message):
        continue_piece(wandering(2), DUMMY, **options)
