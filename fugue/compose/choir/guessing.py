"""The best guess at Bach's bass: the line that can be expected to share most notes with his, by Viterbi's method."""

from dataclasses import replace

import numpy as np

from fugue.compose.canvas import MUST_HOLD, SILENCE, Canvas
from fugue.compose.choir.options import BASS, SOPRANO
from fugue.theory.intervals import OCTAVE

CLASSES = np.arange(OCTAVE)
MOVES = (CLASSES - CLASSES[:, None]) % OCTAVE  # From one pitch class to another.
# Costs are in notes expected to be wrong. They were chosen on the `valid` chorales.
OFF_BEAT, NEVER = 0.6, 9.0  # What a note there counts, since he strikes fewer.
LEAPS = np.array([0, 0, 0, 0.03, 0.03, 0.03, 0.2, 0.03, 0.03, 0.03, 0, 0])  # Onto a beat; off it, three times as much.


def with_likeliest_bass(canvas: Canvas, doubts: np.ndarray) -> Canvas:
    """A canvas that allows no other. `doubts` are nats, for each step and pitch class."""
    grid = canvas.grid
    starts = (grid.position % (grid.step.denominator // 2) == 0) | (canvas.attack[:, BASS] != MUST_HOLD)
    starts[0] = True
    line = _cheapest_line(canvas, np.flatnonzero(starts), doubts)[starts.cumsum() - 1]
    allowed, wanted = canvas.allowed.copy(), line[:, None] == np.arange(SILENCE + 1)
    fits = (wanted & allowed[:, BASS]).any(axis=1)
    allowed[fits, BASS] = wanted[fits]
    return replace(canvas, allowed=allowed)


def _cheapest_line(canvas: Canvas, steps: np.ndarray, doubts: np.ndarray) -> np.ndarray:
    """A pitch class for each of these steps. It makes no parallels with the tune, and holds a root at each pause."""
    grid, chances = canvas.grid, np.exp(-doubts[steps])
    tune, on_beat = grid.pitch[steps, SOPRANO].astype(int), grid.position[steps] % grid.pulse[steps] == 0
    below = (tune[:, None] - CLASSES) % OCTAVE
    own = -chances / chances.sum(axis=1, keepdims=True) * np.where(on_beat, 1, OFF_BEAT)[:, None]
    own += NEVER * (~canvas.allowed[steps, BASS, :OCTAVE] | canvas.repose[steps, None] & ~np.isin(below, (0, 3, 4, 7)))
    totals, origins, is_perfect = own[0], [], np.isin(below, (0, 7))
    for index in range(1, len(steps)):
        barred = is_perfect[index] & ((tune[index] - tune[index - 1]) % OCTAVE == MOVES)
        barred |= canvas.attack[steps[index], BASS] == MUST_HOLD
        ways = totals[:, None] + NEVER * (barred & (MOVES > 0)) + LEAPS[MOVES] * (1 if on_beat[index] else 3)
        origins.append(ways.argmin(axis=0))
        totals = ways.min(axis=0) + own[index]
    line = [totals.argmin()]
    for origin in reversed(origins):
        line.append(origin[line[-1]])
    return np.array(line[::-1])
