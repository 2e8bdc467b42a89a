"""The library, the limits, and files that are not what they claim."""

import io
import random
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fugue import formats
from fugue.errors import FugueError
from fugue.formats import library, limits
from fugue.score import Key
from tests.formats.music import midi_file

CHORALE = formats.load("chorale-f-major").before(8)
FILES = {suffix: formats.encode(CHORALE, suffix) for suffix in (".mid", ".musicxml", ".mxl", ".txt")}
FILES[".krn"] = (
    b"**kern\t**kern\n*M3/4\t*M3/4\n4C\t8e\n.\t8f#\n=1\t=1\n*\t*^\n2.G\t[2.g\t2.b\n*\t*v\t*v\n=:|!\t=:|!\n*-\t*-\n"
)


def zipped(name, data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return file.getvalue()


def test_contrapunctus_14_is_the_default():
    score = formats.load(library.names()[0])
    assert (len(list(score.notes)), len(score.bars), score.key, score.tempos[0][0]) == (2620, 239, Key(-1, True), 121)


def test_the_library_has_many_metres_and_chorales_with_fermatas():
    pieces = {name: formats.load(name) for name in library.names()}
    assert len({piece.metres[0] for piece in pieces.values()}) >= 6
    assert all(piece.voices[0][-1].fermata for name, piece in pieces.items() if name.startswith("chorale"))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.mid", b"", "empty"),
        ("a.mid", FILES[".mid"][:-9], "cut off"),
        ("a.xml", FILES[".musicxml"][:900], "cut off"),
        ("a.mxl", FILES[".mxl"][:400], "cut off"),
        ("a.krn", FILES[".krn"][:-7], "cut off"),
        ("a.mid", FILES[".musicxml"], "says MIDI, but the file holds MusicXML"),
        ("a.xml", FILES[".mid"], "says MusicXML, but the file holds MIDI"),
        ("a.mid", b"ID3 a recording", "not a MIDI file"),
        ("a.xml", b"<html></html>", "not a MusicXML score"),
        ("a.mxl", zipped("letter.doc", b"hello"), "holds no MusicXML"),
        ("a.pdf", b"%PDF", "cannot read .pdf"),
        ("a.mid", b"MThd" + bytes(limits.MAX_BYTES), "5 MB"),
        ("a.mxl", zipped("a.xml", bytes(limits.MAX_UNPACKED_BYTES + 1)), "unpacks to more"),
        ("a.mid", midi_file([(tick, 1, 60) for tick in range(50_001)]), "50,000 notes"),
        ("a.mid", midi_file([(0, 480, 60), (2**27, 480, 60)]), "2,000 bars"),
        ("a.krn", b"**kern\n" + b"1c\n=\n" * 2001 + b"*-", "2,000 bars"),
        ("a.mid", midi_file([(tick, 999, 20 + tick % 80) for tick in range(0, 900, 5)], ticks=20), "at once"),
        ("a.txt", b"60\n" * 32_001, "2,000 bars"),
        ("a.xml", FILES[".musicxml"].replace(b"</barline>", b'<repeat times="9999"/></barline>'), "16 passes"),
        ("a.xml", b'<!DOCTYPE a [<!ENTITY b "c">]><score-partwise/>', "entities"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(name, data, cause):
    with pytest.raises(FugueError, match=f"^{name}: .*{cause}"):
        formats.read(data, name)


@settings(max_examples=200)
@given(st.sampled_from(list(FILES)), st.integers(0, 9999))
def test_a_damaged_file_is_refused_or_gives_music_that_can_be_written(suffix, seed):
    dice = random.Random(seed)
    data = bytearray(FILES[suffix])
    for _ in range(dice.randint(1, 3)):
        data[dice.randrange(len(data))] = dice.choice([dice.randrange(256), *b"0019-."])
    with suppress(FugueError):
        score = formats.read(bytes(data), f"a{suffix}")
        assert all(note.start >= 0 and note.length > 0 for note in score.notes)
        assert formats.encode(score, ".musicxml") and formats.encode(score, ".mid")


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.mid").write_bytes(b"old")
    with pytest.raises(FugueError, match="no bars 5 to 99"):
        formats.save(CHORALE, path, bars=(5, 99))
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
