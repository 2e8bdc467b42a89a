"""The `fugue` command. Each module adds its subcommands, and imports heavy libraries only to run one."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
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
    try:
        options = parser.parse_args(arguments)
        options.run(options)
    except (FugueError, OSError) as error:
        print("fugue:", " ".join(str(error).split()), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
