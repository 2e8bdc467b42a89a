"""A piece of a subject, carried through a sequence in one voice or passed between two. Times are steps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fugue.analysis.restatements import LETTERS, Restatement
from fugue.compose.fugue.lines import Room
from fugue.compose.phrasing.material import Statement
from fugue.theory.intervals import OCTAVE, scale_steps
from fugue.theory.keys import SCALES

TONIC, DOMINANT, SIXTH, SEVENTH = 0, 4, 5, 6  # Steps of the scale.


class Motif(NamedTuple):
    """What follows one strong beat, up to the note on which it lands at another."""

    window: int
    starts: np.ndarray  # From the first strong beat.
    stops: np.ndarray
    steps: np.ndarray  # Of the scale, from the tonic.


def motifs_of(line: Statement, tonic: int, windows: Sequence[int], stride: int) -> Iterator[Motif]:
    """Those that have three notes or more, and no chromatic step."""
    degrees = line.pitches - tonic
    steps = LETTERS * (degrees // OCTAVE) + np.array([0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6])[degrees % OCTAVE]
    for window in windows:
        unit = min(window, stride)
        for first in range(line.start // unit * unit, line.arrival - window + unit // 2 + 1, unit):
            own = np.flatnonzero((line.starts > first - (line.start == first)) & (line.starts <= first + window))
            is_diatonic = (np.diff(steps[own]) == scale_steps(np.diff(degrees[own]))).all()
            if (
                len(own) > 2
                and is_diatonic
                and line.starts[own[-1]] >= first + window - unit // 2
                and np.ptp(steps[own])
            ):
                stops = np.minimum(line.stops[own], first + window + unit // 2)
                yield Motif(window, line.starts[own] - first, stops - first, steps[own])


class Pattern(NamedTuple):
    """Each statement is so many steps of the scale from the one before, in the next of these voices."""

    voices: tuple[int, ...]
    shift: int
    statements: int


def sequence(
    room: Room, motif: Motif, pattern: Pattern, start: int, degree: int, height: float
) -> tuple[list[Statement], Restatement] | None:
    """The motif from step `start` on, at first on this degree of the key there; None if it does not fit.

    Only each voice's first statement is fixed, at about this `height` in its range. The model is told to say it all
    again, and finds the accidentals that the new steps need.
    """
    window, turns, key = motif.window, len(pattern.voices), int(room.keys[start + motif.window - 1])
    period, drift = turns * window, (turns * pattern.shift + 3) % LETTERS - 3
    stop, lines = start + pattern.statements * window, list[Statement]()
    for turn, voice in enumerate(pattern.voices):
        first, own = start + turn * window, degree + turn * pattern.shift
        pitches = _on_scale(motif.steps + own, key, own % LETTERS)
        last = pitches + 2 * drift * ((pattern.statements - 1 - turn) // turns)
        shifts = room.octaves(voice, np.append(pitches, last), height)
        if not shifts or not room.is_free(voice, first + motif.starts[0], stop) or (abs(np.diff(pitches)) == 6).any():
            return None
        stops = np.minimum(motif.stops, period + motif.starts[0])
        line = replace(room.line(voice, first + motif.starts, stop, pitches + shifts[0]), stops=first + stops)
        if (stops <= motif.starts).any() or not room.fits(line, lines):
            return None
        lines.append(line)
    return lines, Restatement(start + period, stop + 1, period, drift % LETTERS, 1.0)


def _on_scale(steps: np.ndarray, key: int, degree: int) -> np.ndarray:
    """In a minor key, a motif on the tonic or the dominant has the leading note, and then the sharp sixth too.

    So has any that turns below the tonic.
    """
    letters, moves = steps % LETTERS, np.diff(steps, append=steps[-1] + 1)
    pitches = key % OCTAVE + OCTAVE * (steps // LETTERS) + SCALES[key // OCTAVE][letters]
    leads = degree in (TONIC, DOMINANT) and ((letters == SEVENTH) & (moves != -1) | (degree > 0)).any()
    turns = ((letters[1:-1] == SEVENTH) & (moves[:-2] == -1) & (moves[1:-1] == 1)).any()
    if key >= OCTAVE and (leads or turns):
        are_neighbours = (letters[:-1] + letters[1:] == SIXTH + SEVENTH) & (abs(moves[:-1]) == 1)
        pitches += (letters == SEVENTH) | (letters == SIXTH) & are_neighbours.any()
    return pitches
