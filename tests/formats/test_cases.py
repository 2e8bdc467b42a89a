"""The small inputs of ../shared/cases that the other tests do not write afresh."""

import pytest

from fugue import formats
from fugue.cli import main
from fugue.errors import FugueError
from fugue.formats.upbeat import UPBEAT_GUESSED
from fugue.project import file


def test_a_short_tune_shows_its_upbeat(shared):
    score = formats.load(shared / "cases" / "pickup-1.mid")
    assert score.pickup == 1 and UPBEAT_GUESSED in score.remarks


def test_an_impossible_project_or_plan_is_refused(shared, tmp_path, capsys):
    with pytest.raises(FugueError, match="a metre is impossible"):
        file.load(shared / "cases" / "metre-4-7.fugue.json")
    plan = str(shared / "cases" / "huge-key.plan.json")
    assert main(["compose", "C4 D4 E4 F4:2", "--voices", "2", "--plan", plan, "-o", str(tmp_path / "a.mid")]) == 2
    assert "a key" in capsys.readouterr().err
