"""Written measures, as **kern and MusicXML hold them, and how they become a score."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from fugue.analysis.key import estimate_key
from fugue.errors import FugueError
from fugue.formats import limits, voices
from fugue.formats.repeats import Signs, playing_order
from fugue.score import MAX_VOICES, Key, Metre, Note, Score, Tempo

Line = tuple[int, int]  # A part, counted from the top, and a voice within it.


class Head(NamedTuple):
    """A note as written. Its start counts from the start of its measure."""

    line: Line
    note: Note
    starts_tie: bool = False
    ends_tie: bool = False


@dataclass
class Measure:
    length: Fraction = Fraction(0)
    heads: list[Head] = field(default_factory=list)
    metre: Metre | None = None  # Only where it changes.
    tempos: list[Tempo] = field(default_factory=list)
    signs: Signs = field(default_factory=Signs)


@dataclass
class Notation:
    measures: list[Measure] = field(default_factory=list)
    title: str = ""
    signatures: list[int] = field(default_factory=list)  # Of the key, in their order.
    key: Key | None = None  # Only where the file leaves no doubt.
    order: list[int] | None = None  # Of the measures as played, where the file spells it out.
    is_ours: bool = False  # Its lines are finished voices.
    left_out: Counter[str] = field(default_factory=Counter)

    def score(self, repeats: bool = True) -> Score:
        if not any(measure.heads for measure in self.measures):
            raise FugueError("the file has no pitched notes" + ", only drums" * ("drum note" in self.left_out))
        remarks = [left_out(count, thing) for thing, count in self.left_out.items()]
        remarks += ["The file has no time signature."] * all(measure.metre is None for measure in self.measures)
        remarks += [ONE_KEY] * (len(set(self.signatures)) > 1)
        written = list(self._settled())
        order, unfolded = (self.order, []) if self.order else playing_order([measure.signs for measure in written])
        played = [written[index] for index in order] if repeats else written
        limits.check_bars(sum(measure.length / measure.metre.bar for measure in played if measure.metre) - 1)
        limits.check_notes(sum(not head.ends_tie for measure in played for head in measure.heads))
        remarks += unfolded + [PLAYED_OUT] * (len(played) > len(written))
        score, lines = _perform([measure for measure in played if measure.length])
        limits.check_length(score, max(note.end for line in lines.values() for note in line))
        arranged, separated = self._voices(lines)
        score = replace(score, title=self.title, remarks=(*remarks, *separated)).with_voices(arranged)
        return replace(score, key=self.key or estimate_key(score, next(iter(self.signatures), None)))

    def _settled(self) -> Iterator[Measure]:
        """Each measure with the metre and tempo that hold in it, so that a repeat can jump to it."""
        metre = next((measure.metre for measure in self.measures if measure.metre), None) or self._usual_metre()
        speed = next((measure.tempos[0] for measure in self.measures if measure.tempos), Tempo()).quarters_per_minute
        for measure in self.measures:
            metre, tempos = measure.metre or metre, sorted(measure.tempos, key=lambda tempo: tempo.start)
            yield replace(measure, metre=metre, tempos=[Tempo(speed), *tempos])
            speed = tempos[-1].quarters_per_minute if tempos else speed

    def _usual_metre(self) -> Metre:
        lengths = [measure.length for measure in self.measures if measure.length]
        bar = max(Counter(lengths).items(), key=lambda item: (item[1], item[0]))[0]
        is_plausible = len(lengths) > 2 and 1 < bar <= 8 and bar.denominator <= 2
        return Metre(bar.numerator, 4 * bar.denominator) if is_plausible else Metre()

    def _voices(self, lines: dict[Line, list[Note]]) -> tuple[voices.Lines, list[str]]:
        if self.is_ours and len(lines) <= MAX_VOICES:
            return [lines[line] for line in sorted(lines)], []
        parts = [[lines[line] for line in part] for _, part in groupby(sorted(lines), key=lambda line: line[0])]
        return voices.arrange(parts)


PLAYED_OUT = "Repeats are played out, and bars are numbered as played."
ONE_KEY = "The key signature changes; the first holds throughout, and the rest is written with accidentals."


def left_out(count: int, thing: str) -> str:
    return f"{count} {thing}{'s were' if count > 1 else ' was'} left out."


def _perform(measures: list[Measure]) -> tuple[Score, dict[Line, list[Note]]]:
    """A score without notes, and its notes. Short measures add up to a bar if they can, or else cut it short."""
    pickup, metre = _opening(measures)
    time = filled = -pickup % metre.bar
    metres, tempos, tied = [metre], {Fraction(0): measures[0].tempos[0].quarters_per_minute}, _TiedLines()
    for measure in measures:
        metre = metres[0] if pickup and measure is measures[0] else measure.metre or metre
        if metre[:2] != metres[-1][:2] or (filled and filled + measure.length > metre.bar):
            metres.append(metre._replace(start=time))
            filled = Fraction(0)
        for speed, offset in measure.tempos:
            if speed != next(reversed(tempos.values())):
                tempos[time + offset if tied.lines or offset else Fraction(0)] = speed
        for head in measure.heads:
            tied.add(head, time)
        time, filled = time + measure.length, (filled + measure.length) % metre.bar
    speeds = tuple(Tempo(speed, start) for start, speed in sorted(tempos.items()))
    return Score((), metres=tuple(metres), tempos=speeds, pickup=pickup), tied.lines


def _opening(measures: list[Measure]) -> tuple[Fraction, Metre]:
    """The upbeat, which some programs write in a small metre of its own, and the first metre."""
    first, second = ((measure.metre or Metre()) for measure in (measures[0], measures[len(measures) > 1]))
    metre = second if first.bar < second.bar / 2 else first
    return measures[0].length if len(measures) > 1 and measures[0].length < metre.bar else Fraction(0), metre


class _TiedLines:
    """Gathers heads into notes. A tie may lead into another voice of its part."""

    def __init__(self) -> None:
        self.lines: dict[Line, list[Note]] = defaultdict(list)
        self.waiting: dict[tuple[int, int, Fraction], list[tuple[Line, int]]] = {}

    def add(self, head: Head, barline: Fraction) -> None:
        line, note = head.line, head.note._replace(start=barline + head.note.start)
        waiting = self.waiting.get((line[0], note.pitch, note.start), [])
        found = [tie for tie in waiting if tie[0] == line] or (waiting if head.ends_tie else [])
        if found:
            line, index = found[0]
            waiting.remove(found[0])
            held = self.lines[line][index]
            self.lines[line][index] = held._replace(
                length=held.length + note.length, fermata=held.fermata or note.fermata
            )
        else:
            index = len(self.lines[line])
            self.lines[line].append(note)
        if head.starts_tie:
            self.waiting.setdefault((line[0], note.pitch, note.end), []).append((line, index))
