import pytest

from fugue import formats
from fugue.cli import main

TUNE = "G major G4 A4 B4 C5 | B4 A4 G4:2"


def pitches(voice):
    return [note.pitch for note in voice]


@pytest.fixture
def run(tmp_path):
    def run(*arguments):
        assert main([*map(str, arguments), "-o", str(tmp_path / "out.mid")]) == 0
        return formats.load(tmp_path / "out.mid")

    return run


def test_a_typed_melody_is_set_in_four_parts_in_the_key_asked_for(run):
    score = run("harmonise", TUNE, "--key", "E minor", "--polish", 0)
    assert len(score.voices) == 4 and pitches(score.voices[0]) == [67, 69, 71, 72, 71, 69, 67]
    assert str(score.key) == "E minor"


def test_the_given_line_may_be_the_bass(run):
    assert pitches(run("harmonise", "C3 F2 G2 C3", "--voice", "bass", "--polish", 0).voices[3]) == [48, 41, 43, 48]


@pytest.mark.parametrize("model", ["prop-recurrent", "prop-prewired", "prop-both"])
def test_a_network_adds_a_bass_that_varies_only_with_a_weighted_choice(run, model):
    def basses(*options):
        return {run("harmonise", TUNE, "--model", model, "--seed", seed, *options).voices[1] for seed in range(3)}

    assert len(basses("--context", "--lengths", "--training", "paper")) == 1 < len(basses("--weighted"))


def test_a_rewrite_touches_only_its_bars_and_voices(run):
    piece = formats.load("fugue-c-minor")
    score = run("rewrite", "fugue-c-minor", "--bars", "9-10", "--voices", "2", "--polish", 0)
    changed = [
        {note[:3] for note in old} ^ {note[:3] for note in new}
        for old, new in zip(piece.voices, score.voices, strict=True)
    ]
    assert not changed[0] and not changed[2]
    assert {piece.bar_at(start).number for start, *_ in changed[1]} == {9, 10}


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["harmonise", "C4 H4"], "not a note"),
        (["harmonise", "my tune.mid"], "no file"),
        (["harmonise", TUNE, "--key", "H"], "not a key"),
        (["harmonise", TUNE, "--context"], "are for --model prop"),
        (["harmonise", TUNE, "--fix", "V7"], "the bar, the beat and the harmony"),
        (["harmonise", TUNE, "--fix", "1:1 ii"], "ii lacks the tune"),
        (["harmonise", TUNE, "--words", "verses.txt"], "no file"),
        (["harmonise", TUNE, "--model", "prop-both", "--voice", "bass"], "under a soprano"),
        (["rewrite", "--bars", "seven"], "like 17-24"),
        (["rewrite", "--bars", "9-7"], "cannot be rewritten"),
        (["rewrite", "--bars", "7", "--voices", "0"], "from 1 at the top"),
        (["rewrite", "--bars", "7", "--voices", "5"], "no voice 5"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(arguments, cause, tmp_path, capsys):
    assert main([*arguments, "-o", str(tmp_path / "out.mid")]) == 2
    error = capsys.readouterr().err
    assert cause in error and error.count("\n") == 1 and not list(tmp_path.iterdir())


def test_a_hymn_takes_words_from_a_file_and_a_fixed_chord(run, tmp_path):
    (tmp_path / "verses.txt").write_text("Gently falls the evening light\n")
    score = run("harmonise", TUNE, "--style", "plain", "--words", tmp_path / "verses.txt", "--fix", "1:4 IV6")
    assert [syllable.text for note in score.voices[0] for syllable in note.words][2] == "falls"
    assert {line[3].pitch % 12 for line in score.voices} == {0, 4, 7} and score.voices[3][3].pitch % 12 == 4
