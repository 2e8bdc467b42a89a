import json
import re
from pathlib import Path

import pytest

from fugue.cli import main
from fugue.compose.continuation import continue_piece
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.models import registry
from fugue.models.dummy import Dummy
from tests.pieces import new_notes, wandering

MANUAL = Path(__file__).parents[2] / "docs" / "lab.md"


def test_the_manuals_own_model_joins_every_list_and_command(tmp_path, monkeypatch, capsys):
    example = next(
        code for code in re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.S) if "@register" in code
    )
    (tmp_path / "markov.py").write_text(example, "utf-8")
    monkeypatch.setattr(registry, "_added", {})
    monkeypatch.setenv("FUGUE_MODELS", str(tmp_path / "markov.py"))
    assert registry.names() == ["bach", "ridge", "mlp", "esn", "dummy", "markov"]
    assert main(["evaluate", "--model", "markov", "--set", "smoothing=0.5", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["accuracy"] > 0.75
    assert new_notes(continue_piece(wandering(2), Settings("markov", mode="raw"), bars=2))


def test_a_bare_word_is_a_name_and_anything_else_a_path():
    assert [registry.is_pretrained(name) for name in ("bach", "mine.npz", "./mine", "mine")] == [
        True,
        True,
        True,
        False,
    ]
    with pytest.raises(FugueError, match="no model 'mine'.*ridge"):
        registry.create("mine")
    with pytest.raises(FugueError, match="no file of weights"):
        registry.weights_path("mine.npz")


def test_a_built_in_name_cannot_be_taken():
    with pytest.raises(FugueError, match="of its own"):
        registry.register(type("Mine", (Dummy,), {}))
