"""Put a plan on a canvas. Only its entries and its pedal are fixed there; the rest is told to the model as labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from fugue.analysis.cadences import Cadence
from fugue.analysis.phrases import Span
from fugue.compose.cadence import ritardando
from fugue.compose.canvas import MUST_HOLD, Canvas, only
from fugue.compose.continuation import keep_rests
from fugue.compose.fugue.customs import Customs, begun_entries
from fugue.compose.fugue.plan import COUNTERSUBJECT, Plan
from fugue.compose.fugue.plan import Cadence as PlannedCadence
from fugue.compose.fugue.rests import absences, keep_singing
from fugue.compose.fugue.themes import RARITY, span
from fugue.compose.fugue.tuning import AVOIDED, CLIMAX
from fugue.compose.phrasing.joining import agree
from fugue.compose.phrasing.material import Material, Statement
from fugue.compose.phrasing.plan import Plan as Outline
from fugue.compose.search.manner import pace_of
from fugue.compose.search.particles import local_keys
from fugue.grid import note_spans
from fugue.score import Note, Score, Tempo
from fugue.theory.intervals import OCTAVE
from fugue.theory.keys import PROFILES, key_number

Keys = list[tuple[int, int]]  # Each a step, and the key from there on.


class Passage(NamedTuple):
    """Music that is written already, and stands in place of whatever the plan has there."""

    start: Fraction
    end: Fraction
    voices: tuple[tuple[Note, ...], ...]


def staged(plan: Plan, piece: Score, customs: Customs, kept: Sequence[Passage] = ()) -> tuple[Canvas, Outline]:
    """The canvas, and the labels for all the new music, to which the writing adds those of each episode."""
    canvas = _canvas(plan, piece, customs, kept)
    outline = _outline(plan, canvas, customs)
    labelled = outline.onto(canvas)
    outline = replace(outline, absences=tuple(absences(plan, outline, labelled, customs)))
    strays = RARITY[local_keys(labelled)] / canvas.grid.pulse[:, None]
    canvas.discourage(..., strays[:, None])
    _approach_dominants(canvas, plan, outline)
    keep_singing(canvas, outline)
    return canvas, outline


def _canvas(plan: Plan, piece: Score, customs: Customs, kept: Sequence[Passage]) -> Canvas:
    voices: list[list[Note]] = [[] for _ in piece.voices]
    for entry in plan.entries:
        voices[entry.voice] += plan.notes(entry)
    voices[-1] += _pedal(plan)
    for start, end, lines in kept:
        voices = [
            [n for n in own if n.end <= start or n.start >= end] + list(line)
            for own, line in zip(voices, lines, strict=True)
        ]
    score = piece.with_voices([*own, *new] for own, new in zip(piece.voices, voices, strict=True))
    subjects = tuple(theme.notes for theme in plan.themes if theme.name != COUNTERSUBJECT)
    score = replace(score, tempos=_tempos(plan, piece), subjects=subjects)
    canvas = Canvas.of(score, plan.start, plan.end, step=plan.step)
    for start, end, _ in kept:
        canvas.free[canvas.at(start) : canvas.at(end)] = False
    keep_rests(canvas, piece)
    for entry in plan.entries:
        canvas.free[canvas.at(entry.onset) : canvas.at(plan.span(entry).end), entry.voice] = False
    _wait_for_entries(canvas, plan)
    _set_pace(canvas, plan, customs)
    _keep_broad(canvas, plan, customs)
    if plan.ending.organ_pedals:
        canvas.attack[np.arange(len(canvas.grid)) % plan.steps(plan.footstep) != 0, -1] = MUST_HOLD
    _fill_cadences(canvas, plan)
    _hold_last_chord(canvas, plan)
    return replace(canvas, ranges=plan.compass, style="fugue", closes=True)


def _outline(plan: Plan, canvas: Canvas, customs: Customs) -> Outline:
    piece, at = customs.piece, canvas.at
    planned = (each for each in plan.entries if each.subject != COUNTERSUBJECT)
    entries = [statement(e.subject, e.voice, plan.notes(e), plan) for e in planned]
    begun = [each for each in (begun_entries(piece) if piece else ()) if _has_room(each, entries, canvas)]
    keys = [(at(time), key_number(key)) for time, key in plan.keys]
    if piece and len(piece.grid):
        keys = _turning_from(keys, piece, begun, canvas, at(plan.start + plan.stride))
    closes = [*plan.cadences, PlannedCadence(plan.last_chord, plan.key)]
    return Outline(
        stop=at(plan.start),
        keys=tuple(keys),
        entries=(*begun, *entries),
        cadences=tuple(Cadence(at(arrival), key_number(key), kind) for arrival, key, kind in closes),
        pedals=(Span(plan.voices - 1, *map(at, plan.pedal)),) if plan.pedal else (),
    )


def statement(name: str, voice: int, notes: Sequence[Note], plan: Plan) -> Statement:
    (starts, stops), pitches = note_spans(tuple(notes), plan.step).T, np.array([note.pitch for note in notes])
    keys = np.full(starts[-1] + 1 - starts[0], key_number(plan.key_at(notes[-1].start)))
    return Statement(name, voice, starts, stops, pitches, keys)


def _holds_tonic(plan: Plan) -> bool:
    return plan.pedal is not None and plan.pedal_note == "tonic"


def _turning_from(keys: Keys, piece: Material, begun: Sequence[Statement], canvas: Canvas, soonest: int) -> Keys:
    """The piece's key lasts as long as the entries that it had begun, unless its last bar has turned to the next."""
    last = begun[-1].key if begun else int(piece.keys[-1])
    heard = canvas.grid.pitch[(end := canvas.at(piece.score.end)) - min(int(canvas.grid.bar[-1]), end) : end]
    fits = PROFILES[:, heard[heard > 0] % OCTAVE].sum(axis=1)
    coming = keys[min(1, len(keys) - 1)][1]
    if not begun and fits[coming] >= fits[last]:
        return [(0, last), (soonest, coming), *keys[2:]]
    settled = max([soonest, *(each.arrival for each in begun)])
    return [(0, last), *((max(step, settled), key) for step, key in keys)]


