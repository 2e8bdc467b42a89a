"""A descant: a fifth voice that the Bach model writes over the finished four."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from fugue.compose.canvas import SILENCE, Canvas
from fugue.compose.choir.options import RANGES, SOPRANO
from fugue.grid import REST
from fugue.score import Score

LOWEST = (67, 72)  # Its lowest note is a third above the middle of the soprano, from G4 to C5.
UNDER_TUNE, ON_TUNE = 1.5, 2.5  # The costs of a note that lies below the soprano's, and of doubling it.


def descant_canvas(setting: Score, choir: Canvas, start: Fraction) -> Canvas:
    """From `start` on it sings when the choir does, and on each beat one of the choir's notes."""
    score = replace(setting, voices=((), *setting.voices), names=("Descant", *setting.voice_names))
    canvas = Canvas.of(replace(score, key=choir.score.key), start, setting.end, [0], choir.grid.step)
    grid, highest = canvas.grid, RANGES[SOPRANO][1]
    canvas.free[:, 0] &= choir.free.any(axis=1)
    canvas.style, canvas.closes, canvas.fermatas = "chorale", True, choir.fermatas
    lowest = int(np.clip(np.median([note.pitch for note in setting.voices[SOPRANO]]) + 3, *LOWEST))
    canvas.ranges, canvas.attack[:, 0] = ((lowest, highest), *(choir.ranges or ())), choir.attack[:, 0]
    sung = ((grid.pitch[..., None] % 12 == np.arange(12)) & (grid.pitch != REST)[..., None]).any(axis=1)
    on_beat = (grid.position % grid.pulse == 0) | choir.repose
    canvas.allowed[on_beat, 0, :SILENCE], canvas.allowed[:, 0, SILENCE] = sung[on_beat], False
    above = highest - (highest - np.arange(12)) % 12 - grid.pitch[:, 1, None]  # In its highest octave.
    canvas.discourage((on_beat, 0), (UNDER_TUNE * (above < 0) + ON_TUNE * (above % 12 == 0))[on_beat])
    return canvas
