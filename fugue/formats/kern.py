"""Humdrum **kern. Spines run from the bass up, and may split and join."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.notation import Head, Measure, Notation
from fugue.formats.spelling import SEMITONES
from fugue.formats.text import decode
from fugue.score import MAX_BARS, Key, Metre, Note, Score, Tempo


class Spine(NamedTuple):
    part: int | None  # None where it holds words or dynamics.
    end: Fraction = Fraction(0)  # Of its latest note, counted from the barline.


class Token(NamedTuple):
    length: Fraction | None  # Zero for a grace note; None where a chord's first note gives it.
    pitch: int | None
    alter: int
    fermata: bool
    starts_tie: bool
    ends_tie: bool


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
        self.sections: dict[int, str] = {}  # By their first measure.
        self.form: list[str] = []
        self.heads = 0

    def take(self, row: str) -> None:
        if found := re.match(r"!!!OTL[^:]*:(.*)", row):
            self.notation.title = self.notation.title or found[1].strip()
        if not row or row[0] == "!":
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
        if self.form and set(self.form) <= set(self.sections.values()):
            edges = [*self.sections, len(self.notation.measures)]
            spans = {name: range(*edges[at : at + 2]) for at, name in enumerate(self.sections.values())}
            limits.check_bars(sum(len(spans[name]) for name in self.form) / 2)
            self.notation.order = [*range(edges[0]), *(index for name in self.form for index in spans[name])]
        return self.notation

    def _begin(self, tokens: list[str]) -> None:
        if "**kern" not in tokens:
            raise FugueError("the name says **kern, but no **kern spine starts here")
        self.spines = [Spine(-index if token == "**kern" else None) for index, token in enumerate(tokens)]
        self.has_begun = True

    def _interpret(self, tokens: list[str]) -> None:
        for token in {token for token, spine in zip(tokens, self.spines, strict=True) if spine.part is not None}:
            self._setting(token)
        spines: list[Spine] = []
        for token, before, spine in zip(tokens, ["", *tokens], self.spines, strict=False):
            if token == before == "*v":
                spines[-1] = spines[-1]._replace(end=max(spines[-1].end, spine.end))
            elif token == before == "*x":
                spines.insert(-1, spine)
            else:
                spines += {"*^": [spine, spine], "*+": [spine, Spine(None)], "*-": []}.get(token, [spine])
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
        elif found := re.fullmatch(r"\*([a-gA-G])([#-]?):", token):
            mode = "minor" if found[1].islower() else "major"
            notation.key = notation.key or Key.parse(f"{found[1]}{found[2].replace('-', 'b')} {mode}")
        elif token.startswith("*>["):
            self.form = token[3:-1].split(",")
        elif token.startswith("*>") and "[" not in token:
            self._next_measure()
            self.sections[len(notation.measures) - 1] = token[2:]

    def _next_measure(self) -> Measure:
        """A new one, unless the present one has not begun."""
        measures = self.notation.measures
        if length := measures[-1].length:
            self.spines = [Spine(part, end - length) for part, end in self.spines]
            measures.append(Measure())
            limits.check_bars(len(measures) - MAX_BARS)
        return measures[-1]

    def _barline(self, token: str) -> None:
        if re.search(r":[|!]", token):
            self.notation.measures[-1].signs.passes = 2
        self._next_measure().signs.opens |= bool(re.search(r"[|!]:", token))

    def _notes(self, tokens: list[str]) -> None:
        measure = self.notation.measures[-1]
        now, parts, is_grace = measure.length, [spine.part for spine in self.spines], True
        for index, (text, part) in enumerate(zip(tokens, parts, strict=True)):
            if part is None or text == "." or text[0] == "=":
                continue
            chord = [_token(each) for each in text.split()]
            if chord[0].length is None:
                raise FugueError(f"{text[:20]!r} is not a note or a rest with a length")
            if not chord[0].length:
                self.notation.left_out["grace note"] += len(chord)
                continue
            self.spines[index], is_grace = Spine(part, now + chord[0].length), False
            for length, pitch, alter, fermata, *ties in chord:
                if pitch is not None:
                    note = Note(now, length or chord[0].length, pitch, alter, fermata)
                    measure.heads.append(Head((part, index - parts.index(part)), note, *ties))
                    self.heads += 1
        limits.check_notes(self.heads // 2)  # Tied notes take several heads.
        if not is_grace:
            measure.length = min(spine.end for spine in self.spines if spine.end > now)


@lru_cache(4096)
def _token(text: str) -> Token:
    name, alter = re.search(r"([a-gA-G])\1*", text), text.count("#") - text.count("-")
    pitch = None
    if name and "r" not in text:
        octave = 4 + len(name[0]) if name[0].islower() else 5 - len(name[0])
        pitch = limits.check_pitch(12 * octave + SEMITONES[name[1].upper()] + alter)
    return Token(_length(text), pitch, alter, ";" in text, "[" in text or "_" in text, "]" in text or "_" in text)


def _length(text: str) -> Fraction | None:
    found = re.search(r"(\d{1,4})(?:%([1-9]\d{0,3}))?", text)
    if "q" in text.lower():
        return Fraction(0)
    if not found:
        return None
    plain = Fraction(4 * int(found[2] or 1), int(found[1])) if int(found[1]) else Fraction(4 << len(found[1]))
    return plain * (2 - Fraction(1, 2 ** min(text.count("."), 4)))
