"""Set a given line in four parts, as a chorale."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np

from fugue.compose.canvas import MUST_HOLD, MUST_STRIKE, SILENCE, Canvas, Progress, only, with_fermatas
from fugue.compose.sampler import fill
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.grid import REST, Grid
from fugue.models import registry
from fugue.score import Key, Note, Score
from fugue.words import sung, with_words

RANGES = ((60, 81), (53, 74), (48, 69), (36, 64))  # Soprano to bass.
BASS = 3
NOTES_A_BEAT = 1.0  # In each written voice.
OUTLINE_PULL = (0.25, 0.25, 0.25, 0.5)  # On each voice, for each nat by which the outline doubts its note.


def harmonise(
    melody: Score,
    settings: Settings = Settings(),  # noqa: B008  (It is frozen.)
    *,
    voice: int = 0,
    key: Key | None = None,
    best: bool = False,
    progress: Progress | None = None,
) -> Score:
    """Four voices, of which `voice` (0 is the soprano, 3 the bass) is the given line, unchanged.

    `best` asks for the setting that the model thinks likeliest, where otherwise each seed draws another.
    """
    if settings.model != "dummy" and not registry.is_pretrained(settings.model):
        raise FugueError(f"{settings.model} cannot write three voices to a line; the bach model can")
    canvas = harmonising_canvas(replace(melody, key=key or melody.key), voice)
    _anchor_key(canvas, voice, overridden=key is not None and key != melody.key)
    if registry.is_pretrained(settings.model) and settings.mode == "steered" and canvas.free.any():
        canvas.detours = _detours(canvas, voice, settings, best)
    setting = fill(canvas, replace(settings, polish=2) if best else settings, progress)
    return with_fermatas(_restruck(setting, voice), {note.end for note in setting.notes if note.fermata})


def given_line(melody: Score, voice: int = 0) -> tuple[Note, ...]:
    """Of a piece in four voices, that voice; of any other, its lowest line for the bass and else its highest."""
    if not 0 <= voice <= BASS:
        raise FugueError(f"the given line must be one of the four voices, not voice {voice + 1}")
    lines = [line for line in melody.voices if line]
    if not lines:
        raise FugueError("the melody has no notes")
    return lines[voice if len(lines) == 4 else -1 if voice == BASS else 0]


def harmonising_canvas(melody: Score, voice: int) -> Canvas:
    line = given_line(melody, voice)
    if not any(note.words for note in line):  # It takes the words of a voice that is left out.
        line = tuple(with_words(line, next(filter(None, map(sung, melody.voices)), [])))
    given = replace(melody, names=()).with_voices(line if part == voice else () for part in range(4))
    canvas = Canvas.of(given, line[0].start, given.end, [part for part in range(4) if part != voice])
    canvas.style, canvas.closes, canvas.ranges = "chorale", True, _ranges(line, voice)
    canvas.fermatas = phrase_fermatas(canvas)
    canvas.allowed[..., SILENCE] = False
    canvas.density[:] = _density(canvas)
    for note, sequel in zip(line, [*(later.start for later in line[1:]), given.end], strict=True):
        beat = given.bar_at(note.start).metre.beat
        rest = sequel - note.end
        if rest >= beat:
            canvas.free[canvas.at(note.end) : canvas.at(sequel)] = False
        if note.fermata or note is line[-1] or min(rest, note.length) >= beat:
            _come_to_rest(canvas, note, beat)
    return canvas


def phrase_fermatas(canvas: Canvas) -> np.ndarray | None:
    """The steps under a fermata; None unless those mark the phrases, and not just the last chord."""
    from fugue.models.bach.cues import under_fermatas

    held = under_fermatas(canvas.score, canvas.grid)
    return held if held[: -int(canvas.grid.bar[-1])].any() else None


def _detours(canvas: Canvas, voice: int, settings: Settings, best: bool) -> np.ndarray:
    """Keep the beats near what the whole tune suggests. The best guess insists on the bass, and on its quavers too."""
    from fugue.models.bach import BachModel
    from fugue.models.bach.outline import outline

    grid, weights = canvas.grid, BachModel.load(registry.weights_path(settings.model)).weights
    pull = np.outer(grid.position % grid.beat == 0, OUTLINE_PULL)
    if best:
        pull[:, -1] = (grid.position % (grid.step.denominator // 2) == 0) * np.where(pull[:, -1], 3.5, 1.5)
    return pull[..., None] * outline(weights, grid, voice, canvas.fermatas).clip(max=5)


def _come_to_rest(canvas: Canvas, note: Note, beat: Fraction) -> None:
    """A held triad in root position. Under a long note, the other voices may take half of it to get there."""
    start = note.start if note.fermata else note.start + note.length // (2 * beat) * beat
    first, stop = canvas.at(start), min(canvas.at(note.end), len(canvas.grid))
    if first < stop:
        canvas.repose[first:stop], canvas.attack[first + 1 : stop] = True, MUST_HOLD
        if note.fermata:
            canvas.attack[first], canvas.attack[stop : stop + 1] = MUST_STRIKE, MUST_STRIKE


def _anchor_key(canvas: Canvas, voice: int, overridden: bool) -> None:
    """A tune that ends on its tonic ends on that chord. A key that the user insists on begins and ends there too."""
    key, tune = canvas.score.key, canvas.grid.pitch[:, voice]
    fitting = (0, 3 if key.minor else 4, 7) if overridden else (0,)
    first, last = np.argmax(tune != REST), np.flatnonzero(canvas.attack[:, 0] != MUST_HOLD)[-1]
    for steps in [slice(first, first + 1)] * overridden + [slice(last, None)]:
        if (tune[steps][0] - key.tonic) % 12 in fitting:
            canvas.allowed[steps, BASS] = only([key.tonic])


def _density(canvas: Canvas) -> float:
    """The written voices keep to the beat, however the tune runs, but a slow tune slows them."""
    grid = canvas.grid
    own = max(int(grid.onset.sum()), 1) / max((grid.pitch != REST).sum(), 1)
    in_threes = grid.beat[-1] * grid.step % 1 != 0
    return min(NOTES_A_BEAT * (1.5 if in_threes else 1) / grid.beat[-1] / own, 1.6)


def _ranges(line: tuple[Note, ...], voice: int) -> tuple[tuple[int, int], ...]:
    """The choir's, except that voices make way for a given line that lies far into theirs."""
    middle = int(np.median([note.pitch for note in line]))
    low, high = RANGES[voice]
    down, up = min(max(low + 2 - middle, 0), 14), min(max(middle - high + 4, 0), 12)
    below = [(bottom - down * (BASS - part + 1) // 3, top) for part, (bottom, top) in enumerate(RANGES)]
    above = [(bottom, top + up * (part + 1) // 3) for part, (bottom, top) in enumerate(RANGES)]
    return tuple(above[: voice + 1] + below[voice + 1 :])


def _restruck(setting: Score, voice: int) -> Score:
    """Singers take the new bar's syllable with the tune, unless they are holding a suspension."""
    downbeats = sorted({note.start for note in setting.voices[voice]} & {bar.start for bar in setting.bars})

    def pieces(note: Note) -> Iterator[Note]:
        inside = downbeats[bisect_right(downbeats, note.start) : bisect_left(downbeats, note.end)] if note.new else []
        cuts = [time for time in inside if not _is_suspended(grid.pitch[time // grid.step], note.pitch)]
        return (note._replace(start=a, length=b - a) for a, b in pairwise([note.start, *cuts, note.end]))

    grid = Grid.of(setting)
    return setting.with_voices([piece for note in line for piece in pieces(note)] for line in setting.voices)


def _is_suspended(chord: np.ndarray, pitch: int) -> bool:
    return bool(np.isin((chord[chord != REST] - pitch) % 12, (1, 2, 10, 11)).any())
