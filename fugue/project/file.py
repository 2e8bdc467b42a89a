"""The project file: versioned JSON that is checked before use, since it may come from anyone."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, pairwise
from pathlib import Path
from secrets import token_hex

import msgspec

from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.project.value import Project
from fugue.project.work import PITCHES, Work
from fugue.score import MAX_BARS, MAX_QUARTERS, MAX_VOICES, MODES, Score
from fugue.storage import atomic, data_folder

FORMAT, VERSION = "fugue-studio-project", 1
MAX_BYTES = 50_000_000
MAX_NOTES = 100_000  # Of one score: the longest piece that can be read, and room for what is added to it.
TIME = re.compile(r"\d{1,12}(/[1-9]\d{0,8})?")


class _Header(msgspec.Struct):
    format: str
    version: int


class _File(_Header):
    project: Project


def encode(project: Project) -> bytes:
    return msgspec.json.encode(_File(FORMAT, VERSION, _portable(project)), enc_hook=str)


def decode(data: bytes) -> Project:
    if len(data) > MAX_BYTES:
        raise FugueError(f"a project file can have {MAX_BYTES // 10**6} MB at most")
    try:
        text = data.decode("utf-8-sig")
        _check_header(msgspec.json.decode(text, type=_Header))
        project = msgspec.json.decode(text, type=_File, dec_hook=_time).project
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise FugueError(f"this is not a project file, or it is damaged: {error}") from error
    pieces = [Work(score) for score in (project.piece, project.melody) if score]
    pieces += [Work(Score((subject,))) for subject in project.subjects]
    for work in (*pieces, *project.works.values(), *(take.work for take in project.takes)):
        _check_work(work)
    return _portable(project)


def save(project: Project, path: str | Path) -> None:
    with atomic(Path(path)) as scratch:
        scratch.write_bytes(encode(project))


def load(path: str | Path) -> Project:
    with Path(path).open("rb") as file:
        return decode(file.read(MAX_BYTES + 1))


@dataclass
class Autosave:
    """One browser tab's copy on disk, under an id that cannot be guessed."""

    id: str | None = None
    _seen: tuple[int, int] | None = None

    def restore(self) -> Project:
        if not re.fullmatch(r"[0-9a-f]{32}", self.id or "") or not self._path.is_file():
            raise FugueError("the work that this link points to is not on this computer")
        stamp, project = self._stamp(), load(self._path)
        self._seen = stamp
        return project

    def store(self, project: Project) -> str:
        """Return the id, which is new if another tab has saved under the old one: neither overwrites the other."""
        if self._seen is None or self._seen != self._stamp():
            self.id = token_hex(16)
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        save(project, self._path)
        self._seen = self._stamp()
        return self._path.stem

    @property
    def _path(self) -> Path:
        return data_folder() / "projects" / f"{self.id}.json"

    def _stamp(self) -> tuple[int, int] | None:
        status = self._path.stat() if self._path.is_file() else None
        return status and (status.st_ino, status.st_mtime_ns)


def _portable(project: Project) -> Project:
    """A file names a model and never points to one: a path would be read by whoever opens it."""
    if re.fullmatch(r"[\w-]+", project.settings.model):
        return project
    return replace(project, settings=replace(project.settings, model=Settings.model))


def _time(_: type, text: object) -> Fraction:
    if not isinstance(text, str) or not TIME.fullmatch(text):
        raise ValueError('Expected a time such as "3/2"')
    numerator, _slash, denominator = text.partition("/")
    return Fraction(int(numerator), int(denominator or 1))


def _check_header(header: _Header) -> None:
    if header.format != FORMAT or header.version < 1:
        raise FugueError("this is not a Fugue Studio project")
    if header.version > VERSION:
        raise FugueError(f"this project is of version {header.version}; update Fugue Studio to open it")


def _check_work(work: Work) -> None:
    _check_frame(work.score)
    notes, voices = list(work.score.notes), range(len(work.score.voices))
    _require(0 < len(voices) <= MAX_VOICES, f"a piece has 1 to {MAX_VOICES} voices")
    _require(len(notes) <= MAX_NOTES, f"a piece has {MAX_NOTES} notes at most")
    _require(all(n.length and n.pitch in PITCHES and abs(n.alter or 0) <= 2 for n in notes), "a note is impossible")
    in_order = all(one.start <= next_.start for voice in work.score.voices for one, next_ in pairwise(voice))
    _require(in_order, "the notes are out of order")
    bars = islice(work.score.bars_until(work.score.end), 2 * MAX_BARS, None)
    _require(next(bars, None) is None, "a piece has too many bars")
    _require(work.score.end <= 2 * MAX_QUARTERS, "a piece is too long")
    named = {*work.locked_voices, *(silence.voice for silence in work.silences)}
    _require(named <= set(voices), "a lock is on a voice that is not there")


def _check_frame(score: Score) -> None:
    for changes, name in ((score.metres, "metres"), (score.tempos, "tempos")):
        starts = [change.start for change in changes]
        _require(bool(starts) and starts == sorted(starts), f"the {name} are missing or out of order")
    _require(all(metre.is_usable for metre in score.metres), "a metre is impossible")
    _require(all(0 < tempo.quarters_per_minute < 10_000 for tempo in score.tempos), "a tempo is impossible")
    _require(abs(score.key.sharps) <= 7 and score.key.scale in MODES, "a key is impossible")
    _require(score.pickup <= score.metres[0].bar, "the pickup is longer than a bar")


def _require(sound: bool, fault: str) -> None:
    if not sound:
        raise FugueError(f"this project is damaged: {fault}")
