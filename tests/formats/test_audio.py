import io
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import soundfile

from fugue import formats
from fugue.errors import FugueError
from fugue.formats.audio import RATE, TIMBRES, render
from fugue.score import Note, Score, Tempo
from tests.formats.music import line

SLOWING = Score((line((1, 69), (1, 81)),), tempos=(Tempo(120), Tempo(60, Fraction(1))))


def frequency(samples, start, end):
    window = samples[int(start * RATE) : int(end * RATE), 0]
    return np.abs(np.fft.rfft(window)).argmax() / (end - start)


@pytest.mark.parametrize(("suffix", "sound"), list(zip([".wav", ".ogg", ".mp3", ".wav", ".wav"], TIMBRES, strict=True)))
def test_the_right_pitches_sound_at_the_right_times(suffix, sound):
    samples, rate = soundfile.read(io.BytesIO(formats.encode(SLOWING, suffix, sound=sound)))
    assert len(samples) / rate == pytest.approx(1.5 + 1.6, abs=0.1)
    assert frequency(samples, 0.1, 0.45) == pytest.approx(440, abs=4)
    assert frequency(samples, 1.1, 1.45) == pytest.approx(880, abs=4)


def test_a_long_thick_chord_neither_clips_nor_clicks_between_blocks():
    chord = Score((tuple(Note(Fraction(0), Fraction(20), 36) for _ in range(12)),))
    samples = np.concatenate(list(render(chord, "flutes")))
    assert 0.8 < np.abs(samples).max() < 1
    assert np.abs(np.diff(samples, axis=0)).max() < 0.05


def test_hours_of_sound_are_refused():
    with pytest.raises(FugueError, match="60 minutes"):
        formats.encode(
            Score(
                (
                    line(
                        (7000, 60),
                    ),
                )
            ),
            ".wav",
        )


def test_ogg_is_written_on_a_small_stack():
    program = """
import threading
from fugue import formats
threading.stack_size(2**20)
score = formats.load("chorale-g-major")
threading.Thread(target=lambda: print(formats.encode(score, ".ogg", bars=(1, 4))[:4])).start()
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "b'OggS'\n"
