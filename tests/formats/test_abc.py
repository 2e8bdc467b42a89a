"""ABC as real files have it."""

from fractions import Fraction as F

import pytest

from fugue import formats
from fugue.errors import FugueError
from fugue.score import ChordSymbol, Syllable
from fugue.words import sung, verses
from tests.formats.music import bare, pitches


def tune(body, header="", key="C"):
    return formats.read(
        f"X:1\nT:Air\nM:3/4\nL:1/4\n{header}\nK:{key}\n{body}\n".replace("\n\nK", "\nK").encode(), "a.abc"
    )


def letters(score):
    return "".join("C_D_EF_G_A_B"[note.pitch % 12] for note in score.voices[0])


@pytest.mark.parametrize(
    ("body", "played"),
    [
        ("G3 | !fine!A3 | B3 !D.C.!|]", "GABGA"),
        ('G3 | A3 "Fine"|| B3 |] "^D.C. al Fine"', "GABGA"),
        ("G3 | S A3 | B3 O| c3 !D.S.!|| O d3 |]", "GABCABD"),
        ("G3 H|| A3 !D.C.!|]", "GAG"),
        ("|: G3 :| A3 !fine!|| B3 !D.C.!|| c3 !D.C.!|]", "GGABGACGA"),
        ("|:: G3 ::| A3 |]", "GGGA"),
        ("|: G3 |1 A3 :| [2 B3 |]", "GAGB"),
        ("G3 ||\n: A3 :|", "GAA"),
        ("G A B |*\nc3 |]", "GABC"),
        ("G .(A B) | ('c3) |]", "GABC"),
        ("G A B |]\n%%begintext\nA bad egg\n%%endtext", "GAB"),
        ("G A B |]\n\nA bad egg", "GAB"),
        ("G A B |]\nFrom a parish book", "GAB"),
        ("G A B |\n\nc3 |]", "GABC"),
    ],
)
def test_what_is_played(body, played):
    assert letters(tune(body)) == played


def test_parts_are_played_in_the_order_of_the_header():
    assert letters(tune("P:A\nG3 |\nP:B\n|: A3 :|", "P:(AB)2A")) == "GAAGAAG"


@pytest.mark.parametrize(
    ("header", "body", "expected"),
    [
        ("V:1\nV:2 bass transpose=-24", "[V:1] g3 |\n[V:2] c'3 |", [[79], [60]]),
        ("V:1 clef=treble-8", "c3 |", [[60]]),
        ("V:1 clef=treble-8 octave=-1", "c3 |", [[60]]),
        ("%%MIDI transpose -12", "c3 |", [[60]]),
        ("%%propagate-accidentals octave", "_B b B |", [[70, 83, 70]]),
        ("I:propagate-accidentals not", "_B b B |", [[70, 83, 71]]),
        ("", "_B b B |", [[70, 82, 70]]),
        ("", "e f g & G A B | e3 |", [[76, 77, 79, 76], [67, 69, 71]]),
        ("", '[!trill!G"^x"d]3 |', [[74], [67]]),
        ("", "+Gd+ |", [[74], [67]]),
    ],
)
def test_pitches(header, body, expected):
    assert pitches(tune(body, header)) == expected


def test_a_transposing_voice_sounds_in_its_own_key():
    score = tune('"D"D F ^G |', "V:1 transpose=-2", "D")
    assert (str(score.key), [note[2:4] for note in score.notes]) == ("C major", [(60, 0), (64, 0), (66, 1)])
    assert str(score.chords[0]) == "C"


@pytest.mark.parametrize(
    ("header", "body"), [("U:J=+fermata+", "G A JB |"), ("", "G A B H|"), ("", "G A [!fermata!B] |]")]
)
def test_fermatas(header, body):
    assert [note.fermata for note in tune(body, header).notes] == [False, False, True]


def test_voices_are_joined_by_time_and_the_bar_is_named():
    score = tune("V:1\nc d e | f g a g f e | d3 |]\nV:2\n[Q:1/4 1/8=40] C3 | D3 | E3 | F3 |]")
    assert [note.start for note in score.voices[1]] == [0, 3, 6, 9] and score.voices[0][-1].start == 9
    assert (len(score.metres), score.tempos[0][0]) == (1, 60)
    assert score.remarks[0].startswith("Voice 1 is barred differently from bar 2 on")


def test_a_bar_that_does_not_add_up_is_named():
    assert tune("G | A B c | d2 | e3 | f4 | g2 |]").remarks == (
        "Bar 2 lasts 2 quarter notes, but 3/4 has 3.",
        "Bar 4 lasts 4 quarter notes, but 3/4 has 3.",
    )


