from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fugue import formats
from fugue.analysis import subjects
from fugue.analysis.subjects import find_subjects
from fugue.score import Key, Note, Score
from fugue.stopping import checked_by

PITCHES, LENGTHS = (62, 69, 65, 62, 61, 62, 64, 65, 67, 65, 64, 62), (2, 2, 2, 2, 2, 1, 1, 2.5, 0.5, 0.5, 0.5, 2)


def line(start, pitches=PITCHES, stretch=1):
    notes, time = [], Fraction(start)
    for pitch, length in zip(pitches, LENGTHS, strict=False):
        notes.append(Note(time, Fraction(length) * stretch, pitch))
        time = notes[-1].end
    return notes


def test_contrapunctus_14_has_three_subjects_and_combines_them():
    piece = formats.load("contrapunctus-14")
    subjects, entries = find_subjects(piece)
    assert [(piece.bar_at(s.notes[0].start).number, len(s.notes)) for s in subjects] == [(1, 7), (114, 41), (193, 10)]
    assert [(entry.subject, entry.voice) for entry in entries[-3:]] == [("II", 1), ("I", 3), ("III", 2)]
    assert [entry.form for entry in entries[:5]] == ["real", "tonal", "real", "tonal", "inverted"]


def test_each_form_is_named():
    answer = [69, 74, *(pitch + 7 for pitch in PITCHES[2:])]
    inverted = (69, 62, 65, 69, 70, 69, 67, 65, 64, 65, 67, 69)
    score = Score((), Key(-1, True)).with_voices([line(16, answer) + line(40, inverted), line(0) + line(60, stretch=2)])
    entries = find_subjects(score).entries
    assert [(entry.form, entry.voice, entry.onset) for entry in entries] == [
        ("real", 1, 0),
        ("tonal", 0, 16),
        ("inverted", 0, 40),
        ("augmented", 1, 60),
    ]
    assert entries[2].notes == range(12, 24)


def test_an_entry_that_breaks_off_is_incomplete():
    piece = formats.load("fugue-g-major")
    subject = find_subjects(piece).subjects[0].notes
    cut = [note._replace(start=note.start + 24) for note in subject[:-3]]
    entries = find_subjects(piece.with_voices([subject, cut]), [subject]).entries
    assert [entry.description for entry in entries] == ["real", "real, incomplete"]


def test_given_notes_replace_the_subjects():
    piece = formats.load("contrapunctus-14")
    subjects, entries = find_subjects(piece, [find_subjects(piece).subjects[2].notes[:6]])
    assert len(subjects) == 1
    assert {entry.voice for entry in entries if entry.onset >= piece.bar(193).start} == {0, 1, 2, 3}


@pytest.mark.parametrize("voices", [[], [[]], [line(0)], [line(0), line(0, [48] * 12)]])
def test_what_is_no_fugue_has_no_subject(voices):
    assert find_subjects(Score(()).with_voices(voices)).entries == ()


notes = st.builds(
    Note, st.fractions(0, 24, max_denominator=2), st.fractions("1/4", 2, max_denominator=4), st.integers(60, 64)
)


@given(st.lists(st.lists(notes, max_size=30), max_size=3))
def test_entries_point_at_their_notes(voices):
    score = Score(()).with_voices(voices)
    for entry in find_subjects(score).entries:
        assert score.voices[entry.voice][entry.notes[0]].start == entry.onset


def test_a_repetitive_piece_is_searched_no_more_often_for_being_longer(monkeypatch):
    fugue, searches = formats.load("fugue-c-minor"), []
    match = subjects.match
    monkeypatch.setattr(subjects, "match", lambda *given, **named: searches.append(1) or match(*given, **named))

    def count(times):
        searches.clear()
        voices = ([n._replace(start=n.start + 124 * k) for k in range(times) for n in voice] for voice in fugue.voices)
        assert len(find_subjects(fugue.with_voices(voices)).entries) == 8 * times
        return len(searches)

    assert count(6) == count(3)


def test_the_search_ends_at_once_when_its_caller_is_gone():
    def gone():
        raise InterruptedError

    piece = formats.load("fugue-c-minor")
    with pytest.raises(InterruptedError), checked_by(gone):
        find_subjects(piece)
    assert find_subjects(piece).entries


def test_a_subject_is_found_though_its_answers_come_long_after(shared):
    (subject,) = find_subjects(formats.load(shared / "reference" / "bwv733.mid")).subjects
    assert [note.pitch for note in subject.notes] == [57, 60, 57, 57, 58, 57, 55, 53]
