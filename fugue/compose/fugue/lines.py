"""Short lines that a stretch fixes beside the entries: a motif in sequence, the outer voices of a cadence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fugue.analysis.hands import beyond_two_hands
from fugue.compose.canvas import Canvas
from fugue.compose.fugue.friction import FORBIDDEN, Strand, cells_of, friction
from fugue.compose.fugue.plan import Plan
from fugue.compose.phrasing.material import Statement
from fugue.compose.search.particles import local_keys
from fugue.theory.intervals import OCTAVE
from fugue.theory.keys import numbered_key


class Room:
    """Where such lines can go on a canvas. Times are steps."""

    def __init__(self, plan: Plan, canvas: Canvas) -> None:
        self.plan, self.canvas, self.pulse = plan, canvas, plan.steps(plan.pulse)
        self.keys = local_keys(canvas)

    def line(self, voice: int, starts: Sequence[int] | np.ndarray, stop: int, pitches: np.ndarray) -> Statement:
        """Each note lasts until the next."""
        keys = self.keys[starts[0] : starts[-1] + 1]
        return Statement("", voice, np.array(starts), np.array([*starts[1:], stop]), np.array(pitches), keys)

    def octaves(self, voice: int, pitches: Sequence[int] | np.ndarray, height: float = 1 / 2) -> list[int]:
        """The semitones that bring these pitches into the voice's range, those nearest to a height in it first."""
        low, high = self.plan.compass[voice]
        shifts = range(-(-(low - min(pitches)) // OCTAVE) * OCTAVE, high - max(pitches) + 1, OCTAVE)
        return sorted(shifts, key=lambda shift: abs(np.mean(pitches) + shift - low - height * (high - low)))

    def is_free(self, voice: int, start: int, stop: int) -> bool:
        canvas = self.canvas
        return bool(
            canvas.free[start:stop, voice].all() and canvas.allowed[start:stop, voice, :OCTAVE].any(axis=1).all()
        )

    def fits(self, line: Statement, others: Sequence[Statement] = ()) -> bool:
        """It has its cells, joins any given note beside it, and goes with the other given notes and these lines."""
        if not self.is_free(line.voice, line.start, int(line.stops[-1])):
            return False
        first = max(line.start - self.pulse, 0)
        heard, own = self.canvas.grid[first : line.stops[-1] + 1], self._joined(line)
        strands = [self._strand(each) for each in others if each.voice != line.voice]
        for voice in set(range(heard.voices)) - {line.voice}:
            starts, lengths, pitches = heard.notes(voice)
            if len(starts):
                strands.append(
                    self._strand(Statement("", voice, first + starts, first + starts + lengths, pitches, line.keys))
                )
        is_singable = np.abs(np.diff(own.pitches)).max(initial=0) <= OCTAVE
        is_playable = is_singable and not self._is_out_of_reach([line, *others])
        return bool(is_playable and (friction([self._strand(own)], strands, self.plan) < FORBIDDEN).all())

    def _is_out_of_reach(self, lines: Sequence[Statement]) -> bool:
        """Whether two hands cannot take the first of them together with the others and the given notes."""
        pitch = self.canvas.grid.pitch.copy()
        for line in lines:
            for start, stop, note in zip(line.starts, line.stops, line.pitches, strict=True):
                pitch[start:stop, line.voice] = note
        return bool(beyond_two_hands(pitch[lines[0].start : lines[0].stops[-1]]).any())

    def _joined(self, line: Statement) -> Statement:
        """With a step of each given note that it touches."""
        given, stop = self.canvas.grid.pitch[:, line.voice], int(line.stops[-1])
        notes = list(zip(line.starts, line.stops, line.pitches, strict=True))
        notes += [
            (step, step + 1, given[step]) for step in (line.start - 1, stop) if 0 <= step < len(given) and given[step]
        ]
        starts, stops, pitches = np.array(sorted(notes)).T
        return replace(line, starts=starts, stops=stops, pitches=pitches)

    def _strand(self, line: Statement) -> Strand:
        key, spans = numbered_key(int(line.keys[-1])), np.column_stack([line.starts, line.stops]) - line.start
        cells = cells_of(spans, line.pitches, key.sharps - 3 + key.minor)
        return Strand(line.voice, line.start - self.plan.steps(self.plan.start), 0, cells)
