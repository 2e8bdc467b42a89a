"""ABC notation, after version 2.1 of its standard. Words, chord symbols, grace notes and ornaments are passed over."""

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import zip_longest

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.notation import Head, Measure, Notation
from fugue.formats.spelling import SEMITONES
from fugue.score import LETTERS_BY_FIFTHS, MAX_VOICES, Key, Metre, Note, Tempo

ACCIDENTALS = {"^^": 2, "^": 1, "=": 0, "_": -1, "__": -2}
MODES = {"lyd": 1, "maj": 0, "ion": 0, "mix": -1, "dor": -2, "min": -3, "aeo": -3, "m": -3, "phr": -4, "loc": -5}
LENGTH = r"\d{0,3}(?:/[1-9]\d{0,2}|/{0,5})"
HEAD = re.compile(rf"(\^\^|__|[_^=])?([A-Ga-g])([,']*)({LENGTH})(-?)")
KEY = re.compile(rf"(?P<tonic>[A-G][#b]?) *(?P<mode>(?i:{'|'.join(MODES)}))?[a-zA-Z]*(?![\w=])")
TOKEN = re.compile(
    rf"""\[(?P<field>[A-Za-z]:[^]]*)\]
    | (?P<bar>(?::*(?:\[?\|+\]?)+:*|::+)(?:\[?\d[\d,-]*)?|\[\d[\d,-]*)
    | (?P<notes>(?:[_^=]{{0,2}}[A-Ga-g][,']*|\[[^][|]{{1,200}}\]|[zx]){LENGTH})
    | [ZX](?P<empty>\d{{0,3}})
    | \((?P<tuplet>[2-9](?::\d?){{0,2}})
    | (?P<broken>>{{1,3}}|<{{1,3}})
    | (?P<tie>-)
    | (?P<fermata>H|[!+](?:inverted)?fermata[!+])
    | "[^"]*" | \{{[^}}]*\}} | ![^!|\s]*! | \+[^+\s]*\+ | [\s().~I-Wh-wy`\\$!]""",
    re.VERBOSE,
)


