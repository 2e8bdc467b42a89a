"""Engraved pages, as SVG. Verovio aborts on malformed input, so it sees nothing but our own MusicXML."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from itertools import accumulate, chain
from math import ceil
from threading import Lock
from typing import Any, NamedTuple

from fugue.collecting import without_collection
from fugue.errors import FugueError
from fugue.formats import lettering
from fugue.formats.edition import PAPERS, Edition
from fugue.formats.markings import Address, tempo_mark
from fugue.formats.musicxml.writer import Writer
from fugue.score import Score

UNITS_PER_PIXEL = 2.6
UNITS_PER_MILLIMETRE = 12  # For a staff 6 mm high.
FINE = 10  # Lengths inside a page are so many to a unit.
TALLEST = 60_000  # The most that Verovio puts on a page.
BARS_AT_ONCE, BARS_ON_PAPER = 256, 96  # Verovio's time grows with the square of what it is given.
SHORT, STUB = 2, 0.7  # On so few pages, a last system below this share of the width is evened out.
HEAD_LINE = 357  # The height that it keeps free for each line of a heading.
# It sets accidentals among letters in a font of its own, which no browser has.
SIGNS = {"\uea64": "♭", "\uea65": "♮", "\uea66": "♯", "\uea67": "♯♯", "\ue264": "♭♭", "\ue263": "♯♯"}
FONT = "Times, Times New Roman, Liberation Serif, serif"  # Verovio leaves room for letters as wide as these.
_STYLE = {"svgViewBox": True, "footer": "none", "svgFormatRaw": True, "svgRemoveXlink": True, "smuflTextFont": "none"}
_SPACING = {"lyricWordSpace": 2.0, "lyricTopMinMargin": 3.0, "multiRestStyle": "block"}
_HEAD_LINE = '<credit page="1"><credit-words default-y="999">Xg</credit-words></credit>'
_BAR = re.compile(r'id="bar(\d+)".*?class="staff".*?d="M(\d+) \d+ L(\d+)')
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


@without_collection()
def engrave(
    score: Score,
    *,
    bars: tuple[int, int] | None = None,
    width: int = 1000,
    paper: str | None = None,
    colours: Mapping[Address, str] | None = None,
    labels: Mapping[Address, str] | None = None,
    **look: Any,
) -> list[str]:
    """Pages for a screen `width` pixels wide, or titled pages for `paper`. Further verses follow the last bar.

    A note is `<g class="note" id="n<voice>-<index>-<piece>">`, and a bar `<g class="measure" id="bar<number>">`.
    `colours` and `labels` go on notes by (voice, index). By default new notes are coloured, and on paper labelled.
    `look` has the fields of `Edition`.
    """
    edition = Edition(paper=paper or Edition.paper, **look)
    sheet = _paper(paper) if paper else Sheet(round(width * UNITS_PER_PIXEL), TALLEST, 50, 20)
    labels = labels if paper else labels or {}
    writer = Writer(score, bars, edition, colours, labels, for_verovio=True)
    rows = list(lettering.stanza_rows(score, sheet.inside[0])) if writer.bars[-1].end >= score.end else []
    if not paper:
        pages = list(_music(writer, sheet, None))
        return pages + [_blank(sheet._replace(height=row.height // FINE + 2 * sheet.ends), row.svg) for row in rows]
    heading = lettering.heading(edition.credited(score), tempo_mark(score, writer.bars[0], edition), sheet.inside[0])
    pages = list(_music(writer, sheet, heading.height))
    if len(pages) <= SHORT and (breaks := _even_breaks(pages)):
        writer.breaks = breaks
        pages = list(_music(writer, sheet, heading.height))
    first, *rest = _with_stanzas(pages, rows, sheet)
    first = re.sub(r'<g id="\w+" class="pgHead.*?</g>', "", first)
    numbered = (_with(page, lettering.page_number(number, sheet.inside[0])) for number, page in enumerate(rest, 2))
    return [_with(first, heading.svg + lettering.rights(score, *sheet.inside)), *numbered]


def _music(writer: Writer, sheet: Sheet, heading: int | None) -> Iterator[str]:
    """A run of bars at a time. On paper, which has a `heading` so high, the next run starts where a page does."""
    first, count = 0, BARS_AT_ONCE if heading is None else BARS_ON_PAPER
    while first < len(writer.bars):
        stop = min(first + count, len(writer.bars))
        room = [_HEAD_LINE] * ceil((heading or 0) / HEAD_LINE) * (not first)
        with _lock:
            music = writer.document(room, range(first, stop))
            toolkit = _loaded(music, sheet, heading is not None, len(writer.staves))
            goes_on = heading is not None and stop < len(writer.bars)
            pages = [toolkit.renderToSVG(page + 1) for page in range(toolkit.getPageCount() - goes_on)]
            if goes_on:
                stop = _after(pages[-1], toolkit, writer) if pages else first
        yield from map(_finished, pages)
        if goes_on:  # The next run is to end a little after a page does, since what overflows is set again.
            count = _whole_pages((stop - first) / len(pages)) if pages else 2 * count
        first = stop


def _whole_pages(bars_a_page: float) -> int:
    return ceil((ceil(0.7 * BARS_ON_PAPER / bars_a_page) + 0.25) * bars_a_page)


def _even_breaks(pages: list[str]) -> set[int]:
    """If the last system is a stub, the bars with which as many systems of like length would start."""
    systems = [
        [(int(bar), int(right) - int(left)) for bar, left, right in _BAR.findall(system)]
        for system in "".join(pages).split('class="system"')[1:]
    ]
    lengths = [sum(width for _, width in system) for system in systems]
    if len(systems) < 2 or lengths[-1] > STUB * max(lengths):
        return set()
    bars, widths = zip(*chain(*systems), strict=True)
    starts, share = [0, *accumulate(widths[:-1])], sum(widths) / len(systems)
    nearest = (min(range(len(bars)), key=lambda at: abs(starts[at] - n * share)) for n in range(1, len(systems)))
    return {bars[at] for at in nearest if at}


def _after(page: str, toolkit: Any, writer: Writer) -> int:
    """The index of the bar that begins the next page. Those within a long rest are on none."""
    last = int(re.findall(r'id="bar(\d+)"', page)[-1]) - writer.bars[0].number
    later = range(last + 1, len(writer.bars))
    return next(index for index in later if toolkit.getPageWithElement(f"bar{writer.bars[index].number}"))


def _loaded(music: str, sheet: Sheet, on_paper: bool, staves: int) -> Any:
    size = {"pageWidth": sheet.width, "pageHeight": sheet.height, "adjustPageHeight": not on_paper}
    margins = {f"pageMargin{side}": sheet.sides for side in ("Left", "Right")}
    margins |= {f"pageMargin{end}": sheet.ends for end in ("Top", "Bottom")}
    look = {"header": "encoded" if on_paper else "none", "justifyVertically": on_paper}
    toolkit = _toolkit()
    options, form = _STYLE | _SPACING | size | margins | look, "musicxml"
    breaks, least = ("line", 0.0) if "<print " in music else ("auto", STUB)
    if any(mark in music for mark in ('type="numeral"', "<figured-bass>", 'font-size="8"')):
        _load(toolkit, music, form, options | {"breaks": "none"})
        music, form = _in_rows(toolkit.getMEI(), staves), "mei"
    _load(toolkit, music, form, options | {"breaks": breaks, "minLastJustification": least})
    return toolkit


def _load(toolkit: Any, music: str, form: str, options: dict[str, Any]) -> None:
    toolkit.setOptions(options)
    toolkit.setInputFrom(form)
    if not toolkit.loadData(music):
        raise FugueError("the music could not be engraved")


def _in_rows(mei: str, staves: int) -> str:
    """What MusicXML cannot tell Verovio: figures and numerals get a row each at the foot, and asides are small."""
    mei = re.sub(r'(<harm [^>]*)staff="\d+"([^>]*>\s*<fb)', rf'\1n="figures" staff="{staves}"\2', mei)
    mei = re.sub(r'(<harm [^>]*type="numeral"[^>]*)staff="\d+"', rf'\1n="numerals" staff="{staves}"', mei)
    return re.sub(r'(<rend xml:id="\w+") (fontstyle="italic">)', r'\1 fontsize="75%" \2', mei)


def _finished(page: str) -> str:
    return _with_numerals(_with_plain_accidentals(page)).replace("Times, serif", FONT)


def _with_numerals(page: str) -> str:
    plain = r'(class="harm numeral"><text[^>]*><tspan[^>]*>)<tspan[^>]*>([^<]*)</tspan>'
    return re.sub(plain, lambda found: found[1] + lettering.numeral(found[2]), page)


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
        f'<svg font-family="{FONT}" viewBox="0 0 {FINE * sheet.width} {FINE * sheet.height}">'
        f'<g transform="translate({FINE * sheet.sides}, {FINE * sheet.ends})">{svg}</g></svg></svg>'
    )


def _paper(paper: str) -> Sheet:
    return Sheet(*(round(length * UNITS_PER_MILLIMETRE) for length in (*PAPERS[paper], 15, 14)))


@cache
def _toolkit() -> Any:
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)  # The default resource path is set only in the thread that imported Verovio.
    toolkit.setResourcePath(str(files(verovio) / "data"))
    return toolkit
