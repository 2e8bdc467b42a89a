from copy import copy
from itertools import islice

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import Ridge as TheirRidge

from fugue.errors import FugueError
from fugue.lab.evaluation import folds
from fugue.models.base import quietly
from fugue.models.dummy import Dummy
from fugue.models.esn import Esn
from fugue.models.mlp import Mlp
from fugue.models.ridge import Ridge
from tests.pieces import pitches

PITCH = pitches(40)[-320:]
STEPS = np.arange(1, len(PITCH))
SMALL = [Ridge(), Ridge(window=3), Mlp(window=4, hidden=32), Esn(units=150, feedback_scale=0.5, beta=1.0), Dummy()]


@pytest.fixture(scope="module", params=SMALL, ids=lambda model: model.name)
def model(request):
    return clone(request.param).fit(PITCH)


def test_following_gives_the_scores_without_seeing_ahead(model):
    written, found = np.where(np.arange(len(PITCH))[:, None] < 200, PITCH, 99), []
    for step, scores in enumerate(islice(model.follow(written, 200), 100), 200):
        found.append(scores.copy())
        written[step] = PITCH[step]
    assert np.allclose(found, model.scores(PITCH, np.arange(200, 300)), atol=1e-4)


def test_models_learn_and_the_dummy_does_not(model):
    assert model.score(PITCH, STEPS) < 0.15 if isinstance(model, Dummy) else model.score(PITCH, STEPS) > 0.6


@pytest.mark.parametrize("window", [2, 40])
def test_ridge_is_scikit_learns_with_few_inputs_and_with_many(window):
    training, testing = folds(len(PITCH), "shuffled")[0]
    ours = Ridge(window=window).fit(PITCH, training)
    windows = ours.windows(PITCH).astype(float)
    theirs = TheirRidge(alpha=2.6**2).fit(windows[training], ours.classes_.targets(PITCH[training]))
    assert np.allclose(ours.scores(PITCH, testing), theirs.predict(windows[testing]), atol=1e-4)


@pytest.mark.parametrize("window", [2, 40])
@pytest.mark.parametrize("split", ["shuffled", "chronological"])
def test_ridges_shared_folds_predict_as_separate_fits_do(window, split):
    every = folds(len(PITCH), split)
    for found, (training, testing) in zip(Ridge(window).predict_folds(PITCH, every, quietly), every, strict=True):
        assert (found == Ridge(window).fit(PITCH, training).predict(PITCH, testing)).all()


def test_the_perceptrons_gradient_is_that_of_its_loss():
    model = Mlp(window=2, hidden=5, beta=0.1, epochs=1).fit(PITCH)
    model.hidden_, model.heads_ = model.hidden_.astype(float), model.heads_.astype(float)
    batch = model.windows(PITCH)[STEPS[:20]], model.classes_.targets(PITCH[STEPS[:20]])

    def loss(hidden, heads):
        moved = copy(model)
        moved.hidden_, moved.heads_ = hidden, heads
        return 4 * moved.gradients(*batch)[0] + 0.01 * ((hidden[:-1] ** 2).sum() + (heads[:-1] ** 2).sum())

    rng, layers = np.random.default_rng(0), (model.hidden_, model.heads_)
    nudges = [1e-7 * rng.normal(size=layer.shape) for layer in layers]
    expected = sum((slope * nudge).sum() for slope, nudge in zip(model.gradients(*batch)[1], nudges, strict=True))
    assert loss(*map(np.add, layers, nudges)) - loss(*layers) == pytest.approx(expected, rel=1e-3)


def test_the_perceptron_stops_early():
    assert len(Mlp(window=2, hidden=16).fit(PITCH).curve_) < 100


def test_the_reservoir_has_its_radius_and_follows_its_equation():
    model = Esn(units=200, radius=0.8, feedback_scale=1.0).fit(PITCH)
    echo = np.zeros((200, 200))
    np.put_along_axis(echo, model.sources_, model.strengths_, axis=1)
    assert abs(np.linalg.eigvals(echo)).max() == pytest.approx(0.8, rel=0.02)
    before, after = model.states(PITCH[:50])[-2:]
    heard = model.classes_.inputs(PITCH[49]) @ model.input_ + model.classes_.targets(PITCH[49:50])[0] @ model.feedback_
    assert np.allclose(after, 0.9 * before + 0.1 * np.tanh(heard + echo @ before + model.offset_), atol=1e-5)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"units": 1e9}, "from 20 to 3000"),
        ({"units": 30.5}, "whole"),
        ({"leak": np.nan}, "leak"),
        ({"x": 1}, "no setting"),
    ],
)
def test_bad_hyperparameters_are_named(values, message):
    with pytest.raises(FugueError, match=message):
        Esn().set_params(**values).fit(PITCH)
