"""Written measures, as **kern and MusicXML hold them, and how they become a score."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from fugue.analysis.key import estimate_key
from fugue.score import Key, Metre, Note, Score, Tempo

Line = tuple[int, int]  # A part, counted from the top, and a voice within it.


class Written(NamedTuple):
    """A note head. Its start counts from the start of its measure."""

    line: Line
    note: Note
    tied: bool = False  # To the next head of the same pitch.


@dataclass
class Measure:
    length: Fraction = Fraction(0)
    heads: list[Written] = field(default_factory=list)
    metre: Metre | None = None  # Only where it changes.
    tempos: list[Tempo] = field(default_factory=list)


@dataclass
class Notation:
    measures: list[Measure] = field(default_factory=list)
    title: str = ""
    signature: int | None = None
    key: Key | None = None

    def score(self) -> Score:
        measures = [measure for measure in self.measures if measure.length]
        metre = next((measure.metre for measure in self.measures if measure.metre), Metre())
        pickup = measures[0].length if len(measures) > 1 and measures[0].length < metre.bar else Fraction(0)
        time, metres = -pickup % metre.bar, [metre]
        lines: dict[Line, list[Note]] = defaultdict(list)
        ties: dict[tuple[Line, int], int] = {}
        for measure in measures:
            if measure.metre and measure.metre[:2] != metres[-1][:2]:
                metres.append(measure.metre._replace(start=time))
            for line, note, tied in measure.heads:
                index = ties.pop((line, note.pitch), None)
                if index is None:
                    index = len(lines[line])
                    lines[line].append(note._replace(start=time + note.start))
                else:
                    lines[line][index] = lines[line][index]._replace(length=lines[line][index].length + note.length)
                if tied:
                    ties[line, note.pitch] = index
            time += measure.length
        score = Score((), metres=tuple(metres), pickup=pickup, title=self.title)
        score = score.with_voices(lines[line] for line in sorted(lines))
        return replace(score, key=self.key or estimate_key(score, self.signature))
