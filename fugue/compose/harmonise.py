"""Set a given line in four parts, as a chorale of Bach's or as a plain hymn."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from fugue.analysis.breaths import phrase_ends
from fugue.analysis.faults import find_faults
from fugue.compose.canvas import Canvas, Progress
from fugue.compose.choir import chorale, frame, mending
from fugue.compose.choir.chorale import Chorale
from fugue.compose.choir.demands import Demand, from_figures, from_symbols, place_in
from fugue.compose.choir.descant import descant_canvas
from fugue.compose.choir.guessing import with_likeliest_bass
from fugue.compose.choir.options import BASS, SOPRANO, STYLES, Pin, RefusedPinError, Style
from fugue.compose.choir.pins import read_pins
from fugue.compose.choir.plain import PlainHymn
from fugue.compose.choir.singing import as_sung, spelled
from fugue.compose.choir.tune import given_parts, heard_key, with_last_verse
from fugue.compose.choir.underlay import with_last_stanza
from fugue.compose.sampler import fill
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.grid import Grid
from fugue.models import registry
from fugue.score import Key, Note, Score

FRESH = {"chorale": 5.0, "plain": 1.2}  # What the last verse pays for each of the first one's bass notes.
PATIENCE = {"quick": 0, "bound": 6, "free": mending.ROUNDS}  # Rounds of mending. Figures and pins may force an error.


class Kept(NamedTuple):
    """An earlier setting of the same tune, which is to change from `start` to `end`, and little elsewhere."""

    setting: Score
    start: Fraction
    end: Fraction


class Task(NamedTuple):
    given: Score  # In four voices, some of them empty.
    voice: int
    canvas: Canvas
    ends: list[Note]  # Of its phrases.
    demands: list[Demand]
    lag: Fraction  # Of the last verse behind the first, if it has music of its own.

    def is_set_by(self, setting: Score) -> bool:
        """Whether it has the given notes, and a note wherever one is to be written."""
        if len(setting.voices) < 4 or setting.end != self.given.end:
            return False
        grid, own = self.grid_of(setting), self.canvas.grid
        return bool(np.where(self.canvas.free, grid.pitch > 0, grid.pitch == own.pitch).all())

    def grid_of(self, setting: Score) -> Grid:
        """Without any descant."""
        return Grid.of(replace(setting, voices=setting.voices[-4:], key=self.canvas.score.key), self.canvas.grid.step)

    def finish(self, grid: Grid) -> Score:
        return as_sung(replace(self.canvas.written(grid), key=self.given.key), self.voice)


def harmonise(
    melody: Score,
    settings: Settings = Settings(),  # noqa: B008  (It is frozen.)
    *,
    voice: int = 0,
    key: Key | None = None,
    best: bool = False,
    style: Style = "chorale",
    pins: Sequence[Pin] = (),
    descant: bool = False,
    last_verse: bool = False,
    kept: Kept | None = None,
    progress: Progress | None = None,
) -> Score:
    """Four voices, of which `voice` (0 is the soprano, 3 the bass) is the given line.

    `best` asks for the likeliest setting, where otherwise each seed draws another. The melody's chord symbols and
    figures are followed, and a remark names those that cannot be. A pin that cannot raises `RefusedPinError`.
    `last_verse` goes through the tune again with other harmony; a `descant` is a fifth voice on top, the last time.
    """
    if settings.model != "dummy" and not registry.is_pretrained(settings.model):
        raise FugueError(f"{settings.model} cannot write three voices to a line; the bach model can")
    if style not in STYLES:
        raise FugueError(f"there is no style called {style!r}; use {' or '.join(STYLES)}")
    task = harmonising_task(melody, voice, key, pins, last_verse)
    if not task.canvas.free.any():
        return task.given
    if style == "plain":
        grid = _plain(task, settings, best)
    elif settings.model == "dummy":
        grid = task.grid_of(fill(task.canvas, settings, progress))
    else:
        grid = _chorale(task, settings, best, kept, progress)
    setting = replace(task.finish(grid), remarks=(*task.given.remarks, *_unmet(task, grid)))
    setting = replace(setting, remarks=(*setting.remarks, *_forced_errors(task, setting))) if pins else setting
    return spelled(_with_descant(setting, task, settings) if descant else setting)


def harmonising_task(
    melody: Score, voice: int = 0, key: Key | None = None, pins: Sequence[Pin] = (), last_verse: bool = False
) -> Task:
    given = given_parts(replace(melody, key=key or melody.key), voice)
    if not key and voice != BASS and (heard := heard_key(given.voices[voice], given.key)) != given.key:
        given = replace(given, key=heard, remarks=(*given.remarks, f"The tune is heard in {heard}."))
    indices, count = phrase_ends(given, given.voices[voice]), len(given.voices[voice])
    given, lag = with_last_verse(with_last_stanza(given, voice), voice) if last_verse else (given, Fraction(0))
    ends = [given.voices[voice][index + turn * count] for turn in range(1 + last_verse) for index in indices]
    canvas, fixed = frame.choir_canvas(given, voice, ends), read_pins(given, voice, pins, ends)
    frame.close_in(canvas, given.key, voice, ends[len(indices) - 1 :: len(indices)], key not in (None, melody.key))
    frame.set_keys(canvas, fixed.keys)
    demands = [*from_symbols(given), *(from_figures(given) if given.figures else ()), *fixed.demands]
    for demand in demands:
        frame.impose(canvas, demand)
    return Task(given, voice, canvas, ends, demands, lag)


def _plain(task: Task, settings: Settings, best: bool) -> Grid:
    hymn = PlainHymn(task.canvas, None if best and not settings.seed else settings.seed, settings.power or 1)
    grid = hymn.write()
    if task.lag:
        grid = hymn.rewrite(grid, _avoid_first_verse(task, grid, FRESH["plain"]))
    return mending.mend(task.canvas, grid, task.finish, hymn.rewrite, PATIENCE["bound" if task.demands else "free"])


def _chorale(task: Task, settings: Settings, best: bool, kept: Kept | None, progress: Progress | None) -> Grid:
    canvas, settings = task.canvas, replace(settings, polish=1) if best else settings
    if settings.mode != "steered":
        return Chorale(canvas, settings).write(progress)
    doubts, is_sung = chorale.doubts_of(canvas, task.voice, settings, best), any(n.words for n in task.given.notes)
    chorale.keep_to_outline(canvas, doubts, best)
    if best or (is_sung and settings.length_bias >= 0):
        chorale.leave_out_ornaments(canvas)
    if is_sung and not task.given.key.mode:
        chorale.keep_near_home(canvas)
    writer, steps = Chorale(canvas, settings), np.arange(len(canvas.grid))
    if kept:
        around = (canvas.at(kept.start) <= steps) & (steps < canvas.at(kept.end))
        grid = writer.rewrite(task.grid_of(kept.setting), around)
    elif best and task.voice == SOPRANO and not task.demands:
        grid = writer.search.fill(with_likeliest_bass(canvas, doubts[:, BASS]), progress)
    else:
        grid = writer.write(progress)
    if task.lag and not kept:
        grid = writer.rewrite(grid, _avoid_first_verse(task, grid, FRESH["chorale"]))
    patience = PATIENCE["quick" if not settings.polish else "bound" if task.demands else "free"]

    def rewrite(grid: Grid, steps: np.ndarray) -> Grid:
        if progress:  # The user may want to stop.
            progress(1.0, lambda: task.finish(grid))
        return writer.rewrite(grid, steps)

    return mending.mend(canvas, grid, task.finish, rewrite, patience)


def _avoid_first_verse(task: Task, grid: Grid, cost: float) -> np.ndarray:
    """Make its bass costly on the last verse's strong beats, other than at cadences. Returns that verse's steps."""
    canvas, lag = task.canvas, task.canvas.at(task.lag)
    again = np.arange(len(grid)) >= lag + canvas.free.any(axis=1).argmax()
    closing = canvas.repose | np.roll(canvas.repose, -int(grid.pulse[0]))
    steps = np.flatnonzero(again & (grid.stress > 2) & ~closing)
    part = BASS if canvas.free[:, BASS].any() else 0
    canvas.discourage((steps, part, grid.pitch[steps - lag, part] % 12), cost)
    return again


def _unmet(task: Task, grid: Grid) -> list[str]:
    """Remarks on the chord symbols and figures that had to give way. A pin that did is refused."""
    canvas, missed = task.canvas, []
    steps = [flaw.first for flaw in mending.breaches(canvas, grid)]
    for demand in reversed(task.demands):
        inside = [step for step in steps if canvas.at(demand.start) <= step < canvas.at(demand.end)]
        steps = [step for step in steps if step not in inside]
        if inside and demand.pin:
            reason = "the voices cannot reach it within their ranges and without parallels"
            raise RefusedPinError(demand.pin, place_in(task.given, demand.pin.start), reason)
        missed += [f"{demand.name} at {place_in(task.given, demand.start)}"] * bool(inside)
    return [f"These could not be followed without parallels: {'; '.join(missed[::-1][:12])}."] * bool(missed)


def _forced_errors(task: Task, setting: Score) -> Iterator[str]:
    """Remarks on the errors that pins have brought. Consecutive fifths or octaves refuse them."""
    for fault in find_faults(setting, rules="chorale"):
        pins = [each.pin for each in task.demands if each.pin and each.start <= fault.onset <= each.end]
        if pins and fault.severity == "error":
            if fault.kind.endswith(("fifths", "octaves")):
                pin = max(pins)
                raise RefusedPinError(pin, place_in(setting, pin.start), f"it would make {fault.kind}")
            yield f"The fixed harmony makes an error. {fault.headline(setting.voice_names)}."


def _with_descant(setting: Score, task: Task, settings: Settings) -> Score:
    canvas = descant_canvas(setting, task.canvas, task.given.voices[task.voice][0].start + task.lag)
    if not canvas.free.any():
        return setting
    writer = Chorale(canvas, replace(settings, model="bach") if settings.model == "dummy" else settings)

    def finish(grid: Grid) -> Score:
        return as_sung(replace(canvas.written(grid), key=setting.key), task.voice + 1)

    return finish(mending.mend(canvas, writer.write(), finish, writer.rewrite, PATIENCE["bound"]))
