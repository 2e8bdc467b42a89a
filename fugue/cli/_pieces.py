"""What every command that reads or writes a piece shares: corrections, remarks, and the look of the output."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import fields
from os.path import isfile
from pathlib import Path
from typing import Any

from fugue import formats
from fugue.cli import _playing
from fugue.errors import FugueError
from fugue.formats.edition import HARMONY, LAYOUTS, PAPERS, Edition
from fugue.score import Score


def add_piece(parser: ArgumentParser, *, has_voices: bool = False) -> None:
    about = f"a file, or one of {', '.join(formats.library.names())} (default: {formats.library.DEFAULT})"
    parser.add_argument("piece", nargs="?", default=formats.library.DEFAULT, metavar="PIECE", help=about)
    add_corrections(parser, has_voices=has_voices)


def add_corrections(parser: ArgumentParser, *, has_voices: bool = False) -> None:
    """`has_voices` says that the command has a `--voices` of its own."""
    group = parser.add_argument_group("corrections")
    group.add_argument("--key", help='the key that it is in, like "G minor" or "D dorian"')
    group.add_argument("--metre", help="bar it anew, like 3/4")
    group.add_argument("--upbeat", metavar="QUARTERS", help="how long before bar 1 the first note comes")
    names = ["--voice-count"] if has_voices else ["--voices", "--voice-count"]
    group.add_argument(*names, dest="voice_count", type=int, metavar="N", help="share the notes among so many voices")
    group.add_argument("--transpose", type=int, default=0, metavar="SEMITONES")
    group.add_argument("--no-repeats", dest="repeats", action="store_false", help="take each written bar once")
    parser.add_argument("--layout", choices=LAYOUTS, default="open", help="of any score written (default: open)")


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=", ".join(formats.WRITERS))
    add_edition(parser)
    _playing.add_options(parser)


def add_edition(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the edition")
    group.add_argument("--paper", choices=PAPERS, type=str.capitalize, default="A4")
    group.add_argument("--plain", action="store_true", help="a performing copy: black notes, and no labels on new ones")
    group.add_argument("--title", type=_edition("title"), default="")
    group.add_argument("--composer", type=_edition("composer"), default="")
    about = 'words before the metronome mark, like "Andante"; or "none" for no mark'
    group.add_argument("--tempo-mark", type=_edition("tempo_mark"), default="", metavar="WORDS", help=about)
    group.add_argument("--entries", action="store_true", help="label the entries of the subjects")
    about = f"the harmony: any of {','.join(HARMONY)}"
    group.add_argument("--show", type=_edition("show"), default=(), metavar="KINDS", help=about)
    about = 'one voice alone, by name or number; or "each" for all the parts in one .html or .pdf'
    group.add_argument("--part", type=_edition("part"), default="", metavar="VOICE", help=about)


def bar_range(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d{1,9})(?:[-–](\d{1,9}))?", text.strip())):
        raise ArgumentTypeError(f"{text!r} is not a range of bars; write it like 17-24")
    return int(found[1]), int(found[2] or found[1])


def load(options: Namespace, source: str) -> Score:
    return corrected(options, formats.load(source, repeats=options.repeats))


def read_melody(options: Namespace, source: str) -> Score:
    """Not yet corrected. Several words that name no file, and have no suffix, are typed notes."""
    from fugue.formats.typed import parse_melody

    is_typed = len(source.split()) > 1 and not isfile(source) and not re.search(r"\w\.[A-Za-z]\w+$", source)  # noqa: PTH113
    return parse_melody(source, options.repeats) if is_typed else formats.load(source, repeats=options.repeats)


def corrected(options: Namespace, score: Score) -> Score:
    """Its remarks are printed when the command has succeeded."""
    from fugue.formats.corrections import correct

    asked = {name: getattr(options, name) for name in ("key", "metre", "upbeat")}
    score = correct(score, voices=options.voice_count, semitones=options.transpose, **asked)
    options.remarks += score.remarks
    return score


def save(options: Namespace, score: Score, path: Path, bars: tuple[int, int] | None = None) -> None:
    look = {field.name: getattr(options, field.name) for field in fields(Edition)}
    formats.save(score, path, bars=bars, sound=_playing.chosen(options), **look)
    options.remarks += formats.losses(score, path.suffix)


def _edition(name: str) -> Callable[[str], Any]:
    """Reads one field, and refuses it before any work is done."""

    def read(text: Any) -> Any:
        try:
            return getattr(Edition(**{name: text}), name)
        except FugueError as error:
            raise ArgumentTypeError(error) from error

    return read
