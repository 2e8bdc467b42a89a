"""Write some bars of some voices again, so that they join what comes before and after."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from fugue.analysis.habits import is_hymn
from fugue.compose.canvas import MUST_HOLD, MUST_STRIKE, SILENCE, Canvas, Progress, only, with_fermatas
from fugue.compose.sampler import fill
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.grid import REST, Grid, choose_step
from fugue.score import Note, Score
from fugue.words import Sung, sung, with_words


def rewrite(
    score: Score,
    bars: tuple[int, int],
    voices: Sequence[int] | None = None,
    settings: Settings = Settings(),  # noqa: B008  (It is frozen.)
    progress: Progress | None = None,
    silences: Iterable[tuple[int, Fraction, Fraction]] = (),
) -> Score:
    """`bars` is the first and the last; `voices` count from 0 at the top, and None is all of them.

    Locked notes stay, as do notes tied into or out of the passage. `silences` (voice, start, end) stay rests.
    """
    chosen = range(len(score.voices)) if voices is None else voices
    _check(score, bars, chosen)
    start, stop = max(score.bar(bars[0]).start, _first_beat(score)), min(score.bar(bars[1]).end, score.end)

    def stays(note: Note, voice: int) -> bool:
        return voice not in chosen or note.locked or note.start < start or note.end > stop

    kept = score.with_voices([note for note in notes if stays(note, v)] for v, notes in enumerate(score.voices))
    step = choose_step(score)
    canvas = Canvas.of(kept, start, stop, chosen, step)
    for voice, first, end in silences:
        canvas.free[first // step : canvas.at(end), voice] = False
    _follow_original(canvas, Grid.of(score, step, len(canvas.grid) * step), score)
    words = [sung(note for note in notes if not stays(note, v)) for v, notes in enumerate(score.voices)]
    _strike_syllables(canvas, words)
    written = with_fermatas(fill(canvas, settings, progress), {note.end for note in score.notes if note.fermata})
    return written.with_voices(map(with_words, written.voices, words))


def _strike_syllables(canvas: Canvas, words: Sequence[Sequence[Sung]]) -> None:
    """A voice gets a note for each of its syllables."""
    for voice, own in enumerate(words):
        steps = [time // canvas.grid.step for time, _ in own]
        canvas.attack[steps, voice], canvas.allowed[steps, voice, SILENCE] = MUST_STRIKE, False


def _check(score: Score, bars: tuple[int, int], voices: Sequence[int]) -> None:
    if not score.bars:
        raise FugueError("the piece has no notes to rewrite")
    first, last = score.bars[0].number, score.bars[-1].number
    if not first <= bars[0] <= bars[1] <= last:
        raise FugueError(f"the piece has bars {first} to {last}, so bars {bars[0]} to {bars[1]} cannot be rewritten")
    for voice in voices:
        if not 0 <= voice < len(score.voices):
            raise FugueError(f"the piece has {len(score.voices)} voices, so there is no voice {voice + 1}")


def _first_beat(score: Score) -> Fraction:
    return score.bars[0].end - score.pickup if score.pickup else Fraction(0)


def _follow_original(canvas: Canvas, original: Grid, score: Score) -> None:
    """Keep what makes the passage belong: its pace, its entries, the breaths of all voices, and its closing chords."""
    sounding, grid = original.pitch != REST, canvas.grid
    replaced = sounding & canvas.free
    if not replaced.any():
        return
    canvas.free[~sounding.any(axis=1)] = False
    entries = replaced & (np.diff(replaced, axis=0, prepend=False) | (grid.position == 0)[:, None])
    canvas.allowed[entries, SILENCE] = False
    if grid.onset.any():
        canvas.density[:] = np.clip(original.onset[replaced].mean() / grid.onset[grid.pitch != REST].mean(), 0.5, 2)
    if is_hymn(original):
        canvas.style, canvas.fermatas = "chorale", _phrase_fermatas(canvas)
    for end in {canvas.at(note.end) for note in score.notes if note.fermata} | {canvas.at(score.end)}:
        if end <= len(grid):
            _keep_chord(canvas, original, end)
    on_tonic = original.pitch[-1, -1] % 12 == score.key.tonic and sounding[-1].all()
    canvas.closes = bool(on_tonic and len(grid) == canvas.at(score.end))


def _phrase_fermatas(canvas: Canvas) -> np.ndarray | None:
    """The steps under a fermata; None unless those mark the phrases, and not just the last chord."""
    from fugue.models.bach.cues import under_fermatas

    held = under_fermatas(canvas.score, canvas.grid)
    return held if held[: -int(canvas.grid.bar[-1])].any() else None


def _keep_chord(canvas: Canvas, original: Grid, end: int) -> None:
    """The chord that sounds up to this step may be voiced anew, over the same bass."""
    chord, first = original.pitch[end - 1], np.flatnonzero(original.onset[:end].any(axis=1)).max(initial=0)
    if chord.all():
        canvas.allowed[first:end] = only(chord % 12)
        canvas.allowed[first:end, -1] = only([chord[-1] % 12])
        canvas.attack[first + 1 : end], canvas.attack[end : end + 1] = MUST_HOLD, MUST_STRIKE
