"""The text around engraved music, as SVG: title, credits, page numbers and the verses printed below.

Lengths are Verovio's, in which a staff is 720 high, and count from the corner of a page's margins.
"""

from collections.abc import Iterator, Sequence
from html import escape
from textwrap import shorten, wrap
from typing import NamedTuple

from fugue.formats.text import one_line
from fugue.score import Score

TITLE, WORDS, SMALL = 620, 405, 300  # Font sizes.
LEADING = 1.25
LETTER = 0.46  # A letter's usual width, as a share of the font size.
MOST_CREDIT_LINES = 8


class Block(NamedTuple):
    svg: str
    height: int


def heading(score: Score, width: int) -> Block:
    """The title, and under it the lyricist on the left and the composer on the right."""
    title = _wrapped(shorten(one_line(score.title), 140, placeholder="…"), width, TITLE)
    sides = [(score.lyricist, 0, "start"), (score.composer, width, "end")]
    room = width * (0.48 if score.lyricist and score.composer else 0.8)
    top, credits = (
        _height(title, TITLE) + SMALL // 2,
        [_wrapped(text, room, SMALL)[:MOST_CREDIT_LINES] for text, *_ in sides],
    )
    svg = _text(title, width // 2, 0, TITLE, "middle")
    svg += "".join(_text(lines, x, top, SMALL, anchor) for lines, (_, x, anchor) in zip(credits, sides, strict=True))
    return Block(svg, top + max(_height(lines, SMALL) for lines in credits))


def rights(score: Score, width: int, height: int) -> str:
    """In the bottom margin."""
    return _text(_wrapped(score.rights.replace("\n", " "), width, SMALL)[:2], width // 2, height + 100, SMALL, "middle")


def page_number(number: int, width: int) -> str:
    return _text([f"– {number} –"], width // 2, -2 * WORDS, WORDS, "middle")


def stanza_rows(score: Score, width: int, most_lines: int = 40) -> Iterator[Block]:
    """The verses below the music, two abreast if they are narrow. Each row starts at 0."""
    longest = max((len(line) for stanza in score.stanzas for line in stanza.splitlines()), default=0)
    wide = min(longest * LETTER * WORDS, width)
    columns = 2 if len(score.stanzas) > 1 and wide <= width / 2 else 1
    wrapped = (_wrapped(stanza, width, WORDS) for stanza in score.stanzas)
    stanzas = [lines[at : at + most_lines] for lines in wrapped for at in range(0, len(lines), most_lines)]
    lefts = [round((column + 0.5) * width / columns - wide / 2) for column in range(columns)]
    for at in range(0, len(stanzas), columns):
        row = stanzas[at : at + columns]
        svg = "".join(_text(lines, left, WORDS, WORDS, "start") for lines, left in zip(row, lefts, strict=False))
        yield Block(svg, WORDS + max(_height(lines, WORDS) for lines in row))


def _wrapped(text: str, width: float, size: int) -> list[str]:
    return [part for line in text.splitlines() for part in wrap(one_line(line), int(width / (LETTER * size)))]


def _height(lines: Sequence[str], size: int) -> int:
    return round(len(lines) * size * LEADING)


def _text(lines: Sequence[str], x: int, top: int, size: int, anchor: str) -> str:
    return "".join(
        f'<text x="{x}" y="{top + round((index * LEADING + 1) * size)}" font-size="{size}px" text-anchor="{anchor}">'
        f"{escape(line)}</text>"
        for index, line in enumerate(lines)
    )
