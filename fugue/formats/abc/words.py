"""Lines of words (w:), and verses printed below the music (W:)."""

import re
from collections.abc import Iterable, Sequence

from fugue.formats import limits
from fugue.formats.abc.fields import plain_text
from fugue.formats.text import one_line
from fugue.score import Syllable

PIECE = re.compile(r"(?P<text>(?:\\.|[^\s\-_*|\\])+)(?P<hyphen>-?)|[-_*|]")
SPACE = re.compile(r"(?<!\\)~")


def align(line: str, verse: int, bars: Sequence[int]) -> tuple[dict[int, Syllable], int]:
    """The syllables by the index of their note, and how many notes the line takes. `bars` has each note's bar."""
    found: dict[int, Syllable] = {}
    index, last = 0, None
    for piece in PIECE.finditer(line):
        if piece[0] == "|":
            while 0 < index < len(bars) and bars[index] == bars[index - 1]:
                index += 1
            continue
        if piece["text"] and (text := one_line(plain_text(SPACE.sub(" ", piece["text"])))):
            limits.check_words(verse, text)
            found[last := index] = Syllable(text, verse, bool(piece["hyphen"]))
        elif last is not None and piece[0] == "-":
            found[last] = found[last]._replace(hyphen=True, held=False)
        elif last is not None and piece[0] == "_" and not found[last].hyphen:
            found[last] = found[last]._replace(held=True)
        index += 1
    return found, index


def stanzas(lines: Iterable[str]) -> list[str]:
    """A stanza ends at an empty line, or where a numbered one begins."""
    text = "\n".join(one_line(plain_text(line)) for line in lines)
    return [stanza.strip() for stanza in re.split(r"\n\n|\n(?=\d{1,2}\.)", text) if stanza.strip()]
