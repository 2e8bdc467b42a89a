import io
from fractions import Fraction

import numpy as np
import pytest
import soundfile

from fugue import formats
from fugue.errors import FugueError
from fugue.score import Note, Score
from fugue.sound.instruments import Touch, tone
from fugue.sound.partials import RATE
from fugue.sound.playing import SOUNDS, Playing

# As the textbooks give them: cents above C.
SCALES = {
    "equal": range(0, 1200, 100),
    "werckmeister": (0, 90.2, 192.2, 294.1, 390.2, 498.0, 588.3, 696.1, 792.2, 888.3, 996.1, 1092.2),
    "kirnberger": (0, 90.2, 193.2, 294.1, 386.3, 498.0, 590.2, 696.6, 792.2, 889.7, 996.1, 1088.3),
    "meantone": (0, 76.0, 193.2, 310.3, 386.3, 503.4, 579.5, 696.6, 772.6, 889.7, 1006.8, 1082.9),
}


def cents_off(samples, key, temperament, pitch):
    """How far the strongest frequency within a semitone of the textbook's lies from it."""
    scale = SCALES[temperament]
    wanted = pitch * 2 ** (key // 12 - 5 + (scale[key % 12] - scale[9]) / 1200)
    levels = np.log(np.abs(np.fft.rfft(samples * np.hanning(len(samples)), 2**18)))
    low, high = (int(wanted * ratio * 2**18 / RATE) for ratio in (0.94, 1.06))
    peak = low + levels[low:high].argmax()
    before, top, after = levels[peak - 1 : peak + 2]
    return 1200 * np.log2((peak + (after - before) / (2 * (2 * top - before - after))) * RATE / 2**18 / wanted)


@pytest.mark.parametrize("temperament", SCALES)
def test_every_note_of_every_temperament_is_right_to_a_cent(temperament):
    random = np.random.default_rng(list(SCALES).index(temperament))
    for step, sound in enumerate(random.permutation([*SOUNDS, "organ", "organ", "harpsichord"])):
        key, pitch = 12 * int(random.integers(3, 7)) + step, float(random.choice([392, 415, 440, 466]))
        samples = tone(Playing(sound, temperament, pitch), Touch(key)).samples[: 2 * RATE]
        assert abs(cents_off(samples, key, temperament, pitch)) < 1, (sound, key)


def test_a_file_is_in_its_tuning():
    score, playing = Score(((Note(Fraction(0), Fraction(4), 68),),)), Playing("organ", "meantone", 415)
    samples = soundfile.read(io.BytesIO(formats.encode(score, ".wav", sound=playing)))[0].sum(axis=1)
    assert abs(cents_off(samples, 68, "meantone", 415)) < 1


@pytest.mark.parametrize(
    ("name", "text"), [("pitch", "nan"), ("pitch", "41"), ("pitch", "A"), ("temperament", "just"), ("acoustic", "cave")]
)
def test_a_wrong_choice_is_refused_by_name(name, text):
    with pytest.raises(FugueError, match=name):
        Playing.parse({name: text})
