"""Harmonise: choose, upload or type a melody, and hear it in four parts."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from fugue.compose.choir.options import STYLES
from fugue.formats import library
from fugue.formats.summary import summary
from fugue.project import Project
from fugue.project.starting import chorales
from fugue.score import Key, usual_names
from fugue.ui import basses, controls, export, piece, state, widgets, writing
from fugue.ui.harmonising import chords, words
from fugue.ui.harmonising.request import BEST, VERSIONS, Request
from fugue.ui.messages import plain, reporting
from fugue.ui.rework.workbench import workbench

PAGE = "harmonise"
SOURCES = {"chorale": "Chorale", "typed-tune": "Type", "uploaded-tune": "Upload"}
VOICES = usual_names(4)
CHOOSING: dict[str, Any] = {"required": True, "width": "stretch"}
OWN_KEY = "Its own"


def page() -> None:
    with st.sidebar:
        _controls()
    _heading()
    notices, music, live = st.container(), st.container(), st.container()
    request = Request.of_page()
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
            wrap=True,
            label_visibility="collapsed",
        )
    with st.container():
        if project.kind == "typed-tune":
            piece.text_box("Your melody, in note names or ABC", height="content")


def _controls() -> None:
    project = state.project()
    looks = CHOOSING | {"format_func": SOURCES.get}
    widgets.control(st.segmented_control, "Melody", SOURCES, value=project.kind, apply=state.turn_to, **looks)
    with st.container():
        _source_controls(project)
    _voice_and_key(project)
    _hymn_controls(project)
    is_plain = project.choices.style == "plain"  # It goes by the book, which only Power p sways.
    controls.sliders(["power"] if is_plain else controls.MAIN_SLIDERS)
    controls.take_buttons()
    with st.expander("More sliders"):
        controls.sliders([] if is_plain else [*controls.OTHER_SLIDERS, "polish"])
        controls.seed()


def _hymn_controls(project: Project) -> None:
    def switch(label: str, name: str, text: str) -> None:
        def apply(on: bool) -> None:
            _ask(controls.told(label, on), **{name: on})

        widgets.control(st.toggle, label, value=getattr(project.choices, name), apply=apply, help=text)

    widgets.control(
        st.segmented_control,
        "Style",
        STYLES,
        value=project.choices.style,
        apply=lambda style: _ask(controls.told("Style", STYLES[style]), style=style),
        help="A plain hymn has about one chord to a beat, and leaves long notes in peace.",
        **CHOOSING | {"format_func": STYLES.get},
    )
    if project.source.chords or project.source.figures:
        switch("Follow its chords", "follows_chords", "The melody came with chord symbols or a figured bass.")
    switch("Last verse", "last_verse", "Go through the tune once more, with other harmony and the last verse's words.")
    switch("Descant", "descant", "A fifth voice above the sopranos, the last time through.")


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


def _show(request: Request) -> None:
    project = state.project()
    score, title = project.score, project.name or project.score.title or "Your melody"
    has_parts = project.work is not None and len(score.voices) > 1
    st.caption(plain(" · ".join([title, summary(score), *score.remarks])) if any(score.voices) else "")
    is_polished = request.settings.polish or request.choices.version == BEST
    badge = "" if not has_parts or request.choices.style == "plain" else "Polished" if is_polished else "Quick take"
    tools = {chords.NAME: partial(chords.tool, request)} if has_parts else {}
    tools |= {words.NAME: partial(words.tool, request)} if any(score.voices) else {}
    shown = {"view": "score", **(chords.shown(request) if has_parts else {})}
    workbench(score, settings=controls.bach_settings(), badge=badge, can_edit=has_parts, tools=tools, **shown)
    export.downloads(PAGE, score)
    if has_parts and not request.choices.descant and not request.choices.last_verse:
        basses.section(score, request.choices.given, project.source if project.kind == "chorale" else None)
