"""How a score is to look on the page."""

from dataclasses import dataclass, replace

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.text import one_line
from fugue.score import Score

LAYOUTS = {"open": "Open score", "clefs": "Open score with C clefs", "keyboard": "Two staves", "organ": "Organ"}
PAPERS = {"A4": (210.0, 297.0), "Letter": (215.9, 279.4)}  # In millimetres.
HARMONY = {
    "numerals": "Numerals",
    "figures": "Figures",
    "symbols": "Chord symbols",
    "cadences": "Cadences",
    "non-chord": "Non-chord notes",
}
EACH_PART, NO_TEMPO = "each", "none"


@dataclass(frozen=True)
class Edition:
    layout: str = "open"
    paper: str = "A4"
    plain: bool = False  # Black notes, and one mark where the given music stops.
    title: str = ""  # This and the next replace the score's own.
    composer: str = ""
    tempo_mark: str = ""  # Words before the metronome mark, or NO_TEMPO.
    entries: bool = False  # Label the subjects.
    show: tuple[str, ...] = ()  # Of HARMONY.
    part: str = ""  # One voice, by its name or its number from 1; or EACH_PART.

    def __post_init__(self) -> None:
        if isinstance(self.show, str):
            object.__setattr__(self, "show", tuple(self.show.replace(",", " ").split()))
        _check("layout", self.layout, LAYOUTS)
        _check("paper", self.paper, PAPERS)
        for kind in self.show:
            _check("kind of harmony", kind, HARMONY)
        if max(map(len, (self.title, self.composer, self.tempo_mark, self.part))) > limits.MAX_TITLE:
            raise FugueError(f"a title, composer or tempo mark has at most {limits.MAX_TITLE} letters")

    def credited(self, score: Score) -> Score:
        return replace(score, title=one_line(self.title) or score.title, composer=self.composer or score.composer)

    def voice(self, score: Score) -> int | None:
        """The one that `part` names."""
        if not self.part:
            return None
        if self.part == EACH_PART:
            raise FugueError("each part in turn is for .html and .pdf; for other files, name one voice")
        for voice, name in enumerate(score.voice_names):
            if str(self.part).lower() in (str(voice + 1), name.lower(), name.lower().removesuffix(" voice")):
                return voice
        raise FugueError(f"there is no voice called {self.part!r}; use a number, or {', '.join(score.voice_names)}")


def _check(what: str, name: str, known: dict) -> None:
    if name not in known:
        raise FugueError(f"there is no {what} called {name!r}; use one of {', '.join(known)}")
