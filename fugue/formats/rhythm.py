"""How one voice's bar is written: note values, ties, tuplets and beams. Times are whole ticks from the barline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from math import gcd

from fugue.score import Metre


@dataclass
class Value:
    """One written note, chord or rest."""

    start: int
    end: int
    flags: int  # 0 is a quarter, 1 an eighth, -1 a half.
    dots: int
    is_rest: bool
    tuplet: tuple[int, int] | None = None  # So many in the time of so many.
    bracket: str = ""  # "start" or "stop" at the ends of a tuplet.
    beams: tuple[str, ...] = ()


class Rhythm:
    """The ways of one metre, at so many ticks to the quarter."""

    def __init__(self, metre: Metre, quarter: int) -> None:
        self.quarter, self.bar, self.beat = quarter, int(metre.bar * quarter), int(metre.beat * quarter)
        self.is_compound = metre.beat.numerator == 3
        units = [self.bar, 2 * self.beat] if self.bar % (4 * self.beat) == 0 else [self.bar]
        units += [self.beat, self.beat // 3] if self.is_compound else [self.beat]
        while units[-1] % 2 == 0:
            units.append(units[-1] // 2)
        self.units = list(dict.fromkeys(units))  # From the bar down to the shortest plain value.
        self._known: dict[tuple, list[Value]] = {}

    def values(self, edges: Sequence[int], rests: Sequence[bool]) -> list[Value]:
        """`edges` are the times at which anything changes; `rests` says which stretches between them are silent."""
        pattern = (*edges, *rests)
        if pattern not in self._known:
            self._known[pattern] = list(self._values(edges, rests))
            self._beam(self._known[pattern])
        return self._known[pattern]

    def _values(self, edges: Sequence[int], rests: Sequence[bool]) -> Iterator[Value]:
        tuplets = list(self._tuplets(0, 0, edges))
        cuts = sorted({*edges, *(time for tuplet in tuplets for time in tuplet[:2] if edges[0] < time < edges[-1])})
        silences, is_rest = dict(zip(edges, rests, strict=False)), True
        for start, end in pairwise(cuts):
            is_rest = silences.get(start, is_rest)
            tuplet = next((each for each in tuplets if each[0] <= start < each[1]), None)
            yield from self._in_tuplet(start, end, is_rest, *tuplet) if tuplet else self._plain(start, end, is_rest)

    def _tuplets(self, start: int, level: int, edges: Sequence[int]) -> Iterator[tuple[int, int, int]]:
        """Start, end and number of parts of each metrical unit that the edges divide into an odd number."""
        unit = self.units[level]
        inside = [edge for edge in edges if start < edge < start + unit]
        if all(edge % self.units[-1] == 0 for edge in inside):
            return
        parts, plain_values = unit // gcd(unit, *(edge - start for edge in inside)), unit // self.units[-1]
        is_simple = parts % 2 == 1 and plain_values.bit_count() == 1 and (unit <= self.quarter or len(inside) > 1)
        if is_simple or level == len(self.units) - 1:
            yield start, start + unit, parts
        else:
            for part in range(start, start + unit, self.units[level + 1]):
                yield from self._tuplets(part, level + 1, inside)

    def _in_tuplet(self, start: int, end: int, is_rest: bool, first: int, stop: int, parts: int) -> Iterator[Value]:
        normal, part = 1 << (parts.bit_length() - 1), (stop - first) // parts
        flags = self._shape(stop - first)[0] + normal.bit_length() - 1
        while start < end:
            doublings = ((end - start) // part).bit_length() - 1
            after = start + (part << doublings)
            bracket = "start" if start == first else "stop" if after == stop else ""
            yield Value(start, after, flags - doublings, 0, is_rest, (parts, normal), bracket)
            start = after

    def _plain(self, start: int, end: int, is_rest: bool) -> Iterator[Value]:
        """Split at the strongest point inside, until each piece is a value that does not hide the beat."""
        flags, dots = self._shape(end - start)
        unit = next((unit for unit in self.units if (start // unit + 1) * unit < end), 0)
        if not unit or (0 <= dots <= 1 and flags >= -3 and self._is_clear(start, end, unit, dots, is_rest)):
            yield Value(start, end, flags, max(dots, 0), is_rest)
            return
        cut = (end - 1) // unit * unit if start % unit == 0 and not is_rest else (start // unit + 1) * unit
        yield from self._plain(start, cut, is_rest)
        yield from self._plain(cut, end, is_rest)

    def _is_clear(self, start: int, end: int, unit: int, dots: int, is_rest: bool) -> bool:
        """May one value cover a point that is as strong as `unit`?"""
        if is_rest:
            return end - start in self.units and start % (end - start) == 0
        if unit >= self.beat and (self.is_compound or self.bar == 3 * unit):
            return start % unit == 0 and (end % unit == 0 or not self.is_compound)
        if start % unit == 0:
            return True
        if dots:
            return end % unit == 0
        is_centred = (start + end) // 2 % unit == 0
        return is_centred and unit != self.beat * (end - start < self.beat) and unit <= end - start

    def _shape(self, length: int) -> tuple[int, int]:
        """Flags and dots; the dots are -1 where no single value is that long."""
        common = gcd(length, self.quarter)
        top, bottom = length // common, self.quarter // common
        odd = top // (top & -top)
        return bottom.bit_length() - top.bit_length(), {1: 0, 3: 1}.get(odd, -1)

    def _beam(self, values: list[Value]) -> None:
        def span(value: Value) -> int:
            """Plain eighths in duple time go in fours; all else goes by the beat, or by the quarter."""
            if self.is_compound:
                return self.beat
            wide = 2 * self.quarter
            near = [other for other in values if other.start // wide == value.start // wide]
            is_four = self.bar % (2 * wide) == 0 or self.beat >= wide
            return wide if is_four and all(v.flags == 1 and not v.tuplet for v in near) else self.quarter

        for key, run in groupby(values, lambda v: v.flags > 0 and not v.is_rest and (v.start // span(v) * span(v),)):
            if key and len(group := list(run)) > 1:
                flags = [0, *(value.flags for value in group), 0]
                for value, before, after in zip(group, flags, flags[2:], strict=False):
                    value.beams = tuple(_beam(level, before, after) for level in range(1, min(value.flags, 8) + 1))


def _beam(level: int, before: int, after: int) -> str:
    if before >= level:
        return "continue" if after >= level else "end"
    return "begin" if after >= level else "backward hook" if before else "forward hook"