@dataclass
class _Voice:
    """Reads one voice's tokens; a method for each kind."""

    number: int = 0
    metre: Metre = Metre()
    unit: Fraction | None = None
    signature: dict[str, int] = field(default_factory=dict)
    octave: int = 0
    measures: list[Measure] = field(default_factory=lambda: [Measure()])
    accidentals: dict[str, int] = field(default_factory=dict)
    stretches: list[Fraction] = field(default_factory=list)  # By which the coming notes' lengths are multiplied.
    last: list[Head] = field(default_factory=list)
    last_length: Fraction = Fraction(0)
    pause: bool = False
    endings: frozenset[int] = frozenset()

    def read_field(self, name: str, value: str) -> None:
        measure = self.measures[-1]
        if name == "M":
            self.metre = measure.metre = parse_metre(value)
        elif name == "L":
            self.unit = parse_metre(value).bar
        elif name == "Q" and (found := re.search(r"(?:(\d+/\d+) *= *)?([1-9]\d{1,2})\b", re.sub('".*?"', "", value))):
            measure.tempos.append(Tempo(float(parse_metre(found[1] or "1/4").bar * int(found[2])), measure.length))
        elif name == "K" and (key := KEY.match(value)):
            self.signature = _signature(key, value[key.end() :])
        if name in "KV" and (shift := re.search(r"octave=(-?\d)|(?:treble|bass|alto|tenor)([-+])8", value)):
            self.octave = int(shift[1] or f"{shift[2]}1")

    def notes(self, text: str) -> None:
        """A note, a chord or a rest. A chord lasts as long as its first note."""
        inside, _, outside = text.rpartition("]") if "]" in text else (text, "", text[1:] * (text[0] in "zx"))
        self.unit = self.unit or Fraction(1, 4 if self.metre.bar < 3 else 2)
        scale = self.unit * _multiple(outside) * (self.stretches.pop(0) if self.stretches else 1)
        measure = self.measures[-1]
        self.last = [self._head(scale, *head) for head in HEAD.findall(inside)]
        self.last_length, self.pause = self.last[0].note.length if self.last else scale, False
        measure.heads += self.last
        measure.length += self.last_length

    def tie(self, _: str) -> None:
        self._revise([head._replace(starts_tie=True) for head in self.last])

    def broken(self, text: str) -> None:
        if not self.measures[-1].length:
            raise FugueError(f"{text} needs a note on either side, in one bar")
        short = Fraction(1, 2 ** len(text))
        before, after = (2 - short, short) if text[0] == ">" else (short, 2 - short)
        self._revise([head._replace(note=head.note._replace(length=head.note.length * before)) for head in self.last])
        self.measures[-1].length += self.last_length * (before - 1)
        self.last_length *= before
        self.stretches[:1] = [after * self.stretches[0] if self.stretches else after]

    def tuplet(self, text: str) -> None:
        notes, time, count = (int(number or 0) for number in (*text.split(":"), "", "")[:3])
        usual = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}.get(notes, 3 if self.metre.beat.numerator == 3 else 2)
        self.stretches = [Fraction(time or usual, notes)] * (count or notes)

    def fermata(self, _: str) -> None:
        self.pause = True

    def empty(self, bars: str) -> None:
        for _ in range(int(bars or 1)):
            self.measures[-1].length += self.metre.bar
            self.bar("|")

    def bar(self, text: str) -> None:
        self.accidentals = {}
        if self.measures[-1].length:
            limits.check_bars(len(self.measures))
            self.measures.append(Measure())
        signs, numbers = self.measures[-1].signs, re.search(r"\d.*", text)
        if text.startswith(":") and len(self.measures) > 1:
            self.measures[-2].signs.passes = 2
        signs.opens |= text.rstrip("[0123456789,-").endswith(":")
        if text != "|":
            self.endings = frozenset(_numbers(numbers[0]) if numbers else ())
        signs.endings = self.endings

    def _head(self, scale: Fraction, accidental: str, letter: str, octaves: str, length: str, tie: str) -> Head:
        octave = 5 + self.octave + letter.islower() + octaves.count("'") - octaves.count(",")
        letter = letter.upper()
        if accidental:
            self.accidentals[letter] = ACCIDENTALS[accidental]
        natural = 12 * octave + SEMITONES[letter]
        alter = self.accidentals.get(letter, self.signature.get(letter, 0))
        for before in () if accidental else self.last:
            if before.starts_tie and before.note.pitch - (before.note.alter or 0) == natural:
                alter = before.note.alter or 0  # A tie carries its accidental over the barline.
        if not 0 < natural + alter < 128:
            raise FugueError(f"the note {letter}{octaves} is out of range")
        note = Note(self.measures[-1].length, scale * _multiple(length), natural + alter, alter, self.pause)
        return Head((self.number, 0), note, bool(tie))

    def _revise(self, heads: list[Head]) -> None:
        """Replace the heads last read, which may be in the bar before."""
        if heads:
            next(measure for measure in reversed(self.measures) if measure.heads).heads[-len(heads) :] = heads
        self.last = heads


class _Tune:
    def __init__(self) -> None:
        self.notation, self.voices = Notation(), dict[str, _Voice]()
        self.header: list[tuple[str, str]] = []  # Its fields hold for every voice.
        self.name, self.in_body, self.notes = "", False, 0

    def read_line(self, line: str) -> None:
        if re.match(r"[A-Za-z+]:(?![|:])", line):
            self.field(line)
            return
        place = 0
        while place < len(line):
            token = TOKEN.match(line, place)
            if not token:
                raise FugueError(f"cannot read {line[place : place + 12]!r} as ABC")
            place, kind = token.end(), token.lastgroup
            if kind:
                getattr(self if kind == "field" else self._voice(), kind)(token[kind])
            self.notes += kind == "notes"
            limits.check_notes(self.notes)

    def field(self, text: str) -> None:
        name, value = text[0], text[2:].strip()
        if name == "T":
            self.notation.title = self.notation.title or value
        elif name == "V":
            self.name = (value.split() or [""])[0]
            self._voice().read_field(name, value)
        elif name in "MLQK" and self.in_body and self.voices:
            self._voice().read_field(name, value)
        elif name in "MLQK":
            self.header.append((name, value))
            for voice in self.voices.values() or [_Voice()]:
                voice.read_field(name, value)
        if name == "K" and not self.in_body:
            self.in_body, self.name, self.notation.key = True, next(iter(self.voices), ""), _key(value)

    def finish(self) -> Notation:
        """Bar by bar, the voices' notes go together. The first voice that has the bar gives its repeats and metre."""
        for bars in zip_longest(*(voice.measures for voice in self.voices.values())):
            present = [bar for bar in bars if bar]
            heads = [head for bar in present for head in bar.heads]
            self.notation.measures.append(replace(present[0], heads=heads, length=max(bar.length for bar in present)))
        return self.notation

    def _voice(self) -> _Voice:
        if self.name not in self.voices:
            if len(self.voices) == MAX_VOICES:
                raise FugueError(f"a piece can have {MAX_VOICES} voices at most")
            voice = self.voices[self.name] = _Voice(len(self.voices))
            for name, value in self.header:
                voice.read_field(name, value)
        return self.voices[self.name]


