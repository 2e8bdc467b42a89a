import json
from dataclasses import replace
from fractions import Fraction as F
from pathlib import Path

import pytest

from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.project import Autosave, Project, Work, decode, encode, load, save
from fugue.score import Key, Metre, Note, Score, Tempo

VERSION_1 = Path(__file__).with_name("version-1.json")
TUNE = (Note(F(2), F(1), 67), Note(F(3), F(1, 3), 70, -1, new=True), Note(F(4), F(2), 66, 1, fermata=True))
SCORE = Score((TUNE, (Note(F(2), F(4), 43),)), Key(-2, True), (Metre(3, 4),), (Tempo(72.0),), F(1), "Für <b>Anna</b>")
WORK = Work(SCORE).delete_note(0, 0).change_note(1, 0, pitch=50).lock_voices([0])
PROJECT = (
    Project(SCORE, Settings("ridge", 7, power=1.5, hyperparameters=(("window", 32.0),)), subjects=(TUNE,), plan="{}")
    .with_work("harmonise", WORK)
    .keep("compose", Work(SCORE), "First try")
    .with_choice("melody", {"text": "G4 Bb4 F#4", "voice": 0})
)


def tampered(path, value):
    root = place = json.loads(encode(PROJECT))
    for step in path[:-1]:
        place = place[step]
    place[path[-1]] = value
    return json.dumps(root).encode()


def test_a_project_comes_back_whole(tmp_path):
    save(PROJECT, tmp_path / "mine.json")
    assert load(tmp_path / "mine.json") == PROJECT


def test_version_1_still_opens():
    assert load(VERSION_1) == PROJECT


def test_a_file_that_an_editor_saved_again_opens():
    text = json.dumps(json.loads(encode(PROJECT)), indent=2).replace("\n", "\r\n")
    assert decode(text.encode("utf-8-sig")) == PROJECT


@pytest.mark.parametrize("model", ["/home/me/weights.npz", "../weights", "weights.npz", "C:\\weights"])
def test_a_path_to_weights_is_neither_written_nor_read(model):
    assert decode(tampered(["project", "settings", "model"], model)).settings.model == "bach"
    assert b"weights" not in encode(Project(settings=Settings(model)))


@pytest.mark.parametrize(
    "path, value, cause",
    [
        (["version"], 2, "update Fugue Studio"),
        (["format"], "other", "not a Fugue Studio project"),
        (["project", "settings", "harmony"], 9, "harmony must be"),
        (["project", "piece", "voices", 0, 0, 0], "1e999999999", "a time such as"),
        (["project", "piece", "voices", 0, 0, 0], "9", "out of order"),
        (["project", "piece", "voices", 0, 0, 1], "999999999", "too many bars"),
        (["project", "piece", "voices", 0, 0, 2], 300, "note is impossible"),
        (["project", "piece", "metres", 0, 0], 0, "metre is impossible"),
        (["project", "piece", "tempos"], [], "tempos are missing"),
        (["project", "works", "harmonise", "locked_voices"], [5], "voice that is not there"),
    ],
)
def test_damage_is_named(path, value, cause):
    with pytest.raises(FugueError, match=cause):
        decode(tampered(path, value))


@pytest.mark.parametrize("data", [b"", b"MThd\xff", b"[]", encode(PROJECT)[:-9], b'{"a":' + b"[" * 100_000], ids=len)
def test_other_files_are_refused(data):
    with pytest.raises(FugueError, match="not a project file"):
        decode(data)


def test_autosave_keeps_its_id_until_another_tab_saves_there():
    first = Autosave()
    name = first.store(Project())
    assert first.store(PROJECT) == name
    second, edited = Autosave(name), replace(PROJECT, takes=())
    assert second.restore() == PROJECT and second.store(edited) == name
    assert first.store(PROJECT) != name
    assert Autosave(name).restore() == edited and Autosave(first.id).restore() == PROJECT


@pytest.mark.parametrize("name", ["../mine", "0" * 32, ""])
def test_autosave_knows_only_its_own_ids(name):
    lost = Autosave(name)
    with pytest.raises(FugueError, match="not on this computer"):
        lost.restore()
    assert lost.store(PROJECT) != name
