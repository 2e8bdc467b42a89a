"""Music as people type it: ABC, or note names such as `3/4 G major D4 | G4:2 B4 | A4:3^`."""

import re
from collections import Counter
from fractions import Fraction

from fugue.errors import FugueError
from fugue.formats import abc, limits
from fugue.formats.measures import Head, Measure
from fugue.formats.notation import Notation
from fugue.formats.spelling import SEMITONES, spell, written
from fugue.formats.symbols import parse_mark
from fugue.formats.text import decode
from fugue.score import MODES, ChordSymbol, Figures, Key, Metre, Note, Score, Tempo

ALTERS = {"": 0, "n": 0, "♮": 0, "#": 1, "♯": 1, "##": 2, "x": 2, "b": -1, "♭": -1, "bb": -2}
LENGTHS = {"w": "4", "h": "2", "q": "1", "e": "1/2", "s": "1/4"}
PITCH = r"(?P<letter>[A-Ga-g])(?P<accidental>##|bb|[#b♯♭♮nx]?)(?P<octave>\d?)"
LENGTH = r"(?::(?P<number>\d{0,3}\.\d{1,4}|\d{1,3}(?:/[1-9]\d?)?)|:?(?P<value>[whqes]))(?P<dots>\.{0,2})"
NOTE = re.compile(rf"(?:{PITCH}|(?P<rest>(?i:rest|r|z)))(?:{LENGTH})?(?P<marks>[~^]{{0,2}})")
HEADING = re.compile(
    r"[\s,]*(?:(?P<metre>\d+/\d+)"
    rf"|(?:key:? *)?(?P<key>[a-g][ -]?(?:[#b♯♭]|sharp|flat)? ?(?:{'|'.join(MODES)}))"
    r"|tempo[ :=]*(?P<tempo>\d{1,3}))",
    re.IGNORECASE,
)
WORD = re.compile(r'["“][^"“”]*["”]|[^\s"“]+|\S')
WIDEST_LEAP = 19  # Beyond it, a digit was probably meant as a length.


def read(data: bytes, repeats: bool = True) -> Score:
    return parse_melody(decode(data), repeats)


def parse_melody(text: str, repeats: bool = True) -> Score:
    """Text with an ABC header line, such as `K:G`, is ABC. Anything else is note names."""
    limits.check_size(len(text))
    notation = abc.parse(text) if re.search(r"^\s*[XTMLK]:", text, re.MULTILINE) else _parse_names(text)
    if not any(measure.heads for measure in notation.measures):
        raise FugueError("there are no notes; type some, such as C4 D4 E4:2")
    return notation.score(repeats)


def parse_pitch(text: str, near: int = 65) -> tuple[int, int]:
    """The MIDI number and the alteration of a name such as F#4. Without an octave, the one closest to `near`."""
    found = re.fullmatch(PITCH, text.strip())
    if not found:
        raise FugueError(f"{text[:20]!r} is not a note; write it like C4, F#4 or Bb3")
    alter = ALTERS[found["accidental"]]
    above_c = SEMITONES[found["letter"].upper()] + alter
    pitch = 12 * (int(found["octave"]) + 1) + above_c if found["octave"] else near + (above_c - near + 5) % 12 - 5
    if not 0 < pitch < 128:
        raise FugueError(f"{text} is too {'high' if pitch > 0 else 'low'}; middle C is C4")
    return pitch, alter


def pitch_name(score: Score, voice: int, index: int) -> str:
    """A note's name, spelt as it is engraved."""
    letter, alter, octave = written(score.voices[voice][index].pitch, int(spell(score)[voice][index]))
    return f"{letter}{'#' * alter}{'b' * -alter}{octave}"


def _parse_names(text: str) -> Notation:
    given, place = {}, 0
    while heading := HEADING.match(text, place):
        given.update({name: value for name, value in heading.groupdict().items() if value})
        place = heading.end()
    measures = _measures([WORD.findall(bar) for bar in text[place:].replace(",", " ").split("|")])
    if measures:
        measures[0].metre = _metre(measures, abc.parse_metre(given["metre"]) if "metre" in given else None)
        measures[0].tempos = [Tempo(max(float(given["tempo"]), 1))] if "tempo" in given else []
    return Notation(measures, key=Key.parse(given["key"]) if "key" in given else None)


def _measures(bars: list[list[str]]) -> list[Measure]:
    limits.check_notes(sum(map(len, bars)))
    measures, pitches, octaves = [], list[int](), set()
    for words in filter(None, bars):
        measure = Measure()
        for word in words:
            if word[0] in '"“':
                measure.marks.append(_mark(word, measure.length))
                continue
            found = NOTE.fullmatch(word)
            if not found:
                raise FugueError(
                    f"{word[:20]!r} is not a note; write notes like C4, F#4:2 or Bb3:1/2, with spaces between them, "
                    "or begin ABC with a line such as K:G"
                )
            length = _length(found)
            if not found["rest"]:
                pitch, alter = parse_pitch(word[: found.end("octave")], *pitches[-1:])
                note = Note(measure.length, length, pitch, alter, fermata="^" in found["marks"])
                measure.heads.append(Head((0, 0), note, "~" in found["marks"]))
                pitches.append(pitch)
                octaves.add(bool(found["octave"]))
                if len(octaves) > 1 and abs(pitch - pitches[-2]) > WIDEST_LEAP:
                    raise FugueError(f"the digit in {word!r} is an octave; write a length after a colon, as in G:2")
            measure.length += length
        measures.append(measure)
    return measures


def _mark(word: str, start: Fraction) -> ChordSymbol | Figures:
    if not (mark := parse_mark(word[1:-1], start)):
        raise FugueError(f'{word[:20]!r} is neither a chord symbol, like "F#m7/A", nor figures, like "6 4"')
    return mark


def _length(found: re.Match[str]) -> Fraction:
    length = Fraction(found["number"] or LENGTHS[found["value"] or "q"]).limit_denominator(99)
    if not length:
        raise FugueError(f"{found[0]!r} has no length")
    return length * (2 - Fraction(1, 2 ** len(found["dots"] or "")))


def _metre(measures: list[Measure], metre: Metre | None) -> Metre:
    """The one given, or that of the commonest bar. Only the first and last bars may be short."""
    if len(measures) == 1:
        return metre or Metre()
    lengths = [measure.length for measure in measures]
    usual = Counter(lengths[1:-1] or [max(lengths)]).most_common(1)[0][0]
    metre = metre or abc.parse_metre(f"{usual.numerator}/{4 * usual.denominator}")
    for index, length in enumerate(lengths):
        if length > metre.bar or (length < metre.bar and 0 < index < len(lengths) - 1):
            number = index + (lengths[0] >= metre.bar)
            raise FugueError(
                f"bar {number} lasts {float(length):g} quarter notes, but {metre} has {float(metre.bar):g}"
            )
    return metre
