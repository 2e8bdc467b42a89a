"""Engraved pages, as SVG. Verovio aborts on malformed input, so it sees nothing but our own MusicXML."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from threading import Lock
from typing import Any, NamedTuple

from fugue.errors import FugueError
from fugue.formats import lettering
from fugue.formats.musicxml.writer import Address, Writer
from fugue.formats.staves import with_words_apart
from fugue.score import Score

PAPERS = {"A4": (210.0, 297.0), "Letter": (215.9, 279.4)}  # In millimetres.
UNITS_PER_PIXEL = 2.6
UNITS_PER_MILLIMETRE = 12  # For a staff 6 mm high.
FINE = 10  # Lengths inside a page are so many to a unit.
TALLEST = 60_000  # The most that Verovio puts on a page.
BARS_AT_ONCE = 256  # Verovio's time grows with the square of what it is given.
HEAD_LINE = 357  # The height that it keeps free for each line of a heading.
# It sets accidentals among letters in a font of its own, which no browser has.
SIGNS = {"\uea64": "♭", "\uea65": "♮", "\uea66": "♯", "\uea67": "♯♯", "\ue264": "♭♭", "\ue263": "♯♯"}
_STYLE = {"svgViewBox": True, "footer": "none", "svgFormatRaw": True, "svgRemoveXlink": True, "smuflTextFont": "none"}
_STYLE_OF_WORDS = {"lyricWordSpace": 2.0, "lyricTopMinMargin": 3.0}
_lock = Lock()


class Sheet(NamedTuple):
    """A page's size and margins, in units."""

    width: int
    height: int
    sides: int
    ends: int

    @property
    def inside(self) -> tuple[int, int]:
        return FINE * (self.width - 2 * self.sides), FINE * (self.height - 2 * self.ends)


def engrave(
    score: Score,
    *,
    bars: tuple[int, int] | None = None,
    layout: str = "open",
    width: int = 1000,
    paper: str | None = None,
    colours: Mapping[Address, str] | None = None,
    labels: Mapping[Address, str] | None = None,
) -> list[str]:
    """Pages for a screen `width` pixels wide, or titled pages for `paper`. Further verses follow the last bar.

    A note is `<g class="note" id="n<voice>-<index>-<piece>">`, and a bar `<g class="measure" id="bar<number>">`.
    `colours` and `labels` go on notes by (voice, index). By default new notes are coloured, and on paper labelled.
    """
    sheet = _paper(paper) if paper else Sheet(round(width * UNITS_PER_PIXEL), TALLEST, 50, 20)
    labels = labels if paper else labels or {}
    writer = Writer(with_words_apart(score, layout), bars, layout, colours, labels, with_tempo=False)
    rows = list(lettering.stanza_rows(score, sheet.inside[0])) if writer.bars[-1].end >= score.end else []
    if not paper:
        pages = list(_music(writer, sheet, None))
        return pages + [_blank(sheet._replace(height=row.height // FINE + 2 * sheet.ends), row.svg) for row in rows]
    heading = lettering.heading(score, sheet.inside[0])
    first, *rest = _with_stanzas(list(_music(writer, sheet, heading.height)), rows, sheet)
    first = re.sub(r'<g id="\w+" class="pgHead.*?</g>', "", first)
    numbered = (_with(page, lettering.page_number(number, sheet.inside[0])) for number, page in enumerate(rest, 2))
    return [_with(first, heading.svg + lettering.rights(score, *sheet.inside)), *numbered]


def _music(writer: Writer, sheet: Sheet, heading: int | None) -> Iterator[str]:
    """A run of bars at a time. On paper, which has a `heading` so high, the next run starts where a page does."""
    first, count = 0, BARS_AT_ONCE
    while first < len(writer.bars):
        stop = min(first + count, len(writer.bars))
        room = '<credit page="1"><credit-words default-y="999">Xg</credit-words></credit>' * -(
            -(heading or 0) // HEAD_LINE
        )
        with _lock:
            toolkit = _loaded(writer.document([room] * (not first), range(first, stop)), sheet, heading is not None)
            pages = toolkit.getPageCount()
            if heading is not None and stop < len(writer.bars):
                on_last = (i for i in range(stop - 1, first - 1, -1) if _page_of(toolkit, writer, i) < pages)
                stop, pages = next(on_last, first - 1) + 1, pages - 1
            rendered = [toolkit.renderToSVG(page + 1) for page in range(pages)]
        yield from map(_with_plain_accidentals, rendered)
        first, count = stop, BARS_AT_ONCE if pages else 2 * count


def _page_of(toolkit: Any, writer: Writer, index: int) -> int:
    return toolkit.getPageWithElement(f"bar{writer.bars[index].number}")


def _loaded(music: str, sheet: Sheet, on_paper: bool) -> Any:
    size = {"pageWidth": sheet.width, "pageHeight": sheet.height, "adjustPageHeight": not on_paper}
    margins = {f"pageMargin{side}": sheet.sides for side in ("Left", "Right")}
    margins |= {f"pageMargin{end}": sheet.ends for end in ("Top", "Bottom")}
    look = {"header": "encoded" if on_paper else "none", "justifyVertically": on_paper}
    toolkit = _toolkit()
    toolkit.setOptions(_STYLE | _STYLE_OF_WORDS | size | margins | look)
    if not toolkit.loadData(music):
        raise FugueError("the music could not be engraved")
    return toolkit


def _with_plain_accidentals(page: str) -> str:
    def plain(found: re.Match[str]) -> str:
        return f'<tspan font-size="{lettering.WORDS}px">{"".join(SIGNS.get(sign, sign) for sign in found[1])}</tspan>'

    return re.sub(r'<tspan font-family="Leipzig"[^>]*>([^<]*)</tspan>', plain, page)


def _with_stanzas(pages: list[str], rows: list[lettering.Block], sheet: Sheet) -> list[str]:
    """Under the last system while there is room, and then on pages of their own."""
    music = pages[-1].partition('class="page-margin"')[2] if rows else ""
    top = max(map(int, re.findall(r'(?: y="| L\d+ )(\d+)', music)), default=0) + 2 * lettering.WORDS
    for row in rows:
        if top + row.height > sheet.inside[1]:
            pages, top = [*pages, _blank(sheet, "")], 0
        pages[-1] = _with(pages[-1], f'<g transform="translate(0, {top})">{row.svg}</g>')
        top += row.height
    return pages


def _with(page: str, svg: str) -> str:
    before, closing, after = page.rpartition("</g></svg>")
    return before + svg + closing + after


def _blank(sheet: Sheet, svg: str) -> str:
    return (
        f'<svg viewBox="0 0 {sheet.width} {sheet.height}" xmlns="http://www.w3.org/2000/svg">'
        f'<svg font-family="Times, serif" viewBox="0 0 {FINE * sheet.width} {FINE * sheet.height}">'
        f'<g transform="translate({FINE * sheet.sides}, {FINE * sheet.ends})">{svg}</g></svg></svg>'
    )


def _paper(paper: str) -> Sheet:
    if paper not in PAPERS:
        raise FugueError(f"there is no paper called {paper!r}; use {' or '.join(PAPERS)}")
    return Sheet(*(round(length * UNITS_PER_MILLIMETRE) for length in (*PAPERS[paper], 15, 14)))


@cache
def _toolkit() -> Any:
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)  # The default resource path is set only in the thread that imported Verovio.
    toolkit.setResourcePath(str(files(verovio) / "data"))
    toolkit.setInputFrom("musicxml")
    return toolkit
