import pytest

from fugue import formats
from fugue.analysis.key import estimate_key
from fugue.formats.corrections import transposed
from fugue.score import Key, Score


@pytest.mark.parametrize("name", formats.library.names())
def test_built_in_pieces(name):
    assert estimate_key(formats.load(name)) == formats.load(name).key


@pytest.mark.parametrize("semitones", range(-6, 6))
def test_a_melody_in_every_key(semitones):
    tune = transposed(formats.load("chorale-g-major"), semitones)
    assert estimate_key(tune.with_voices(tune.voices[:1])) == tune.key


def test_silence_has_the_key_of_its_signature():
    assert estimate_key(Score(((),)), -3) == Key(-3)


def test_a_fugue_keeps_its_key_wherever_it_breaks_off():
    fugue = formats.load("contrapunctus-14")
    assert {estimate_key(fugue.before(bar.start)) for bar in fugue.bars[70::6]} == {fugue.key}
