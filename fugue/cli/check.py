"""`fugue check`."""

from __future__ import annotations

import json
from argparse import Namespace, _SubParsersAction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fugue import formats
from fugue.cli import _pieces
from fugue.score import Score
from fugue.storage import check_outputs

if TYPE_CHECKING:
    from fugue.analysis.faults import Fault, Rules


def add_commands(commands: _SubParsersAction) -> None:
    about = "list a piece's faults of harmony and counterpoint"
    check = commands.add_parser("check", help=about, description=about.capitalize())
    _pieces.add_piece(check)
    about = "species counterpoint, examination harmony, or what Bach allows (default: whichever suits the piece)"
    check.add_argument("--rules", choices=("strict", "chorale", "free"), help=about)
    check.add_argument("--json", action="store_true", help="print the list as JSON")
    about = "also write the piece with its errors mended, where moving a few notes can do that"
    check.add_argument("--mend", type=Path, metavar="OUT", help=about)
    check.set_defaults(run=_check)


def _check(options: Namespace) -> None:
    from fugue.analysis.faults import RULE_SETS, choose_rules, find_faults

    if options.mend:
        check_outputs([options.mend], [options.piece])
        formats.check_suffix(options.mend.suffix)
    piece = _pieces.load(options, options.piece)
    rules = options.rules or choose_rules(piece)
    faults = find_faults(piece, rules=rules)
    if options.mend:
        _mend(options, piece, rules)
    told = f"Rules: {rules} ({RULE_SETS[rules]}){'' if options.rules else ', chosen to suit the piece'}."
    if options.json:
        options.remarks += [] if options.rules else [told]
        print(json.dumps([_row(fault) | {"rules": rules} for fault in faults], indent=1))
        return
    print(told)
    for fault in faults:
        print(fault.told(piece.voice_names))
    errors = sum(fault.severity == "error" for fault in faults)
    print(f"Faults found: {len(faults)}" + f" (errors: {errors}, warnings: {len(faults) - errors})" * bool(faults))


def _mend(options: Namespace, piece: Score, rules: Rules) -> None:
    from fugue.analysis.faults import find_faults
    from fugue.compose.mend import changed_notes, mend_errors

    mended = mend_errors(piece, rules)
    formats.save(mended, options.mend, layout=options.layout)
    options.remarks += formats.losses(mended, options.mend.suffix)
    left = sum(fault.severity == "error" for fault in find_faults(mended, rules=rules))
    options.remarks += [f"{change.told(mended)}." for change in changed_notes(piece, mended)]
    options.remarks.append(f"Wrote {options.mend}. Errors left: {left}")


def _row(fault: Fault) -> dict[str, Any]:
    return {
        "bar": fault.bar,
        "beat": round(float(fault.beat), 3),
        "onset": float(fault.onset),
        "voices": [voice + 1 for voice in fault.voices],
        "notes": fault.names,
        "kind": fault.kind,
        "rule": fault.rule,
        "severity": fault.severity,
    }
