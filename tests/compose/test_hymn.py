"""Styles, modes, words, and the harmony that a user asks for."""

import random
from fractions import Fraction

import pytest

from fugue import formats
from fugue.analysis.breaths import phrase_ends
from fugue.analysis.faults import find_faults, parallels
from fugue.compose.choir.numerals import parse_numeral
from fugue.compose.choir.options import STYLES, Pin, RefusedPinError
from fugue.compose.choir.pins import fitting_numerals, parse_pin
from fugue.compose.choir.underlay import as_text, set_words
from fugue.compose.harmonise import Kept, harmonise, harmonising_task
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.formats.typed import parse_melody
from fugue.grid import Grid
from fugue.words import sung, verses

TUNE = parse_melody("G major 4/4 G4 | G4 F#4 E4 D4 | G4 A4 B4:2 | B4 B4 C5 B4 | A4 A4 G4:2")
WORDS = "Awake my soul and greet the sun\nThy daily course is to be run\n\n2. Rejoice, rejoice, and gladly sing\nTo God"
each_style = pytest.mark.parametrize("style", STYLES)


def classes(setting, time):
    """Of the notes that sound then, the bass first."""
    return [note.pitch % 12 for line in setting.voices[::-1] for note in line if note.start <= time < note.end]


def errors(setting):
    return [fault.kind for fault in find_faults(setting, rules="chorale") if fault.severity == "error"]


def random_tune(rng):
    scale, degree, notes = ["D4", "E4", "F#4", "G4", "A4", "B4", "C#5", "D5"], rng.choice([0, 2, 4]), []
    for length in rng.choices([[1, 1], [2], [1.5, 0.5], [1, 0.5, 0.5]], k=6):
        for each in length:
            notes.append(f"{scale[degree]}:{each}")
            degree = min(max(degree + rng.choice([-2, -1, -1, 0, 1, 1, 2]), 0), 7)
    return parse_melody(f"D major 4/4 {' '.join(notes)} F#4:2 E4:2 D4:4")


@each_style
@pytest.mark.parametrize("seed", range(3))
def test_any_tune_gets_a_setting_without_errors_that_closes_on_its_tonic(style, seed):
    tune = random_tune(random.Random(seed))
    setting = harmonise(tune, Settings(seed=seed), style=style)
    assert setting.voices[0] == tune.voices[0] and not errors(setting) and not len(parallels(Grid.of(setting)))
    assert classes(setting, tune.voices[0][-1].start)[0] == 2


@each_style
def test_a_fixed_chord_is_obeyed_or_refused(style):
    rng, obeyed = random.Random(1), 0
    for _ in range(5):
        start = Fraction(rng.randrange(3, 19))
        numeral = rng.choice(fitting_numerals(harmonising_task(TUNE).given, start, TUNE.key))
        chord = parse_numeral(numeral, minor=False)
        tones = [(7 + tone) % 12 for tone in chord.tones]
        try:
            found = classes(harmonise(TUNE, Settings(polish=0.3), style=style, pins=[Pin(start, numeral)]), start)
        except RefusedPinError:
            continue
        assert found[0] == tones[chord.inversion] and set(tones[:2] + tones[3:]) <= set(found) <= set(tones)
        obeyed += 1
    assert obeyed >= 4


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["1:1 V"], "V lacks the tune's G4"),
        (["1:1 X9"], "write a chord like"),
        (["1:1 6 4"], "figures need a given bass"),
        (["9 I"], "no note there"),
        (["2:3 half cadence"], "V lacks the tune's B4"),
        (["2:1 I", "2:2 ii"], "octaves"),
    ],
)
def test_what_cannot_fit_is_named(texts, cause):
    with pytest.raises(RefusedPinError, match=cause):
        harmonise(TUNE, style="plain", pins=[parse_pin(TUNE, text) for text in texts])


@each_style
def test_a_cadence_is_made_in_the_key_asked_for(style):
    pins = [parse_pin(TUNE, "2:3 half cadence in E minor"), parse_pin(TUNE, "4:3 interrupted")]
    setting = harmonise(TUNE, style=style, pins=pins)
    assert set(classes(setting, 10)) == {11, 3, 6} and [classes(setting, at)[0] for at in (10, 17, 18)] == [11, 2, 4]


@each_style
def test_two_chords_fixed_within_a_beat_are_both_obeyed_in_either_order(style):
    tune = parse_melody("C major E4 G4 F4:1/2 E4:1/2 D4 | C4:4")
    pins = [Pin(Fraction(5, 2), "I"), Pin(Fraction(2), "ii")]
    for order in (pins, pins[::-1]):
        setting = harmonise(tune, style=style, pins=order)
        assert [classes(setting, pin.start)[0] for pin in pins] == [0, 2]


def test_a_new_pin_leaves_distant_bars_alone():
    first = harmonise(TUNE)
    second = harmonise(TUNE, pins=[Pin(Fraction(14), "ii6")], kept=Kept(first, Fraction(13), Fraction(16)))
    assert classes(second, 14)[0] == 0 and first.before(8).voices == second.before(8).voices


