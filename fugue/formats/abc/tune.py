"""The lines of an ABC file: which are the first tune's, and what its fields and music say to each voice."""

import re
from collections.abc import Iterator

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.abc import fields, words
from fugue.formats.abc.joining import join
from fugue.formats.abc.voice import LENGTH, Voice
from fugue.formats.notation import Notation
from fugue.formats.voices import role

MOST_VOICES = 32
FIELD = re.compile(r"[A-Za-z+]:(?![|:])|[wW]:")
TOKEN = re.compile(
    rf"""[\s`]*+(?:
      (?P<notes>(?:[_^=]{{0,2}}[A-Ga-g][,']*|\[(?![A-Za-z]:|\d)[^][|]{{1,200}}\]|[zx]){LENGTH})
    | \[(?P<field>[A-Za-z]:[^]]*)\]
    | (?P<bar>(?::*(?:\[?\|+\]?)+:*|:+)(?:(?:\ ?\[)?\d[\d,-]*)?|\[\d[\d,-]*)
    | [ZX](?P<empty>\d{{0,3}})
    | \((?P<tuplet>[2-9](?::\d?){{0,2}})
    | (?P<broken>>{{1,3}}|<{{1,3}})
    | (?P<tie>-)
    | (?P<overlay>&)
    | "(?P<quoted>[^"]*)"
    | \{{(?P<grace>[^}}]*)\}}
    | (?P<decoration>![^!|\s]*!|!D\.[CS]\.[^!|]*!|\+[^+\s]*\+|[~H-Wh-w])
    | (?P<reserved>[\#;?@])
    | \([',]? | y[\d.]* | [).\\$!*] | $)""",
    re.VERBOSE,
)
NOT_LETTERS = re.compile(r'"[^"]*"|![^!]*!|\+[^+\s]*\+|\[[A-Za-z]:[^]]*\]')
DIRECTIVE = re.compile(r"propagate-accidentals|(?:MIDI[ =]+)?transpose|octave|clef")  # Those that change a pitch.
NAME = re.compile(r'\b(?:name|nm) *= *(?:"([^"]*)"|(\S+))')


def parse(text: str) -> Notation:
    """The first tune of the text, with what the file's header says of all tunes."""
    tune = _Tune()
    for number, line in _lines(text, tune):
        try:
            tune.read_line(line, number)
        except FugueError as error:
            raise FugueError(f"line {number}: {error}") from error
    return tune.finish()


def _lines(text: str, tune: "_Tune") -> Iterator[tuple[int, str]]:
    """The lines that the tune must read. It ends at the next tune, or at a blank line before what is not music."""
    lines = list(_without_markup(text))
    starts = [index for index, (_, line) in enumerate(lines) if line.startswith("X:")] or [0]
    yield from ((number, line) for number, line in lines[: starts[0]] if re.match("[MLUIC]:", line))
    after_blank, stop = False, (starts[1:] or [len(lines)])[0]
    tune.notation.left_out["later tune"] = len(starts) - 1
    for index in range(starts[0], stop):
        number, line = lines[index]
        if after_blank and tune.notes and line and (line.startswith("T:") or not _is_abc(line, surely=True)):
            tune.notation.remarks.append(f"What follows the tune, from line {number} on, was left out.")
            return
        if line and _is_abc(line):
            yield number, line
        elif line:
            tune.notation.left_out["text line"] += 1
        after_blank = not line


def _without_markup(text: str) -> Iterator[tuple[int, str]]:
    """Numbered lines without comments. A directive is an I: field, printed text a W: field, and +: is joined on."""
    lines, block = list[tuple[int, str]](), ""
    for number, whole in enumerate(text.splitlines(), 1):
        whole = whole.strip()
        line = re.split(r"(?<!\\)%", whole, maxsplit=1)[0].rstrip() if "%" in whole else whole
        if found := re.match(r"%%(begin|end)(\w+)", whole):
            block = found[2] if found[1] == "begin" else ""
            lines.append((number, "W:"))
        elif block:
            lines += [(number, f"W:{whole.removeprefix('%%')}")] * (block == "text")
        elif whole.startswith("%%"):
            directive = whole[2:].partition("%")[0]
            lines.append((number, re.sub(r"^I:(?:text|center)\b", "W:", f"I:{directive}")))
        elif lines and (line.startswith("+:") or (line.startswith("w:") and re.match(r"w:.*\\$", lines[-1][1]))):
            lines[-1] = lines[-1][0], lines[-1][1].removesuffix("\\") + " " + line[2:]
        elif line or not whole:
            lines.append((number, line))
    return iter(lines)


def _is_abc(line: str, surely: bool = False) -> bool:
    """Nearly any prose could be read as notes and decorations."""
    if FIELD.match(line):
        return True
    bare = NOT_LETTERS.sub("", line)
    if "|" in bare:
        return not re.search(r"[h-tw]{2}[a-z]*\s+[a-z]*[h-tw]", bare)
    if surely and bare.strip():
        return bool(re.search(r"[A-Ga-gz][,']*[\d/]", bare)) and not re.search("[h-tw]", bare)
    return not re.search(r"[h-tw].*[h-tw]|^[-=*_#. ]{3,}$", bare)


