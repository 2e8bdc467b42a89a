"""Making a fresh set of lessons from each score, every epoch: other given notes, hints, key and note values."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from fugue.grid import REST, SIXTEENTH, Grid, choose_step
from fugue.models.bach.draft import key_fits
from fugue.models.bach.examples import LEAPS, Examples, examples_of
from fugue.models.bach.outline import PARTS, describe_tune
from fugue.models.bach.sheet import Hints, under_fermatas
from fugue.score import Score

UNAIDED = 0.45  # The share of lessons with no given notes.


class Study(NamedTuple):
    """A score, prepared once."""

    grids: list[Grid]  # As written, then with its note values doubled or halved.
    fermatas: np.ndarray | None
    chorale: bool


def study(score: Score) -> Study:
    grid = Grid.of(score, choose_step(score))
    chorale = grid.voices >= 4 and (grid.pitch[grid.pitch.any(axis=1)] == REST).mean() < 0.03
    fermatas = under_fermatas(score, grid)
    return Study([grid] if chorale else [grid, *_rescaled(score, grid)], fermatas if fermatas.any() else None, chorale)


def _rescaled(score: Score, grid: Grid) -> list[Grid]:
    """Bach writes the same counterpoint in quavers and in semiquavers."""
    if grid.step.denominator % 3 == 0 or len(score.metres) > 1:
        return []
    quick = grid.onset[1::2].mean() > 0.06 or grid.step < SIXTEENTH
    other = Grid.of(score, SIXTEENTH / 2 if quick else SIXTEENTH * 2)
    simple = score.metres[0].numerator in (2, 4)
    bar = np.full_like(other.bar, 16) if simple else other.bar
    beat = np.full_like(other.beat, 4) if simple else other.beat
    position = (np.arange(len(other)) % bar).astype(np.int16)
    return [replace(other, step=SIXTEENTH, bar=bar, beat=beat, position=position)]


def lesson(piece: Study, rng: np.random.Generator) -> tuple[Examples, np.ndarray]:
    """Examples, and the weight of each. Dull holds are thinned out, and the rest of them weigh more."""
    grid = piece.grids[-1 if rng.random() < 0.25 else 0]
    shift = int(rng.integers(-3, 4))
    grid = replace(grid, pitch=np.where(grid.pitch > 0, grid.pitch + shift, REST).clip(0, 127).astype(np.int16))
    given = _given(grid, piece.chorale, rng) if rng.random() > UNAIDED else np.zeros(grid.pitch.shape, bool)
    changes = grid.onset | (np.diff(grid.pitch, axis=0, prepend=REST) != 0)
    rate = np.bincount(grid.position, changes.mean(axis=1)) / np.bincount(grid.position)
    chance = np.where(changes, 1, np.clip(3 * rate[grid.position, None] * (0.3 + 0.7 * (grid.pitch > 0)), 0.1, 1))
    hints = _hints(piece, grid, (grid.key.tonic + shift) % 12 + 12 * grid.key.minor, rng)
    examples = examples_of(grid, given, hints, rng.random(chance.shape) < chance, grid.onset)
    choices = examples.choices
    choices["row"][(choices["leap"] < 0) | (choices["leap"] >= LEAPS)] = -1
    return examples, (1 / chance[choices["step"], choices["voice"]]).astype(np.float32)


def _given(grid: Grid, chorale: bool, rng: np.random.Generator) -> np.ndarray:
    """Whole voices as in harmonising, or stretches of voices as in rewriting and in following a plan."""
    given, quarter = np.zeros(grid.pitch.shape, bool), grid.step.denominator
    if chorale and rng.random() < 0.8:
        given[:, 0 if rng.random() < 0.75 else rng.integers(grid.voices)] = True
        return given
    edges = np.cumsum(rng.integers(2, 24, len(grid) // quarter + 1)) * quarter
    for first, stop in zip([0, *edges], edges[edges < len(grid)], strict=False):
        given[first:stop] = rng.random(grid.voices) < rng.choice([0, 0.3, 0.3, 0.6, 1])
    steps = np.arange(len(grid))[:, None]
    note_start = np.maximum.accumulate(np.where(grid.onset | (grid.pitch == REST), steps, 0))
    return np.take_along_axis(given, note_start, axis=0)


def _hints(piece: Study, grid: Grid, key: int, rng: np.random.Generator) -> Hints:
    memory = rng.random() > 0.06
    if rng.random() < 0.4:
        return Hints(memory=memory)
    quarter, sounding = grid.step.denominator, grid.pitch != REST

    def around(values: np.ndarray, quarters: int) -> np.ndarray:
        return uniform_filter1d(values.astype(float), quarters * quarter, axis=0, mode="mirror")

    classes = ((grid.pitch[..., None] % 12 == np.arange(12)) & sounding[..., None]).sum(axis=1)
    told = {
        "style": "chorale" if piece.chorale else "fugue",
        "key": key,
        "density": quarter * around(grid.onset.sum(axis=1), 24) / (around(sounding.sum(axis=1), 24) + 1e-3),
        "rests": around(1 - sounding.mean(axis=1), 32).clip(0, 1),
        "closes": True,
        "fermatas": piece.fermatas if grid is piece.grids[0] else None,
    }
    chosen: dict = {name: value for name, value in told.items() if rng.random() < 0.8}
    if rng.random() < 0.3:
        chosen["local_keys"] = key_fits(around(classes, 14)).argmax(axis=1)
    return Hints(**chosen, memory=memory)


def outline_lessons(pieces: list[Study]) -> list[np.ndarray]:
    """For the quavers of each chorale: codes, the tune's degree, each voice's degree, and how much each counts.

    The tune is mostly the soprano, and its fermatas are sometimes hidden.
    """
    lessons = []
    for number, piece in enumerate(each for each in pieces if each.chorale and each.grids[0].voices == PARTS):
        grid = piece.grids[0]
        steps = (grid.position % (grid.step.denominator // 2) == 0) & grid.pitch.all(axis=1)
        counts = np.tile(np.array([0.1, 0.2, 0.2, 0.5], np.float32), (len(grid), 1))
        counts[(grid.position % grid.beat > 0) & ~grid.onset[:, -1], -1] /= 6  # Off the beat, learn the passing notes.
        for turn, voice in enumerate((0, 0, 0, 1 + number % 3) if steps.any() else ()):
            codes, tune = describe_tune(grid, voice, piece.fermatas if turn else None)
            lessons.append([part[steps] for part in (codes, tune, (grid.pitch - grid.key.tonic) % 12, counts)])
    return [np.concatenate(parts) for parts in zip(*lessons, strict=True)]
