"""`fugue studio`."""

from __future__ import annotations

import argparse
import gc
import os


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("studio", help="open the studio in a browser")
    parser.add_argument("--port", type=int, help="default: the first free one from 8501")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "--host",
        nargs="?",
        const="0.0.0.0",
        metavar="ADDRESS",
        help="serve a class: let other computers in, on this address or on every one; there is no password",
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Before NumPy loads, so that it starts no threads at all.
    gc.set_threshold(50_000)  # Importing and composing make many objects, and hardly any garbage.
    from fugue.ui.server import serve

    serve(options.host, options.port, open_browser=not options.no_browser)
