"""Settings as a URL's query. Only what differs from the default is written, and what makes no sense is ignored."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from fugue.compose.settings import SLIDERS, Settings
from fugue.project import Project

MAX_SEED = 999_999
SETTINGS = {"model": str, "seed": int, "mode": str, "hyperparameters": tuple, **dict.fromkeys(SLIDERS, float)}
CHOICES = {
    "piece": str,
    "bars": int,
    "from_bar": int,
    "tempo": int,
    "cadence": bool,
    "models": str,
    "raw": bool,
    "blind": bool,
}


def write(project: Project) -> dict[str, str]:
    defaults = Settings()
    settings = {name: getattr(project.settings, name) for name in SETTINGS}
    values = {name: value for name, value in settings.items() if value != getattr(defaults, name)}
    values |= {name: project.choices[name] for name in CHOICES if project.choices.get(name) is not None}
    return {name: as_text(value) for name, value in values.items() if value is not False}


def read(query: Mapping[str, str], project: Project) -> Project:
    for name, text in query.items():
        with suppress(ValueError):
            if name in SETTINGS:
                project = replace(project, settings=replace(project.settings, **{name: parse(text, SETTINGS[name])}))
            elif name in CHOICES:
                project = project.with_choice(name, parse(text, CHOICES[name]))
    return project


def as_text(value: object) -> str:
    """Hyperparameters become "units:500,leak:0.3"."""
    if isinstance(value, tuple):
        return ",".join(f"{name}:{number}" for name, number in value)
    return "true" if value is True else str(value)


def parse(text: str, kind: type) -> Any:
    if kind is tuple:
        return tuple((name, float(number)) for name, number in (pair.split(":") for pair in text.split(",") if pair))
    if kind is int:
        return min(int(text), MAX_SEED)
    return text == "true" if kind is bool else kind(text)
