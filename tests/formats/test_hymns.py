"""The hymns of ../shared/hymns, against abc2midi and music21."""

import re
import shutil
import subprocess
from fractions import Fraction

import pytest
import symusic

from fugue import formats
from fugue.formats.text import decode
from fugue.formats.upbeat import UPBEAT_GUESSED
from fugue.words import sung
from tests.conftest import require


@pytest.fixture(scope="module")
def hymns(shared):
    return {path: formats.load(path) for path in sorted((shared / "hymns").glob("*.abc"))}


@pytest.fixture(scope="module")
def played(hymns, tmp_path_factory):
    """abc2midi's files. It takes a dotted slur for a staccato, so it gets none."""
    require(shutil.which("abc2midi"), "needs abc2midi (Debian: abcmidi)")
    folder, files = tmp_path_factory.mktemp("hymns"), {}
    for path in hymns:
        (folder / path.name).write_bytes(re.sub(rb"\.\('?", b"", path.read_bytes()))
        files[path] = folder / f"{path.stem}.mid"
        subprocess.run(["abc2midi", folder / path.name, "-NFER", "-o", files[path]], check=True, capture_output=True)
    return files


def since_entry(score, time):
    return time - min(voice[0].start for voice in score.voices)


def test_every_note_is_abc2midis(hymns, played):
    assert len(hymns) == 30
    for path, score in hymns.items():
        tracks = [track.notes for track in symusic.Score(played[path]).tracks if track.notes]
        heard = [sorted((round(n.time / 60), round(n.end / 60), n.pitch) for n in notes) for notes in tracks]
        ours = [
            [(8 * since_entry(score, n.start), 8 * since_entry(score, n.end), n.pitch) for n in v] for v in score.voices
        ]
        assert ours == heard, path.name


def letters(syllable):
    return re.sub(r"\W", "", syllable.text)


def with_one_verse(text, verse):
    """And without ties, over which abc2midi sings both syllables at once."""
    text = re.sub(r"(?m)(?:^w:.*\n)+", lambda block: (block[0].splitlines(True) + ["w:*\n"] * 9)[verse - 1], text)
    return re.sub(r"(?m)^\[V:.*", lambda music: re.sub(r"\.?-|\.\('?", "", music[0]), text)


def test_every_syllable_is_where_abc2midi_sings_it(hymns, played, tmp_path):
    """It sings only the first verse, so each in turn is made the only one."""
    for path, score in hymns.items():
        text, words = decode(path.read_bytes()), sung(score.notes)
        for verse in range(1, max(block.count("\n") for block in re.findall(r"(?m)(?:^w:.*\n)+", text)) + 1):
            (tmp_path / "a.abc").write_text(with_one_verse(text, verse))
            subprocess.run(["abc2midi", "a.abc", "-NFER", "-o", "a.mid"], cwd=tmp_path, check=True, capture_output=True)
            heard = formats.load(tmp_path / "a.mid")
            theirs = [(since_entry(heard, time), letters(each)) for time, each in sung(heard.notes)]
            ours = [(since_entry(score, time), letters(each)) for time, each in words if each.verse == verse]
            assert ours == theirs, (path.name, verse)


def test_music21_finds_the_words_in_our_musicxml(hymns):
    from music21 import converter

    for path, score in hymns.items():
        tune = score.with_voices(score.voices[:1])
        notes = converter.parseData(formats.encode(tune, ".musicxml").decode(), format="musicxml").flatten().notes
        found = [
            (Fraction(note.offset), lyric.number, lyric.text, lyric.syllabic in ("begin", "middle"))
            for note in notes
            for lyric in note.lyrics
        ]
        assert found == [(since_entry(tune, t), each.verse, each.text, each.hyphen) for t, each in sung(tune.notes)], (
            path
        )


def test_upbeats_are_found_in_abc2midis_files(hymns, played):
    heard = {path: formats.load(file) for path, file in played.items()}
    assert sum(heard[path].pickup == score.pickup for path, score in hymns.items()) >= 0.85 * len(hymns)
    assert all((UPBEAT_GUESSED in score.remarks) == bool(score.pickup) for score in heard.values())
