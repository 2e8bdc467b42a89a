"""The tables that make a model's takes resemble the piece, and what the sliders do to them.

Fitting writes a trial take, multiplies each weight by a damped ratio of the piece's count to the take's, and repeats.
"""

from dataclasses import replace

import numpy as np

from fugue.analysis.viewpoints import (
    CONSONANCE,
    VIEWPOINTS,
    WIDEST_GAP,
    habits,
    hazards,
    histograms,
    shares,
)
from fugue.compose.canvas import Canvas
from fugue.compose.draw import Tables
from fugue.compose.settings import Settings
from fugue.compose.writer import Writer
from fugue.grid import REST, Grid
from fugue.models.base import Model, Report
from fugue.score import Score

ROUNDS = 30
TRIAL_QUARTERS = 120
HABIT = 4  # The weight, in notes, of general habits beside the piece's own counts. It matters only to short pieces.
UNRESOLVED = 0.05
PACE = 16.0  # The odds on ending a note change by this factor at each end of the length slider.

Counts = dict[str, np.ndarray]


def fit_tables(model: Model, piece: Grid, report: Report) -> Tables:
    """For takes that go on from `piece`, with the model's own power."""
    canvas, aims = _trial_canvas(piece), _aims(piece)
    tables, later = first_guess(piece), []
    for turn in range(ROUNDS):
        take = Writer(canvas, model, tables, model.power, "steered", seed=(1 << 40) + turn).write()[len(piece) :]
        tables = _corrected(tables, aims, _counts(take, piece), damping=0.8 if turn < ROUNDS // 3 else 0.4)
        later += [tables] if turn >= ROUNDS // 2 else []
        report((turn + 1) / ROUNDS)
    return Tables(*(np.exp(np.log(versions).mean(axis=0)) for versions in zip(*later, strict=True)))


def first_guess(piece: Grid) -> Tables:
    aims = _aims(piece)
    ending = hazards(aims["length"]).clip(1e-4, 0.95)
    position, pitch_class, melodic, harmonic = (shares(aims[each.name]) + 1e-4 for each in VIEWPOINTS[1:])
    rests = aims["rests"][0] / aims["rests"][1]
    guess = ending / (1 - ending), position, pitch_class**0.5, melodic, harmonic**0.5, rests, np.array([UNRESOLVED])
    return _levelled(Tables(*guess), aims)


def adjusted(tables: Tables, piece: Grid, settings: Settings) -> Tables:
    """Below 1 a slider fades its table out; above 1 it leans further towards what the table favours."""

    def slid(table: np.ndarray, value: float, favoured: np.ndarray, against: float = 0) -> np.ndarray:
        """With `against`, low values also undo what the model does of itself."""
        return table**value * favoured ** (against * (value - 1)) if value < 1 else table * favoured ** (value - 1)

    aims, usual, pace = _aims(piece), habits(piece), PACE**-settings.length_bias
    favourites = (aims["pitch_class"] / aims["pitch_class"].max()).clip(0.05) ** 2
    slid_tables = Tables(
        length=tables.length * pace,
        position=slid(tables.position, settings.position, usual["position"]),
        pitch_class=slid(tables.pitch_class, settings.pitch_class, favourites, against=0.3),
        melodic=slid(tables.melodic, settings.melody, usual["melodic"]),
        harmonic=slid(tables.harmonic, settings.harmony, np.resize(CONSONANCE, WIDEST_GAP + 1)),
        rests=tables.rests * [min(1 / pace, 1), 1],
        unresolved=tables.unresolved**settings.harmony,
    )
    return _levelled(slid_tables, aims)


def _levelled(tables: Tables, aims: Counts) -> Tables:
    """Scale the tables that would otherwise change the pace too: the usual interval weighs as much as a rest."""
    usual = np.exp(shares(aims["harmonic"]) @ np.log(tables.harmonic))
    return tables._replace(
        position=tables.position / np.sqrt(tables.position).mean() ** 2, harmonic=tables.harmonic / usual
    )


def _corrected(tables: Tables, aims: Counts, found: Counts, damping: float) -> Tables:
    def ratio(wanted: np.ndarray, got: np.ndarray, slack: float = 1.0) -> np.ndarray:
        return ((wanted + slack) / (got + slack)).clip(0.2, 5) ** damping

    ended, lasting = found["length"], found["length"][::-1].cumsum()[::-1]
    due = lasting * hazards(aims["length"])
    factors = {"length": ratio(due, ended) / ratio(lasting - due, lasting - ended)}
    for name in ("position", "pitch_class", "melodic"):
        factors[name] = ratio(shares(aims[name]) * found[name].sum(), found[name])
    factors["harmonic"] = ratio(shares(aims["harmonic"]) * found["harmonic"].sum(), found["harmonic"], slack=8) ** 0.5
    factors["rests"] = ratio(aims["rests"][0] / aims["rests"][1] * found["rests"][1], found["rests"][0])
    weights = {name: (getattr(tables, name) * factor).clip(1e-6, 1e4) for name, factor in factors.items()}
    return _levelled(tables._replace(**weights), aims)


def _counts(grid: Grid, like: Grid) -> Counts:
    """The five histograms, and for rests [[exits, entries], [the chances for each]]. Long rests count as shorter."""
    counts = histograms(grid, like)
    edges = np.diff((grid.pitch == REST).T.astype(int), prepend=0, append=0).ravel()
    rests = (np.flatnonzero(edges < 0) - np.flatnonzero(edges > 0)).clip(max=len(counts["length"]) - 1)
    silent = grid.pitch == REST
    exits, entries = (silent[1:] & ~silent[:-1]).sum(), (silent[:-1] & ~silent[1:]).sum()
    return counts | {"rests": np.array([[exits, entries], [grid.onset.sum(), rests.sum()]])}


def _aims(piece: Grid) -> Counts:
    counts = _counts(piece, piece)
    aims = {name: counts[name] + HABIT * shares(habit) for name, habit in habits(piece).items()}
    exits, entries = counts["rests"][0] + [0.1, 1]
    notes, waiting = counts["rests"][1] + [HABIT, piece.beat[-1]]
    return aims | {
        "rests": np.array([[min(exits, notes / 2), max(entries, waiting / len(aims["length"]))], [notes, waiting]])
    }


def _trial_canvas(piece: Grid) -> Canvas:
    """The piece, and free bars after it in its last metre."""
    steps, bar = TRIAL_QUARTERS // piece.step, piece.bar[-1]
    cells = ((0, steps), (0, 0))
    grid = replace(
        piece,
        pitch=np.pad(piece.pitch, cells),
        onset=np.pad(piece.onset, cells),
        position=np.append(piece.position, (piece.position[-1] + 1 + np.arange(steps)) % bar),
        bar=np.pad(piece.bar, cells[0], "edge"),
        beat=np.pad(piece.beat, cells[0], "edge"),
    )
    free = np.pad(np.zeros(piece.pitch.shape, bool), cells, constant_values=True)
    return Canvas.over(Score(()), grid, free)
