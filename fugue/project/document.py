"""A project that is open. It is a draft until its user brings or changes something, and is then saved at every step."""

from __future__ import annotations

import shutil
import threading
import time
from secrets import token_hex

from fugue.errors import FugueError
from fugue.project.history import History
from fugue.project.shelf import Record, Shelf
from fugue.project.value import Project
from fugue.project.versions import MISSING

_saving = threading.Lock()  # Two tabs may have the same project open.


class Document:
    def __init__(self, shelf: Shelf, project: Project, origin: str = "") -> None:
        """A draft. `origin` is the link that it came from, which stands for it until it is saved."""
        self.shelf, self.project, self.origin = shelf, project, origin
        self.id, self.history, self.first = token_hex(12), History(), ""
        self.versions = shelf.versions(self.id)
        self.trouble = ""  # Why the latest change could not be saved.
        self._on_disk: History | None = None

    @classmethod
    def open(cls, shelf: Shelf, id: str) -> Document:
        """One of the shelf's own."""
        if not (record := shelf.record(id)):
            raise FugueError(MISSING)
        versions = shelf.versions(id)
        document = cls(shelf, versions.get(record.history.present))
        document.id, document.first, document.versions = id, record.first, versions
        document.history = document._on_disk = record.history
        return document

    @classmethod
    def linked(cls, shelf: Shelf, link: str) -> Document:
        """A copy of the music as it was when the link was made; for its owner, the project, if no step came since."""
        id, _, version = link.partition("-")
        if (record := shelf.record(id)) and version in (record.history.present, *record.history.unfinished):
            return cls.open(shelf, id)
        return cls(shelf, shelf.versions(id).get(version), link)

    @classmethod
    def brought(cls, shelf: Shelf, project: Project) -> Document:
        """Saved at once, unless the same was brought before and has not been changed."""
        document = cls(shelf, project)
        document._begin()
        for record in shelf.records():
            if record.first == document.first and not record.history.past:
                return cls.open(shelf, record.id)
        document._save()
        return document

    @property
    def is_draft(self) -> bool:
        return not self.first

    @property
    def is_deleted(self) -> bool:
        return self._on_disk is not None and not self.shelf.has(self.id)

    @property
    def link(self) -> str:
        """Names the version last saved, whatever becomes of the project."""
        return f"{self.id}-{self._on_disk.present}" if self._on_disk else self.origin

    def do(self, what: str, project: Project) -> None:
        """A user's step, which can be undone."""
        if not any(project.source.voices):  # There is no work to keep yet.
            self.project = project
        elif project != self.project:
            self._begin()
            self._move(self.history.do(what, self.versions.add(project)), project)

    def amend(self, project: Project) -> None:
        """The notes that a step asked for have been written. That is no step of its own."""
        if self.is_draft:
            self.project = project
        else:
            self._move(self.history.amend(self.versions.add(project)), project)

    def undo(self) -> None:
        self._go(self.history.undo())

    def redo(self) -> None:
        self._go(self.history.redo())

    def _begin(self) -> None:
        if self.is_draft:
            self.first = self.versions.add(self.project)
            self.history = History(self.first)

    def _go(self, history: History) -> None:
        self._move(history, self.versions.get(history.present))

    def _move(self, history: History, project: Project) -> None:
        self.history, self.project = history, project
        self._save()

    def _save(self) -> None:
        project = self.project
        try:
            with _saving:
                self.shelf.prepare()
                self._part_from_other_tabs()
                self.versions.write()
                record = Record(
                    self.id, project.title, project.kind, project.piece, time.time(), self.first, self.history
                )
                self.shelf.put(record)
        except OSError as error:
            self.trouble = error.strerror or str(error)
        else:
            self._on_disk, self.trouble = self.history, ""

    def _part_from_other_tabs(self) -> None:
        """If another tab has changed the project, this one goes on in a copy: neither overwrites the other."""
        record = self.shelf.record(self.id)
        if record and not record.history.has_steps_of(self._on_disk):
            id = token_hex(12)
            self.versions.folder = shutil.copytree(self.versions.folder, self.shelf.versions(id).folder)
            self.id = id
