"""`fugue evaluate` and `fugue search`."""

from __future__ import annotations

import json
from argparse import Namespace, _SubParsersAction
from pathlib import Path
from typing import TYPE_CHECKING

from fugue.cli import _pieces
from fugue.cli._generating import add_model_options, progress_line
from fugue.errors import FugueError

if TYPE_CHECKING:
    from fugue.lab.evaluation import Evaluation
    from fugue.lab.search import Trial

SPLITS = ("chronological", "shuffled")
SHOWN_TRIALS = 10


def add_commands(commands: _SubParsersAction) -> None:
    summary = "measure how well a model predicts music that it has not seen"
    parser = commands.add_parser("evaluate", help=summary, description=summary.capitalize())
    parser.add_argument("pieces", nargs="*", default=["contrapunctus-14"], help="files, built-in names or chorale JSON")
    _pieces.add_corrections(parser)
    add_model_options(parser)
    parser.add_argument("--split", choices=SPLITS, default=SPLITS[0], help="a pretrained model takes whole pieces")
    parser.add_argument("--subset", default="valid", help="of the chorale JSON: train, valid (default) or test")
    parser.add_argument("--no-memory", action="store_true", help="without the Bach model's motif memory")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.set_defaults(run=_evaluate)

    summary = "search for a model's hyperparameters; stop it at any time, and run it again to resume"
    parser = commands.add_parser("search", help=summary, description=summary.capitalize())
    _pieces.add_piece(parser)
    parser.add_argument("--model", default="ridge", help="ridge (default), mlp or esn")
    parser.add_argument("--split", choices=SPLITS, default=SPLITS[0], help="the paper shuffles")
    parser.add_argument("--candidates", type=int, default=100, metavar="N", help="default: 100")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="chooses the candidates and the folds")
    parser.add_argument("--quick", action="store_true", help="the one-minute preset")
    parser.add_argument("--one-at-a-time", action="store_true", help="tune the ESN as the paper does")
    parser.add_argument("--jobs", type=int, metavar="N", help="trials at once (default: a core each, to 4)")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.csv", help="save every trial")
    parser.add_argument("--json", action="store_true", help="print every trial as JSON")
    parser.set_defaults(run=_search)


def _evaluate(options: Namespace) -> None:
    from fugue.models import registry

    pretrained = registry.is_pretrained(options.model)
    results = _evaluations(options, [None] if pretrained else list(dict.fromkeys([options.split, SPLITS[0]])))
    if options.json:
        (split, first), *_ = results.items()
        beside = {} if pretrained else {"chronological_accuracy": results[SPLITS[0]].accuracy}
        print(json.dumps({"model": options.model, "split": split, **first._asdict(), **beside}, indent=1))
        return
    print(f"{options.model:14} accuracy  on changes  repeat baseline  training  nll (nats)")
    for split, found in results.items():
        training = "" if found.training_accuracy is None else f"{found.training_accuracy:.1%}"
        shares = f"{found.accuracy:8.1%}  {found.accuracy_on_changes:10.1%}  {found.repeat_accuracy:15.1%}"
        print(f"{split:14} {shares}  {training:>8}  {found.nll:10.3f}")


def _evaluations(options: Namespace, splits: list) -> dict[str, Evaluation]:
    from fugue.lab.corpus import read_chorales
    from fugue.lab.evaluation import evaluate

    tables = [source for source in options.pieces if source.lower().endswith(".json")]
    if 0 < len(tables) < len(options.pieces):
        raise FugueError("the chorale JSON counts a repeated note as held, so evaluate it apart from other pieces")
    chorales = [chorale for table in tables for chorale in read_chorales(table, options.subset)]
    pieces = chorales if tables else [_pieces.load(options, source) for source in options.pieces]
    given = {"memory": not options.no_memory, "repeats_are_holds": bool(tables)}
    results = {}
    for split in splits:
        with progress_line("Evaluating") as show:
            results[split or "whole pieces"] = evaluate(
                pieces, options.model, options.hyperparameters, split, show, **given
            )
    return results


def _search(options: Namespace) -> None:
    from fugue.lab.evaluation import evaluate, study_grid
    from fugue.lab.search import Search, best_trial, trial_rows, tune_one_at_a_time
    from fugue.lab.tables import as_csv
    from fugue.storage import atomic, check_outputs

    if options.output and (options.output.suffix.lower() != ".csv" or options.output.is_dir()):
        raise FugueError(f"the trials are saved as a .csv file, not as {options.output}")
    check_outputs(filter(None, [options.output]), [options.piece])
    if options.one_at_a_time and options.model != "esn":
        raise FugueError("--one-at-a-time is for --model esn")
    search = Search(options.model, options.split, options.candidates, options.seed, options.quick)
    piece = _pieces.load(options, options.piece)
    pitch = study_grid(piece).pitch
    with progress_line("Searching") as show:
        if options.one_at_a_time:
            trials = tune_one_at_a_time(pitch, search.split, lambda share, _: show(share), search.seed)
        else:
            trials = search.run(pitch, lambda share, _: show(share), options.jobs)
    rows, best = trial_rows(trials), best_trial(trials)
    settings = {**vars(search), "count": len(trials)}
    unseen = evaluate(piece, search.model, best.hyperparameters.items())
    if options.output:
        with atomic(options.output) as scratch:
            scratch.write_bytes(as_csv(rows, {"piece": piece.title, **settings}))
    if options.json:
        chosen = {"best": best.hyperparameters, "best_on_last_fifth": unseen._asdict()}
        print(json.dumps({**settings, **chosen, "trials": rows}, indent=1))
        return
    print(f"Accuracy on the {search.split} split; repeating the last step scores {best.repeat_accuracy:.1%}.")
    for trial in trials if options.one_at_a_time else trials[:SHOWN_TRIALS]:
        training = f"  training {trial.training_accuracy:.1%}" if trial.varied else ""
        print(f"{trial.accuracy:6.1%} ± {trial.spread:5.1%}{training}  {_assignments(trial, '')}")
    print(f"Best: --model {search.model} {_assignments(best, '--set ')}")
    print(f"On the last fifth, unseen, it scores {unseen.accuracy:.1%}; repeating scores {unseen.repeat_accuracy:.1%}.")


def _assignments(trial: Trial, prefix: str) -> str:
    return " ".join(f"{prefix}{name}={value:.4g}" for name, value in trial.hyperparameters.items())
