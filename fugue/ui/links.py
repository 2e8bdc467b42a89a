"""Settings as a URL's query. Only what differs from the default is written, and what makes no sense is ignored."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from fugue.compose.settings import SLIDERS, Settings
from fugue.project import Project

MAX_SEED = 999_999


def _pairs(text: str) -> tuple[tuple[str, float], ...]:
    return tuple((name, float(value)) for name, value in (pair.split(":") for pair in text.split(",")))


def _seed(text: str) -> int:
    return min(int(text), MAX_SEED)


SETTINGS: dict[str, Callable[[str], Any]] = {
    "model": str,
    "seed": _seed,
    "mode": str,
    "hyperparameters": _pairs,
    **dict.fromkeys(SLIDERS, float),
}
CHOICES: dict[str, Callable[[str], Any]] = {
    "piece": str,
    "bars": int,
    "from_bar": int,
    "tempo": int,
    "cadence": "true".__eq__,
    "models": str,
    "raw": "true".__eq__,
}


def write(project: Project) -> dict[str, str]:
    defaults = Settings()
    settings = {name: getattr(project.settings, name) for name in SETTINGS}
    values = {name: value for name, value in settings.items() if value != getattr(defaults, name)}
    values |= {name: project.choices[name] for name in CHOICES if project.choices.get(name) is not None}
    return {name: _text(value) for name, value in values.items() if value is not False}


def read(query: Mapping[str, str], project: Project) -> Project:
    for name, text in query.items():
        with suppress(ValueError):
            if name in SETTINGS:
                project = replace(project, settings=replace(project.settings, **{name: SETTINGS[name](text)}))
            elif name in CHOICES:
                project = project.with_choice(name, CHOICES[name](text))
    return project


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(f"{name}:{number}" for name, number in value)
    return "true" if value is True else str(value)
