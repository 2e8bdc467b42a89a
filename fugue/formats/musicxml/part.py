"""Read one part of a MusicXML score, measure by measure."""

import re
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from xml.etree.ElementTree import Element

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.markings import NEW_COLOUR
from fugue.formats.measures import ZERO, Head, Measure
from fugue.formats.musicxml import marks
from fugue.formats.notation import Notation
from fugue.formats.repeats import JUMPS, MOST_MEASURES, Signs, jump_named
from fugue.formats.spelling import SEMITONES
from fugue.formats.symbols import moved_chord
from fugue.score import Figures, Key, Metre, Note, Tempo, mode_named
from fugue.words import joined

UNITS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25}
TUPLET_DIVISIONS = (1, 2, 3, 4, 6, 8, 5, 7, 12, 9, 10, 16, 11, 13, 14, 24)
OWN_NOTE = re.compile(r"n(\d)-")


class Part:
    def __init__(self, notation: Notation, number: int) -> None:
        self.notation, self.number = notation, number
        self.divisions, self.metre = "1", Metre()
        self.shifts = {"": (0, 0)}  # Semitones and fifths from written to sounding pitch, by staff or for all.
        self.clefs: dict[str, str] = {}  # By staff.
        self.staves: dict[str, bool] = {}  # Whether each has had a note.
        self.endings: frozenset[int] = frozenset()
        self.voices: dict[str, int] = {}
        self.time = self.onset = self.reach = self.figured = ZERO  # The last is the time of a note's next figures.
        self.chord = 0  # The index in its measure of the present chord's first head.
        self.coming = Signs()

    def read(self, part: Element) -> None:
        measures = part.findall("measure")
        limits.check_bars(len(measures) * limits.MAX_BARS / MOST_MEASURES / limits.room(self.notation.is_ours))
        self.divisions = next((each.text or "" for each in part.iter("divisions")), "1")
        self.notation.measures += [Measure() for _ in range(len(measures) - len(self.notation.measures))]
        for element, measure in zip(measures, self.notation.measures, strict=False):
            try:
                self._measure(element, measure)
            except (ValueError, KeyError, ArithmeticError) as error:
                cause = error if isinstance(error, FugueError) else "a pitch, length or signature cannot be read"
                raise FugueError(f"part {self.number + 1}, bar {element.get('number', '?')[:9]}: {cause}") from error
        silent = [staff for staff, has_notes in self.staves.items() if not has_notes and not self._unplayed(staff)]
        self.notation.silent += [(self.number, -1000 if staff == "1" else 1000 + at) for at, staff in enumerate(silent)]

    def _measure(self, element: Element, measure: Measure) -> None:
        self.time = self.onset = self.reach = self.figured = ZERO
        measure.signs.add(self.coming)
        self.coming = Signs()
        heads, measure.signs.endings = len(measure.heads), measure.signs.endings or self.endings
        for child in element:
            if child.tag == "note":
                self._note(child, measure)
            elif child.tag in ("backup", "forward"):
                self.reach = max(self.reach, self.time)
                self.time = max(self.time + self._duration(child) * (1 if child.tag == "forward" else -1), ZERO)
            elif child.tag == "attributes":
                self._attributes(child, measure)
            elif child.tag == "barline":
                self._barline(child, measure)
            elif child.tag in ("direction", "sound"):
                self._direction(child, measure)
            elif child.tag == "harmony":
                self._harmony(child, measure)
            elif child.tag == "figured-bass":
                self._figures(child, measure)
        self.reach = max(self.reach, self.time) if self.reach else self.time
        if next(element.iter("pitch"), None) is not None:
            measure.length = max(measure.length, self._exact(self.reach)) if heads else self._exact(self.reach)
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
        if length.numerator < 0:
            raise FugueError("a note has a negative length")
        if element.find("chord") is None:
            self.onset, self.time = self.time, _sum(self.time.as_integer_ratio(), length.as_integer_ratio())
            self.chord, self.figured = len(measure.heads), ZERO
        staff = element.findtext("staff", "1").strip()
        self.staves[staff] = self.staves.get(staff, False) or element.find("rest") is None
        if element.find("unpitched") is not None:
            self.notation.left_out["drum note"] += 1
        elif pitch is not None and (kind := self._unplayed(staff) or "cue note" * (element.find("cue") is not None)):
            self.notation.left_out[kind] += 1
        elif pitch is not None and length:
            self._add(self._head(element, pitch, length, staff), measure.heads)
        elif length and element.find("rest") is None:
            raise FugueError("a note has no pitch")

    def _unplayed(self, staff: str) -> str:
        """What its notes are called, if they are left out. Tablature only shows another staff's notes again."""
        clef = self.clefs.get(staff)
        if clef == "TAB" and set(self.clefs.values()) - {"TAB", "percussion"}:
            return "tablature note"
        return "drum note" * (clef == "percussion")

    def _add(self, head: Head, heads: list[Head]) -> None:
        """A chord's words go with its top note."""
        heads.append(head)
        is_chord = len(heads) > self.chord + 1 and not self.notation.is_ours
        if is_chord and (sung := [each.note.words for each in heads[self.chord :] if each.note.words]):
            limits.check_at_once(len(heads) - self.chord)
            chord = [each.singing(()) for each in heads[self.chord :]]
            top = max(range(len(chord)), key=lambda index: chord[index].note.pitch)
            chord[top] = chord[top].singing(joined((), (each for words in dict.fromkeys(sung) for each in words)))
            heads[self.chord :] = chord

    def _head(self, element: Element, pitch: Element, length: Fraction, staff: str) -> Head:
        start = self._exact(self.onset)
        if start is not self.onset or length.denominator > 32:
            length = self._exact(self.onset + length) - start or length
        written = pitch.findtext("step", ""), pitch.findtext("alter", "0"), pitch.findtext("octave", "")
        is_ours, lyrics = self.notation.is_ours, element.findall("lyric")
        sounding = _sounding(*written, *self.shifts.get(staff, self.shifts[""]), is_ours)
        has_fermata, ties = False, {tie.get("type") for tie in element.findall("tie")}
        for sign in chain(*element.findall("notations")):
            has_fermata |= "fermata" in (sign.tag, sign.text)
            ties |= {sign.get("type")} if sign.tag == "tied" else set()
            self.notation.left_out["ornament"] += sign.tag == "ornaments"
        is_new, words = is_ours and element.get("color") == NEW_COLOUR, marks.read_words(lyrics) if lyrics else ()
        note = Note(start, length, *sounding, has_fermata, is_new, False, words)
        return Head(
            self._line(element), note, "start" in ties or "continue" in ties, "stop" in ties or "continue" in ties
        )

    def _line(self, note: Element) -> tuple[int, int]:
        if self.notation.is_ours and (found := OWN_NOTE.match(note.get("id", ""))):
            return int(found[1]), 0
        name = note.findtext("voice", "1").strip()
        return self.number, int(name) if name.isdecimal() else self.voices.setdefault(name, -1 - len(self.voices))

    def _harmony(self, element: Element, measure: Measure) -> None:
        if chord := marks.read_chord(element, self._moment(element), self.notation.is_ours):
            measure.marks.append(moved_chord(chord, self.shifts[""][1]) if self.shifts[""][1] else chord)
        else:
            self.notation.left_out["Roman numeral"] += 1

    def _figures(self, element: Element, measure: Measure) -> None:
        if stack := marks.read_figures(element):
            measure.marks.append(Figures(self._exact(self.time + self.figured), stack))
        self.figured += abs(self._duration(element)) if element.findtext("duration") else 0

    def _moment(self, element: Element) -> Fraction:
        has_offset = element.findtext("offset")
        return self._exact(max(self.time + self._duration(element, "offset"), ZERO) if has_offset else self.time)

    def _attributes(self, element: Element, measure: Measure) -> None:
        self.divisions = element.findtext("divisions", self.divisions)
        for clef in element.iterfind("clef"):
            self.clefs[clef.get("number", "1")] = clef.findtext("sign", "").strip()
        for transpose in element.iterfind("transpose"):
            staff, chromatic = transpose.get("number", ""), int(transpose.findtext("chromatic", "0"))
            semitones = chromatic + 12 * int(transpose.findtext("octave-change", "0"))
            fifths = 7 * chromatic - 12 * int(transpose.findtext("diatonic") or round(chromatic * 7 / 12))
            self.shifts = (self.shifts if staff else {}) | {staff: (semitones, fifths)}
        if beats := element.findall("time/beats"):
            units = [int(unit.text or "") for unit in element.iterfind("time/beat-type")]
            counts = [sum(map(int, (each.text or "").split("+"))) for each in beats]
            total = sum(count * max(units) // unit for count, unit in zip(counts, units, strict=True))
            self.metre = Metre(*limits.check_metre(total, max(units)))
            measure.metre = measure.metre or self.metre
        if self.number == 0 and (sharps := element.findtext("key/fifths")):
            self._key(int(sharps) + self.shifts.get("1", self.shifts[""])[1], element.findtext("key/mode", "").strip())

    def _key(self, sharps: int, word: str) -> None:
        """Programs write "major" whatever the key, but a church mode only when they are told to."""
        signatures, mode = self.notation.signatures, mode_named(word) or "major"
        signatures.append(max(-7, min(7, sharps)))
        if len(signatures) == 1 and (self.notation.is_ours or word not in ("major", "minor") and mode != "major"):
            self.notation.key = Key.with_signature(signatures[0], mode)

    def _barline(self, element: Element, measure: Measure) -> None:
        ending, repeat = element.find("ending"), element.find("repeat")
        if ending is not None and ending.get("type") == "start":
            numbers = re.findall(r"\d{1,2}", ending.get("number", "")) or re.findall(r"\d{1,2}", ending.text or "")
            measure.signs.endings = self.endings = frozenset(map(int, numbers))
        elif ending is not None:
            self.endings = frozenset()
        if repeat is not None and repeat.get("direction") == "forward":
            self._signs_ahead(measure).opens = True
        elif repeat is not None:
            measure.signs.passes, self.endings = int(repeat.get("times", "2")), frozenset()
            measure.signs.after_jump = repeat.get("after-jump") == "yes"
        if element.find("fermata") is not None and self.time:
            measure.pause_at_end(self.number)
        for sign in ("segno", "coda"):
            if element.get(sign) or element.find(sign) is not None:
                self._signs_ahead(measure).jumps.add(sign)

    def _signs_ahead(self, measure: Measure) -> Signs:
        """For a sign from which the music goes on: at the end of a measure, it is the next one's."""
        return self.coming if self.time >= self.metre.bar else measure.signs

    def _direction(self, element: Element, measure: Measure) -> None:
        sound = next(element.iter("sound"), Element("sound"))
        jumps = {jump for jump in JUMPS if sound.get(jump, "no") != "no"}
        measure.signs.jumps |= jumps or set(
            filter(None, (jump_named(each.text or "") for each in element.iter("words")))
        )
        for sign in () if jumps else ("segno", "coda"):
            if next(element.iter(sign), None) is not None:
                self._signs_ahead(measure).jumps.add(sign)
        if sound.get("forward-repeat") == "yes":
            self._signs_ahead(measure).opens = True
        measure.tempos += limits.usable_tempos([Tempo(_speed(element, sound), self._moment(sound))])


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
def _sum(one: tuple[int, int], other: tuple[int, int]) -> Fraction:
    """Adding fractions is slow, and bars have the same few rhythms."""
    return Fraction(*one) + Fraction(*other)


@lru_cache(4096)
def _sounding(step: str, alter: str, octave: str, semitones: int, fifths: int, is_ours: bool) -> tuple[int, int]:
    """Pitch and sharps."""
    natural, sharps = SEMITONES[step.strip().upper()], round(float(alter or 0))
    place = (7 * natural + 1) % 12 + 7 * sharps + fifths
    return limits.check_pitch(12 * (int(octave) + 1) + natural + sharps + semitones, is_ours), place // 7
