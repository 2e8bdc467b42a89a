"""Harmony that is asked for, by chord symbols, figures or pins, as sets of pitch classes."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from fugue.compose.choir.options import BASS, Pin
from fugue.formats.spelling import spell
from fugue.formats.symbols import FIGURE, SIGNS, chord_intervals, place_of
from fugue.score import ChordSymbol, Note, Score
from fugue.theory.metre import pulse_of


class Demand(NamedTuple):
    """From `start` to `end`. Between the beats there may be passing notes, except under a pin."""

    start: Fraction
    end: Fraction
    name: str
    tones: frozenset[int]  # That the written voices may sing.
    needs: tuple[int, ...]  # That must sound at the start, the most telling first.
    bass: int | None = None
    pin: Pin | None = None
    is_loose: bool = False  # Another of its tones will do for the bass, where that one makes a fault.


def note_at(line: Sequence[Note], time: Fraction) -> int | None:
    """The index of the note that sounds then."""
    index = bisect_right(line, time, key=lambda note: note.start) - 1
    return index if index >= 0 and time < line[index].end else None


def pulse_at(score: Score, time: Fraction) -> Fraction:
    return pulse_of(score.bar_at(time).metre.beat, Fraction(1))


def place_in(score: Score, time: Fraction) -> str:
    bar = score.bar_at(time)
    return f"bar {bar.number}, beat {float(1 + (time - bar.start) / bar.metre.beat):.3g}"


def from_symbols(score: Score) -> list[Demand]:
    ends = [*(chord.start for chord in score.chords[1:]), score.end]
    return [of_symbol(chord, end) for chord, end in zip(score.chords, ends, strict=False) if chord.root]


def of_symbol(chord: ChordSymbol, end: Fraction) -> Demand:
    root, bass = (7 * place_of(name) % 12 for name in (chord.root, chord.bass or chord.root))
    needs, others = ([(root + interval) % 12 for interval in part] for part in chord_intervals(chord.quality))
    tones, needed = frozenset([*needs, *others]), tuple(dict.fromkeys([bass, *needs]))
    return Demand(chord.start, end, str(chord), tones, needed, bass, is_loose=not chord.bass)


def from_figures(score: Score) -> Iterator[Demand]:
    """Each set of figures; and a triad for each bass note that begins on a beat without any."""
    line, places = score.voices[BASS], spell(score)[BASS].tolist()
    stacks = {note.start: tuple[str, ...]() for note in line if _is_on_pulse(score, note.start)}
    stacks |= {each.start: each.stack for each in score.figures}
    starts, altered, last = sorted(stacks), dict[int, int](), None
    for start, following in zip(starts, [*starts[1:], score.end], strict=True):
        if (index := note_at(line, start)) is not None and "_" not in stacks[start]:
            altered, last = altered if index == last else {}, index
            end = min(following, line[index].end)
            yield of_figures(stacks[start], places[index], score.key.signature, altered)._replace(start=start, end=end)


def of_figures(stack: Sequence[str], bass: int, signature: int, altered: dict[int, int]) -> Demand:
    """Over a bass at this place on the line of fifths. `altered` keeps the accidentals met so far over that note."""

    def place(number: int) -> int:
        usual = (bass + 2 * (number - 1) - signature + 1) % 7 + signature - 1
        return bass if number % 7 == 1 and number not in altered else altered.get(number, usual)

    numbers = []
    for sign, digits, stroke in (found.groups() for figure in stack if (found := FIGURE.fullmatch(figure))):
        numbers.append(number := int(digits or 3))
        if sign or stroke:
            altered.pop(number, None)
            sharps, letter = divmod(place(number) + 1, 7)
            wanted = sharps + 1 if stroke else SIGNS[sign]
            altered[number] = letter - 1 + 7 * (0 if wanted * sharps == -1 else wanted)  # A sharp undoes a flat.
    implied = _implied(set(numbers), is_raised=4 in altered)
    needs, tones = ([7 * place(n) % 12 for n in [1, *numbers, *more]] for more in (implied[:1], implied))
    name = "/".join(stack) or "5/3"
    return Demand(Fraction(0), Fraction(0), name, frozenset(tones), tuple(dict.fromkeys(needs)), needs[0])


def _implied(numbers: set[int], is_raised: bool) -> list[int]:
    """What a player adds, the more needed first."""
    if numbers <= {2, 4, 6} and (2 in numbers or (is_raised and numbers == {4})):
        return [4, 2, 6]
    if {3, 4} <= numbers:
        return [6]
    return [3] * numbers.isdisjoint({2, 4}) + [5] * numbers.isdisjoint({2, 6})


def _is_on_pulse(score: Score, time: Fraction) -> bool:
    return (time - score.bar_at(time).start) % pulse_at(score, time) == 0