def _has_room(begun: Statement, entries: Sequence[Statement], canvas: Canvas) -> bool:
    """An edited plan may start before an entry that the piece had begun is over."""
    fits = begun.stops[-1] < len(canvas.grid) - 2 * canvas.grid.bar[-1]
    return fits and all(each.start > begun.stops[-1] or agree(begun, each) for each in entries)


def _pedal(plan: Plan) -> list[Note]:
    if not plan.pedal:
        return []
    (start, end), low = plan.pedal, plan.compass[-1][0]
    return [Note(start, end - start, low + (plan.key.tonic + 7 * (not _holds_tonic(plan)) - low) % 12, new=True)]


def _wait_for_entries(canvas: Canvas, plan: Plan) -> None:
    """At the opening of a new fugue. In a later exposition a voice rests only before its own entry."""
    for voice in range(plan.voices * (not plan.start)):
        first = min((each.onset for each in plan.entries if each.voice == voice), default=Fraction(0))
        canvas.free[: canvas.at(first), voice] = False


def _set_pace(canvas: Canvas, plan: Plan, customs: Customs) -> None:
    """From that of the piece's last bars to its usual one, or Bach's for such a subject; and quicker in the finale."""
    grid, start, phrase = canvas.grid, canvas.at(plan.start), plan.steps(span(plan.themes[0]))
    latest = usual = customs.pace / plan.steps(plan.pulse)
    if start:
        latest, usual = pace_of(grid[max(start - phrase, 0) : start]), pace_of(grid[:start])
    finale = canvas.at(plan.finale) if plan.finale is not None else len(grid) - phrase
    turns = np.maximum.accumulate([start, start + phrase, finale, len(grid)])
    paces = np.interp(np.arange(len(grid)), turns, [latest, usual, usual, CLIMAX * usual])
    cells = grid.onset.sum(axis=1) + paces * canvas.free.sum(axis=1), (canvas.free | (grid.pitch > 0)).sum(axis=1)
    notes, sounding = (uniform_filter1d(each.astype(float), 2 * int(grid.bar[-1])) for each in cells)
    with_given = notes / np.maximum(sounding, 1)  # Busy entries should not leave the free voices idle.
    canvas.density[:] = (paces + with_given) / 2 / pace_of(grid)


