"""A line to go with a subject each time it enters: the piece's own, or one that the Bach model writes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from statistics import median_low

import numpy as np

from fugue.analysis.subjects import Analysis, Subject
from fugue.compose.canvas import SILENCE, Canvas
from fugue.compose.fugue.combinations import fitting, options
from fugue.compose.fugue.friction import Strand, friction
from fugue.compose.fugue.plan import COUNTERSUBJECT, Plan, PlannedEntry
from fugue.compose.fugue.themes import dominant_of, span
from fugue.compose.sampler import fill
from fugue.compose.settings import Settings
from fugue.grid import Grid
from fugue.score import Note, Score

DRAFTS = 8
NOTES_A_BEAT = 1.5
UNUSABLE = 8.0  # What it costs not to fit above or below the subject, or its answer.


def accompany(
    plan: Plan, entry: PlannedEntry, others: Sequence[PlannedEntry], voices: Iterable[int]
) -> list[PlannedEntry]:
    """The countersubject against this entry, in the first of these voices where it fits; or nothing."""
    if plan.themes[-1].name != COUNTERSUBJECT or entry.form not in ("upright", "answer"):
        return []
    onset = entry.onset + plan.themes[-1].notes[0].start - plan.theme(entry.subject).notes[0].start
    order = list(voices)
    found = fitting(plan, options(plan, COUNTERSUBJECT, [onset], [entry.key], ["upright"], order), others)
    return [option.entry for option in sorted(found, key=lambda o: o.cost + order.index(o.entry.voice))[:1]]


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
    return _best(plan, theme, [_moved(line, theme.notes[0].start - second.onset, shift)])


def written_for(plan: Plan, theme: Subject, seed: int) -> tuple[Subject, ...]:
    """The best of a few lines that the Bach model writes against the answer."""
    duet = replace(
        plan, start=Fraction(0), ranges=((60, 79), (48, 69)), ending=plan.ending._replace(organ_pedals=False)
    )
    first = PlannedEntry(theme.name, 0, theme.notes[0].start, plan.key)
    delay = -(-span(theme) // plan.stride) * plan.stride
    second = PlannedEntry(theme.name, 1, first.onset + delay, dominant_of(plan.key), "answer")
    subject, answer = duet.notes(first), duet.notes(second)
    end = max(answer[-1].start, second.onset + plan.metre.bar + plan.pulse)  # A very short subject is outlasted.
    canvas = _duet(duet, subject, answer, end)
    shift = median_low(own.pitch - heard.pitch for own, heard in zip(theme.notes, answer, strict=True))
    takes = (fill(canvas, Settings(seed=seed * DRAFTS + draft, polish=0.6)).voices[0] for draft in range(DRAFTS))
    lines = [[note for note in take if subject[-1].end < note.start <= end] for take in takes]
    return _best(plan, theme, [_moved(line, -delay, shift) for line in lines])


def _duet(plan: Plan, subject: list[Note], answer: list[Note], end: Fraction) -> Canvas:
    """No fifth on a strong beat, which would turn into a fourth when the voices change places."""
    score = Score((tuple(subject), tuple(answer)), plan.key, (plan.metre,))
    canvas = Canvas.of(score, subject[-1].end, end + plan.stride, [0], plan.step)
    strong = np.arange(0, len(canvas.grid), canvas.at(plan.stride))
    canvas.allowed[strong, 0, (canvas.grid.pitch[strong, 1] + 7) % 12] = False
    canvas.allowed[:, 0, SILENCE] = False
    canvas.keys[canvas.at(answer[0].start) :, 0] = dominant_of(plan.key).tonic
    rate = len(subject) / float((subject[-1].end - subject[0].start) / plan.pulse)
    canvas.density[:] = np.clip(NOTES_A_BEAT / rate, 0.9, 2.2)  # It should move where the subject does not.
    canvas.ranges, canvas.style = plan.ranges, "fugue"
    return canvas


def _moved(line: Sequence[Note], time: Fraction, semitones: int) -> list[Note]:
    single = {note.start: note for note in line}.values()
    return [Note(note.start + time, note.length, note.pitch + semitones) for note in single]


def _best(plan: Plan, theme: Subject, lines: list[list[Note]]) -> tuple[Subject, ...]:
    parts = [part for line in lines for part in _parts(line, plan, theme)]
    return (Subject(COUNTERSUBJECT, min(parts, key=lambda part: _cost(plan, theme, part))),) if parts else ()


def _parts(line: list[Note], plan: Plan, theme: Subject) -> Iterator[tuple[Note, ...]]:
    """The line with a little taken off either end. It ends on a beat."""
    line = [note for note in line if note.start > theme.notes[0].start]
    ends = [index for index, note in enumerate(line) if note.start % plan.pulse == 0][-2:]
    starts = {sum(note.start < line[0].start + n * plan.pulse for note in line) for n in range(3)} if line else set()
    for first in sorted(starts):
        for last in ends:
            if last - first >= 2:
                yield (*line[first:last], line[last]._replace(length=min(line[last].length, plan.pulse)))


def _cost(plan: Plan, theme: Subject, line: tuple[Note, ...]) -> float:
    """Low for a long, compact line that moves between the subject's notes and fits on both sides of it."""
    duet = replace(plan, start=Fraction(0), ranges=plan.ranges[:2])
    answer = plan.shape(PlannedEntry(theme.name, 0, Fraction(0), plan.key, "answer"))
    pitches, cost = [note.pitch for note in line], 0.0
    strand = Strand.of(line, 0, plan.key, duet)
    for form in (theme.notes, _moved(answer, theme.notes[0].start, 0)):
        level = round((np.mean([note.pitch for note in form]) - np.mean(pitches)) / 12)
        for voice, octave in ((0, 1), (1, -1)):
            own = [strand._replace(voice=voice, shift=12 * (level + n * octave)) for n in range(3)]
            cost += min(friction(own, [Strand.of(form, 1 - voice, plan.key, duet)], duet).min(), UNUSABLE)
    covered = min(float((line[-1].start - line[0].start) / span(theme)), 1)
    return cost - 8 * covered + _dullness(plan, theme, line) + 0.4 * max(max(pitches) - min(pitches) - 10, 0)


def _dullness(plan: Plan, theme: Subject, line: tuple[Note, ...]) -> float:
    """High if the line moves with the subject, lets the motion die, or meets it in bare intervals on the beats."""
    grid = Grid.of(Score((theme.notes, line), metres=(plan.metre,)), plan.step)[plan.steps(line[0].start) :]
    on_beat = grid[-plan.steps(line[0].start) % plan.steps(plan.pulse) :: plan.steps(plan.pulse)]
    bare = on_beat.pitch.all(axis=1) & np.isin(np.ptp(on_beat.pitch, axis=1) % 12, (0, 5, 7))
    together = grid.onset.all(axis=1).sum() / len(line)
    still = 1 - min(grid.onset.any(axis=1).mean() * plan.steps(plan.pulse) / NOTES_A_BEAT, 1)
    return float(4 * max(together, 0.4) + 4 * (~on_beat.onset.any(axis=1)).mean() + 5 * still + 5 * bare.mean())
