import numpy as np
import pytest
from sklearn.linear_model import Ridge as TheirRidge

from fugue.lab import search
from fugue.lab.evaluation import folds
from fugue.lab.search import Search, best_trial, tune_one_at_a_time
from fugue.models import cache
from fugue.models.ridge import Ridge
from tests.pieces import pitches

PITCH = pitches(24)[-160:]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FUGUE_CACHE", str(tmp_path))
    cache.forget()


def test_the_candidates_come_from_the_papers_ranges():
    ridge, mlp = Search("ridge").candidates(), Search("mlp").candidates()
    assert len(ridge) == len(mlp) == 100 and Search("ridge", seed=1).candidates() != ridge
    assert all(1 <= each["window"] <= 400 and 1e-5 <= each["beta"] <= 1e3 for each in ridge)
    assert {each["batch"] for each in mlp} == {16, 32, 64, 128, 256, 512}


def test_ridge_scores_are_scikit_learns():
    for trial in Search("ridge", "shuffled", count=3).run(PITCH, jobs=2):
        model, scores = Ridge(**trial.hyperparameters).fit(PITCH), []
        windows, targets = model.windows(PITCH).astype(float), model.classes_.targets(PITCH)
        for training, testing in folds(len(PITCH), "shuffled"):
            theirs = TheirRidge(alpha=model.beta**2).fit(windows[training], targets[training])
            scores.append((model.classes_.likeliest(theirs.predict(windows[testing])) == PITCH[testing]).mean())
        assert trial.accuracy == pytest.approx(np.mean(scores))


def test_a_stopped_search_resumes_where_it_was():
    plan, seen = Search("ridge", count=6), []

    def stop_at_two(share, trials):
        if len(trials) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        plan.run(PITCH, stop_at_two, jobs=1)
    cache.forget()
    trials = plan.run(PITCH, lambda share, trials: seen.append(len(trials)), jobs=1)
    assert seen[0] >= 2 and len(seen) < 6 == len(trials) and trials[0] == best_trial(trials)


@pytest.mark.parametrize("model", ["mlp", "esn"])
def test_the_preset_ends_when_its_minute_is_up(model, monkeypatch):
    monkeypatch.setattr(search, "MINUTE", 1e-9)
    (trial,) = Search(model, quick=True).run(PITCH[-48:], jobs=1)
    assert 0 < trial.accuracy <= 1


def test_tuning_in_turn_keeps_the_best_training_accuracy(monkeypatch):
    monkeypatch.setitem(search.UNTUNED, "units", 20)
    monkeypatch.setattr(search, "TUNED_IN_TURN", {"input_scale": (0.1, 2), "leak": (0.1, 1)})
    trials = tune_one_at_a_time(PITCH)
    assert [trial.varied for trial in trials] == ["input_scale"] * 2 + ["leak"] * 2
    kept = max(trials[:2], key=lambda trial: trial.training_accuracy).hyperparameters["input_scale"]
    assert [trial.hyperparameters["input_scale"] for trial in trials[2:]] == [kept] * 2
