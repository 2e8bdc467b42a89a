"""The subjects of a fugue, and every place where one enters.

The first subject opens the piece, and ends where its later statements stop agreeing. A further subject is a line that
is not heard in the first exposition and then gets an exposition of its own.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from fugue.analysis.matching import TICKS, Lines, Matches, match, tolerance
from fugue.collecting import without_collection
from fugue.score import Note, Score

Form = Literal["real", "tonal", "inverted", "augmented", "diminished"]

NAMES = ("I", "II", "III", "IV", "V", "VI")
FEWEST_NOTES, MOST_NOTES = 4, 80
LONGEST_EXPOSITION, LATEST_ANSWER = 64, 12  # In bars.
TELLING_NOTES = 8  # Openings that agree in so many notes are tried only once.
MOST_TRIALS = 32  # Of openings as further subjects. Each is sought in the whole piece.
MOST_WITNESSES = 4000  # Places that are asked where a subject ends.
FORMS: dict[Form, tuple[bool, float]] = {
    "real": (False, 1),
    "inverted": (True, 1),
    "augmented": (False, 2),
    "diminished": (False, 0.5),
}


class Subject(NamedTuple):
    name: str
    notes: tuple[Note, ...]  # As first stated.


class Entry(NamedTuple):
    subject: str
    form: Form
    voice: int
    onset: Fraction
    end: Fraction
    notes: range  # Indices in the voice.
    complete: bool = True

    @property
    def description(self) -> str:
        return self.form if self.complete else f"{self.form}, incomplete"


class Analysis(NamedTuple):
    subjects: tuple[Subject, ...] = ()
    entries: tuple[Entry, ...] = ()  # In order of onset.


@without_collection()
def find_subjects(score: Score, given: Sequence[Sequence[Note]] = ()) -> Analysis:
    """The subjects and their entries. With `given`, the entries of exactly those melodies."""
    lines = Lines.of(score.voices)
    melodies = [tuple(notes) for notes in given] or [_notes(score, found) for found in _discover(score, lines)]
    subjects = tuple(Subject(name, notes) for name, notes in zip(NAMES, melodies, strict=False))
    taken = np.zeros(len(lines), bool)
    entries = [entry for subject in subjects for entry in _entries(subject, score, lines, taken)]
    return Analysis(subjects, tuple(sorted(entries, key=lambda entry: (entry.onset, entry.voice))))


def _notes(score: Score, melody: Lines) -> tuple[Note, ...]:
    return tuple(score.voices[melody.voice[0]][index] for index in melody.index)


def _discover(score: Score, lines: Lines) -> Iterator[Lines]:
    if len(score.voices) < 2 or len(lines) < 2 * FEWEST_NOTES:
        return
    openings = np.flatnonzero(lines.after_rest)
    openings = openings[np.argsort(lines.time[openings], kind="stable")]
    first = next(filter(None, (_subject_at(row, score, lines) for row in openings[:2])), None)
    if first is None:
        return
    yield first
    known = [_statements(first, lines), _statements(first, lines, inverted=True)]
    exposed = lines.time[known[0][: max(len(score.voices), 4), -1]].max()
    inside, times = _inside(known, lines), lines.time[openings]
    fresh = (row for row in _distinct(openings[times > exposed], lines) if not inside[row])
    for row in islice((row for row in fresh if _is_taken_up(row, openings, times, score, lines)), MOST_TRIALS):
        melody = _subject_at(row, score, lines)
        if melody and _is_new_subject(rows := _statements(melody, lines), known, exposed, score, lines):
            known += [rows, _statements(melody, lines, inverted=True)]
            inside[:] = _inside(known, lines)
            earliest = rows[0]
            yield lines[earliest[0] : earliest[-1] + 1] if (np.diff(earliest) == 1).all() else melody


def _distinct(openings: np.ndarray, lines: Lines) -> Iterable[int]:
    """Of those that begin alike, the first."""
    shapes: dict[tuple[bytes, bytes], int] = {}
    for row in openings.tolist():
        pitch, start = lines.pitch[row : row + TELLING_NOTES], lines.start[row : row + TELLING_NOTES]
        shapes.setdefault(((pitch - pitch[0]).tobytes(), (start - start[0]).tobytes()), row)
    return shapes.values()


def _inside(known: list[np.ndarray], lines: Lines) -> np.ndarray:
    """Which rows lie in one of these statements, before its last note."""
    firsts, lasts = (np.concatenate([rows[:, end] for rows in known]) for end in (0, -1))
    return (np.bincount(firsts, minlength=len(lines)) - np.bincount(lasts, minlength=len(lines))).cumsum() > 0


def _is_taken_up(row: int, openings: np.ndarray, times: np.ndarray, score: Score, lines: Lines) -> bool:
    """A quick test: do phrases of other voices soon start like this one? `times` are those of the openings."""
    head, bar = lines[row : row + FEWEST_NOTES + 1], TICKS * float(score.metres[0].bar)
    if len(head) <= FEWEST_NOTES or head.voice[0] != head.voice[-1]:
        return False
    first, stop = np.searchsorted(times, [lines.time[row] + 1, lines.time[row] + round(LONGEST_EXPOSITION * bar)])
    rows, errors = match(head, lines, among=openings[first:stop])
    alike = rows[(errors[:, -1] <= tolerance(len(head))) & (lines.voice[rows[:, 0]] != lines.voice[row]), 0]
    is_answered = (lines.time[alike] - lines.time[row] <= LATEST_ANSWER * bar).any()
    return bool(is_answered and len(set(lines.voice[alike])) >= min(len(score.voices), 4) - 2)


def _statements(melody: Lines, lines: Lines, *, inverted: bool = False) -> np.ndarray:
    """(statements, notes): the rows of each whole statement, in order of time."""
    rows, errors = match(melody, lines, inverted=inverted)
    rows = rows[errors[:, -1] <= tolerance(len(melody))]
    return rows[np.argsort(lines.time[rows[:, 0]], kind="stable")]


def _is_new_subject(rows: np.ndarray, known: list[np.ndarray], exposed: int, score: Score, lines: Lines) -> bool:
    """Is it long, new, and taken up by one voice after another, mostly after rests?"""
    voices = min(len(score.voices), 4)
    first, last = rows[: voices + 1, 0], rows[: voices + 1, -1]
    length = lines.time[last[0]] - lines.time[first[0]]
    if len(rows) < max(voices, 4) or rows.shape[1] < 7 or lines.time[first[0]] <= exposed:
        return False
    borrowed = np.isin(rows, np.concatenate([each.ravel() for each in known])).mean()
    return bool(
        borrowed < 0.3
        and length >= 1.5 * TICKS * score.metres[0].bar
        and len(set(lines.voice[first])) >= voices
        and lines.after_rest[first].sum() >= voices - 1
        and lines.time[first[voices - 1]] - lines.time[first[0]] <= 2.5 * voices * length
        and lines.time[first[1]] - lines.time[first[0]] >= length / 2
    )


def _subject_at(row: int, score: Score, lines: Lines) -> Lines | None:
    """The melody that starts here, if another voice answers it, cut where it most likely ends."""
    line = lines[row : row + min(MOST_NOTES, int((lines.voice[row:] == lines.voice[row]).sum()))]
    if len(line) < FEWEST_NOTES:
        return None
    found = [match(line, lines, inverted=inverted, most=MOST_WITNESSES) for inverted in (False, True)]
    rows, errors = map(np.concatenate, zip(*found, strict=True))
    alive = errors <= tolerance(np.arange(len(line)) + 1)
    later, elapsed = lines.time[rows[:, 0]] - line.time[0], line.time - line.time[0]
    bar = TICKS * float(score.metres[0].bar)
    head = np.clip(np.searchsorted(elapsed, 2 * bar), FEWEST_NOTES - 1, min(6, len(line) - 1))
    answers = (lines.voice[rows[:, 0]] != line.voice[0]) & (later > 0) & alive[:, head]
    if not answers.any():
        return None
    delay = later[answers].min()
    statements = errors[alive[:, max(head, np.searchsorted(elapsed, 0.6 * delay) - 1)] & (later != 0)]
    if not len(statements) and len(line) > TELLING_NOTES:  # A long codetta may part the subject from its answer.
        telling = answers & alive[:, TELLING_NOTES - 1]
        statements, delay = errors[telling & (len(set(lines.voice[rows[telling, 0]])) > 1)], elapsed[TELLING_NOTES - 1]
    merit = _agreement(statements) * _finality(line, score) * np.minimum(elapsed / delay, 1)
    merit[: FEWEST_NOTES - 1] = merit[elapsed > delay + 1.5 * bar] = 0
    last = int(merit.argmax())
    resolves = (~_at_home(line, score)[:-1] & _at_home(line, score)[1:] & (np.abs(np.diff(line.pitch)) <= 2))[last:][:1]
    return line[: last + 1 + int(resolves.any() and last < 6)] if merit.any() else None


def _agreement(errors: np.ndarray) -> np.ndarray:
    """For each note, the share of statements that still follow it, and more where they then part ways."""
    lately = errors - np.pad(errors, ((0, 0), (3, 0)))[:, :-3]
    following = (np.diff(errors, prepend=0) < 0.5) & (lately < 1.5)
    share = (following & (errors <= tolerance(np.arange(errors.shape[1]) + 1))).sum(axis=0) / max(len(errors), 1)
    return share + 0.3 * (-np.diff(share, append=0)).clip(0)


def _finality(line: Lines, score: Score) -> np.ndarray:
    """Subjects like to end on a beat, and on a note of the tonic chord."""
    bar = score.bar_at(Fraction(int(line.time[0]), TICKS))
    on_beat = (line.time - int(TICKS * bar.start)) % int(TICKS * bar.metre.beat) == 0
    return (1 + 0.15 * on_beat) * (1 + 0.15 * _at_home(line, score))


def _at_home(line: Lines, score: Score) -> np.ndarray:
    return np.isin((line.pitch - score.key.tonic) % 12, (0, 4 - score.key.minor, 7))


def _entries(subject: Subject, score: Score, lines: Lines, taken: np.ndarray) -> Iterator[Entry]:
    """The best matches first, so that no note belongs to two entries. Marks their notes as `taken`."""
    melody = Lines.of([subject.notes])
    if len(melody) < 2:
        return
    bars = (melody.time - melody.time[0]) / (TICKS * float(score.metres[0].bar))
    found = [
        (-len(rows), errors, form, rows)
        for form, (inverted, stretch) in FORMS.items()
        if stretch >= 1 or len(melody) > 5  # A few quick notes are anywhere.
        for rows, errors in _heard(match(melody, lines, inverted=inverted, stretch=stretch), bars, form == "real")
    ]
    for _, _, form, rows in sorted(found, key=lambda each: (*each[:3], each[3][0])):
        if taken[rows[1] : rows[-1]].any():
            continue
        taken[rows[0] : rows[-1]] = True
        voice, first, last = int(lines.voice[rows[0]]), int(lines.index[rows[0]]), int(lines.index[rows[-1]])
        if form == "real" and _is_tonal(lines.pitch[rows], melody.pitch[: len(rows)]):
            form = "tonal"
        notes, complete = score.voices[voice], len(rows) == len(melody)
        yield Entry(subject.name, form, voice, notes[first].start, notes[last].end, range(first, last + 1), complete)


def _heard(matches: Matches, bars: np.ndarray, plain: bool) -> Iterator[tuple[np.ndarray, float]]:
    """Each whole statement, and each that keeps close to the subject for long enough before it breaks off.

    `bars` is the time of each of the subject's notes. A short subject is easily inverted or stretched by chance.
    """
    notes = np.arange(1, matches.rows.shape[1] + 1)
    allowed = tolerance(notes) * (1 if plain or bars[-1] > 3 else 0.7)
    enough = ((notes >= 0.8 * len(notes)) & (notes >= 12)) | ((bars >= max(2, bars[-1] / 2)) & (notes >= 6))
    errors = matches.errors
    but_for_last_note = (len(notes) > FEWEST_NOTES) & (errors[:, -2] <= 0.6 * allowed[-2] - 0.3 * (len(notes) > 6))
    close = enough & (errors <= 0.6 * allowed) & (np.diff(errors, prepend=0) == 0)
    lengths = np.where(
        (errors[:, -1] <= allowed[-1]) | but_for_last_note, len(notes), (notes * close).max(1, initial=0)
    )
    for at in np.flatnonzero(lengths).tolist():
        yield matches.rows[at, : lengths[at]], float(errors[at, lengths[at] - 1])


def _is_tonal(pitches: np.ndarray, subject: np.ndarray) -> bool:
    """A tonal answer moves some notes by a fourth and the others by a fifth."""
    shifts = pitches - subject
    return bool((np.abs(np.diff(shifts[:-1])) == 2).any())