def _keep_broad(canvas: Canvas, plan: Plan, customs: Customs) -> None:
    """Round a subject, the free voices leave those pulses undivided that the piece did round one of its statements."""
    pulse, grid, steps = plan.steps(plan.pulse), canvas.grid, np.arange(len(canvas.grid))
    between = (steps - canvas.at(plan.start)) % pulse != 0
    _, pulses = np.unique((steps - canvas.at(plan.start)) // pulse, return_inverse=True)
    changes = grid.onset | (np.diff(grid.pitch, axis=0, prepend=0) != 0)
    divided = np.bincount(pulses, changes.any(axis=1) & between)[pulses] > 0
    heard = customs.piece.statements if customs.piece else []
    full = [each for each in heard if (grid.pitch[each.start : each.arrival] > 0).sum(axis=1).mean() > plan.voices - 1]
    calm, lively = np.zeros((2, len(grid)), bool)
    for entry in plan.entries:
        if sources := [each for each in full if each.subject == entry.subject]:
            source, start = sources[customs.rng.integers(len(sources))], canvas.at(entry.onset)
            own = divided[source.start : source.arrival][: len(grid) - start]
            calm[start : start + len(own)] |= ~own
            lively[start : start + len(own)] |= own
    canvas.attack[calm & ~lively & ~divided & between] = MUST_HOLD


def _fill_cadences(canvas: Canvas, plan: Plan) -> None:
    """In four voices a cadence arrives on a chord with its third, and the last chord has its fifth too."""
    canvas.required = np.zeros(len(canvas.grid), np.int16)
    if plan.voices > 3:
        for arrival, key, _ in plan.cadences:
            canvas.required[canvas.at(arrival)] = 1 << (key.tonic + 4 - key.minor) % OCTAVE
        canvas.required[canvas.at(plan.last_chord)] = 1 << (plan.key.tonic + 7) % OCTAVE


def _approach_dominants(canvas: Canvas, plan: Plan, outline: Outline) -> None:
    """The bass saves the dominant for the cadence, lest it arrive early and stand still."""
    stride = plan.steps(plan.stride)
    for step, key, _ in outline.cadences:
        before = slice(max(step - 2 * stride, 0), max(step - stride, 0))
        canvas.discourage((before, -1, (key + 7) % OCTAVE), AVOIDED / plan.steps(plan.pulse))


def _hold_last_chord(canvas: Canvas, plan: Plan) -> None:
    last, third = canvas.at(plan.last_chord), 3 + (plan.ending.major_third or not plan.key.minor)
    canvas.allowed[last:] = only((plan.key.tonic + degree) % 12 for degree in (0, third, 7))
    canvas.allowed[last:, -1], canvas.attack[last + 1 :], canvas.repose[last:] = only([plan.key.tonic]), MUST_HOLD, True


def _tempos(plan: Plan, piece: Score) -> tuple[Tempo, ...]:
    """The piece's own; then, with a ritardando, slower by each beat of the two bars before the last chord."""
    tempos = tuple(tempo for tempo in piece.tempos if tempo.start <= plan.start)
    if not plan.ending.ritardando:
        return tempos
    beats = int(min(2, plan.bars - 2) * plan.metre.bar / plan.pulse)
    return tempos + ritardando(tempos[-1], plan.last_chord, plan.pulse, beats)
