"""`fugue complete` and `fugue compose`."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace, _SubParsersAction
from collections.abc import Callable
from dataclasses import replace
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
    about = "given like the subject, in its key and metre: a line that goes with it, counted from the same barline"
    parser.add_argument("--countersubject", metavar="MELODY", help=about)
    parser.add_argument("--second-subject", metavar="MELODY", help="likewise: it is exposed, and then joins the first")
    _pieces.add_corrections(parser, has_voices=True)
    _add_options(parser)
    parser.set_defaults(run=_compose)


def _add_options(parser: ArgumentParser) -> None:
    plan = parser.add_argument_group("the plan")
    plan.add_argument("--bars", type=int, metavar="N", help="how many bars to write (default: what the plan needs)")
    plan.add_argument("--third", choices=["major", "minor"], default="major", help="of a minor key's last chord")
    plan.add_argument("--ritardando", action=BooleanOptionalAction, default=True, help="slow down for the close")
    about = "hold the dominant before it, or no note at all (default: the plan decides)"
    plan.add_argument("--pedal-point", action=BooleanOptionalAction, help=about)
    plan.add_argument("--organ", action="store_true", help="write the new bass for an organist's feet")
    plan.add_argument("--save-plan", type=Path, metavar="JSON", help="write the plan to this file too")
    plan.add_argument("--plan", type=Path, metavar="JSON", help="follow this plan in place of the options above")
    audition = parser.add_argument_group("audition")
    audition.add_argument("--best-of", type=int, metavar="N", help="rank the takes of N seeds, and keep the best")
    about = 'put in a section from the take of another seed, like "Exposition=3"; may be repeated'
    audition.add_argument("--section", type=_section, action="append", default=[], metavar="NAME=SEED", help=about)
    _generating.add_options(parser)


def _complete(options: Namespace) -> None:
    from fugue.compose.fugue.planning import broken_off, plan_completion

    _check_outputs(options, options.piece)
    piece = broken_off(_pieces.load(options, options.piece), options.from_bar)
    _write(options, piece, lambda seed: plan_completion(piece, seed, bars=options.bars, ending=_ending(options)))


def _compose(options: Namespace) -> None:
    from fugue.compose.fugue.planning import blank_page, plan_fugue

    _check_outputs(options, options.subject, options.countersubject, options.second_subject)
    subject = _pieces.corrected(options, _pieces.read_melody(options, options.subject))
    asked = {"counter": options.countersubject, "second": options.second_subject}
    more = {name: _beside(source, options) for name, source in asked.items() if source}
    _write(
        options,
        blank_page(subject, options.voices),
        lambda seed: plan_fugue(subject, options.voices, seed, bars=options.bars, ending=_ending(options), **more),
    )


def _beside(source: str, options: Namespace) -> Score:
    """Another melody, which is transposed as the subject is."""
    from fugue.formats.corrections import correct

    return correct(_pieces.read_melody(options, source), semitones=options.transpose)


def _check_outputs(options: Namespace, *sources: str | None) -> None:
    if options.takes and (options.save_plan or options.best_of):
        raise FugueError("each take has its own plan and seed: use --save-plan and --best-of without --takes")
    _generating.check_takes(options, *sources, options.plan, beside=options.save_plan)


def _write(options: Namespace, piece: Score, own_plan: Callable[[int], Plan]) -> None:
    from fugue.compose.fugue.audition import audition, graft
    from fugue.compose.fugue.plan import Plan
    from fugue.compose.fugue.writing import take
    from fugue.storage import atomic

    given = options.plan and Plan.from_json(options.plan.read_bytes())

    def plan_for(seed: int) -> Plan:
        return given or own_plan(seed)

    def write(settings: Settings, progress: Progress) -> Score:
        if options.best_of is None:
            best = take(plan_for(settings.seed), piece, settings, progress)
        else:
            ranked = audition(plan_for, piece, options.best_of, settings, progress)
            best = ranked[0].take
            options.remarks += [f"{place}. {each}" for place, each in enumerate(ranked, 1)]
        for name, seed in options.section:
            donor = take(plan_for(seed), piece, replace(settings, seed=seed), progress)
            best = graft(best, donor, name, piece, settings, progress)
        if options.save_plan:
            with atomic(options.save_plan) as scratch:
                scratch.write_text(best.plan.to_json())
        return best.score

    _generating.write_takes(options, write)


def _section(text: str) -> tuple[str, int]:
    name, _, seed = text.rpartition("=")
    if not (name and seed.strip().isdecimal()):
        raise ArgumentTypeError(f'write it like "Exposition=3", not {text!r}')
    return name, int(seed)


def _ending(options: Namespace) -> Ending:
    from fugue.compose.fugue.plan import Ending

    return Ending(options.third == "major", options.ritardando, options.pedal_point, options.organ)
