"""One voice of an ABC tune: its notes, barlines and words."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.abc import fields, words
from fugue.formats.measures import ZERO, Head, Measure
from fugue.formats.repeats import jump_named
from fugue.formats.spelling import SEMITONES
from fugue.formats.symbols import moved_chord, parse_chord, parse_figures
from fugue.score import LETTERS_BY_FIFTHS, Figures, Key, Metre, Note, Tempo

LENGTH = r"\d{0,3}(?:/[1-9]\d{0,2}|/{0,5})"
HEAD = re.compile(rf"(\^\^|__|[_^=])?([A-Ga-g])([,']*)({LENGTH})(-?)")
INSIDE_CHORD = re.compile(r'![^!]*!|\+[^+]*\+|"[^"]*"|[~H-Wh-w]')
SYMBOLS = {"H": "fermata", "S": "segno", "O": "coda", "T": "trill", "M": "mordent", "P": "mordent", "~": "roll"}
SHIFT = re.compile("=|octave|treble|bass|alto|tenor")
ORNAMENT = re.compile(r"trill$|.*mordent|pralltriller|roll|.*turnx?|slide")


@dataclass
class Voice:
    """Reads one voice's tokens; a method for each kind."""

    left_out: Counter[str]
    name: str = ""
    metre: Metre | None = None
    unit: Fraction | None = None
    keys: list[Key] = field(default_factory=list)  # As they sound, in their order.
    key: Key | None = None  # As written.
    alters: Mapping[str, int] = field(default_factory=dict)  # Of the signature.
    shifts: dict[str, int] = field(default_factory=dict)  # Semitones, by what asks for them.
    propagation: str = "pitch"  # An accidental holds for its letter, only in its "octave", or "not" at all.
    symbols: dict[str, str] = field(default_factory=lambda: dict(SYMBOLS))
    measures: list[Measure] = field(default_factory=lambda: [Measure()])
    time: Fraction = ZERO  # Since the barline.
    layer: int = 0  # Counts overlays.
    has_rests: bool = False
    accidentals: dict[tuple[str, int], int] = field(default_factory=dict)
    written: dict[int, int] = field(default_factory=dict)  # The last alteration of each natural note.
    stretches: list[Fraction] = field(default_factory=list)  # By which the coming notes' lengths are multiplied.
    last: list[Head] = field(default_factory=list)
    last_length: Fraction = ZERO
    pause: bool = False
    endings: frozenset[int] = frozenset()
    unsung: list[tuple[int, int]] = field(default_factory=list)  # Since the last words: a measure, and a head in it.
    line_start: int = 0  # In `unsung`, of the last line of music.
    verse: int = 0  # Lines of words since the last note.

    def read_field(self, name: str, value: str) -> None:
        measure = self.measures[-1]
        if name == "M":
            self.metre = None if value.lower() in ("", "none", "free") else fields.parse_metre(value)
            measure.metre = self.metre
        elif name == "L":
            self.unit = fields.parse_metre(value).bar
        elif name == "Q":
            measure.tempos += limits.usable_tempos([Tempo(fields.parse_speed(value), self.time)])
        elif name == "U" and (found := re.fullmatch(r"(.) *= *[!+]?(.*?)[!+]?", value)):
            self.symbols[found[1]] = found[2]
        elif name == "I" and (found := re.match(r"propagate-accidentals +(not|octave|pitch)", value)):
            self.propagation = found[1]
        elif name == "I" and (found := re.match(r"(?:MIDI[ =]+)?transpose +([-+]?\d\d?)\b", value)):
            self.shifts["directive"] = int(found[1])
        if name in "KVI" and SHIFT.search(value):
            self._read_shifts(value)
        if name == "K":
            key, alters = fields.parse_key(value)
            self.key, self.alters = key or self.key, self.alters if alters is None else alters
        if name in "KVI" and self.key:
            has_begun = len(self.measures) > 1 or measure.heads
            self.keys[len(self.keys) if has_begun else 0 :] = [self.key._replace(sharps=self.key.sharps + self._fifths)]

    def notes(self, text: str) -> None:
        """A note, a chord or a rest. A chord lasts as long as its first note."""
        inside, _, outside = text.rpartition("]") if "]" in text else (text, "", text[1:] * (text[0] in "zx"))
        if inside[0] == "[":
            for mark in INSIDE_CHORD.findall(inside):
                self.quoted(mark[1:-1]) if mark[0] == '"' else self.decoration(mark)
            inside = INSIDE_CHORD.sub("", inside)
        if self.unit is None:
            self.unit = Fraction(1, 4 if self.metre and self.metre.bar < 3 else 2)
        scale = _scaled(*self.unit.as_integer_ratio(), outside)
        scale = scale * self.stretches.pop(0) if self.stretches else scale
        self.last = [self._head(scale, *head) for head in HEAD.findall(inside)]
        self.last_length, self.pause = self.last[0].note.length if self.last else scale, False
        self.has_rests |= text[0] == "z"
        heads = self.measures[-1].heads
        if self.last and not self.layer:
            if self.verse:
                self.unsung, self.line_start, self.verse = [], 0, 0
            top = max(range(len(self.last)), key=lambda at: self.last[at].note.pitch) if len(self.last) > 1 else 0
            self.unsung.append((len(self.measures) - 1, len(heads) + top))
        heads += self.last
        self.time += self.last_length

    def tie(self, _: str) -> None:
        self._revise([head._replace(starts_tie=True) for head in self.last])

    def broken(self, text: str) -> None:
        if not self.time:
            raise FugueError(f"{text} needs a note on either side, in one bar")
        short = Fraction(1, 2 ** len(text))
        before, after = (2 - short, short) if text[0] == ">" else (short, 2 - short)
        self._revise([head.having(length=head.note.length * before) for head in self.last])
        self.time += self.last_length * (before - 1)
        self.last_length *= before
        self.stretches[:1] = [after * self.stretches[0] if self.stretches else after]

    def tuplet(self, text: str) -> None:
        notes, time, count = (int(number or 0) for number in (*text.split(":"), "", "")[:3])
        usual = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}.get(notes, 3 if self.metre and self.metre.beat.numerator == 3 else 2)
        self.stretches = [Fraction(time or usual, notes)] * (count or notes)

    def decoration(self, text: str) -> None:
        name = text[1:-1] if len(text) > 1 else self.symbols.get(text, "")
        if name.startswith(("ferm", "invertedferm")):
            self.pause = True
        elif name in ("segno", "coda"):
            self.measures[-1].signs.jumps.add("tocoda" if name == "coda" and self.time else name)
        elif ORNAMENT.fullmatch(name):
            self.left_out["ornament"] += 1
        elif jump := jump_named(name):
            self.measures[-1].signs.jumps.add(jump)
        elif text[0] == "+" and re.fullmatch(f"(?:{HEAD.pattern}){{2,9}}", name) and name.strip("f"):
            self.notes(f"[{name}]")  # As chords were once written.

    def quoted(self, text: str) -> None:
        if jump := jump_named(text.lstrip("^_<>")):
            self.measures[-1].signs.jumps.add(jump)
        elif chord := parse_chord(text.partition(";")[0], self.time):
            self.measures[-1].marks.append(moved_chord(chord, self._fifths))
        elif text[:1] == "_" and (stack := parse_figures(text[1:])):
            self.measures[-1].marks.append(Figures(self.time, stack))
        elif text.strip():
            self.left_out["annotation"] += 1

    def grace(self, text: str) -> None:
        self.left_out["grace note"] += len(HEAD.findall(text))

    def overlay(self, _: str) -> None:
        """Another line, from the barline again."""
        self.measures[-1].length = max(self.measures[-1].length, self.time)
        self.time, self.layer, self.last, self.accidentals = ZERO, self.layer + 1, [], {}

    def empty(self, bars: str) -> None:
        self.has_rests = True
        for index in range(int(bars or 1)):
            if index:
                self.bar("|")
            self.time += (self.metre or Metre()).bar

    def bar(self, text: str) -> None:
        if text == ":":  # What is left of |: after a line break, or else a dotted barline.
            text = "|" if self.time else "|:"
        self.close()
        if self.measures[-1].length:
            limits.check_bars(len(self.measures) / 2)
            self.measures.append(Measure())
        signs, numbers = self.measures[-1].signs, re.search(r"\d.*", text)
        if text.startswith(":") and len(self.measures) > 1:
            dots = len(text) - len(text.lstrip(":"))
            self.measures[-2].signs.passes = dots + 1 if "|" in text and not text.endswith(":") else 2
        signs.opens |= text.rstrip("[0123456789,- ").endswith(":")
        if text != "|":
            self.endings = frozenset(_numbers(numbers[0]) if numbers else ())
        signs.endings = self.endings

    def close(self) -> None:
        """End the measure. A fermata or a jump that no note follows belongs to the notes before."""
        measure = self.measures[-1]
        measure.length = max(measure.length, self.time) if measure.length else self.time
        if self.pause:
            self._revise([head.having(fermata=True) for head in self.last])
            measure.signs.jumps.add("fine")  # Over a barline, it shows where a da capo ends.
        if not measure.length and len(self.measures) > 1:
            self.measures[-2].signs.jumps |= measure.signs.jumps - {"segno", "coda"}
            measure.signs.jumps &= {"segno", "coda"}
        self.time, self.layer, self.pause, self.accidentals = ZERO, 0, False, {}

    def new_line(self) -> None:
        self.line_start = len(self.unsung)

    def sing(self, line: str) -> None:
        """Words go under the last line of music or, if they fit that better, under all since the last words."""
        self.verse += 1
        if self.verse == 1 and 0 < self.line_start < len(self.unsung):
            taken = words.align(line, 1, [bar for bar, _ in self.unsung])[1]
            if taken - (len(self.unsung) - self.line_start) <= len(self.unsung) - taken:
                self.unsung = self.unsung[self.line_start :]
        for index, syllable in words.align(line, self.verse, [bar for bar, _ in self.unsung])[0].items():
            if index < len(self.unsung):
                heads, at = self.measures[self.unsung[index][0]].heads, self.unsung[index][1]
                heads[at] = heads[at].singing((*heads[at].note.words, syllable))
            else:
                self.left_out["surplus syllable"] += 1

    @property
    def _fifths(self) -> int:
        """By which the transposition moves a spelling, into the simpler key."""
        sharps = self.key.sharps if self.key else 0
        return (7 * sum(self.shifts.values()) + sharps + 5) % 12 - 5 - sharps if sum(self.shifts.values()) % 12 else 0

    def _read_shifts(self, value: str) -> None:
        value = re.sub('".*?"', "", value)
        if found := re.search(r"\boctave[= ]([-+]?\d)", value):
            self.shifts["octave"] = 12 * int(found[1])
        if found := re.search(r"\bt(?:ranspose)?=([-+]?\d\d?)", value):
            self.shifts["transpose"] = int(found[1])
        if found := re.search(r"\b(?:treble|bass|alto|tenor)\d?([-+]8)?\b", value):
            is_said_twice = re.search(r"octave=|transpose=[-+]?12", value)
            self.shifts["clef"] = 0 if is_said_twice else 12 * int(found[1] or 0) // 8

    def _head(self, scale: Fraction, accidental: str, letter: str, octaves: str, length: str, tie: str) -> Head:
        octave = 5 + letter.islower() + octaves.count("'") - octaves.count(",")
        letter = letter.upper()
        place, natural = (letter, 0 if self.propagation == "pitch" else octave), 12 * octave + SEMITONES[letter]
        alter = (
            fields.ACCIDENTALS[accidental] if accidental else self.accidentals.get(place, self.alters.get(letter, 0))
        )
        if accidental and self.propagation != "not":
            self.accidentals[place] = alter
        semitones = sum(self.shifts.values())
        for before in () if accidental else self.last:  # A tie carries its accidental over the barline.
            held = self.written.get(natural)
            if before.starts_tie and held is not None and before.note.pitch == natural + held + semitones:
                alter = held
        self.written[natural] = alter
        pitch = limits.check_pitch(natural + alter + semitones)
        if semitones % 12:
            alter = (LETTERS_BY_FIFTHS.index(letter) + 7 * alter + self._fifths) // 7
        note = Note(self.time, _scaled(*scale.as_integer_ratio(), length), pitch, alter, self.pause)
        return Head((0, self.layer), note, bool(tie))

    def _revise(self, heads: list[Head]) -> None:
        """Replace the heads last read, which may be in the bar before. They keep any words that they got since."""
        if heads:
            held = next(measure for measure in reversed(self.measures) if measure.heads).heads
            held[-len(heads) :] = [h.singing(old.note.words) for h, old in zip(heads, held[-len(heads) :], strict=True)]
        self.last = heads


def _numbers(text: str) -> list[int]:
    """Those of an ending: 1, or 1,3, or 1-3."""
    return [n for first, last in re.findall(r"(\d)(?:-(\d))?", text) for n in range(int(first), int(last or first) + 1)]


@lru_cache(1024)
def _scaled(top: int, bottom: int, length: str) -> Fraction:
    return Fraction(top, bottom) * _multiple(length)


def _multiple(text: str) -> Fraction:
    """The length written after a note: 3, 3/2, /4, or slashes that halve."""
    number, _, divisor = text.partition("/")
    if number and not int(number):
        raise FugueError("a note cannot have the length 0")
    return Fraction(int(number or 1), int(divisor) if divisor.isdigit() else 2 ** text.count("/"))
