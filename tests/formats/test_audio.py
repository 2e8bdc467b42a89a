import io
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import soundfile

from fugue import formats
from fugue.errors import FugueError
from fugue.score import Score, Tempo
from fugue.sound.partials import RATE
from fugue.sound.playing import Playing
from tests.formats.music import line

SLOWING = Score((line((1, 69), (1, 81)),), tempos=(Tempo(120), Tempo(60, Fraction(1))))


def frequency(samples, start, end):
    window = samples[int(start * RATE) : int(end * RATE), 0]
    return np.abs(np.fft.rfft(window)).argmax() / (end - start)


@pytest.mark.parametrize(("suffix", "sound"), [(".wav", "organ-flute"), (".ogg", "piano"), (".mp3", "flutes")])
def test_the_right_pitches_sound_at_the_right_times(suffix, sound):
    samples, rate = soundfile.read(io.BytesIO(formats.encode(SLOWING, suffix, sound=Playing(sound, acoustic="dry"))))
    assert len(samples) / rate == pytest.approx(1.5 + 0.6, abs=0.1)
    assert frequency(samples, 0.1, 0.45) == pytest.approx(440, abs=4)
    assert frequency(samples, 1.1, 1.45) == pytest.approx(880, abs=4)


def test_a_file_without_a_note_is_refused():
    with pytest.raises(FugueError, match="nothing to hear"):
        formats.encode(SLOWING, ".wav", sound=Playing(silent=(0,)))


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
