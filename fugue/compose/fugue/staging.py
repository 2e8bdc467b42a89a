"""From a plan to a canvas: the notes that it fixes, its rests, keys and cadences, and the growth of the texture."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from fugue.compose.cadence import add_cadence
from fugue.compose.canvas import EITHER, HOLD, STRIKE, Canvas
from fugue.compose.fugue.episodes import Room, motifs, sequence
from fugue.compose.fugue.friction import LEFT, OUT, Strand, strands_of
from fugue.compose.fugue.plan import COUNTERSUBJECT, Plan, PlannedEntry, Span
from fugue.grid import steps_until
from fugue.score import Note, Score, Tempo

DENSITY = (0.95, 1.15)  # At the start of the new music, and near its end.
SLOWEST = 0.65  # The tempo of the last chord, as a share of the piece's.
FREE, GIVEN, SILENT = 0, 1, 2


def stage(plan: Plan, piece: Score, seed: int) -> Canvas:
    """Everything but the free voices."""
    sketch = Sketch(plan, piece)
    for entry in plan.entries:
        sketch.add(entry.voice, plan.notes(entry))
    if plan.pedal:
        sketch.add(plan.voices - 1, [_pedal_note(plan, plan.pedal)])
    sketch.wait_in_expositions()
    for entry in plan.entries:
        sketch.rest_before(entry)
    sketch.add_sequences(np.random.default_rng(seed))
    return sketch.canvas()


@dataclass
class Sketch:
    """Steps count from the start of the plan."""

    plan: Plan
    piece: Score
    voices: list[list[Note]] = field(init=False)
    cells: np.ndarray = field(init=False)  # (steps, voices): FREE, GIVEN or SILENT.
    needed: np.ndarray = field(init=False)  # bool (steps,): a cadence wants the bass here, and a full chord.

    def __post_init__(self) -> None:
        plan = self.plan
        self.voices = [list(voice) for voice in self.piece.voices]
        self.cells = np.full((self.at(plan.end), plan.voices), FREE)
        for index, voice in enumerate(self.voices):
            self.cells[: max(self.at(max((note.end for note in voice), default=plan.start)), 0), index] = GIVEN
        self.needed = np.zeros(len(self.cells), bool)
        for arrival, _ in plan.cadences:
            self.needed[max(self.at(arrival - plan.stride), 0) : self.at(arrival + plan.pulse)] = True

    def at(self, time: Fraction) -> int:
        return steps_until(time - self.plan.start, self.plan.step)

    def add(self, voice: int, notes: list[Note]) -> None:
        """A line, with whatever rests it has."""
        self.voices[voice] += notes
        self.cells[self.at(notes[0].start) : self.at(notes[-1].end), voice] = GIVEN

    def silence(self, voice: int, start: int, stop: int) -> None:
        cells = self.cells[start:stop, voice]
        cells[cells == FREE] = SILENT

    def wait_in_expositions(self) -> None:
        plan = self.plan
        for section in (section for section in plan.sections if section.exposition):
            after_cadence = any(cadence.arrival == section.start for cadence in plan.cadences)
            for voice in range(plan.voices):
                onsets = [e.onset for e in plan.entries if e.voice == voice and e.onset >= section.start]
                start = self.at(section.start + after_cadence * plan.stride)
                self.silence(voice, start, self.at(min(onsets, default=section.start)))

    def rest_before(self, entry: PlannedEntry) -> None:
        """Up to a bar or so, from just after a strong beat, as far as the other voices can carry the music."""
        plan, stop = self.plan, self.at(entry.onset)
        if entry.subject == COUNTERSUBJECT:
            return
        stride, beat = steps_until(plan.stride, plan.step), steps_until(plan.pulse, plan.step)
        earliest = stop - steps_until(max(plan.metre.bar, Fraction(4)) + plan.pulse, plan.step)
        starts = [start for start in range(max(earliest, beat), stop) if start % stride == beat % stride]
        for start in [*starts, max(stop - beat, 0)]:
            others = (np.delete(self.cells[start:stop], entry.voice, axis=1) != SILENT).sum(axis=1)
            cadence = self.needed[start:stop]
            enough = (others >= np.where(cadence, 3, min(2, plan.voices - 1))).all()
            is_free = (self.cells[start:stop, entry.voice] != GIVEN).all()
            if enough and is_free and not (cadence.any() and entry.voice == plan.voices - 1):
                self.silence(entry.voice, start, stop)
                return

    def add_sequences(self, rng: np.random.Generator) -> None:
        """A sequence for each episode, each time on a motif not yet used."""
        plan, everything = self.plan, motifs(self.plan)
        around, unused = [*strands_of(plan.entries, plan), *self._pedal_strands()], list(everything)
        for episode in plan.episodes:
            for part in self._between_cadences(episode):
                room = Room(self._windows(part), plan.key_at(part.start), around)
                motif, lines = sequence(plan, room, unused if len(unused) > 3 else everything, rng)
                unused = [each for each in unused if each != motif]
                for line in lines:
                    self.add(line.strand.voice, line.notes(plan))

    def canvas(self) -> Canvas:
        plan = self.plan
        score = replace(self.piece.with_voices(self.voices), tempos=_tempos(plan, self.piece))
        canvas = Canvas.of(score, plan.start, plan.end, step=plan.step)
        first = canvas.at(plan.start)
        canvas.free[first:] &= self.cells == FREE
        for time, key in plan.keys:
            canvas.keys[canvas.at(time) :] = key.tonic, key.minor
        canvas.density[first:] = np.linspace(*DENSITY, len(self.cells))
        canvas.ranges, canvas.style = plan.compass, "fugue"
        self._end_phrases(canvas.attack[first:])
        for arrival, key in plan.cadences:
            add_cadence(canvas, arrival, key)
        add_cadence(
            canvas, plan.last_chord, plan.key, final=True, major_third=plan.ending.major_third or not plan.key.minor
        )
        return canvas

    def _end_phrases(self, attack: np.ndarray) -> None:
        """A voice that is about to rest holds its last note for a beat."""
        beat = steps_until(self.plan.pulse, self.plan.step)
        for last, voice in np.argwhere((self.cells[:-1] == FREE) & (self.cells[1:] == SILENT)).tolist():
            start = last // beat * beat
            if (self.cells[start:last, voice] == FREE).all():
                attack[start + 1 : last + 1, voice] = HOLD
                attack[start, voice] = STRIKE if start % steps_until(self.plan.stride, self.plan.step) == 0 else EITHER

    def _between_cadences(self, episode: Span) -> list[Span]:
        """The parts of an episode that leave each cadence, and the way into it, to the free voices."""
        plan, parts, start = self.plan, [], max(episode.start, self.piece.end)
        for arrival in sorted([*(cadence.arrival for cadence in plan.cadences), plan.last_chord]):
            if start < arrival <= episode.end:
                parts.append(
                    Span(start, arrival - max(plan.stride, plan.metre.beat) - plan.pulse * (arrival == plan.last_chord))
                )
                start = arrival + plan.pulse
        return [part for part in [*parts, Span(start, episode.end)] if part.end - part.start >= plan.metre.bar]

    def _windows(self, part: Span) -> dict[int, tuple[int, int]]:
        """Each voice's longest run of free steps, less a beat where it would touch a given note."""
        first, windows = self.at(part.start), {}
        beat = steps_until(self.plan.pulse, self.plan.step)
        for voice, cells in enumerate(self.cells.T):
            near_given = np.convolve(cells == GIVEN, np.ones(2 * beat - 1))[beat - 1 :][: len(cells)] > 0
            usable = ((cells == FREE) & ~near_given)[first : self.at(part.end) + 1]
            runs = np.flatnonzero(np.diff(usable, prepend=False, append=False)).reshape(-1, 2) + first
            if len(runs):
                start, stop = runs[np.ptp(runs, axis=1).argmax()].tolist()
                windows[voice] = (start, stop // beat * beat + beat * (stop == self.at(part.end) + 1))
        return windows

    def _pedal_strands(self) -> list[Strand]:
        """A pedal stands outside the harmony, so it counts as no bass; but it resolves nothing."""
        plan = self.plan
        if not plan.pedal:
            return []
        strand = Strand.of([_pedal_note(plan, plan.pedal)], plan.voices, plan.key, plan)
        strand.cells[:, LEFT], strand.cells[:, OUT] = 1, 5
        return [strand]


def _pedal_note(plan: Plan, span: Span) -> Note:
    low = plan.compass[-1][0] + 2
    return Note(span.start, span.end - span.start, low + (plan.key.tonic + 7 - low) % 12, new=True)


def _tempos(plan: Plan, piece: Score) -> tuple[Tempo, ...]:
    """The piece's own; then, with a ritardando, slower by each beat of the two bars before the last chord."""
    tempos = tuple(tempo for tempo in piece.tempos if tempo.start <= plan.start)
    if not plan.ending.ritardando:
        return tempos
    beats = int(min(2, plan.bars - 2) * plan.metre.bar / plan.pulse)
    shares = 1 - (1 - SLOWEST) * (np.arange(1, beats + 2) / (beats + 1)) ** 1.5
    return tempos + tuple(
        Tempo(round(tempos[-1].quarters_per_minute * share, 1), plan.last_chord - (beats - beat) * plan.pulse)
        for beat, share in enumerate(shares.tolist())
    )