class _Tune:
    def __init__(self) -> None:
        self.notation, self.voices = Notation(), dict[str, Voice]()
        self.header: list[tuple[str, str]] = []  # Its fields hold for every voice.
        self.order: list[str] = []  # Of the voices on the page.
        self.printed: list[str] = []
        self.strange: dict[str, int] = {}  # Characters without a meaning, and the first line of each.
        self.name, self.in_body, self.is_shared, self.goes_on, self.notes = "1", False, True, False, 0

    def read_line(self, line: str, number: int) -> None:
        if FIELD.match(line):
            self.field(line)
            return
        place, begun = 0, set(self.voices) if self.goes_on else set()
        while place < len(line):
            token = TOKEN.match(line, place)
            if not token:
                raise FugueError(f"cannot read {line[place:].lstrip()[:12]!r} as ABC")
            place, kind = token.end(), token.lastgroup
            if kind == "field":
                self.field(token[kind])
            elif kind == "reserved" and re.match("[A-Ga-g]#", line[place - 2 : place]):
                raise FugueError(f"write {line[place - 2 : place]} as ^{line[place - 2]} in ABC")
            elif kind == "reserved":
                self.strange.setdefault(token[kind], number)
            elif kind:
                voice = self._voice()
                if kind == "notes":
                    self._count_note(voice, begun)
                getattr(voice, kind)(token[kind])
        self.goes_on = line.endswith("\\")

    def field(self, text: str) -> None:
        name, value = text[0], text[2:].strip()
        if name == "V":
            self._turn_to(value)
        elif name == "w":
            self._voice().sing(value)
        elif name == "W":
            self.printed.append(value)
        elif name in "TC":
            self._credit(name, fields.plain_text(value))
        elif name == "P" and self.in_body and re.fullmatch("[A-Z]", value):
            self._voice().measures[-1].signs.section = value
        elif name == "P" and not self.in_body:
            self.notation.form = fields.parse_form(value)
        elif name == "I" and (found := re.match(r"(?:score|staves)\b(.*)", value)):
            self.order = re.findall(r"[^\s(){}[\]|*]+", found[1])
        elif name == "I" and (found := re.match(r"abc-copyright(.*)", value)):
            self.notation.credit("rights", fields.plain_text(found[1]))
        elif name in "MLQKU" or (name == "I" and DIRECTIVE.match(value)):
            self._setting(name, value)

    def finish(self) -> Notation:
        notation = self.notation
        for voice in self.voices.values():
            voice.close()
        names = sorted(self.voices, key=lambda name: self.order.index(name) if name in self.order else len(self.order))
        voices = {name: self.voices[name] for name in names if self.voices[name].measures[0].length}
        written = [[measure for measure in voice.measures if measure.length] for voice in voices.values()]
        notation.measures, remarks = join(written, list(voices)) if voices else ([], [])
        notation.remarks += remarks
        notation.remarks += [
            f"Line {line}: {sign} means nothing in ABC, and was passed over." for sign, line in self.strange.items()
        ]
        for part, voice in enumerate(voices.values()):
            notation.names[part] = voice.name
            notation.silent += [(part, 0)] * voice.has_rests
        keys = next((voice.keys for voice in voices.values() if voice.keys), [])
        notation.key, notation.signatures = next(iter(keys), None), [key.signature for key in keys]
        notation.stanzas, notation.is_placed = words.stanzas(self.printed), set(voices) <= set(self.order)
        if len(notation.form) < 2 or not any(measure.signs.section for measure in notation.measures):
            notation.form = []
        return notation

    def _count_note(self, voice: Voice, begun: set[str]) -> None:
        self.notes, self.is_shared, self.in_body = self.notes + 1, False, True
        limits.check_notes(self.notes / 2)  # Tied notes take several heads.
        if self.name not in begun:
            begun.add(self.name)
            voice.new_line()

    def _turn_to(self, value: str) -> None:
        self.name = (value.split() or ["1"])[0]
        self.is_shared &= not self.in_body
        if value in self.voices:
            return
        voice, found = self._voice(), NAME.search(value)
        if found:
            voice.name = fields.plain_text(found[1] or found[2] or "")
        elif not voice.name and (role(self.name) is not None or (self.name.isalpha() and len(self.name) > 3)):
            voice.name = {"S": "Soprano", "A": "Alto", "T": "Tenor", "B": "Bass"}.get(self.name, self.name)
        voice.read_field("V", value.removeprefix(self.name))

    def _setting(self, name: str, value: str) -> None:
        """Until the music starts or turns to a voice, a setting is for all voices."""
        is_own = name == "I" and self.voices and not self.in_body and "transpose" in value
        if name == "U" or (self.is_shared and not is_own):
            self.header.append((name, value))
            for voice in self.voices.values() or [Voice(self.notation.left_out)]:
                voice.read_field(name, value)
        else:
            self._voice().read_field(name, value)
        if name == "K" and not self.in_body:
            self.in_body, self.name = True, next(iter(self.voices), "1")

    def _credit(self, name: str, text: str) -> None:
        if name == "T":
            self.notation.credits["title"] = self.notation.credits.get("title") or text
        else:
            self.notation.credit("rights" if re.match(r"copyright|©|\(c\)", text, re.IGNORECASE) else "composer", text)

    def _voice(self) -> Voice:
        if self.name not in self.voices:
            if len(self.voices) == MOST_VOICES:
                raise FugueError(f"a tune can have {MOST_VOICES} voices at most")
            voice = self.voices[self.name] = Voice(self.notation.left_out)
            for name, value in self.header:
                voice.read_field(name, value)
        return self.voices[self.name]
