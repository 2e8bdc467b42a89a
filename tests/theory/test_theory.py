import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fugue.score import Key
from fugue.theory.chords import TONES, class_set, fits_chord, fits_triad_on
from fugue.theory.intervals import is_dissonant, letter, scale_steps, spell
from fugue.theory.keys import key_number, numbered_key, relative_to, signatures_apart, transposed
from fugue.theory.metre import pulse_of, stress
from fugue.theory.voice_leading import are_parallel, out_of_reach


def test_intervals():
    assert scale_steps(np.array([-12, -3, 0, 1, 2, 6, 7, 16])).tolist() == [-7, -2, 0, 1, 1, 3, 4, 9]
    assert np.flatnonzero(is_dissonant(np.arange(12), False)).tolist() == [1, 2, 6, 10, 11]
    assert is_dissonant(17, True) and not is_dissonant(17, False)


def test_a_note_is_spelt_by_its_company():
    g_sharp, a_flat = spell(68, centre=2.7), spell(68, centre=-1.0)  # In A minor, and in E flat major.
    assert ("CDEFGAB"[letter(g_sharp)], "CDEFGAB"[letter(a_flat)]) == ("G", "A")


@given(st.integers(0, 11))
def test_chords_on_any_root(root):
    def classes(quality):
        return class_set(root + tone for tone in TONES[quality])

    assert fits_chord(classes("diminished seventh")) and not fits_chord(classes("augmented"))
    assert fits_triad_on(classes("minor"), root) and not fits_triad_on(classes("minor"), root + 3)


@given(st.integers(0, 23), st.integers(0, 23))
def test_keys(key, home):
    assert key_number(numbered_key(key)) == key == transposed(relative_to(key, home), home)
    assert signatures_apart(key_number(Key(2)), key_number(Key(1, minor=True))) == 1


def test_stress():
    assert stress(np.arange(16), 16, pulse_of(8, 4))[:9].tolist() == [4, 0, 1, 0, 2, 0, 1, 0, 3]
    assert stress(np.arange(12), 12, pulse_of(6, 4))[:7].tolist() == [4, 0, 1, 0, 1, 0, 3]


def test_voice_leading():
    assert are_parallel(67, 48, 69, 50) and are_parallel(60, 60, 59, 59)
    assert not any(are_parallel(*pitches) for pitches in [(67, 60, 67, 60), (64, 60, 66, 62), (67, 0, 69, 2)])
    assert out_of_reach(60, 45, 75) and not out_of_reach(59, 45, 75)
