"""Harmonise: choose, upload or type a melody, and hear it in four parts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import streamlit as st

from fugue.compose.canvas import Progress
from fugue.compose.harmonise import given_line, harmonise
from fugue.compose.settings import Settings
from fugue.formats import library
from fugue.formats.summary import summary
from fugue.formats.typed import parse_melody
from fugue.score import Key, Score, usual_names
from fugue.ui import basses, controls, export, piece, rework, state, takes
from fugue.ui.feedback import plain, working
from fugue.ui.player import player
from fugue.ui.rework.bench import Bench

PAGE, SHELF = "harmonise", "harmonisations"
SOURCES = ("Chorale", "Type", "Upload")
VOICES = usual_names(4)
OWN_KEY, ALONE, BEST = "Its own", "Melody alone", "Best guess"
ALTERNATIVES = tuple(f"Setting {number}" for number in range(1, 5))
VERSIONS, KEYS = (BEST, *ALTERNATIVES, ALONE), (OWN_KEY, *sorted(piece.KEY_NAMES))
EXAMPLE = "G major 4/4\nG4 | G4 D5 B4 A4:1/2 G4:1/2 | A4 B4 A4^ B4 |\nC5 B4 A4 G4 | G4 F#4 G4^"
TYPING = """**Note names.** `C4` is middle C; `F#4`, `Bb3`; `r` is a rest. A note is a crotchet unless a length follows:
`G4:2`, `G4:1/2`, `G4:1.5`. `^` adds a fermata and `~` a tie. A key and a metre may come first. Barlines `|` are
optional; a short first bar is an upbeat.

**ABC** works too: paste a tune with its `K:` line."""


@dataclass(frozen=True)
class Request:
    """All that decides a harmonisation's notes."""

    source: Score = field(hash=False)
    voice: int
    key: Key | None
    settings: Settings
    best: bool

    @property
    def melody(self) -> Score:
        return replace(self.source, voices=(given_line(self.source, self.voice),), key=self.key or self.source.key)

    @property
    def quick(self) -> Self:
        return replace(self, settings=replace(self.settings, polish=0.0), best=False)

    def write(self, progress: Progress) -> Score:
        return harmonise(self.source, self.settings, voice=self.voice, key=self.key, best=self.best, progress=progress)


def page() -> None:
    with st.sidebar:
        _controls()
    source, score = _picked("source", SOURCES), rework.edited(PAGE)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Harmonise", anchor=False)
        binding = controls.bound(
            "version", None if score else _picked("version", VERSIONS), partial(_turn_to, "version")
        )
        st.segmented_control("Version", VERSIONS, required=True, label_visibility="collapsed", **binding)
    if source == "Type":
        binding = controls.bound("typed", _typed(), partial(_turn_to, "typed"))
        st.text_area("Your melody, in note names or ABC", height="content", max_chars=20_000, help=TYPING, **binding)
    if score:
        with st.container():  # As in `_harmonise`, so that the player stays put on the first edit.
            _show(score)
    elif source == "Upload" and state.project().melody is None:
        st.info(plain(f"Upload a melody in the sidebar: {piece.FILES}."), icon=":material/upload:")
    elif _picked("version", VERSIONS) == ALONE:
        _show(_request().melody)
    else:
        _harmonise(_request())


def _controls() -> None:
    st.segmented_control("Melody", SOURCES, required=True, width="stretch", **_bound("source", SOURCES))
    if _picked("source", SOURCES) == "Chorale":
        st.selectbox("Tune", _tunes(), format_func=_tune_name, **_bound("tune", _tunes()))
    elif _picked("source", SOURCES) == "Upload":
        piece.uploader("A melody, or a setting to take it from", PAGE, _use_upload)
        if melody := state.project().melody:
            with st.popover("Correct or transpose", width="stretch"), st.container(width=430):
                piece.understood(melody)
                piece.corrections(melody, PAGE, _use_upload)
    text = "The Bach model writes the other three. Of a four-part setting, this voice is kept."
    st.selectbox("The melody is the", VOICES, help=text, **_bound("given", VOICES))
    text = "Choose another if the harmonies come out in the wrong key. The melody stays as it is."
    st.selectbox("Key", KEYS, help=text, **_bound("key", KEYS))
    controls.sliders(("power", "harmony", "length_bias"))
    controls.take_buttons(PAGE)
    with st.expander("More sliders"):
        controls.sliders([*controls.OTHER_SLIDERS, "polish"])
        controls.seed()


def _request() -> Request:
    version, key, settings = _picked("version", VERSIONS), _picked("key", KEYS), _settings()
    if version in ALTERNATIVES:
        settings = replace(settings, seed=len(ALTERNATIVES) * settings.seed + ALTERNATIVES.index(version))
    return Request(_source(), _voice(), None if key == OWN_KEY else Key.parse(key), settings, version == BEST)


def _harmonise(request: Request) -> None:
    """A quick take answers at once, and the one that was asked for follows."""
    first = request if request in st.session_state.get(SHELF, {}) else request.quick
    music, live = st.container(), st.container()
    with live, working("Harmonising", on_stop=partial(state.choose, "version", ALONE)) as progress:
        score = takes.remembered(SHELF, first, partial(first.write, progress))
    with music:
        _show(score, "Quick take" if first == request.quick else "Polished")
    if first != request and not takes.is_stopped(request):
        with live, working("Polishing", on_stop=partial(takes.stop, request)) as progress:
            takes.remembered(SHELF, request, partial(request.write, progress))
        st.rerun()


def _show(score: Score, badge: str = "") -> None:
    st.caption(plain(" · ".join([score.title or "Your melody", summary(score), *score.remarks])))
    if len(score.voices) == 1:
        player(PAGE, score, view="score")
        return
    rework.workbench(PAGE, score, settings=_settings(), locked_voices=[_voice()], badge=badge, view="score")
    export.downloads(PAGE, score)
    original = _source() if _picked("source", SOURCES) == "Chorale" else None
    basses.section(score, _voice(), original)


def _source() -> Score:
    source, uploaded = _picked("source", SOURCES), state.project().melody
    if source == "Upload" and uploaded:
        return uploaded
    return parse_melody(_typed()) if source == "Type" else state.built_in(_picked("tune", _tunes()))


def _tunes() -> list[str]:
    return [name for name in library.names() if name.startswith("chorale")]


def _tune_name(name: str) -> str:
    return library.title(name).removeprefix("Chorale: ")


def _typed() -> str:
    return str(state.choice("typed", EXAMPLE))


def _voice() -> int:
    return VOICES.index(_picked("given", VOICES))


def _settings() -> Settings:
    return replace(state.settings_for(Settings.model), mode="steered")


def _picked(name: str, options: Sequence[str]) -> str:
    """One of the project's choices; the first option, if it has none that makes sense."""
    return state.choice(name) if state.choice(name) in options else options[0]


def _bound(name: str, options: Sequence[str]) -> dict[str, Any]:
    return controls.bound(name, _picked(name, options), partial(_turn_to, name))


def _turn_to(name: str, value: str) -> None:
    """Another melody, voice or key asks for new music. A key that was chosen for one melody is not the next one's."""
    Bench.of(PAGE).start_afresh()
    project = state.project().with_choice(name, value)
    state.amend(project.with_choice("key", None) if name in ("source", "tune") else project)


def _use_upload(melody: Score) -> None:
    Bench.of(PAGE).start_afresh()
    state.do(replace(state.project(), melody=melody).with_choice("key", None))
