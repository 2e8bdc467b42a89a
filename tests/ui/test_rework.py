"""The rework tools, without a browser."""

from fractions import Fraction as F

import pytest
from streamlit.testing.v1 import AppTest

from fugue import formats
from fugue.project import Silence

CHORALE = formats.load("chorale-f-major")


def script():
    from unittest.mock import patch

    from fugue.compose.settings import Settings
    from fugue.ui import rework, state

    state.begin()
    with patch.object(rework, "player"):  # It needs a browser.
        score = rework.edited("compose") or state.built_in("chorale-f-major")
        rework.workbench("compose", score, settings=Settings(polish=0), locked_voices=[0])


class Session:
    def __init__(self, tool, **query):
        self.app = AppTest.from_function(script, default_timeout=120)
        self.app.query_params.update(query)
        self.app.run()
        self.set("tool", tool)

    def set(self, name, value):
        self.app.get_by_key(f"compose-{name}").set_value(value).run()
        assert not self.app.exception

    def press(self, label):
        next(button for button in self.app.button if button.label == label).click().run()
        assert not self.app.exception

    @property
    def project(self):
        return self.app.session_state.history.present

    @property
    def work(self):
        return self.project.works["compose"]


def test_alternatives_change_only_the_selection_and_one_undo_takes_them_back():
    session = Session("Rewrite")
    session.set("first", 2)
    session.set("last", 3)
    session.set("voices", [0, 1, 2])
    session.press("Write alternatives")
    first = session.work.score
    session.set("alternative", 2)
    assert CHORALE != session.work.score != first
    for old, new, may_change in zip(CHORALE.voices, session.work.score.voices, (0, 1, 1, 0), strict=True):
        assert {CHORALE.bar_at(note.start).number for note in {*old} ^ {*new}} <= ({2, 3} if may_change else set())
    session.set("alternative", 0)
    assert session.work.score == CHORALE
    session.press("Undo")
    assert not session.project.works


@pytest.mark.parametrize("lock, cause", [("voices", "not locked"), ("notes", "nothing else")])
def test_a_rewrite_of_what_is_locked_says_so(lock, cause):
    session = Session("Rewrite")
    session.set("locked", [0, 1, 2, 3]) if lock == "voices" else session.press("Lock notes")
    session.press("Write alternatives")
    assert cause in session.app.error[0].value


def test_notes_are_changed_deleted_and_added_with_the_controls_alone():
    session = Session("Edit notes")
    session.set("note-voice", "Bass")
    session.set("note-bar", 1)
    session.set("note-pitch", "Db3")
    session.set("note-length", "Quaver")
    assert (F(4), F(1, 2), 49, -1, False, False, True) in session.work.score.voices[3]
    session.press("♯")
    session.press("Delete")
    assert Silence(3, F(4), F(9, 2)) in session.work.silences
    session.set("note-beat", "1 + 1/4")
    session.press("Add note")
    assert (F(17, 4), F(1, 2), 50) in [note[:3] for note in session.work.score.voices[3] if note.locked]


def test_a_mistyped_pitch_changes_nothing():
    session = Session("Edit notes")
    session.set("note-pitch", "H9")
    assert "not a note" in session.app.toast[0].value and not session.project.works


def test_edits_outlive_a_reload_and_a_fresh_start():
    session = Session("Edit notes")
    session.press("Delete")
    reloaded = Session("Kept takes", **session.app.query_params)
    assert reloaded.work == session.work
    reloaded.press("Start afresh")
    assert [take.work for take in reloaded.project.takes] == [session.work] and not reloaded.project.works
    reloaded.app.text_input(key="take-name").set_value("*Mine*")
    reloaded.press("Keep this take")
    reloaded.press("Remove")
    assert [(take.name, take.work.score) for take in reloaded.project.takes] == [("*Mine*", CHORALE)]
