"""A line to go with a subject each time it enters: the piece's own, or one that the Bach model writes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from statistics import fmean, median_low

import numpy as np

from fugue.analysis.phrases import Structure
from fugue.analysis.subjects import Analysis, Subject
from fugue.compose.canvas import EITHER, MUST_HOLD, MUST_STRIKE, SILENCE, Canvas
from fugue.compose.fugue.checks import spoils
from fugue.compose.fugue.combinations import Option, fitting, options
from fugue.compose.fugue.friction import FORBIDDEN, Strand, friction, tables
from fugue.compose.fugue.plan import COUNTERSUBJECT, THEME, Ending, Placing, Plan, PlannedEntry
from fugue.compose.fugue.themes import RARITY, changes_mode_well, span
from fugue.compose.fugue.tuning import AVOIDED, BEYOND_RANGE, BUSY, FLAW, LIKING, TRIAL
from fugue.compose.search.manner import pace_of, running_value
from fugue.compose.search.particles import Search
from fugue.compose.settings import Settings
from fugue.grid import Grid
from fugue.score import Note, Score
from fugue.theory.intervals import OCTAVE
from fugue.theory.keys import key_number
from fugue.theory.metre import HALF_BAR


def accompany(
    plan: Plan, entry: PlannedEntry, others: Sequence[PlannedEntry], voices: Iterable[int]
) -> list[PlannedEntry]:
    """The countersubject against this entry, in the first of these voices where it fits well; or nothing."""
    return [each.entry for each in placings(plan, entry, others, voices)[:1]]


def placings(plan: Plan, entry: PlannedEntry, others: Sequence[PlannedEntry], voices: Iterable[int]) -> list[Option]:
    """The best first."""
    if (
        plan.themes[-1].name != COUNTERSUBJECT
        or entry.form not in ("upright", "answer")
        or entry.subject != owner(plan)
        or (entry.key.minor != plan.key.minor and not changes_mode_well(plan.themes[-1], plan.key))
    ):
        return []
    onset = entry.onset + plan.themes[-1].notes[0].start - plan.theme(entry.subject).notes[0].start
    order = [voice for voice in voices if not plan.is_for_feet(voice)]
    found = fitting(plan, options(plan, COUNTERSUBJECT, [onset], [entry.key], ["upright"], order), others)
    found = [each._replace(cost=each.cost + AVOIDED * order.index(each.entry.voice)) for each in found]
    return sorted(found, key=lambda each: each.cost)


def in_place(plan: Plan, line: Subject) -> Placing:
    """The entries of another countersubject, in the voices that have the plan's own, wherever it fits."""
    lag = plan.themes[-1].notes[0].start - plan.theme(owner(plan)).notes[0].start
    voices = {each.onset - lag: each.voice for each in plan.entries if each.subject == COUNTERSUBJECT}
    entries, found = [each for each in plan.entries if each.subject != COUNTERSUBJECT], list[PlannedEntry]()
    plan = replace(plan, themes=(*plan.themes[:-1], line))
    for entry in (each for each in entries if each.onset in voices):
        near = [each for each in entries + found if abs(each.onset - entry.onset) < 2 * span(plan.theme(entry.subject))]
        found += accompany(plan, entry, near, [voices[entry.onset]])
    return tuple(each for each in found if not any(spoils(plan, each, cadence) for cadence in plan.cadences))


def owner(plan: Plan) -> str:
    """The subject that the countersubject goes with."""
    names = [theme.name for theme in plan.themes]
    return THEME if THEME in names else names[0]


def found_in(score: Score, analysis: Analysis, plan: Plan) -> tuple[Subject, ...]:
    """What accompanies the first subject's second entry, in the voice that had the first; if it can be used again."""
    theme = plan.themes[0]
    entries = [entry for entry in analysis.entries if entry.subject == theme.name and entry.form in ("real", "tonal")]
    if len(entries) < 2 or entries[0].voice == entries[1].voice:
        return ()
    first, second = entries[:2]
    answer = [score.voices[second.voice][index] for index in second.notes]
    shift = median_low(own.pitch - heard.pitch for own, heard in zip(theme.notes, answer, strict=False))
    line = [note for note in score.voices[first.voice] if first.end < note.start <= answer[-1].start]
    return _ranked(plan, theme, [(_moved(line, theme.notes[0].start - second.onset, shift), 0)])


