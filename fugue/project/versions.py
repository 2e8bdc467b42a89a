"""Every state that a project has had, each in a file named for its contents, so that none ever changes.

A version names its source and its takes, and leaves out the opening notes that its music shares with the source.
"""

from __future__ import annotations

import gzip
import re
import zlib
from dataclasses import replace
from hashlib import blake2b
from itertools import takewhile
from operator import eq
from pathlib import Path

import msgspec

from fugue.errors import FugueError
from fugue.project.codec import from_json, to_json
from fugue.project.file import VERSION, check_version
from fugue.project.value import Project, Take
from fugue.score import Score
from fugue.storage import atomic

NAME = re.compile(r"[0-9a-f]{16}")
MISSING = "this work is not on the studio's computer: it was deleted, or made on another"


class _Header(msgspec.Struct):
    version: int


class _Version(_Header):
    project: Project
    source: str
    shared: tuple[int, ...]  # For each voice, the number of notes left out.
    takes: tuple[tuple[str, str], ...]


class Versions:
    """Holds what is added in memory until `write`, so that undo works even where nothing can be saved."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._unwritten: dict[str, bytes] = {}
        self._sources: dict[str, Score] = {}
        self._takes: dict[str, Project] = {}

    def add(self, project: Project) -> str:
        source = _name_of(project.source, self._sources) or self._put(project.source)
        self._sources[source] = project.source
        takes = tuple((take.name, self._add_take(take.project)) for take in project.takes)
        shared, bare = _trimmed(project)
        return self._put(_Version(VERSION, replace(bare, source=Score(()), takes=()), source, shared, takes))

    def get(self, name: str) -> Project:
        data = self._read(name)
        check_version(from_json(data, _Header).version)
        stored = from_json(data, _Version)
        if stored.source not in self._sources:
            self._sources[stored.source] = from_json(self._read(stored.source), Score)
        takes = tuple(Take(title, self._get_take(version)) for title, version in stored.takes)
        return _whole(replace(stored.project, source=self._sources[stored.source], takes=takes), stored.shared)

    def write(self) -> None:
        """In order, so that no file names one that is not there."""
        for name, data in list(self._unwritten.items()):
            with atomic(self._path(name)) as scratch:
                scratch.write_bytes(gzip.compress(data, 1))
            del self._unwritten[name]

    def _add_take(self, project: Project) -> str:
        name = _name_of(project, self._takes) or self.add(project)
        self._takes[name] = project
        return name

    def _get_take(self, name: str) -> Project:
        if name not in self._takes:
            self._takes[name] = self.get(name)
        return self._takes[name]

    def _put(self, value: object) -> str:
        data = to_json(value)
        name = blake2b(data, digest_size=8).hexdigest()
        self._unwritten[name] = data
        return name

    def _read(self, name: str) -> bytes:
        if name in self._unwritten:
            return self._unwritten[name]
        if not NAME.fullmatch(name) or not self._path(name).is_file():
            raise FugueError(MISSING)
        try:
            return gzip.decompress(self._path(name).read_bytes())
        except (OSError, EOFError, zlib.error) as error:
            raise FugueError(f"this version of the work cannot be read ({error})") from error

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.json.gz"


def _name_of(value: object, known: dict) -> str | None:
    return next((name for name, other in known.items() if other is value), None)


def _trimmed(project: Project) -> tuple[tuple[int, ...], Project]:
    if project.work is None or len(project.work.score.voices) != len(project.source.voices):
        return (), project
    score = project.work.score
    pairs = zip(score.voices, project.source.voices, strict=True)
    shared = tuple(sum(takewhile(bool, map(eq, voice, given))) for voice, given in pairs)
    rest = tuple(voice[count:] for voice, count in zip(score.voices, shared, strict=True))
    return shared, replace(project, work=replace(project.work, score=replace(score, voices=rest)))


def _whole(project: Project, shared: tuple[int, ...]) -> Project:
    if project.work is None or not shared:
        return project
    parts = zip(project.source.voices, shared, project.work.score.voices, strict=True)
    score = replace(project.work.score, voices=tuple(given[:count] + rest for given, count, rest in parts))
    return replace(project, work=replace(project.work, score=score))
