"""The next stretch of an imitative piece: a link or an episode, and the entry that it leads to."""

from typing import NamedTuple

import numpy as np

from fugue.analysis.cadences import Cadence, Kind
from fugue.analysis.phrases import Span, runs
from fugue.analysis.restatements import LONGEST_PERIOD, Restatement
from fugue.compose.canvas import Canvas
from fugue.compose.phrasing.entries import Choice, Entries
from fugue.compose.phrasing.joining import key_changes
from fugue.compose.phrasing.material import Material, Statement
from fugue.compose.phrasing.odds import SHORT_LINK, draw, odds, pick
from fugue.compose.phrasing.plan import Plan
from fugue.compose.search.manner import Manner
from fugue.theory.intervals import OCTAVE
from fugue.theory.keys import transposed
from fugue.theory.metre import HALF_BAR

LONGEST_NEW_LINK = 48  # Strikes: room for one sequence and an approach. A longer episode wanders.


class Shape(NamedTuple):
    """What the plans that are tried for one stretch have in common, so that they can be compared."""

    subject: str
    link: int  # In steps, roughly.
    episode_fidelity: float  # With which it restates an earlier one; 0 if it is new.
    entry_fidelity: float
    has_sequence: bool
    cadence: Kind | None
    absent: tuple[int, int]  # How many voices rest in the link, and in the entry.


