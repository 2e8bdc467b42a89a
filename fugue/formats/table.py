"""The table of pitches: a row for each sixteenth, a column for each voice from the top, and 0 for a rest."""

import csv
import re
from dataclasses import replace
from fractions import Fraction
from itertools import dropwhile, groupby

import numpy as np

from fugue.analysis.key import estimate_key
from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.text import decode
from fugue.formats.voices import top_first
from fugue.grid import REST, SIXTEENTH, Grid
from fugue.score import MAX_VOICES, Note, Score

NUMBER = re.compile(r"[+-]?\d+([.,]\d*)?")
REMARK = "A table has no metre or tempo, and cannot tell a repeated note from a held one."

Row = tuple[int, list[str]]  # The number of its line, and its cells.


def write(score: Score, separator: str = "\t") -> bytes:
    rows = Grid.of(score, SIXTEENTH).pitch.tolist()
    return "".join(separator.join(map(str, row)) + "\n" for row in rows).encode()


def write_csv(score: Score) -> bytes:
    return write(score, ",")


def losses(score: Score) -> list[str]:
    grid = Grid.of(score, SIXTEENTH)
    kept = np.count_nonzero((np.diff(grid.pitch, axis=0, prepend=REST) != 0) & (grid.pitch != REST))
    lost = sum(map(len, score.voices)) - kept
    return [f"The table loses {lost} notes that repeat a pitch, fill out a chord or fall between rows."] * bool(lost)


def read(data: bytes, repeats: bool = True) -> Score:
    columns = _columns(_rows(decode(data)))
    voices = [notes for column in columns if (notes := _notes(column))]
    if not voices:
        raise FugueError("the table has no pitched notes")
    if len(voices) > MAX_VOICES:
        raise FugueError(f"the table has {len(voices)} columns of pitches, over the limit of {MAX_VOICES} voices")
    limits.check_notes(sum(map(len, voices)))
    score = Score((), remarks=(REMARK,)).with_voices(top_first(voices))
    return replace(score, key=estimate_key(score))


def _rows(text: str) -> list[Row]:
    """From the first row of numbers on, without blank rows and comments."""
    lines = [(n, line) for n, line in enumerate(text.splitlines(), 1) if line.strip(' \t,;"\xa0') and line[0] != "#"]
    lines = list(dropwhile(lambda line: not re.fullmatch(r"[\d\s,;.|\"'+-]*\d[\s,;.|\"']*", line[1]), lines))
    if not lines:
        raise FugueError("the file holds no table of pitches: it has no row of numbers")
    limits.check_bars(len(lines) / 16)
    separator = next((each for each in "\t;|," if each in lines[0][1].strip()), None)
    try:
        return [(n, next(csv.reader([line], delimiter=separator)) if separator else line.split()) for n, line in lines]
    except csv.Error as error:
        raise FugueError(f"the file is not a table of pitches ({error})") from error


def _columns(rows: list[Row]) -> list[list[int]]:
    width = len(rows[0][1])
    for line, cells in rows:
        if any(cell.strip() for cell in cells[width:]) or any(cell.strip() for cell in rows[0][1][len(cells) :]):
            raise FugueError(f"line {line} has {len(cells)} columns, not {width}; the table is damaged or cut off")
    columns = [[(line, cells[at].strip() if at < len(cells) else "") for line, cells in rows] for at in range(width)]
    return [[_pitch(*cell) for cell in column] for column in columns if not _counts_rows([cell for _, cell in column])]


def _counts_rows(cells: list[str]) -> bool:
    """Is this a column of row numbers or times?"""
    if len(cells) < 3 or not all(map(NUMBER.fullmatch, cells)):
        return False
    values = np.array([float(cell.replace(",", ".")) for cell in cells])
    return bool(values[0] <= 1 and values[1] > values[0] and np.allclose(np.diff(values), values[1] - values[0]))


def _pitch(line: int, cell: str) -> int:
    value = float(cell.replace(",", ".") or REST) if not cell or NUMBER.fullmatch(cell) else None
    if value in (REST, -1):
        return REST
    if value is None or not value.is_integer() or not limits.LOWEST_PITCH <= value <= 127:
        raise FugueError(
            f"line {line}: {cell[:20]!r} is not a pitch from {limits.LOWEST_PITCH} to 127, or 0 for a rest"
        )
    return int(value)


def _notes(column: list[int]) -> list[Note]:
    notes, step = [], 0
    for pitch, run in groupby(column):
        steps = len(list(run))
        if pitch != REST:
            notes.append(Note(Fraction(step, 4), Fraction(steps, 4), pitch))
        step += steps
    return notes
