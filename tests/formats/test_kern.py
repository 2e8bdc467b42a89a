from fractions import Fraction

import pytest

from fugue import formats
from fugue.score import Key, Metre
from tests.formats.music import bare, pitches


def kern(*rows):
    return formats.read("\n".join(rows).encode(), "piece.krn")


def test_ties_upbeat_key_tempo_and_other_spines():
    score = kern(
        "!!!OTL: Air",
        "**kern\t**text",
        "*M3/4\t*",
        "*g:\t*",
        "*MM80\t*",
        "4d\tla",
        "=1\t=1",
        "[2.b-\tla",
        "=2\t=2",
        "4b-];\t.",
        "8qa\t.",
        "6f#\t.",
        "*-\t*-",
    )
    assert bare(score) == [[(2, 1, 62), (3, 4, 70), (7, Fraction(2, 3), 66)]]
    assert (score.title, score.key, score.pickup, score.tempos[0][0]) == ("Air", Key(-2, True), 1, 80)
    assert score.voices[0][1].fermata
    assert score.remarks == ("1 grace note was left out.",)


def test_a_split_within_a_split_and_a_stray_barline_lose_no_note():
    rows = ["**kern", "*M2/4", "*^", "*^\t*", "4g\t2e\t2c", "4a\t=.\t.", "*v\t*v\t*v", "=", "2f", "*-"]
    assert sorted(note.pitch for note in kern(*rows).notes) == [60, 64, 65, 67, 69]


@pytest.mark.parametrize(
    "rows",
    [
        ["1c", "=!|:", "1d", "=:|!", "1e"],
        ["*>[A,B,B,C]", "*>norep[A,B,C]", "*>A", "1c", "=", "*>B", "1d", "=:|!", "*>C", "1e"],
    ],
)
def test_repeats(rows):
    assert pitches(kern("**kern", "*M4/4", *rows, "*-")) == [[60, 62, 62, 64]]


def test_a_short_bar_in_the_middle_keeps_the_later_barlines_right():
    score = kern("**kern", "*M4/4", "1c", "=", "2d", "=", "1e", "*-")
    assert score.metres == (Metre(), Metre(start=Fraction(6)))


def test_the_corpus_edition_agrees_with_the_built_in_one(shared):
    ours, theirs = formats.load("contrapunctus-14"), formats.load(shared / "corpus/art-of-fugue/aof19.krn")
    assert sum(len(set(a) & set(b)) for a, b in zip(bare(ours), bare(theirs), strict=True)) == 2613


def test_an_added_spine_sounds_and_a_silent_one_is_a_voice():
    score = kern("**kern\t**kern", "1r\t1e", "*\t*+", "*\t*\t**kern", "=\t=\t=", "1r\t1f\t1cc", "*-\t*-\t*-")
    assert bare(score) == [[(4, 4, 72)], [(0, 4, 64), (4, 4, 65)], []]
