"""The `fugue` command. Each module adds its subcommands, and imports heavy libraries only to run one."""

import argparse
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from io import TextIOWrapper
from pkgutil import iter_modules
from typing import NoReturn

from fugue.errors import FugueError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise FugueError(message)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser(prog="fugue", description="Continue, harmonise, rewrite and finish music in the manner of Bach.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in iter_modules(__path__):
        if not module.name.startswith("_"):
            import_module(f"{__name__}.{module.name}").add_commands(commands)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A console may lack the letters of a title.
    try:
        options = parser.parse_args(arguments, argparse.Namespace(remarks=[]))
        with _notice_of_compiling():
            options.run(options)
    except (FugueError, OSError) as error:
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
        print("fugue:", " ".join(cause.split()), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    for remark in dict.fromkeys(options.remarks):
        print(remark, file=sys.stderr)
    return 0


@contextmanager
def _notice_of_compiling() -> Iterator[None]:
    class Notice(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            log.removeHandler(self)
            print("Compiling for this processor. It can take a minute, and is done only once.", file=sys.stderr)

    log, notice = logging.getLogger("fugue.compiled"), Notice()
    log.setLevel(logging.INFO)
    log.addHandler(notice)
    try:
        yield
    finally:
        log.removeHandler(notice)
