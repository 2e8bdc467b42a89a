"""The text around engraved music, as SVG: title, credits, tempo, numerals, page numbers and the verses below.

Lengths are Verovio's, in which a staff is 720 high, and count from the corner of a page's margins.
"""

import re
from collections.abc import Iterator, Sequence
from html import escape, unescape
from textwrap import shorten, wrap
from typing import NamedTuple

from fugue.formats.markings import TempoMark
from fugue.formats.text import one_line
from fugue.score import Score

TITLE, WORDS, SMALL = 620, 405, 300  # Font sizes.
LEADING = 1.25
LETTER = 0.46  # A letter's usual width, as a share of the font size.
MOST_CREDIT_LINES = 8
SIGNS = str.maketrans("b#", "♭♯")
_STROKE = 'fill="none" stroke="black" stroke-width="22"'


class Block(NamedTuple):
    svg: str
    height: int


def heading(score: Score, tempo: TempoMark | None, width: int) -> Block:
    """The title, and under it the lyricist on the left and the composer on the right; then the tempo."""
    title = _wrapped(shorten(one_line(score.title), 140, placeholder="…"), width, TITLE)
    sides = [(score.lyricist, 0, "start"), (score.composer, width, "end")]
    room = width * (0.48 if score.lyricist and score.composer else 0.8)
    top, credits = (
        _height(title, TITLE) + SMALL // 2,
        [_wrapped(text, room, SMALL)[:MOST_CREDIT_LINES] for text, *_ in sides],
    )
    svg = _text(title, width // 2, 0, TITLE, "middle")
    svg += "".join(_text(lines, x, top, SMALL, anchor) for lines, (_, x, anchor) in zip(credits, sides, strict=True))
    top += max(_height(lines, SMALL) for lines in credits)
    return Block(svg + _tempo(tempo, top + 2 * WORDS), top + 2 * WORDS) if tempo else Block(svg, top)


def numeral(romantext: str) -> str:
    """With its key in bold, and its figures small and one above the other."""
    key, _, chord = unescape(romantext).rpartition(" ")
    key = key[:1] + key[1:].translate(SIGNS)
    pieces = re.fullmatch(r"([b#]*)(.*?)([oø+]?(?:maj|d)?)(\d*)(?:/(\d))?(/.*)?", chord)
    sign, roman, quality, upper, lower, goal = (escape(each or "") for each in pieces.groups()) if pieces else [""] * 6
    small, rise, fall = round(0.62 * WORDS), round(0.36 * WORDS), round(0.5 * WORDS)
    svg = key and f'<tspan font-weight="bold">{escape(key)}</tspan>'
    svg += f'<tspan dx="{WORDS // 4 * bool(key)}">{sign.translate(SIGNS)}{roman}</tspan>'
    if raised := quality.replace("maj", "M") + upper:
        svg += f'<tspan font-size="{small}px" dy="{-rise}">{raised}</tspan>'
    if lower:
        svg += f'<tspan font-size="{small}px" dx="{-small // 2}" dy="{fall}">{lower}</tspan>'
    if goal:
        svg += f'<tspan dy="{rise * bool(raised) - fall * bool(lower)}">{goal}</tspan>'
    return f'<tspan font-size="{WORDS}px">{svg}</tspan>'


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


def _tempo(mark: TempoMark, y: int) -> str:
    """The note is drawn, since few fonts have a minim. It ends the words, whose width only the browser knows."""
    words = shorten(one_line(mark.words), 60, placeholder="…")
    x = round((len(words) + 1) * 0.52 * WORDS) * bool(words)
    fill = "none" if mark.unit == 2 else "black"
    note = f'<ellipse rx="78" ry="52" transform="rotate(-22)" fill="{fill}" stroke="black" stroke-width="24"/>'
    note += f'<path d="M76 -20v-350{"q20 90 90 130q40 50 10 120" * (mark.unit < 1)}" {_STROKE}/>'
    note += '<circle cx="165" r="28"/>' * mark.is_dotted
    return (
        f'<g class="tempo" font-size="{WORDS}px" transform="translate({x}, {y})">'
        f'<text x="-100" font-weight="bold" text-anchor="end">{escape(words)}</text>'
        f'<g transform="translate(190, -60)">{note}</g><text x="460">= {mark.per_minute}</text></g>'
    )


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
