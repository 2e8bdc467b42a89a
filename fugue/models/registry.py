"""The models by name. Python files listed in `FUGUE_MODELS` may `register` more."""

import copy
import os
import re
import runpy
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np

from fugue.errors import FugueError
from fugue.models.base import Model, Report, quietly
from fugue.models.cache import Arrays, fingerprint, remember
from fugue.models.dummy import Dummy
from fugue.models.encoding import Classes
from fugue.models.esn import Esn
from fugue.models.mlp import Mlp
from fugue.models.ridge import Ridge

BACH = "bach"
PAPER: dict[str, type[Model]] = {model.name: model for model in (Ridge, Mlp, Esn, Dummy)}
_added: dict[str, type[Model]] = {}


def register(model: type[Model]) -> type[Model]:
    """A class decorator that adds a model to every page and command."""
    name = getattr(model, "name", "")
    if not _is_word(name) or name in (BACH, *PAPER):
        raise FugueError(f"{model.__name__} needs a `name` of its own, in letters, digits and hyphens, not {name!r}")
    model.label = getattr(model, "label", name)
    _added[name] = model
    return model


def learners() -> dict[str, type[Model]]:
    """The models that learn from the piece itself."""
    _run_files(os.environ.get("FUGUE_MODELS", ""))
    return PAPER | _added


def names() -> list[str]:
    return [BACH, *learners()]


def is_pretrained(name: str) -> bool:
    """Whether this is the Bach model, or the path of other weights for it. A bare word is never a path."""
    return name == BACH or not _is_word(name)


def weights_path(name: str) -> Path | None:
    """Of a pretrained model; None stands for the weights that ship with the studio."""
    if name != BACH and not Path(name).is_file():
        raise FugueError(f"there is no file of weights at {name}")
    return None if name == BACH else Path(name)


def label(name: str) -> str:
    return "Bach model" if name == BACH else Path(name).name if is_pretrained(name) else _find(name).label


def default_power(name: str) -> float:
    return 1.0 if is_pretrained(name) else _find(name).power


def create(name: str, hyperparameters: Iterable[tuple[str, float]] = ()) -> Model:
    """A model that is yet to be fitted."""
    return _find(name)().set_params(**dict(hyperparameters))


def fitted(model: Model, pitch: np.ndarray, report: Report = quietly) -> Model:
    """A copy of the model, fitted to every step; from the cache if it can be."""

    def fit() -> Arrays:
        state = vars(copy.copy(model).fit(pitch, report=report))
        return {name: value for name, value in state.items() if name != "classes_" and name not in vars(model)}

    ready = copy.copy(model)
    vars(ready).update(recall(model, fit, pitch), classes_=Classes.of(pitch))
    return ready


def recall(model: Model, compute: Callable[[], Arrays], *inputs: object) -> Arrays:
    """Cache a result that depends on the model's settings and on these inputs.

    An added model stays off the disk, since its code may change between runs.
    """
    ours = type(model) in PAPER.values()
    key = fingerprint(model.name if ours else id(type(model)), model.get_params(), *inputs)
    return remember(key, compute, on_disk=ours)


def _find(name: str) -> type[Model]:
    if name not in learners():
        raise FugueError(f"there is no model {name!r}; choose from {', '.join(names())}, or give a path to weights")
    return learners()[name]


def _is_word(name: str) -> bool:
    return bool(re.fullmatch(r"[\w-]+", name))


@cache
def _run_files(paths: str) -> None:
    for path in filter(None, paths.split(os.pathsep)):
        if not Path(path).is_file():
            raise FugueError(f"FUGUE_MODELS names {path}, which is not a file")
        runpy.run_path(path)
