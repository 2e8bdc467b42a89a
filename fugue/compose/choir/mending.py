"""A setting is checked as an examiner would, and written again around each error until none is left."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fugue.analysis.faults import find_faults, parallels
from fugue.compose.canvas import Canvas
from fugue.grid import REST, Grid
from fugue.score import Score
from fugue.theory.chords import fits_triad_on

ROUNDS = 30
EFFORT = 2500  # Steps to be written again for the sake of errors, beyond half of the piece.
DETOUR = 1.5  # What a note costs more, each time that it is found at fault.
ERROR, BREACH, PARALLEL = 1, 10, 100  # Which gives way to which.
OF_ONE_LINE = ("range", "large leap", "augmented interval")  # No harmony mends these in a given line.


class Flaw(NamedTuple):
    weight: int
    first: int  # Steps.
    last: int
    cells: tuple[tuple[int, int], ...] = ()  # The step and the voice of each note at fault.


Rewrite = Callable[[Grid, np.ndarray], Grid]  # Writes the flagged steps again.


def mend(canvas: Canvas, grid: Grid, finish: Callable[[Grid], Score], rewrite: Rewrite, patience: int) -> Grid:
    """The best version found. After `patience` rounds, only parallels and breaches of the canvas are pursued."""
    best, least, tries = grid, np.inf, np.zeros(len(grid), int)
    for number in range(ROUNDS):
        flaws = [
            *breaches(canvas, grid),
            *_parallels(canvas, grid),
            *(_errors(canvas, finish(grid)) if patience else ()),
        ]
        if (weight := sum(flaw.weight for flaw in flaws)) < least:
            best, least = grid, weight
        is_patient = number < patience and tries.sum() < EFFORT + len(grid) // 2
        flaws = [flaw for flaw in flaws if flaw.weight > ERROR or is_patient]
        if not flaws:
            break
        steps = np.zeros(len(grid), bool)
        for _, first, last, cells in flaws:
            reach = int(grid.pulse[first]) * (1 + min(tries[first : last + 1].max() // 2, 3))
            steps[max(first - reach, 0) : last + reach + 1] = True
            for step, voice in cells:
                canvas.discourage((step, voice, grid.pitch[step, voice] % 12), DETOUR)
        tries += steps
        grid = rewrite(grid, steps)
    return best


def breaches(canvas: Canvas, grid: Grid) -> list[Flaw]:
    """The steps that lack the harmony which the canvas asks for."""
    steps, voices = np.indices(grid.pitch.shape)
    classes = np.bitwise_or.reduce((grid.pitch != REST) << grid.pitch.astype(int) % 12, axis=1)
    wrong = (canvas.free & ~canvas.allowed[steps, voices, grid.pitch % 12]).any(axis=1)
    wrong |= canvas.repose & ~fits_triad_on(classes, grid.lowest)
    if canvas.required is not None:
        wrong |= canvas.required & ~classes != 0
    wrong &= canvas.free.any(axis=1)
    is_new = grid.onset.any(axis=1) | np.diff(wrong, prepend=False)
    return [Flaw(BREACH, step, step) for step in np.flatnonzero(wrong & is_new).tolist()]


def _parallels(canvas: Canvas, grid: Grid) -> Iterator[Flaw]:
    for step, *voices in parallels(grid).tolist():
        if cells := tuple((step, voice) for voice in voices if canvas.free[step, voice]):
            yield Flaw(PARALLEL, step - 1, step, cells)


def _errors(canvas: Canvas, setting: Score) -> Iterator[Flaw]:
    last = len(canvas.grid) - 1
    for fault in find_faults(setting, rules="chorale"):
        at = min(canvas.at(fault.onset), last)
        notes = [(setting.voices[voice][index], voice) for voice, index in fault.notes]
        cells = [(min(max(at, canvas.at(note.start)), canvas.at(note.end) - 1), voice) for note, voice in notes]
        is_ours = any(canvas.free[cell] for cell in cells) or fault.kind not in OF_ONE_LINE
        if fault.severity == "error" and is_ours:
            steps = [at, *(step for step, _ in cells)]
            yield Flaw(ERROR, min(steps), max(steps), tuple(cell for cell in cells if canvas.free[cell]))
