"""The outer voices of a cadence. They are fixed, so that the model sees them coming and leads up to them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fugue.analysis.cadences import Cadence
from fugue.compose.fugue.lines import Room
from fugue.compose.fugue.tuning import OUTER
from fugue.compose.phrasing.material import Statement
from fugue.theory.intervals import OCTAVE


def cadence_lines(
    room: Room, cadence: Cadence, dominant: int, suspends: bool, rng: np.random.Generator
) -> list[Statement]:
    """The bass holds the dominant for so many steps. Unless the cadence is imperfect or an entry has the leading
    note, the tune comes to the tonic too: from below, if it `suspends` the tonic over the dominant, or else from
    above while an inner voice does so."""
    plan, (at, key, kind), found = room.plan, cadence, list[Statement]()
    bass, tonic, is_last = plan.voices - 1, key % OCTAVE, at == plan.steps(plan.last_chord)
    stop, part = len(room.canvas.grid) if is_last else at + room.pulse, dominant // (2 + (dominant % 3 == 0))
    rises = (2 - key // OCTAVE,) if kind == "interrupted" else (-7, 5)
    prepared = at - dominant - part

    def add(voice: int, starts: list[int], stop: int, *shapes: list[int]) -> None:
        placed = [list(_placings(room, voice, starts, stop, tonic, shape, found)) for shape in shapes]
        if fitting := [each[0] for each in placed if each]:
            found.append(fitting[rng.integers(len(fitting))])

    add(bass, [at - dominant, at], stop, *([7, 7 + rise] for rise in rises))
    upper = [voice for voice in range(bass) if room.is_free(voice, at - dominant, at)]
    given = room.canvas.grid.pitch[at - 1 : at + 1, :bass].T.tolist()
    is_led = any(after == before + 1 and after % OCTAVE == tonic for before, after in given)
    if kind == "imperfect" or is_led or not upper or not part:
        return found
    if suspends or len(upper) < 2:
        add(upper[0], [prepared, at - part, at], stop, [0, -1, 0])
    else:
        add(upper[0], [at - part, at], stop, [2, 0])
        add(upper[1], [prepared, at - part], at, [0, -1])
    return found


def _placings(
    room: Room, voice: int, starts: list[int], stop: int, tonic: int, degrees: list[int], others: list[Statement]
) -> Iterator[Statement]:
    """In each octave that fits. Where an entry or a pedal has one of its two chords, the rest of it."""
    pitches = tonic + np.array(degrees)
    given = starts[-1] + np.flatnonzero(~room.canvas.free[starts[-1] : stop + 1, voice])
    ends = [*starts[1:], max(given[0], starts[-1] + 1) if len(given) else stop]
    kept = [index for index, span in enumerate(zip(starts, ends, strict=True)) if room.is_free(voice, *span)]
    if kept and kept == list(range(kept[0], kept[-1] + 1)):
        line = room.line(voice, [starts[index] for index in kept], ends[kept[-1]], pitches[kept])
        height = 1 - OUTER if voice == room.plan.voices - 1 else OUTER
        placed = (replace(line, pitches=line.pitches + shift) for shift in room.octaves(voice, pitches, height))
        yield from (each for each in placed if room.fits(each, others))
