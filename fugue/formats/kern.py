"""Humdrum **kern. Spines run from the bass up, and may split and join."""

import re
from collections import Counter
from fractions import Fraction
from functools import lru_cache
from html import unescape
from itertools import count
from typing import NamedTuple

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.measures import Head, Measure
from fugue.formats.notation import Notation
from fugue.formats.spelling import SEMITONES
from fugue.formats.symbols import QUALITIES, parse_chord
from fugue.formats.text import decode, one_line
from fugue.score import MAX_BARS, Figures, Key, Metre, Note, Score, Syllable, Tempo, mode_named
from fugue.words import joined

APART = 1000  # Parts are numbered so far apart that later spines fit between them.
RECORDS = {"COM": "composer", "LYR": "lyricist", "YEC": "rights", "YEM": "rights"}
SINGERS = {"*Isoprn": "Soprano", "*Ialto": "Alto", "*Itenor": "Tenor", "*Ibass": "Bass"}
KINDS = {"**text": "words", "**silbe": "words", "**fb": "figures", "**mxhm": "chords", "**jazz": "chords"}


class Spine(NamedTuple):
    part: int  # Words belong to the notes on their left.
    kind: str = "notes"  # Or one of `KINDS`, or nothing.
    end: Fraction = Fraction(0)  # Of its latest note, counted from the barline.
    verse: int = 0


class Token(NamedTuple):
    length: Fraction | None  # Zero for a grace note; None where a chord's first note gives it.
    pitch: int | None
    alter: int
    fermata: bool
    starts_tie: bool
    ends_tie: bool
    is_ornamented: bool


def read(data: bytes, repeats: bool = True) -> Score:
    reader = _Reader()
    for number, row in enumerate(decode(data).splitlines(), 1):
        try:
            reader.take(row.strip())
        except FugueError as error:
            raise FugueError(f"line {number}: {error}") from error
    return reader.finish().score(repeats)


