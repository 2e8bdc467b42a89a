"""What a plan fixes, cell by cell: its entries, sequences and pedal point, and the rests before the entries."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from fugue.compose.fugue.episodes import Room, motifs, sequence
from fugue.compose.fugue.friction import LEFT, OUT, Strand, strands_of
from fugue.compose.fugue.plan import COUNTERSUBJECT, Plan, PlannedEntry, Span
from fugue.score import Note, Score

FREE, GIVEN, SILENT = 0, 1, 2


class Sketch:
    """Steps count from the start of the plan."""

    def __init__(self, plan: Plan, piece: Score, seed: int) -> None:
        self.plan, self.piece = plan, piece
        self.voices = [list(voice) for voice in piece.voices]
        self.cells = np.full((self.at(plan.end), plan.voices), FREE)
        for index, voice in enumerate(piece.voices):
            self.cells[: max(self.at(max((note.end for note in voice), default=plan.start)), 0), index] = GIVEN
        self.closing = np.zeros(len(self.cells), bool)  # Where a cadence wants the bass, and a full chord.
        for arrival, _ in plan.cadences:
            self.closing[max(self.at(arrival - plan.stride - plan.pulse), 0) : self.at(arrival + plan.pulse)] = True
        for entry in plan.entries:
            self._add(entry.voice, plan.notes(entry))
        if plan.pedal:
            self._add(plan.voices - 1, [_pedal_note(plan, plan.pedal)])
        self._wait_in_expositions()
        rng = np.random.default_rng(seed)
        for entry in (entry for entry in plan.entries if entry.subject != COUNTERSUBJECT):
            to_come = float((plan.end - entry.onset) / (plan.end - plan.start))  # Rests shorten as the texture builds.
            self._rest_before(entry, 1 + int(to_come * (plan.voices - 1) + rng.random() / 2))
        self._drop_scraps()
        self._add_sequences(rng)

    def at(self, time: Fraction) -> int:
        return self.plan.steps(time - self.plan.start)

    def _add(self, voice: int, notes: list[Note]) -> None:
        """A line, with whatever rests it has."""
        self.voices[voice] += notes
        self.cells[self.at(notes[0].start) : self.at(notes[-1].end), voice] = GIVEN

    def _silence(self, voice: int, start: int, stop: int) -> None:
        cells = self.cells[start:stop, voice]
        cells[cells == FREE] = SILENT

    def _wait_in_expositions(self) -> None:
        plan = self.plan
        for section in (section for section in plan.sections if section.exposition):
            after_cadence = any(cadence.arrival == section.start for cadence in plan.cadences)
            for voice in range(plan.voices):
                onsets = [e.onset for e in plan.entries if e.voice == voice and e.onset >= section.start]
                start = self.at(section.start + after_cadence * plan.stride)
                self._silence(voice, start, self.at(min(onsets, default=section.start)))

    def _rest_before(self, entry: PlannedEntry, half_bars: int) -> None:
        """From just after a strong beat, as far as the other voices can carry the music."""
        plan, stop, voice = self.plan, self.at(entry.onset), entry.voice
        stride, beat = plan.steps(plan.stride), plan.steps(plan.pulse)
        earliest = stop - plan.steps(half_bars * max(plan.stride, Fraction(2)) + plan.pulse)
        starts = [start for start in range(max(earliest, beat), stop) if start % stride == beat % stride]
        for start in [*starts, max(stop - beat, 0)]:
            others = (np.delete(self.cells[start:stop], voice, axis=1) != SILENT).sum(axis=1)
            closing, entering = self.closing[start:stop], (self.cells[start:stop] == GIVEN).any(axis=1)
            wanted = np.where(closing, 3, np.minimum(3 - entering * (half_bars > 2), plan.voices - 1))
            is_free = (self.cells[start:stop, voice] != GIVEN).all()
            if is_free and (others >= wanted).all() and not (closing.any() and voice == plan.voices - 1):
                self._silence(voice, start, stop)
                return

    def _drop_scraps(self) -> None:
        """A voice does not come in for a mere bar between two rests."""
        for voice, notes in enumerate(self.piece.voices):
            was_resting = not notes or notes[-1].end < self.plan.start
            silent = np.concatenate([[was_resting], self.cells[:, voice] == SILENT, [False]])
            for start, stop in runs(self.cells[:, voice] == FREE).tolist():
                is_short = stop - start <= self.plan.steps(self.plan.metre.bar + self.plan.pulse)
                if is_short and silent[start] and silent[stop + 1] and not self.closing[start:stop].any():
                    self._silence(voice, start, stop)

    def _add_sequences(self, rng: np.random.Generator) -> None:
        """One for each episode, each time on a motif not yet used."""
        plan, everything = self.plan, motifs(self.plan)
        around, unused = [*strands_of(plan.entries, plan), *_pedal_strands(plan)], list(everything)
        for part in (part for episode in plan.episodes for part in self._parts(episode)):
            on_dominant = plan.pedal is not None and part.start >= plan.pedal.start
            first, last = self.at(part.start), self.at(part.end + plan.pulse)
            near = [strand for strand in around if first - len(strand.cells) <= strand.start <= last]
            room = Room(self._windows(part), plan.key_at(part.start), near, on_dominant)
            motif, lines = sequence(plan, room, unused if len(unused) > 3 else everything, rng)
            unused = [each for each in unused if each != motif]
            for line in lines:
                self._add(line.strand.voice, line.notes(plan))
                around.append(line.strand)

    def _parts(self, episode: Span) -> list[Span]:
        """The episode, parted at the pedal point and every few bars, without the way into each cadence and entry."""
        plan, parts, start = self.plan, [], max(episode.start, self.piece.end)
        arrivals = [*(cadence.arrival for cadence in plan.cadences), plan.last_chord]
        gaps = [Span(arrival - plan.stride - 2 * plan.pulse, arrival + plan.pulse) for arrival in arrivals]
        gaps += [Span(arrival - 2 * plan.pulse, arrival + plan.stride) for arrival, _ in plan.returns]
        gaps += [Span(plan.pedal.start - plan.pulse, plan.pedal.start)] if plan.pedal else []
        for gap in [*sorted(gap for gap in gaps if gap.start < episode.end), Span(episode.end, episode.end)]:
            while gap.start - start > 7 * plan.metre.bar:
                parts.append(Span(start, start := start + 4 * plan.metre.bar))
            parts.append(Span(start, gap.start))
            start = max(start, gap.end)
        return [
            part
            for part in parts
            if part.end - part.start >= max(plan.metre.bar, 3 * plan.stride * (plan.stride < plan.metre.bar))
        ]

    def _windows(self, part: Span) -> dict[int, tuple[int, int]]:
        """Each voice's longest run of free steps, less a beat where it would touch a given note."""
        beat, windows = self.plan.steps(self.plan.pulse), {}
        first, stop = self.at(part.start), self.at(part.end) + beat
        for voice, cells in enumerate(self.cells.T):
            near_given = np.convolve(cells == GIVEN, np.ones(2 * beat - 1))[beat - 1 :][: len(cells)] > 0
            if len(found := runs(((cells == FREE) & ~near_given)[first:stop]) + first):
                start, end = found[np.ptp(found, axis=1).argmax()].tolist()
                windows[voice] = (start, end // beat * beat)
        return windows


def runs(mask: np.ndarray) -> np.ndarray:
    """(runs, 2): where each run of True starts and stops."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _pedal_note(plan: Plan, span: Span) -> Note:
    low = plan.compass[-1][0] + 2
    return Note(span.start, span.end - span.start, low + (plan.key.tonic + 7 - low) % 12, new=True)


def _pedal_strands(plan: Plan) -> list[Strand]:
    """A pedal stands outside the harmony, so it counts as no bass; but it resolves nothing."""
    if not plan.pedal:
        return []
    strand = Strand.of([_pedal_note(plan, plan.pedal)], plan.voices, plan.key, plan)
    strand.cells[:, LEFT], strand.cells[:, OUT] = 1, 5
    return [strand]
