"""Gathering music to train on, and keeping the held-out music out of it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from fugue import formats
from fugue.analysis.key import estimate_key
from fugue.errors import FugueError
from fugue.grid import SIXTEENTH, Grid
from fugue.score import Note, Score

HELD_OUT_FUGUES = ("wtc1f02", "wtc1f12", "wtc1f16", "wtc1f23", "wtc2f05", "wtc2f09", "wtc2f12", "wtc2f22")
HELD_OUT = ("aof19", *HELD_OUT_FUGUES)
SUBSETS = ("train", "valid", "test")
SCORE_SUFFIXES = (".krn", ".mid", ".midi", ".xml", ".musicxml", ".mxl", ".abc")
SAME_PIECE = 0.25  # Two scores that share so many of their passages are editions of one piece.
SAME_LINE = 0.5  # Likewise of two voices and their runs of notes.


def read_chorales(path: str | Path, subset: str) -> list[Score]:
    """One subset of the JSB chorales: rows of pitches in sixteenths, taken as 4/4, with a repeated note held."""
    try:
        subsets = msgspec.json.decode(Path(path).read_bytes(), type=dict[str, list[list[tuple[int, int, int, int]]]])
    except msgspec.DecodeError as error:
        raise FugueError(f"{path} is not a table of chorales: {error}") from error
    if subset not in subsets:
        raise FugueError(f"{path} has no subset {subset!r}; it has {', '.join(subsets)}")
    scores = (Score(tuple(map(_line, zip(*rows, strict=True)))) for rows in subsets[subset] if rows)
    return [replace(score, key=estimate_key(score), title=f"{subset}/{i}") for i, score in enumerate(scores)]


def subsets_of(scores: Iterable[Score], table: Path) -> list[str]:
    """For each score, the held-out subset of the table that has an edition of it, or else "train"."""
    held_out = [(name, _Fingerprint.of(score)) for name in SUBSETS[:0:-1] for score in read_chorales(table, name)]
    prints = map(_Fingerprint.of, scores)
    return [next((name for name, other in held_out if own.matches(other)), "train") for own in prints]


def _line(pitches: Iterable[int]) -> tuple[Note, ...]:
    notes, step = [], 0
    for pitch, run in groupby(pitches):
        length = len(list(run))
        if 0 < pitch < 128:
            notes.append(Note(Fraction(step, 4), Fraction(length, 4), pitch))
        step += length
    return tuple(notes)


class Splits(NamedTuple):
    training: list[Score]
    validation: dict[str, list[Score]]  # By where they came from.
    skipped: list[str]  # Why any were left out.


def gather(sources: Sequence[Path], subset: str = "train", validation: Iterable[Path] = ()) -> Splits:
    """The scores in these files and folders, less the held-out and the validation music in any edition."""
    found, held_out = Splits([], {}, []), [formats.load("contrapunctus-14")]
    for source in validation:
        found.validation[source.name] = [score for _, score in _scores([source], found.skipped)]
    scores = []
    for path in (path for path in _files(sources) if path.suffix == ".json"):
        try:
            scores += read_chorales(path, subset)
            others = {other: read_chorales(path, other) for other in SUBSETS[1:] if other != subset}
        except FugueError as error:
            found.skipped.append(f"{path.name}: {error}")
        else:
            held_out += others.pop("test", [])
            found.validation.update(others)
    for path, score in _scores(sources, found.skipped):
        (held_out if path.stem in HELD_OUT else scores).append(score)
    secrets = [_Fingerprint.of(score) for group in (held_out, *found.validation.values()) for score in group]
    for score in scores:
        if any(map(_Fingerprint.of(score).matches, secrets)):
            found.skipped.append(f"{score.title}: it is an edition of held-out music")
        else:
            found.training.append(score)
    return found


def _scores(sources: Iterable[Path], skipped: list[str]) -> Iterator[tuple[Path, Score]]:
    for path in (path for path in _files(sources) if path.suffix != ".json"):
        try:
            yield path, replace(formats.load(path), title=path.stem)
        except FugueError as error:
            skipped.append(f"{path.name}: {error}")


def music21_chorales() -> list[Path]:
    """The chorales that music21 ships, which have the fermatas and repeated notes that the table lacks."""
    spec = find_spec("music21")
    if spec is None or spec.origin is None:
        raise FugueError("these chorales come with music21: pip install music21")
    return sorted((Path(spec.origin).parent / "corpus" / "bach").glob("bwv*.mxl"))


def _files(sources: Iterable[Path]) -> Iterator[Path]:
    for source in sources:
        if not source.exists():
            raise FugueError(f"there is no file or folder {source}")
        inside = (path for path in source.rglob("*") if path.suffix.lower() in (*SCORE_SUFFIXES, ".json"))
        yield from sorted(inside) if source.is_dir() else [source]


class _Fingerprint(NamedTuple):
    passages: set[bytes]
    lines: list[set[bytes]]

    @classmethod
    def of(cls, score: Score) -> "_Fingerprint":
        return cls(_passages(score), [runs for voice in score.voices if (runs := _runs(voice))])

    def matches(self, other: "_Fingerprint") -> bool:
        """By chords, or voice by voice, which added parts do not disturb. One tune in common is no match."""
        shared_lines = sum(any(_overlap(mine, theirs) > SAME_LINE for mine in self.lines) for theirs in other.lines)
        return _overlap(self.passages, other.passages) > SAME_PIECE or shared_lines >= 2


def _overlap(some: set[bytes], others: set[bytes]) -> float:
    return len(some & others) / max(min(len(some), len(others)), 1)


def _runs(voice: tuple[Note, ...]) -> set[bytes]:
    """Every run of eight intervals, whatever its key and rhythm."""
    moves = np.diff([note.pitch for note in voice]) % 12
    moves = moves[moves != 0].astype(np.uint8)
    return {moves[first : first + 8].tobytes() for first in range(len(moves) - 7)} if len(moves) >= 16 else set()


def _passages(score: Score) -> set[bytes]:
    """Every run of five chords, whatever its key, rhythm and doubling."""
    pitch = Grid.of(score, SIXTEENTH).pitch[::2].astype(int)
    pitch = pitch[(pitch > 0).sum(axis=1) > 1]
    top, bottom = pitch.max(axis=1, initial=0), np.where(pitch > 0, pitch, 128).min(axis=1, initial=128)
    classes = np.bitwise_or.reduce((pitch > 0) << (pitch - bottom[:, None]) % 12, axis=1)
    chords = np.column_stack([classes, (top - bottom) % 12, np.diff(bottom, prepend=0) % 12])
    chords = chords[np.diff(np.column_stack([chords[:, :2], bottom]), axis=0, prepend=-1).any(axis=1)]
    return {chords[first : first + 5].tobytes() for first in range(len(chords) - 4)}
