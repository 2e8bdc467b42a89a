import json

import pytest

from fugue import formats
from fugue.cli import main


def test_convert_corrects_and_cuts(tmp_path):
    output = tmp_path / "part.musicxml"
    assert main(["convert", "fugue-c-minor", "--transpose", "2", "--bars", "3-6", "-o", str(output)]) == 0
    part = formats.load(output)
    assert (str(part.key), len(part.bars), part.voices[0][0].pitch) == ("D minor", 4, 81)


def test_analyse_counts_notes_as_written(tmp_path, capsys):
    (piece := tmp_path / "a.krn").write_text("**kern\n*M2/4\n4c\n4e\n=\n2c\n=:|!\n*-\n")
    assert main(["analyse", str(piece), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert [facts[name] for name in ("voices", "notes", "notes_played", "bars", "metre", "key")] == [
        1,
        3,
        6,
        4,
        "2/4",
        "C major",
    ]


def test_analyse_lists_entries_with_voices_from_one(capsys):
    main(["analyse", "fugue-c-minor", "--json"])
    entries = json.loads(capsys.readouterr().out)["entries"]
    assert [(entry["voice"], entry["onset"]) for entry in entries[:3]] == [(2, 0.5), (1, 8.5), (3, 24.5)]
    main(["analyse", "fugue-c-minor"])
    assert "3 voices · C minor · 4/4 · 31 bars" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.mid", "-o", "a.mid"], "no file missing.mid"),
        (["-o", "a.doc"], "cannot write .doc"),
        (["--bars", "230-250", "-o", "a.html"], "has bars 1 to 239"),
        (["--bars", "many", "-o", "a.mid"], "not a range of bars"),
        (["--sound", "kazoo", "-o", "a.wav"], "no sound called"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(arguments, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["convert", *arguments]) == 2
    [message] = capsys.readouterr().err.splitlines()
    assert cause in message
    assert not list(tmp_path.iterdir())