def parse(text: str) -> Notation:
    """The first tune of the text. It ends at the next tune, or at a blank line before words that are not music."""
    lines, tune = [line.split("%")[0].strip() if line.strip() else None for line in text.splitlines()], _Tune()
    starts = [number for number, line in enumerate(lines) if line and line.startswith("X:")] or [0]
    for number in range(starts[0], (starts[1:] or [len(lines)])[0]):
        line = lines[number]
        if line and tune.notes and lines[number - 1] is None and _is_prose(line):
            break
        try:
            tune.read_line(line or "")
        except FugueError as error:
            raise FugueError(f"line {number + 1}: {error}") from error
    if len(starts) > 1:
        tune.notation.left_out["later tune"] = len(starts) - 1
    return tune.finish()


def parse_metre(text: str) -> Metre:
    """Such as 3/4, 2+3/8, C or C|. Music without a metre is barred in 4/4."""
    numbers = {"C": "4/4", "C|": "2/2", "none": "4/4", "": "4/4"}.get(text, text.replace(" ", ""))
    found = re.fullmatch(r"\(?([1-9]\d?(?:\+\d){0,5})\)?(?:/(1|2|4|8|16|32|64))?", numbers)
    if not found:
        raise FugueError(f"{text[:20]!r} is no metre or note length; write it like 3/4")
    return Metre(sum(map(int, found[1].split("+"))), int(found[2] or 1))


def _is_prose(line: str) -> bool:
    return bool(re.search(r"[h-w]{2}", line)) and not re.search(r"[|:]", line)


def _key(value: str) -> Key | None:
    """A mode counts as the major or minor key that has its tonic and its third."""
    found = KEY.match(value)
    if not found and not re.match(r"$|none|H[Pp]|clef|treble|bass|alto|tenor", value):
        raise FugueError(f"{value[:20]!r} is not a key; write it like K:G or K:F#m")
    return found and Key.parse(found["tonic"] + (" minor" if _mode(found) < -1 else " major"))


def _mode(key: re.Match[str]) -> int:
    """How many more sharps it has than the major key on its tonic."""
    return MODES[(key["mode"] or "maj").lower()]


def _signature(key: re.Match[str], extras: str) -> dict[str, int]:
    letter, accidental = key["tonic"][0], key["tonic"][1:]
    sharps = LETTERS_BY_FIFTHS.index(letter) - 1 + {"": 0, "#": 7, "b": -7}[accidental] + _mode(key)
    usual = {letter: (sharps + 6 - place) // 7 for place, letter in enumerate(LETTERS_BY_FIFTHS)}
    added = re.findall(r"(?<!\w)(\^\^|__|[_^=])([A-Ga-g])", extras)
    return ({} if "exp" in key.string else usual) | {letter.upper(): ACCIDENTALS[sign] for sign, letter in added}


def _numbers(text: str) -> list[int]:
    """Those of an ending: 1, or 1,3, or 1-3."""
    return [n for first, last in re.findall(r"(\d)(?:-(\d))?", text) for n in range(int(first), int(last or first) + 1)]


def _multiple(text: str) -> Fraction:
    """The length written after a note: 3, 3/2, /4, or slashes that halve."""
    number, _, divisor = text.partition("/")
    if number and not int(number):
        raise FugueError("a note cannot have the length 0")
    return Fraction(int(number or 1), int(divisor) if divisor.isdigit() else 2 ** text.count("/"))
