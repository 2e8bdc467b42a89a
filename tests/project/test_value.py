from dataclasses import replace

from fugue.compose.settings import Settings
from fugue.formats.corrections import correct
from fugue.project import Choices, Project, Work
from fugue.project.starting import blank, built_in, corrected, following, typed
from fugue.score import Key
from tests.project.samples import SCORE, TUNE, WORK

WRITTEN = Project(source=SCORE, work=Work(SCORE), plan="automatic")
EDITED = WRITTEN.with_work("compose", WORK)


def test_only_the_controls_that_decide_the_notes_ask_for_new_ones_and_never_for_edited_ones():
    assert WRITTEN.choosing(tempo=60, raw=True).with_refit("esn", (("leak", 0.5),)).work
    assert (WRITTEN.choosing(bars=4).work, WRITTEN.with_model("esn").plan) == (None, "")
    assert EDITED.choosing(bars=4).adjusted(settings=Settings(seed=2)).work == WORK


def test_what_was_edited_goes_to_the_kept_takes_once_and_comes_back_with_all_that_made_it():
    assert not WRITTEN.afresh().takes
    project = EDITED.keep().afresh(settings=Settings(seed=5)).with_work("compose", Work(SCORE))
    back = project.resume(project.takes[0])
    assert replace(back, takes=()) == EDITED
    assert [(take.name, take.project.settings.seed) for take in back.takes] == [("Take 1", 0), ("Take 2", 5)]
    assert [take.name for take in back.drop(back.takes[0]).keep().takes] == ["Take 2", "Take 3"]


def test_an_edited_plan_stays_through_new_takes_and_is_kept_when_it_is_given_up():
    planned = replace(WRITTEN, plan="mine", plan_is_edited=True)
    assert (planned.afresh().plan, planned.afresh().takes) == ("mine", ())
    assert planned.afresh(plan="", plan_is_edited=False).takes[0].project.plan == "mine"


def test_a_refit_stays_with_its_model():
    project = Project().with_refit("esn", (("units", 300),)).with_model("esn").with_model("ridge")
    assert (project.settings.hyperparameters, project.settings_for("esn").hyperparameters) == ((), (("units", 300),))


def test_a_correction_keeps_the_choices_and_moves_the_subjects_with_the_notes():
    project = replace(WRITTEN, subjects=(TUNE,), choices=Choices(from_bar=2, tempo=60))
    after = corrected(project, correct(SCORE, upbeat="2", semitones=2), 2)
    assert after.choices == project.choices
    assert [note[:3] for note in after.subjects[0]] == [note[:3] for note in after.source.voices[0]]


def test_choices_made_for_one_piece_or_tune_stay_with_it():
    before = blank("typed-tune").choosing(key=Key(1, True), fugue_bars=40, tempo=60, from_bar=3)
    assert following(built_in("chorale", "chorale-c-major"), before).choices == Choices()
    assert typed(before, before.text + " G4").choices.key and not typed(before, "C4 D4 E4").choices.key
    assert typed(before, "H9") == replace(before, text="H9")
