"""Settings as a URL's query. Only what differs from the default is written, and what makes no sense is ignored."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any, get_type_hints

import msgspec

from fugue.compose.fugue.plan import Ending
from fugue.compose.settings import SLIDERS, Settings
from fugue.project import Choices, Project
from fugue.project.starting import XIV, blank, built_in
from fugue.project.value import KINDS

MAX_SEED = 999_999
SETTINGS = {"model": str, "seed": int, "mode": str, "hyperparameters": dict, **dict.fromkeys(SLIDERS, float)}
CHOICES = {"bars": int, "from_bar": int, "tempo": int, "cadence": bool, "models": tuple, "raw": bool}
CHOICES |= {"voices": int, "given": int, "version": str, "rules": str, **dict.fromkeys(Ending._fields, bool)}
CHOICES |= {"style": str, "last_verse": bool, "descant": bool}
CHOICE_TYPES = get_type_hints(Choices)
LIBRARY_KINDS = {"compose": "piece", "finish": "unfinished", "harmonise": "chorale"}

Query = Mapping[str, str]


@dataclass(frozen=True)
class View:
    """How the tab looks at its work. It is in the address, and is no part of a project."""

    whole: bool = False
    raw_line: bool = False
    blind: bool = False
    tab: str = ""  # The Lab's.
    studied: str = ""  # The model that the Lab looks at.


def write(project: Project) -> dict[str, str]:
    """Enough to write a built-in piece's music again, on any studio of this release."""
    query = _differences(project.settings, Settings(), SETTINGS) | _differences(project.choices, Choices(), CHOICES)
    if project.piece and project.piece != blank(KINDS[project.page][0]).piece:
        query["piece"] = project.piece
    if project.kind != _usual_kind(project.page, query):
        query["kind"] = project.kind
    return query


def begin(page: str, query: Query) -> Project:
    """The project that a link to this page names, without its settings."""
    kind: Any = query["kind"] if query.get("kind") in KINDS[page] else _usual_kind(page, query)
    name = query.get("piece")
    return built_in(kind, name) if name and kind == LIBRARY_KINDS.get(page) else blank(kind)


def read(query: Query, project: Project) -> Project:
    for name, text in query.items():
        with suppress(ValueError, msgspec.ValidationError):
            if name in SETTINGS:
                project = project.adjusted(settings=replace(project.settings, **{name: _parse(text, SETTINGS[name])}))
            elif name in CHOICES:
                project = project.choosing(**{name: msgspec.convert(_parse(text, CHOICES[name]), CHOICE_TYPES[name])})
    return project


def write_view(view: View) -> dict[str, str]:
    return _differences(view, View(), vars(view))


def read_view(query: Query) -> View:
    named = (field for field in fields(View) if field.name in query)
    return View(**{field.name: _parse(query[field.name], type(field.default)) for field in named})


def _usual_kind(page: str, query: Query) -> str:
    return "unfinished" if page == "finish" and query.get("piece", XIV) != XIV else KINDS[page][0]


def _differences(values: object, defaults: object, names: Mapping[str, object]) -> dict[str, str]:
    return {name: _text(getattr(values, name)) for name in names if getattr(values, name) != getattr(defaults, name)}


def _text(value: object) -> str:
    """Models become "bach,esn", and hyperparameters "units:500,leak:0.3"."""
    if isinstance(value, tuple):
        return ",".join(each if isinstance(each, str) else "{}:{}".format(*each) for each in value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _parse(text: str, kind: type) -> Any:
    words = tuple(filter(None, text.split(",")))
    if kind is dict:
        return tuple((name, float(number)) for name, number in (word.split(":") for word in words))
    if kind is int:
        return max(min(int(text), MAX_SEED), -1)
    return words if kind is tuple else text == "true" if kind is bool else kind(text)
