"""`fugue bach-prop`: train and score the second paper's networks."""

import json
from argparse import Namespace, _SubParsersAction
from pathlib import Path

from fugue.cli._generating import progress_line
from fugue.errors import FugueError
from fugue.storage import check_outputs


def add_commands(commands: _SubParsersAction) -> None:
    parser = commands.add_parser("bach-prop", help="train and score Bach-Prop's networks on a table of chorales")
    parser.add_argument("chorales", type=Path, metavar="CHORALES", help="the JSB chorales, as JSON")
    parser.add_argument("--keys", type=Path, metavar="CSV", help='rows like "test/3,Bb major" (default: estimate)')
    parser.add_argument("--subset", default="test", help="the one to score on (default: test)")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="write the weights and the figures there")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.set_defaults(run=_study)


def _study(options: Namespace) -> None:
    from fugue.lab.bach_prop import RECORD, chorales_in_keys, run_study, save_study
    from fugue.models.bach_prop import WEIGHTS

    if options.seed < 0:
        raise FugueError(f"the seed must be 0 or more, not {options.seed}")
    if options.save:
        inputs = filter(None, [options.chorales, options.keys])
        check_outputs([options.save / RECORD.name, options.save / WEIGHTS.name], inputs)
    train, test = (chorales_in_keys(options.chorales, subset, options.keys) for subset in ("train", options.subset))
    with progress_line("Training") as show:
        study, networks = run_study(train, test, options.seed, show)
    if options.save:
        save_study(study, networks, options.save)
    tables = {"bach": [study.bach._asdict()], "results": study.table(), "curve": study.curve_table()}
    print(json.dumps(tables, indent=1) if options.json else "\n\n".join(map(_text, tables.values())))


def _text(rows: list[dict]) -> str:
    cells = [list(rows[0]), *([f"{x:.3f}" if isinstance(x, float) else str(x) for x in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
