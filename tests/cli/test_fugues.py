import pytest

from fugue import formats
from fugue.cli import main

SUBJECT = "G minor r:1/2 G4:1/2 D5 Eb5 F#4 G4:1/2 A4:1/2 C5:1/2 A4:1/2 Bb4"


def test_a_saved_plan_gives_the_same_completion(tmp_path):
    command = ["complete", "fugue-d-minor", "--from-bar", "21", "--polish", "0", "-o"]
    plan = str(tmp_path / "plan.json")
    assert main([*command, str(tmp_path / "a.mid"), "--bars", "24", "--third", "minor", "--save-plan", plan]) == 0
    assert main([*command, str(tmp_path / "b.mid"), "--plan", plan]) == 0
    assert (tmp_path / "a.mid").read_bytes() == (tmp_path / "b.mid").read_bytes()
    assert len(formats.load(tmp_path / "a.mid").bars) == 20 + 24


def test_a_subject_may_be_typed_or_in_a_file(tmp_path):
    (tmp_path / "subject.abc").write_text("X:1\nL:1/8\nK:Gm\nzG d2 e2 ^F2 | GA cA B2 |")
    for name, subject in (("a.mid", SUBJECT), ("b.mid", str(tmp_path / "subject.abc"))):
        assert main(["compose", subject, "--voices", "2", "--polish", "0", "-o", str(tmp_path / name)]) == 0
    typed, read = (formats.load(tmp_path / name) for name in ("a.mid", "b.mid"))
    assert len(typed.voices) == 2 and typed.voices == read.voices


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["compose", "C4 D4 E4"], "at least four notes"),
        (["compose", "C2 D4 E4 C6"], "two octaves"),
        (["compose", "C4 D4 H4 C4"], "'H4' is not a note"),
        (["compose", SUBJECT, "--voices", "5"], "2 to 4 voices"),
        (["complete", "--bars", "0"], "from 1 to 200"),
        (["complete", "--plan", __file__], "not a fugue plan"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(tmp_path, capsys, command, cause):
    assert main([*command, "-o", str(tmp_path / "out.mid")]) == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
