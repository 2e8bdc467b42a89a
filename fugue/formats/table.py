"""The table of pitches: a row for each sixteenth, a column for each voice from the top, and 0 for a rest."""

import csv
import re
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from statistics import median_high

import numpy as np

from fugue.analysis.key import estimate_key
from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.notation import KEY_GUESSED
from fugue.formats.text import decode
from fugue.formats.voices import Part, arrange
from fugue.grid import REST, SIXTEENTH, Grid
from fugue.score import MAX_VOICES, Note, Score

NUMBER = re.compile(r"[+-]?\d+([.,]\d*)?([eE][+-]?\d{1,2})?")
NOTHING = re.compile(r'[\s,;"]*|#[#\s].*')  # A blank row or a comment.
MOST_HEADINGS = 20
REMARK = "A table has no metre or tempo, and cannot tell a repeated note from a held one."

Row = tuple[int, list[str]]  # The number of its line, and its cells.


def write(score: Score, separator: str = "\t") -> bytes:
    limits.check_bars(score.end / 4)
    for note in score.notes:
        limits.check_pitch(note.pitch)
    rows = Grid.of(score, SIXTEENTH).pitch.tolist()
    return "".join(separator.join(map(str, row)) + "\n" for row in rows).encode()


def write_csv(score: Score) -> bytes:
    return write(score, ",")


def losses(score: Score) -> list[str]:
    grid = Grid.of(score, SIXTEENTH)
    kept = np.count_nonzero((np.diff(grid.pitch, axis=0, prepend=REST) != 0) & (grid.pitch != REST))
    lost = sum(map(len, score.voices)) - kept
    remarks = [f"The table loses {lost} notes that repeat a pitch, fill out a chord or fall between rows."] * bool(lost)
    return remarks + ["The table loses the words."] * any(note.words for note in score.notes)


def read(data: bytes, repeats: bool = True) -> Score:
    rows = _body(_rows(decode(data)))
    limits.check_bars(len(rows) / 16)
    columns = [column for column in _columns(rows) if any(map(NUMBER.fullmatch, column)) and not _counts_rows(column)]
    lines = [line for line, _ in rows]
    voices = [_notes(_pitches(lines, column)) for column in columns]
    voices = voices if len(voices) <= MAX_VOICES else [voice for voice in voices if voice]
    if not any(voices):
        raise FugueError("the table has no pitched notes")
    if len(voices) > MAX_VOICES:
        raise FugueError(f"the table has {len(voices)} columns of pitches, over the limit of {MAX_VOICES} voices")
    limits.check_notes(sum(map(len, voices)))
    remarks = [REMARK, KEY_GUESSED] + ["Empty cells were read as rests."] * any("" in column for column in columns)
    remarks += ["Columns without pitches were left out."] * (len(voices) < len(rows[0][1]))
    score = arrange(Score((), remarks=tuple(remarks)), [Part([voice]) for voice in voices])
    return replace(score, key=estimate_key(score))


def _rows(text: str) -> list[Row]:
    """Without blank rows and comments. The last rows show the separator, since titles may hold any."""
    lines = [(n, line) for n, line in enumerate(text.splitlines(), 1) if not NOTHING.fullmatch(line)]
    limits.check_bars((len(lines) - MOST_HEADINGS) / 16)
    sample = [line.strip(" ") for _, line in lines if NUMBER.search(line)][-5:]
    separator = next((each for each in "\t;|," if 2 * sum(each in line for line in sample) > len(sample)), None)
    try:
        return [
            (n, [cell.strip() for cell in next(csv.reader([line], delimiter=separator))] if separator else line.split())
            for n, line in lines
        ]
    except csv.Error as error:
        raise FugueError(f"the file is not a table of pitches ({error})") from error


def _body(rows: list[Row]) -> list[Row]:
    """Without the titles and headings above, and any words below. A heading may number the columns."""
    numbers = [sum(bool(NUMBER.fullmatch(cell)) for cell in cells) for _, cells in rows]
    usual = median_high([count for count in numbers if count] or [0])
    if not usual:
        raise FugueError("the file holds no table of pitches: it has no row of numbers")
    width = median_high(len(cells) for (_, cells), count in zip(rows, numbers, strict=True) if count)

    def is_data(index: int) -> bool:
        cells = [cell for cell in rows[index][1] if cell]
        is_plausible = numbers[index] == len(cells) or (2 * numbers[index] >= usual and len(rows[index][1]) == width)
        is_plausible |= numbers[index] >= max(usual - 1, 2) and len(cells) <= width + 1
        return is_plausible and cells not in ([*"0123456"[: max(len(cells), 2)]], [*"1234567"[: len(cells)]])

    first = next(filter(is_data, range(len(rows))), 0)
    return rows[first : max(index for index, count in enumerate(numbers) if count) + 1]


def _columns(rows: list[Row]) -> list[list[str]]:
    width = len(rows[0][1])
    for line, cells in rows:
        if any(cells[width:]) or any(rows[0][1][len(cells) :]):
            raise FugueError(f"line {line} has {len(cells)} columns, not {width}; the table is damaged or cut off")
    return [[cells[at] if at < len(cells) else "" for _, cells in rows] for at in range(width)]


def _counts_rows(cells: list[str]) -> bool:
    """Is this a column of row numbers or times?"""
    if len(cells) < 3 or not all(map(NUMBER.fullmatch, cells)):
        return False
    values = np.array([float(cell.replace(",", ".")) for cell in cells])
    return bool(values[0] <= 1 and values[1] > values[0] and np.allclose(np.diff(values), values[1] - values[0]))


def _pitches(lines: list[int], cells: list[str]) -> list[int]:
    """Each distinct cell is read once, at its first line."""
    known: dict[str, int] = {}
    return [known[c] if c in known else known.setdefault(c, _pitch(n, c)) for n, c in zip(lines, cells, strict=True)]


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
