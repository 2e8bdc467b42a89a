"""One browser tab's work: its project and history. Settings live in the URL; once edited, the rest is on disk."""

from dataclasses import replace
from functools import cache
from typing import Any

import streamlit as st

from fugue import formats
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.models import registry
from fugue.project import Autosave, History, Project
from fugue.score import Score
from fugue.ui import feedback, links

DEFAULT_PIECE = "contrapunctus-14"
TUNINGS = "hyperparameters"  # The choice that remembers them for each model.
KINDS = {**links.CHOICES, TUNINGS: dict}


def begin() -> None:
    """Take up what the URL says on a tab's first run. After that the URL follows the work, from page to page."""
    if "history" not in st.session_state:
        st.session_state.autosave = Autosave(st.query_params.get("work"))
        st.session_state.history = History(_from_link())
    if settings().model not in registry.names():  # A link or a project file may name anything, even a file.
        adjust(model=Settings.model, hyperparameters=())
    _write_link()


def history() -> History:
    return st.session_state.history


def project() -> Project:
    return history().present


def settings() -> Settings:
    return project().settings


def piece() -> Score:
    return project().piece or built_in(DEFAULT_PIECE)


def choice(name: str, default: Any = None) -> Any:
    """A project file may hold anything, so a value that is not of the kind expected counts as none."""
    value = project().choices.get(name)
    return value if value is not None and isinstance(value, KINDS.get(name, object)) else default


def sound() -> str | None:
    """The timbre chosen in a player, if one was."""
    return st.session_state.get("sound")


def commit(new: History) -> None:
    st.session_state.history = new
    autosave = st.session_state.autosave
    if autosave.id or _outgrows_link(new.present):
        try:
            autosave.store(new.present)
        except OSError as error:
            st.toast(f"Your work could not be saved automatically ({error.strerror}). Save it as a file.")
    _write_link()


def do(new: Project) -> None:
    """Take a step that can be undone."""
    commit(history().do(new))


def amend(new: Project) -> None:
    """Make a change that is no step of its own."""
    commit(history().amend(new))


def adjust(**changes: Any) -> None:
    """Change settings."""
    amend(replace(project(), settings=replace(settings(), **changes)))


def choose(name: str, value: Any) -> None:
    amend(project().with_choice(name, value))


def settings_for(model: str) -> Settings:
    """The sliders as they stand, for any model, with the hyperparameters that it last had in this tab."""
    if model == settings().model:
        return settings()
    untuned = replace(project(), settings=replace(settings(), model=model, hyperparameters=()))
    return links.read({"hyperparameters": str(choice(TUNINGS, {}).get(model, ""))}, untuned).settings


def choose_model(model: str, hyperparameters: tuple[tuple[str, float], ...] | None = None) -> None:
    tunings = {**choice(TUNINGS, {}), settings().model: links.as_text(settings().hyperparameters)}
    chosen = settings_for(model)
    if hyperparameters is not None:
        chosen = replace(chosen, hyperparameters=hyperparameters)
    amend(replace(project().with_choice(TUNINGS, tunings), settings=chosen))


def start_afresh(page: str) -> None:
    """Let the page write from its controls again."""
    if page in project().works:
        do(project().start_afresh(page))
        st.toast("Your edited music is among the kept takes.")


def open_piece(source: Score | str) -> None:
    """Turn to a score, or to a built-in piece by its name, which a link can then carry."""
    name, score = (source, built_in(source)) if isinstance(source, str) else (None, source)
    turned = project().with_piece(None if name == DEFAULT_PIECE else score)
    choices = {"piece": None if name == DEFAULT_PIECE else name, "from_bar": None, "tempo": None}
    do(replace(turned, choices={**turned.choices, **choices}))


@cache
def built_in(name: str) -> Score:
    if name not in formats.library.names():
        raise FugueError(f"there is no built-in piece called {name!r}")
    return formats.load(name)


def _from_link() -> Project:
    found = Project()
    if st.session_state.autosave.id:
        st.session_state.autosave, wanted = Autosave(), st.session_state.autosave
        with feedback.reporting():
            found, st.session_state.autosave = wanted.restore(), wanted
    found = links.read(st.query_params.to_dict(), found)
    if found.piece is None and (name := str(found.choices.get("piece") or "")):
        with feedback.reporting():
            return replace(found, piece=built_in(name))
        return found.with_choice("piece", None)
    return found


def _write_link() -> None:
    query = links.write(project())
    if work := st.session_state.autosave.id:
        query["work"] = work
    if query != st.query_params.to_dict():
        st.query_params.from_dict(query)


def _outgrows_link(work: Project) -> bool:
    own_piece = work.piece is not None and not work.choices.get("piece")
    own_choices = work.choices.keys() - {*links.CHOICES, TUNINGS}
    return bool(own_piece or own_choices or work.works or work.takes or work.subjects or work.plan)
