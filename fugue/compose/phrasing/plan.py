"""A plan of phrases, as far as it has got, and the canvas that it makes. Times are steps."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fugue.analysis.cadences import Cadence
from fugue.analysis.phrases import ABSENCE_PULSES, Span, Structure, runs
from fugue.analysis.restatements import Restatement
from fugue.compose.canvas import MUST_HOLD, MUST_STRIKE, SILENCE, Canvas, only
from fugue.compose.phrasing.material import Statement


@dataclass(frozen=True)
class Plan:
    stop: int  # Where its last phrase arrives.
    keys: tuple[tuple[int, int], ...]  # Each a step, and the key from there on.
    entries: tuple[Statement, ...] = ()  # Their notes are fixed; all else is told to the model as labels.
    cadences: tuple[Cadence, ...] = ()
    restatements: tuple[Restatement, ...] = ()
    absences: tuple[Span, ...] = ()
    pauses: tuple[tuple[int, int], ...] = ()  # The chords that end a hymn's lines.
    lines: tuple[Statement, ...] = ()  # Fixed too, but no entries: motifs, and the outer voices of cadences.
    pedals: tuple[Span, ...] = ()

    @property
    def key(self) -> int:
        return self.keys[-1][1]

    @property
    def absent(self) -> set[int]:
        """The voices that are silent at its end."""
        return {voice for voice, _, stop in self.absences if stop >= self.stop}

    def extended(self, stop: int, **more: list) -> Plan:
        longer: dict = {name: (*getattr(self, name), *items) for name, items in more.items()}
        return replace(self, stop=stop, **longer)

    def onto(self, canvas: Canvas) -> Canvas:
        """A copy of the canvas, with the entries given and the rest as its structure."""
        grid = replace(canvas.grid, pitch=canvas.grid.pitch.copy(), onset=canvas.grid.onset.copy())
        copies: dict = {name: getattr(canvas, name).copy() for name in ("free", "allowed", "attack", "repose")}
        planned = replace(canvas, grid=grid, **copies)
        for entry in (*self.entries, *self.lines):
            _give(planned, entry)
        planned.structure = self._structure(planned)
        for voice, start, stop in planned.structure.absences or ():
            slack = 2 * int(grid.pulse[start])  # The voice chooses its moment to leave, and to return.
            has_entry = stop < len(grid) and grid.onset[stop, voice]
            planned.allowed[start + slack : stop if has_entry else stop - slack, voice] = only([SILENCE])
        if self.pauses:
            planned.fermatas = np.zeros(len(grid), bool)
        for start, stop in self.pauses:
            planned.fermatas[start:stop] = True  # type: ignore[index]
            planned.repose[start:stop], planned.allowed[start:stop, :, SILENCE] = True, False
            planned.attack[start + 1 : stop], planned.attack[[start, stop]] = MUST_HOLD, MUST_STRIKE
        return planned

    def _structure(self, canvas: Canvas) -> Structure:
        steps = len(canvas.grid)
        keys, absent = np.full(steps, self.keys[0][1]), np.zeros(canvas.free.shape, bool)
        for (start, key), (stop, _) in zip(self.keys, [*self.keys[1:], (steps, 0)], strict=True):
            keys[start:stop] = key
        for start, stop in runs(keys)[-2::-1]:  # A key that is only touched gives way to the next.
            if stop - start < ABSENCE_PULSES * canvas.grid.pulse[start]:
                keys[start:stop] = keys[stop]
        for voice, start, stop in self.absences:  # One that reaches the plan's end may well go on.
            absent[start : stop + (stop == self.stop) * int(canvas.grid.bar[-1]), voice] = True
        absences = [
            Span(voice, start, stop)
            for voice, line in enumerate(absent.T)
            for start, stop in runs(line)
            if line[start] and stop - start >= ABSENCE_PULSES * canvas.grid.pulse[start]
        ]
        entries = [Span(each.voice, each.start, int(each.stops[-1])) for each in self.entries if each.start < steps]
        cadences = [each for each in self.cadences if each.step < steps]
        restatements = [
            each._replace(stop=min(each.stop, steps)) for each in self.restatements if each.lag <= each.start < steps
        ]
        return Structure(keys, cadences, entries, restatements, list(self.pedals), absences)


def _give(canvas: Canvas, entry: Statement) -> None:
    """Its notes and the rests among them, where the canvas is still free."""
    voice, free = entry.voice, canvas.free[:, entry.voice].copy()
    for start, stop, pitch in zip(entry.starts.tolist(), entry.stops.tolist(), entry.pitches.tolist(), strict=True):
        if start < len(free) and free[start]:
            canvas.grid.pitch[start:stop, voice], canvas.grid.onset[start, voice] = pitch, True
    canvas.free[entry.start : entry.stops[-1], voice] = False
