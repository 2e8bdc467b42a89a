"""What an episode is made of: a motif in sequence, the entry's tail spun on, or an earlier passage. Times are steps."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice, permutations
from typing import NamedTuple

import numpy as np

from fugue.analysis.restatements import LETTERS, Restatement
from fugue.compose.fugue.customs import Customs
from fugue.compose.fugue.lines import Room
from fugue.compose.fugue.motifs import Motif, Pattern, motifs_of, sequence
from fugue.compose.fugue.staging import statement
from fugue.compose.fugue.tuning import AVOIDED, SHORTLIST
from fugue.compose.phrasing.joining import MOST_STATEMENTS
from fugue.compose.phrasing.material import Statement
from fugue.compose.phrasing.odds import SHORT_LINK, draw, pick
from fugue.compose.phrasing.plan import Plan as Outline
from fugue.theory.intervals import OCTAVE, scale_steps


class Treatment(NamedTuple):
    restatements: list[Restatement]
    lines: list[Statement]


class Episodes:
    def __init__(self, room: Room, outline: Outline, customs: Customs) -> None:
        self.room, self.plan, self.customs, self.rng = room, room.plan, customs, customs.rng
        plan, piece, self.keys = room.plan, customs.piece, room.keys
        self.stride, self.pulse, self.bar = (plan.steps(each) for each in (plan.stride, plan.pulse, plan.metre.bar))
        self.heard = [*(piece.statements if piece else ()), *outline.entries]
        lengths = {self.pulse, self.stride, self.bar, 2 * self.bar}
        self.periods = sorted(n for n in lengths if 1 / 2 <= self._strikes(n) / SHORT_LINK <= 2) or [self.stride]
        themes = (statement(name, 0, notes, plan) for name, notes in plan.themes)
        self.motifs = [self._lively(motifs_of(each, plan.key.tonic, self.periods, self.stride)) for each in themes]
        self.recipes: dict[Statement, tuple[Motif, Pattern]] = {}  # By the first line of each sequence tried.

    def treatments(self, outline: Outline, start: int, stop: int, count: int, climax: bool) -> list[Treatment]:
        """Rivals of one kind for these steps. As often as with Bach, they go back to an earlier episode."""
        kinds = [self._developed(outline, start, stop, climax), self._spun_on(start, stop, climax)]
        if start > self.plan.steps(self.plan.start) and not climax and self.customs.restates():
            kinds = [self._again(outline, start, stop), self._returns(start, stop)][:: self.rng.choice([-1, 1])] + kinds
        for kind in kinds:
            if found := list(islice(kind, count)):
                return [found[n % len(found)] for n in range(count)]
        return [Treatment([], [])] * count

    def company(self, entry: Statement, count: int) -> list[list[Restatement]]:
        """As often as with Bach, the voices round an entry say again what they said round an earlier one."""
        fidelity, sounding = (
            draw("fidelity of entry", self.customs.piece, self.rng),
            self._sounding(entry.start, entry.arrival),
        )
        sources = [each for each in self._sources(entry) if self._sounding(each.start, each.arrival) >= sounding > 2]
        if not fidelity or not sources:
            return [[]] * count
        chosen = (sources[index] for index in self.rng.integers(len(sources), size=count))
        start = entry.start - entry.start % self.pulse
        return [[entry.restating(each, start, entry.arrival + 1, fidelity)] for each in chosen]

    def _developed(self, outline: Outline, start: int, stop: int, climax: bool) -> Iterator[Treatment]:
        """A motif of one theme. In one voice it moves by step; between two, round the circle of fifths.

        A climax has one that rises, in the top voice.
        """
        themes, is_join = self._material(start), start == self.plan.steps(self.plan.start)
        start, developed = (
            self._strong_beat(start),
            [self.recipes[each][0] for each in outline.lines if each in self.recipes],
        )
        themes, voices = (
            [[m for m in each if start + 2 * m.window <= stop] for each in themes],
            self._singers(start, stop),
        )
        if climax and any(rising := [[m for m in each if m.steps[-1] > m.steps[0]] for each in themes]):
            themes = rising
        if not voices or not any(themes):
            return
        motifs = pick(themes, [bool(each) for each in themes], self.rng)
        window = pick([each.window for each in motifs], [len(each.starts) / each.window for each in motifs], self.rng)
        motifs, room = [each for each in motifs if each.window == window], (stop - start) // window
        is_shared = len(voices) > 1 and room >= 4 - (window >= self.bar) and not climax
        upper = voices[: 1 + is_shared] if climax or is_join else voices
        fresh = [each for each in motifs if not any(each is used for used in developed)] or motifs
        for _ in range(SHORTLIST):
            motif: Motif = pick(fresh, [len(each.starts) for each in fresh], self.rng)
            singers, rises = tuple(self.rng.permutation(upper).tolist()), climax or self.customs.shift((1, -1)) > 0
            pattern = Pattern(singers[:1], 1 if rises else -1, min(room, MOST_STATEMENTS))
            if is_shared:
                pattern = Pattern(singers[:2], 4 if rises else 3, min(room, 4 + (window < self.bar)))
            yield from self._sequence(motif, pattern, start, stop, 1 if climax else 1 / 2)

    def _again(self, outline: Outline, start: int, stop: int) -> Iterator[Treatment]:
        """An earlier sequence on other steps, with its motif in other voices."""
        start, voices = self._strong_beat(start), self._singers(start, stop)
        earlier = [(line, *self.recipes[line]) for line in outline.lines if line in self.recipes]
        earlier = [each for each in earlier if 2 * len(each[2].voices) * each[1].window <= stop - start]
        if not earlier:
            return
        (line, motif, pattern), fidelity = earlier[self.rng.integers(len(earlier))], self.customs.fidelity()
        orders = [order for order in permutations(voices, len(pattern.voices)) if order != pattern.voices]
        statements = min(pattern.statements, (stop - start) // motif.window)
        for _ in range(SHORTLIST * bool(orders)):
            changed = Pattern(orders[self.rng.integers(len(orders))], pattern.shift, statements)
            for (label,), lines in self._sequence(motif, changed, start, stop, 1 / 2):
                yield Treatment([lines[0].restating(line, start + self.pulse, label.start, fidelity), label], lines)

    def _sequence(self, motif: Motif, pattern: Pattern, start: int, stop: int, height: float) -> Iterator[Treatment]:
        """One, if it fits."""
        if found := sequence(
            self.room, motif, pattern, start, self._first_degree(start, stop, motif.window, pattern), height
        ):
            lines, label = found
            self.recipes[lines[0]] = motif, pattern
            yield Treatment([label], lines)

    def _material(self, start: int) -> list[list[Motif]]:
        """The motifs of each theme that has been heard. Where a piece breaks off, those of its busiest voice."""
        piece, plan = self.customs.piece, self.plan
        if piece and start == plan.steps(plan.start):
            first = max(plan.steps(piece.score.end) - self.bar, 0)
            last = self.room.canvas.grid[first : plan.steps(piece.score.end)]
            starts, lengths, pitches = last.notes(int(last.onset.sum(axis=0).argmax()))
            line = Statement("", 0, first + starts, first + starts + lengths, pitches, piece.keys[-1:])
            if len(starts) and (
                own := self._lively(
                    motifs_of(line, int(self.keys[first + self.bar]) % OCTAVE, self.periods, self.stride)
                )
            ):
                return [own]
        heard = {e.subject for e in plan.entries if plan.steps(e.onset) < start}
        heard |= {each.subject for each in self.heard if each.start < start}
        return [each for theme, each in zip(plan.themes, self.motifs, strict=True) if theme.name in heard]

    def _lively(self, motifs: Iterable[Motif]) -> list[Motif]:
        """Those that carry at least half of the motion."""
        return [each for each in motifs if 2 * len(each.starts) >= self._strikes(each.window)]

    def _strong_beat(self, start: int) -> int:
        """The first from this step on at which the piece's own notes are over."""
        start = max(start, self.plan.steps(self.customs.piece.score.end) if self.customs.piece else 0)
        return start + (self.plan.steps(self.plan.start) - start) % self.stride

    def _singers(self, start: int, stop: int) -> list[int]:
        """The voices that can have a motif."""
        first, voices = start + min(self.bar, (stop - start) // 2), self.plan.voices - self.plan.ending.organ_pedals
        return [voice for voice in range(voices) if self.room.is_free(voice, first, stop)]

    def _first_degree(self, start: int, stop: int, window: int, pattern: Pattern) -> int:
        """A sequence would rather set out from near the tonic, and end on the next key's dominant or before it.

        One that takes up a piece's last figure goes on a step from it.
        """
        degrees, goal = np.arange(LETTERS), scale_steps(int(self.keys[stop] - self.keys[start + window - 1]) % OCTAVE)
        ends = (degrees + (pattern.statements - 1) * pattern.shift - goal) % LETTERS
        is_join = not any(self.plan.steps(each.onset) < start for each in self.plan.entries)
        openings = (1, LETTERS - 1) if is_join else (0, 3, pattern.shift % LETTERS)
        misses = 2 - np.isin(degrees, openings) - np.isin(ends, (0, 1, 4))
        return int(pick(range(LETTERS), np.exp(-AVOIDED * misses), self.rng))

    def _spun_on(self, start: int, stop: int, rising: bool) -> Iterator[Treatment]:
        """All voices repeat the last of the entry on other steps."""
        start += -start % self.pulse
        periods = [period for period in self.periods if start + period <= stop]
        if not any(start - self.pulse < each.arrival <= start for each in self.heard) or not periods:
            return
        period = periods[self.rng.integers(len(periods))]
        end = start + min((stop - start) // period, MOST_STATEMENTS - 1) * period
        for _ in range(SHORTLIST):
            shift = self.customs.shift((1, 3) if rising else (-2, -1, 1))
            yield Treatment([Restatement(start + self.pulse, end + 1, period, shift % LETTERS, 1.0)], [])

    def _returns(self, start: int, stop: int) -> Iterator[Treatment]:
        """What followed an earlier statement of the last entry, or led to one of the next, if it was an episode."""
        last = next((each for each in self.heard[::-1] if start - self.pulse < each.arrival <= start), None)
        coming = next((each for each in self.heard if each.start == stop), None)
        found, sounding, fidelity = [], self._sounding(start, stop), self.customs.fidelity()
        for entry in filter(None, (last, coming)):
            for source in self._sources(entry):
                lag = entry.start - source.start
                first, end = start, stop
                if entry is last:
                    end = min([stop - self.stride, *(e.start + lag for e in self.heard if e.arrival > source.arrival)])
                else:
                    first = max([start + self.stride, *(e.arrival + lag for e in self.heard if e.start < source.start)])
                if (
                    2 * (end - first) >= stop - start
                    and lag <= first
                    and self._sounding(first - lag, end - lag) == sounding
                ):
                    found.append(
                        Treatment([entry.restating(source, first - first % self.pulse, end + 1, fidelity)], [])
                    )
        yield from (found[index] for index in self.rng.permutation(len(found)))

    def _sources(self, entry: Statement) -> list[Statement]:
        """Earlier statements of the same line, in the same place in the bar, on other notes."""

        def is_like(source: Statement) -> bool:
            if len(source.starts) != len(entry.starts) or (entry.start - source.start) % self.stride:
                return False
            moves = (scale_steps(np.diff(each.pitches)) for each in (source, entry))
            return np.not_equal(*moves).sum() <= 2 and entry.steps_above(source) != 0

        return [each for each in self.heard if each.arrival < entry.start and is_like(each)]

    def _sounding(self, start: int, stop: int) -> int:
        """How many voices do, or may, for most of the time."""
        canvas = self.room.canvas
        may = canvas.free[start:stop] & canvas.allowed[start:stop, :, :OCTAVE].any(axis=2)
        return int(((may | (canvas.grid.pitch[start:stop] > 0)).sum(axis=0) > (stop - start) / 2).sum())

    def _strikes(self, steps: int) -> float:
        return steps / self.pulse * self.customs.motion
