"""What the search is asked for, worked out from the canvas, the manner of the piece and the sliders."""

from typing import NamedTuple

import numpy as np

from fugue.analysis.viewpoints import PITCH_CLASS, habits, shares
from fugue.compose.canvas import Canvas
from fugue.compose.search import tuning
from fugue.compose.search.manner import BEAT_STEPS, Manner
from fugue.compose.settings import Settings
from fugue.grid import Grid
from fugue.score import MAX_VOICES

LIMIT = np.dtype(
    [
        ("given", np.uint8, MAX_VOICES),
        ("allowed", np.int16, MAX_VOICES),  # The canvas's, as bits.
        ("required", np.int16),
        ("attack", np.int8, MAX_VOICES),
        ("repose", np.bool_),
        ("beat", np.int64),
        ("urge", np.float64),  # Added to the logit of any change at this step.
    ],
    align=True,
)
OPTIONS = np.dtype(
    [
        ("steered", np.bool_),  # False leaves the model to itself.
        ("keyboard", np.bool_),  # Whether two hands must be able to play it.
        ("choir", np.bool_),
        ("power", np.float64),
        ("conviction", np.float64, (2, 2)),
        ("steadiness", np.float64),
        ("calm", np.float64),  # How far longer notes are asked for.
        ("ranges", np.int64, (MAX_VOICES, 2)),
        ("melodic", np.float64, 25),  # Added to the logit of a leap,
        ("harmonic", np.float64, 12),  # of an interval to another voice,
        ("tonal", np.float64, 12),  # and of a pitch class.
        ("may_end", np.uint8, (BEAT_STEPS, BEAT_STEPS)),  # By where in the beat a note began and where it is now.
    ],
    align=True,
)


class Constraints(NamedTuple):
    limits: np.ndarray  # LIMIT (steps,)
    detours: np.ndarray  # The canvas's; it may have no steps.
    options: np.ndarray  # OPTIONS (1,): Numba takes an array of one record faster than a record.


def constraints_of(canvas: Canvas, manner: Manner, settings: Settings) -> Constraints:
    limits, voices = np.zeros(len(canvas.grid), LIMIT), slice(canvas.grid.voices)
    limits["allowed"][:, voices] = np.packbits(canvas.allowed, axis=2, bitorder="little").view("<i2")[..., 0]
    limits["given"][:, voices], limits["attack"][:, voices] = ~canvas.free, canvas.attack
    limits["repose"], limits["beat"] = canvas.repose, canvas.grid.beat
    limits["required"] = 0 if canvas.required is None else canvas.required
    options = np.zeros(1, OPTIONS)
    option = options[0]
    option["steered"], option["keyboard"], option["choir"] = settings.mode == "steered", manner.keyboard, canvas.choir
    option["power"] = 1000 if settings.mode == "likeliest" else settings.power or 1
    option["conviction"] = np.outer(tuning.CONVICTION, (tuning.RECALL, 1 - tuning.RECALL)) * option["steered"]
    option["ranges"][voices], option["may_end"] = manner.ranges, manner.may_end
    if option["steered"]:
        _slide(limits, option, canvas.grid, settings)
    detours = np.zeros((0, 0, 0)) if canvas.detours is None else canvas.detours
    return Constraints(limits, detours.astype(np.float32), options)


def _slide(limits: np.ndarray, option: np.void, grid: Grid, settings: Settings) -> None:
    """In the middle a slider leaves the model's judgement alone. Above, it leans towards habit; below, it undoes it."""

    def lean(value: float, low: float = -tuning.LEAN, high: float = tuning.LEAN) -> float:
        return float(np.interp(value, range(3), (low, 0, high)))

    general = habits(grid)
    usual = {name: np.log(table + 1e-3) for name, table in general.items()}
    favourites = np.log(shares(PITCH_CLASS.count(grid)) + shares(general["pitch_class"]))
    option["melodic"] = lean(settings.melody) * usual["melodic"]
    option["harmonic"] = lean(settings.harmony, -1, tuning.HARMONY) * usual["harmonic"][:12]
    option["tonal"] = lean(settings.pitch_class, -1, tuning.KEY) * (favourites - favourites.max()).clip(-tuning.ALIEN)
    strength = usual["position"][grid.position % len(usual["position"])] + 1
    option["steadiness"], option["calm"] = tuning.STEADINESS, max(settings.length_bias, 0)
    limits["urge"] = lean(settings.position) * strength - lean(1 + settings.length_bias)
