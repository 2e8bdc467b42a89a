import importlib.util
import json

import numpy as np
import pytest

from fugue import formats
from fugue.cli import main
from fugue.grid import Grid
from fugue.lab.corpus import gather
from fugue.models.bach import BachModel
from tests.conftest import require


@pytest.fixture
def train():
    require(importlib.util.find_spec("torch"), "needs PyTorch")
    from fugue.lab.training import train

    return train


def test_held_out_music_is_left_out_under_any_name_and_in_any_key(tmp_path):
    secret = formats.load("fugue-c-minor")
    higher = secret.with_voices([n._replace(pitch=n.pitch + 2, alter=None) for n in line] for line in secret.voices)
    pieces = {"wtc1f02": secret, "copy": higher, "last": formats.load("contrapunctus-14")}
    for name, score in (pieces | {"fine": formats.load("fugue-g-major")}).items():
        formats.save(score, tmp_path / f"{name}.mid")
    (tmp_path / "broken.mid").write_text("not music")
    scores, _, skipped = gather([tmp_path])
    assert [score.title for score in scores] == ["fine"]
    assert sorted(reason.split(":")[0] for reason in skipped) == ["broken.mid", "copy", "last"]


def test_a_held_out_piece_with_added_parts_is_left_out_but_another_setting_of_its_tune_is_not(tmp_path):
    secret, other = formats.load("chorale-g-major"), formats.load("chorale-a-major")
    fuller = secret.with_voices([other.voices[0], *secret.voices, other.voices[3]])
    for name, score in {"fuller": fuller, "setting": secret.with_voices([secret.voices[0], *other.voices[1:]])}.items():
        formats.save(score, tmp_path / "scores" / f"{name}.mid")
    formats.save(secret, tmp_path / "valid" / "secret.mid")
    found = gather([tmp_path / "scores"], validation=[tmp_path / "valid"])
    assert [score.title for score in found.training] == ["setting"] and len(found.validation["valid"]) == 1


def test_only_the_training_chorales_are_gathered(tmp_path):
    def chorale(seed):
        return np.random.default_rng(seed).integers(40, 80, (12, 4)).repeat(4, axis=0).tolist()

    subsets = {"train": [chorale(0), chorale(1)], "valid": [chorale(1)], "test": [chorale(2)]}
    (tmp_path / "chorales.json").write_text(json.dumps(subsets))
    assert [score.title for score in gather([tmp_path])[0]] == ["train/0"]


def test_an_interrupted_run_resumes_to_the_same_weights(train, tmp_path):
    def interrupt(epoch, loss, validation):
        raise KeyboardInterrupt

    scores, epochs, unseen = [formats.load("chorale-c-major")], [], []
    validation = {"other": [formats.load("chorale-f-major")]}
    whole = train(scores, tmp_path / "whole.npz", 2, report=lambda *told: unseen.append(told[2]), validation=validation)
    assert unseen[1]["other"] < unseen[0]["other"]
    with pytest.raises(KeyboardInterrupt):
        train(scores, tmp_path / "parts.npz", 2, report=interrupt)
    resumed = train(scores, tmp_path / "parts.npz", 2, report=lambda epoch, *_: epochs.append(epoch))
    assert epochs == [2] and sorted(path.name for path in tmp_path.iterdir()) == ["parts.npz", "whole.npz"]
    assert all(np.array_equal(array, resumed.weights[name]) for name, array in whole.weights.items())


def test_the_command_learns_a_users_scores_and_the_result_composes(train, tmp_path):
    piece, weights = formats.load("fugue-b-major"), tmp_path / "mine.npz"
    formats.save(piece, tmp_path / "scores" / "mine.mid")
    assert main(["train", str(tmp_path / "scores"), "--epochs", "4", "-o", str(weights)]) == 0
    before, after = (BachModel.load(path).predict_grid(Grid.of(piece))[0].mean() for path in (None, weights))
    assert after < before - 0.01
    assert main(["continue", "--model", str(weights), "--bars", "2", "-o", str(tmp_path / "take.mid")]) == 0


def test_an_empty_folder_is_refused(train, tmp_path, capsys):
    assert main(["train", str(tmp_path)]) == 2
    assert "no scores" in capsys.readouterr().err
