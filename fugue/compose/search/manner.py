"""The manner of the piece at hand, measured on its given notes, which new music should keep."""

from typing import NamedTuple

import numpy as np

from fugue.analysis.hands import beyond_two_hands
from fugue.compose.canvas import Canvas
from fugue.compose.search import tuning
from fugue.compose.settings import Settings
from fugue.grid import REST, Grid
from fugue.models.bach.draft import usual_registers

BEAT_STEPS = 96  # The longest beat, in steps, whose divisions are told apart.


class Manner(NamedTuple):
    pace: np.ndarray  # (steps,): the notes wanted to a step, in a voice that sounds.
    rests: float  # Their share.
    keyboard: bool  # Whether two hands can play it.
    ranges: np.ndarray  # (voices, 2)
    registers: np.ndarray  # The middle of each voice.
    may_end: np.ndarray  # By where in the beat a note began, and where it would end.

    @classmethod
    def of(cls, canvas: Canvas, settings: Settings) -> "Manner":
        grid = canvas.grid
        keyboard = canvas.style != "chorale" and bool(beyond_two_hands(grid.pitch).mean() < tuning.BEYOND_HANDS)
        pace = pace_of(grid) * canvas.density * 2**-settings.length_bias
        quickened = pace.max() if canvas.style == "fugue" and canvas.density.max() > 1 else 0
        return cls(pace, _share_of_rests(canvas), keyboard, *_ranges(canvas), _rhythms(canvas, settings, quickened))


def running_value(pulse: int, pace: float) -> int:
    """In steps, the longest division of the pulse that leaves room for some longer notes at this pace."""
    divisions = [steps for steps in range(1, pulse + 1) if pulse % steps == 0 and (pulse % 3 or steps % 3)]
    return max((steps for steps in divisions if steps * pace < tuning.RUNNING), default=1)


def pace_of(grid: Grid) -> float:
    """A beat's worth of plain crotchets steadies the figure for a tiny piece."""
    return float((grid.onset.sum() + 1) / ((grid.pitch != REST).sum() + grid.step.denominator))


def _share_of_rests(canvas: Canvas) -> float:
    """The piece's own share of rests, once all its voices have come in."""
    sounding = canvas.grid.pitch != REST
    all_in = np.logical_or.accumulate(sounding).all(axis=1)
    known = ~sounding[all_in & ~canvas.free.any(axis=1) & sounding.any(axis=1)]
    usual = 0 if canvas.style == "chorale" else tuning.RESTS * (canvas.grid.voices - 1)
    return float((known.sum() + tuning.EVIDENCE * usual) / (known.size + tuning.EVIDENCE))


def _ranges(canvas: Canvas) -> tuple[np.ndarray, np.ndarray]:
    """Each voice's own, widened where it has had little to do; and their middles."""
    if canvas.ranges is not None:
        return np.array(canvas.ranges), np.array(canvas.ranges).sum(axis=1) // 2
    grid, found = canvas.grid, []
    for voice, usual in enumerate(usual_registers(grid.voices)):
        pitches = grid.pitch[grid.onset[:, voice], voice]
        low, middle, high = np.percentile(pitches if len(pitches) else usual, [0, 50, 100])
        found.append([min(low, middle - tuning.REACH), max(high, middle + tuning.REACH), middle])
    table = np.array(found).astype(np.int64).clip(1, 127)
    return table[:, :2], table[:, 2].copy()


def _rhythms(canvas: Canvas, settings: Settings, pace: float) -> np.ndarray:
    """The ways in which the piece divides a beat, and the plainest ones for this pace; all if the sliders ask."""
    grid = canvas.grid
    place, beat = np.minimum(grid.position % grid.beat, BEAT_STEPS - 1), int(min(grid.beat[-1], BEAT_STEPS))
    ends = np.zeros((BEAT_STEPS, BEAT_STEPS))
    for voice, pitch in enumerate(grid.pitch.T):
        changes = np.flatnonzero(grid.onset[:, voice] | (np.diff(pitch, prepend=REST) != 0))
        starts, stops = changes[:-1], changes[1:]
        np.add.at(ends, (place[starts] * (stops - starts <= place[stops]), place[stops]), 1)
    may_end = ends >= max(tuning.RARE * ends.sum(), 1)
    division = beat // 3 if beat % 3 == 0 and beat * grid.step % 1 else beat // 2
    if pace:
        division = min(division, running_value(int(grid.pulse[-1]), pace))
    if settings.length_bias < -tuning.LOOSE:
        division = min(division, grid.step.denominator // 4 or 1)
    plain = np.arange(0, beat, max(division, 1))
    may_end[np.ix_(plain, plain)] = may_end[:, 0] = True
    if canvas.style == "chorale" and beat == grid.step.denominator == 4:  # However plain the tune is.
        may_end[2, 3] = True  # A quaver and two semiquavers.
    return may_end | (settings.position < 1 - tuning.LOOSE or settings.mode != "steered")
