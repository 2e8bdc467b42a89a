"""What all the commands that read or write a piece have in common."""

import logging
import sys
from io import BytesIO, TextIOWrapper
from pathlib import Path

import pytest

from fugue import formats
from fugue.cli import main

TUNES = "X:1\nT:Pieśń\nM:4/4\nL:1/4\nK:C\nC D E F | G2 E2 | F E D2 | C4 |]\n\nX:2\nK:G\nG8|]\n"
QUICK = ["--polish", "0"]
WRITING = [["convert"], ["continue"], ["harmonise"], ["rewrite", "--bars", "2"], ["complete"], ["compose"]]


@pytest.fixture(autouse=True)
def tune(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tunes.abc").write_text(TUNES, "utf-8")
    formats.save(formats.load("tunes.abc"), "mine.musicxml")


def refusal(capsys, *arguments):
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    assert main(arguments) == 2
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before
    [message] = capsys.readouterr().err.splitlines()
    return message


@pytest.mark.parametrize("command", WRITING)
def test_no_command_writes_over_its_input_by_any_name(command, capsys):
    Path("soft.musicxml").symlink_to("mine.musicxml")
    Path("hard.musicxml").hardlink_to("mine.musicxml")
    for name in ("mine.musicxml", "new/../mine.musicxml", "soft.musicxml", "hard.musicxml"):
        assert f"{name}: it is the input mine.musicxml" in refusal(capsys, *command, "mine.musicxml", "-o", name)


def test_other_inputs_and_outputs_are_safe_too(capsys):
    Path("plan.json").write_text("{}")
    formats.save(formats.load("tunes.abc"), "takes/take-2.mid")
    formats.save(formats.load("tunes.abc"), "table.csv")
    assert "is the input" in refusal(capsys, "continue", "takes/take-2.mid", "--takes", "3", "-o", "takes")
    assert "is the input" in refusal(
        capsys, "complete", "--plan", "plan.json", "--save-plan", "plan.json", "-o", "a.mid"
    )
    assert "is the input" in refusal(capsys, "search", "table.csv", "-o", "table.csv")
    assert "two outputs" in refusal(capsys, "complete", "--save-plan", "a.mid", "-o", "a.mid")


def test_a_protected_output_is_refused_before_the_piece_is_read(capsys):
    Path("mine.musicxml").chmod(0o444)
    assert "mine.musicxml: it is write-protected" in refusal(capsys, "continue", "missing.mid", "-o", "mine.musicxml")
    assert "tunes.abc is not a folder" in refusal(capsys, "continue", "missing.mid", "-o", "tunes.abc/a.mid")


@pytest.mark.parametrize(
    "command",
    [["convert"], ["continue", "--bars", "1", *QUICK], ["harmonise", *QUICK], ["rewrite", "--bars", "2", *QUICK]],
)
def test_remarks_are_printed_and_corrections_followed(command, capsys):
    asked = ["--metre", "2/4", "--upbeat", "1", "--key", "A minor", "--transpose", "2", "--layout", "keyboard"]
    assert main([*command, "tunes.abc", *asked, "-o", "out.musicxml"]) == 0
    assert "1 later tune was left out." in capsys.readouterr().err
    score = formats.load("out.musicxml")
    assert (str(score.metres[0]), score.pickup, str(score.key), score.voices[0][0].pitch) == ("2/4", 1, "B minor", 62)
    assert Path("out.musicxml").read_text("utf-8").count("<clef ") == min(len(score.voices), 2)


@pytest.mark.parametrize("command", [["check"], ["check", "--json"], ["analyse"], ["evaluate", "--model", "bach"]])
def test_commands_that_only_read_list_what_was_left_out(command, capsys):
    assert main([*command, "tunes.abc", "--metre", "2/4"]) == 0
    assert "".join(capsys.readouterr()).count("1 later tune was left out.") == 1


@pytest.mark.parametrize("encoding", ["cp1252", "cp932"])
def test_a_title_prints_on_any_console(encoding, monkeypatch):
    monkeypatch.setattr(sys, "stdout", console := TextIOWrapper(BytesIO(), encoding, write_through=True))
    assert main(["analyse", "tunes.abc"]) == 0
    assert console.buffer.getvalue().startswith(b"Pie??")


def test_compiling_is_announced_once(monkeypatch, capsys):
    def compile_twice(options):
        for name in "first", "second":
            logging.getLogger("fugue.compiled").info("compiling %s", name)

    monkeypatch.setattr("fugue.cli.files._analyse", compile_twice)
    assert main(["analyse"]) == 0
    assert capsys.readouterr().err.count("Compiling") == 1
