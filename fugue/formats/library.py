"""The built-in pieces. scripts/extract_pieces.py writes their files."""

import json
from fractions import Fraction
from functools import cache

from fugue.score import Key, Metre, Note, Score, Tempo
from fugue.storage import ASSETS

FOLDER = ASSETS / "pieces"
DEFAULT = "contrapunctus-14"


def names() -> list[str]:
    """The default first, then the other fugues, then the chorales."""
    found = (path.stem for path in FOLDER.glob("*.json"))
    return sorted(found, key=lambda name: (name != DEFAULT, name.startswith("chorale"), name))


@cache
def title(name: str) -> str:
    return _stored(name)["title"]


@cache
def piece(name: str) -> Score:
    stored, time = _stored(name), cache(Fraction)
    voices = [
        [Note(time(start), time(length), pitch, alter, bool(fermata)) for start, length, pitch, alter, fermata in rows]
        for rows in stored["voices"]
    ]
    numerator, denominator = map(int, stored["metre"].split("/"))
    metre, tempo = Metre(numerator, denominator), Tempo(float(stored["tempo"]))
    empty = Score((), Key.parse(stored["key"]), (metre,), (tempo,), Fraction(stored["pickup"]), stored["title"])
    return empty.with_voices(voices)


def _stored(name: str) -> dict:
    return json.loads((FOLDER / f"{name}.json").read_bytes())
