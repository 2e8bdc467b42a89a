"""`fugue harmonise` and `fugue rewrite`."""

from __future__ import annotations

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from dataclasses import replace
from os.path import isfile
from pathlib import Path
from typing import TYPE_CHECKING

from fugue.cli import _pieces
from fugue.cli._generating import add_options, check_takes, write_takes
from fugue.compose.choir.options import STYLES
from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.text import decode
from fugue.score import Score

if TYPE_CHECKING:
    from fugue.compose.canvas import Progress
    from fugue.compose.settings import Settings

VOICES = ("soprano", "alto", "tenor", "bass")


def add_commands(commands: _SubParsersAction) -> None:
    harmonise = commands.add_parser("harmonise", aliases=["harmonize"], help="write the other voices around a melody")
    harmonise.add_argument("tune", metavar="MELODY", help='a file, a built-in name, or notes such as "G4 A4 B4:2"')
    _pieces.add_corrections(harmonise)
    harmonise.add_argument("--voice", choices=VOICES, default="soprano", help="the voice that has the melody")
    harmonise.add_argument("--best", action="store_true", help="the best guess at Bach's own setting")
    _add_hymn_options(harmonise)
    add_options(harmonise, "bach, prop-recurrent, prop-prewired, prop-both (these three write a bass only)")
    networks = harmonise.add_argument_group("Bach-Prop")
    networks.add_argument("--weighted", action="store_true", help="choose at random, by activation to the --power")
    networks.add_argument("--context", action="store_true", help="see more of the soprano, and two past bass notes")
    networks.add_argument("--lengths", action="store_true", help="see the lengths of the soprano's notes")
    networks.add_argument("--training", choices=("paper", "all"), default="all", help="17 chorales, or all (default)")
    harmonise.set_defaults(run=_harmonise)

    rewrite = commands.add_parser("rewrite", help="write some bars and voices again")
    _pieces.add_piece(rewrite, has_voices=True)
    rewrite.add_argument(
        "--bars", required=True, type=_pieces.bar_range, metavar="A-B", help="such as 17-24, or one bar"
    )
    rewrite.add_argument("--voices", type=_voices, metavar="V,V", help="from 1 at the top (default: all)")
    add_options(rewrite)
    rewrite.set_defaults(run=_rewrite)


def _add_hymn_options(parser: ArgumentParser) -> None:
    hymn = parser.add_argument_group("harmony and words")
    hymn.add_argument("--style", choices=STYLES, default="chorale", help="Bach's chorale (default), or a plain hymn")
    text = 'such as "4:3 V6/5", "2:1 F#m/A" or "8 half cadence in D major"; may be given many times'
    hymn.add_argument("--fix", action="append", default=[], metavar='"BAR:BEAT HARMONY"', help=text)
    hymn.add_argument("--ignore-chords", action="store_true", help="leave out the melody's chord symbols and figures")
    hymn.add_argument("--words", metavar="TEXT", help="verses to set under the tune, or a text file of them")
    hymn.add_argument("--last-verse", action="store_true", help="go through the tune again, with other harmony")
    hymn.add_argument("--descant", action="store_true", help="add a fifth voice on top, the last time through")


def _harmonise(options: Namespace) -> None:
    from fugue.models.bach_prop import NETWORKS

    check_takes(options, options.tune, options.words)
    written = _pieces.read_melody(options, options.tune)
    melody = _pieces.corrected(options, written)
    if options.model in NETWORKS:
        return _add_bass(options, melody)
    if options.weighted or options.context or options.lengths or options.training != "all":
        raise FugueError(f"--weighted, --context, --lengths and --training are for --model {', '.join(NETWORKS)}")

    from fugue.compose.choir.pins import parse_pin
    from fugue.compose.choir.underlay import set_words
    from fugue.compose.harmonise import harmonise

    voice, pins = VOICES.index(options.voice), [parse_pin(melody, text) for text in options.fix]
    melody = replace(melody, chords=(), figures=()) if options.ignore_chords else melody
    melody = melody if options.words is None else set_words(melody, _text(options.words), voice)
    # A key that differs from the written one is insisted on.
    key, melody = (melody.key, replace(melody, key=written.key)) if options.key else (None, melody)

    def compose(settings: Settings, progress: Progress) -> Score:
        asked = {name: getattr(options, name) for name in ("best", "style", "descant", "last_verse")}
        setting = harmonise(melody, settings, voice=voice, key=key, pins=pins, progress=progress, **asked)
        options.remarks += [remark for remark in setting.remarks if remark not in options.remarks]
        return setting

    return write_takes(options, compose)


def _text(source: str) -> str:
    """One word with a suffix is meant as a file."""
    if not isfile(source) and not re.fullmatch(r"\S+\.\w+", source):  # noqa: PTH113  (It may be too long for a path.)
        return source
    if not isfile(source):  # noqa: PTH113
        raise FugueError(f"there is no file {source}")
    limits.check_size(Path(source).stat().st_size)
    return decode(Path(source).read_bytes())


def _add_bass(options: Namespace, melody: Score) -> None:
    from fugue.compose.bass import add_bass
    from fugue.models.bach_prop import Design, pretrained

    if options.fix or options.words or options.descant or options.last_verse or options.style != "chorale":
        raise FugueError("--style, --fix, --words, --last-verse and --descant are for the bach model")
    if options.voice != "soprano":
        raise FugueError(f"Bach-Prop writes a bass under a soprano; it cannot start from the {options.voice}")
    network = pretrained(Design(options.model, options.context, options.lengths), options.training)
    is_random = (options.weighted or options.mode == "raw" or (options.takes or 1) > 1) and not options.best

    def compose(settings: Settings, _: Progress) -> Score:
        return add_bass(melody, network, seed=settings.seed if is_random else None, power=settings.power or 1.0)

    write_takes(options, compose)


def _rewrite(options: Namespace) -> None:
    from fugue.compose.rewrite import rewrite

    check_takes(options, options.piece)
    piece = _pieces.load(options, options.piece)
    write_takes(options, lambda settings, progress: rewrite(piece, options.bars, options.voices, settings, progress))


def _voices(text: str) -> list[int]:
    if not re.fullmatch(r"[1-9](,[1-9])*", text.replace(" ", "")):
        raise ArgumentTypeError(f"write it like 2,3, counting from 1 at the top, not {text!r}")
    return sorted({int(number) - 1 for number in text.split(",")})
