import numpy as np
import pytest

from fugue.errors import FugueError
from fugue.grid import Grid
from fugue.lab.evaluation import evaluate, evaluation_folds, folds, study_grid
from fugue.models.bach import BachModel
from fugue.score import Metre
from tests.pieces import fugue, wandering


def test_the_splits():
    ((training, testing),) = evaluation_folds(101, "chronological")
    assert training.tolist() == list(range(1, 81)) and testing.tolist() == list(range(81, 101))
    assert sorted(np.concatenate([testing for _, testing in evaluation_folds(101, "shuffled")])) == list(range(1, 101))
    assert all(training.max() < testing.min() for training, testing in folds(101, "chronological"))


def test_the_unfinished_bar_is_left_out():
    assert len(study_grid(fugue())) == 238 * 16


def test_shuffling_flatters_ridge():
    shuffled, unseen = (evaluate(fugue(40), "ridge", split=split) for split in ("shuffled", "chronological"))
    assert shuffled.accuracy > 0.85 and unseen.accuracy < 0.5 < unseen.repeat_accuracy
    assert unseen.training_accuracy > 0.99 and shuffled.nll < unseen.nll


def test_the_echo_state_network_matches_the_paper():
    found, dummy = evaluate(fugue(), "esn"), evaluate(fugue(), "dummy")
    assert (found.accuracy, found.training_accuracy) == pytest.approx((0.482, 0.663), abs=0.02)
    assert found.accuracy_on_changes > 2 * dummy.accuracy_on_changes
    assert dummy.nll == pytest.approx(np.log([24, 28, 24, 28]).mean())


def test_pieces_are_pooled_by_voice_step():
    pieces = wandering(1, bars=3), wandering(4, bars=9)
    each, both = [evaluate(piece, "ridge") for piece in pieces], evaluate(pieces, "ridge")
    assert both.cells == sum(found.cells for found in each)
    assert both.nll == pytest.approx(sum(found.nll * found.cells for found in each) / both.cells)


def test_a_pretrained_model_is_scored_on_whole_pieces():
    piece = fugue(24)
    nll, _ = BachModel.load().predict_grid(Grid.of(piece))
    found = evaluate(piece, "bach", split=None)
    assert (found.nll, found.cells, found.training_accuracy) == (pytest.approx(nll.mean()), nll.size, None)
    assert evaluate(piece, "bach", split=None, memory=False).nll > found.nll


def test_a_piece_can_be_too_short():
    with pytest.raises(FugueError, match="too short"):
        evaluate(wandering(2, bars=1, metre=Metre(2, 4)), "ridge")