class _Reader:
    def __init__(self) -> None:
        self.notation = Notation([Measure()])
        self.spines: list[Spine] = []
        self.has_begun = False
        self.verses: Counter[int] = Counter()  # Of each part.
        self.heads = 0

    def take(self, row: str) -> None:
        if not row or row[0] == "!":
            self._record(row)
            return
        tokens = [token for token in row.split("\t") if token]
        if not self.has_begun:
            self._begin(tokens)
        elif len(tokens) != len(self.spines):
            raise FugueError(f"it has {len(tokens)} columns, not {len(self.spines)}; the file is damaged or cut off")
        elif row[0] == "*":
            self._interpret(tokens)
        elif all(token[0] == "=" for token in tokens):
            self._barline(tokens[0])
        else:
            self._notes(tokens)

    def finish(self) -> Notation:
        if self.spines or not self.has_begun:
            raise FugueError("the file is cut off: its spines do not end with *-")
        form = set(self.notation.form)
        if form and form <= {measure.signs.section for measure in self.notation.measures}:
            for measure in self.notation.measures:  # The list of sections has the repeats in it.
                measure.signs.passes = 0
        return self.notation

    def _record(self, row: str) -> None:
        if not (found := re.match(r"!!!([A-Z]{3})[^:]*:(.*)", row)):
            return
        if found[1] == "OTL":
            self.notation.credits["title"] = self.notation.credits.get("title") or unescape(found[2]).strip()
        elif found[1] in RECORDS:
            self.notation.credit(RECORDS[found[1]], unescape(found[2]))

    def _begin(self, tokens: list[str]) -> None:
        if "**kern" not in tokens:
            raise FugueError("the name says **kern, but no **kern spine starts here")
        part = 0
        for index, token in enumerate(tokens):
            self.spines.append(self._spine(token, part - APART * (token == "**kern" and index > 0)))
            part = self.spines[-1].part
        self.has_begun = True

    def _spine(self, token: str, part: int) -> Spine:
        kind = "notes" if token == "**kern" else KINDS.get(token, "")
        self.notation.silent += [(part, 0)] * (kind == "notes")
        self.verses[part] += kind == "words"
        return Spine(part, kind, verse=self.verses[part])

    def _interpret(self, tokens: list[str]) -> None:
        for token in {token for token, spine in zip(tokens, self.spines, strict=True) if spine.kind == "notes"}:
            self._setting(token)
        spines: list[Spine] = []
        for token, before, spine in zip(tokens, ["", *tokens], self.spines, strict=False):
            if spine.kind == "notes" and token.startswith('*I"'):
                self.notation.names[spine.part] = unescape(token[3:])
            elif spine.kind == "notes" and token in SINGERS:
                self.notation.names.setdefault(spine.part, SINGERS[token])
            if token.startswith("**"):
                taken = {part for part, _ in self.notation.silent} if token == "**kern" else ()
                spines.append(self._spine(token, next(part for part in count(spine.part, -1) if part not in taken)))
            elif token == before == "*v":
                spines[-1] = spines[-1]._replace(end=max(spines[-1].end, spine.end))
            elif token == before == "*x":
                spines.insert(-1, spine)
            else:
                spines += {"*^": [spine, spine], "*+": [spine, Spine(spine.part, "")], "*-": []}.get(token, [spine])
        self.spines = spines

    def _setting(self, token: str) -> None:
        notation, measure = self.notation, self.notation.measures[-1]
        if found := re.match(r"\*MM(\d{1,3}(\.\d+)?)", token):
            measure.tempos += limits.usable_tempos([Tempo(float(found[1]), measure.length)])
        elif found := re.match(r"\*M(\d{1,3})/(\d{1,3})", token):
            numerator, denominator = (int(found[1]), int(found[2])) if int(found[2]) else (2 * int(found[1]), 1)
            self._next_measure().metre = Metre(*limits.check_metre(numerator, denominator))
        elif token.startswith("*k["):
            notation.signatures.append(max(-7, min(7, token.count("#") - token.count("-"))))
        elif found := re.fullmatch(r"\*([a-gA-G])([#-]?):([a-z]*)", token):
            mode = found[3] and mode_named(found[3]) or ("minor" if found[1].islower() else "major")
            notation.key = notation.key or Key.parse(f"{found[1]}{found[2].replace('-', 'b')} {mode}")
        elif token.startswith("*>["):
            notation.form = token[3:-1].split(",")
        elif token.startswith("*>") and "[" not in token:
            self._next_measure().signs.section = token[2:]

    def _next_measure(self) -> Measure:
        """A new one, unless the present one has not begun."""
        measures = self.notation.measures
        if length := measures[-1].length:
            self.spines = [Spine(part, kind, end - length, verse) for part, kind, end, verse in self.spines]
            measures.append(Measure())
            limits.check_bars(len(measures) - MAX_BARS)
        return measures[-1]

    def _barline(self, token: str) -> None:
        if re.search(r":[|!]", token):
            self.notation.measures[-1].signs.passes = 2
        self._next_measure().signs.opens |= bool(re.search(r"[|!]:", token))

    def _notes(self, tokens: list[str]) -> None:
        measure = self.notation.measures[-1]
        now, parts, first, is_grace = measure.length, [spine.part for spine in self.spines], len(measure.heads), True
        for index, (text, spine) in enumerate(zip(tokens, self.spines, strict=True)):
            if text == "." or text[0] == "=":
                continue
            if spine.kind != "notes":
                self._beside_notes(text, spine, measure, first)
                continue
            chord = [_token(each) for each in text.split()]
            if chord[0].length is None:
                raise FugueError(f"{text[:20]!r} is not a note or a rest with a length")
            if not chord[0].length:
                self.notation.left_out["grace note"] += len(chord)
                continue
            part, is_grace = spine.part, False
            self.spines[index] = Spine(part, "notes", now + chord[0].length)
            for length, pitch, alter, fermata, *ties, is_ornamented in chord:
                if is_ornamented:
                    self.notation.left_out["ornament"] += 1
                if pitch is not None:
                    note = Note(now, length or chord[0].length, pitch, alter, fermata)
                    measure.heads.append(Head((part, index - parts.index(part)), note, *ties))
                    self.heads += 1
        limits.check_notes(self.heads // 2)  # Tied notes take several heads.
        if not is_grace:
            measure.length = min(spine.end for spine in self.spines if spine.end > now)

    def _beside_notes(self, text: str, spine: Spine, measure: Measure, first: int) -> None:
        """Words, figures or a chord symbol. The row's heads start at `first`."""
        heads = measure.heads
        if spine.kind == "words" and (syllable := _syllable(text, spine.verse)):
            own = [index for index in range(first, len(heads)) if heads[index].line[0] == spine.part]
            if (top := max(own, key=lambda index: heads[index].note.pitch, default=None)) is not None:
                heads[top] = heads[top].having(words=joined(heads[top].note.words, [syllable]))
            else:
                self.notation.left_out["surplus syllable"] += 1
        elif spine.kind == "figures":
            measure.marks.append(Figures(measure.length, tuple(map(_figure, text.split()[:9]))))
        elif spine.kind == "chords" and (chord := parse_chord(_chord(text), measure.length)):
            measure.marks.append(chord)
        elif spine.kind == "chords":
            self.notation.left_out["annotation"] += 1


def _syllable(text: str, verse: int) -> Syllable | None:
    bare = one_line(unescape(text)).strip("-_|")
    limits.check_words(verse, bare)
    return Syllable(bare, verse, text.endswith("-"), text.endswith("_")) if bare else None


def _figure(text: str) -> str:
    sign, number = "".join(re.findall(r"[#n-]", text)[:2]), "".join(re.findall(r"[\d_]", text)[:2])
    is_struck = bool(re.search(r"[|/\\+]", text))
    return ("" if is_struck else sign.replace("-", "b")) + number + "+" * is_struck


def _chord(text: str) -> str:
    """From "B- minor-seventh/F" or "2B-:min7"."""
    text = re.sub(r"(?<=[A-G])-", "b", text.lstrip("0123456789.")).replace(":", "")
    return re.sub(r" ([\w-]+)", lambda kind: QUALITIES.get(kind[1], kind[0]), text)


@lru_cache(4096)
def _token(text: str) -> Token:
    name, alter = re.search(r"([a-gA-G])\1*", text), text.count("#") - text.count("-")
    pitch = None
    if name and "r" not in text:
        octave = 4 + len(name[0]) if name[0].islower() else 5 - len(name[0])
        pitch = limits.check_pitch(12 * octave + SEMITONES[name[1].upper()] + alter)
    ties = "[" in text or "_" in text, "]" in text or "_" in text
    return Token(_length(text), pitch, alter, ";" in text, *ties, bool(re.search("[TtMmWwS$]", text)))


def _length(text: str) -> Fraction | None:
    found = re.search(r"(\d{1,4})(?:%([1-9]\d{0,3}))?", text)
    if "q" in text.lower():
        return Fraction(0)
    if not found:
        return None
    plain = Fraction(4 * int(found[2] or 1), int(found[1])) if int(found[1]) else Fraction(4 << len(found[1]))
    return plain * (2 - Fraction(1, 2 ** min(text.count("."), 4)))
