"""Version 1 of the project file held the work of all pages at once. Each piece of work in it becomes a project."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, get_type_hints

import msgspec

from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.project.checks import check_work
from fugue.project.codec import from_json
from fugue.project.starting import XIV, blank, built_in, middle_bar, typed
from fugue.project.value import KINDS, Choices, Kind, Project, Refit, Take
from fugue.project.work import Work
from fugue.score import Key, Note, Score

COMPOSE = {name: name for name in ("bars", "from_bar", "tempo", "cadence", "raw")}  # Old names, and new ones.
FINISH = {name: name for name in ("fugue_bars", "major_third", "ritardando", "pedal_point", "organ_pedals")}
VOICES = ("Soprano", "Alto", "Tenor", "Bass")


class _Take(NamedTuple):
    name: str
    page: str
    work: Work


class _Project(msgspec.Struct):
    piece: Score | None = None
    settings: Settings = Settings()
    works: dict[str, Work] = {}
    takes: tuple[_Take, ...] = ()
    subjects: tuple[tuple[Note, ...], ...] = ()
    plan: str = ""
    melody: Score | None = None
    choices: dict[str, Any] = {}


class _File(msgspec.Struct):
    project: _Project


def decode(data: bytes) -> list[Project]:
    """Of each page's projects, the one that it showed comes first."""
    old = from_json(data, _File).project
    for work in (*old.works.values(), *(take.work for take in old.takes), *[Work(p) for p in [old.piece] if p]):
        check_work(work)
    found = []
    for page, projects in {"compose": _pieces, "finish": _fugues, "harmonise": _tunes, "check": _exercises}.items():
        shown, *others = (replace(project, settings=old.settings) for project in projects(old))
        untouched = replace(blank(KINDS[page][0]), settings=old.settings)
        shown = _with_music(shown, old)
        found += [shown, *others] if shown != untouched or others else []
    return found or [replace(blank("piece"), settings=old.settings)]


def _pieces(old: _Project) -> Iterator[Project]:
    choices = _choices(old, COMPOSE)
    if isinstance(models := old.choices.get("models"), str):
        choices = replace(choices, models=tuple(filter(None, models.split(","))))
    yield replace(_piece(old, "piece"), choices=choices, refits=_refits(old))


def _fugues(old: _Project) -> Iterator[Project]:
    use, choices = old.choices.get("fugue_use"), _choices(old, FINISH | {"fugue_voices": "voices"})
    planned: dict[str, Any] = {"plan": old.plan, "plan_is_edited": bool(old.plan)}
    new = replace(_typed(old, "new-fugue", "fugue_subject"), choices=choices)
    has_music = "finish" in {*old.works, *(take.page for take in old.takes)}
    is_used = has_music or old.plan or old.subjects or choices != Choices() or old.choices.get("fugue_break")
    if use == "A new fugue":
        yield replace(new, **planned)
        return
    if use or (old.piece and is_used):
        fugue = _piece(old, "unfinished")
        choices = replace(choices, from_bar=_break(old, fugue))
    else:
        fugue = blank("xiv")
    yield replace(fugue, choices=choices, subjects=old.subjects, **planned)
    if "fugue_subject" in old.choices:
        yield new


def _tunes(old: _Project) -> Iterator[Project]:
    tunes = {"Chorale": blank("chorale"), "Type": _typed(old, "typed-tune", "typed"), "Upload": blank("uploaded-tune")}
    with suppress(FugueError):
        tunes["Chorale"] = built_in("chorale", str(old.choices.get("tune")))
    if old.melody:
        tunes["Upload"] = Project("uploaded-tune", source=old.melody)
    choices = _choices(old, {"version": "version"})
    if old.choices.get("given") in VOICES:
        choices = replace(choices, given=VOICES.index(old.choices["given"]))  # type: ignore[arg-type]
    with suppress(FugueError):
        choices = replace(choices, key=Key.parse(str(old.choices.get("key"))))
    source = str(old.choices.get("source"))
    yield replace(tunes.pop(source if source in tunes else "Chorale"), choices=choices)
    yield from (tune for tune in tunes.values() if tune.kind != "chorale" and tune != blank(tune.kind))


def _exercises(old: _Project) -> Iterator[Project]:
    work = old.works.get("check")
    yield Project("uploaded-exercise", source=work.score) if work else blank("typed-exercise")


def _piece(old: _Project, kind: Kind) -> Project:
    name = old.choices.get("piece")
    if old.piece:
        return Project(kind, source=old.piece, piece=name if isinstance(name, str) else "")
    return built_in(kind, XIV)


def _typed(old: _Project, kind: Kind, choice: str) -> Project:
    return typed(blank(kind), str(old.choices[choice])) if old.choices.get(choice) is not None else blank(kind)


def _break(old: _Project, fugue: Project) -> int | None:
    match old.choices.get("fugue_break"):
        case [title, int(bar)] if title == fugue.source.title:
            return bar
    return middle_bar(fugue.source) if old.choices.get("piece") else None


def _choices(old: _Project, names: dict[str, str]) -> Choices:
    """A file could hold anything there, and what was not of the kind expected counted as nothing."""
    kinds, found = get_type_hints(Choices), {}
    for was, name in names.items():
        with suppress(msgspec.ValidationError):
            found[name] = msgspec.convert(old.choices.get(was), kinds[name])
    return Choices(**found)


def _refits(old: _Project) -> dict[str, Refit]:
    """They were kept as {"esn": "units:500,leak:0.3"}."""
    tunings, refits = old.choices.get("hyperparameters"), {}
    for model, text in tunings.items() if isinstance(tunings, dict) else ():
        with suppress(ValueError):
            refits[model] = tuple((name, float(x)) for name, x in (pair.split(":") for pair in str(text).split(",")))
    return {model: refit for model, refit in refits.items() if model != old.settings.model}


def _with_music(project: Project, old: _Project) -> Project:
    own = [take for take in old.takes if (take.page if take.page in KINDS else "compose") == project.page]
    takes = tuple(Take(take.name, _holding(replace(project, plan="", plan_is_edited=False), take.work)) for take in own)
    work = old.works.get(project.page)
    return replace(project.with_work(project.page, work) if work else project, takes=takes)


def _holding(project: Project, work: Work) -> Project:
    """A take did not say what it came from. One of another piece gets its own given notes as its source."""
    score = work.score
    if score.title == project.source.title and project.page != "check":
        return project.with_work(project.page, work)
    given = score.with_voices([note for note in voice if not note.new] for voice in score.voices)
    source = given if all(given.voices) else score
    return Project(KINDS[project.page][-1], source=source, settings=project.settings).with_work(project.page, work)
