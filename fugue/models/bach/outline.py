"""A second, small network that reads a whole tune and says what each voice of a chorale is likely to be singing.

Written note by note, a harmony soon loses sight of where its phrase is going. This outline keeps it on course.
"""

import numpy as np

from fugue.grid import Grid
from fugue.models.bach.codes import CODES
from fugue.models.bach.cues import next_true
from fugue.models.bach.network import Activation, Tensor, Weights, embed, relu

PARTS = 4
AROUND = range(-4, 7)  # Notes, and likewise beats, before and after.
SLOTS, WIDTH = 87, 160
OUTLINE_SHAPES = {
    "outline": (SLOTS, CODES, WIDTH),
    "outline_up": (WIDTH, 2 * WIDTH),
    "outline_down": (2 * WIDTH, WIDTH),
    "outline_out": (WIDTH, PARTS * 24),
}


def describe_tune(grid: Grid, voice: int, fermatas: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """(steps, SLOTS) codes, and the degree of the tune's note at each step."""
    starts, lengths, pitches = grid.notes(voice)
    steps, beat, minor = np.arange(len(grid)), grid.beat.astype(int), 12 * grid.key.minor
    note = np.maximum(np.searchsorted(starts, steps, side="right") - 1, 0)
    pitch, degrees = pitches[note].astype(int), (pitches.astype(int) - grid.key.tonic) % 12

    def beats(span: np.ndarray, parts: int = 2) -> np.ndarray:
        return 1 + np.clip(parts * span // beat, 0, 40)

    codes = [1 + 4 * (grid.position % beat) // beat + 4 * voice + 16 * grid.key.minor]
    codes += [1 + grid.position // beat % 6 + 6 * (grid.bar // beat % 6), beats(len(grid) - 1 - steps, 1)]
    codes += [
        beats(steps - starts[0], 1),
        np.minimum(beats(steps - starts[note]), 7) + 8 * (beats(lengths[note]) - 1).clip(max=6),
    ]
    codes += [beats(starts[note] + lengths[note] - steps), 1 + (pitch // 2) % 24, 1 + degrees[note] + 12 * voice]
    for away in AROUND:
        other = (note + away).clip(0, len(starts) - 1)
        there = other == note + away
        codes += [there * (1 + degrees[other] + minor), there * beats(lengths[other])]
        codes += [there * (10 + (pitches[other] - pitch).clip(-9, 9))]
        then = (steps - grid.position % beat + away * beat).clip(0, len(grid) - 1)
        codes += [1 + degrees[note[then]] + minor + 24 * grid.onset[then, voice]]
        codes += [10 + (pitch[then] - pitch).clip(-9, 9) + 20 * grid.onset[then, voice]]
        codes += [1 + (pitch[then] - pitch[(then - beat).clip(0)]).clip(-3, 3) + 3 + 7 * (grid.position % beat > 0)]
    for ends in (lengths[note] >= 2 * beat, np.zeros(len(grid), bool) if fermatas is None else fermatas):
        goal, last = next_true(ends).clip(max=len(grid) - 1), np.maximum.accumulate(steps * ends)
        ahead = [beats(goal - steps, 1), 1 + degrees[note[goal]] + minor, 10 + (pitch[goal] - pitch).clip(-9, 9)]
        codes += [ends.any() * code for code in (*ahead, beats(steps - last, 1), 1 + degrees[note[last]] + minor)]
    for reach in (4, 12):
        codes.append(_accidental_near(degrees[note], grid.key.minor, reach * int(beat[0])))
    codes.append(np.full(len(grid), 1 + degrees[-1] + minor))
    return np.stack(codes, axis=1).astype(np.uint8), degrees[note]


def _accidental_near(degrees: np.ndarray, minor: bool, reach: int) -> np.ndarray:
    """The next degree outside the scale, if it is near: a sign that the tune is changing key."""
    foreign = ~np.isin(degrees, (0, 2, 3, 5, 7, 8, 10) if minor else (0, 2, 4, 5, 7, 9, 11))
    then = next_true(foreign)
    return (then - np.arange(len(degrees)) <= reach) * (1 + degrees[then.clip(max=len(degrees) - 1)] + 12 * minor)


def outline_logits(weights: Weights, embedded: Tensor, tune: np.ndarray, activate: Activation = relu) -> Tensor:
    """(n, PARTS, 12) over degrees: one opinion counts from the tonic and one from the tune's own note."""
    hidden = embedded + activate(embedded @ weights["outline_up"], 0) @ weights["outline_down"]
    opinions = (hidden @ weights["outline_out"]).reshape(-1, PARTS, 24)
    rows, parts = np.arange(len(tune))[:, None, None], np.arange(PARTS)[:, None]
    return opinions[..., :12] + opinions[rows, parts, 12 + (np.arange(12) - tune[:, None, None]) % 12]


def outline(weights: Weights, grid: Grid, voice: int, fermatas: np.ndarray | None) -> np.ndarray:
    """(steps, PARTS, 12): by how many nats each pitch class is less likely than the likeliest."""
    codes, tune = describe_tune(grid, voice, fermatas)
    logits = outline_logits(weights, embed(weights["outline"], codes), tune)
    return np.roll(logits.max(axis=2, keepdims=True) - logits, grid.key.tonic, axis=2)
