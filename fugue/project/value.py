"""A project: one piece of work, with the notes on the screen. It is never changed in place."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from textwrap import shorten
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta

from fugue.compose.choir.options import Pin, Style
from fugue.compose.settings import Settings
from fugue.formats import library
from fugue.formats.edition import Edition
from fugue.project.work import Work
from fugue.score import Key, Note, Score

Kind = Literal[
    "piece",
    "xiv",
    "unfinished",
    "new-fugue",
    "chorale",
    "typed-tune",
    "uploaded-tune",
    "typed-exercise",
    "uploaded-exercise",
]
# By the page that shows them. It opens with the first, and the last takes any score.
KINDS: dict[str, tuple[Kind, ...]] = {
    "compose": ("piece",),
    "finish": ("xiv", "new-fugue", "unfinished"),
    "harmonise": ("chorale", "typed-tune", "uploaded-tune"),
    "check": ("typed-exercise", "uploaded-exercise"),
}
Stage = Literal["quick", "stopped", "finished", "edited"]
Version = Literal["Best guess", "Setting 1", "Setting 2", "Setting 3", "Setting 4", "Melody alone"]
Refit = tuple[tuple[str, float], ...]  # The hyperparameters that differ from a model's defaults.


@dataclass(frozen=True)
class SearchChoices:
    model: Literal["ridge", "mlp", "esn"] = "ridge"
    method: Literal["quick", "full", "in-turn"] = "quick"
    split: Literal["chronological", "shuffled"] = "chronological"
    seed: Annotated[int, Meta(ge=0, le=9999)] = 0


@dataclass(frozen=True)
class Choices:
    """The controls beside the sliders. None leaves a choice to the piece, whose ranges a page applies as it reads."""

    from_bar: int | None = None
    # Compose, Compare and the Lab.
    bars: int = 30
    cadence: bool = False
    tempo: int | None = None
    models: tuple[str, ...] | None = None
    raw: bool = False
    search: SearchChoices = SearchChoices()
    # Finish.
    fugue_bars: int | None = None
    voices: Literal[2, 3, 4] = 4
    major_third: bool = True
    ritardando: bool = True
    pedal_point: bool | None = None
    organ_pedals: bool = False
    countersubject: str = ""  # As typed, like the next.
    second_subject: str = ""
    # Harmonise.
    given: Literal[0, 1, 2, 3] = 0
    key: Key | None = None
    version: Version = "Best guess"
    style: Style = "chorale"
    pins: tuple[Pin, ...] = ()
    words: str = ""  # Verses that take the place of the source's own.
    follows_chords: bool = True
    last_verse: bool = False
    descant: bool = False
    # Check, and marked faults on any page.
    rules: Literal["strict", "chorale", "free"] | None = None


class Take(NamedTuple):
    """Music that was put by, with all that made it. It has no takes of its own."""

    name: str
    project: Project


@dataclass(frozen=True)
class Project:
    kind: Kind = "piece"
    name: str = ""  # The user's own for it.
    source: Score = field(default_factory=lambda: library.piece(library.DEFAULT))  # As corrected.
    piece: str = ""  # The source's name in the library, while it is as the library has it.
    text: str = ""  # As typed. The source is from the latest text that could be read.
    settings: Settings = Settings()
    refits: Mapping[str, Refit] = field(default_factory=dict)  # Of models other than the chosen one.
    choices: Choices = Choices()
    subjects: tuple[tuple[Note, ...], ...] = ()  # A fugue's, as the user corrected them.
    plan: str = ""  # The one that `work` follows, as the JSON that a plan itself writes and checks.
    plan_is_edited: bool = False
    work: Work | None = None  # The notes on the screen; None while they are yet to be written.
    stage: Stage = "finished"
    takes: tuple[Take, ...] = ()
    edition: Edition = Edition()  # How it is printed.

    @property
    def page(self) -> str:
        return next(page for page, kinds in KINDS.items() if self.kind in kinds)

    @property
    def score(self) -> Score:
        """The notes on the screen, or else the source."""
        return self.work.score if self.work else self.source

    @property
    def title(self) -> str:
        return self.name or self.source.title or shorten(self.text, 50, placeholder="…") or "Untitled"

    @property
    def is_edited(self) -> bool:
        return self.work is not None and self.stage == "edited"

    def with_work(self, page: str, work: Work) -> Project:
        """Hold this music as the user's own, on this page. Sliders no longer replace it."""
        host = self if page == self.page else Project(KINDS[page][-1], source=work.score, settings=self.settings)
        return replace(host, work=work, stage="edited")

    def choosing(self, **choices: Any) -> Project:
        return self.adjusted(choices=replace(self.choices, **choices))

    def adjusted(self, **changes: Any) -> Project:
        """Notes that no longer follow from the controls are to be written again, unless they are edited."""
        new = replace(self, **changes)
        return new if self.is_edited or new._recipe() == self._recipe() else new._unwritten()

    def afresh(self, **changes: Any) -> Project:
        """Ask for new notes. Edited music, and an edited plan that is given up, go to the kept takes."""
        loses_plan = self.plan_is_edited and changes.get("plan_is_edited") is False
        kept = self.keep() if self.is_edited or loses_plan else self
        return replace(kept._unwritten(), **changes)

    def settings_for(self, model: str) -> Settings:
        """The sliders as they stand, for any model, with its refit."""
        if model == self.settings.model:
            return self.settings
        return replace(self.settings, model=model, hyperparameters=self.refits.get(model, ()))

    def with_model(self, model: str) -> Project:
        refits = {**self.refits, self.settings.model: self.settings.hyperparameters}
        others = {name: refit for name, refit in refits.items() if refit and name != model}
        return self.adjusted(settings=self.settings_for(model), refits=others)

    def with_refit(self, model: str, refit: Refit) -> Project:
        if model == self.settings.model:
            return self.adjusted(settings=replace(self.settings, hyperparameters=refit))
        return replace(self, refits={name: each for name, each in {**self.refits, model: refit}.items() if each})

    def keep(self, name: str = "") -> Project:
        """Add a take, unless that very music is kept already and no new name is asked for."""
        if not name and any(self.shows(take) for take in self.takes):
            return self
        return replace(self, takes=(*self.takes, Take(name or self._free_name(), replace(self, name="", takes=()))))

    def shows(self, take: Take) -> bool:
        return (take.project.work, take.project.plan) == (self.work, self.plan)

    def drop(self, take: Take) -> Project:
        return replace(self, takes=tuple(other for other in self.takes if other is not take))

    def resume(self, take: Take) -> Project:
        """Go back to a kept take, with its source, sliders and plan. What was edited since is kept in turn."""
        kept = self.afresh(plan_is_edited=False)
        return replace(take.project, name=self.name, takes=kept.takes, edition=self.edition)

    def _recipe(self) -> tuple[Settings, Choices]:
        """The controls that decide the notes."""
        idle: dict[str, Any] = {"tempo": None, "models": None, "raw": False, "search": SearchChoices(), "rules": None}
        return self.settings, replace(self.choices, **idle)

    def _unwritten(self) -> Project:
        return replace(self, work=None, stage="finished", plan=self.plan if self.plan_is_edited else "")

    def _free_name(self) -> str:
        used, count = {take.name for take in self.takes}, len(self.takes)
        return next(name for n in range(count + 1, 2 * count + 2) if (name := f"Take {n}") not in used)
