"""The values of ABC's fields: metres, keys, tempos, the order of parts, and text."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.symbols import place_of
from fugue.score import LETTERS_BY_FIFTHS, MODES, Key, Metre, mode_named

ACCIDENTALS = {"^^": 2, "^": 1, "=": 0, "_": -1, "__": -2}
KEY = re.compile(r"([A-G][#b]?|[a-g][#b]?(?=\s|$|(?i:m|dor|phr|lyd|loc))) *(?:([A-Za-z]+)(?![\w=]))?")
NO_KEY = re.compile(r"$|none|clef|treble|bass|alto|tenor|perc|\w+=|[_^=]")
ACCENTS = dict(zip("`'^~\"cuvH=.", "\u0300\u0301\u0302\u0303\u0308\u0327\u0306\u030c\u030b\u0304\u0307", strict=True))
LETTERS = {"ss": "ß", "aa": "å", "AA": "Å", "ae": "æ", "AE": "Æ", "oe": "œ", "OE": "Œ", "/o": "ø", "/O": "Ø"}
ESCAPE = re.compile(rf"\\(?:u([0-9a-fA-F]{{4}})|([0-3][0-7]{{2}})|({'|'.join(LETTERS)})|([`'^~\"cuvH=.][A-Za-z])|(.))")


class KeyField(NamedTuple):
    key: Key | None
    alters: Mapping[str, int] | None  # By letter; None where the field changes only the clef.


@lru_cache(64)  # Each voice reads the header again.
def parse_metre(text: str) -> Metre:
    """Such as 3/4, 2+3/8, C or C|."""
    numbers = {"C": "4/4", "C|": "2/2"}.get(text.upper(), text).replace(" ", "")
    found = re.fullmatch(r"\(?([1-9]\d?(?:\+\d){0,5})\)?(?:/(1|2|4|8|16|32|64))?", numbers)
    if not found:
        raise FugueError(f"{text[:20]!r} is no metre or note length; write it like 3/4")
    return Metre(*limits.check_metre(sum(map(int, found[1].split("+"))), int(found[2] or 1)))


@lru_cache(64)
def parse_key(text: str) -> KeyField:
    if text.startswith(("HP", "Hp")):  # Highland pipes.
        text = "Amix"
    added = re.findall(r"(?:(?<=\s)|^|(?<=[_^=][A-Ga-g]))(\^\^|__|[_^=])([A-Ga-g])", text)
    extras = {letter.upper(): ACCIDENTALS[sign] for sign, letter in added}
    found = KEY.match(text)
    if not found and not NO_KEY.match(text):
        raise FugueError(f"{text[:20]!r} is not a key; write it like K:G or K:F#m")
    if not found:
        return KeyField(None, extras if extras or text.startswith("none") else None)
    word = found[2] or ""
    mode = mode_named(word) or mode_named(word[:3]) or "major"
    sharps = place_of(found[1].capitalize()) + MODES[mode]
    usual = {letter: (sharps + 6 - place) // 7 for place, letter in enumerate(LETTERS_BY_FIFTHS)}
    return KeyField(Key.with_signature(sharps, mode), ({} if "exp" in text.split() else usual) | extras)


def parse_speed(text: str) -> float:
    """Quarters a minute, or 0. The beat may be a sum of lengths, as in 1/4 1/8=60."""
    found = re.search(r"((?:\d{1,2}/[1-9]\d? *){0,4})=? *(?<![\d/])([1-9]\d{1,2})\b(?!/)", re.sub('".*?"', "", text))
    if not found:
        return 0
    lengths = [int(top) / int(bottom) for top, bottom in re.findall(r"(\d+)/(\d+)", found[1])]
    return 4 * (sum(lengths) or 0.25) * int(found[2])


def parse_form(text: str) -> list[str]:
    """The order of parts, such as A2(BC)3; nothing if it is only a remark."""
    text = re.sub(r"[.\s]", "", text)
    if not re.fullmatch(r"[A-Z(][A-Z()\d]{0,200}", text):
        return []
    while found := re.search(r"\(([A-Z]*)\)(\d{0,2})|([A-Z])(\d{1,2})", text):
        text = (
            text[: found.start()] + (found[1] or found[3] or "") * int(found[2] or found[4] or 1) + text[found.end() :]
        )
        limits.check_bars(len(text))
    return list(text) if text.isalpha() else []


def plain_text(text: str) -> str:
    """Without escapes: Sch\\"on and Sch&ouml;n are both Schön."""

    def meaning(found: re.Match[str]) -> str:
        unicode, octal, letter, accented, other = found.groups()
        if unicode or octal:
            return chr(int(unicode, 16) if unicode else int(octal, 8))
        if accented:
            return normalize("NFC", accented[1] + ACCENTS[accented[0]])
        return LETTERS.get(letter) or (" " if other in "tn" else other)

    if "\\" not in text and "&" not in text:
        return text
    from html import unescape

    return ESCAPE.sub(meaning, re.sub(r"(?<!\\)&#?\w{1,8};", lambda entity: unescape(entity[0]), text))
