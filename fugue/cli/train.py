"""`fugue train`."""

from __future__ import annotations

import sys
from argparse import Namespace, _SubParsersAction
from importlib.util import find_spec
from pathlib import Path
from time import monotonic

from fugue.errors import FugueError
from fugue.storage import check_outputs

ENOUGH_SCORES = 100  # To learn counterpoint from nothing.
FRESH_EPOCHS, FURTHER_EPOCHS = 24, 12


def add_commands(commands: _SubParsersAction) -> None:
    parser = commands.add_parser("train", help="train the Bach model on folders of scores")
    parser.add_argument("sources", nargs="+", type=Path, metavar="FOLDER", help="folders, scores or the chorale JSON")
    parser.add_argument("-o", "--output", type=Path, default=Path("weights.npz"), metavar="OUT", help="for --model")
    parser.add_argument("--epochs", type=int, metavar="N", help=f"default: {FRESH_EPOCHS}, or {FURTHER_EPOCHS} onward")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    parser.add_argument("--subset", default="train", help="of the chorale JSON (default: train)")
    parser.add_argument("--music21-chorales", action="store_true", help="add the chorales that music21 ships")
    parser.add_argument(
        "--start",
        choices=("nothing", "bach"),
        help=f"what to train onward from (default: the shipped model, given fewer than {ENOUGH_SCORES} scores)",
    )
    parser.add_argument(
        "--validate",
        type=Path,
        action="append",
        default=[],
        metavar="FOLDER",
        help="scores to measure on, and not train on",
    )
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    _check(options)
    from fugue.lab.corpus import gather, music21_chorales

    sources = options.sources + (music21_chorales() if options.music21_chorales else [])
    scores, validation, skipped = gather(sources, options.subset, options.validate)
    if not scores:
        raise FugueError("found no scores to train on" + (f"; left out {skipped[0]}" if skipped else ""))
    for reason in skipped:
        print(f"left out {reason}", file=sys.stderr)

    from fugue.lab.training import train
    from fugue.models.bach import BachModel

    onward = options.start == "bach" if options.start else len(scores) < ENOUGH_SCORES
    epochs, times = options.epochs or (FURTHER_EPOCHS if onward else FRESH_EPOCHS), [monotonic()]
    print(f"{len(scores)} scores, from {'the shipped model' if onward else 'nothing'}", file=sys.stderr)

    def report(epoch: int, loss: float, unseen: dict[str, float]) -> None:
        times.append(monotonic())
        left = (times[-1] - times[-2]) * (epochs - epoch) / 60
        measured = "".join(f", {nats:.4f} on {name}" for name, nats in unseen.items())
        print(
            f"epoch {epoch} of {epochs}: {loss:.3f} nats a cell{measured}; about {left:.0f} min left", file=sys.stderr
        )

    train(scores, options.output, epochs, options.seed, BachModel.load() if onward else None, report, validation)
    print(options.output)


def _check(options: Namespace) -> None:
    if find_spec("torch") is None:
        raise FugueError("training needs PyTorch: pip install torch")
    if options.output.suffix != ".npz" or options.output.is_dir():
        raise FugueError(f"the weights go in a .npz file, not {options.output}")
    check_outputs([options.output], options.sources)
    if options.epochs is not None and options.epochs < 1:
        raise FugueError(f"--epochs must be 1 or more, not {options.epochs}")
    if options.seed < 0:
        raise FugueError(f"the seed must be 0 or more, not {options.seed}")
