"""Write again the bars that have faults, and keep each new version that has fewer."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from fugue.analysis import faults
from fugue.analysis.hands import beyond_two_hands
from fugue.compose.canvas import Canvas
from fugue.compose.sampler import fill
from fugue.compose.settings import Settings
from fugue.grid import REST, SIXTEENTH, Grid, note_spans
from fugue.score import Score

ROUNDS = 5  # All but the first are for grave faults alone.
BLEMISHES = 4  # How many other places are tried, at the default polish.
GRAVE = 20
WEIGHTS: dict[Callable[[Grid], np.ndarray], float] = {
    faults.unresolved_dissonances: 3,
    faults.leaping_dissonances: 1,
    faults.false_relations: 1,
    faults.crossings: 1,
}


def mend(score: Score, canvas: Canvas, settings: Settings) -> Iterator[tuple[float, Score]]:
    """After each try, the share done and the best version so far. `score` is the canvas, filled."""
    bar, weights = int(canvas.grid.bar[-1]), _faults(score, canvas)
    for attempt in range(ROUNDS):
        places = _worst(weights, bar, 0 if attempt else round(BLEMISHES * settings.polish))
        for index, step in enumerate(places):
            window = max(step - bar // 2 * (2 + attempt), 0), step + bar // 2 * (1 + attempt)
            again = fill(
                _reopened(score, canvas, *window), replace(settings, seed=settings.seed + 1000 * attempt + step)
            )
            if (after := _faults(again, canvas)).sum() < weights.sum():
                score, weights = again, after
            yield 1 - (1 - 0.8 * (index + 1) / len(places)) * 0.2**attempt, score


def _worst(weights: np.ndarray, bar: int, blemishes: int) -> list[int]:
    """The steps of all grave faults and of so many others, no two within half a bar."""
    places: list[int] = []
    for step in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)].tolist():
        if (weights[step] >= GRAVE or len(places) < blemishes) and all(2 * abs(step - p) > bar for p in places):
            places.append(step)
    return places


def _faults(score: Score, canvas: Canvas) -> np.ndarray:
    """(steps,): the weight of what is wrong there, wherever a free note is near enough to have a part in it."""
    grid = Grid.of(score, canvas.grid.step, len(canvas.grid) * canvas.grid.step)
    free = np.any([np.roll(canvas.free, shift, axis=0) for shift in range(-2, 4)], axis=0)
    weights = 2.0 * (_awkward_leaps(grid) & free).sum(axis=1) + 3 * beyond_two_hands(grid.pitch) * canvas.free.any(
        axis=1
    )
    for rule, weight in {_parallels: GRAVE, **WEIGHTS}.items():
        step, upper, lower = rule(grid).T
        np.add.at(weights, step, weight * (free[step, upper] | free[step, lower]))
    weights[-grid.bar[-1]] += GRAVE * (np.diff(grid.pitch[-1]) > 0).any()  # Crossed voices in the last chord.
    return weights


def _awkward_leaps(grid: Grid) -> np.ndarray:
    """(steps, voices): where a voice arrives by a seventh, or by more than an octave."""
    before = np.roll(grid.pitch, 1, axis=0)
    leap = np.abs(grid.pitch - before)
    return (grid.pitch != REST) & (before != REST) & (leap > 9) & (leap != 12)


def _parallels(grid: Grid) -> np.ndarray:
    """Also those from one sixteenth to the next, which quicker notes do not hide."""
    if grid.step == SIXTEENTH:
        return faults.parallels(grid)
    nearest = np.round(np.arange(len(grid)) * float(grid.step / SIXTEENTH))
    steps = np.flatnonzero(np.diff(nearest, append=np.inf))
    coarse = faults.parallels(replace(grid, pitch=grid.pitch[steps], step=SIXTEENTH))
    coarse[:, 0] = steps[coarse[:, 0]]
    return np.concatenate([faults.parallels(grid), coarse])


def _reopened(score: Score, canvas: Canvas, start: int, stop: int) -> Canvas:
    """The canvas with all the free notes written in, but for those that sound between these steps."""
    step, end = canvas.grid.step, len(canvas.grid) * canvas.grid.step
    free, kept = np.zeros_like(canvas.free), []
    free[start:stop] = True
    for voice, notes in enumerate(score.voices):
        spans = note_spans(notes, step)
        taken_out = (spans[:, 0] < stop) & (start < spans[:, 1])
        taken_out[taken_out] = canvas.free[spans[taken_out, 0], voice]
        for first, after in spans[taken_out].tolist():
            free[first:after, voice] = True
        kept.append(tuple(compress(notes, ~taken_out)))
    rest = replace(score, voices=tuple(kept))
    return replace(canvas, score=rest, grid=Grid.of(rest, step, end), free=canvas.free & free)
