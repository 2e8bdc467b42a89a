"""The one MusicXML writer, for downloads and for the engraver. A measure's id is `bar<number>`."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from io import BytesIO
from itertools import pairwise, takewhile
from typing import TypeVar
from zipfile import ZIP_DEFLATED, ZipFile

from fugue.formats import hands, markings, singing
from fugue.formats.edition import NO_TEMPO, Edition
from fugue.formats.excerpt import bars_between
from fugue.formats.markings import Address, Text
from fugue.formats.musicxml import marks
from fugue.formats.musicxml.heading import write_heading, write_parts
from fugue.formats.musicxml.notes import Layer, Notes
from fugue.formats.staves import Part, Staff, has_words, lay_out
from fugue.score import Bar, Score

CONTAINER = '<container><rootfiles><rootfile full-path="score.musicxml"/></rootfiles></container>'
UNITS = {2: "half", 1: "quarter", 0.5: "eighth"}

Mark = TypeVar("Mark")


def write(score: Score, bars: tuple[int, int] | None, edition: Edition) -> bytes:
    heading = edition.credited(score)
    if (alone := edition.voice(score)) is not None:
        heading = replace(heading, voices=((),), names=(score.voice_names[alone],))
    document = Writer(score, bars, edition).document(write_heading(heading))
    return (document.replace(f'<note id="n{alone}-', '<note id="n0-') if alone else document).encode()


def write_compressed(score: Score, bars: tuple[int, int] | None, edition: Edition) -> bytes:
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.recordare.musicxml")
        archive.writestr("META-INF/container.xml", f'<?xml version="1.0" encoding="UTF-8"?>{CONTAINER}', ZIP_DEFLATED)
        archive.writestr("score.musicxml", write(score, bars, edition), ZIP_DEFLATED)
    return file.getvalue()


class Writer:
    """Writes one document. `colours` and `labels` go on single notes; new notes have theirs unless told otherwise."""

    def __init__(
        self,
        score: Score,
        bars: tuple[int, int] | None,
        edition: Edition,
        colours: Mapping[Address, str] | None = None,
        labels: Mapping[Address, str] | None = None,
        *,
        for_verovio: bool = False,
    ) -> None:
        self.breaks: set[int] = set()  # The numbers of bars that start a system, if that is not left to the reader.
        self.edition, self.for_verovio, self.alone = edition, for_verovio, edition.voice(score)
        self.bars, self.parts = bars_between(score, bars), lay_out(score, edition.layout, self.alone)
        self.staves = [staff for part in self.parts for staff in part.staves]
        shown = [voice for staff in self.staves for voice in staff.voices]
        sung = {voice: singing.singing(score, voice) for voice in shown} if has_words(score) else {}
        self.score = markings.with_harmony(score, edition)
        if self.alone in sung:
            voices = (sung[voice] if voice == self.alone else notes for voice, notes in enumerate(score.voices))
            self.score = self.score.with_voices(voices)
        if colours is None:
            colours = {} if edition.plain else markings.new_colours(score)
        slurs = {voice: singing.melismas(notes) for voice, notes in sung.items()}
        on_page = singing.for_the_page(self.score, self.parts) if for_verovio else self.score
        on_page = markings.pausing_together(on_page) if for_verovio or self.alone is not None else on_page
        self.notes = Notes(on_page, self.bars, colours, slurs, for_verovio)
        self.chords = self._timed((chord.start, chord) for chord in self.score.chords)
        self.figures = self._timed((each.start, each.stack) for each in self.score.figures)
        has_numerals = "numerals" in edition.show
        self.numerals = self._timed(markings.numerals(score, self.bars[0].start) if has_numerals else ())
        may_move = for_verovio and len(self.parts[0].staves) > 1  # Other programs would lose track of the voice.
        self.splits = hands.splits(score, self.parts[0], self.bars) if may_move else []
        texts = self._texts(score, labels)
        self.texts = {voice: self._timed((t.time, t) for t in texts if t.voice == voice) for voice in (None, *shown)}

    def document(self, heading: Iterable[str], run: range | None = None) -> str:
        """Of all the bars, or a run of their indices. One that carries on from another has no names or metre."""
        run = run or range(len(self.bars))
        self.notes.pieces.clear()
        parts = [part._replace(name="") for part in self.parts] if run.start else self.parts
        return "\n".join(
            [
                '<?xml version="1.0" encoding="UTF-8"?>',
                '<score-partwise version="3.1">',
                *heading,
                write_parts(self.score, parts),
                *(line for number, part in enumerate(self.parts, 1) for line in self._part(number, part, run)),
                "</score-partwise>\n",
            ]
        )

    def _texts(self, score: Score, labels: Mapping[Address, str] | None) -> list[Text]:
        """Those of one style at one place are joined."""
        if labels is not None:
            texts = markings.labelled(score, labels)
        elif self.edition.plain:
            texts = list(markings.join(score))
        else:
            texts = list(markings.new_labels(score, self.staves, self.bars[0].start))
        texts += markings.entries(score) if self.edition.entries else ()
        texts += markings.ritardando(score) if self.edition.tempo_mark != NO_TEMPO else ()
        found: dict[Text, list[str]] = {}
        for text in (*texts, *markings.harmony_texts(score, self.edition)):
            found.setdefault(text._replace(words=""), []).append(text.words)
        return [place._replace(words=", ".join(words)) for place, words in found.items()]

    def _timed(self, pairs: Iterable[tuple[Fraction, Mark]]) -> list[tuple[int, Mark]]:
        return sorted(((self.notes.tick(time), mark) for time, mark in pairs), key=lambda pair: pair[0])

    def _part(self, number: int, part: Part, run: range) -> Iterator[str]:
        yield f'<part id="P{number}">'
        resting = 0  # Bars of a long rest that are yet to come.
        for index in run:
            bar = self.bars[index]
            span = range(self._opening(bar), self._closing(bar))
            details = ' implicit="yes"' * (bar.number == 0) + f' id="bar{bar.number}"' * (number == 1)
            yield f'<measure number="{bar.number}"{details}>'
            if bar.number in self.breaks:
                yield '<print new-system="yes"/>'
            is_new_metre = index == 0 or bar.metre[:2] != self.bars[index - 1].metre[:2]
            if is_new_metre or index == run.start:
                yield self._attributes(bar, part if index == run.start else None, is_new_metre)
            if not (resting := max(resting - 1, 0)) and (resting := self._bars_of_rest(range(index, run.stop))) > 1:
                style = f"<measure-style><multiple-rest>{resting}</multiple-rest></measure-style>"
                yield f"<attributes>{style}</attributes>"
            if number == 1 and not self.for_verovio:
                yield from self._tempos(bar, span.start, is_first=index == 0)
            layers = (layer for at, staff in enumerate(part.staves, 1) for layer in self._staff(staff, at, index, span))
            backup = f"\n<backup><duration>{len(span)}</duration></backup>\n"
            yield backup.join("\n".join(layer.values()) for layer in layers)
            if index == len(self.bars) - 1 and bar.end >= self.score.end:
                yield '<barline location="right"><bar-style>light-heavy</bar-style></barline>'
            yield "</measure>"
        yield "</part>"

    def _bars_of_rest(self, coming: range) -> int:
        """How many of these bars a single part can count under one sign."""

        def is_blank(index: int) -> bool:
            bar, first = self.bars[index], self.bars[coming.start]
            start, end = self.notes.tick(bar.start), self.notes.tick(bar.end)
            marked = any(_within(timed, start, end) for timed in (self.texts[None], self.chords, self.numerals))
            is_plain = bar.number and bar.metre == first.metre and index < len(self.bars) - 1
            return bool(is_plain and not marked and not _within(self.figures, start, end) and not heads[index])

        if self.alone is None:
            return 0
        heads = self.notes.heads[self.alone]
        return len(list(takewhile(is_blank, coming)))

    def _opening(self, bar: Bar) -> int:
        """Where the written bar starts: an upbeat is not padded with rests."""
        if bar.number:
            return self.notes.tick(bar.start)
        entries = [head.start for voice in self.notes.heads for head in voice[0]]
        plain = self.notes.rhythm(bar.metre).units[-1]
        return min([self.notes.tick(bar.end - self.score.pickup), *entries]) // plain * plain

    def _closing(self, bar: Bar) -> int:
        """Where it ends: the last bar gives back what the upbeat took."""
        short = bar.end - self.score.pickup
        return self.notes.tick(short if bar.number and short == self.score.end > bar.start else bar.end)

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
        divisions, staves = f"<divisions>{self.notes.quarter}</divisions>", f"<staves>{len(opening.staves)}</staves>"
        return f"<attributes>{divisions}<key>{key}</key>{time}{staves}{clefs}</attributes>"

    def _tempos(self, bar: Bar, start: int, is_first: bool) -> Iterator[str]:
        tempos = self.score.tempos
        first = bisect_right(tempos, bar.start, key=lambda tempo: tempo.start) - 1
        for speed, time in tempos[first : bisect_left(tempos, bar.end, key=lambda tempo: tempo.start)]:
            if is_first and time <= bar.start:
                yield self._tempo_mark(bar, f'<sound tempo="{speed:g}"/>')
            elif time >= bar.start:
                offset = max(int(time * self.notes.quarter) - start, 0)
                yield f'<sound tempo="{speed:g}"><offset>{offset}</offset></sound>'

    def _tempo_mark(self, bar: Bar, sound: str) -> str:
        if not (mark := markings.tempo_mark(self.score, bar, self.edition)):
            return sound
        words = mark.words and f"<words {marks.FONTS['label']}>{marks.text(mark.words)} </words>"
        beat = f"<beat-unit>{UNITS[mark.unit]}</beat-unit>{'<beat-unit-dot/>' * mark.is_dotted}"
        metronome = f"<metronome>{beat}<per-minute>{mark.per_minute}</per-minute></metronome>"
        return marks.write_direction("</direction-type><direction-type>".join(filter(None, [words, metronome])), sound)

    def _staff(self, staff: Staff, number: int, bar: int, span: range) -> Iterable[Layer]:
        """Its layers, with all that stands above and below them."""
        voices = self._voices(staff, number, bar)
        is_lower = len(self.staves[0].voices) > 1 or len(staff.voices) > 1
        layers = self.notes.staff(voices, number, bar, span, is_lower and staff is self.staves[-1])
        top, bottom, where = min(layers), max(layers), f"<staff>{number}</staff>"

        def add(voice: int, timed: list[tuple[int, Mark]], write: Callable[[Mark, str], str]) -> None:
            if found := _within(timed, span.start, span.stop):
                layers[voice] = _with(layers[voice], found, write, span.stop)

        def add_texts(voice: int, timed: list[tuple[int, Text]]) -> None:
            is_above = voice == top or voice != bottom
            add(voice, timed, lambda text, offset: marks.write_words(*text[2:], is_above, offset + where))

        for voice in voices:
            add_texts(voice if voice in layers else top, self.texts[voice])
        if staff is self.staves[0]:
            add_texts(top, self.texts[None])
            add(top, self.chords, marks.write_chord)
        if staff is self.staves[-1]:
            layers[bottom] = self._with_figures(layers[bottom], span.stop) if self.figures else layers[bottom]
            add(bottom, self.numerals, lambda name, offset: marks.write_numeral(name, offset + where, self.for_verovio))
        return layers.values()

    def _voices(self, staff: Staff, number: int, bar: int) -> dict[int, int]:
        """Those on the staff in this bar, each with a layer that it keeps while others come and go."""
        if not self.splits or not any(staff is each for each in self.parts[0].staves):
            return {voice: layer for layer, voice in enumerate(staff.voices, 4 * number - 3)}
        upper, lower = (len(each.voices) for each in self.parts[0].staves)
        if number == 1:
            return {voice: voice + 1 for voice in range(self.splits[bar])}
        return {voice: 6 + voice - upper for voice in range(self.splits[bar], upper + lower)}

    def _with_figures(self, layer: Layer, end: int) -> Layer:
        def figures(start: int, stop: int) -> Iterator[str]:
            found = dict(_within(self.figures, start, stop))
            for time, following in pairwise(sorted({start, *found, stop})) if found else ():
                yield marks.write_figures(found.get(time, ()), following - time if set(found) != {start} else None)

        return {start: "".join(figures(start, stop)) + layer[start] for start, stop in pairwise([*layer, end])}


def _with(layer: Layer, timed: list[tuple[int, Mark]], write: Callable[[Mark, str], str], end: int) -> Layer:
    """Each mark goes before the note in which it falls. `write` takes it, and its offset."""

    def written(start: int, stop: int) -> Iterator[str]:
        for time, mark in _within(timed, start, stop):
            yield write(mark, f"<offset>{time - start}</offset>" * (time > start))

    return {start: "".join(written(start, stop)) + layer[start] for start, stop in pairwise([*layer, end])}


def _within(timed: list[tuple[int, Mark]], start: int, stop: int) -> list[tuple[int, Mark]]:
    if not timed:
        return timed
    first, last = (bisect_left(timed, time, key=lambda pair: pair[0]) for time in (start, stop))
    return timed[first:last]