@each_style
def test_typed_chord_symbols_are_followed(style):
    setting = harmonise(parse_melody('C major "C"E4 E4 "A7/C#"G4 E4 | "Dm"F4 A4 "G7"G4 F4 | "Am"E4:4'), style=style)
    chords = [{0, 4, 7}, {9, 1, 4, 7}, {2, 5, 9}, {7, 11, 2, 5}, {9, 0, 4}, {9, 0, 4}]
    assert all(set(classes(setting, beat)) <= chords[beat // 2] for beat in range(12))
    assert [classes(setting, beat)[0] for beat in (2, 8)] == [1, 9]


@each_style
def test_typed_figures_are_realised(style):
    bass = parse_melody('A minor A2 "6+"B2 "6"C3 "6 5"D3 | "4"E3~ "#"E3 A2:2')
    setting = harmonise(bass, voice=3, style=style)
    chords = [{9, 0, 4}, {11, 2, 8}, {0, 4, 9}, {2, 5, 9, 11}, {4, 9, 11}, {4, 8, 11}]
    assert setting.voices[3] == bass.voices[0] and not len(parallels(Grid.of(setting)))
    assert all(chord - {4, 11} <= set(classes(setting, beat)) <= chord for beat, chord in enumerate(chords))


@each_style
def test_a_phrygian_tune_is_heard_as_one_and_closes_without_a_leading_note(style):
    setting = harmonise(parse_melody("B4 A4 G4 A4 | C5 B4 A4:2^ | G4 E4 A4 G4 | F4:2 E4:2^"), style=style)
    assert str(setting.key) == "E phrygian" and "The tune is heard in E phrygian." in setting.remarks
    assert set(classes(setting, 14)) == {4, 8, 11} and set(classes(setting, 13)) <= {2, 5, 9, 11, 0}


def test_a_tune_moves_to_the_octave_of_its_voice():
    setting = harmonise(TUNE, voice=2, style="plain")
    assert [note.pitch + 12 for note in setting.voices[2]] == [note.pitch for note in TUNE.voices[0]]
    assert "an octave lower" in setting.remarks[-1]


def test_phrases_end_at_long_notes_and_at_the_ends_of_lines():
    assert phrase_ends(TUNE, TUNE.voices[0]) == [7, 14]
    even = parse_melody(
        "M:4/4\nL:1/4\nK:C\nCDEF GAGF EFGE DDC\nw:Sing we all with joy to-day, Raise the song and bless the way."
    )
    assert phrase_ends(even, even.voices[0]) == [6, 14]


def test_pasted_words_are_divided_and_find_their_melismas():
    tune = parse_melody("F major 3/4 C4 | F4:2 G4:.5 A4:.5 | Bb4:2 A4 | G4:2 G4 | F4:3")
    line = set_words(tune, "Eternal love, abiding").voices[0]
    assert as_text(tune, line).startswith("E-ter-nal _ love,")
    assert set_words(tune, as_text(tune, line)).voices[0] == line
    with pytest.raises(FugueError, match="verse 2 has 12 syllables"):
        set_words(tune, "la\n\n" + "la " * 12)


@each_style
def test_all_voices_sing_the_words_and_the_last_verse_has_other_harmony_and_a_descant(style):
    hymn = set_words(TUNE, WORDS.replace("is to be", "to"))
    setting = harmonise(hymn, style=style, last_verse=True, descant=True)
    descant, tune, *lower = setting.voices
    assert all(sung(line) == sung(tune) for line in lower) and len(tune) == 2 * len(hymn.voices[0])
    assert verses(descant) == {1: verses(hymn.voices[0])[2]} and descant[0].start == 23
    assert [classes(setting, beat)[0] for beat in range(3, 20)] != [classes(setting, beat)[0] for beat in range(23, 40)]
    assert not len(parallels(Grid.of(setting)))


@each_style
def test_a_long_note_is_left_in_peace(shared, style):
    setting = harmonise(formats.load(shared / "cases" / "amazing-grace.abc"), style=style)
    held = max(setting.voices[0][:-1], key=lambda note: note.length)
    assert len({frozenset(classes(setting, held.start + Fraction(half, 2))) for half in range(10)}) <= 2
    assert classes(setting, setting.voices[0][-1].start)[0] == 7


@pytest.mark.parametrize("line", ["E4 F#4 G4 A4 | G4 F#4 G4:2^", "C5 G4 E4 C5 | B4 A4 G4:2^"])
def test_a_plain_line_that_turns_to_the_dominant_closes_there(line):
    tune = parse_melody(f"C major 4/4 C4 E4 G4 E4 | {line} | C4 E4 G4 A4 | G4 F4 E4 F4 | E4 D4 C4:2^")
    for seed in range(3):
        bass = harmonise(tune, Settings(seed=seed), style="plain").voices[3]
        assert {n.start: n.pitch % 12 for n in bass}[10] == 7
        assert {n.start: n.pitch % 12 for n in bass}[9] in (2, 6, 9)
        assert [note.pitch % 12 for note in bass[-2:]] == [7, 0]
