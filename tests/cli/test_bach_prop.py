import json

import numpy as np

from fugue.cli import main
from fugue.lab import bach_prop

CADENCE = [[72, 67, 64, 48], [72, 69, 65, 53], [71, 67, 62, 55], [72, 67, 64, 48]]


def test_the_study_runs_on_any_table_and_saves_its_weights(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(bach_prop, "SWEEPS", 200)
    chorale = [chord for chord in CADENCE for _ in range(4)]
    (tmp_path / "table.json").write_text(json.dumps({"train": [chorale], "test": [chorale]}))
    assert main(["bach-prop", str(tmp_path / "table.json"), "--json", "--save", str(tmp_path)]) == 0
    results = json.loads(capsys.readouterr().out)["results"]
    assert {row["accuracy"] for row in results if row["choice"] == "likeliest"} == {1}
    assert len(np.load(tmp_path / "bach-prop.npz").files) == len(results)


def test_a_table_without_major_chorales_is_refused(tmp_path, capsys):
    (tmp_path / "table.json").write_text('{"train": [], "test": []}')
    assert main(["bach-prop", str(tmp_path / "table.json")]) == 2
    assert "major key" in capsys.readouterr().err
