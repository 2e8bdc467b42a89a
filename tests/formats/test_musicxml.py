import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fugue import formats
from fugue.formats.edition import LAYOUTS
from fugue.score import Key, Metre, Note, Score, Syllable, Tempo
from tests.formats.music import bare, line, pitches, scores

C_MAJOR = Key()
VALUES = {"breve": 8, "whole": 4, "half": 2, "quarter": 1, "eighth": Fraction(1, 2)}


def note(step, duration=4, more=""):
    return f"<note><pitch><step>{step}</step><octave>4</octave></pitch><duration>{duration}</duration>{more}</note>"


def read(*measures, attributes="<divisions>1</divisions>", **options):
    bars = "".join(f"<measure><attributes>{attributes}</attributes>{each}</measure>" for each in measures)
    return formats.read(f"<score-partwise><part>{bars}</part></score-partwise>".encode(), "piece.xml", **options)


def written(*notes, metre=(4, 4), key=C_MAJOR):
    root = fromstring(formats.encode(Score((line(*notes),), key, (Metre(*metre),)), ".musicxml"))
    return list(root.iter("note"))


@given(scores(), st.sampled_from(list(LAYOUTS)))
def test_any_score_survives_in_any_layout(score, layout):
    again = formats.read(formats.encode(score, ".musicxml", layout=layout), "piece.musicxml")
    assert (bare(again), again.pickup, again.key) == (bare(score), score.pickup, score.key)
    assert again.bars == score.bars


@given(scores())
def test_every_written_value_is_as_long_as_it_looks(score):
    root = fromstring(formats.encode(score, ".musicxml"))
    for each in root.iterfind(".//note[type]"):
        kind = each.findtext("type")
        value = VALUES.get(kind) or Fraction(4, int(kind[:-2]))
        ratio = Fraction(int(each.findtext(".//normal-notes", "1")), int(each.findtext(".//actual-notes", "1")))
        looks = value * ratio * (Fraction(3, 2) if each.find("dot") is not None else 1)
        assert looks == Fraction(int(each.findtext("duration")), int(root.findtext(".//divisions")))
    brackets = Counter(each.get("type") for each in root.iter("tuplet"))
    assert brackets["start"] == brackets["stop"]


def test_title_tempos_fermatas_spelling_and_new_notes_survive_compressed():
    notes = (Note(Fraction(0), Fraction(6), 61, -1, fermata=True), Note(Fraction(6), Fraction(2), 61, 1, new=True))
    score = Score((notes,), tempos=(Tempo(90), Tempo(45.5, Fraction(5))), title='<b>Fuge & "Choral"</b> ß')
    assert formats.read(formats.encode(score, ".mxl"), "piece.mxl") == score


@pytest.mark.parametrize(
    ("metre", "lengths", "values"),
    [
        ((4, 4), (1, 2, 1), "quarter half quarter"),
        ((4, 4), ("3/2", 1, "3/2"), "quarter. eighth eighth quarter."),
        ((4, 4), ("5/2", "3/2"), "half eighth quarter."),
        ((3, 4), (1, 2), "quarter half"),
        ((6, 8), (2, 1), "quarter. eighth quarter"),
        ((4, 4), ("4/3", "4/3", "4/3"), "half half half"),
    ],
)
def test_values_show_the_beat(metre, lengths, values):
    notes = written(*((length, 60) for length in lengths), metre=metre)
    assert " ".join(each.findtext("type") + "." * len(each.findall("dot")) for each in notes) == values


def test_beams_follow_the_metre():
    def beams(metre):
        return "".join(each.findtext("beam", "-")[0] for each in written(*[("1/2", 60)] * 6, metre=metre))

    assert (beams((6, 8)), beams((3, 4))) == ("bcebce", "bebebe")


def test_accidentals_last_for_a_bar():
    notes = written(*((1, pitch) for pitch in (73, 73, 74, 72, 70, 73, 74, 71)), key=Key(-1, True))
    assert [each.findtext("accidental") for each in notes] == [
        "sharp",
        None,
        None,
        "natural",
        None,
        "sharp",
        None,
        "natural",
    ]


def test_music21_reads_what_we_write(tmp_path):
    music21 = pytest.importorskip("music21")
    score = formats.load("chorale-g-major")
    score = score.with_voices(
        [*score.voices[:3], line(*[("1/3", 48), ("2/3", 50), ("7/2", 43), ("1/2", 45)] * 3, start=3)]
    )
    formats.save(score, tmp_path / "piece.musicxml")
    parts = music21.converter.parse(tmp_path / "piece.musicxml", forceSource=True).stripTies().parts
    assert [
        [(Fraction(n.offset) + 3, n.quarterLength, n.pitch.midi) for n in p.flatten().notes] for p in parts
    ] == bare(score)


def test_musescore_plays_what_we_write(tmp_path, monkeypatch):
    if not (program := shutil.which("mscore3")):
        pytest.skip("needs MuseScore 3")
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    monkeypatch.setenv("HOME", str(tmp_path))
    score = replace(formats.load("fugue-f-major"), title="Fugue")
    formats.save(score, tmp_path / "ours.mxl", layout="keyboard")
    subprocess.run([program, "-o", "theirs.musicxml", "ours.mxl"], cwd=tmp_path, check=True, capture_output=True)
    assert bare(formats.load(tmp_path / "theirs.musicxml")) == bare(score)


OPEN, CLOSE = ('<barline><repeat direction="forward"/></barline>', '<barline><repeat direction="backward"/></barline>')


def ending(numbers, music):
    return (
        f'<barline><ending number="{numbers}" type="start"/></barline>{music}<barline><ending type="stop"/></barline>'
    )


