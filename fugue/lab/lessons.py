"""Making a fresh set of lessons from each score, every epoch: other given notes, labels, key and note values."""

from dataclasses import fields, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from fugue.analysis.phrases import Span, Structure, entry_spans, find_structure
from fugue.analysis.subjects import find_subjects
from fugue.grid import REST, SIXTEENTH, Grid, choose_step
from fugue.models.bach.candidates import WIDEST_LEAP
from fugue.models.bach.cues import Hints, under_fermatas
from fugue.models.bach.examples import BANDS, Examples, examples_of
from fugue.models.bach.outline import PARTS, describe_tune
from fugue.score import Score
from fugue.theory.keys import key_number, transposed

UNAIDED, UNLABELLED = 0.45, 0.45  # The shares of lessons with no given notes, and with no labels.
FUGAL = 5  # Entries.
SAMPLED = (11, 7, 3)  # Of each band of leaps, so many are candidates in a lesson. They stand for the rest.
_BANDS = [np.flatnonzero(BANDS[abs(np.arange(-WIDEST_LEAP, WIDEST_LEAP + 1))] == band) for band in range(3)]
CANDIDATE_WEIGHTS = np.repeat([len(band) / count for band, count in zip(_BANDS, SAMPLED, strict=True)], SAMPLED)


class Study(NamedTuple):
    """A score, prepared once."""

    grids: list[Grid]  # As written, then with its note values doubled or halved.
    structures: list[Structure]  # Of each.
    fermatas: np.ndarray | None
    chorale: bool

    @property
    def fugal(self) -> bool:
        return len(self.structures[0].entries or ()) >= FUGAL


def study(score: Score) -> Study:
    grid = Grid.of(score, choose_step(score))
    chorale = grid.voices >= 4 and (grid.pitch[grid.pitch.any(axis=1)] == REST).mean() < 0.03
    entries = () if chorale else find_subjects(score).entries
    views = [(grid, grid.step), *([] if chorale else _rescaled(score, grid))]
    structures = [find_structure(view, entry_spans(entries, step)) for view, step in views]
    fermatas = under_fermatas(score, grid)
    return Study([view for view, _ in views], structures, fermatas if fermatas.any() else None, chorale)


def _rescaled(score: Score, grid: Grid) -> list[tuple[Grid, Fraction]]:
    """Bach writes the same counterpoint in quavers and in semiquavers. The grid, and its step in the score's time."""
    if grid.step.denominator % 3 == 0 or len(score.metres) > 1:
        return []
    quick = grid.onset[1::2].mean() > 0.06 or grid.step < SIXTEENTH
    other = Grid.of(score, SIXTEENTH / 2 if quick else SIXTEENTH * 2)
    simple = score.metres[0].numerator in (2, 4)
    bar = np.full_like(other.bar, 16) if simple else other.bar
    beat = np.full_like(other.beat, 4) if simple else other.beat
    position = (np.arange(len(other)) % bar).astype(np.int16)
    return [(replace(other, step=SIXTEENTH, bar=bar, beat=beat, position=position), other.step)]


def lesson(piece: Study, rng: np.random.Generator) -> tuple[Examples, np.ndarray]:
    """Examples, and the weight of each."""
    view, shift = -1 if rng.random() < 0.25 else 0, int(rng.integers(-3, 4))
    grid, structure = piece.grids[view], piece.structures[view]
    grid = replace(grid, pitch=np.where(grid.pitch > 0, grid.pitch + shift, REST).clip(0, 127).astype(np.int16))
    hints = Hints(memory=rng.random() > 0.02)
    if rng.random() > UNLABELLED:
        hints = _hints(piece, grid, _told(structure, shift, grid, rng), shift, rng)
    given = np.zeros(grid.pitch.shape, bool)
    if hints.structure.entries and rng.random() < 0.6:
        for voice, start, stop in hints.structure.entries:
            given[start:stop, voice] = rng.random() < 0.9
    elif rng.random() > UNAIDED + 0.2 * (not piece.chorale):
        given = _given(grid, piece.chorale, rng)
    return _thinned(grid, given, hints, rng)


def examination(piece: Study) -> tuple[Examples, np.ndarray]:
    """A lesson on the piece as it stands, with no help."""
    grid = piece.grids[0]
    return _thinned(grid, np.zeros(grid.pitch.shape, bool), Hints(), np.random.default_rng(0))


def _thinned(grid: Grid, given: np.ndarray, hints: Hints, rng: np.random.Generator) -> tuple[Examples, np.ndarray]:
    """Dull holds are thinned out, and the rest of them weigh more."""
    changes = grid.onset | (np.diff(grid.pitch, axis=0, prepend=REST) != 0)
    rate = np.bincount(grid.position, changes.mean(axis=1)) / np.bincount(grid.position).clip(1)
    chance = np.where(changes, 1, np.clip(2 * rate[grid.position, None] * (0.3 + 0.7 * (grid.pitch > 0)), 0.08, 1))
    strikes = int((grid.onset & ~given).sum())
    bands = (rng.permuted(np.tile(band, (strikes, 1)), axis=1) for band in _BANDS)
    leaps = np.hstack([band[:, :count] for band, count in zip(bands, SAMPLED, strict=True)]) - WIDEST_LEAP
    examples = examples_of(grid, given, hints, rng.random(chance.shape) < chance, grid.onset, leaps)
    choices = examples.choices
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


def _told(structure: Structure, shift: int, grid: Grid, rng: np.random.Generator) -> Structure:
    """Each kind of label is hidden at random. Rests are told roughly, so that the voice chooses its moment."""
    assert structure.keys is not None and structure.absences is not None
    slack = int(grid.pulse[0])
    blurred = [
        Span(voice, max(start + int(rng.integers(-slack, slack + 1)), 0), stop + int(rng.integers(-slack, slack + 1)))
        for voice, start, stop in structure.absences
    ]
    whole = replace(structure, keys=transposed(structure.keys, shift), absences=blurred)
    hiding = rng.choice([0, 0.2, 0.5, 1], p=[0.45, 0.2, 0.2, 0.15])
    return replace(whole, **{field.name: None for field in fields(whole) if rng.random() < hiding})


def _hints(piece: Study, grid: Grid, structure: Structure, shift: int, rng: np.random.Generator) -> Hints:
    quarter, sounding = grid.step.denominator, grid.pitch != REST

    def around(values: np.ndarray, quarters: int) -> np.ndarray:
        return uniform_filter1d(values.astype(float), quarters * quarter, axis=0, mode="mirror")

    told = {
        "style": "chorale" if piece.chorale else "fugue",
        "key": transposed(key_number(grid.key), shift),
        "density": quarter * around(grid.onset.sum(axis=1), 24) / (around(sounding.sum(axis=1), 24) + 1e-3),
        "rests": around(1 - sounding.mean(axis=1), 32).clip(0, 1),
        "closes": True,
        "fermatas": piece.fermatas if len(grid) == len(piece.grids[0]) else None,
    }
    chosen: dict = {name: value for name, value in told.items() if rng.random() < 0.8}
    return Hints(**chosen, structure=structure)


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
