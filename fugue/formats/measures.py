"""Measures played one after another: their bars, their tied notes and the verse that each pass sings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from fugue.formats.repeats import Signs
from fugue.score import ChordSymbol, Figures, Metre, Note, Score, Syllable, Tempo
from fugue.words import joined

Line = tuple[int, int]  # A part, counted from the top, and a voice within it.
MOST_NAMED = 4  # Bars that do not add up.
ZERO = Fraction(0)


class Head(NamedTuple):
    """A note as written. Its start counts from the start of its measure."""

    line: Line
    note: Note
    starts_tie: bool = False
    ends_tie: bool = False

    def having(self, **changes: object) -> "Head":
        return self._replace(note=self.note._replace(**changes))  # type: ignore[arg-type]

    def singing(self, words: tuple[Syllable, ...]) -> "Head":
        return Head(self.line, Note._make((*self.note[:7], words)), self.starts_tie, self.ends_tie)


@dataclass
class Measure:
    length: Fraction = ZERO
    heads: list[Head] = field(default_factory=list)
    metre: Metre | None = None  # Only where it changes.
    tempos: list[Tempo] = field(default_factory=list)
    signs: Signs = field(default_factory=Signs)
    marks: list[ChordSymbol | Figures] = field(default_factory=list)

    def pause_at_end(self, part: int) -> None:
        """A fermata over the barline holds the part's last notes."""
        end = max((head.note.end for head in self.heads if head.line[0] == part), default=None)
        self.heads[:] = [h.having(fermata=True) if h.line[0] == part and h.note.end == end else h for h in self.heads]


def perform(measures: list[Measure]) -> tuple[Score, dict[Line, list[Note]], list[str]]:
    """A score without notes, its notes, and remarks on bars that do not add up."""
    pickup, metre = _opening(measures)
    time = -pickup % metre.bar
    metres, odd_bars = _metres(measures, metre, pickup)
    tempos, tied = {ZERO: measures[0].tempos[0].quarters_per_minute}, _TiedLines()
    marks: dict[tuple[float, bool], ChordSymbol | Figures] = {}
    for measure in _verse_by_verse(measures):
        for speed, offset in measure.tempos:
            if speed != next(reversed(tempos.values())):
                tempos[time + offset if tied.lines or offset else ZERO] = speed
        for mark in measure.marks:
            start = time + mark.start if mark.start else time
            marks.setdefault(
                (start.numerator / start.denominator, isinstance(mark, Figures)), mark._replace(start=start)
            )
        tied.add(measure.heads, time)
        time += measure.length
    speeds = tuple(Tempo(tempos[start], start) for start in sorted(tempos))
    in_order = [marks[place] for place in sorted(marks)]
    chords = tuple(mark for mark in in_order if isinstance(mark, ChordSymbol))
    figures = tuple(mark for mark in in_order if isinstance(mark, Figures))
    score = Score((), metres=metres, tempos=speeds, pickup=pickup, chords=chords, figures=figures)
    return score, tied.lines, _named(odd_bars, score)


def _opening(measures: list[Measure]) -> tuple[Fraction, Metre]:
    """The upbeat, which some programs write in a small metre of its own, and the first metre."""
    first, second = ((measure.metre or Metre()) for measure in (measures[0], measures[len(measures) > 1]))
    metre = second if first.bar < second.bar / 2 else first
    return measures[0].length if len(measures) > 1 and measures[0].length < metre.bar else ZERO, metre


def _metres(
    measures: list[Measure], metre: Metre, pickup: Fraction
) -> tuple[tuple[Metre, ...], list[tuple[Fraction, Fraction]]]:
    """Short measures add up to a bar if they can, or else cut it short. Each odd bar's start and length come too."""
    metres, odd_bars, bar = [metre], [], metre.bar
    time = filled = -pickup % bar
    for index, measure in enumerate(measures):
        metre = metres[0] if pickup and not index else measure.metre or metre
        if metre[:2] != metres[-1][:2] or (filled and filled + measure.length > bar):
            if filled and measures[index - 1].length < bar:
                odd_bars.append((time - filled, filled))
            metres.append(metre._replace(start=time))
            filled, bar = ZERO, metre.bar
        if filled or measure.length != bar:
            odd_bars += [(time, measure.length)] * (measure.length > bar)
            filled = (filled + measure.length) % bar
        time += measure.length
    return tuple(metres), odd_bars if len(measures) > 1 else []  # Without barlines, no bar is wrong.


