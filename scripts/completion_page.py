"""Draw the last page of `fugue complete --seed SEED`, with its subjects in colour. Needs rsvg-convert.

python scripts/completion_page.py [SEED] [OUT.png]
"""

import subprocess
import sys
from pathlib import Path

from fugue import formats
from fugue.compose.fugue.planning import plan_completion
from fugue.compose.fugue.writing import write
from fugue.compose.settings import Settings
from fugue.formats.engraving import engrave
from fugue.ui.pages.finish import form

BARS = 24


def main(seed: str = "0", out: str = "docs/images/completion.png") -> None:
    piece = formats.load("contrapunctus-14")
    plan = plan_completion(piece, int(seed))
    score = write(plan, piece, Settings(seed=int(seed)))
    entries = [(name, list(notes), colour) for name, notes, colour in form.groups(score, form.planned(plan))]
    colours = {note: colour for _, notes, colour in entries for note in notes}
    labels = {notes[0]: name for name, notes, _ in entries}
    last = score.bars[-1].number
    [page] = engrave(score, bars=(last - BARS + 1, last), width=1100, colours=colours, labels=labels)
    Path(out).parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["rsvg-convert", "-b", "white", "-w", "1500", "-o", out], input=page.encode(), check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
