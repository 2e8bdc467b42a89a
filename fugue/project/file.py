"""The project file: versioned JSON that is checked before use."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

import msgspec

from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.project import version1
from fugue.project.checks import check
from fugue.project.codec import from_json, to_json
from fugue.project.value import Project
from fugue.storage import atomic

FORMAT, VERSION = "fugue-studio-project", 2
MAX_BYTES = 50_000_000


class _Header(msgspec.Struct):
    format: str
    version: int


class _File(_Header):
    project: Project


def encode(project: Project) -> bytes:
    return to_json(_File(FORMAT, VERSION, _portable(project)))


def decode(data: bytes) -> list[Project]:
    """One project; or, from a file of version 1, one for each piece of work in it."""
    if len(data) > MAX_BYTES:
        raise FugueError(f"a project file can have {MAX_BYTES // 10**6} MB at most")
    header = from_json(data, _Header)
    if header.format != FORMAT or header.version < 1:
        raise FugueError("this is not a Fugue Studio project")
    check_version(header.version)
    projects = version1.decode(data) if header.version == 1 else [from_json(data, _File).project]
    for project in projects:
        check(project)
    return [_portable(project) for project in projects]


def save(project: Project, path: str | Path) -> None:
    with atomic(Path(path)) as scratch:
        scratch.write_bytes(encode(project))


def load(path: str | Path, page: str | None = None) -> Project:
    """Of a file of version 1 that holds several pieces of work, `page` says which."""
    with Path(path).open("rb") as file:
        projects = decode(file.read(MAX_BYTES + 1))
    found = [project for project in projects if page in (None, project.page)]
    if not found or found[0].page != found[-1].page:
        pages = ", ".join(dict.fromkeys(project.page for project in projects))
        raise FugueError(f"this file holds work for these pages: {pages}; choose one with `page`")
    return found[0]


def check_version(version: int) -> None:
    if version > VERSION:
        raise FugueError(f"this project is of version {version}; update Fugue Studio to open it")


def _portable(project: Project) -> Project:
    """A file names a model and never points to one: a path would be read by whoever opens it."""
    model = project.settings.model if re.fullmatch(r"[\w-]+", project.settings.model) else Settings.model
    takes = tuple(take._replace(project=_portable(take.project)) for take in project.takes)
    return replace(project, settings=replace(project.settings, model=model), takes=takes)
