from dataclasses import replace

import pytest

from fugue import formats
from fugue.errors import FugueError
from fugue.project import Project, Work
from fugue.project.document import Document
from fugue.project.shelf import Shelf
from tests.project.samples import PROJECT

LATER = PROJECT.choosing(bars=9)


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    monkeypatch.setenv("FUGUE_DATA", str(tmp_path))
    return Shelf("mine")


def test_a_draft_is_saved_from_its_first_step_and_opens_again_with_its_history(shelf):
    document = Document(shelf, replace(PROJECT, work=None))
    document.amend(PROJECT)
    document.do("Nothing", PROJECT)
    assert not shelf.records() and not document.link
    document.do("Longer", LATER)
    again = Document.open(shelf, shelf.records()[0].id)
    assert (again.project, again.history.past[-1].what) == (LATER, "Longer")
    again.undo()
    assert again.project == PROJECT
    again.do("Shorter", PROJECT.choosing(bars=1))
    assert [again.versions.get(step.version) for step in again.history.abandoned] == [LATER]


def test_a_link_never_changes_and_only_its_owner_changes_the_project(shelf):
    document = Document.brought(shelf, PROJECT)
    link, stranger = document.link, Shelf("theirs")
    assert Document.linked(shelf, link).id == Document.brought(shelf, PROJECT).id == document.id
    copy = Document.linked(stranger, link)
    copy.do("Theirs", PROJECT.choosing(bars=2))
    stranger.delete(document.id)
    document.do("Longer", LATER)
    assert [record.id for record in (*shelf.records(), *stranger.records())] == [document.id, copy.id]
    assert Document.linked(shelf, link).project == Document.linked(stranger, link).project == PROJECT
    assert Document.open(shelf, document.id).project == LATER


def test_of_two_tabs_on_one_project_the_later_goes_on_in_a_copy(shelf):
    first = Document.brought(shelf, PROJECT)
    second = Document.open(shelf, first.id)
    first.amend(replace(PROJECT, stage="finished"))
    second.amend(PROJECT)
    assert second.id == first.id
    first.do("Longer", LATER)
    second.do("Shorter", PROJECT.choosing(bars=1))
    assert [Document.open(shelf, record.id).project.choices.bars for record in shelf.records()] == [1, 9]
    second.undo()
    assert second.project == PROJECT


@pytest.mark.parametrize("link", ["", "../mine-0", f"{'0' * 24}-{'0' * 16}", f"{'0' * 24}-../x"])
def test_a_link_leads_only_to_a_version(shelf, link):
    with pytest.raises(FugueError, match="not on the studio's computer"):
        Document.linked(shelf, link)


def test_where_nothing_can_be_saved_that_is_said_and_undo_works_and_saving_resumes(shelf):
    shelf.root.write_text("in the way")
    document = Document(shelf, PROJECT)
    document.do("Longer", LATER)
    document.undo()
    assert document.trouble and document.project == PROJECT
    shelf.root.unlink()
    document.redo()
    assert not document.trouble and Document.linked(Shelf("theirs"), document.link).project == LATER


def test_a_version_does_not_repeat_its_source(shelf):
    xiv = formats.load("contrapunctus-14")
    document = Document.brought(shelf, Project(source=xiv))
    document.do("Delete", document.project.with_work("compose", Work(xiv).delete_note(0, len(xiv.voices[0]) - 2)))
    sizes = sorted(path.stat().st_size for path in document.versions.folder.iterdir())
    assert sizes[-2] < sizes[-1] / 10 and Document.open(shelf, document.id).project == document.project
