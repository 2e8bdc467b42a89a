"""The voices of an ABC tune are barred each on its own. They go together by time."""

from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from fugue.formats.measures import ZERO, Head, Measure
from fugue.formats.repeats import Signs
from fugue.score import Metre

Voices = Sequence[Sequence[Measure]]


def join(voices: Voices, names: Sequence[str]) -> tuple[list[Measure], list[str]]:
    """One list of measures, barred as the voice whose bars add up best, and remarks on the others."""
    if len(voices) == 1:
        return list(voices[0]), []
    barlines = [list(accumulate((measure.length for measure in voice), initial=ZERO)) for voice in voices]
    best = min(range(len(voices)), key=lambda index: (_odd_measures(voices[index]), -barlines[index][-1]))
    edges = _edges(barlines, best)
    measures = [Measure(end - start) for start, end in zip(edges, edges[1:], strict=False)]
    for part, (voice, lines) in enumerate(zip(voices, barlines, strict=True)):
        is_alike = lines == edges[: len(lines)]
        for index, measure in enumerate(voice):
            if is_alike:
                _add(measure, part, measures[index])
            else:
                _spread(measure, part, lines[index], measures, edges)
    has_upbeat = len(measures) > 1 and measures[0].length < (measures[0].metre or Metre()).bar
    remarks = (
        _difference(name, lines, barlines[best], has_upbeat) for name, lines in zip(names, barlines, strict=True)
    )
    return measures, [remark for remark in remarks if remark]


def _odd_measures(voice: Sequence[Measure]) -> int:
    """How many are too long or, but for the first and the last, too short."""
    odd, bar = 0, None
    for index, measure in enumerate(voice):
        bar = measure.metre.bar if measure.metre else bar
        odd += bool(bar and measure.length != bar and (measure.length > bar or 0 < index < len(voice) - 1))
    return odd


def _edges(barlines: list[list[Fraction]], best: int) -> list[Fraction]:
    """The best voice's barlines, and those of the others after it has ended."""
    edges = list(barlines[best])
    for lines in barlines:
        edges += lines[bisect_right(lines, edges[-1]) :]
    return edges


def _add(measure: Measure, part: int, target: Measure) -> None:
    target.heads += [Head((part, line[1]), note, tie) for line, note, tie, _ in measure.heads]
    target.tempos += measure.tempos
    target.marks += measure.marks
    target.signs.add(measure.signs)
    target.metre = target.metre or measure.metre


def _spread(measure: Measure, part: int, start: Fraction, measures: list[Measure], edges: list[Fraction]) -> None:
    """Add a measure's contents to whichever measures they fall in."""
    first = bisect_right(edges, start) - 1
    if edges[first] == start and measures[first].length == measure.length:
        _add(measure, part, measures[first])
        return

    def place(offset: Fraction) -> tuple[Measure, Fraction]:
        index = min(bisect_right(edges, start + offset), len(measures)) - 1
        return measures[index], start + offset - edges[index]

    for head in measure.heads:
        target, offset = place(head.note.start)
        target.heads.append(head.having(start=offset)._replace(line=(part, head.line[1])))
    for tempo in measure.tempos:
        target, offset = place(tempo.start)
        target.tempos.append(tempo._replace(start=offset))
    for mark in measure.marks:
        target, offset = place(mark.start)
        target.marks.append(mark._replace(start=offset))
    signs, (closing, rest) = measure.signs, place(measure.length)
    if edges[first] == start:
        measures[first].signs.add(Signs(signs.opens, endings=signs.endings, section=signs.section))
        measures[first].metre = measures[first].metre or measure.metre
    if rest in (0, closing.length):
        last = measures[bisect_right(edges, start + measure.length) - 2]
        last.signs.add(Signs(passes=signs.passes, jumps=signs.jumps - {"segno", "coda"}))


def _difference(name: str, lines: list[Fraction], usual: list[Fraction], has_upbeat: bool) -> str | None:
    index = next((at for at, (own, other) in enumerate(zip(lines, usual, strict=False)) if own != other), None)
    if index is None:
        return None
    own, other = (float(each[index] - each[index - 1]) for each in (lines, usual))
    return (
        f"Voice {name} is barred differently from bar {index - has_upbeat} on: there it has {own:g} quarter notes, "
        f"not {other:g}. The voices were joined by time."
    )
