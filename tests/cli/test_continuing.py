import pytest

from fugue import formats
from fugue.cli import main
from fugue.compose.continuation import continue_piece
from fugue.compose.settings import Settings
from tests.pieces import fugue


def bare(score):
    return [[note[:3] for note in voice] for voice in score.voices]


def test_takes_go_seed_after_seed_into_a_folder(tmp_path):
    command = "continue --model dummy --bars 4 --seed 7 --length-bias -0.5 --takes 2 -o"
    assert main([*command.split(), str(tmp_path / "takes")]) == 0
    expected = [continue_piece(fugue(), Settings("dummy", seed, length_bias=-0.5), bars=4) for seed in (7, 8)]
    assert [bare(formats.load(path)) for path in sorted((tmp_path / "takes").iterdir())] == list(map(bare, expected))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--model nope", "no model 'nope'"),
        ("--model nope.npz", "nope.npz"),
        ("--harmony 3", "harmony must be from 0 to 2"),
        ("--power nan", "power must be"),
        ("--model ridge --set window=0", "window must be from 1 to 400"),
        ("--model ridge --set window", "like window=64"),
        ("--set window=3", "no hyperparameters"),
        ("--from-bar 999", "bars 2 to 240"),
        ("--takes 0", "--takes must be"),
        ("-o take.doc", "cannot write .doc"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(options, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["continue", "-o", "take.mid", *options.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and not list(tmp_path.iterdir())
