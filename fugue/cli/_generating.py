"""What every command that writes music shares: the options for model and sliders, progress, and the output."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from fugue import formats
from fugue.cli import _pieces
from fugue.compose.settings import SLIDERS, Settings
from fugue.errors import FugueError
from fugue.storage import check_outputs

if TYPE_CHECKING:
    from fugue.compose.canvas import Progress
    from fugue.score import Score

MAX_TAKES = 1000


def add_options(parser: ArgumentParser, models: str = "bach, ridge, mlp, esn, dummy") -> None:
    _pieces.add_output(parser)
    parser.add_argument("--takes", type=int, metavar="N", help="write N MIDI files, seed after seed, into folder OUT")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="the same seed gives the same notes")
    add_model_options(parser, models)
    sliders = parser.add_argument_group("post-processing")
    for name, slider in SLIDERS.items():
        default = getattr(Settings, name)
        usual = "the model's own" if default is None else f"{default:g}"
        explained = f"{slider.help} From {slider.low} to {slider.high}; default: {usual}."
        sliders.add_argument(f"--{name.replace('_', '-')}", type=float, default=default, metavar="X", help=explained)
    modes = sliders.add_mutually_exclusive_group()
    for mode, explained in (("raw", "draw from the model alone"), ("likeliest", "always take the likeliest note")):
        modes.add_argument(
            f"--{mode}", dest="mode", action="store_const", const=mode, default="steered", help=explained
        )


def add_model_options(parser: ArgumentParser, models: str = "bach, ridge, mlp, esn, dummy") -> None:
    parser.add_argument("--model", default=Settings.model, help=f"{models}, or a path to weights (default: bach)")
    parser.add_argument(
        "--set",
        dest="hyperparameters",
        type=_assignment,
        action="append",
        default=[],
        metavar="NAME=X",
        help="change a hyperparameter of the model, such as window=64",
    )


def settings_of(options: Namespace) -> Settings:
    if options.hyperparameters and options.model == Settings.model:
        raise FugueError("the bach model has no hyperparameters to --set; choose another with --model")
    values = {name: getattr(options, name) for name in (*SLIDERS, "model", "seed", "mode")}
    return Settings(**values, hyperparameters=tuple(options.hyperparameters))


def check_takes(options: Namespace, *inputs: str | Path | None, beside: Path | None = None) -> None:
    """Refuse a bad output before any work is done. `beside` is another file that the command writes."""
    paths = _paths(options.output, options.takes)
    check_outputs(filter(None, [*paths, beside]), filter(None, [*inputs, options.model]))
    formats.check_suffix(paths[0].suffix)


def write_takes(options: Namespace, compose: Callable[[Settings, Progress], Score]) -> None:
    """Compose and save each take, and print its path."""
    settings = settings_of(options)
    for number, path in enumerate(_paths(options.output, options.takes)):
        with progress_line(path.name) as show:
            score = compose(replace(settings, seed=settings.seed + number), lambda share, music: show(share))
        _pieces.save(options, score, path)
        print(path)


@contextmanager
def progress_line(label: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that shows the share done and the time left, on a terminal only."""
    started, shown = monotonic(), ""

    def show(share: float) -> None:
        nonlocal shown
        spent = monotonic() - started
        if sys.stderr.isatty() and share > 0 and spent > 0.3:
            shown = f"{label}: {share:.0%}, about {spent * (1 - share) / share:.0f} s left".ljust(len(shown))
            print(shown, end="\r", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if shown:
            print(" " * len(shown), end="\r", file=sys.stderr, flush=True)


def _paths(output: Path, takes: int | None) -> list[Path]:
    if takes is None:
        return [output]
    if not 1 <= takes <= MAX_TAKES:
        raise FugueError(f"--takes must be from 1 to {MAX_TAKES}, not {takes}")
    if output.is_file():
        raise FugueError(f"with --takes, {output} must be a folder, not a file")
    return [output / f"take-{number:0{len(str(takes))}}.mid" for number in range(1, takes + 1)]


def _assignment(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip().replace("-", "_"), float(value)
    except ValueError:
        raise ArgumentTypeError(f"write it like window=64, not {text!r}") from None
