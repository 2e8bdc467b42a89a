"""What the page's controls ask for."""

from dataclasses import dataclass, field, replace
from typing import Self, get_args

from fugue.compose.canvas import Progress
from fugue.compose.choir.options import Pin, RefusedPinError
from fugue.compose.choir.tune import given_line
from fugue.compose.choir.underlay import set_words
from fugue.compose.harmonise import Kept, Task, harmonise, harmonising_task
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.project import Choices, Project, Work
from fugue.project.value import Version
from fugue.score import Score
from fugue.ui import controls, messages, state

BEST, *ALTERNATIVES, ALONE = VERSIONS = get_args(Version)


@dataclass(frozen=True)
class Request:
    """All that decides a harmonisation's notes."""

    source: Score = field(hash=False)
    choices: Choices
    settings: Settings

    @classmethod
    def of_page(cls) -> Self:
        choices, settings = state.choices(), controls.bach_settings()
        if choices.version in ALTERNATIVES:
            settings = replace(settings, seed=len(ALTERNATIVES) * settings.seed + ALTERNATIVES.index(choices.version))
        return cls(state.project().source, choices, settings)

    @property
    def melody(self) -> Score:
        """With the typed words. If a changed tune has no room for them, a remark says so."""
        melody = self.source if self.choices.follows_chords else replace(self.source, chords=(), figures=())
        try:
            return set_words(melody, self.choices.words, self.choices.given) if self.choices.words else melody
        except FugueError as error:
            return replace(melody, remarks=(*melody.remarks, messages.sentence(error)))

    @property
    def given(self) -> Score:
        melody = self.melody
        return replace(melody, voices=(given_line(melody, self.choices.given),), key=self.choices.key or melody.key)

    @property
    def quick(self) -> Self:
        """A plain hymn is quick as it is."""
        if self.choices.version == ALONE or self.choices.style == "plain":
            return self
        version = ALTERNATIVES[0] if self.choices.version == BEST else self.choices.version
        return replace(self, choices=replace(self.choices, version=version), settings=replace(self.settings, polish=0))

    @property
    def task(self) -> Task:
        return harmonising_task(self.melody, self.choices.given, self.choices.key, (), self.choices.last_verse)

    def write(self, progress: Progress | None = None, kept: Kept | None = None, vital: Pin | None = None) -> Score:
        """A pin that no longer fits is named in a remark and passed over, unless it is the `vital` one."""
        choices, melody = self.choices, self.melody
        if choices.version == ALONE:
            return self.given
        asked = {name: getattr(choices, name) for name in ("key", "style", "descant", "last_verse")}
        asked |= {"voice": choices.given, "best": choices.version == BEST, "kept": kept, "progress": progress}
        pins = list(choices.pins)
        while True:
            try:
                return harmonise(melody, self.settings, pins=pins, **asked)
            except RefusedPinError as error:
                if error.pin == vital:
                    raise
                pins.remove(error.pin)
                melody = replace(melody, remarks=(*melody.remarks, messages.sentence(error)))

    def into(self, project: Project, score: Score) -> Project:
        given = tuple(voice for voice, line in enumerate(score.voices) if not any(note.new for note in line))
        return replace(project, work=Work(score, locked_voices=given * (len(score.voices) > 1)))
