"""The one MusicXML writer, for downloads and for the engraver.

A note's id is `n<voice>-<index in the voice>-<piece>`, where tied pieces count from 0; a measure's is `bar<number>`.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from html import escape
from io import BytesIO
from itertools import pairwise
from math import lcm
from typing import NamedTuple, TypeVar
from zipfile import ZIP_DEFLATED, ZipFile

from fugue.formats.excerpt import bars_between
from fugue.formats.musicxml import marks
from fugue.formats.musicxml.heading import write_heading
from fugue.formats.rhythm import Rhythm, Value
from fugue.formats.spelling import spell, written
from fugue.formats.staves import Part, Staff, has_words, lay_out
from fugue.score import LETTERS_BY_FIFTHS, Bar, Score, Syllable
from fugue.words import joined

NEW_COLOUR = "#1F5FBF"
TYPES = "breve whole half quarter eighth 16th 32nd 64th 128th 256th 512th 1024th".split()  # noqa: SIM905
ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
FINEST = 64  # Times that divide a quarter more finely than this are loose, and are rounded.
CONTAINER = '<container><rootfiles><rootfile full-path="score.musicxml"/></rootfiles></container>'

Mark = TypeVar("Mark")
Address = tuple[int, int]  # A voice, and the index of a note in it.
Layer = dict[int, str]  # A voice's notes and rests in a bar, by their time.


class Head(NamedTuple):
    """A note in ticks, spelled."""

    address: Address
    start: int
    end: int
    letter: str
    alter: int
    octave: int
    words: tuple[tuple[int, str], ...] = ()  # Each syllable's time, and its element.


def write(score: Score, bars: tuple[int, int] | None = None, layout: str = "open") -> bytes:
    return Writer(score, bars, layout).document(write_heading(score)).encode()


def write_compressed(score: Score, bars: tuple[int, int] | None = None, layout: str = "open") -> bytes:
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.recordare.musicxml")
        archive.writestr("META-INF/container.xml", f'<?xml version="1.0" encoding="UTF-8"?>{CONTAINER}', ZIP_DEFLATED)
        archive.writestr("score.musicxml", write(score, bars, layout), ZIP_DEFLATED)
    return file.getvalue()


class Writer:
    """Writes one document. `colours` and `labels` go on single notes; new notes have theirs unless told otherwise."""

    def __init__(
        self,
        score: Score,
        bars: tuple[int, int] | None = None,
        layout: str = "open",
        colours: Mapping[Address, str] | None = None,
        labels: Mapping[Address, str] | None = None,
        *,
        with_tempo: bool = True,
    ) -> None:
        self.score, self.with_tempo, self.has_words = score, with_tempo, has_words(score)
        self.bars, self.parts = bars_between(score, bars), lay_out(score, layout)
        times = {time.denominator for note in score.notes for time in note[:2]}
        times |= {each.delay.denominator for note in score.notes for each in note.words}
        times |= {mark.start.denominator for kind in (score.chords, score.figures) for mark in kind}
        times = {each if each <= FINEST else 48 for each in times} | {score.pickup.denominator}
        self.quarter = lcm(*times, *(lcm(m.start.denominator, max(m.denominator // 4, 1)) for m in score.metres))
        self.rhythm = cache(lambda metre: Rhythm(metre, self.quarter))
        self.heads = [self._heads_by_bar(voice, places.tolist()) for voice, places in enumerate(spell(score))]
        self.colours = new_colours(score) if colours is None else colours
        self.labels = new_labels(score, self.bars[0].start) if labels is None else labels
        self.chords = [(self._tick(chord.start), chord) for chord in score.chords]
        self.figures = [(self._tick(each.start), each.stack) for each in score.figures]
        self.pieces: Counter[Address] = Counter()

    def document(self, heading: Iterable[str], run: range | None = None) -> str:
        """Of all the bars, or a run of their indices. One that carries on from another has no names or metre."""
        run = run or range(len(self.bars))
        self.pieces.clear()
        shown = (marks.text(part.name) * (not run.start) for part in self.parts)
        names = "".join(_PART.format(number, name) for number, name in enumerate(shown, 1))
        if len(self.parts) > 1 and len(self.parts[0].staves) == 1:
            bracket = '<part-group type="start"><group-symbol>bracket</group-symbol>'
            barlines = f"<group-barline>{'no' if self.has_words else 'yes'}</group-barline>"
            names = f'{bracket}{barlines}</part-group>{names}<part-group type="stop"/>'
        return "\n".join(
            [
                '<?xml version="1.0" encoding="UTF-8"?>',
                '<score-partwise version="3.1">',
                *heading,
                f"<part-list>{names}</part-list>",
                *(line for number, part in enumerate(self.parts, 1) for line in self._part(number, part, run)),
                "</score-partwise>\n",
            ]
        )

    def _tick(self, time: Fraction) -> int:
        top, bottom = time.as_integer_ratio()
        return top * self.quarter // bottom if self.quarter % bottom == 0 else round(time * 8) * self.quarter // 8

    def _heads_by_bar(self, voice: int, places: list[int]) -> list[list[Head]]:
        """Each bar's list holds the notes that sound in it."""
        lines = [self._tick(bar.start) for bar in self.bars] + [self._tick(self.bars[-1].end)]
        found: list[list[Head]] = [[] for _ in self.bars]
        within_word: dict[int, bool] = {}  # By verse.
        for index, note in enumerate(self.score.voices[voice]):
            start = self._tick(note.start)
            if start >= lines[-1]:
                break
            is_exact = note.start.denominator <= FINEST >= note.length.denominator
            end = start + self._tick(note.length) if is_exact else max(self._tick(note.end), start + self.quarter // 8)
            words = self._words(note.words, start, end, within_word) if note.words else ()
            if end > lines[0]:
                head = Head((voice, index), start, end, *written(note.pitch, places[index]), words)
                for heads in found[max(bisect_right(lines, start) - 1, 0) : bisect_left(lines, end)]:
                    heads.append(head)
        return found

    def _words(
        self, words: tuple[Syllable, ...], start: int, end: int, within_word: dict[int, bool]
    ) -> tuple[tuple[int, str], ...]:
        found = []
        inside = (each if start + self._tick(each.delay) < end else each._replace(delay=Fraction(0)) for each in words)
        for each in joined((), inside):
            found.append(
                (start + self._tick(each.delay), marks.write_syllable(each, within_word.get(each.verse, False)))
            )
            within_word[each.verse] = each.hyphen
        return tuple(found)

    def _part(self, number: int, part: Part, run: range) -> Iterator[str]:
        yield f'<part id="P{number}">'
        for index in run:
            bar = self.bars[index]
            start, end = self._opening(bar), self._closing(bar)
            details = ' implicit="yes"' * (bar.number == 0) + f' id="bar{bar.number}"' * (number == 1)
            yield f'<measure number="{bar.number}"{details}>'
            is_new_metre = index == 0 or bar.metre[:2] != self.bars[index - 1].metre[:2]
            if is_new_metre or index == run.start:
                yield self._attributes(bar, part if index == run.start else None, is_new_metre)
            if number == 1 and self.with_tempo:
                yield from self._tempos(bar, start, is_first=index == 0)
            layers = [
                layer for at, staff in enumerate(part.staves, 1) for layer in self._staff(staff, at, index, start, end)
            ]
            if number == 1 and self.chords:
                layers[0] = self._with_chords(layers[0], end)
            if number == len(self.parts) and self.figures:
                layers[-1] = self._with_figures(layers[-1], end)
            backup = f"\n<backup><duration>{end - start}</duration></backup>\n"
            yield backup.join("\n".join(layer.values()) for layer in layers)
            if index == len(self.bars) - 1 and bar.end >= self.score.end:
                yield '<barline location="right"><bar-style>light-heavy</bar-style></barline>'
            yield "</measure>"
        yield "</part>"

    def _opening(self, bar: Bar) -> int:
        """Where the written bar starts: an upbeat is not padded with rests."""
        if bar.number:
            return self._tick(bar.start)
        entries = [head.start for voice in self.heads for head in voice[0]]
        plain = self.rhythm(bar.metre).units[-1]
        return min([self._tick(bar.end - self.score.pickup), *entries]) // plain * plain

    def _closing(self, bar: Bar) -> int:
        """Where it ends: the last bar gives back what the upbeat took."""
        short = bar.end - self.score.pickup
        return self._tick(short if bar.number and short == self.score.end > bar.start else bar.end)

    def _attributes(self, bar: Bar, opening: Part | None, shows_metre: bool) -> str:
        beats = f"<beats>{bar.metre.numerator}</beats><beat-type>{bar.metre.denominator}</beat-type>"
        time = f"<time>{beats}</time>" if shows_metre else f'<time print-object="no">{beats}</time>'
        if not opening:
            return f"<attributes>{time}</attributes>"
        key = f"<fifths>{self.score.key.signature}</fifths><mode>{self.score.key.scale}</mode>"
        clefs = "".join(
            f'<clef number="{number}"><sign>{clef.sign}</sign><line>{clef.line}</line>'
            + f"<clef-octave-change>{clef.octaves}</clef-octave-change>" * bool(clef.octaves)
            + "</clef>"
            for number, (clef, _) in enumerate(opening.staves, 1)
        )
        staves = f"<staves>{len(opening.staves)}</staves>"
        return f"<attributes><divisions>{self.quarter}</divisions><key>{key}</key>{time}{staves}{clefs}</attributes>"

    def _tempos(self, bar: Bar, start: int, is_first: bool) -> Iterator[str]:
        tempos = self.score.tempos
        first = bisect_right(tempos, bar.start, key=lambda tempo: tempo.start) - 1
        for speed, time in tempos[first : bisect_left(tempos, bar.end, key=lambda tempo: tempo.start)]:
            if is_first and time <= bar.start:
                mark = f"<metronome><beat-unit>quarter</beat-unit><per-minute>{speed:.0f}</per-minute></metronome>"
                yield _direction(mark, f'<sound tempo="{speed:g}"/>')
            elif time >= bar.start:
                yield f'<sound tempo="{speed:g}"><offset>{max(int(time * self.quarter) - start, 0)}</offset></sound>'

    def _staff(self, staff: Staff, number: int, bar: int, start: int, end: int) -> Iterator[Layer]:
        """One layer for each voice that sounds in this bar."""
        heard = [voice for voice in staff.voices if self.heads[voice][bar]]
        top = f"<voice>{4 * number - 3}</voice>"
        if not heard and end - start == self.rhythm(self.bars[bar].metre).bar:
            rest = f'<rest measure="yes"/><duration>{end - start}</duration>'
            yield {start: f"<note>{rest}{top}<staff>{number}</staff></note>"}
        elif not heard:  # Other programs would stretch a bar's rest to the full bar.
            rests = self._layer([], self.bars[bar], start, end)
            yield {rest[1]: self._chord(*rest, (top, ""), set(), number) for rest in rests}
        signs = self._accidentals([head for voice in heard for head in self.heads[voice][bar] if head.start >= start])
        for index in heard:
            stem = "" if len(heard) == 1 else f"<stem>{'up' if index == heard[0] else 'down'}</stem>"
            layer = 4 * number - 3 + staff.voices.index(index)
            notes = self._layer(self.heads[index][bar], self.bars[bar], start, end)
            place = f"<voice>{layer}</voice>", f"{stem}<staff>{number}</staff>"
            yield {note[1]: self._chord(*note, place, signs, number) for note in notes}

    def _with_chords(self, layer: Layer, end: int) -> Layer:
        def symbols(start: int, stop: int) -> Iterator[str]:
            for time, chord in _within(self.chords, start, stop):
                yield marks.write_chord(chord, f"<offset>{time - start}</offset>" * (time > start))

        return {start: "".join(symbols(start, stop)) + layer[start] for start, stop in pairwise([*layer, end])}

    def _with_figures(self, layer: Layer, end: int) -> Layer:
        def figures(start: int, stop: int) -> Iterator[str]:
            found = dict(_within(self.figures, start, stop))
            for time, following in pairwise(sorted({start, *found, stop})) if found else ():
                yield marks.write_figures(found.get(time, ()), following - time if set(found) != {start} else None)

        return {start: "".join(figures(start, stop)) + layer[start] for start, stop in pairwise([*layer, end])}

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

    def _layer(self, heads: list[Head], bar: Bar, start: int, end: int) -> Iterator[tuple[Value, int, list[Head]]]:
        """Each written value, its time, and the notes that sound in it. Notes that overlap become tied chords."""
        line = self._tick(bar.start)
        times = [time for head in heads for time in head[1:3]] + [time for head in heads for time, _ in head.words]
        edges = sorted({start, end, *(time for time in times if start < time < end)})
        chords = [[head for head in heads if head.start <= time < head.end] for time, _ in pairwise(edges)]
        for value in self.rhythm(bar.metre).values([edge - line for edge in edges], [not chord for chord in chords]):
            yield value, line + value.start, chords[bisect_right(edges, line + value.start) - 1]

    def _chord(
        self, value: Value, time: int, heads: list[Head], place: tuple[str, str], signs: set[Head], staff: int
    ) -> str:
        duration = f"<duration>{value.end - value.start}</duration>"
        shape = f"{place[0]}<type>{TYPES[min(value.flags + 3, len(TYPES) - 1)]}</type>{'<dot/>' * value.dots}"
        tuplet = _TUPLET.format(*value.tuplet) if value.tuplet else ""
        bracket = f'<tuplet type="{value.bracket}"/>' * bool(value.bracket)
        if not heads:
            return f"<note><rest/>{duration}{shape}{tuplet}<staff>{staff}</staff>{_notations(bracket)}</note>"
        beams = "".join(f'<beam number="{level}">{beam}</beam>' for level, beam in enumerate(value.beams, 1))
        labels, notes, end = "", "", time + value.end - value.start
        for head in heads:
            voice, index = address = head.address
            is_struck, is_over = head.start >= time, head.end <= end
            ties = ["stop"] * (not is_struck and self.pieces[address] > 0) + ["start"] * (not is_over)
            lyrics = "".join(lyric for at, lyric in head.words if at == time)
            dashed = {"start": _DASHED} if any(at == end for at, _ in head.words) else {}  # Not in every verse.
            notations = "".join(f'<tied type="{tie}"{dashed.get(tie, "")}/>' for tie in ties) + bracket
            notations += "<fermata/>" * (is_over and self.score.voices[voice][index].fermata)
            sign = f"<accidental>{ACCIDENTALS[head.alter]}</accidental>" * (is_struck and head in signs)
            colour = f' color="{escape(self.colours[address])}"' if address in self.colours else ""
            if address in self.labels and not self.pieces[address]:
                words = f'<words font-weight="bold" enclosure="rectangle">{escape(self.labels[address])}</words>'
                labels += _direction(words, f"<staff>{staff}</staff>")
            notes += (
                f'<note id="n{voice}-{index}-{self.pieces[address]}"{colour}>{"<chord/>" * bool(notes)}'
                f"<pitch><step>{head.letter}</step><alter>{head.alter}</alter><octave>{head.octave}</octave></pitch>"
                f"{duration}{''.join(map(_TIE.format, ties))}{shape}{sign}{tuplet}{place[1]}{beams}"
                f"{_notations(notations)}{lyrics}</note>"
            )
            self.pieces[address] += 1
            beams = bracket = ""
        return labels + notes


_PART = (
    '<score-part id="P{0}"><part-name>{1}</part-name>'
    '<score-instrument id="I{0}"><instrument-name>Organ</instrument-name></score-instrument>'
    '<midi-instrument id="I{0}"><midi-channel>{0}</midi-channel><midi-program>20</midi-program></midi-instrument>'
    "</score-part>"
)
_DASHED = ' line-type="dashed"'
_TIE = '<tie type="{}"/>'
_TUPLET = "<time-modification><actual-notes>{}</actual-notes><normal-notes>{}</normal-notes></time-modification>"


def new_colours(score: Score) -> dict[Address, str]:
    return {(v, i): NEW_COLOUR for v, voice in enumerate(score.voices) for i, note in enumerate(voice) if note.new}


def new_labels(score: Score, since: Fraction) -> dict[Address, str]:
    """A word on each voice's first new note from this time on, which survives black and white."""
    labels = {}
    for number, voice in enumerate(score.voices):
        later = range(bisect_left(voice, since, key=lambda note: note.start), len(voice))
        if (first := next((index for index in later if voice[index].new), None)) is not None:
            labels[number, first] = "New"
    return labels


def _within(timed: list[tuple[int, Mark]], start: int, stop: int) -> list[tuple[int, Mark]]:
    first, last = (bisect_left(timed, time, key=lambda pair: pair[0]) for time in (start, stop))
    return timed[first:last]


def _direction(mark: str, details: str) -> str:
    return f'<direction placement="above"><direction-type>{mark}</direction-type>{details}</direction>'


def _notations(signs: str) -> str:
    return signs and f"<notations>{signs}</notations>"
