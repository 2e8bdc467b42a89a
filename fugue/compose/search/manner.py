"""The manner of the piece at hand, measured on its given notes, which new music should keep."""

import numpy as np

from fugue.analysis.hands import beyond_two_hands
from fugue.analysis.viewpoints import LENGTH, MELODIC, habits, hazards, shares
from fugue.compose.canvas import Canvas
from fugue.compose.settings import Settings
from fugue.grid import REST, Grid
from fugue.models.bach.draft import usual_registers

AGES = 33  # Of a note, in steps; older notes count as the last.
BEAT_STEPS = 96  # The longest beat, in steps, whose divisions are told apart.
ENOUGH_NOTES = 60  # To take the piece's own note lengths for a model.


def endings(grid: Grid) -> np.ndarray:
    """The odds on a note's ending at each age; all 0 if the piece is too short to tell."""
    ending = hazards(LENGTH.count(grid)).clip(1e-3, 0.99)[:AGES]
    return np.pad(ending / (1 - ending), (0, AGES - len(ending))) * (grid.onset.sum() >= ENOUGH_NOTES)


def moves(grid: Grid) -> np.ndarray:
    """The share of each melodic interval up to an octave."""
    return shares(MELODIC.count(grid)[:13] + 100 * shares(habits(grid)["melodic"][:13]))


def pace(grid: Grid) -> float:
    """The given notes to a step of sound. A beat's worth of plain crotchets steadies the figure for a tiny piece."""
    return float((grid.onset.sum() + 1) / ((grid.pitch != REST).sum() + grid.step.denominator))


def share_of_rests(canvas: Canvas) -> float:
    """The piece's own share of rests, once all its voices have come in."""
    sounding = canvas.grid.pitch != REST
    all_in = np.logical_or.accumulate(sounding).all(axis=1)
    known = ~sounding[all_in & ~canvas.free.any(axis=1) & sounding.any(axis=1)]
    usual = 0 if canvas.style == "chorale" else 0.03 * (canvas.grid.voices - 1)
    return float(min((known.sum() + 64 * usual) / (known.size + 64), 0.3))


def is_keyboard(canvas: Canvas) -> bool:
    return canvas.style != "chorale" and beyond_two_hands(canvas.grid.pitch).mean() < 0.03


def lockstep(canvas: Canvas) -> float:
    """Near 0 where the voices go their own ways, and far above in a hymn."""
    grid = canvas.grid
    sounding, striking = (grid.pitch != REST).sum(axis=1), grid.onset.sum(axis=1)
    full = (sounding >= min(grid.voices, 3)) & (striking > 0)
    return 1 if canvas.style == "chorale" else ((striking == sounding)[full].sum() + 1) / (full.sum() + 10)


def ranges(canvas: Canvas) -> tuple[np.ndarray, np.ndarray]:
    """Each voice's range and its comfortable part: its own, widened where it has had little to do."""
    grid, found = canvas.grid, []
    for voice, usual in enumerate(usual_registers(grid.voices)):
        pitches = grid.pitch[grid.onset[:, voice], voice]
        low, easy_low, middle, easy_high, high = np.percentile(pitches if len(pitches) else usual, [0, 3, 50, 97, 100])
        wide = min(low, middle - 8), max(high, middle + 8)
        found.append([wide, (min(easy_low, middle - 6), max(easy_high, middle + 6))])
    whole, comfort = np.array(found).astype(int).clip(1, 127).transpose(1, 0, 2)
    if canvas.ranges is not None:
        whole = np.array(canvas.ranges)
        comfort = whole + [2, -2]
    return whole, comfort


def rhythms(grid: Grid, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """The ways in which the piece divides a beat, and the plainest ones; all of them if the sliders ask."""
    place, beat = np.minimum(grid.position % grid.beat, BEAT_STEPS - 1), int(min(grid.beat[-1], BEAT_STEPS))
    ends, ties = np.zeros((BEAT_STEPS, BEAT_STEPS)), np.zeros(BEAT_STEPS)
    for voice, pitch in enumerate(grid.pitch.T):
        changes = np.flatnonzero(grid.onset[:, voice] | (np.diff(pitch, prepend=REST) != 0))
        starts, stops = changes[:-1], changes[1:]
        within = stops - starts <= place[stops]
        np.add.at(ends, (place[starts] * within, place[stops]), 1)
        np.add.at(ties, place[starts], (stops - starts > grid.beat[starts] - place[starts]) & (pitch[starts] != REST))
    common = max(0.003 * ends.sum(), 1)
    may_end, may_tie = ends >= common, ties >= 2 * common
    division = beat // 3 if beat % 3 == 0 and beat * grid.step % 1 else beat // 2
    if settings.length_bias < -0.3:
        division = min(division, grid.step.denominator // 4 or 1)
    plain = np.arange(0, beat, max(division, 1))
    may_end[np.ix_(plain, plain)] = may_end[:, 0] = may_tie[0] = True
    if settings.position < 0.6 or settings.mode != "steered":
        may_end[:], may_tie[:] = True, True
    return may_end, may_tie
