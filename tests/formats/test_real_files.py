"""The files in ../shared/files, each with the result that its README lists."""

from collections import Counter
from fractions import Fraction

import pytest

from fugue import formats
from fugue.errors import FugueError
from tests.formats.music import bare


@pytest.fixture(scope="module")
def load(shared):
    return lambda start, **options: formats.load(next((shared / "files").glob(f"{start}*")), **options)


def quarters(score):
    return score.end - (-score.pickup % score.metres[0].bar)


@pytest.mark.parametrize(
    ("name", "voices", "notes", "metres"),
    [
        ("m01", 4, 256, "4/4"),
        ("m02", 4, 605, "4/4 3/4"),
        ("m04", 3, 747, "4/4"),
        ("m06", 3, 853, "3/4"),
        ("m07", 2, 576, "3/8"),
        ("m08", 1, 415, "4/4"),
        ("m09", 4, 1284, "4/4"),
        ("m11", 3, 733, "4/4"),
        ("m14", 1, 120, "4/4"),
        ("m16", 1, 171, "6/8"),
        ("m18", 3, 747, "4/4"),
        ("x01", 4, 256, "4/4"),
        ("x02", 3, 733, "4/4"),
        ("x04", 2, 204, "3/4"),
        ("x05", 5, 187, "3/4"),
        ("x07", 2, 25, "4/4"),
        ("x09", 4, 225, "3/4"),
        ("x10", 1, 95, "4/4"),
        ("s01", 1, 31, "4/4"),
        ("s02", 1, 4, "4/4"),
        ("s03", 2, 6, "4/4"),
        ("s04", 3, 24, "4/4"),
        ("k01", 6, 2692, "2/1"),
        ("nested_split", 3, 9, "2/4"),
        ("repeated_notes", 1, 5, "4/4"),
    ],
)
def test_voices_notes_and_metres_are_as_listed_and_survive_both_formats(load, name, voices, notes, metres):
    score = load(name, repeats=False)
    assert (len(score.voices), len(list(score.notes)), " ".join(map(str, score.metres))) == (voices, notes, metres)
    for suffix in (".mid", ".musicxml"):
        again = formats.read(formats.encode(score, suffix), f"again{suffix}")
        assert (bare(again), again.metres, again.pickup, again.key) == (
            bare(score),
            score.metres,
            score.pickup,
            score.key,
        )


@pytest.mark.parametrize(
    ("name", "key"),
    [("m04", "C minor"), ("m06", "D minor"), ("m07", "D minor"), ("m16", "A major"), ("melody_g", "G major")],
)
def test_keys(load, name, key):
    assert str(load(name).key) == key


@pytest.mark.parametrize(
    ("name", "written", "played"),
    [("x01", 60, 60), ("x04", 96, 192), ("x09", 63, 84), ("s01", 16, 16), ("s02", 16, 20), ("t01", 956, 956)],
)
def test_lengths(load, name, written, played):
    assert (quarters(load(name, repeats=False)), quarters(load(name))) == (written, played)


@pytest.mark.parametrize(("name", "total"), [("x05", 12295), ("s04", 1590)])
def test_transposing_instruments_are_read_as_they_sound(load, name, total):
    assert sum(note.pitch for note in load(name, repeats=False).notes) == total


@pytest.mark.parametrize(("name", "cause"), [("m10", "follows no beat"), ("m15", "no pitched notes")])
def test_refusals(load, name, cause):
    with pytest.raises(FugueError, match=cause):
        load(name)


def test_one_chorale_in_three_files(load):
    assert bare(load("m01")) == bare(load("m17")) == bare(load("x01"))
    assert load("m01").pickup == load("x01").pickup == 1
    assert load("m17").remarks == ("63 drum notes were left out.",)


def test_early_releases_leave_no_tiny_rests(load):
    assert {note.length.denominator for note in load("m04").notes} == {1, 2, 4}
    assert {note.length for note in load("m14").notes} == {Fraction(1, 3), Fraction(1, 2), 1}


@pytest.mark.parametrize(("mixed", "key"), [("m18", "m04"), ("m11", "x02")])
def test_separated_voices_agree_with_the_other_file(load, mixed, key):
    right = sum((Counter(a) & Counter(b)).total() for a, b in zip(bare(load(mixed)), bare(load(key)), strict=True))
    assert right >= 0.94 * len(list(load(key).notes))


def test_trills_stay_successive_notes(load):
    assert all(len({note.start for note in voice}) == len(voice) for voice in load("m07").voices)


def test_faults_of_other_tools(load):
    assert [note.length for note in load("unison_overlap").notes] == [2, 2]
    assert max(note.start for note in load("held_chord").notes) == 12
    assert [note.length for note in load("sixteenth_triplets").notes] == [Fraction(1, 6)] * 18
    assert load("s03").voices[1][0].start > load("s03").voices[0][0].start
    assert len(load("x02").bars) == 29


def test_a_fugue_in_one_track_keeps_its_opening_subject_in_one_voice(shared):
    voices = formats.load(shared / "files" / "m18_fugue_type0.mid").voices
    assert sum(voice[0].start < 8 for voice in voices) == 1
