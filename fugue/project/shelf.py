"""One browser's projects on disk. Anyone with a link can read a version; only the owner has the project's record."""

from __future__ import annotations

import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

from fugue.errors import FugueError
from fugue.project.codec import from_json, to_json
from fugue.project.history import History
from fugue.project.value import Kind
from fugue.project.versions import MISSING, Versions
from fugue.storage import atomic, data_folder

ID = re.compile(r"[0-9a-f]{24}")


@dataclass(frozen=True)
class Record:
    """What My work lists."""

    id: str
    title: str
    kind: Kind
    piece: str
    changed: float  # In seconds since 1970.
    first: str  # The version with which it began.
    history: History


class Shelf:
    def __init__(self, owner: str) -> None:
        """`owner` is a browser's secret, which the disk does not give away."""
        self.root = data_folder() / "projects"
        self.folder = self.root / "browsers" / blake2b(owner.encode(), digest_size=16).hexdigest()

    def records(self) -> list[Record]:
        """Newest first."""
        found = (self.record(path.stem) for path in self.folder.glob("*.json"))
        return sorted(filter(None, found), key=lambda record: -record.changed)

    def record(self, id: str) -> Record | None:
        with suppress(OSError, FugueError):
            return from_json(self._path(id).read_bytes(), Record)
        return None

    def has(self, id: str) -> bool:
        return self._path(id).is_file()

    def versions(self, id: str) -> Versions:
        return Versions(self.root / _checked(id))

    def put(self, record: Record) -> None:
        with atomic(self._path(record.id)) as scratch:
            scratch.write_bytes(to_json(record))

    def prepare(self) -> None:
        """Keep the computer's other users out."""
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    def delete(self, id: str) -> None:
        """With every version, so that its links lead nowhere."""
        if self.has(id):
            self._path(id).unlink()
            shutil.rmtree(self.root / id)

    def autosave(self, id: str) -> bytes:
        """The file of version 1 that a link of the first release points to."""
        if not re.fullmatch(r"[0-9a-f]{32}", id) or not (path := self.root / f"{id}.json").is_file():
            raise FugueError(MISSING)
        return path.read_bytes()

    def _path(self, id: str) -> Path:
        return self.folder / f"{_checked(id)}.json"


def _checked(id: str) -> str:
    if not ID.fullmatch(id):
        raise FugueError(MISSING)
    return id
