"""What the model is told before it writes: the metre, the given notes and the hints, step by step."""

from dataclasses import dataclass

import numpy as np

from fugue.analysis.phrases import Span, Structure
from fugue.grid import REST, Grid, note_spans
from fugue.score import MAX_VOICES, Score
from fugue.theory.keys import relative_to

QUARTER = 24  # Ticks. The model counts time in ticks, so that a crotchet is the same on every grid.
ONSET = 128  # A cell is its pitch, plus this where the note is struck.
PITCH = ONSET - 1  # Masks the pitch of a cell.
NEVER = 1 << 30
STYLES = (None, "fugue", "chorale")

FAR = 12  # Pulses. Of what lies further off, the model hears only that it does.

_METRE = ["ticks", "position", "bar", "beat", "pulse"]
_HINTS = ["style", "key", "local_key", "density", "rests", "to_end", "to_fermata"]  # Codes, of which 0 says nothing.
_LABELS = ["function", "next_key", "to_key", "to_cadence", "cadence", "since_cadence", "to_entry"]  # Likewise.
_RESTATEMENT = ["source_start", "source_lag", "source_shift", "source_fidelity", "to_source_end"]  # Now, or next.
CUE = np.dtype(
    [(name, np.int64) for name in [*_METRE, "memory", "given_classes", *_HINTS, *_LABELS, *_RESTATEMENT]]
    + [(name, np.uint8, MAX_VOICES) for name in ["given", "cell", "entry", "presence"]]
    + [("upcoming", np.int32, MAX_VOICES)],
    align=True,
)


@dataclass(frozen=True)
class Hints:
    """Whatever is known beyond the notes. Keys are numbered tonic + 12 * minor; arrays have one value a step."""

    style: str | None = None
    key: int | None = None
    structure: Structure = Structure()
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


def make_cues(grid: Grid, given: np.ndarray, hints: Hints) -> np.ndarray:
    """One CUE record a step. Nothing in it depends on a cell that is not given."""
    cues, voices = np.zeros(len(grid), CUE), grid.voices
    ticks = int(grid.step * QUARTER)
    cues["ticks"], cues["position"], cues["bar"], cues["beat"] = ticks, grid.position, grid.bar, grid.beat
    cells, pitch = cells_of(grid) * given, grid.pitch * given
    cues["given"][:, :voices], cues["cell"][:, :voices] = given, cells
    cues["given_classes"] = np.bitwise_or.reduce((pitch != REST) << pitch % 12, axis=1)
    changes = given & ((cells >= ONSET) | (np.diff(np.where(given, pitch, -1), axis=0, prepend=-1) != 0))
    cues["upcoming"][:-1, :voices], cues["upcoming"][-1] = next_true(changes)[1:], NEVER
    cues["pulse"] = grid.pulse
    _write_hints(cues, hints, ticks)
    _write_structure(cues, hints.structure, grid)
    return cues


def next_true(flags: np.ndarray) -> np.ndarray:
    """For each step, the first step from there on that is flagged."""
    steps = np.arange(len(flags)).reshape(-1, *[1] * (flags.ndim - 1))
    return np.minimum.accumulate(np.where(flags, steps, NEVER)[::-1])[::-1]


def _write_hints(cues: np.ndarray, hints: Hints, ticks: int) -> None:
    steps = np.arange(len(cues))
    cues["style"], cues["memory"] = STYLES.index(hints.style), hints.memory
    if hints.key is not None:
        cues["key"] = hints.key + 1
    if hints.density is not None:
        cues["density"] = np.clip(np.round(3 * np.log2(hints.density + 1e-3)) + 9, 1, 17)
    if hints.rests is not None:
        cues["rests"] = 1 + np.round(8 * hints.rests)
    if hints.closes:
        cues["to_end"] = 1 + np.minimum((len(cues) - 1 - steps) * ticks // QUARTER, 32)
    if hints.fermatas is not None:
        cues["to_fermata"] = 1 + np.minimum(-((steps - next_true(hints.fermatas)) * ticks // QUARTER), 9)


def _write_structure(cues: np.ndarray, structure: Structure, grid: Grid) -> None:
    if structure.keys is not None:
        keys = structure.keys
        change = next_true(np.diff(keys, prepend=keys[:1]) != 0)
        coming = keys[change.clip(max=len(keys) - 1)]
        cues["local_key"], cues["to_key"] = keys + 1, _wait(cues, change) * (keys >= 0)
        cues["next_key"] = (1 + relative_to(coming, keys)) * (cues["to_key"] <= 2 * FAR) * (keys >= 0) * (coming >= 0)
    if structure.cadences is not None:
        _write_cadences(cues, structure)
    if structure.entries is not None:
        cues["to_entry"] = _wait(cues, next_true(_marked(len(cues), [entry.start for entry in structure.entries])))
        cues["entry"][:, : grid.voices] = _around_spans(cues, structure.entries, grid.voices)
    if structure.absences is not None:
        cues["presence"][:, : grid.voices] = _around_spans(cues, structure.absences, grid.voices)
    if structure.restatements is not None:
        _write_restatements(cues, structure)
    if None not in (structure.cadences, structure.entries, structure.restatements, structure.pedals):
        cues["function"] = 1 + structure.functions(grid)


def _write_cadences(cues: np.ndarray, structure: Structure) -> None:
    kinds, steps = np.zeros(len(cues), int), np.arange(len(cues))
    for cadence in structure.cadences or ():
        kinds[cadence.step] = ("perfect", "imperfect", "interrupted").index(cadence.kind) + 1
    arrival, last = next_true(kinds > 0), np.maximum.accumulate(np.where(kinds > 0, steps, -NEVER))
    cues["to_cadence"], cues["since_cadence"] = _wait(cues, arrival), 1 + ((steps - last) // cues["pulse"]).clip(max=6)
    cues["cadence"] = kinds[arrival.clip(max=len(cues) - 1)] * (arrival - steps <= 4 * cues["pulse"])


def _write_restatements(cues: np.ndarray, structure: Structure) -> None:
    cues["source_start"], cues["source_fidelity"] = NEVER, 1
    for start, stop, lag, shift, fidelity in sorted(structure.restatements or (), reverse=True):
        told = cues[max(start - FAR * cues["pulse"][start], 0) : stop]
        told["source_start"], told["source_lag"], told["source_shift"] = start, lag, shift
        told["source_fidelity"] = 2 + np.searchsorted([0.8, 0.9], fidelity)
        told["to_source_end"] = 1 + (np.arange(len(told))[::-1] // told["pulse"]).clip(max=FAR)


def _around_spans(cues: np.ndarray, spans: list[Span], voices: int) -> np.ndarray:
    """(steps, voices): 1 + the pulses until the voice's next span, or FAR + 2 + those until its span ends."""
    inside, steps = np.zeros((len(cues), voices), bool), np.arange(len(cues))[:, None]
    for voice, start, stop in spans:
        inside[start:stop, voice] = True
    edge = np.where(inside, next_true(~inside), next_true(inside))
    return 1 + (FAR + 1) * inside + ((edge - steps - 1) // cues["pulse"][:, None]).clip(max=FAR)


def _wait(cues: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """1 + the half pulses until each step's goal."""
    return 1 + (-(2 * (np.arange(len(cues)) - goal) // cues["pulse"])).clip(max=2 * FAR)


def _marked(length: int, steps: list[int]) -> np.ndarray:
    return np.isin(np.arange(length), steps)