@pytest.mark.parametrize(
    ("measures", "played"),
    [
        ([note("C"), note("D") + CLOSE, note("E") + CLOSE], "CDCDEE"),
        (
            [note("C"), OPEN + note("D"), ending("1, 2", note("E") + CLOSE), ending("3", note("F")), note("G")],
            "CDEDEDFG",
        ),
        ([note("C") + CLOSE + '<sound fine="yes"/>', note("D") + '<sound dacapo="yes"/>'], "CCDC"),
        (
            [
                note("C"),
                '<sound segno="a"/>' + note("D") + '<sound tocoda="b"/>',
                note("E") + '<sound dalsegno="a"/>',
                '<sound coda="b"/>' + note("F"),
            ],
            "CDEDF",
        ),
        ([note("C"), ending("2", note("D")), note("E")], "CDE"),
    ],
)
def test_repeats_are_played_out_where_they_can_be(measures, played):
    assert "".join("C D EF G"[pitch - 60] for pitch in pitches(read(*measures))[0]) == played


def test_triplets_that_a_program_rounded_are_exact_again():
    score = read(
        note("C", 85) + note("D", 85) + note("E", 86) + note("F", 768), attributes="<divisions>256</divisions>"
    )
    assert [each.length for each in score.notes] == [Fraction(1, 3)] * 3 + [3]


def test_what_is_left_out_is_said():
    score = read(note("D", more="<grace/>") + note("C"), "<note><unpitched/><duration>4</duration></note>")
    assert {"1 grace note was left out.", "1 drum note was left out."} <= set(score.remarks)


def test_a_transposing_instrument_is_spelled_as_it_sounds():
    horn = "<divisions>1</divisions><transpose><diatonic>-4</diatonic><chromatic>-7</chromatic></transpose>"
    assert read(note("F"), attributes=horn).voices[0][0][2:4] == (58, -1)


def on(staff, voice):
    return f"<voice>{voice}</voice><staff>{staff}</staff>"


@pytest.mark.parametrize(
    ("setting", "lower", "expected"),
    [
        (
            '<clef number="1"><sign>G</sign></clef><clef number="2"><sign>TAB</sign></clef>',
            note("G", 4, on(2, 5)),
            [[67]],
        ),
        ('<clef number="2"><sign>percussion</sign></clef>', note("E", 4, on(2, 5)), [[67]]),
        ('<transpose number="2"><chromatic>-2</chromatic></transpose>', note("E", 4, on(2, 5)), [[67], [62]]),
        ("", f"<note><rest/><duration>4</duration>{on(2, 5)}</note>", [[67], []]),
    ],
    ids=["tablature", "drums", "transposing", "silent"],
)
def test_what_is_said_of_a_staff_holds_for_that_staff(setting, lower, expected):
    bar = note("G", 4, on(1, 1)) + "<backup><duration>4</duration></backup>" + lower
    assert pitches(read(bar, attributes=f"<divisions>1</divisions>{setting}")) == expected


def words(text):
    return f"<direction><direction-type><words>{text}</words></direction-type></direction>"


CLOSE = '<barline><repeat direction="backward" {}/></barline>'


@pytest.mark.parametrize(
    ("bars", "played"),
    [
        (["{}" + CLOSE.format('after-jump="yes"'), "{}" + words("Fine"), '{}<sound dacapo="yes"/>'], "CCDECCD"),
        (["{}" + CLOSE.format(""), '{}<sound fine="yes"/>', "{}" + words("D.C. al Fine")], "CCDECD"),
        (["{}", '<sound forward-repeat="yes"/>{}', "{}" + CLOSE.format("")], "CDEDE"),
        (['{}<barline segno="a"/>', "{}", '{}<sound dalsegno="a"/>'], "CDEDE"),
        (["{}", '<barline location="left"><segno/></barline>{}', "{}" + words("D.S.")], "CDEDE"),
    ],
)
def test_jumps_however_they_are_written(bars, played):
    score = read(*(bar.format(note(step)) for bar, step in zip(bars, "CDE", strict=True)))
    assert "".join("C_D_E"[pitch - 60] for pitch in pitches(score)[0]) == played


def test_late_divisions_a_fermata_on_the_barline_and_a_mode():
    late = "<attributes><divisions>6</divisions><key><fifths>0</fifths><mode>lydian</mode></key></attributes>"
    score = read(note("F", 24) + late + "<barline><fermata/></barline>", note("G", 24), attributes="")
    assert ([(each.length, each.fermata) for each in score.notes], str(score.key)) == (
        [(4, True), (4, False)],
        "F lydian",
    )


def test_a_singer_keeps_her_line_and_name_over_a_piano():
    lyric = '<lyric number="part1verse2"><syllabic>single</syllabic><text>the</text><elision/><text>end</text></lyric>'
    parts = {"Mezzo": note("D", 4, lyric), "Piano": note("C") + note("G", 4, "<chord/>")}
    text = (
        "<score-partwise><credit><credit-type>title</credit-type><credit-words>Lied</credit-words></credit><part-list>"
    )
    text += "".join(f'<score-part id="{name}"><part-name>{name}</part-name></score-part>' for name in parts)
    text += "</part-list>" + "".join(
        f'<part id="{name}"><measure>{bar}</measure></part>' for name, bar in parts.items()
    )
    score = formats.read(f"{text}</score-partwise>".encode(), "a.xml")
    assert (score.title, score.names[:2], pitches(score)) == ("Lied", ("Mezzo", "Piano 1"), [[62], [67], [60]])
    assert score.voices[0][0].words == (Syllable("the end", 2),)


def test_what_was_added_to_a_piece_at_the_limits_can_be_read():
    score = Score((line((4, 5), (4 * 2000, None), (4, 60)),))
    for suffix in ".mid", ".musicxml":
        assert bare(formats.read(formats.encode(score, suffix), f"a{suffix}")) == bare(score)
