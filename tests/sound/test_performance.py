from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fugue import formats
from fugue.analysis.subjects import find_subjects
from fugue.compose.continuation import continue_piece
from fugue.compose.fugue.planning import broken_off, plan_completion
from fugue.compose.fugue.writing import write
from fugue.compose.settings import Settings
from fugue.formats import markings
from fugue.score import Note, Score, Tempo
from fugue.sound.performance import perform
from fugue.sound.playing import Playing
from fugue.sound.timing import clock_of
from tests.formats.music import line

SECOND_BEATS = (Tempo(60),)


def gaps(score, **choices):
    strokes = perform(score, Playing(**choices)).strokes
    return [round(after.start - before.end, 3) for before, after in zip(strokes, strokes[1:], strict=False)]


def test_steps_are_joined_and_leaps_and_repeated_notes_are_parted():
    score = Score((line(*[(1, pitch) for pitch in (60, 62, 65, 72, 72)]),), tempos=SECOND_BEATS)
    step, third, leap, repetition = gaps(score)
    assert 0 == step < third < leap < repetition < 0.1
    assert gaps(score, as_written=True) == [0] * 4


def test_a_fermata_is_held_and_followed_by_a_breath():
    first, *rest = line((1, 60), (1, 62), (1, 64))
    score = Score(((first._replace(fermata=True), *rest),), tempos=SECOND_BEATS)
    assert perform(score, Playing()).strokes[1].start == pytest.approx(2)
    assert gaps(score)[0] > 0.2


def test_a_close_slows_more_and_more_but_not_a_models_or_music_that_breaks_off():
    score = Score((line(*[(1, 60 + beat % 3) for beat in range(28)], (4, 60)),), tempos=SECOND_BEATS)
    beats = np.diff(clock_of(score).at(range(29)))
    assert beats[:20] == pytest.approx(1) and (np.diff(beats[-5:]) > 0).all() and 1.2 < beats[-1] < 1.5
    composed = score.with_voices([[note._replace(new=True) for note in score.notes]])
    for strict in (formats.load("contrapunctus-14"), composed):
        assert clock_of(strict).points == clock_of(strict, as_written=True).points


def test_the_subject_is_brought_out_and_a_hymns_tune():
    fugue = formats.load("fugue-c-minor")
    subject = {(entry.voice, index) for entry in find_subjects(fugue).entries for index in entry.notes}
    strokes = perform(fugue, Playing(bring_out=True)).strokes
    assert {(stroke.voice, stroke.note) for stroke in strokes if stroke.touch.is_solo} == subject != set()
    strokes = perform(formats.load("chorale-g-major"), Playing(bring_out=True)).strokes
    assert all(stroke.touch.is_solo == (stroke.voice == 0) for stroke in strokes)


def test_a_corrected_subject_is_the_one_that_is_brought_out_and_labelled():
    fugue = formats.load("fugue-c-minor")
    head = find_subjects(fugue).subjects[0].notes[:10]
    plan = plan_completion(piece := broken_off(fugue, 20), bars=8, subjects=[head])
    take = write(plan, piece, Settings(polish=0))
    solo = [each for each in perform(take, Playing(bring_out=True)).strokes if each.touch.is_solo]
    voice = next(voice for voice, notes in enumerate(fugue.voices) if notes[0] == head[0])
    assert [each.note for each in solo if each.voice == voice and each.note < 20] == list(range(10))
    labels = [text[0] for text in markings.entries(take)]
    assert labels == [entry.onset for entry in find_subjects(take, [head]).entries]
    assert labels != [entry.onset for entry in find_subjects(take).entries]


def test_a_continuations_cadence_slows_into_its_last_chord():
    piece = formats.load("fugue-c-minor")
    take = continue_piece(piece, Settings(polish=0), bars=4, from_bar=9, cadence=True)
    beats = np.diff(clock_of(take).at(range(int(take.bars[-1].start) + 2)))
    assert beats[:-9] == pytest.approx(beats[0]) and (np.diff(beats[-10:]) > 0).all() and beats[-1] > 1.4 * beats[0]
    assert continue_piece(piece, Settings(polish=0), bars=4, from_bar=9).tempos == piece.tempos[:1]


def test_midi_keeps_its_exact_notes():
    score = formats.load("chorale-g-major")
    assert formats.encode(score, ".mid", sound=Playing("organ", "meantone", 415)) == formats.encode(score, ".mid")


times = st.builds(Fraction, st.integers(0, 60), st.sampled_from([2, 3, 4, 7]))
notes = st.builds(
    Note, times, times.map(lambda time: time + Fraction(1, 16)), st.integers(0, 127), fermata=st.booleans()
)


@given(st.lists(st.lists(notes, max_size=8), min_size=1, max_size=6), st.integers(10, 400), st.booleans())
def test_every_note_is_played_once_and_time_never_runs_back(voices, tempo, bring_out):
    score = replace(Score(()).with_voices(voices), tempos=(Tempo(tempo), Tempo(90, Fraction(5))))
    strokes, clock, _ = perform(score, Playing(bring_out=bring_out))
    assert [stroke.touch.key for stroke in strokes] == [note.pitch for note in score.notes]
    assert all(stroke.start < stroke.end for stroke in strokes)
    assert (np.diff(clock.quarters) > 0).all() and (np.diff(clock.seconds) > 0).all()