def _named(odd_bars: list[tuple[Fraction, Fraction]], score: Score) -> list[str]:
    remarks = []
    for start, length in odd_bars[:MOST_NAMED]:
        number, _, _, metre = score.bar_at(start)
        remarks.append(f"Bar {number} lasts {float(length):g} quarter notes, but {metre} has {float(metre.bar):g}.")
    return remarks + [f"In all, {len(odd_bars)} bars do not add up."] * (len(odd_bars) > MOST_NAMED)


def _verse_by_verse(measures: list[Measure]) -> Iterator[Measure]:
    """Where a repeat has a line of words for each pass of each verse, each pass sings its own."""
    passes, seen = Counter(map(id, measures)), Counter[int]()
    most = max(passes.values())
    lines = {key: _lines_of_words(each) for key, each in {id(m): m for m in measures}.items()} if most > 1 else {}
    once = [
        lines[id(measure)] for measure in measures if lines and passes[id(measure)] == 1 and not measure.signs.endings
    ]
    verses = max([1, *once])
    if max(lines.values(), default=0) != verses * most:
        yield from measures
        return
    for measure in measures:
        turn, times = seen[id(measure)], passes[id(measure)]
        seen[id(measure)] += 1
        if lines[id(measure)] <= verses:
            yield measure
            continue
        heads = [head.singing(_on_pass(head.note.words, turn, times, most)) for head in measure.heads]
        yield Measure(measure.length, heads, measure.metre, measure.tempos, measure.signs, measure.marks)


def _lines_of_words(measure: Measure) -> int:
    return max([syllable.verse for head in measure.heads for syllable in head.note.words], default=0)


def _on_pass(words: Sequence[Syllable], turn: int, times: int, most: int) -> tuple[Syllable, ...]:
    own = [
        Syllable(text, (verse - 1) // most + 1, hyphen, held, delay)
        for text, verse, hyphen, held, delay in words
        if times == 1 or (verse - 1) % most == turn
    ]
    return joined((), own) if len(own) > 1 else tuple(own)


class _TiedLines:
    """Gathers heads into notes. A tie may lead into another voice of its part."""

    def __init__(self) -> None:
        self.lines: dict[Line, list[Note]] = defaultdict(list)
        self.waiting: dict[tuple[int, int, tuple[int, int]], list[tuple[Line, int]]] = {}

    def add(self, heads: list[Head], barline: Fraction) -> None:
        times = {(0, 1): barline}  # Adding fractions is slow, and voices share their onsets.
        for line, note, starts_tie, ends_tie in heads:
            place = note.start.as_integer_ratio()
            if (start := times.get(place)) is None:
                start = times[place] = barline + note.start
            note = note.at(start)
            waiting = self.waiting and self.waiting.get((line[0], note.pitch, start.as_integer_ratio()))
            found = waiting and ([tie for tie in waiting if tie[0] == line] or (waiting if ends_tie else None))
            if waiting and found:
                line, index = found[0]
                waiting.remove(found[0])
                self.lines[line][index] = _lengthened(self.lines[line][index], note)
            else:
                index = len(self.lines[line])
                self.lines[line].append(note)
            if starts_tie:
                self.waiting.setdefault((line[0], note.pitch, note.end.as_integer_ratio()), []).append((line, index))


def _lengthened(held: Note, note: Note) -> Note:
    words = held.words + tuple(syllable._replace(delay=held.length) for syllable in note.words)
    return held._replace(length=held.length + note.length, fermata=held.fermata or note.fermata, words=words)
