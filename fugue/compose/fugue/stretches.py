"""The stretches in which a fugue is written, and the rival treatments of each. Times are steps."""

from __future__ import annotations

from typing import NamedTuple

from fugue.compose.canvas import Canvas
from fugue.compose.fugue.closes import cadence_lines
from fugue.compose.fugue.customs import Customs
from fugue.compose.fugue.episodes import Episodes
from fugue.compose.fugue.lines import Room
from fugue.compose.fugue.plan import CODA, Plan
from fugue.compose.fugue.rests import phrases
from fugue.compose.fugue.tuning import APPROACH, EPISODE_TRIES
from fugue.compose.phrasing.fugal import LONGEST_NEW_LINK
from fugue.compose.phrasing.plan import Plan as Outline


class Stretch(NamedTuple):
    start: int
    end: int  # Of what is treated: of an episode, before the approach to its cadence.
    stop: int  # An episode is judged with the first bar of the entry that it leads to.
    is_entry: bool


class Stretches:
    def __init__(self, plan: Plan, canvas: Canvas, outline: Outline, customs: Customs) -> None:
        self.plan, self.canvas, self.customs, self.rng = plan, canvas, customs, customs.rng
        self.bar, self.pulse = plan.steps(plan.metre.bar), plan.steps(plan.pulse)
        self.room = Room(plan, outline.onto(canvas))
        self.episodes = Episodes(self.room, outline, customs)
        self.all = self._divided(outline)

    def extensions(self, outline: Outline, tries: int) -> list[Outline]:
        """Rivals with the next stretch: so many `tries` at an entry, more at an episode, and fewer at a combination,
        which leaves little free."""
        start, end, stop, is_entry = next(each for each in self.all if each.stop > outline.stop)
        if is_entry:
            entries = [each for each in outline.entries if start <= each.start < end]
            company = self.episodes.company(entries[0], tries) if len(entries) == 1 else [[]] * -(-tries // 2)
            rivals = [outline.extended(stop, restatements=each) for each in company]
        else:
            is_climax = self._last_entry(outline) <= start < self._last_cadence()
            treatments = self.episodes.treatments(outline, start, end, 1 + (tries - 1) * EPISODE_TRIES, is_climax)
            rivals = [outline.extended(stop, restatements=each.restatements, lines=each.lines) for each in treatments]
        for cadence in (each for each in outline.cadences if outline.stop < each.step <= stop):
            suspends, dominant = bool(self.rng.integers(2)), self._dominant(cadence.step)
            rooms = (Room(self.plan, each.onto(self.canvas)) for each in rivals)
            lines = [cadence_lines(room, cadence, dominant, suspends, self.rng) for room in rooms]
            most = max(map(len, lines))
            rivals = [r.extended(stop, lines=own) for r, own in zip(rivals, lines, strict=True) if len(own) == most]
        return rivals

    def _divided(self, outline: Outline) -> list[Stretch]:
        found, steps = list[Stretch](), len(self.canvas.grid)
        longest, approach = (self.plan.steps(self.customs.length(n)) for n in (LONGEST_NEW_LINK, APPROACH / 2))
        approach = max(approach, self.bar)
        for start, stop, is_entry in phrases(outline, outline.stop, self.canvas.at(self.plan.last_chord)):
            if is_entry:
                found.append(Stretch(start, stop, stop, True))
                continue
            cadences = [each.step for each in outline.cadences if start < each.step <= stop]
            for goal in sorted({*cadences, stop}):
                end = goal - approach * (goal in cadences or stop == steps - self.bar)
                while end - start > longest + approach:
                    found.append(Stretch(start, start + longest, start := start + longest, False))
                if goal - start > self.pulse:
                    found.append(Stretch(start, max(end, start), goal + self.bar, False))
                start = goal
        return [*(each for each in found if each.stop < steps - self.bar), *self._last(found, steps)]

    def _last(self, found: list[Stretch], steps: int) -> list[Stretch]:
        reaching = [each for each in found if each.stop >= steps - self.bar]
        return [(reaching[0] if reaching else Stretch(steps - 1, steps - 1, steps, False))._replace(stop=steps)]

    def _last_entry(self, outline: Outline) -> int:
        """The arrival of the last one before the last cadence."""
        return max((each.arrival for each in outline.entries if each.arrival <= self._last_cadence()), default=0)

    def _last_cadence(self) -> int:
        """But for that of a coda."""
        plan, codas = self.plan, [each.start for each in self.plan.sections if each.name == CODA]
        held = plan.pedal.start if plan.pedal and plan.pedal_note == "tonic" else plan.last_chord
        return self.canvas.at(min([held, *codas]))

    def _dominant(self, arrival: int) -> int:
        """How long the bass holds it: a beat, and at the end perhaps half a bar."""
        beat, stride = self.plan.steps(self.plan.metre.beat), self.plan.steps(self.plan.stride)
        is_broad = arrival >= self._last_cadence() or self.customs.is_broad
        return (stride if stride < self.bar else beat) if is_broad else beat
