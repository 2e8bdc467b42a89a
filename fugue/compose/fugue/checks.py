"""Why a plan cannot work, in words that say what to change."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from fugue.analysis import faults
from fugue.compose.fugue.combinations import fitting, options
from fugue.compose.fugue.friction import FORBIDDEN, friction, strands_of
from fugue.compose.fugue.plan import COUNTERSUBJECT, PEDALBOARD, THEME, Cadence, Plan, PlannedEntry
from fugue.compose.fugue.tuning import SHORTLIST
from fugue.grid import Grid
from fugue.score import Score

FAR_BEYOND = 9  # Semitones outside a voice's range.


def problems(plan: Plan, piece: Score) -> list[str]:
    """Empty if the plan can be written after this piece."""
    if len(piece.voices) != plan.voices or not plan.start - plan.metre.bar * 4 <= piece.end <= plan.last_chord:
        return ["This plan was made for another piece, or leaves no room after it."]
    if piece.bar_at(plan.start).start != plan.start or piece.bar_at(plan.start).metre[:2] != plan.metre[:2]:
        return ["This plan was made for a piece in another metre."]
    if plan.bars < 2:
        return ["A fugue needs at least two bars to close."]
    found = [f"{_name(entry, piece)} {why}." for entry in plan.entries for why in _misplaced(entry, plan, piece)]
    for cadence in plan.cadences:
        if not max(piece.end, plan.start) + plan.pulse <= cadence.arrival <= plan.last_chord - plan.metre.bar:
            found.append(f"The cadence in {cadence.key} lies outside the new music, or too near its end.")
    return found or list(_clashes(plan, piece))


def spoils(plan: Plan, entry: PlannedEntry, cadence: Cadence) -> bool:
    """Does the entry have a note that is foreign to the cadence's dominant or its last chord, as either is struck?"""
    is_bass, minor = entry.voice == plan.voices - 1, cadence.key.minor
    last = (9 - minor, 0, 4 - minor) if cadence.kind == "interrupted" else (0, 4 - minor, 7)
    if not entry.onset <= cadence.arrival < plan.span(entry).end + 2 * plan.metre.beat:
        return False
    chords = {cadence.arrival - plan.metre.beat: (7, 11, 2, 5, 0), cadence.arrival: last}
    return any(
        note.start <= time < note.end and (note.pitch - cadence.key.tonic) % 12 not in (chord[:1] if is_bass else chord)
        for note in plan.notes(entry)
        for time, chord in chords.items()
    )


def _misplaced(entry: PlannedEntry, plan: Plan, piece: Score) -> Iterator[str]:
    notes = plan.notes(entry)
    low, high = plan.compass[entry.voice]
    lowest, highest = min(note.pitch for note in notes), max(note.pitch for note in notes)
    leeway = FAR_BEYOND + max(highest - lowest - (high - low), 0)
    if entry.onset < plan.start or (piece.end > plan.start and entry.onset < piece.end):
        yield "starts before the piece has broken off: move it later"
    elif (late := notes[-1].end + plan.pulse - plan.last_chord) > 0 and not _closes(entry, plan):
        yield f"runs into the final cadence: move it earlier, or add {-(-late // plan.metre.bar)} to the number of bars"
    elif lowest < max(low - leeway, 1) or highest > min(high + leeway, 127):
        yield "lies far outside that voice's range: change its octave or its voice"
    elif plan.is_for_feet(entry.voice) and (lowest < PEDALBOARD[0] or highest > PEDALBOARD[1]):
        yield "does not fit the organ's pedals: change its octave, its key or its voice"
    elif spoilt := [cadence for cadence in plan.cadences if spoils(plan, entry, cadence)]:
        yield f"runs across the cadence in {place(spoilt[0].arrival, piece)}: move one of them"


def _closes(entry: PlannedEntry, plan: Plan) -> bool:
    """Whether it ends on the tonic of the last chord, and belongs to the cadence."""
    last, cadence = plan.notes(entry)[-1], Cadence(plan.last_chord, plan.key)
    return last.start == plan.last_chord and last.pitch % 12 == plan.key.tonic and not spoils(plan, entry, cadence)


def _clashes(plan: Plan, piece: Score) -> Iterator[str]:
    strands = strands_of(plan.entries, plan)
    for one, other in np.argwhere(np.triu(friction(strands, strands, plan, lenient=True), 1) >= FORBIDDEN).tolist():
        first, second = plan.entries[one], plan.entries[other]
        fault = _fault(first, second, plan, piece)
        yield f"{_name(second, piece)} {fault} {_name(first, piece, lower=True)}. {_remedy(second, plan, piece)}"


def _fault(first: PlannedEntry, second: PlannedEntry, plan: Plan, piece: Score) -> str:
    if first.voice == second.voice:
        return "overlaps, or leaves no breath after,"
    grid = Grid.of(piece.with_voices([plan.notes(first), plan.notes(second)]), plan.step)
    if len(found := faults.parallels(grid)):
        interval = "fifths" if np.ptp(grid.pitch[found[0, 0]]) % 12 else "octaves"
        return f"makes parallel {interval}, in {place(int(found[0, 0]) * plan.step, piece)}, with"
    return "clashes too often, or crosses too long, with"


def _remedy(entry: PlannedEntry, plan: Plan, piece: Score) -> str:
    """The nearest start at which the entry would fit."""
    onsets = [entry.onset + n * plan.pulse for n in range(-SHORTLIST // 2, SHORTLIST // 2)]
    others = list(plan.entries)
    others.remove(entry)
    candidates = options(plan, entry.subject, onsets, [entry.key], [entry.form], [entry.voice])
    found = [option.entry for option in fitting(plan, candidates, others) if option.entry.octave == entry.octave]
    found = [each for each in found if not any(_misplaced(each, plan, piece))]
    nearest = min(found, key=lambda each: abs(each.onset - entry.onset), default=None)
    return f"It would fit from {place(nearest.onset, piece)}." if nearest else "Try another voice, key or form."


def _name(entry: PlannedEntry, piece: Score, lower: bool = False) -> str:
    name = label(entry.subject) if lower else label(entry.subject)[0].upper() + label(entry.subject)[1:]
    return f"{name} ({piece.voice_names[entry.voice]}, {place(entry.onset, piece)})"


def label(subject: str) -> str:
    return {COUNTERSUBJECT: "the countersubject", THEME: "the main theme"}.get(subject, f"subject {subject}")


def place(time: Fraction, piece: Score) -> str:
    bar = piece.bar_at(time)
    beat = (time - bar.start) / bar.metre.beat + 1
    return f"bar {bar.number}" + (f", beat {float(beat):g}" if bar.start < time < bar.end else "")
