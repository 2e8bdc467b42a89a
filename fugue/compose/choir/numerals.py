"""Roman numerals, read by looking them up among the names that the analysis gives."""

import re
from functools import cache

from fugue.theory.chords import TONES
from fugue.theory.numerals import SIGNS, Chord

# As a textbook may write what the analysis calls the dominant of another degree.
OTHER_NAMES = {False: {"II": "V/V", "III": "V/vi", "VI": "V/ii", "VII": "V/iii", "I": "V/IV"}, True: {"II": "V/V"}}


def parse_numeral(text: str, minor: bool) -> Chord | None:
    """Such as V6/5, V65, ii°6, V7/V or Ib."""
    text = re.sub(r"^([#b]?[IViv]+)([bc])$", lambda found: found[1] + {"b": "6", "c": "64"}[found[2]], text.strip())
    text = _bare(text.replace("°", "o").replace("/o", "ø").replace("♭", "b").replace("♯", "#")).replace("42", "2")
    degree, rest = re.split(r"(?<=[IViv])(?![IViv])|$", text, maxsplit=1)
    dominant, slash, goal = OTHER_NAMES[minor].get(degree, "").partition("/")
    names = _by_name(minor)
    return names.get(text) or names.get(f"{dominant}{rest}{slash}{goal}") or names.get(f"{degree}o{rest}")


def _bare(numeral: str) -> str:
    return re.sub(r"(?<=\d)/(?=\d)|\s", "", numeral)


@cache
def _by_name(minor: bool) -> dict[str, Chord]:
    shapes = [(quality, inversion) for quality in SIGNS for inversion in range(len(TONES[quality]))]
    chords = (Chord(root, quality, minor, inversion) for root in range(12) for quality, inversion in shapes[::-1])
    return {_bare(chord.numeral): chord for chord in chords}
