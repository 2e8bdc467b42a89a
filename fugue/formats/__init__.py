"""Music in and out of files. Each format's module is imported only when it is needed."""

from __future__ import annotations

from dataclasses import replace
from importlib import import_module
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fugue.collecting import without_collection
from fugue.errors import FugueError
from fugue.formats import library, limits
from fugue.formats.edition import Edition
from fugue.formats.excerpt import check_bars, excerpt
from fugue.formats.text import one_line
from fugue.score import Score
from fugue.storage import atomic, check_outputs

if TYPE_CHECKING:
    from pretty_midi import PrettyMIDI

    from fugue.sound.playing import Playing

READERS = {
    **dict.fromkeys((".mid", ".midi", ".kar"), "midi"),
    **dict.fromkeys((".musicxml", ".xml", ".mxl"), "musicxml"),
    **dict.fromkeys((".krn", ".kern"), "kern"),
    **dict.fromkeys((".txt", ".tsv", ".csv"), "table"),
    ".abc": "typed",
}
WRITERS = {
    **dict.fromkeys((".mid", ".midi"), "midi.writer:write"),
    **dict.fromkeys((".musicxml", ".xml"), "musicxml:write"),
    ".mxl": "musicxml:write_compressed",
    **dict.fromkeys((".txt", ".tsv"), "table:write"),
    ".csv": "table:write_csv",
    ".wav": "audio:write_wav",
    ".ogg": "audio:write_ogg",
    ".mp3": "audio:write_mp3",
    ".html": "printing:write_html",
    ".pdf": "printing:write_pdf",
}
SIGNATURES = {b"MThd": "midi", b"PK\3\4": "musicxml", b"<?xml": "musicxml", b"!!!": "kern", b"**kern": "kern"}
OWN_MARKS, OWN_MARK_WITHIN = (b"<software>Fugue Studio<", b"@Ipiece {"), 2**16
FORMAT_NAMES = {"midi": "MIDI", "musicxml": "MusicXML", "kern": "**kern", "table": "a table of pitches", "typed": "ABC"}


def load(source: str | Path | PrettyMIDI, *, repeats: bool = True) -> Score:
    """Read a file, a built-in piece by its name, or a `PrettyMIDI`. Without `repeats`, each written bar comes once."""
    if not isinstance(source, str | PathLike):
        source.write(written := BytesIO())
        return read(written.getvalue(), "Untitled.mid")
    path = Path(source)
    if isinstance(source, str) and not path.suffix and source in library.names():
        return library.piece(source)
    if not path.exists():
        raise FugueError(
            f"there is no file {source}" + ("" if path.suffix else f"; built in: {', '.join(library.names())}")
        )
    if path.is_dir():
        raise FugueError(f"{source} is a folder, not a file")
    with path.open("rb") as file:
        return read(file.read(limits.MAX_UNPACKED_BYTES + 1), path.name, repeats=repeats)


def read(data: bytes, name: str, *, repeats: bool = True) -> Score:
    """The suffix of `name` says which format `data` is in; its stem is the title, if the music has none."""
    path = Path(name)
    try:
        with without_collection():
            kind = _format(data, path.suffix.lower())
            score = import_module(f"{__name__}.{kind}" + ".reader" * (kind == "midi")).read(data, repeats)
    except FugueError as error:
        raise FugueError(f"{name}: {error}") from error
    return score if score.title else replace(score, title=one_line(path.stem)[: limits.MAX_TITLE])


@without_collection()
def encode(
    score: Score,
    suffix: str,
    *,
    bars: tuple[int, int] | None = None,
    sound: str | Playing | None = None,
    **look: Any,
) -> bytes:
    """The contents of a file with this suffix. `look` has the fields of `Edition`, such as `layout` or `plain`.

    Options that mean nothing to its format are ignored.
    """
    module, function = WRITERS[check_suffix(suffix)].split(":")
    write, edition = getattr(import_module(f"{__name__}.{module}"), function), Edition(**look)
    if module in ("musicxml", "printing"):
        return write(score, bars and check_bars(score, bars), edition)
    if module == "audio":
        return write(score, bars and check_bars(score, bars), sound, edition.voice(score))
    if (alone := edition.voice(score)) is not None:
        score = replace(score, voices=tuple(notes * (voice == alone) for voice, notes in enumerate(score.voices)))
    score = edition.credited(excerpt(score, bars) if bars else score)
    return write(score) if module == "table" else write(score, sound)


def save(score: Score, path: str | Path, **options: Any) -> None:
    """Write the format that the suffix names, with `encode`'s options. A failure leaves an earlier file as it was."""
    check_outputs([Path(path)])
    data = encode(score, Path(path).suffix, **options)
    with atomic(Path(path)) as scratch:
        scratch.write_bytes(data)


def to_pretty_midi(score: Score, sound: str | None = None) -> PrettyMIDI:
    """For other Python code. `load` takes it back."""
    from pretty_midi import PrettyMIDI

    return PrettyMIDI(BytesIO(encode(score, ".mid", sound=sound)), charset="utf-8")


def losses(score: Score, suffix: str) -> list[str]:
    """What a file of this kind cannot hold, in words for the user."""
    if not WRITERS[check_suffix(suffix)].startswith("table"):
        return []
    return import_module(f"{__name__}.table").losses(score)


def check_suffix(suffix: str) -> str:
    """Refuse an output format before any time is spent on the music."""
    dotted = "." + suffix.lower().lstrip(".")
    if dotted not in WRITERS:
        raise FugueError(f"cannot write {suffix or 'a file without a suffix'}; use one of {', '.join(WRITERS)}")
    return dotted


def _format(data: bytes, suffix: str) -> str:
    is_ours = len(data) > limits.MAX_BYTES and any(mark in data[:OWN_MARK_WITHIN] for mark in OWN_MARKS)
    limits.check_size(len(data), limits.MAX_UNPACKED_BYTES if is_ours else limits.MAX_BYTES)
    if not data or data.isspace():
        raise FugueError("the file is empty")
    named = READERS.get(suffix)
    found = next((kind for signature, kind in SIGNATURES.items() if data.startswith(signature)), None)
    if not named:
        raise FugueError(f"cannot read {suffix or 'a file without a suffix'}; use one of {', '.join(READERS)}")
    if found == "kern" and suffix == ".txt":  # As browsers save it.
        return found
    if found and found != named:
        held = "a zip archive" if data.startswith(b"PK") else FORMAT_NAMES[found]
        raise FugueError(f"the name says {FORMAT_NAMES[named]}, but the file holds {held}; correct its suffix")
    if named == "midi" and not found:
        raise FugueError("the name says MIDI, but the file is not a MIDI file")
    return named
