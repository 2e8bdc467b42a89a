"""Cadences, as limits on a canvas: the harmony is fixed, and the model finds the octaves and the way there."""

from fractions import Fraction

import numpy as np

from fugue.compose.canvas import EITHER, MUST_HOLD, MUST_STRIKE, Canvas, only
from fugue.score import Key, Tempo

TONIC, SECOND, THIRD, FOURTH, FIFTH, LEADING_NOTE = 0, 2, 4, 5, 7, 11  # In semitones above the tonic.
SLOWEST = 0.65  # The last chord's share of the tempo.


def add_cadence(canvas: Canvas, arrival: Fraction, key: Key) -> None:
    """Close the piece: bring the free voices through the dominant to the major tonic chord at `arrival`.

    Both chords are in root position. The dominant has half a bar and a suspension, if there is room.
    """
    grid, at = canvas.grid, canvas.at(arrival)
    if not 0 < at < len(grid):
        return
    beat, bar = int(grid.beat[at - 1]), int(grid.bar[at - 1])
    length = bar // 2 if bar % (2 * beat) == 0 else beat
    dominant = slice(max(at - length, 0), at)
    for voice, (before, after) in enumerate(_parts(canvas, at, key)):
        canvas.allowed[dominant, voice] = only((key.tonic + degree) % 12 for degree in before)
        canvas.allowed[at:, voice] = only((key.tonic + degree) % 12 for degree in after)
        canvas.attack[dominant.start + 1 :, voice] = MUST_HOLD
        canvas.attack[[dominant.start, at], voice] = EITHER, MUST_STRIKE
        if before == [LEADING_NOTE] and length * grid.step >= 2 and at >= 2 * length:
            _suspend(canvas, dominant, voice, key)
    canvas.closes, canvas.repose[at:] = True, grid.voices > 1


def ritardando(tempo: Tempo, arrival: Fraction, pulse: Fraction, beats: int) -> tuple[Tempo, ...]:
    """Slower at each of so many beats before the last chord, and at that."""
    shares = 1 - (1 - SLOWEST) * (np.arange(1, beats + 2) / (beats + 1)) ** 1.5
    return tuple(
        Tempo(round(tempo.quarters_per_minute * share, 1), arrival - (beats - beat) * pulse)
        for beat, share in enumerate(shares.tolist())
    )


def _parts(canvas: Canvas, at: int, key: Key) -> list[tuple[list[int], list[int]]]:
    """For each voice, the degrees that it may sing in the dominant and in the tonic chord."""
    voices, pitch = canvas.grid.voices, canvas.grid.pitch[at - 1 : at + 1]
    parts = [([SECOND, FIFTH], [TONIC, FIFTH])] * voices
    parts[-1] = ([FIFTH], [TONIC])
    given = np.where(pitch > 0, (pitch - key.tonic) % 12, -1)
    wanted = [
        *([] if LEADING_NOTE in given[0] else [([LEADING_NOTE], [TONIC])]),
        *([] if THIRD in given[1] else [([SECOND, FOURTH, FIFTH], [THIRD])]),
        *([] if FIFTH in given[1] else [([SECOND, FIFTH], [FIFTH])]),
    ]
    open_voices = [voice for voice in range(max(voices - 1, 1)) if canvas.free[at - 1 : at + 1, voice].all()]
    for voice, part in zip(open_voices, wanted, strict=False):
        parts[voice] = part
    return parts


def _suspend(canvas: Canvas, dominant: slice, voice: int, key: Key) -> None:
    """Prepare the tonic, and let it hang over into the dominant before it falls to the leading note."""
    length = dominant.stop - dominant.start
    unit = length // (2 if (length * canvas.grid.step).numerator % 3 else 3)
    prepared, resolved = dominant.start - unit, dominant.stop - unit
    if canvas.free[prepared:resolved, voice].all():
        canvas.allowed[prepared:resolved, voice] = only([key.tonic])
        canvas.attack[prepared + 1 : resolved, voice], canvas.attack[resolved, voice] = MUST_HOLD, MUST_STRIKE
