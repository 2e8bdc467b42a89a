"""Read MusicXML at sounding pitch."""

import re
import zlib
from fractions import Fraction
from functools import lru_cache
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring
from xml.parsers.expat import errors
from zipfile import BadZipFile, ZipFile

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.musicxml.writer import NEW_COLOUR, SOFTWARE
from fugue.formats.notation import Head, Measure, Notation
from fugue.formats.repeats import JUMPS, MOST_MEASURES
from fugue.formats.spelling import SEMITONES
from fugue.score import Key, Metre, Note, Score, Tempo

UNITS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25}
TUPLET_DIVISIONS = (1, 2, 3, 4, 6, 8, 5, 7, 12, 9, 10, 16, 11, 13, 14, 24)
ENDS_TOO_SOON = {errors.codes[errors.XML_ERROR_NO_ELEMENTS], errors.codes[errors.XML_ERROR_UNCLOSED_TOKEN]}


def read(data: bytes, repeats: bool = True) -> Score:
    root = _parse(_unpack(data) if data.startswith(b"PK") else data)
    title = (root.findtext("work/work-title") or "").strip() or root.findtext("movement-title") or ""
    notation = Notation(title=title.strip(), is_ours=root.findtext("identification/encoding/software") == SOFTWARE)
    limits.check_notes(sum(1 for _ in root.iter("pitch")) // 2)  # Tied notes take several heads.
    for number, part in enumerate(_parts(root)):
        _Part(notation, number).read(part)
    return notation.score(repeats)


def _unpack(data: bytes) -> bytes:
    def member(name: str) -> bytes:
        with archive.open(name) as file:
            unpacked = file.read(limits.MAX_UNPACKED_BYTES + 1)
        if len(unpacked) > limits.MAX_UNPACKED_BYTES:
            raise FugueError(f"the file unpacks to more than the limit of {limits.MAX_UNPACKED_BYTES >> 20} MB")
        return unpacked

    try:
        with ZipFile(BytesIO(data)) as archive:
            names = [name for name in archive.namelist() if name.endswith("xml") and "META-INF" not in name]
            if "META-INF/container.xml" in archive.namelist():
                names = [
                    each.get("full-path", "") for each in _parse(member("META-INF/container.xml")).iter("rootfile")
                ]
            if not names:
                raise FugueError("the archive holds no MusicXML")
            return member(names[0])
    except FugueError:
        raise
    except (BadZipFile, KeyError, ValueError, EOFError, OSError, RuntimeError, zlib.error) as error:
        raise FugueError("the compressed file is cut off or damaged") from error


def _parse(data: bytes) -> Element:
    if b"<!ENTITY" in data:
        raise FugueError("the file defines XML entities, which MusicXML does not use")
    try:
        root = fromstring(data.lstrip())
    except ParseError as error:
        is_cut = error.code in ENDS_TOO_SOON
        raise FugueError("the file is cut off" if is_cut else f"the file is not sound MusicXML ({error})") from error
    except (LookupError, ValueError) as error:
        raise FugueError("the file's text encoding is not supported; save it as UTF-8") from error
    if root.tag.startswith("{"):
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
    return root


def _parts(root: Element) -> list[Element]:
    if root.tag == "score-partwise":
        return root.findall("part")
    if root.tag != "score-timewise":
        raise FugueError(f"the file is XML, but not a MusicXML score: it starts with <{root.tag[:40]}>")
    parts: dict[str | None, Element] = {}
    for measure in root.iterfind("measure"):
        for part in measure.iterfind("part"):
            SubElement(parts.setdefault(part.get("id"), Element("part")), "measure", measure.attrib).extend(part)
    return list(parts.values())


class _Part:
    def __init__(self, notation: Notation, number: int) -> None:
        self.notation, self.number = notation, number
        self.divisions, self.metre = "1", Metre()
        self.semitones = self.fifths = 0  # From written to sounding pitch.
        self.is_drums = False
        self.endings: frozenset[int] = frozenset()
        self.voices: dict[str, int] = {}
        self.time = self.onset = self.reach = Fraction(0)

    def read(self, part: Element) -> None:
        measures = part.findall("measure")
        limits.check_bars(len(measures) * limits.MAX_BARS / MOST_MEASURES)
        self.notation.measures += [Measure() for _ in range(len(measures) - len(self.notation.measures))]
        for element, measure in zip(measures, self.notation.measures, strict=False):
            try:
                self._measure(element, measure)
            except (ValueError, KeyError, ArithmeticError) as error:
                cause = error if isinstance(error, FugueError) else "a pitch, length or signature cannot be read"
                raise FugueError(f"part {self.number + 1}, bar {element.get('number', '?')[:9]}: {cause}") from error

    def _measure(self, element: Element, measure: Measure) -> None:
        self.time = self.onset = self.reach = Fraction(0)
        heads, measure.signs.endings = len(measure.heads), measure.signs.endings or self.endings
        for child in element:
            if child.tag == "note":
                self._note(child, measure)
            elif child.tag in ("backup", "forward"):
                self.time = max(self.time + self._duration(child) * (1 if child.tag == "forward" else -1), Fraction(0))
                self.reach = max(self.reach, self.time)
            elif child.tag == "attributes":
                self._attributes(child, measure)
            elif child.tag == "barline":
                self._barline(child, measure)
            elif child.tag in ("direction", "sound"):
                self._direction(child, measure)
        if element.find("note/pitch") is not None:
            measure.length = max(measure.length if heads else Fraction(0), self._exact(self.reach))
        elif not measure.heads:  # A silent bar is often written as a whole rest, whatever the metre.
            measure.length = min(self._exact(self.reach), self.metre.bar) or self.metre.bar

    def _duration(self, element: Element, tag: str = "duration") -> Fraction:
        return _quarters(element.findtext(tag, ""), self.divisions)

    def _exact(self, time: Fraction) -> Fraction:
        """Undo the rounding of tuplets by programs whose divisions they do not divide."""
        if time.denominator <= 32 or self.notation.is_ours:
            return time.limit_denominator(2**15) if time.denominator > 2**15 else time
        near = (Fraction(round(time * division), division) for division in TUPLET_DIVISIONS)
        return next((each for each in near if abs(each - time) < 0.008), time.limit_denominator(960))

    def _note(self, element: Element, measure: Measure) -> None:
        if element.find("grace") is not None:
            self.notation.left_out["grace note"] += 1
            return
        length, pitch = self._duration(element), element.find("pitch")
        if length < 0:
            raise FugueError("a note has a negative length")
        if element.find("chord") is None:
            self.onset, self.time = self.time, self.time + length
            self.reach = max(self.reach, self.time)
        if element.find("unpitched") is not None or (pitch is not None and self.is_drums):
            self.notation.left_out["drum note"] += 1
        elif element.find("cue") is not None:
            self.notation.left_out["cue note"] += 1
        elif pitch is not None and length:
            measure.heads.append(self._head(element, pitch, length))
        elif length and element.find("rest") is None:
            raise FugueError("a note has no pitch")

    def _head(self, element: Element, pitch: Element, length: Fraction) -> Head:
        start = self._exact(self.onset)
        if start is not self.onset or length.denominator > 32:
            length = self._exact(self.onset + length) - start or length
        written = (pitch.findtext(tag, default) for tag, default in (("step", ""), ("alter", "0"), ("octave", "")))
        sounding = _sounding(*written, self.semitones, self.fifths)
        is_new = self.notation.is_ours and element.get("color") == NEW_COLOUR
        note = Note(start, length, *sounding, next(element.iter("fermata"), None) is not None, is_new)
        ties = {tie.get("type") for tag in ("tie", "tied") for tie in element.iter(tag)}
        name = element.findtext("voice", "1").strip()
        voice = int(name) if name.isdecimal() else self.voices.setdefault(name, -1 - len(self.voices))
        return Head((self.number, voice), note, bool(ties & {"start", "continue"}), bool(ties & {"stop", "continue"}))

    def _attributes(self, element: Element, measure: Measure) -> None:
        self.divisions = element.findtext("divisions", self.divisions)
        if sign := element.findtext("clef/sign"):
            self.is_drums = sign.strip() == "percussion"
        if (transpose := element.find("transpose")) is not None:
            chromatic = int(transpose.findtext("chromatic", "0"))
            self.semitones = chromatic + 12 * int(transpose.findtext("octave-change", "0"))
            self.fifths = 7 * chromatic - 12 * int(transpose.findtext("diatonic") or round(chromatic * 7 / 12))
        if beats := element.findall("time/beats"):
            units = [int(unit.text or "") for unit in element.iterfind("time/beat-type")]
            counts = [sum(map(int, (each.text or "").split("+"))) for each in beats]
            total = sum(count * max(units) // unit for count, unit in zip(counts, units, strict=True))
            self.metre = Metre(*limits.check_metre(total, max(units)))
            measure.metre = measure.metre or self.metre
        if self.number == 0 and (fifths := element.findtext("key/fifths")):
            self.notation.signatures.append(max(-7, min(7, int(fifths) + self.fifths)))
            if self.notation.is_ours:
                self.notation.key = Key(self.notation.signatures[0], element.findtext("key/mode") == "minor")

    def _barline(self, element: Element, measure: Measure) -> None:
        ending, repeat = element.find("ending"), element.find("repeat")
        if ending is not None and ending.get("type") == "start":
            numbers = re.findall(r"\d{1,2}", ending.get("number", "")) or re.findall(r"\d{1,2}", ending.text or "")
            measure.signs.endings = self.endings = frozenset(map(int, numbers))
        elif ending is not None:
            self.endings = frozenset()
        if repeat is not None and repeat.get("direction") == "forward":
            measure.signs.opens = True
        elif repeat is not None:
            measure.signs.passes, self.endings = int(repeat.get("times", "2")), frozenset()

    def _direction(self, element: Element, measure: Measure) -> None:
        sound = next(element.iter("sound"), Element("sound"))
        measure.signs.jumps |= {jump for jump in JUMPS if sound.get(jump, "no") != "no"}
        offset = self._duration(sound, "offset") if sound.findtext("offset") else 0
        time = self._exact(max(self.time + offset, Fraction(0)))
        measure.tempos += limits.usable_tempos([Tempo(_speed(element, sound), time)])


def _speed(direction: Element, sound: Element) -> float:
    """Quarters per minute, or 0."""
    if found := re.match(r"\d+(\.\d+)?", sound.get("tempo", "")):
        return float(found[0])
    mark = next(direction.iter("metronome"), None)
    if mark is None or not (found := re.search(r"\d+", mark.findtext("per-minute", ""))):
        return 0
    dot = 1 if mark.find("beat-unit-dot") is None else 1.5
    return float(found[0]) * UNITS.get(mark.findtext("beat-unit", ""), 0) * dot


@lru_cache(4096)
def _quarters(duration: str, divisions: str) -> Fraction:
    ticks, quarter = (Fraction(float(text)).limit_denominator(1000) for text in (duration, divisions))
    return ticks / abs(quarter)


@lru_cache(4096)
def _sounding(step: str, alter: str, octave: str, semitones: int, fifths: int) -> tuple[int, int]:
    """Pitch and sharps."""
    natural, sharps = SEMITONES[step.strip().upper()], round(float(alter or 0))
    place = (7 * natural + 1) % 12 + 7 * sharps + fifths
    return limits.check_pitch(12 * (int(octave) + 1) + natural + sharps + semitones), place // 7
