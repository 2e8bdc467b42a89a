"""What the model is told before it writes: the metre, the given notes and the hints, step by step."""

from dataclasses import dataclass

import numpy as np

from fugue.grid import REST, Grid, note_spans
from fugue.score import MAX_VOICES, Score

QUARTER = 24  # Ticks. The model counts time in ticks, so that a crotchet is the same on every grid.
ONSET = 128  # A cell is its pitch, plus this where the note is struck.
PITCH = ONSET - 1  # Masks the pitch of a cell.
NEVER = 1 << 30
STYLES = (None, "fugue", "chorale")

_HINTS = ["style", "key", "local_key", "density", "rests", "to_end", "to_fermata"]  # 0 says nothing.
STEP = np.dtype(
    [(name, np.int64) for name in ["ticks", "position", "bar", "beat", "memory", "given_classes", *_HINTS]]
    + [("given", np.uint8, MAX_VOICES), ("cell", np.uint8, MAX_VOICES), ("upcoming", np.int32, MAX_VOICES)],
    align=True,
)


@dataclass(frozen=True)
class Hints:
    """Whatever is known beyond the notes. Keys are numbered tonic + 12 * minor; arrays have one value a step."""

    style: str | None = None
    key: int | None = None
    local_keys: np.ndarray | None = None
    density: np.ndarray | None = None  # Notes to a quarter, in each voice that sounds.
    rests: np.ndarray | None = None  # The share of voices that are silent.
    closes: bool = False
    fermatas: np.ndarray | None = None  # bool: the steps under a fermata.
    memory: bool = True


def cells_of(grid: Grid) -> np.ndarray:
    """A note that is already sounding where the grid begins counts as struck there."""
    struck = grid.onset | ((np.diff(grid.pitch, axis=0, prepend=REST) != 0) & (grid.pitch != REST))
    return (grid.pitch + ONSET * struck).astype(np.uint8)


def under_fermatas(score: Score, grid: Grid) -> np.ndarray:
    held = np.zeros(len(grid), bool)
    for first, stop in note_spans(tuple(note for note in score.notes if note.fermata), grid.step):
        held[first:stop] = True
    return held


def make_sheet(grid: Grid, given: np.ndarray, hints: Hints) -> np.ndarray:
    """One STEP record a step. Nothing in it depends on a cell that is not given."""
    sheet, voices = np.zeros(len(grid), STEP), grid.voices
    ticks = int(grid.step * QUARTER)
    sheet["ticks"], sheet["position"], sheet["bar"], sheet["beat"] = ticks, grid.position, grid.bar, grid.beat
    cells, pitch = cells_of(grid) * given, grid.pitch * given
    sheet["given"][:, :voices], sheet["cell"][:, :voices] = given, cells
    sheet["given_classes"] = np.bitwise_or.reduce((pitch != REST) << pitch % 12, axis=1)
    changes = given & ((cells >= ONSET) | (np.diff(np.where(given, pitch, -1), axis=0, prepend=-1) != 0))
    sheet["upcoming"][:-1, :voices], sheet["upcoming"][-1] = next_true(changes)[1:], NEVER
    _write_hints(sheet, hints, ticks)
    return sheet


def next_true(flags: np.ndarray) -> np.ndarray:
    """For each step, the first step from there on that is flagged."""
    steps = np.arange(len(flags)).reshape(-1, *[1] * (flags.ndim - 1))
    return np.minimum.accumulate(np.where(flags, steps, NEVER)[::-1])[::-1]


def _write_hints(sheet: np.ndarray, hints: Hints, ticks: int) -> None:
    steps = np.arange(len(sheet))
    sheet["style"], sheet["memory"] = STYLES.index(hints.style), hints.memory
    if hints.key is not None:
        sheet["key"] = hints.key + 1
    if hints.local_keys is not None:
        sheet["local_key"] = hints.local_keys + 1
    if hints.density is not None:
        sheet["density"] = np.clip(np.round(3 * np.log2(hints.density + 1e-3)) + 9, 1, 17)
    if hints.rests is not None:
        sheet["rests"] = 1 + np.round(8 * hints.rests)
    if hints.closes:
        sheet["to_end"] = 1 + np.minimum((len(sheet) - 1 - steps) * ticks // QUARTER, 32)
    if hints.fermatas is not None:
        sheet["to_fermata"] = 1 + np.minimum(-((steps - next_true(hints.fermatas)) * ticks // QUARTER), 9)
