"""Text as files hold it."""

import re
from collections.abc import Iterable
from math import inf
from typing import Any
from unicodedata import normalize

from fugue.formats import limits

# Left to choose among all encodings, the detector takes a lone å or à for Czech.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1", "utf_16_le"]
UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    found = from_bytes(data, steps=4, chunk_size=32, cp_isolation=ENCODINGS, threshold=inf, preemptive_behaviour=False)
    return str(found.best())


def one_line(text: str) -> str:
    """With single spaces, and without the characters that neither XML nor a terminal can take."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    return normalize("NFC", UNWRITABLE.sub("", " ".join(text.split()))).strip()


def tidy_lines(text: str) -> str:
    return "\n".join(filter(None, map(one_line, text.splitlines())))


def tidy_credits(
    title: str = "", composer: str = "", lyricist: str = "", rights: str = "", stanzas: Iterable[str] = ()
) -> dict[str, Any]:
    """These fields of a score."""
    credits = {"composer": composer, "lyricist": lyricist, "rights": rights}
    credits = {name: tidy_lines(text)[: limits.MAX_CREDIT].strip() for name, text in credits.items() if text}
    stanzas = tuple(filter(None, map(tidy_lines, stanzas)))
    limits.check_stanzas(sum(map(len, stanzas)))
    return {"title": one_line(title)[: limits.MAX_TITLE].strip(), "stanzas": stanzas, **credits}


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'s' * (count != 1)}"


def left_out(count: int, thing: str) -> str:
    return f"{counted(count, thing)} {'were' if count > 1 else 'was'} left out."