def test_a_file_header_holds_for_its_tunes():
    score = formats.read(b"My tunes, 1901\nM:6/8\nL:1/4\n\nX:7\nK:Amix\nA c g |]\n", "a.abc")
    assert (str(score.metres[0]), str(score.key), bare(score)) == (
        "6/8",
        "A mixolydian",
        [[(0, 1, 69), (1, 1, 73), (2, 1, 79)]],
    )


def test_whatever_is_left_out_is_listed():
    assert tune('{g}A TB "^slowly"c | F3 ? |]\nw:a b c d e\n\nHeard in Cork').remarks == (
        "1 grace note was left out.",
        "1 ornament was left out.",
        "1 annotation was left out.",
        "1 surplus syllable was left out.",
        "What follows the tune, from line 9 on, was left out.",
        "Line 6: ? means nothing in ABC, and was passed over.",
    )


def test_credits_verses_and_chord_symbols():
    score = tune(
        '"Am"A B "E7/G#"c |]\nW:2. F\\"ur dich\nW:100\\% s&uuml;\\ss\nW:\nW:3. Ende', "C:M\\'el\\`ene\nC:© 1901"
    )
    assert (score.composer, score.rights, score.stanzas) == ("Mélène", "© 1901", ("2. Für dich\n100% süß", "3. Ende"))
    assert score.chords == (ChordSymbol(0, "A", "m"), ChordSymbol(2, "E", "7", "G#"))


def test_every_sign_in_a_line_of_words():
    score = tune("G A z | B c d | e {f}f g | a b a |]\nw:1.~Far a-- way_ | now * and\\-then\nw:Two * * * | go\n+:on")
    assert sung(score.notes) == [
        (0, Syllable("1. Far")),
        (0, Syllable("Two", 2)),
        (1, Syllable("a", hyphen=True)),
        (4, Syllable("way", held=True)),
        (6, Syllable("now")),
        (6, Syllable("go", 2)),
        (7, Syllable("on", 2)),
        (8, Syllable("and-then")),
    ]


@pytest.mark.parametrize(("words", "first"), [("do re mi", 3), ("do re mi fa so la", 0)])
def test_words_go_under_their_line_or_under_all_that_have_none(words, first):
    assert sung(tune(f"G A B |\nc d e |]\nw:{words}").notes)[0] == (first, Syllable("do"))


def test_a_verse_may_sing_both_notes_of_a_tie():
    [note] = tune("G.-G2 |]\nw:Lord *\nw:All the").notes
    assert note.words == (Syllable("Lord"), Syllable("All", 2), Syllable("the", 2, delay=F(1)))


@pytest.mark.parametrize(
    ("lines", "sung_verses"),
    [(["a", "b"], {1: "a b z"}), (["a"], {1: "a a z"}), (["a", "b", "c"], {1: "a a z", 2: "b b", 3: "c c"})],
)
def test_each_pass_of_a_repeat_sings_its_own_line(lines, sung_verses):
    assert verses(tune("|: G3 :|\n" + "".join(f"w:{line}\n" for line in lines) + "A3 |]\nw:z").notes) == sung_verses


@pytest.mark.parametrize(
    ("header", "body", "names", "expected"),
    [
        ("", "V:Alto\nC3|\nV:Tenor\nE3|", ("Alto", "Tenor"), [[60], [64]]),
        ("", 'V:1 name="Viola"\nC3|\nV:2 nm=Horn\nE3|', ("Viola", "Horn"), [[60], [64]]),
        ("", "V:B\nC3|\nV:S\nE3|", ("Soprano", "Bass"), [[64], [60]]),
        ("", "V:1\nC3|\nV:2\nE3|", (), [[64], [60]]),
        ("%%score (2 1)", "V:1\nE3|\nV:2\nC3|", (), [[60], [64]]),
        ("", "V:1\nz3|\nV:2\nE3|\nV:3\nZ|", (), [[], [64], []]),
    ],
)
def test_names_and_order_of_voices(header, body, names, expected):
    score = tune(body, header)
    assert (score.names, pitches(score)) == (names, expected)


@pytest.mark.parametrize(
    ("body", "cause"),
    [("[M:64/1] C3 |", "not a time signature"), ("[M:8/1][L:1/1]" + "C8|" * 600, "16,000 quarter notes")],
    ids=["metre", "length"],
)
def test_a_tiny_file_cannot_be_a_huge_piece(body, cause):
    with pytest.raises(FugueError, match=cause):
        tune(body)
