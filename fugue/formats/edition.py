"""The printable edition: a web page that any browser prints, or a PDF file."""

from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from fugue.errors import FugueError
from fugue.formats.engraving import PAPERS, engrave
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


def write_html(score: Score, bars: tuple[int, int] | None = None, layout: str = "open", paper: str = "A4") -> bytes:
    pages = engrave(score, bars=bars, layout=layout, paper=paper)
    width, height = PAPERS[paper]
    return PAGE.format(title=escape(score.title), width=width, height=height, pages="\n".join(pages)).encode()


def write_pdf(score: Score, bars: tuple[int, int] | None = None, layout: str = "open", paper: str = "A4") -> bytes:
    try:
        import typst
    except ImportError as error:
        raise FugueError("PDF files need `pip install typst`; or write .html and print it from a browser") from error
    pages = engrave(score, bars=bars, layout=layout, paper=paper)
    lines = ["#set page(width: {}mm, height: {}mm, margin: 0mm)".format(*PAPERS[paper])]
    with TemporaryDirectory() as folder:
        for number, page in enumerate(pages):
            Path(folder, f"{number}.svg").write_text(page.replace("Times, serif", "Libertinus Serif"), "utf-8")
            lines.append(f'#page(image("{number}.svg", width: 100%, height: 100%))')
        Path(folder, "edition.typ").write_text("\n".join(lines))
        return typst.compile(Path(folder, "edition.typ"), ignore_system_fonts=True)
