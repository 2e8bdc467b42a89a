"""`fugue convert` and `fugue analyse`."""

import json
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from pathlib import Path
from typing import Any

from fugue import formats
from fugue.formats.staves import LAYOUTS
from fugue.formats.summary import metres, summary
from fugue.score import Score


def add_commands(commands: _SubParsersAction) -> None:
    about = "write a piece as MIDI, MusicXML, a table, a sound file or a printable edition"
    convert = commands.add_parser("convert", help=about, description=f"W{about[1:]}")
    _add_piece(convert)
    convert.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=", ".join(formats.WRITERS))
    convert.add_argument("--bars", type=bar_range, metavar="A-B", help="only these bars")
    convert.add_argument("--layout", choices=LAYOUTS, default="open", help="of the staves (default: open)")
    convert.add_argument("--paper", choices=("A4", "Letter"), type=str.capitalize, default="A4")
    convert.add_argument("--sound", help="organ (the default), harpsichord, piano, strings or flutes")
    convert.set_defaults(run=_convert)

    about = "show a piece's voices, key, metre, bars and subject entries"
    analyse = commands.add_parser("analyse", help=about, description=about.capitalize())
    _add_piece(analyse)
    analyse.add_argument("--json", action="store_true", help="print JSON")
    analyse.set_defaults(run=_analyse)


def bar_range(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d{1,9})(?:[-–](\d{1,9}))?", text.strip())):
        raise ArgumentTypeError(f"{text!r} is not a range of bars; write it like 17-24")
    return int(found[1]), int(found[2] or found[1])


def _add_piece(parser: ArgumentParser) -> None:
    built_in = ", ".join(formats.library.names())
    parser.add_argument("piece", nargs="?", default=formats.library.DEFAULT, help=f"a file, or one of {built_in}")
    group = parser.add_argument_group("corrections")
    group.add_argument("--key", help='the key that it is in, like "G minor"')
    group.add_argument("--metre", help="bar it anew, like 3/4")
    group.add_argument("--upbeat", metavar="QUARTERS", help="how long before bar 1 the first note comes")
    group.add_argument("--voices", type=int, metavar="N", help="share the notes among so many voices")
    group.add_argument("--transpose", type=int, default=0, metavar="SEMITONES")
    group.add_argument("--no-repeats", dest="repeats", action="store_false", help="take each written bar once")


def _piece(options: Namespace) -> Score:
    from fugue.formats.corrections import correct

    asked = {name: getattr(options, name) for name in ("key", "metre", "upbeat", "voices")}
    return correct(formats.load(options.piece, repeats=options.repeats), semitones=options.transpose, **asked)


def _convert(options: Namespace) -> None:
    formats.check_suffix(options.output.suffix)
    score = _piece(options)
    formats.save(
        score, options.output, **{name: getattr(options, name) for name in ("bars", "layout", "paper", "sound")}
    )
    for remark in (*score.remarks, *formats.losses(score, options.output.suffix)):
        print(remark, file=sys.stderr)


def _analyse(options: Namespace) -> None:
    from fugue.analysis.subjects import find_subjects
    from fugue.formats.notation import PLAYED_OUT

    score = _piece(options)
    written = formats.load(options.piece, repeats=False) if PLAYED_OUT in score.remarks else score
    notes, entries = sum(map(len, written.voices)), find_subjects(score).entries
    if options.json:
        print(json.dumps(_facts(score, notes) | {"entries": [_entry(score, entry) for entry in entries]}, indent=2))
        return
    print(score.title, f"{summary(score)} · {notes} notes", *score.remarks, sep="\n")
    print("\n  Bar  Beat  Voice  Subject" if entries else "\nNo fugue subject was found.")
    for entry in entries:
        bar = score.bar_at(entry.onset)
        beat = 1 + (entry.onset - bar.start) / bar.metre.beat
        print(f"{bar.number:5}{float(beat):6.3g}{entry.voice + 1:7}  {entry.subject}, {entry.description}")


def _facts(score: Score, written_notes: int) -> dict[str, Any]:
    return {
        "title": score.title,
        "voices": len(score.voices),
        "notes": written_notes,
        "notes_played": sum(map(len, score.voices)),
        "bars": score.bars[-1].number,
        "upbeat": float(score.pickup),
        "metre": str(score.metres[0]),
        "metres": metres(score),
        "key": str(score.key),
        "remarks": score.remarks,
    }


def _entry(score: Score, entry: Any) -> dict[str, Any]:
    place = {"voice": entry.voice + 1, "onset": float(entry.onset), "bar": score.bar_at(entry.onset).number}
    return {"subject": entry.subject, "form": entry.form, **place, "complete": entry.complete}
