"""The view of a score that models see: steps by voices."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from fugue.score import Key, Metre, Note, Score, bars_of
from fugue.theory.metre import pulse_of, stress

REST = 0
SIXTEENTH = Fraction(1, 4)
STEPS = (SIXTEENTH, Fraction(1, 6), Fraction(1, 8), Fraction(1, 12))
ORNAMENT_SHARE = 0.04  # So many notes may miss the grid before it is made finer.


@dataclass(frozen=True, eq=False, repr=False)
class Grid:
    """What sounds at the start of each step. Of a chord it sees the top note; in the bass, the lowest."""

    pitch: np.ndarray  # int16 (steps, voices); REST is silence.
    onset: np.ndarray  # bool (steps, voices); tells a repeated note from a held one.
    position: np.ndarray  # int16 (steps,): steps since the barline.
    bar: np.ndarray  # int16 (steps,): the length in steps of the bar that the step is in.
    beat: np.ndarray  # int16 (steps,): likewise of its beat.
    step: Fraction = SIXTEENTH  # In quarter notes.
    key: Key = Key()

    @classmethod
    def of(cls, score: Score, step: Fraction | None = None, end: Fraction | None = None) -> Grid:
        """From time 0 up to `end`, which defaults to the end of the last note."""
        step = step or choose_step(score)
        end = score.end if end is None else end
        steps = steps_until(end, step)
        pitch = np.zeros((steps, len(score.voices)), np.int16)
        onset = np.zeros(pitch.shape, bool)
        for index, voice in enumerate(score.voices):
            is_bass = 0 < index == len(score.voices) - 1
            owner = np.full(steps, -1)
            pitches = np.array([note.pitch for note in voice] + [REST])
            spans = note_spans(voice, step).tolist()
            for note in np.argsort(-pitches[:-1] if is_bass else pitches[:-1], kind="stable").tolist():
                owner[spans[note][0] : spans[note][1]] = note
            pitch[:, index] = pitches[owner]
            onset[:, index] = (np.diff(owner, prepend=-1) != 0) & (pitch[:, index] != REST)
        position, bar, beat = _barring(score.metres, step, end).copy()
        return cls(pitch, onset, position, bar, beat, step, score.key)

    def __len__(self) -> int:
        return len(self.pitch)

    def __getitem__(self, steps: slice) -> Grid:
        arrays = {name: getattr(self, name)[steps] for name in ("pitch", "onset", "position", "bar", "beat")}
        return replace(self, **arrays)

    def __repr__(self) -> str:
        return f"<Grid: {len(self)} steps of {self.step} quarter, {self.voices} voices>"

    @property
    def voices(self) -> int:
        return self.pitch.shape[1]

    @cached_property
    def pulse(self) -> np.ndarray:
        """Like `beat`, but a crotchet where the beat is a minim."""
        return pulse_of(self.beat, self.step.denominator)

    @cached_property
    def stress(self) -> np.ndarray:
        return stress(self.position, self.bar, self.pulse)

    @property
    def lowest(self) -> np.ndarray:
        """The pitch at the bottom of each step, whichever voice has it."""
        return np.where(self.pitch == REST, 128, self.pitch).min(axis=1, initial=128) % 128

    def notes(self, voice: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Start, length (both in steps) and pitch of each note that the voice strikes."""
        line, struck = self.pitch[:, voice], self.onset[:, voice]
        number = struck.cumsum()  # Of the latest note; 0 is one held over from before the grid.
        lengths = np.bincount(number[line != REST], minlength=struck.sum() + 1)[1:]
        return np.flatnonzero(struck), lengths, line[struck]


@lru_cache(maxsize=8)
def _barring(metres: tuple[Metre, ...], step: Fraction, end: Fraction) -> np.ndarray:
    """A grid's `position`, `bar` and `beat`, which the takes of one piece share."""
    steps = steps_until(end, step)
    position, bar, beat = rows = np.zeros((3, steps), np.int16)
    for each in bars_of(metres, False, end):
        first, stop = steps_until(each.start, step), steps_until(each.end, step)
        position[first:stop] = np.arange(min(stop, steps) - first)
        bar[first:stop], beat[first:stop] = stop - first, steps_until(each.metre.beat, step)
    return rows


def steps_until(time: Fraction, step: Fraction) -> int:
    """The first step that starts at `time` or after it."""
    return -(-time.numerator * step.denominator // (time.denominator * step.numerator))


def note_spans(notes: tuple[Note, ...], step: Fraction, *, touched: bool = False) -> np.ndarray:
    """(notes, 2): the first step at whose start each note sounds, and the step after its last.

    With `touched`, a note that starts inside a step claims that step too.
    """
    ratios = [(*note.start.as_integer_ratio(), *note.length.as_integer_ratio()) for note in notes]
    a, b, c, d = np.array(ratios, np.int64).reshape(-1, 4).T  # A note starts at a/b and lasts c/d.
    first, inside = np.divmod(a * step.denominator, b * step.numerator)
    stop = -(-(a * d + c * b) * step.denominator // (b * d * step.numerator))
    return np.stack([first if touched else first + (inside > 0), stop], axis=1)


def choose_step(score: Score) -> Fraction:
    """The coarsest step that meets every barline and all onsets but a few ornaments; failing that, a sixteenth."""
    denominators = Counter(note.start.denominator for note in score.notes)
    for step in STEPS:
        missed = sum(notes for denominator, notes in denominators.items() if step.denominator % denominator)
        if missed <= ORNAMENT_SHARE * denominators.total() and all(metre.beat % step == 0 for metre in score.metres):
            return step
    return SIXTEENTH
