"""Go on from where a piece stops, or from any of its bars."""

from dataclasses import replace
from fractions import Fraction

from fugue.compose.cadence import add_cadence, ritardando
from fugue.compose.canvas import Canvas, Progress
from fugue.compose.sampler import fill
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.models import registry
from fugue.score import MAX_BARS, Bar, Score
from fugue.theory.metre import pulse_of


def continue_piece(
    score: Score,
    settings: Settings = Settings(),  # noqa: B008  (It is frozen.)
    *,
    bars: int = 30,
    from_bar: int | None = None,
    cadence: bool = False,
    progress: Progress | None = None,
) -> Score:
    """The piece with `bars` more bars, whose notes are marked `new`.

    They replace everything from `from_bar` on. Without it every note stays, and if voices trail off in the last bar,
    that bar is filled and counts as the first. A cadence that has no room gets more bars.
    """
    canvas = continuation_canvas(score, bars=bars, from_bar=from_bar, cadence=cadence)
    has_past = canvas.free.any() and canvas.grid.onset[: canvas.free.any(axis=1).argmax()].any()  # To plan from.
    if registry.is_pretrained(settings.model) and settings.mode == "steered" and has_past:
        from fugue.compose.phrasing import write_phrases

        return write_phrases(canvas, settings, progress)
    return fill(canvas, settings, progress)


def continuation_canvas(score: Score, *, bars: int = 30, from_bar: int | None = None, cadence: bool = False) -> Canvas:
    first = first_new_bar(score, from_bar)
    if not 1 <= bars <= MAX_BARS:
        raise FugueError(f"the number of bars must be from 1 to {MAX_BARS}, not {bars}")
    given = score if from_bar is None else _up_to(score, first.start)
    last = given.bar(first.number + bars - 1)
    while cadence and last.start - max(last.metre.bar / 2, last.metre.beat) < given.end:  # For the dominant.
        last = given.bar(last.number + 1)
    canvas = Canvas.of(_slowing(given, last) if cadence else given, first.start, last.end)
    keep_rests(canvas, given)
    if cadence:
        add_cadence(canvas, last.start, score.key)
    return canvas


def keep_rests(canvas: Canvas, piece: Score) -> None:
    """A rest before one of the piece's notes is given too."""
    for voice, notes in enumerate(piece.voices):
        canvas.free[: canvas.at(notes[-1].start) if notes else 0, voice] = False


def first_new_bar(score: Score, from_bar: int | None = None) -> Bar:
    if not score.bars:
        raise FugueError("the piece has no notes to go on from")
    last = score.bars[-1]
    if from_bar is None:
        ends = (max(note.end for note in voice[-8:]) for voice in score.voices if voice)  # It may be a chord.
        trails_off = any(last.start < end < last.end for end in ends)
        return last if trails_off else score.bar(last.number + 1)
    earliest = score.bar_at(min(voice[0].start for voice in score.voices if voice)).number + 1
    if not earliest <= from_bar <= last.number + 1:
        raise FugueError(f"the new music can start in bars {earliest} to {last.number + 1}, not {from_bar}")
    return score.bar(from_bar)


def _slowing(given: Score, last: Bar) -> Score:
    """With a ritardando over the two bars before the last, or as much of them as is new."""
    pulse = pulse_of(last.metre.beat, Fraction(1))
    tempos = tuple(tempo for tempo in given.tempos if tempo.start < given.end) or given.tempos[:1]
    beats = min(2 * last.metre.bar, last.start - given.end) // pulse
    return replace(given, tempos=tempos + ritardando(tempos[-1], last.start, pulse, beats))


def _up_to(score: Score, time: Fraction) -> Score:
    """Without the notes, and the changes of metre and tempo, from `time` on."""
    metres = tuple(metre for metre in score.metres if metre.start < time)
    return replace(score.before(time), metres=metres, tempos=tuple(t for t in score.tempos if t.start < time))
