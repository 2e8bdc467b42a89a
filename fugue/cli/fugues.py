"""`fugue complete` and `fugue compose`."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace, _SubParsersAction
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from fugue.cli import _generating, _pieces
from fugue.errors import FugueError

if TYPE_CHECKING:
    from fugue.compose.canvas import Progress
    from fugue.compose.fugue.plan import Ending, Plan
    from fugue.compose.settings import Settings
    from fugue.score import Score


def add_commands(commands: _SubParsersAction) -> None:
    summary = "finish a fugue: more entries of its subjects, episodes and a final cadence"
    parser = commands.add_parser("complete", help=summary, description=summary.capitalize())
    _pieces.add_piece(parser)
    parser.add_argument("--from-bar", type=int, metavar="N", help="break the piece off before this bar")
    _add_options(parser)
    parser.set_defaults(run=_complete)

    summary = "write a new fugue on a subject"
    parser = commands.add_parser("compose", help=summary, description=summary.capitalize())
    parser.add_argument("subject", help='a file, a built-in name, ABC, or note names such as "D4:2 A4 F4 D4"')
    parser.add_argument("--voices", type=int, default=4, metavar="N", help="from 2 to 4 (default: 4)")
    _pieces.add_corrections(parser, has_voices=True)
    _add_options(parser)
    parser.set_defaults(run=_compose)


def _add_options(parser: ArgumentParser) -> None:
    plan = parser.add_argument_group("the plan")
    plan.add_argument("--bars", type=int, metavar="N", help="how many bars to write (default: what the plan needs)")
    plan.add_argument("--third", choices=["major", "minor"], default="major", help="of a minor key's last chord")
    plan.add_argument("--ritardando", action=BooleanOptionalAction, default=True, help="slow down for the close")
    plan.add_argument("--pedal-point", action=BooleanOptionalAction, default=True, help="hold the dominant before it")
    plan.add_argument("--organ", action="store_true", help="keep the new bass within the organ's pedals")
    plan.add_argument("--save-plan", type=Path, metavar="JSON", help="write the plan to this file too")
    plan.add_argument("--plan", type=Path, metavar="JSON", help="follow this plan in place of the options above")
    _generating.add_options(parser)


def _complete(options: Namespace) -> None:
    from fugue.compose.fugue.planning import broken_off, plan_completion

    _check_outputs(options, options.piece)
    piece = broken_off(_pieces.load(options, options.piece), options.from_bar)
    _write(options, piece, lambda seed: plan_completion(piece, seed, bars=options.bars, ending=_ending(options)))


def _compose(options: Namespace) -> None:
    from fugue.compose.fugue.planning import blank_page, plan_fugue

    _check_outputs(options, options.subject)
    subject = _pieces.corrected(options, _pieces.read_melody(options, options.subject))
    _write(
        options,
        blank_page(subject, options.voices),
        lambda seed: plan_fugue(subject, options.voices, seed, bars=options.bars, ending=_ending(options)),
    )


def _check_outputs(options: Namespace, source: str) -> None:
    if options.save_plan and options.takes:
        raise FugueError("each take has its own plan: use --save-plan without --takes")
    _generating.check_takes(options, source, options.plan, beside=options.save_plan)


def _write(options: Namespace, piece: Score, plan_for: Callable[[int], Plan]) -> None:
    from fugue.compose.fugue.plan import Plan
    from fugue.compose.fugue.writing import write
    from fugue.storage import atomic

    given = options.plan and Plan.from_json(options.plan.read_bytes())

    def take(settings: Settings, progress: Progress) -> Score:
        plan = given or plan_for(settings.seed)
        score = write(plan, piece, settings, progress)
        if options.save_plan:
            with atomic(options.save_plan) as scratch:
                scratch.write_text(plan.to_json())
        return score

    _generating.write_takes(options, take)


def _ending(options: Namespace) -> Ending:
    from fugue.compose.fugue.plan import Ending

    return Ending(options.third == "major", options.ritardando, options.pedal_point, options.organ)
