"""The search: many versions are written side by side, the poor ones give way, and a faulty bar is tried again."""

from __future__ import annotations

from bisect import bisect_right
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fugue.compose.canvas import Canvas, Progress
from fugue.compose.search import tuning
from fugue.compose.search.choices import CANDIDATES, Judges, choose_actions, choose_pitches, next_turn
from fugue.compose.search.constraints import constraints_of
from fugue.compose.search.interface import Decoder
from fugue.compose.search.manner import Manner
from fugue.compose.search.selection import ALIVE, CHOICE, SINCE, STEP, VOICE, Beam
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.grid import Grid
from fugue.models import registry
from fugue.models.bach import BachModel
from fugue.models.bach.critic import ROOM, list_events
from fugue.models.bach.critic.scene import Scene
from fugue.models.bach.critic.weights import load_critic, load_habits
from fugue.models.bach.cues import ONSET, PITCH, Hints, cells_of
from fugue.models.bach.decoder import BachDecoder
from fugue.models.threads import one_thread
from fugue.theory.keys import key_number

MOST_CELLS = 20_000_000  # In all versions together, which bounds the memory.
REMEMBERED = 2048  # Steps of the opening whose events are counted, which bounds the time.
NO_PITCHES = np.zeros((0, 0, 0), np.float32)


class Version(NamedTuple):
    music: np.ndarray  # Cells, from the first step of the piece.
    merit: float = 0
    faults: float = 0

    @property
    def rank(self) -> tuple[float, float]:
        return -self.faults, self.merit


