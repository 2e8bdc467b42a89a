"""Settle what a plan leaves open: rival placings and countersubjects are written out, and the best music stays."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from fugue.analysis.subjects import Subject
from fugue.compose.canvas import Canvas
from fugue.compose.fugue import countersubject
from fugue.compose.fugue.customs import Customs, material_of
from fugue.compose.fugue.plan import COUNTERSUBJECT, THEME, Placing, Plan, Span
from fugue.compose.fugue.staging import staged
from fugue.compose.fugue.tuning import DRAFTS, TRIAL
from fugue.compose.search.particles import Search, by_polish
from fugue.compose.search.tuning import PLANS
from fugue.compose.settings import Settings
from fugue.models import registry
from fugue.models.bach import BachModel
from fugue.models.bach.cues import cells_of
from fugue.score import Score

CRITIC = "whole fugue"  # Among so many given notes, the search errs otherwise than in a continuation.


class Rival(NamedTuple):
    entries: Placing
    themes: tuple[Subject, ...] = ()  # The countersubject, if these are its entries.


class Question(NamedTuple):
    span: Span  # In which its rivals are heard.
    rivals: list[Rival]


def rehearsed(plan: Plan, piece: Score, settings: Settings, tell: Callable[[float], None] = lambda _: None) -> Plan:
    """The plan with nothing left open. `tell` gets the share that is done."""
    if not plan.rivals or not registry.is_pretrained(settings.model):
        return replace(plan, rivals=())
    count, model = by_polish(PLANS, settings), BachModel.load(registry.weights_path(settings.model))
    questions = [_question(plan, [Rival(each) for each in placings[:count]]) for placings in plan.rivals]
    questions += _countersubjects(plan, piece, count, settings.seed)
    verdicts: list[list[tuple]] = [[] for _ in questions]
    quick = replace(settings, polish=min(settings.polish, TRIAL))
    for turn in range(count if count > 1 else 0):
        sketch = _with(plan, [rivals[min(turn, len(rivals) - 1)] for _, rivals in questions])
        canvas, outline = staged(sketch, piece, Customs(sketch, material_of(piece), np.random.default_rng(quick.seed)))
        search, canvas = Search(canvas, quick, critic=CRITIC), outline.onto(canvas)
        for index, (span, rivals) in enumerate(questions):
            tell((turn + index / len(questions)) / count)
            if turn < len(rivals) > 1:
                verdicts[index].append(_verdict(search, model, canvas, *map(canvas.at, span)))
    best = [each.index(max(each)) if each else 0 for each in verdicts]
    return _with(plan, [rivals[index] for (_, rivals), index in zip(questions, best, strict=True)])


def _verdict(search: Search, model: BachModel, canvas: Canvas, start: int, stop: int) -> tuple[float, float]:
    """No broken rule; and then, for each note, the merit of the free voices and the likelihood of the fixed ones."""
    music, merit, faults = search.write(canvas, cells_of(canvas.grid)[:start], stop, lambda music: None)
    heard = search.grid(music)[start:]
    surprise = model.predict_grid(heard, memory=False, asked=heard.onset & ~canvas.free[start:stop])[0].sum()
    return -faults, (merit - surprise) / heard.onset.sum()


def _question(plan: Plan, rivals: list[Rival]) -> Question:
    spans = [plan.span(entry) for entry in rivals[0].entries]
    start, end = min(spans).start - plan.stride, max(each.end for each in spans) + plan.pulse
    return Question(Span(start - (start - plan.start) % plan.stride, end), rivals)


def _countersubjects(plan: Plan, piece: Score, count: int, seed: int) -> Iterator[Question]:
    """The main theme's was drafted in haste. Its rivals are heard under the theme and over its answer."""
    own = [entry for entry in plan.entries if entry.subject == COUNTERSUBJECT]
    if countersubject.owner(plan) != THEME or not own:
        return
    motion = Customs(plan, material_of(piece), np.random.default_rng(seed)).motion
    lines = countersubject.written_for(plan, plan.theme(THEME), motion, seed, DRAFTS * count // PLANS[1])
    found = (Rival(countersubject.in_place(plan, line), (line,)) for line in lines)
    if rivals := list(islice((each for each in found if len(each.entries) == len(own)), count)):
        exposition = [entry for entry in plan.entries if entry.subject == THEME][:2]
        yield _question(plan, [Rival(tuple(exposition))])._replace(rivals=rivals)


def _with(plan: Plan, chosen: Iterable[Rival]) -> Plan:
    entries = [each for each in plan.entries if not any(each in placings[0] for placings in plan.rivals)]
    for rival in chosen:
        if rival.themes:
            plan = replace(plan, themes=plan.themes[:-1] + rival.themes)
            entries = [each for each in entries if each.subject != COUNTERSUBJECT]
        entries += rival.entries
    return plan.with_entries(entries)
