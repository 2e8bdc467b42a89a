import json
from dataclasses import replace
from fractions import Fraction as F
from pathlib import Path

import pytest

from fugue.compose.fugue.plan import Plan
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.project import Choices, Project, Work, decode, encode, load, save
from fugue.score import Key, Note, Score
from tests.project.samples import PROJECT, SCORE, TUNE, WORK

HERE = Path(__file__).parent


def tampered(path, value):
    root = place = json.loads(encode(PROJECT))
    for step in path[:-1]:
        place = place[step]
    place[path[-1]] = value
    return json.dumps(root).encode()


def test_a_project_comes_back_whole(tmp_path):
    save(PROJECT, tmp_path / "mine.json")
    assert load(tmp_path / "mine.json") == PROJECT


def test_version_2_still_opens():
    assert load(HERE / "version-2.json") == PROJECT


def test_version_1_opens_as_a_project_for_each_piece_of_work():
    piece, fugue, tune = decode((HERE / "version-1.json").read_bytes())
    assert piece.source == fugue.source == piece.takes[0].project.work.score == SCORE
    assert piece.settings == Settings("ridge", 7, power=1.5, hyperparameters=(("window", 32.0),))
    assert (fugue.subjects, fugue.plan, tune.work, piece.takes[0].name) == ((TUNE,), "{}", WORK, "First try")
    assert load(HERE / "version-1.json", "harmonise") == tune
    with pytest.raises(FugueError, match="compose, finish, harmonise"):
        load(HERE / "version-1.json")


def test_nothing_of_version_1_is_left_behind():
    data = (HERE / "version-1-all-pages.json").read_bytes()
    old, projects = json.loads(data)["project"], decode(data)
    piece, fugue, typed, uploaded, exercise = projects
    for project in (piece, fugue, typed, exercise):
        new = json.loads(encode(project))["project"]["work"]
        was = old["works"][project.page]
        assert [[note[:7] for note in voice] for voice in new["score"]["voices"]] == was["score"]["voices"]
        assert (new["silences"], new["locked_voices"]) == (was["silences"], was["locked_voices"])
        assert project.is_edited and project.settings == Settings("dummy", 3, harmony=1.5, polish=0)
    assert (piece.source.title, uploaded.source.title) == ("A duet", "An air")
    assert piece.choices == Choices(bars=2, tempo=90, models=("ridge", "dummy"))
    assert piece.refits == {"esn": (("units", 300), ("leak", 0.5))}
    assert (fugue.text, fugue.choices) == (old["choices"]["fugue_subject"], Choices(voices=2, ritardando=False))
    assert fugue.plan_is_edited and Plan.from_json(fugue.plan) == Plan.from_json(old["plan"])
    assert (typed.text, typed.choices) == (old["choices"]["typed"], Choices(key=Key(1, True), version="Setting 2"))
    takes = [(take.name, take.project.source.title) for project in projects for take in project.takes]
    assert takes == [("First try", "A duet"), ("Take 2", "An older duet")]


@pytest.mark.parametrize("value", [None, -5, "x", [1], {"a": 1}, True])
def test_version_1_opens_whatever_its_choices_hold(value):
    root = json.loads((HERE / "version-1-all-pages.json").read_bytes())
    names = [*root["project"]["choices"], "tune", "fugue_break", "cadence"]
    root["project"]["choices"] = dict.fromkeys(names, value)
    assert sum(project.is_edited for project in decode(json.dumps(root).encode())) == 4


def test_music_from_python_is_held_on_its_page():
    mine = Project().with_work("harmonise", Work(Score(((Note(F(0), F(1), 60),),))))
    assert mine.page == "harmonise" and replace(mine.choosing(given=1), choices=Choices()) == mine


def test_a_file_that_an_editor_saved_again_opens():
    text = json.dumps(json.loads(encode(PROJECT)), indent=2).replace("\n", "\r\n")
    assert decode(text.encode("utf-8-sig")) == [PROJECT]


@pytest.mark.parametrize("model", ["/home/me/weights.npz", "../weights", "weights.npz", "C:\\weights"])
def test_a_path_to_weights_is_neither_written_nor_read(model):
    assert decode(tampered(["project", "settings", "model"], model))[0].settings.model == "bach"
    assert b"weights" not in encode(Project(settings=Settings(model)).keep())


@pytest.mark.parametrize(
    "path, value, cause",
    [
        (["version"], 3, "update Fugue Studio"),
        (["format"], "other", "not a Fugue Studio project"),
        (["project", "settings", "harmony"], 9, "harmony must be"),
        (["project", "source", "voices", 0, 0, 0], "1e999999999", "a time such as"),
        (["project", "source", "voices", 0, 0, 0], "9", "out of order"),
        (["project", "source", "voices", 0, 0, 1], "999999999", "too many bars"),
        (["project", "source", "voices", 0, 0, 2], 300, "note is impossible"),
        (["project", "source", "metres", 0, 0], 0, "metre is impossible"),
        (["project", "source", "tempos"], [], "tempos are missing"),
        (["project", "choices", "given"], 7, "damaged"),
        (["project", "takes", 0, 1, "work", "score", "key"], [9, False], "key is impossible"),
        (["project", "work", "locked_voices"], [5], "voice that is not there"),
    ],
)
def test_damage_is_named(path, value, cause):
    with pytest.raises(FugueError, match=cause):
        decode(tampered(path, value))


@pytest.mark.parametrize("data", [b"", b"MThd\xff", b"[]", encode(PROJECT)[:-9], b'{"a":' + b"[" * 100_000], ids=len)
def test_other_files_are_refused(data):
    with pytest.raises(FugueError, match="not a project file"):
        decode(data)
