"""`fugue convert` and `fugue analyse`."""

import json
from argparse import Namespace, _SubParsersAction
from fractions import Fraction
from typing import Any

from fugue import formats
from fugue.cli import _pieces
from fugue.formats.summary import metres, summary
from fugue.score import Score
from fugue.storage import check_outputs


def add_commands(commands: _SubParsersAction) -> None:
    about = "write a piece as MIDI, MusicXML, a table, a sound file or a printable edition"
    convert = commands.add_parser("convert", help=about, description=f"W{about[1:]}")
    _pieces.add_piece(convert)
    _pieces.add_output(convert)
    convert.add_argument("--bars", type=_pieces.bar_range, metavar="A-B", help="only these bars")
    convert.set_defaults(run=_convert)

    about = "show a piece's voices, key, metre, bars, cadences and subject entries"
    analyse = commands.add_parser("analyse", help=about, description=about.capitalize())
    _pieces.add_piece(analyse)
    analyse.add_argument("--json", action="store_true", help="print JSON, with the chords and the notes outside them")
    analyse.set_defaults(run=_analyse)


def _convert(options: Namespace) -> None:
    check_outputs([options.output], [options.piece])
    formats.check_suffix(options.output.suffix)
    _pieces.save(options, _pieces.load(options, options.piece), options.output, options.bars)


def _analyse(options: Namespace) -> None:
    from fugue.analysis.annotations import annotate
    from fugue.analysis.subjects import find_subjects
    from fugue.formats.notation import PLAYED_OUT

    score = _pieces.load(options, options.piece)
    options.remarks.clear()  # They are part of the analysis.
    written = formats.load(options.piece, repeats=False) if PLAYED_OUT in score.remarks else score
    notes, entries = sum(map(len, written.voices)), find_subjects(score).entries
    harmony = annotate(score)
    if options.json:
        found = {"entries": [_entry(score, entry) for entry in entries]} | _harmony(score, harmony)
        print(json.dumps(_facts(score, notes) | found, indent=2))
        return
    print(score.title, f"{summary(score)} · {notes} notes", *score.remarks, sep="\n")
    print("\n  Bar  Beat  Voice  Subject" if entries else "\nNo fugue subject was found.")
    for entry in entries:
        print(f"{_columns(score, entry.onset)}{entry.voice + 1:7}  {entry.subject}, {entry.description}")
    print("\n  Bar  Beat  Cadence" if harmony.cadences else "\nNo cadence was found.")
    for cadence in harmony.cadences:
        print(f"{_columns(score, cadence.onset)}  {cadence.kind}, in {cadence.key}")


def _place(score: Score, onset: Fraction) -> dict[str, Any]:
    bar = score.bar_at(onset)
    return {"onset": float(onset), "bar": bar.number, "beat": round(float(1 + (onset - bar.start) / bar.metre.beat), 3)}


def _columns(score: Score, onset: Fraction) -> str:
    return "{bar:5}{beat:6.3g}".format(**_place(score, onset))


def _harmony(score: Score, harmony: Any) -> dict[str, list[dict[str, Any]]]:
    def row(label: Any, **fields: Any) -> dict[str, Any]:
        return _place(score, label.onset) | fields

    chords, cadences, notes = harmony
    return {
        "chords": [row(c, key=str(c.key), numeral=c.numeral, figures=c.figures, symbol=str(c.symbol)) for c in chords],
        "cadences": [row(cadence, kind=cadence.kind, key=str(cadence.key)) for cadence in cadences],
        "non_chord_notes": [row(note, voice=note.voice + 1, kind=note.kind) for note in notes],
    }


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
