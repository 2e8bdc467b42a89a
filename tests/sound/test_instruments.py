from fractions import Fraction

import numpy as np
import pytest

from fugue import formats
from fugue.formats.excerpt import excerpt
from fugue.score import Note, Score
from fugue.sound import mixing
from fugue.sound.instruments import Touch, tone
from fugue.sound.partials import RATE
from fugue.sound.performance import perform
from fugue.sound.playing import SOUNDS, Playing


def rendered(score, playing):
    strokes, _, pans = perform(score, playing)
    return np.concatenate(list(mixing.render(strokes, pans, playing)))


def clicks(samples):
    """The peak above 18 kHz, where no instrument has anything, but a jump between two samples has."""
    spectrum = np.fft.rfft(samples, size := 2 ** len(samples).bit_length(), axis=0)
    spectrum[: 18_000 * size // RATE] = 0
    return np.abs(np.fft.irfft(spectrum, axis=0)).max()


@pytest.mark.parametrize("sound", SOUNDS)
def test_six_voices_neither_click_nor_reach_the_limiter(sound):
    hymn = excerpt(formats.load("chorale-g-major"), (1, 1))
    doubled = [[note._replace(pitch=note.pitch + by) for note in hymn.voices[v]] for v, by in ((1, 12), (2, -12))]
    samples = rendered(hymn.with_voices([*doubled, *hymn.voices]), Playing(sound, acoustic="dry", bring_out=True))
    assert 0.2 < np.abs(samples).max() < mixing.KNEE
    assert clicks(samples) < 0.001


def test_a_long_note_does_not_click_where_its_loop_or_a_block_ends():
    assert clicks(rendered(Score(((Note(Fraction(0), Fraction(19), 45),),)), Playing())) < 0.0002


def test_a_cluster_is_limited():
    cluster = Score((tuple(Note(Fraction(0), Fraction(1), key) for key in range(40, 70)),))
    assert mixing.KNEE < np.abs(rendered(cluster, Playing("flutes"))).max() < 1


@pytest.mark.parametrize("sound", SOUNDS)
def test_the_ends_of_the_keyboard_have_tones(sound):
    for key, pitch in ((0, 380), (127, 480)):
        assert 0 < np.abs(tone(Playing(sound, pitch=pitch), Touch(key, True, True)).samples).max() < 1


def test_the_pedal_sounds_an_octave_lower_and_the_mixture_breaks_back():
    def spectrum(touch):
        return np.abs(np.fft.rfft(tone(Playing(), touch).samples[-RATE:] * np.hanning(RATE))) ** 2

    def top(key):
        power = spectrum(Touch(key)).cumsum()
        return np.searchsorted(power, 0.97 * power[-1])

    assert spectrum(Touch(45, is_pedal=True))[55] > 1000 * spectrum(Touch(45))[55]
    assert top(84) < 4 * top(36)  # The keys are four octaves apart.
