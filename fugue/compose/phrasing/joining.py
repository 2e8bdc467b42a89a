"""The first phrase of a plan finishes what the piece was in the middle of: an entry, a sequence, a return."""

from dataclasses import replace

import numpy as np

from fugue.analysis.phrases import Span
from fugue.analysis.restatements import Restatement
from fugue.compose.canvas import Canvas
from fugue.compose.phrasing.material import Material, Statement
from fugue.compose.phrasing.plan import Plan
from fugue.theory.intervals import OCTAVE, is_perfect, scale_steps
from fugue.theory.keys import SCALES, signatures_apart

EVIDENCE = 5  # For an entry that has begun: one for each note, two for a rest before it, one for its place in the bar.
FAITHFUL = 0.88  # A looser likeness to an earlier passage may be chance, and is not followed.
LONGEST_SUBJECT = 80  # Notes.
MOST_STATEMENTS = 3  # Of a sequence.


def join(piece: Material, canvas: Canvas, limit: int) -> Plan:
    """Nothing is fixed from step `limit` on."""
    start = len(piece.grid)
    found = (begun_entry(piece, canvas, voice) for voice in range(canvas.grid.voices))
    entries = sorted((each for each in found if each and each.stops[-1] <= limit), key=lambda each: each.arrival)
    entries = [each for each in entries if each is entries[0] or agree(entries[0], each)]
    arrival = max([start, *(each.arrival for each in entries)])
    running = [each for each in piece.structure.restatements or () if each.stop >= start and each.fidelity >= FAITHFUL]
    running = [_carried_on(each, piece, arrival, limit) for each in running]
    stop = max([arrival, *(each.stop for each in running)])
    keys = [(0, int(piece.keys[-1])), *(key_changes(entries[-1], start) if entries else ())]
    busy = {each.voice for each in entries}
    silent = (span for span in piece.structure.absences or () if span.stop >= start and span.voice not in busy)
    absences = tuple(Span(voice, first, stop) for voice, first, _ in silent if canvas.free[start, voice])
    return Plan(stop, tuple(keys), tuple(entries), restatements=tuple(running), absences=absences)


def begun_entry(piece: Material, canvas: Canvas, voice: int) -> Statement | None:
    """The statement that the voice's last notes are likeliest to be the beginning of."""
    starts, lengths, pitches = canvas.grid.notes(voice)
    first_free, latest = int(canvas.free[:, voice].argmax()), starts[::-1][:LONGEST_SUBJECT].tolist()
    best, found = (EVIDENCE, -np.inf), None
    for statement in piece.statements:
        times = statement.starts.tolist()
        for heard in range(2, min(len(latest), len(times) - 1) + 1):
            delay = latest[0] - times[heard - 1]
            if delay <= 0 or times[heard] + delay < first_free or latest[heard - 2] != times[1] + delay:
                continue
            moves, wanted = np.diff(pitches[-heard:]), np.diff(statement.pitches[:heard])
            wrong = (scale_steps(moves) != scale_steps(wanted)) | (starts[-heard:] != statement.starts[:heard] + delay)[
                :-1
            ]
            rested = heard == len(starts) or starts[-heard - 1] + lengths[-heard - 1] < starts[-heard]
            in_place = 2 * delay % canvas.grid.bar[-1] == 0 and delay % canvas.grid.beat[-1] == 0
            evidence = heard + 2 * rested + in_place - 3 * wrong.sum()
            if evidence < best[0] or wrong.sum() > heard / 5:
                continue
            moved = statement.moved(voice, delay, int(pitches[-1] - statement.pitches[heard - 1]))
            key = moved.keys[min(len(piece.grid) - moved.start, len(moved.keys)) - 1]
            misfit = ((moves != wanted) & ~wrong).sum() + signatures_apart(key, piece.keys[-1]) / 2
            if (evidence, -misfit) > best:
                best, found = (
                    (evidence, -misfit),
                    moved if misfit < 1 else _in_key(moved, heard - 1, int(piece.keys[-1])),
                )
    return found if found and found.pitches.min() > 0 and found.pitches.max() < 128 else None


def _in_key(entry: Statement, note: int, key: int) -> Statement:
    """The same scale steps from this note of it on, in another key. In minor, a seventh that rises is sharpened."""
    scale = np.add.outer(OCTAVE * np.arange(-3, 14), key % OCTAVE + SCALES[key // OCTAVE]).ravel()
    anchor = np.searchsorted(scale, entry.pitches[note], side="right") - 1
    pitches = scale[(anchor + scale_steps(entry.pitches - entry.pitches[note])).clip(0, len(scale) - 1)]
    pitches[:-1] += ((pitches[:-1] - key) % OCTAVE == 10) & (np.diff(pitches) == 2)
    return replace(entry, pitches=pitches, keys=np.full_like(entry.keys, key))


def agree(first: Statement, second: Statement) -> bool:
    """Whether two entries can overlap: they are in different voices and make no parallels."""
    if second.start >= first.stops[-1]:
        return True
    _, mine, theirs = np.intersect1d(first.starts, second.starts, return_indices=True)
    gaps = first.pitches[mine] - second.pitches[theirs]
    return first.voice != second.voice and not (is_perfect(gaps[1:]) & (np.diff(gaps) == 0)).any()


def key_changes(entry: Statement, start: int) -> list[tuple[int, int]]:
    """Those of the entry, from this step on."""
    first = min(max(start - entry.start, 0), len(entry.keys) - 1)
    steps = first + np.flatnonzero(np.diff(entry.keys[first:], prepend=-1))
    return [(entry.start + step, int(entry.keys[step])) for step in steps.tolist()]


def _carried_on(running: Restatement, piece: Material, arrival: int, limit: int) -> Restatement:
    """A sequence gets its due statements. A return goes on to the end of the entry, or else for a bar."""
    bar = int(piece.grid.bar[-1])
    if running.lag <= 2 * bar:
        stop = running.start + (MOST_STATEMENTS - 1) * running.lag * bool(running.shift)
    else:
        stop = max(arrival, running.stop + bar)
    return running._replace(stop=max(min(stop, limit), running.stop))
