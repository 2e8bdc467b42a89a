"""Sound files: what the studio's player plays."""

from functools import partial
from io import BytesIO

import soundfile

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.score import Score
from fugue.sound.mixing import render
from fugue.sound.partials import RATE
from fugue.sound.performance import Performance, Stroke, perform
from fugue.sound.playing import Playing

WRITTEN_AT_ONCE = 2**12  # The OGG encoder keeps a block on the stack, which has only 1 MB on Windows.


def write(
    score: Score, bars: tuple[int, int] | None, sound: str | Playing | None, alone: int | None, *, kind: str
) -> bytes:
    """Some bars, or some voices, are played just as they are within the whole."""
    playing = Playing.of(sound)
    performance = perform(score, playing)
    strokes = _within(performance, score, bars) if bars else performance.strokes
    strokes = [stroke for stroke in strokes if stroke.voice not in playing.silent and alone in (None, stroke.voice)]
    if not strokes:
        raise FugueError("there is nothing to hear: every voice is muted or rests")
    limits.check_minutes((max(stroke.end for stroke in strokes) - min(stroke.start for stroke in strokes)) / 60)
    file = BytesIO()
    with soundfile.SoundFile(file, "w", RATE, 2, format=kind) as output:
        for block in render(strokes, performance.pans, playing):
            for start in range(0, len(block), WRITTEN_AT_ONCE):
                output.write(block[start : start + WRITTEN_AT_ONCE])
    return file.getvalue()


write_wav, write_ogg, write_mp3 = (partial(write, kind=kind) for kind in ("WAV", "OGG", "MP3"))


def _within(performance: Performance, score: Score, bars: tuple[int, int]) -> list[Stroke]:
    start, end = performance.clock.at([float(score.bar(bars[0]).start), float(score.bar(bars[1]).end)]).tolist()
    cut = (each._replace(start=max(each.start, start), end=min(each.end, end)) for each in performance.strokes)
    return [stroke for stroke in cut if stroke.end - stroke.start > 1e-6]
