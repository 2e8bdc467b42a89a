"""Sound files: what the studio's player plays."""

from functools import partial
from io import BytesIO

import soundfile

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.excerpt import all_bars
from fugue.score import Score
from fugue.sound.mixing import render
from fugue.sound.partials import RATE
from fugue.sound.performance import perform
from fugue.sound.playing import Playing
from fugue.sound.timing import clock_of

WRITTEN_AT_ONCE = 2**12  # The OGG encoder keeps a block on the stack, which has only 1 MB on Windows.


def write(
    score: Score, bars: tuple[int, int] | None, sound: str | Playing | None, alone: int | None, *, kind: str
) -> bytes:
    """Some bars, or some voices, are played just as they are within the whole."""
    playing = Playing.of(sound)
    first, last = bars or all_bars(score)
    edges = [float(score.bar(first).start), float(score.bar(last).end)]
    start, end = clock_of(score, playing.as_written).at(edges).tolist()
    limits.check_minutes((end - start) / 60)
    performance = perform(score, playing)
    heard = (s for s in performance.strokes if s.voice not in playing.silent and alone in (None, s.voice))
    cut = (stroke._replace(start=max(stroke.start, start), end=min(stroke.end, end)) for stroke in heard)
    if not (strokes := [stroke for stroke in cut if stroke.end - stroke.start > 1e-6]):
        raise FugueError("there is nothing to hear: every voice is muted or rests")
    file = BytesIO()
    with soundfile.SoundFile(file, "w", RATE, 2, format=kind) as output:
        for block in render(strokes, performance.pans, playing):
            for start in range(0, len(block), WRITTEN_AT_ONCE):
                output.write(block[start : start + WRITTEN_AT_ONCE])
    return file.getvalue()


write_wav, write_ogg, write_mp3 = (partial(write, kind=kind) for kind in ("WAV", "OGG", "MP3"))
