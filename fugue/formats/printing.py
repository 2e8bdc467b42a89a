"""The printable edition: a web page that any browser prints, or a PDF file."""

from dataclasses import asdict, replace
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from fugue.errors import FugueError
from fugue.formats.edition import EACH_PART, PAPERS, Edition
from fugue.formats.engraving import FONT, engrave
from fugue.score import Score

PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<style>
@page {{ size: {width}mm {height}mm; margin: 0 }}
body {{ margin: 0 }}
body > svg {{ display: block; width: {width}mm; height: calc({height}mm - 1px); margin: auto; break-inside: avoid }}
@media screen {{ html {{ background: #ddd }} body > svg {{ margin: 8mm auto; background: white }} }}
</style>
<body>{pages}</body></html>
"""


def write_html(score: Score, bars: tuple[int, int] | None, edition: Edition) -> bytes:
    title, (width, height) = escape(edition.credited(score).title), PAPERS[edition.paper]
    return PAGE.format(title=title, width=width, height=height, pages="\n".join(_pages(score, bars, edition))).encode()


def write_pdf(score: Score, bars: tuple[int, int] | None, edition: Edition) -> bytes:
    try:
        import typst
    except ImportError as error:
        raise FugueError("PDF files need `pip install typst`; or write .html and print it from a browser") from error
    lines = ["#set page(width: {}mm, height: {}mm, margin: 0mm)".format(*PAPERS[edition.paper])]
    with TemporaryDirectory() as folder:
        for number, page in enumerate(_pages(score, bars, edition)):
            Path(folder, f"{number}.svg").write_text(page.replace(FONT, "Libertinus Serif"), "utf-8")
            lines.append(f'#page(image("{number}.svg", width: 100%, height: 100%))')
        Path(folder, "edition.typ").write_text("\n".join(lines))
        return typst.compile(Path(folder, "edition.typ"), ignore_system_fonts=True)


def _pages(score: Score, bars: tuple[int, int] | None, edition: Edition) -> list[str]:
    parts = [str(voice + 1) for voice in range(len(score.voices))] if edition.part == EACH_PART else [edition.part]
    return [page for part in parts for page in engrave(score, bars=bars, **asdict(replace(edition, part=part)))]
