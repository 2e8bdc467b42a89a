"""Engraved pages, as SVG. Verovio aborts on malformed input, so it sees nothing but our own MusicXML."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib.resources import files
from textwrap import shorten
from threading import Lock
from typing import Any

from fugue.errors import FugueError
from fugue.formats.musicxml.writer import Address, Writer
from fugue.score import Score

PAPERS = {"A4": (210.0, 297.0), "Letter": (215.9, 279.4)}  # In millimetres.
UNITS_PER_PIXEL = 2.6
UNITS_PER_MILLIMETRE = 12  # For a staff 6 mm high.
TALLEST = 60_000  # The most that Verovio puts on a page.
_STYLE = {"svgViewBox": True, "footer": "none", "svgFormatRaw": True, "svgRemoveXlink": True, "smuflTextFont": "none"}
_lock = Lock()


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
    """Pages for a screen `width` pixels wide, or titled pages for `paper`.

    A note is `<g class="note" id="n<voice>-<index>-<piece>">`, and a bar `<g class="measure" id="bar<number>">`.
    `colours` and `labels` go on notes by (voice, index). By default new notes are coloured, and on paper labelled.
    """
    options = _STYLE | (_on_paper(paper) if paper else _on_screen(width))
    titled = replace(score, title=shorten(score.title, 70, placeholder="…"))
    music = Writer(titled, bars, layout, colours, labels if paper else labels or {}, with_tempo=False).document()
    with _lock:
        toolkit = _toolkit()
        toolkit.setOptions(options)
        if not toolkit.loadData(music):
            raise FugueError("the music could not be engraved")
        return [toolkit.renderToSVG(page + 1) for page in range(toolkit.getPageCount())]


def _on_screen(width: int) -> dict[str, Any]:
    size = {"pageWidth": round(width * UNITS_PER_PIXEL), "pageHeight": TALLEST, "adjustPageHeight": True}
    return size | _margins(50, 20) | {"header": "none", "justifyVertically": False}


def _on_paper(paper: str) -> dict[str, Any]:
    if paper not in PAPERS:
        raise FugueError(f"there is no paper called {paper!r}; use {' or '.join(PAPERS)}")
    width, height = (round(side * UNITS_PER_MILLIMETRE) for side in PAPERS[paper])
    size = {"pageWidth": width, "pageHeight": height, "adjustPageHeight": False}
    return (
        size
        | _margins(15 * UNITS_PER_MILLIMETRE, 14 * UNITS_PER_MILLIMETRE)
        | {"header": "auto", "justifyVertically": True}
    )


def _margins(sides: int, ends: int) -> dict[str, Any]:
    return {"pageMarginLeft": sides, "pageMarginRight": sides, "pageMarginTop": ends, "pageMarginBottom": ends}


@cache
def _toolkit() -> Any:
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)  # The default resource path is set only in the thread that imported Verovio.
    toolkit.setResourcePath(str(files(verovio) / "data"))
    toolkit.setInputFrom("musicxml")
    return toolkit
