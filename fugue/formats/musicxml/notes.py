"""The notes and rests of one staff in one bar, as MusicXML.

A note's id is `n<voice>-<index in the voice>-<piece>`, where tied pieces count from 0.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from html import escape
from itertools import pairwise
from math import lcm
from typing import NamedTuple

from fugue.formats.markings import Address
from fugue.formats.musicxml import marks
from fugue.formats.rhythm import Rhythm, Value
from fugue.formats.singing import Slur
from fugue.formats.spelling import spell, written
from fugue.score import LETTERS_BY_FIFTHS, Bar, Score, Syllable
from fugue.words import joined

TYPES = "breve whole half quarter eighth 16th 32nd 64th 128th 256th 512th 1024th".split()  # noqa: SIM905
ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
FINEST = 64  # Times that divide a quarter more finely than this are loose, and are rounded.
_DASHED = ' line-type="dashed"'
_HIDDEN = ' print-object="no"'
_UNSEEN_FERMATA = '<other-notation type="single" print-object="no">fermata</other-notation>'  # Only we read it.
_TIE = '<tie type="{}"/>'
_TUPLET = "<time-modification><actual-notes>{}</actual-notes><normal-notes>{}</normal-notes></time-modification>"

Layer = dict[int, str]  # A voice's notes and rests in a bar, by their time.


class Head(NamedTuple):
    """A note in ticks, spelled."""

    address: Address
    start: int
    end: int
    letter: str
    alter: int
    octave: int
    fermata: bool
    words: tuple[tuple[int, str], ...] = ()  # Each syllable's time, and its element.


class Chord(NamedTuple):
    """A written value, its time, and the notes that sound in it. A rest has none."""

    value: Value
    time: int
    heads: list[Head]


class Place(NamedTuple):
    """Of a voice in a bar."""

    staff: int  # In its part, from 1.
    layer: int
    stem: str  # "up" or "down" where it shares the staff.
    signs: set[Head]  # The notes that need an accidental,
    pauses: Mapping[Head, str]  # and those that show their fermata, with its type.


class Notes:
    """Times are in ticks, so many to a `quarter`. `for_verovio` leaves out what is not to be seen."""

    def __init__(
        self,
        score: Score,
        bars: Sequence[Bar],
        colours: Mapping[Address, str],
        slurs: Mapping[int, Sequence[Slur]],
        for_verovio: bool,
    ) -> None:
        self.score, self.bars, self.colours, self.for_verovio = score, bars, colours, for_verovio
        times = {time.denominator for note in score.notes for time in note[:2]}
        times |= {each.delay.denominator for note in score.notes for each in note.words}
        times |= {mark.start.denominator for kind in (score.chords, score.figures) for mark in kind}
        times = {each if each <= FINEST else 48 for each in times} | {score.pickup.denominator}
        self.quarter = lcm(*times, *(lcm(m.start.denominator, max(m.denominator // 4, 1)) for m in score.metres))
        self.rhythm = cache(lambda metre: Rhythm(metre, self.quarter))
        self.heads = [self._heads_by_bar(voice, places.tolist()) for voice, places in enumerate(spell(score))]
        self.pieces: Counter[Address] = Counter()
        whole = [
            (voice, slur)
            for voice, own in slurs.items()
            for slur in own
            if bars[0].start <= score.voices[voice][slur.first].start
            and score.voices[voice][slur.last].start < bars[-1].end
        ]
        self.slur_starts = {(voice, slur.first): slur.is_dashed for voice, slur in whole}
        self.slur_stops = {(voice, slur.last) for voice, slur in whole}

    def tick(self, time: Fraction) -> int:
        top, bottom = time.as_integer_ratio()
        return top * self.quarter // bottom if self.quarter % bottom == 0 else round(time * 8) * self.quarter // 8

    def staff(self, voices: Mapping[int, int], number: int, bar: int, span: range, is_lower: bool) -> dict[int, Layer]:
        """A layer for each voice that sounds in this bar, or else one of rests.

        `voices` gives each one's layer. `is_lower` hangs the fermatas below.
        """
        heard, first = [voice for voice in voices if self.heads[voice][bar]], min(voices.values(), default=5)
        if not heard:
            return {-number: self._silence(Place(number, first, "", set(), {}), self.bars[bar], span)}
        heads = [head for voice in heard for head in self.heads[voice][bar]]
        signs = self._accidentals([head for head in heads if head.start >= span.start])
        pauses = dict.fromkeys(_pauses(heads[::-1] if is_lower else heads), "inverted" if is_lower else "upright")
        chords = {voice: list(self._chords(self.heads[voice][bar], self.bars[bar], span)) for voice in heard}
        layers = {}
        for voice, stem in zip(heard, self._stems(heard, bar), strict=True):
            place = Place(number, voices[voice], stem, signs, pauses)
            layers[voice] = {
                chord.time: self._note(chord, place) if chord.heads else self._rest(chord, place, voice, chords)
                for chord in chords[voice]
            }
        return layers

    def _heads_by_bar(self, voice: int, places: list[int]) -> list[list[Head]]:
        """Each bar's list holds the notes that sound in it."""
        lines = [self.tick(bar.start) for bar in self.bars] + [self.tick(self.bars[-1].end)]
        found: list[list[Head]] = [[] for _ in self.bars]
        within_word: dict[int, bool] = {}  # By verse.
        for index, note in enumerate(self.score.voices[voice]):
            start = self.tick(note.start)
            if start >= lines[-1]:
                break
            is_exact = note.start.denominator <= FINEST >= note.length.denominator
            end = start + self.tick(note.length) if is_exact else max(self.tick(note.end), start + self.quarter // 8)
            words = self._words(note.words, start, end, within_word) if note.words else ()
            if end > lines[0]:
                head = Head((voice, index), start, end, *written(note.pitch, places[index]), note.fermata, words)
                for heads in found[max(bisect_right(lines, start) - 1, 0) : bisect_left(lines, end)]:
                    heads.append(head)
        return found

    def _words(
        self, words: tuple[Syllable, ...], start: int, end: int, within_word: dict[int, bool]
    ) -> tuple[tuple[int, str], ...]:
        found = []
        inside = (each if start + self.tick(each.delay) < end else each._replace(delay=Fraction(0)) for each in words)
        for each in joined((), inside):
            lyric = marks.write_syllable(each, within_word.get(each.verse, False))
            found.append((start + self.tick(each.delay), lyric))
            within_word[each.verse] = each.hyphen
        return tuple(found)

    def _stems(self, heard: list[int], bar: int) -> list[str]:
        """A voice between two others turns its stems towards the one that leaves it more room."""
        if len(heard) < 3:
            return ["up", "down"] if len(heard) == 2 else [""]
        steps = [[_step(head) for head in self.heads[voice][bar]] for voice in heard]
        heights = [sum(own) / len(own) for own in steps]
        inner = ("up" if heights[0] - height > height - heights[-1] else "down" for height in heights[1:-1])
        return ["up", *inner, "down"]

    def _accidentals(self, heads: list[Head]) -> set[Head]:
        """Those of one staff's notes in one bar that need a sign."""
        current: dict[tuple[str, int], int] = {}
        needed = set()
        for head in sorted(heads, key=lambda head: head.start):
            in_key = (self.score.key.signature + 6 - LETTERS_BY_FIFTHS.index(head.letter)) // 7
            if head.alter != current.get((head.letter, head.octave), in_key):
                needed.add(head)
            current[head.letter, head.octave] = head.alter
        return needed

    def _chords(self, heads: list[Head], bar: Bar, span: range) -> Iterator[Chord]:
        """Notes that overlap become tied chords."""
        line = self.tick(bar.start)
        times = [time for head in heads for time in head[1:3]] + [time for head in heads for time, _ in head.words]
        edges = sorted({span.start, span.stop, *(time for time in times if time in span)})
        chords = [[head for head in heads if head.start <= time < head.end] for time, _ in pairwise(edges)]
        for value in self.rhythm(bar.metre).values([edge - line for edge in edges], [not chord for chord in chords]):
            yield Chord(value, line + value.start, chords[bisect_right(edges, line + value.start) - 1])

    def _silence(self, place: Place, bar: Bar, span: range) -> Layer:
        if len(span) != self.rhythm(bar.metre).bar:  # Other programs would stretch a bar's rest to the full bar.
            return {rest.time: self._rest(rest, place, 0, {}) for rest in self._chords([], bar, span)}
        rest = f'<rest measure="yes"/><duration>{len(span)}</duration>'
        return {span.start: f"<note>{rest}<voice>{place.layer}</voice><staff>{place.staff}</staff></note>"}

    def _rest(self, rest: Chord, place: Place, voice: int, chords: Mapping[int, list[Chord]]) -> str:
        """Voices that rest together share one sign. Among three voices there is no room for any other."""
        others = {other: own for other, own in chords.items() if other != voice}
        is_shared = any(rest in own for other, own in others.items() if other < voice)
        is_crowded = len(others) > 1 and not all(rest in own for own in others.values())
        is_hidden = (is_shared or is_crowded) and not rest.value.tuplet
        return (
            f"<note{_HIDDEN * is_hidden}><rest/>{_duration(rest.value)}{_shape(rest.value, place)}{_tuplet(rest.value)}"
            f"<staff>{place.staff}</staff>{_notations(_bracket(rest.value))}</note>"
        )

    def _note(self, chord: Chord, place: Place) -> str:
        value, time, heads = chord
        duration, shape, bracket = _duration(value), _shape(value, place), _bracket(value)
        where = f"{_tuplet(value)}{place.stem and f'<stem>{place.stem}</stem>'}<staff>{place.staff}</staff>"
        beams = "".join(f'<beam number="{level}">{beam}</beam>' for level, beam in enumerate(value.beams, 1))
        notes, end = "", time + value.end - value.start
        for head in heads:
            voice, index = address = head.address
            is_struck, is_over = head.start >= time, head.end <= end
            ties = ["stop"] * (not is_struck and self.pieces[address] > 0) + ["start"] * (not is_over)
            lyrics = "".join(lyric for at, lyric in head.words if at == time)
            dashed = {"start": _DASHED} if any(at == end for at, _ in head.words) else {}  # Not in every verse.
            notations = "".join(f'<tied type="{tie}"{dashed.get(tie, "")}/>' for tie in ties) + bracket
            notations += self._slur(address, place) if is_struck and self.slur_stops else ""
            pause = self._fermata(head, place) if is_over and head.fermata else ""
            sign = f"<accidental>{ACCIDENTALS[head.alter]}</accidental>" * (is_struck and head in place.signs)
            colour = f' color="{escape(self.colours[address])}"' if address in self.colours else ""
            notes += (
                f'<note id="n{voice}-{index}-{self.pieces[address]}"{colour}>{"<chord/>" * bool(notes)}'
                f"<pitch><step>{head.letter}</step><alter>{head.alter}</alter><octave>{head.octave}</octave></pitch>"
                f"{duration}{''.join(map(_TIE.format, ties))}{shape}{sign}{where}{beams}"
                f"{_notations(notations)}{pause}{lyrics}</note>"
            )
            self.pieces[address] += 1
            beams = bracket = ""
        return notes

    def _slur(self, address: Address, place: Place) -> str:
        number = f'number="{address[0] + 1}"'
        if address not in self.slur_starts:
            return f'<slur type="stop" {number}/>' * (address in self.slur_stops)
        side = {"up": ' placement="above"', "down": ' placement="below"'}.get(place.stem, "")
        return f'<slur type="start" {number}{side}{_DASHED * self.slur_starts[address]}/>'

    def _fermata(self, head: Head, place: Place) -> str:
        if head in place.pauses:
            return _notations(f'<fermata type="{place.pauses[head]}"/>')
        return "" if self.for_verovio else _notations(_UNSEEN_FERMATA)


def _pauses(heads: Sequence[Head]) -> list[Head]:
    """Of those with a fermata that sound together, the first."""
    shown: list[Head] = []
    for head in heads:
        if head.fermata and not any(head.start < other.end and other.start < head.end for other in shown):
            shown.append(head)
    return shown


def _step(head: Head) -> int:
    return 7 * head.octave + "CDEFGAB".index(head.letter)


def _duration(value: Value) -> str:
    return f"<duration>{value.end - value.start}</duration>"


def _shape(value: Value, place: Place) -> str:
    kind = TYPES[min(value.flags + 3, len(TYPES) - 1)]
    return f"<voice>{place.layer}</voice><type>{kind}</type>{'<dot/>' * value.dots}"


def _tuplet(value: Value) -> str:
    return _TUPLET.format(*value.tuplet) if value.tuplet else ""


def _bracket(value: Value) -> str:
    return f'<tuplet type="{value.bracket}"/>' * bool(value.bracket)


def _notations(signs: str) -> str:
    return signs and f"<notations>{signs}</notations>"
