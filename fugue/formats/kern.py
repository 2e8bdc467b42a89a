"""Humdrum **kern."""

import re
from fractions import Fraction
from functools import lru_cache

from fugue.formats.notation import Measure, Notation, Written
from fugue.score import Metre, Note, Score

SEMITONES = dict(zip("cdefgab", (0, 2, 4, 5, 7, 9, 11)))


def read(data: bytes) -> Score:
    text = data.decode("utf-8-sig", "replace")
    notation, measure = Notation(), Measure()
    ends: list[Fraction] = []
    for row in text.splitlines():
        tokens = row.split("\t")
        if row.startswith("!!!OTL"):
            notation.title = row.partition(":")[2].strip()
        elif not row or row[0] == "!":
            continue
        elif row.startswith("**"):
            ends = [Fraction(0)] * len(tokens)
        elif found := re.match(r"\*M(\d+)/(\d+)", row):
            measure.metre = Metre(int(found[1]), int(found[2]))
        elif row.startswith("*k["):
            notation.signature = tokens[0].count("#") - tokens[0].count("-")
        elif row[0] == "=":
            notation.measures.append(measure)
            ends = [end - measure.length for end in ends]
            measure = Measure()
        elif row[0] != "*":
            now = measure.length
            for spine, token in enumerate(tokens):
                if token != ".":
                    heads = [_head(each) for each in token.split()]
                    ends[spine] = now + heads[0][0]
                    measure.heads += [Written((-spine, 0), Note(now, *h[:3]), h[3]) for h in heads if h[1]]
            measure.length = min(end for end in ends if end > now)
    notation.measures.append(measure)
    return notation.score()


@lru_cache(4096)
def _head(token: str) -> tuple[Fraction, int, int, bool]:
    found = re.search(r"(\d+)(?:%(\d+))?(\.*)", token)
    assert found
    length = Fraction(4 * int(found[2] or 1), int(found[1])) if int(found[1]) else Fraction(4 << len(found[1]))
    length *= 2 - Fraction(1, 2 ** len(found[3]))
    name = re.search(r"([a-gA-G])\1*", token)
    if "r" in token or not name:
        return length, 0, 0, False
    octave = 4 + len(name[0]) if name[0].islower() else 5 - len(name[0])
    alter = token.count("#") - token.count("-")
    return length, 12 * octave + SEMITONES[name[1].lower()] + alter, alter, "[" in token or "_" in token
