"""What a piece offers to its continuation: its structure, and each statement of its subjects."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from statistics import median_low

import numpy as np

from fugue.analysis.habits import is_hymn
from fugue.analysis.phrases import Structure, entry_spans, find_structure
from fugue.analysis.restatements import LETTERS, Restatement
from fugue.analysis.subjects import Analysis, Entry, Subject, find_subjects
from fugue.compose.canvas import Canvas
from fugue.compose.fugue.themes import changes_mode_well, shaped
from fugue.grid import Grid, note_spans
from fugue.score import Note, Score
from fugue.theory.intervals import OCTAVE, scale_steps
from fugue.theory.keys import key_number, numbered_key, transposed

MOST_SOURCES = 48  # Of one subject, which keeps the cost of choosing an entry flat in a long piece.


@dataclass(frozen=True, eq=False)
class Statement:
    """A subject as one voice played it, or may. Times are steps."""

    subject: str
    voice: int
    starts: np.ndarray
    stops: np.ndarray
    pitches: np.ndarray
    keys: np.ndarray  # At each step from its start to its arrival.
    literal: bool = True  # False if its mode has been changed.

    @property
    def start(self) -> int:
        return int(self.starts[0])

    @property
    def arrival(self) -> int:
        """The start of its last note."""
        return int(self.starts[-1])

    @cached_property
    def key(self) -> int:
        return int(np.bincount(self.keys).argmax())

    @cached_property
    def outline(self) -> bytes:
        """Its rhythm and its scale steps."""
        return np.diff(self.starts).tobytes() + scale_steps(np.diff(self.pitches)).tobytes()

    def moved(self, voice: int, steps: int, semitones: int) -> Statement:
        times = {"starts": self.starts + steps, "stops": self.stops + steps}
        return replace(
            self, voice=voice, pitches=self.pitches + semitones, keys=transposed(self.keys, semitones), **times
        )

    def steps_above(self, source: Statement) -> int:
        """Of the scale, within an octave, from a statement of as many notes."""
        return median_low((scale_steps((self.pitches - source.pitches) % OCTAVE) % LETTERS).tolist())

    def restating(self, source: Statement, start: int, stop: int, fidelity: float) -> Restatement:
        """The label that tells these steps to say what was said round the source, moved as this statement is."""
        return Restatement(start, stop, self.start - source.start, self.steps_above(source), fidelity)

    def in_other_mode(self) -> Statement | None:
        """None for a chromatic line."""
        key, other = numbered_key(self.key), numbered_key((self.key + 12) % 24)
        theme = Subject(self.subject, tuple(Note(Fraction(0), Fraction(1), pitch) for pitch in self.pitches.tolist()))
        if not changes_mode_well(theme, key):
            return None
        pitches = np.array([note.pitch for note in shaped(theme, key, other, "upright")])
        return replace(self, pitches=pitches, keys=np.full_like(self.keys, key_number(other)), literal=False)


@dataclass(frozen=True)
class Material:
    """Two are equal if their notes and keys are."""

    identity: bytes
    score: Score = field(compare=False)
    grid: Grid = field(compare=False)

    @staticmethod
    def of(score: Score, grid: Grid) -> Material:
        """Analysis is slow beside a quick take, so that of the last few pieces is kept."""
        parts = (grid.pitch, grid.onset, grid.position, grid.beat, np.array([*grid.pitch.shape, grid.step.denominator]))
        ends = [(len(voice), voice[-8:]) for voice in score.voices]  # What the grid may not show.
        rest = repr((score.key, ends, [(note.start, note.length) for note in score.notes if note.fermata]))
        return _remembered(Material(b"".join(part.tobytes() for part in parts) + rest.encode(), score, grid))

    @staticmethod
    def before(canvas: Canvas) -> Material:
        """Of the music before its first free step."""
        return Material.of(canvas.score, canvas.grid[: int(canvas.free.any(axis=1).argmax())])

    @property
    def home(self) -> int:
        return key_number(self.score.key)

    @cached_property
    def is_hymn(self) -> bool:
        return is_hymn(self.grid)

    @cached_property
    def analysis(self) -> Analysis:
        return find_subjects(self.score)

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        found = () if self.is_hymn else self.analysis.entries
        return tuple(entry for entry in found if entry.onset < len(self.grid) * self.grid.step)

    @cached_property
    def structure(self) -> Structure:
        return find_structure(self.grid, entry_spans(self.entries, self.grid.step))

    @cached_property
    def keys(self) -> np.ndarray:
        assert self.structure.keys is not None
        return self.structure.keys

    @cached_property
    def statements(self) -> list[Statement]:
        """The whole ones at their own pace, in order."""
        whole = (entry for entry in self.entries if entry.complete and entry.form not in ("augmented", "diminished"))
        found = [each for each in map(self._statement, whole) if len(each.starts) > 3 and each.arrival < len(self.grid)]
        return found if len({each.voice for each in found}) > 1 else []

    @cached_property
    def variants(self) -> list[Statement]:
        """The latest statements of each subject, and the same in the other mode."""
        left, latest = Counter(each.subject for each in self.statements), []
        for each in self.statements:
            left[each.subject] -= 1
            latest += [each] * (left[each.subject] < MOST_SOURCES)
        return latest + [other for each in latest if (other := each.in_other_mode())]

    @cached_property
    def motion(self) -> float:
        """The share of steps at which some voice strikes. Lengths counted in such strikes compare between pieces."""
        return float((self.grid.onset.any(axis=1).sum() + 1) / (self.grid.pitch.any(axis=1).sum() + 1))

    def _statement(self, entry: Entry) -> Statement:
        notes = self.score.voices[entry.voice][entry.notes.start : entry.notes.stop]
        spans, pitches = note_spans(notes, self.grid.step), np.array([note.pitch for note in notes])
        seen = (spans[:, 1] > spans[:, 0]) & (np.diff(spans[:, 0], append=-1) != 0)  # The grid misses ornaments.
        starts, stops = spans[seen].T.copy() if seen.any() else spans[:1].T.copy()
        stops = np.minimum(stops, [*starts[1:], starts[-1] + self.grid.beat[-1]])
        keys = self.keys[np.arange(starts[0], starts[-1] + 1).clip(max=len(self.keys) - 1)]
        return Statement(entry.subject, entry.voice, starts, stops, pitches[seen], keys)


@lru_cache(maxsize=8)
def _remembered(material: Material) -> Material:
    return material