def written_for(plan: Plan, theme: Subject, motion: float, seed: int, drafts: int) -> tuple[Subject, ...]:
    """So many lines by the Bach model, the best first. With the subject they strike `motion` times to a pulse.

    A voice has the subject, and goes on above another that repeats it; so the line is in the home key throughout.
    """
    low = plan.ranges[0][0] + BEYOND_RANGE
    middle = (round(fmean(note.pitch for note in theme.notes)) - low) % OCTAVE + low
    ranges = (middle - OCTAVE, middle + OCTAVE), (middle - 2 * OCTAVE, middle)
    duet = replace(plan, start=Fraction(0), ranges=ranges, ending=Ending())
    first = PlannedEntry(theme.name, 0, theme.notes[0].start + plan.metre.bar, plan.key)
    delay = -(-span(theme) // plan.stride) * plan.stride
    upper, lower = duet.notes(first), duet.notes(first._replace(voice=1, onset=first.onset + delay))
    end = max(lower[-1].start, lower[0].start + plan.metre.bar + plan.pulse)  # A very short subject is outlasted.
    canvas = _duet(duet, upper, lower, end, motion)
    search, lines = Search(canvas, Settings(seed=seed, polish=TRIAL)), []
    for draft in range(drafts):
        canvas.attack[:, 0] = _complement(canvas.grid, motion, draft % 2, search.rng)
        music, merit, _ = search.write(canvas, search.opening(), len(canvas.grid), lambda music: None)
        line = [note for note in canvas.written(search.grid(music)).voices[0] if upper[-1].end < note.start <= end]
        lines.append((_moved(line, -delay - plan.metre.bar, 0), merit))
    return _ranked(plan, theme, lines)


def _duet(plan: Plan, upper: list[Note], lower: list[Note], end: Fraction, motion: float) -> Canvas:
    """On a pulse the upper voice avoids the fifth, which inverts into a fourth; and on a strong beat the dominant
    against the key's third, which in the bass turns the tonic chord upside down."""
    score = Score((tuple(upper), tuple(lower)), plan.key, (plan.metre,))
    canvas = Canvas.of(score, upper[-1].end, end + plan.pulse, [0], plan.step)
    grid, pulse, key = canvas.grid, plan.steps(plan.pulse), key_number(plan.key)
    pulses = np.arange(0, len(grid), pulse)
    canvas.discourage((pulses, 0, (grid.pitch[pulses, 1] + 7) % OCTAVE), AVOIDED)
    thirds = np.flatnonzero((grid.stress >= HALF_BAR) & ((grid.pitch[:, 1] - key) % OCTAVE == 4 - plan.key.minor))
    canvas.discourage((thirds, 0, (key + 7) % OCTAVE), AVOIDED)
    canvas.discourage(..., AVOIDED * RARITY[key] / pulse)
    canvas.allowed[:, 0, SILENCE], canvas.density[:] = False, BUSY * motion / pulse / pace_of(grid)
    structure = Structure(keys=np.full(len(grid), key))
    return replace(canvas, ranges=plan.ranges, style="fugue", structure=structure)


def _complement(grid: Grid, motion: float, ties: int, rng: np.random.Generator) -> np.ndarray:
    """Attacks for the upper voice: it walks where the lower one runs, runs often enough to keep up the motion where
    that one waits, and is tied over so many of its strong notes. With ties it runs no more than it must."""
    pulse, struck, steps = int(grid.pulse[-1]), grid.onset[:, 1], np.arange(len(grid))
    quickest = running_value(pulse, motion / 2 / pulse)
    is_fine = (steps % quickest == 0) & (steps % (2 * quickest if pulse % (2 * quickest) == 0 else pulse) != 0)
    waits = np.add.reduceat(struck & is_fine, steps[::pulse]) == 0
    share = (motion - 1) / max(pulse // quickest - 1, 1)
    runs = (waits & (rng.random(len(waits)) < share))[steps // pulse]
    attack = np.select(
        [is_fine & runs, is_fine & (~waits[steps // pulse] | (ties > 0))], [MUST_STRIKE, MUST_HOLD], EITHER
    )
    strong = np.flatnonzero(struck & (grid.stress >= HALF_BAR))[1:-1]
    attack[rng.permutation(strong)[:ties]] = MUST_HOLD
    return attack


def _moved(line: Sequence[Note], time: Fraction, semitones: int) -> list[Note]:
    single = {note.start: note for note in line}.values()
    return [Note(note.start + time, note.length, note.pitch + semitones) for note in single]


def _ranked(plan: Plan, theme: Subject, lines: list[tuple[list[Note], float]]) -> tuple[Subject, ...]:
    """The best part of each of these lines, which come with their merits."""
    cuts = (
        [(_cost(plan, theme, part) - LIKING * merit, part) for part in _parts(line, plan, theme)]
        for line, merit in lines
    )
    return tuple(Subject(COUNTERSUBJECT, part) for _, part in sorted(map(min, filter(None, cuts))))


def _parts(line: list[Note], plan: Plan, theme: Subject) -> Iterator[tuple[Note, ...]]:
    """The line with up to a stride taken off either end. It ends on a beat, and not after a wide leap."""
    line = [note for note in line if note.start > theme.notes[0].start]
    lands = (n for n in range(1, len(line)) if abs(line[n].pitch - line[n - 1].pitch) in (1, 2, 3, 4, 5, 7, 8, 9))
    pulses = int(plan.stride / plan.pulse)
    ends = [index for index in lands if line[index].start % plan.pulse == 0][-pulses:]
    starts = {sum(note.start < line[0].start + n * plan.pulse for note in line) for n in range(pulses + 1)}
    for first in sorted(starts):
        for last in ends:
            if last - first >= 2:
                yield (*line[first:last], line[last]._replace(length=min(line[last].length, plan.pulse)))


def frictions(plan: Plan, theme: Subject, line: Sequence[Note]) -> list[float]:
    """Of the line above and below the subject, and above and below its answer, each in its best octave."""
    duet = replace(plan, start=Fraction(0), ranges=plan.ranges[:2])
    answer = _moved(plan.shape(PlannedEntry(theme.name, 0, Fraction(0), plan.key, "answer")), theme.notes[0].start, 0)
    strand, found = Strand.of(line, 0, plan.key, duet), []
    for form in (theme.notes, answer):
        level = round((np.mean([note.pitch for note in form]) - np.mean([note.pitch for note in line])) / OCTAVE)
        for voice, octave in ((0, 1), (1, -1)):
            own = [strand._replace(voice=voice, shift=OCTAVE * (level + n * octave)) for n in range(3)]
            found.append(float(friction(own, [Strand.of(form, 1 - voice, plan.key, duet)], duet).min()))
    return found


def _cost(plan: Plan, theme: Subject, line: tuple[Note, ...]) -> float:
    """Low for a long, singable line with a rhythm of its own, which fits on both sides of the subject."""
    pulses, pitches = float(span(theme) / plan.pulse), [note.pitch for note in line]
    unusable = tables().limits[1] * pulses
    rubs = [unusable if cost >= FORBIDDEN else cost for cost in frictions(plan, theme, line)]
    missed = max(pulses - float((line[-1].start - line[0].start) / plan.pulse), 0)
    starts, own = ({note.start for note in notes} for notes in (theme.notes, line))
    together = len(starts & own) / len(starts | own) * pulses
    monotony = max(np.unique([note.length for note in line], return_counts=True)[1]) / len(line) * pulses
    idle = sum(max(float((note.length - plan.stride) / plan.pulse), 0) for note in line)
    leaps = np.abs(np.diff(pitches))
    awkward = ((leaps == 6) | (leaps > 7) & (leaps != OCTAVE)).sum() + max(np.ptp(pitches) - OCTAVE, 0)
    return sum(rubs) + len(rubs) * tables().limits[0] * missed + FLAW * (together + monotony + awkward + idle)
