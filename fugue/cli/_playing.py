"""The options that say how a sound file is played."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import Any

from fugue.errors import FugueError
from fugue.sound.playing import ACOUSTICS, CHOICES, SOUNDS, Playing
from fugue.sound.tuning import TEMPERAMENTS


def add_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("sound files")
    group.add_argument("--sound", type=_checked("sound"), help=f"{', '.join(SOUNDS)} (default: organ)")
    group.add_argument(
        "--temperament", type=_checked("temperament"), help=f"{', '.join(TEMPERAMENTS)} (default: equal)"
    )
    group.add_argument(
        "--pitch", type=_checked("pitch"), metavar="HERTZ", help="of the A above middle C (default: 440)"
    )
    group.add_argument("--acoustic", type=_checked("acoustic"), help=f"{', '.join(ACOUSTICS)} (default: by the sound)")
    group.add_argument("--bring-out", action="store_true", help="bring out the subject, or else the tune")
    group.add_argument("--as-written", action="store_true", help="no articulation, pauses or ritardando")


def chosen(options: Namespace) -> Playing:
    return Playing(**{name: value for name in CHOICES if (value := getattr(options, name))})


def _checked(name: str) -> Callable[[str], Any]:
    """A wrong choice is refused before any music is written."""

    def parse(text: str) -> Any:
        try:
            return getattr(Playing.parse({name: text}), name)
        except FugueError as error:
            raise ArgumentTypeError(str(error)) from error

    return parse
