import csv
import json

import pytest

from fugue import formats
from fugue.cli import main
from tests.pieces import wandering


@pytest.fixture
def piece(tmp_path):
    formats.save(wandering(3), tmp_path / "piece.mid")
    return str(tmp_path / "piece.mid")


def test_the_chronological_figure_and_the_baseline_stand_beside_the_shuffled_one(piece, capsys):
    main(["evaluate", piece, "--model", "ridge", "--split", "shuffled", "--json"])
    found = json.loads(capsys.readouterr().out)
    assert {"accuracy", "accuracy_on_changes", "repeat_accuracy", "nll", "chronological_accuracy"} <= found.keys()
    main(["evaluate", piece, "--model", "ridge", "--split", "shuffled"])
    _, shuffled, chronological = capsys.readouterr().out.splitlines()
    assert f"{found['accuracy']:.1%}" in shuffled and f"{found['chronological_accuracy']:.1%}" in chronological


def test_a_subset_of_the_chorale_table(tmp_path, capsys):
    rows = [[72, 67, 64, 48]] * 8 + [[71, 67, 62, 55]] * 8
    (tmp_path / "chorales.json").write_text(json.dumps({"valid": [rows], "test": [rows, rows]}))
    main(["evaluate", str(tmp_path / "chorales.json"), "--subset", "test", "--json"])
    found = json.loads(capsys.readouterr().out)
    assert found["cells"] == 128 and found["repeat_accuracy"] == 57 / 64


def test_a_search_saves_every_trial_with_its_settings(piece, tmp_path, capsys):
    assert main(["search", piece, "--candidates", "3", "--seed", "2", "-o", str(tmp_path / "trials.csv")]) == 0
    rows = list(csv.DictReader((tmp_path / "trials.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["seed"], row["split"]) for row in rows] == [("2", "chronological")] * 3
    assert f"--set window={rows[0]['window']}" in capsys.readouterr().out


@pytest.mark.parametrize("options", ["--model dummy", "--candidates 0", "--one-at-a-time", "-o x.txt", "--jobs 0"])
def test_a_bad_search_is_refused(piece, options, capsys):
    assert main(["search", piece, *options.split()]) == 2 and capsys.readouterr().err.count("\n") == 1