class Search:
    """Writes in the manner of a canvas's given notes: on that canvas, or on others that add a plan to it.

    A wide search heeds the `critic` of that name, or else the one for the canvas's style.
    """

    def __init__(self, canvas: Canvas, settings: Settings, decoder: Decoder | None = None, critic: str = "") -> None:
        if settings.hyperparameters:
            raise FugueError("the Bach model is trained already, and has no hyperparameters to set")
        self.canvas, self.settings, self.manner = canvas, settings, Manner.of(canvas, settings)
        model = BachModel.load(registry.weights_path(settings.model))
        self.decoder = decoder or BachDecoder(model, self.manner.registers)
        self.scene = Scene.of(canvas.grid, self.manner.registers, self.manner.pace, self.manner.rests)
        self.rng = np.random.default_rng(0 if settings.mode == "likeliest" else settings.seed)
        self.width = max(min(by_polish(tuning.VERSIONS, settings), MOST_CELLS // canvas.free.size), 1)
        self.critic, self.told = self._critic(critic), 0.0

    def fill(self, canvas: Canvas, progress: Progress | None = None) -> Grid:
        """The canvas's grid with its free cells filled."""
        cells, steps = cells_of(canvas.grid), np.flatnonzero(canvas.free.any(axis=1))
        first, stop = steps[0], min(steps[-1] + 1 + int(canvas.grid.bar[steps[-1]]), len(cells))  # With the join.

        def report(music: np.ndarray) -> None:
            self.tell(progress, (len(music) - first) / (stop - first), music)

        cells[:stop] = self.write(canvas, cells[:first].copy(), stop, report).music
        return self.grid(cells)

    def write(self, canvas: Canvas, music: np.ndarray, stop: int, report: Callable[[np.ndarray], None]) -> Version:
        """The best version that goes on from `music` up to step `stop`. `report` gets the best so far at each bar."""
        barlines = np.union1d(np.flatnonzero(canvas.grid.position[:stop] == 0), [len(music), stop])
        barlines = barlines[barlines >= len(music)].tolist()
        hints, scene = _hints(canvas, self.manner), self.scene.in_keys(local_keys(canvas))
        constraints = constraints_of(canvas, self.manner, self.settings)
        judges = Judges(constraints, scene, self.critic, np.zeros(ROOM, np.int64))
        tries = np.full(len(barlines), tuning.RESCUES * (self.settings.mode == "steered"))
        recent = deque([Version(music)], maxlen=3)  # The best versions at the last barlines.
        beam = self._start(canvas, hints, recent[-1])
        with one_thread():
            while (bar := bisect_right(barlines, len(recent[-1].music))) < len(barlines):
                best = self._write_until(beam, judges, barlines[bar])
                if best.faults > recent[-1].faults and tries[bar]:
                    tries[bar] -= 1
                    for _ in range(min(1 + (2 * tries[bar] < tuning.RESCUES), len(recent) - 1)):
                        recent.pop()
                    beam = self._start(canvas, hints, recent[-1])
                else:
                    recent.append(best)
                    report(best.music)
        return recent[-1]

    def _critic(self, name: str) -> np.ndarray:
        """A lone version errs otherwise than a wide search, so each has its own. The Harmony slider can mute them."""
        style = self.canvas.style or "fugue"
        if self.width == 1:
            weights = load_critic(f"{style} quick")
        else:
            stop = len(self.opening())
            heard = list_events(cells_of(self.canvas.grid), self.scene, max(stop - REMEMBERED, 0), stop)
            weights = load_critic(name or style) + tuning.LOYALTY * load_habits().peculiarities(heard)
        return (self.settings.mode == "steered") * min(self.settings.harmony, 1) * weights

    def _start(self, canvas: Canvas, hints: Hints, version: Version) -> Beam:
        self.decoder.start(canvas.grid, ~canvas.free, hints, version.music, self.width)
        step, cells = len(version.music), cells_of(canvas.grid) * ~canvas.free
        cells[:step] = version.music
        versions = np.zeros(self.width, CHOICE)
        versions["merit"], versions["faults"] = version.merit, version.faults
        state = np.array([step, canvas.grid.voices - 1, 1, 0, step, self.rng.integers(2**62)])
        return Beam(
            cells[None].repeat(self.width, axis=0), versions, np.zeros(self.width * (CANDIDATES + 1), CHOICE), state
        )

    def _write_until(self, beam: Beam, judges: Judges, stop: int) -> Version:
        decoder, state = self.decoder, beam.state
        while next_turn(beam, judges, stop):
            decoder.advance(beam.cells[: state[ALIVE]], state[STEP], state[VOICE])
            strikers, pitches = choose_actions(beam, judges, decoder.score_actions())
            choose_pitches(
                beam, judges, pitches, decoder.score_pitches(strikers, pitches) if len(strikers) else NO_PITCHES
            )
            if self.width > 1:
                decoder.reorder(beam.versions["parent"][: state[ALIVE]], state[SINCE])
        alive, cells = beam.versions[: state[ALIVE]], beam.cells[:, state[SINCE] : stop]
        state[SINCE] += np.append((cells != cells[0]).any(axis=(0, 2)), True)[1:].argmax()
        best = np.lexsort((-alive["merit"], alive["faults"]))[0]
        return Version(beam.cells[best, :stop].copy(), alive["merit"][best], alive["faults"][best])

    def grid(self, music: np.ndarray) -> Grid:
        return replace(self.canvas.grid[: len(music)], pitch=(music & PITCH).astype(np.int16), onset=music >= ONSET)

    def opening(self) -> np.ndarray:
        """The cells before the first free one."""
        return cells_of(self.canvas.grid)[: self.canvas.free.any(axis=1).argmax()]

    def tell(self, progress: Progress | None, share: float, music: np.ndarray) -> None:
        """Music that is being written again is no news."""
        if progress and share > self.told:
            self.told = share
            progress(share, lambda: self.canvas.written(self.grid(music)))


def search(canvas: Canvas, settings: Settings, progress: Progress | None = None) -> Grid:
    return Search(canvas, settings).fill(canvas, progress)


def by_polish(counts: tuple[int, int, int], settings: Settings) -> int:
    return round(np.exp(np.interp(settings.polish, range(3), np.log(counts)))) if settings.mode == "steered" else 1


def local_keys(canvas: Canvas) -> np.ndarray:
    """For each step; -1 where the canvas leaves the model free to modulate."""
    if canvas.structure.keys is not None:
        return canvas.structure.keys
    keys = canvas.keys[:, 0].astype(int) + 12 * canvas.keys[:, 1]
    if (keys == keys[0]).all():  # It is still called home for the close.
        keys[: -tuning.HOMEWARD * int(canvas.grid.bar[-1]) if canvas.closes else None] = -1
    return keys


def _hints(canvas: Canvas, manner: Manner) -> Hints:
    grid = canvas.grid
    return Hints(
        style=canvas.style,
        key=key_number(canvas.score.key),
        structure=replace(canvas.structure, keys=local_keys(canvas)),
        density=manner.pace * grid.step.denominator,
        rests=np.full(len(grid), manner.rests),
        closes=canvas.closes,
        fermatas=canvas.fermatas,
    )
