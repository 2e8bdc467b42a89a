"""Harmonise: choose, upload or type a melody, and hear it in four parts."""

from dataclasses import dataclass, field, replace
from typing import Any, Self, get_args

import streamlit as st

from fugue.compose.canvas import Progress
from fugue.compose.choir.tune import given_line
from fugue.compose.harmonise import harmonise
from fugue.compose.settings import Settings
from fugue.formats import library
from fugue.formats.summary import summary
from fugue.project import Project, Work
from fugue.project.starting import chorales
from fugue.project.value import Version
from fugue.score import Key, Score, usual_names
from fugue.ui import basses, controls, export, piece, state, widgets, writing
from fugue.ui.messages import plain, reporting
from fugue.ui.rework.workbench import workbench

PAGE = "harmonise"
SOURCES = {"chorale": "Chorale", "typed-tune": "Type", "uploaded-tune": "Upload"}
VOICES = usual_names(4)
BEST, *ALTERNATIVES, ALONE = VERSIONS = get_args(Version)
OWN_KEY = "Its own"


@dataclass(frozen=True)
class Request:
    """All that decides a harmonisation's notes."""

    source: Score = field(hash=False)
    voice: int
    key: Key | None
    settings: Settings
    best: bool
    is_alone: bool

    @property
    def given(self) -> Score:
        melody = (given_line(self.source, self.voice),)
        return replace(self.source, voices=melody, key=self.key or self.source.key)

    @property
    def quick(self) -> Self:
        return self if self.is_alone else replace(self, settings=replace(self.settings, polish=0.0), best=False)

    def write(self, progress: Progress | None = None) -> Score:
        if self.is_alone:
            return self.given
        return harmonise(self.source, self.settings, voice=self.voice, key=self.key, best=self.best, progress=progress)

    def into(self, project: Project, score: Score) -> Project:
        return replace(project, work=Work(score, locked_voices=(self.voice,) * (len(score.voices) > 1)))


def page() -> None:
    with st.sidebar:
        _controls()
    _heading()
    notices, music, live = st.container(), st.container(), st.container()
    request = _request()
    with notices, reporting():
        if any(request.source.voices):
            with live:
                writing.first_take(request, request.quick, "Harmonising")
        else:
            st.info(plain(f"Upload a melody in the sidebar: {piece.FILES}."), icon=":material/upload:")
    with music:
        _show(request)
    if writing.is_polishing():
        with live:
            writing.polish(request)
        st.rerun()


def _heading() -> None:
    project = state.project()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Harmonise", anchor=False)
        widgets.control(
            st.segmented_control,
            "Version",
            VERSIONS,
            value=None if project.is_edited else project.choices.version,
            apply=lambda version: _ask(version, version=version),
            required=True,
            label_visibility="collapsed",
        )
    with st.container():
        if project.kind == "typed-tune":
            piece.text_box("Your melody, in note names or ABC", height="content")


def _controls() -> None:
    project = state.project()
    looks: dict[str, Any] = {"format_func": SOURCES.get, "required": True, "width": "stretch"}
    widgets.control(st.segmented_control, "Melody", SOURCES, value=project.kind, apply=state.turn_to, **looks)
    with st.container():
        _source_controls(project)
    _voice_and_key(project)
    controls.sliders()
    controls.take_buttons()
    with st.expander("More sliders"):
        controls.sliders([*controls.OTHER_SLIDERS, "polish"])
        controls.seed()


def _source_controls(project: Project) -> None:
    if project.kind == "chorale":
        piece.library_choice("Tune", chorales(), lambda name: library.title(name).removeprefix("Chorale: "))
    elif project.kind == "typed-tune":
        piece.another_button("Another tune")
    else:
        piece.uploader("A melody, or a setting to take it from", project.kind)
        if any(project.source.voices):
            with st.popover("Correct or transpose", width="stretch"), st.container(width=430):
                piece.understood(project.source)
                piece.corrections(project.source)


def _voice_and_key(project: Project) -> None:
    def give(name: str) -> None:
        _ask(f"Melody in the {name.lower()}", given=VOICES.index(name))

    def override(name: str) -> None:
        _ask(controls.told("Key", name), key=None if name == OWN_KEY else Key.parse(name))

    text = "The Bach model writes the other three. Of a four-part setting, this voice is kept."
    widgets.control(
        st.selectbox, "The melody is the", VOICES, value=VOICES[project.choices.given], apply=give, help=text
    )
    key = str(project.choices.key or OWN_KEY)
    keys = list(dict.fromkeys([OWN_KEY, *sorted(piece.KEY_NAMES), key]))
    text = "Choose another if the harmonies come out in the wrong key. The melody stays as it is."
    widgets.control(st.selectbox, "Key", keys, value=key, apply=override, help=text)


def _ask(what: str, **choices: Any) -> None:
    """Another version, voice or key asks for new music, even in place of edited music."""
    state.do(what, state.project().afresh(choices=replace(state.choices(), **choices)))


def _request() -> Request:
    choices, settings = state.choices(), controls.bach_settings()
    if choices.version in ALTERNATIVES:
        settings = replace(settings, seed=len(ALTERNATIVES) * settings.seed + ALTERNATIVES.index(choices.version))
    is_best, is_alone = choices.version == BEST, choices.version == ALONE
    return Request(state.project().source, choices.given, choices.key, settings, is_best, is_alone)


def _show(request: Request) -> None:
    project = state.project()
    score, title = project.score, project.name or project.score.title or "Your melody"
    has_parts = project.work is not None and len(score.voices) > 1
    st.caption(plain(" · ".join([title, summary(score), *score.remarks])) if any(score.voices) else "")
    badge = "" if not has_parts else "Quick take" if request == request.quick else "Polished"
    workbench(score, settings=controls.bach_settings(), badge=badge, can_edit=has_parts, view="score")
    export.downloads(PAGE, score)
    if has_parts:
        basses.section(score, request.voice, project.source if project.kind == "chorale" else None)
