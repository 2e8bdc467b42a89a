from fractions import Fraction as F

import numpy as np
import pytest

from fugue.analysis.bass import Events, bass_figures, compare_basses
from fugue.score import Key, Metre, Note, Score


def line(*notes):
    """Each a pitch and a length."""
    starts = np.cumsum([0, *(length for _, length in notes)]).tolist()
    return tuple(Note(F(start), F(length), pitch) for start, (pitch, length) in zip(starts, notes, strict=False))


SETTING = Score((line((66, 1), (67, 1), (69, 2)), line((54, 2), (49, 1), (50, 1))), Key.parse("D major"))


def test_an_event_falls_wherever_soprano_or_bass_moves():
    events = Events.of_setting(SETTING)
    assert events.starts == (0, 1, 2, 3)
    assert events.soprano.tolist() == [4, 5, 7, 7] and events.bass.tolist() == [4, 4, 11, 0]


def test_a_bare_melody_has_its_onsets_and_beats_but_none_in_a_rest_or_under_a_fermata():
    tune = (Note(F(0), F(2), 60), Note(F(2), F(1), 62), Note(F(9, 2), F(9, 2), 64, fermata=True))
    events = Events.of_melody(Score((tune,), metres=(Metre(6, 8),)))
    assert events.starts == (0, F(3, 2), 2, F(9, 2)) and events.lengths == (F(3, 2), F(1, 2), 1, F(9, 2))


def test_the_figures_of_a_known_guess():
    truth = Events.of_setting(Score((line((60, 1), (62, 2), (64, 1)), line((48, 1), (47, 2), (48, 1)))))
    figures = bass_figures([truth], [np.array([0, 11, 7])])
    assert figures == pytest.approx((2 / 3, 3 / 4, 6 / 10, (1 + 4) / 2, 0))


def test_another_setting_is_judged_by_what_sounds_at_the_originals_events():
    other = SETTING.with_voices([SETTING.voices[0], line((42, 3), (38, 1))])
    assert compare_basses([SETTING], [other]).accuracy == 3 / 4
    assert compare_basses([SETTING], [SETTING]).resolution == 1
