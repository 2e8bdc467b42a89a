"""`fugue continue`."""

from argparse import Namespace, _SubParsersAction

from fugue.cli import _generating, _pieces


def add_commands(commands: _SubParsersAction) -> None:
    summary = "write new music after a piece's last notes, or from any of its bars"
    parser = commands.add_parser("continue", help=summary, description=summary.capitalize())
    _pieces.add_piece(parser)
    parser.add_argument("--bars", type=int, default=30, metavar="N", help="how many bars to write (default: 30)")
    parser.add_argument("--from-bar", type=int, metavar="N", help="replace everything from this bar on")
    parser.add_argument("--cadence", action="store_true", help="end with a cadence in the piece's key")
    _generating.add_options(parser)
    parser.set_defaults(run=_continue)


def _continue(options: Namespace) -> None:
    from fugue.compose.continuation import continue_piece

    _generating.check_takes(options, options.piece)
    piece = _pieces.load(options, options.piece)
    _generating.write_takes(
        options,
        lambda settings, progress: continue_piece(
            piece, settings, bars=options.bars, from_bar=options.from_bar, cadence=options.cadence, progress=progress
        ),
    )
