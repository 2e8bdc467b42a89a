"""Words, credits, chord symbols, figures and modes, through every format."""

import re
from dataclasses import replace
from fractions import Fraction as F
from io import BytesIO
from xml.etree.ElementTree import fromstring

import mido
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fugue import formats
from fugue.formats.corrections import correct
from fugue.formats.engraving import engrave
from fugue.formats.excerpt import excerpt
from fugue.score import ChordSymbol, Figures, Key, Score, Syllable
from fugue.words import sung, verses, with_words
from tests.formats.music import line, scores

WORDS = [
    (F(0), Syllable("Grü", hyphen=True)),
    (F(0), Syllable("<b>夜&", 2)),
    (F(1), Syllable("ße,-", held=True)),
    (F(5), Syllable("late", 2)),
]
SONG = Score(
    (tuple(with_words(line((1, 62), (1, 65), (2, 71), (4, 62)), WORDS)), (), line((4, 50), (4, 45))),
    Key.parse("D dorian"),
    title="Pieśń <1>",
    names=("Tenör", "", "Viola & co"),
    composer="Anon\narr. <me>",
    lyricist="A poet",
    rights="© 1901",
    stanzas=("3. One line\nand <another>", "4. The end"),
    chords=(ChordSymbol(F(0), "D", "m"), ChordSymbol(F(5, 2), "Bb", "7#9", "F#"), ChordSymbol(F(4), "")),
    figures=(Figures(F(0), ("#6", "4")), Figures(F(2), ("_", "n")), Figures(F(5), ("6+",))),
)


def spelled(score):
    return score.with_voices([note._replace(alter=None) for note in voice] for voice in score.voices)


@pytest.mark.parametrize(
    ("suffix", "layout"), [(".mid", "open"), (".musicxml", "open"), (".musicxml", "keyboard"), (".mxl", "organ")]
)
def test_the_product_reads_all_that_it_writes(suffix, layout):
    assert spelled(formats.read(formats.encode(SONG, suffix, layout=layout), f"other{suffix}")) == SONG


def test_pretty_midi_goes_out_and_comes_in():
    midi = formats.to_pretty_midi(SONG)
    assert [(lyric.text, lyric.time) for lyric in midi.lyrics] == [("Grü-", 0), ("ße,- ", pytest.approx(0.6))]
    assert formats.load(midi) == SONG


@given(scores(), st.data(), st.sampled_from([".mid", ".musicxml"]))
def test_any_words_survive(score, data, suffix):
    syllables = st.builds(
        Syllable,
        st.text("aé<&-_/'1", min_size=1, max_size=4),
        st.integers(1, 3),
        st.booleans(),
        st.just(False),
        st.just(F(0)),
    )
    timed = [[(note.start, data.draw(syllables)) for note in voice[:4]] for voice in score.voices]
    score = score.with_voices(map(with_words, score.voices, timed))
    again = formats.read(formats.encode(score, suffix), f"a{suffix}")
    assert list(map(sung, again.voices)) == list(map(sung, score.voices))


def test_corrections_and_excerpts_take_everything_along():
    moved = correct(SONG, upbeat="1", semitones=-2)
    assert (str(moved.key), [str(chord) for chord in moved.chords]) == ("C dorian", ["Cm", "Ab7#9/E", "N.C."])
    assert moved.figures[:2] == (Figures(3, ("#6", "4")), Figures(5, ("_", "b")))
    part = excerpt(SONG, (2, 2))
    assert (sung(part.notes), part.chords, part.figures) == (
        [(1, Syllable("late", 2))],
        (ChordSymbol(0, ""),),
        (Figures(1, ("6+",)),),
    )


def test_everything_is_engraved_as_text():
    [page] = engrave(SONG, paper="A4")
    shown = "|".join(fromstring(page).itertext())
    for text in ("Pieśń <1>", "arr. <me>", "A poet", "© 1901", "<b>夜&", "late", "and <another>", "Viola & co", "♭"):
        assert text in shown
    assert not re.search("[\ue000-\uf8ff]", shown)
    first = next(each for each in fromstring(page).iter() if each.get("id") == "n0-0-0")
    assert "Grü" in "".join(first.itertext())
    assert ["The end" in "".join(engrave(SONG, bars=bars)) for bars in ((1, 1), (2, 2))] == [False, True]


def test_many_verses_below_go_on_to_further_pages():
    pages = engrave(replace(SONG, stanzas=tuple(f"{n}. Verse\nof\nfour\nlines" for n in range(60))), paper="A4")
    assert len(pages) > 1 and "".join(pages).count(". Verse") == 60


def test_kern_has_words_names_credits_figures_and_chords():
    rows = [
        "!!!COM: H&auml;ndel",
        "!!!YEC: Free",
        "**kern\t**fb\t**kern\t**text\t**text\t**mxhm",
        '*Ibass\t*\t*I"Cantus\t*\t*\t*',
        "*e:phr\t*\t*e:phr\t*\t*\t*",
        "2C\t6- 4\t2e\tA-\tTwo\tB- minor-seventh",
        "2D\t#\t2f\t-men\t.\t.",
        "*-\t*-\t*-\t*-\t*-\t*-",
    ]
    score = formats.read("\n".join(rows).encode(), "a.krn")
    assert (score.composer, score.rights, score.names, str(score.key)) == (
        "Händel",
        "Free",
        ("Cantus", "Bass"),
        "E phrygian",
    )
    assert (verses(score.voices[0]), str(score.chords[0])) == ({1: "Amen", 2: "Two"}, "Bbm7")
    assert score.figures == (Figures(0, ("b6", "4")), Figures(2, ("#",)))


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("lyrics", ["Schö-", "ne", "Welt"]),
        ("lyrics", ["Schö", "ne ", "Welt\r"]),
        ("lyrics", ["Schö- ", "ne ", "Welt "]),
        ("text", ["/Schö", "ne", " Welt"]),
    ],
)
def test_midi_words_in_every_convention(kind, texts):
    file, meta = mido.MidiFile(), mido.MetaMessage
    file.add_track("Frühling").extend([meta("copyright", text="© Me"), meta("text", text="@KMIDI KARAOKE FILE")])
    file.add_track().extend(meta(kind, text=text, time=480 * bool(at)) for at, text in enumerate(texts))
    for pitch, length, count in (72, 1440, 1), (60, 480, 3):
        pair = [mido.Message("note_on", note=pitch), mido.Message("note_off", note=pitch, time=length)]
        file.add_track().extend(pair * count)
    file.save(file=(data := BytesIO()))
    score = formats.read(data.getvalue(), "a.mid")
    assert (score.title, score.rights, [verses(voice) for voice in score.voices]) == (
        "Frühling",
        "© Me",
        [{}, {1: "Schöne Welt"}],
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".abc", "X:1\nT:{}\nK:C\nC4|]"),
        (".krn", "!!!OTL: {}\n**kern\n1c\n*-"),
        (".xml", formats.encode(Score((line((4, 60)),), title="{}"), ".xml").decode()),
    ],
    ids=["abc", "kern", "musicxml"],
)
def test_a_title_is_whole_in_any_encoding(suffix, text, encoding):
    title = "Bourrée à Småland – O’Neill’s Gruß"
    assert formats.read(text.format(title).encode(encoding), f"a{suffix}").title == title