class FugalPlanner:
    def __init__(self, piece: Material, canvas: Canvas, manner: Manner, limit: int) -> None:
        self.piece, self.canvas, self.limit, self.entries = piece, canvas, limit, Entries(piece, canvas, manner, limit)
        self.bar, self.beat, self.pulse = (
            int(each[-1]) for each in (canvas.grid.bar, canvas.grid.beat, canvas.grid.pulse)
        )

    def shape(self, plan: Plan, rng: np.random.Generator) -> Shape:
        piece, voices, history = self.piece, self.canvas.grid.voices, [*self.piece.statements, *plan.entries]
        link = draw("link in exposition" if self.entries.waiting(plan) else "link", piece, rng)
        is_episode = link >= SHORT_LINK
        return Shape(
            subject=pick([each.subject for each in history], np.arange(1, len(history) + 1) ** 3, rng),
            link=round(min(link, LONGEST_NEW_LINK) / piece.motion),
            episode_fidelity=draw("fidelity of episode", piece, rng) * is_episode,
            entry_fidelity=draw("fidelity of entry", piece, rng),
            has_sequence=draw("new episode has a sequence", piece, rng),
            cadence=draw("cadence of episode", piece, rng) or None if is_episode else None,
            absent=tuple(draw(f"absent of {voices} in {part}", piece, rng) for part in ("episode", "entry")),
        )

    def extend(self, plan: Plan, shape: Shape, rng: np.random.Generator) -> Plan:
        choice = self.entries.choose(
            plan, shape.subject, shape.link, bool(shape.entry_fidelity), bool(shape.episode_fidelity), rng
        )
        if choice is None:
            stop = min(plan.stop + 4 * self.bar, self.limit)
            return plan.extended(stop, restatements=self._sequences(plan.stop, stop - self.bar // 2, rng))
        entry, lag = choice.entry, choice.entry.start - choice.source.start
        fidelity = (shape.episode_fidelity * choice.follows) or shape.entry_fidelity
        restated_link = bool(choice.follows and (shape.episode_fidelity or entry.start - plan.stop < self.bar))
        first = plan.stop if restated_link else entry.start
        restatements = self._sequences(plan.stop, first, rng) if shape.has_sequence else []
        if fidelity:
            restatements.append(entry.restating(choice.source, first - first % self.pulse, entry.arrival + 1, fidelity))
        keys = transposed(self.piece.keys[first - lag : entry.start - lag], _rise(choice))
        changes = [(first + start, int(keys[start])) for start, _ in runs(keys)] + key_changes(entry, entry.start)
        return plan.extended(
            entry.arrival,
            keys=[((plan.stop + first) // 2, changes[0][1]), *changes[1:]],
            entries=[entry],
            restatements=restatements,
            cadences=self._own_cadences(choice, first) if restated_link else self._cadence(shape, plan.stop, entry),
            absences=self._absences(plan, shape, choice if fidelity else None, entry, rng),
        )

    def _sequences(self, start: int, stop: int, rng: np.random.Generator) -> list[Restatement]:
        """One of two or three statements, if it fits."""
        start += -(start - self._barline) % self.beat
        periods = [
            n
            for n in range(self.pulse, LONGEST_PERIOD * self.bar + 1, self.pulse)
            if n % self.bar == 0 or self.bar % n == 0 and n % self.beat == 0
        ]
        options, weights = [], []
        for (strikes, shift, statements), n in odds("sequence", self.piece).items():
            period = min(periods, key=lambda steps: abs(np.log(steps * self.piece.motion / max(strikes, 1))))
            if start + 2 * period <= stop:
                options.append((period, shift, min(statements, (stop - start) // period)))
                weights.append(n * options[-1][0] * options[-1][2])  # By the time that it takes up.
        if not options:
            return []
        period, shift, statements = pick(options, weights, rng)
        end = start + statements * period
        return [Restatement(start + period, end, period, shift, 1.0)]

    @property
    def _barline(self) -> int:
        return len(self.canvas.grid) - 1 - int(self.canvas.grid.position[-1])

    def _own_cadences(self, choice: Choice, first: int) -> list[Cadence]:
        """Those of the music that is restated from this step on."""
        lag = choice.entry.start - choice.source.start
        own = (each for each in self.piece.structure.cadences or () if first < each.step + lag <= choice.entry.arrival)
        return [Cadence(step + lag, transposed(key, _rise(choice)), kind) for step, key, kind in own]

    def _cadence(self, shape: Shape, start: int, entry: Statement) -> list[Cadence]:
        """On the last strong beat before the entry, if the episode has a bar to reach it."""
        strong = (
            start + self.bar + np.flatnonzero(self.canvas.grid.stress[start + self.bar : entry.start + 1] >= HALF_BAR)
        )
        return [Cadence(int(strong[-1]), int(entry.keys[0]), shape.cadence)] if shape.cadence and len(strong) else []

    def _absences(
        self, plan: Plan, shape: Shape, restated: Choice | None, entry: Statement, rng: np.random.Generator
    ) -> list[Span]:
        """A voice leaves where a phrase ends: first the one that has the entry to come, then those used to resting."""
        voices, waiting = self.canvas.grid.voices, self.entries.waiting(plan)
        resting = (self.piece.grid.pitch == 0).mean(axis=0) * rng.random(voices)
        busy = {each.voice for each in plan.entries if each.arrival > plan.stop}

        def choose(count: int, first: set[int], absent: set[int], never: set[int]) -> set[int]:
            order = sorted(set(range(voices)) - never, key=lambda v: (v not in first, v not in absent, -resting[v]))
            return set(order[: min(count, voices - 2)]) | waiting - never

        in_link = choose(shape.absent[0], {entry.voice}, plan.absent, busy)
        if entry.start - plan.stop < self.bar:  # No time to leave, nor to come back.
            in_link = plan.absent
        in_entry = choose(shape.absent[1], set(), in_link, {entry.voice})
        if restated and restated.source.voice == entry.voice:  # The same voices have the same lines.
            source = self.piece.grid.pitch[restated.source.start : restated.source.arrival]
            in_entry = set(np.flatnonzero((source > 0).mean(axis=0) < 0.3).tolist()[: voices - 2]) | waiting - {
                entry.voice
            }

        def leaving(voice: int, step: int, absent: set[int]) -> int:
            return step if voice in absent else step + self.pulse

        return [Span(v, leaving(v, plan.stop, plan.absent), entry.start) for v in in_link] + [
            Span(v, leaving(v, entry.start, in_link), entry.arrival) for v in in_entry
        ]


def _rise(choice: Choice) -> int:
    """From the source to the entry, in semitones within an octave."""
    return int(choice.entry.pitches[0] - choice.source.pitches[0]) % OCTAVE
