"""Runs a model over a canvas, step by step, feeding it what was drawn."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fugue.compose import draw
from fugue.compose.canvas import Canvas
from fugue.compose.settings import Mode
from fugue.errors import FugueError
from fugue.grid import REST, Grid
from fugue.models.base import Model

_MODES = {"steered": draw.STEERED, "raw": draw.RAW, "likeliest": draw.LIKELIEST}


class Writer:
    """Iterating writes the steps from the first free cell to the last, and yields the index of each."""

    def __init__(self, canvas: Canvas, model: Model, tables: draw.Tables, power: float, mode: Mode, seed: int) -> None:
        self.canvas, self.model, self.tables, self.power, self.mode = canvas, model, tables, float(power), _MODES[mode]
        open_steps = np.flatnonzero(canvas.free.any(axis=1))
        self.steps = range(open_steps[0], open_steps[-1] + 1)
        self.rng = np.random.default_rng(seed)
        self.sheet = self._blank_sheet()

    def __iter__(self) -> Iterator[int]:
        scores, shape = self.model.follow(self.sheet.pitch, self.steps.start), self.sheet.classes.shape
        for step in self.steps:
            self.scores = np.ascontiguousarray(next(scores), np.float32)
            if self.scores.shape != shape:
                raise FugueError(f"{self.model.name} must give {shape[0]} scores a step, not {self.scores.shape}")
            draw.write(self.sheet, self.tables, self.scores, step, self.power, self.mode, self._luck())
            yield step

    def write(self) -> Grid:
        for _ in self:
            pass
        return self.grid

    @property
    def grid(self) -> Grid:
        """The canvas's grid with what has been written."""
        return replace(self.canvas.grid, pitch=self.sheet.pitch[:-1], onset=self.sheet.onset[:-1])

    def redraw(self, times: int) -> np.ndarray:
        """(times, voices): other chords that the latest step might have had. It uses up random numbers."""
        chords, voices = [], np.arange(self.canvas.grid.voices)
        for _ in range(times):
            draw.choose(self.sheet, self.mode, self._luck())
            chords.append(self.sheet.choices[voices, self.sheet.chosen])
        return np.array(chords)

    def _luck(self) -> np.ndarray:
        return self.rng.random((draw.SWEEPS + 1) * len(self.sheet.age))

    def _blank_sheet(self) -> draw.Sheet:
        canvas, grid, classes = self.canvas, self.canvas.grid, self.model.classes_
        voices, width = grid.voices, int(np.diff(classes.edges).max()) + 1
        past = grid[: self.steps.start]
        age, last = np.array([_state(*voice) for voice in zip(past.pitch.T, past.onset.T, strict=True)]).T.copy()
        extra = (0, 1), (0, 0)  # One more step, silent and given, also serves as the step before the first.
        return draw.Sheet(
            pitch=np.pad(grid.pitch, extra),
            onset=np.pad(grid.onset, extra),
            free=np.pad(canvas.free, extra),
            allowed=np.ascontiguousarray(canvas.allowed),
            attack=np.ascontiguousarray(canvas.attack),
            position=grid.position.astype(np.int64) % len(self.tables.position),
            age=age,
            last=last,
            edges=classes.edges,
            classes=classes.pitches,
            counts=np.zeros(voices, np.int64),
            choices=np.zeros((voices, width), np.int64),
            weights=np.zeros((voices, width)),
            pairs=np.ones((voices, voices, width, width)),
            chosen=np.zeros(voices, np.int64),
        )


def _state(pitch: np.ndarray, onset: np.ndarray) -> tuple[int, int]:
    """How long a voice's latest note or rest has lasted, and the last pitch that it sounded."""
    changes, heard = np.flatnonzero(onset | (np.diff(pitch, prepend=REST) != 0)), pitch[pitch != REST]
    return len(pitch) - int(changes[-1] if len(changes) else 0), int(heard[-1] if len(heard) else REST)
