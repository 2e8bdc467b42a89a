from contextlib import suppress
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fugue import formats
from fugue.errors import FugueError
from fugue.formats.typed import parse_melody, parse_pitch, pitch_name


def pitches(text):
    return [note.pitch for note in parse_melody(text).notes]


def lengths(text):
    return " ".join(str(note.length) for note in parse_melody(text).notes)


def abc(body, header="L:1/4\nK:C"):
    return f"X:1\nM:4/4\n{header}\n{body}\n"


@pytest.mark.parametrize(
    "text, expected",
    [
        ("C4 F#4 Bb3 bb4 E♭5, Fx4", [60, 66, 58, 70, 75, 67]),
        ("g a b c d g", [67, 69, 71, 72, 74, 79]),
        ("Cb4 B#3", [59, 60]),
        (abc("C, C c c'"), [48, 60, 72, 84]),
        (abc("F =F F ^G | F G _B B", "L:1/4\nK:D"), [66, 65, 65, 68, 66, 67, 70, 70]),
        (abc("B F c", "K:Gdor"), [70, 65, 72]),
        (abc("B F c", "K:F# minor"), [71, 66, 73]),
        (abc("F G B", "K:D Phr ^f"), [66, 67, 70]),
        (abc("C3 ^F-|F F2 F"), [60, 66, 65, 65]),
        (abc("F [K:G] F\nK:F\nB"), [65, 66, 70]),
        (abc('"Am"!trill!{g}(A ~B) .c % d\nw: la la la\n\nNotes on this tune'), [69, 71, 72]),
        (abc("|: C4 |1 D4 :|2 E4 |] F4"), [60, 62, 60, 64, 65]),
        (abc("C4 :: D4 | [1 E4 | F4 :| [2 G4 |]"), [60, 60, 62, 64, 65, 62, 67]),
        (abc("C4") + "\n" + abc("D4"), [60]),
    ],
)
def test_pitches(text, expected):
    assert pitches(text) == expected


@pytest.mark.parametrize(
    "text, expected",
    [
        ("C4 D4:2 E4:1/3 F4:0.5 G4h. r:2 A4:e B4:2~ B4", "1 2 1/3 1/2 3 1/2 3"),
        (abc("C2 D/ E// F3/2 z G/4"), "2 1/2 1/4 3/2 1/4"),
        (abc("C>D E<F G>>A"), "3/2 1/2 1/2 3/2 7/4 1/4"),
        (abc("(3CDE F (3:2:2G2A B"), "2/3 2/3 2/3 1 4/3 2/3 1"),
        ("M:2/4\nK:C\nCD", "1/4 1/4"),
        ("M:6/8\nK:C\nC(2DE", "1/2 3/4 3/4"),
    ],
)
def test_lengths(text, expected):
    assert lengths(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "E minor 3/4 tempo 60\nB3 | E4:2 F#4 | G4:2^",
        "key: E minor, tempo=60 B3 | E4:2 F#4 | G4:2^ ||",
        "X:1\r\nM:3/4\r\nL:1/8\r\nQ:1/8=120\r\nK:Em\r\nB,2 | E4 F2 | HG4 |]\r\n",
    ],
)
def test_key_metre_upbeat_tempo_and_fermata(text):
    score = parse_melody(text)
    assert (str(score.key), str(score.metres[0]), score.pickup, score.tempos[0][0]) == ("E minor", "3/4", 1, 60)
    assert [(n.start, n.pitch, n.fermata) for n in score.notes] == [(2, 59, 0), (3, 64, 0), (5, 66, 0), (6, 67, 1)]


def test_a_file_of_abc_may_have_several_voices():
    text = abc("[V:S] c d e f |\n[V:B] C2 G2 |\n[V:S] g4 |\n[V:B] Z |", "T:Für zwei\nL:1/4\nV:S\nV:B octave=-1\nK:C")
    score = formats.read(text.encode("utf-8-sig"), "duet.abc")
    assert [[note.pitch for note in voice] for voice in score.voices] == [[72, 74, 76, 77, 79], [48, 55]]
    assert score.title == "Für zwei" and score.voices[1][1].start == F(2)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "no notes"),
        ("C4 H4", "'H4' is not a note"),
        ("GABc dedB", "begin ABC with"),
        ("G A B c d2", "is an octave"),
        ("C4:0", "no length"),
        ("C4 A9", "too high"),
        ("3/4 C D E | C D | C D E", "bar 2 lasts 2 quarter notes"),
        ("4/5 C D", "no metre"),
        ("C4:999 " * 9, "over the limit"),
        (abc("C D [ E"), r"line 5: cannot read '\[ E'"),
        (abc("F#2 G2"), r"write F# as \^F"),
        (abc("C", "K:X"), "not a key"),
        (abc("Z999|" * 9), "over the limit"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(FugueError, match=cause):
        parse_melody(text)


MORE_ABC = ["C4 ", "C ", "[CE]", "\nw:a", "\nV:2\n", "&", "!D.C.!", "S", "O", '"Am"', "{g}", "[P:A]"]
SCRAPS = st.lists(st.sampled_from([*"CGbz^_=,'/|:[]()<>-~ \n0123#.HZ", "V:", "M:", *MORE_ABC]))


@settings(max_examples=300)
@given(st.sampled_from(["", "K:D\n"]), SCRAPS)
def test_any_text_gives_notes_or_a_message(header, parts):
    with suppress(FugueError):
        assert all(note.length > 0 and note.start >= 0 for note in parse_melody(header + "".join(parts)).notes)


@pytest.mark.parametrize("name", ["C4", "F#4", "Bb2", "Cb5", "B#3"])
def test_a_name_comes_back_as_typed(name):
    assert pitch_name(parse_melody(name), 0, 0) == name and parse_pitch(name)[0] == pitches(name)[0]


def test_notes_without_barlines_get_no_remark():
    assert not parse_melody("D minor D4:2 A4:2 F4:2 D4:2 C#4:2").remarks
