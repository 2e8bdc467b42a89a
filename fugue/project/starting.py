"""How projects begin, and take another source."""

from dataclasses import replace
from fractions import Fraction

from fugue.compose.continuation import first_new_bar
from fugue.errors import FugueError
from fugue.formats import library
from fugue.formats.typed import parse_melody
from fugue.project.value import Choices, Kind, Project
from fugue.score import Score

XIV = library.DEFAULT
# Choices that would be wrong for the next.
OF_ONE_PIECE = ("from_bar", "tempo", "fugue_bars", "key", "rules", "pins", "words")
EXAMPLES = {
    "new-fugue": "4/4 G minor r:1/2 G4:1/2 D5:1/2 C5:1/4 Bb4:1/4 Eb5 F#4 G4:1/2 A4:1/4 Bb4:1/4 C5:1/2 A4:1/2 Bb4",
    "typed-tune": "G major 4/4\nG4 | G4 D5 B4 A4:1/2 G4:1/2 | A4 B4 A4^ B4 |\nC5 B4 A4 G4 | G4 F#4 G4^",
    "typed-exercise": """X:1
T:An exercise with some mistakes
M:4/4
L:1/4
K:C
V:Soprano
c c d e | e e f2 | d c B2 | G4 |]
V:Alto
G A B c | c A A2 | A E F2 | G4 |]
V:Tenor
E F D G | E ^C D2 | D G D2 | E4 |]
V:Bass
C, F, G, C, | A, A,, D,2 | F, G, G,,2 | C,4 |]
""",
}


def blank(kind: Kind) -> Project:
    """What a page shows before its user has brought anything."""
    if kind == "uploaded-tune":
        return Project(kind, source=Score(((),)))
    if kind == "uploaded-exercise":
        return blank("typed-exercise")
    if kind in EXAMPLES:
        return Project(kind, source=parse_melody(EXAMPLES[kind]), text=EXAMPLES[kind])
    return built_in(kind, chorales()[0] if kind == "chorale" else XIV)


def chorales() -> list[str]:
    return [name for name in library.names() if name.startswith("chorale")]


def built_in(kind: Kind, name: str) -> Project:
    """To be completed, the library's finished pieces break off in the middle."""
    if name not in library.names():
        raise FugueError(f"there is no built-in piece called {name!r}")
    score = library.piece(name)
    from_bar = middle_bar(score) if kind == "unfinished" and name != XIV else None
    return Project(kind, source=score, piece=name, choices=Choices(from_bar=from_bar))


def middle_bar(score: Score) -> int:
    return first_new_bar(score).number // 2


def following(project: Project, before: Project) -> Project:
    """A new project starts with the sliders as they stand, and with none of the choices made for another piece."""
    if project.page != before.page:
        return replace(project, settings=before.settings_for(project.settings.model))
    choices = replace(before.choices, **{name: getattr(project.choices, name) for name in OF_ONE_PIECE})
    return replace(project, settings=before.settings, refits=before.refits, choices=choices)


def typed(project: Project, text: str) -> Project:
    """A text that cannot be read is kept, beside the music of the last that could."""
    try:
        source = parse_melody(text)
    except FugueError:
        return replace(project, text=text)
    if source == project.source:
        return replace(project, text=text)
    is_same_tune = (source.key, _opening(source)) == (project.source.key, _opening(project.source))
    choices = replace(project.choices, key=project.choices.key if is_same_tune else None, fugue_bars=None)
    return project.afresh(source=source, text=text, choices=choices, plan="", plan_is_edited=False)


def corrected(project: Project, source: Score, semitones: int = 0) -> Project:
    """The same piece, read otherwise. Corrected subjects move with its notes."""
    delay = _entry(source) - _entry(project.source)
    subjects = tuple(
        tuple(note._replace(start=note.start + delay, pitch=note.pitch + semitones, alter=None) for note in subject)
        for subject in project.subjects
    )
    choices = replace(project.choices, key=None) if source.key != project.source.key else project.choices
    return project.afresh(source=source, piece="", subjects=subjects, choices=choices, plan="", plan_is_edited=False)


def _entry(score: Score) -> Fraction:
    return min(note.start for note in score.notes)


def _opening(score: Score) -> list[int]:
    return [note.pitch for note in score.voices[0][:4]]
