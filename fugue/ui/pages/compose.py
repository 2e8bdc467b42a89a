"""Compose: move a slider, hear how the piece goes on, and see how that compares with the piece itself."""

import time
from contextlib import nullcontext
from textwrap import shorten

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fugue.analysis.figures import Comparison
from fugue.formats.summary import summary
from fugue.models import registry
from fugue.score import Score
from fugue.ui import controls, export, piece, rework, shell, state, takes
from fugue.ui.charts import Line, charts
from fugue.ui.feedback import plain, reporting, working
from fugue.ui.player import stream
from fugue.ui.takes import Request, Take
from fugue.ui.theme import PALETTE

PAGE = "compose"
WAKING = "Waking the model. The very first time on a computer, this can take a minute."
DRAWING_SECONDS = 0.03  # Lets the browser draw the charts before it gets a hundred unchanged controls to check.
LONG_BARS = 64  # A longer take is not written twice: it streams in polished.


def page() -> None:
    """After a slider's move the browser has the controls already, so the new take goes out ahead of them."""
    heading, music, graphs, live = st.container(), st.container(), st.container(), st.container()
    is_slid, is_unfinished = controls.was_slid(), False
    if not is_slid:
        _surroundings(heading)
    request = takes.current()
    with live, reporting():
        is_unfinished = _result(request, music, graphs)
    if is_slid:
        _surroundings(heading)
    if takes.current() != request:
        st.rerun()
    if is_unfinished:
        with live:
            takes.polish(request, on_stop=lambda: takes.stop(request))


def warm_up() -> None:
    Request(state.built_in(state.DEFAULT_PIECE), bars=1).quick.write()


def _surroundings(heading: DeltaGenerator) -> None:
    with st.sidebar:
        _controls()
    with heading:
        _heading(state.piece())


def _result(request: Request, music: DeltaGenerator, graphs: DeltaGenerator) -> bool:
    """Returns whether a polished take is to follow."""
    edited = rework.edited(PAGE)
    with nullcontext() if "takes" in st.session_state else st.spinner(WAKING):
        take, badge = (Take.of(edited), "Edited") if edited else _first_take(request)
        raw = _raw_take(request)
    with graphs:
        _draw(take, raw)
    time.sleep(DRAWING_SECONDS)
    with music:
        _listen(take, badge, request)
    with graphs:
        _count(take.comparison)
    return not (edited or takes.is_written(request) or _is_halted(request))


def _controls() -> None:
    piece.choose_piece()
    model = controls.model_choice()
    controls.sliders(model=model)
    controls.take_buttons(PAGE)
    takes.cadence_switch()
    takes.passage_controls()
    with st.expander("More sliders"):
        controls.sliders([*controls.OTHER_SLIDERS, *["polish"] * registry.is_pretrained(model)])
        controls.mode()


def _heading(score: Score) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(plain(shorten(score.title, 60, placeholder="…") or "Your piece"), anchor=False, width="content")
        st.caption(plain(summary(score)), help="  \n".join(map(plain, score.remarks)) or None)
        text = "A whole completion: the subjects combined, and a final cadence."
        if st.button("Finish the fugue", help=text, icon=":material/flag:"):
            st.switch_page(shell.link("finish"))


def _first_take(request: Request) -> tuple[Take, str]:
    """The best that can be had at once, and what to call it."""
    if not takes.is_written(request) and request.bars <= LONG_BARS:
        request = request.quick
    if takes.is_stopped(request) and not takes.is_written(request):
        return st.session_state.unfinished.so_far, "Stopped"
    if not takes.is_written(request):
        st.session_state.unfinished = request.take(request.given)

    def show(score: Score) -> None:
        st.session_state.unfinished = take = request.take(score)
        stream(PAGE, take.at_tempo(), take.bars_heard())
        if score.end > score.bar(take.first).end:
            charts(PAGE, takes.reference_name(), [Line("This take", take.comparison, PALETTE[0])], streaming=True)

    with working(takes.activity(request), player=PAGE, show=show, on_stop=lambda: takes.stop(request)) as progress:
        return takes.get(request, progress), takes.badge(request)


def _raw_take(request: Request) -> Take | None:
    if not st.session_state.get("with_raw") or _is_halted(request):
        return None
    with working("Writing the raw take", on_stop=lambda: st.session_state.update(with_raw=False)) as progress:
        return takes.get(request.having(mode="raw"), progress)


def _is_halted(request: Request) -> bool:
    return not takes.is_written(request) and (takes.is_stopped(request) or takes.is_stopped(request.quick))


def _listen(take: Take, badge: str, request: Request) -> None:
    score, heard = take.at_tempo(), take.bars_heard()
    whole = st.session_state.get("whole_piece")
    bars = (score.bars[0].number, take.last) if whole else heard
    rework.workbench(PAGE, score, bars=bars, start=score.bar(heard[0]).start, badge=badge)
    with st.container(horizontal=True, vertical_alignment="center"):
        export.downloads(PAGE, score, bars)
        st.space("stretch")
        if _is_halted(request):
            st.button(
                "Carry on", on_click=takes.stop, args=[None], icon=":material/resume:", help="Write this take in full."
            )
        st.toggle("Whole piece", key="whole_piece", persist_state="session")
        text = "Add to the charts what the model writes with no steering at all."
        st.toggle("Raw model", key="with_raw", help=text, persist_state="session")


def _draw(take: Take, raw: Take | None) -> None:
    lines = [Line("This take", take.comparison, PALETTE[0])]
    if raw:
        lines.append(Line("Raw model", raw.comparison, PALETTE[1], "dot"))
    charts(PAGE, takes.reference_name(), lines)


def _count(comparison: Comparison) -> None:
    reference = takes.reference_name()
    ours, own = comparison.take, comparison.piece
    figures = [
        ("Parallels", f"{ours.parallels:.0f}", f"{own.parallels:.0f}", "Parallel fifths and octaves, in 100 bars."),
        (
            "Rough dissonances",
            f"{ours.dissonances:.0f}",
            f"{own.dissonances:.0f}",
            "Seconds and sevenths that do not resolve by step, in 100 bars.",
        ),
        ("Notes a bar", f"{ours.notes_per_bar:.1f}", f"{own.notes_per_bar:.1f}", "In all voices together."),
        (
            "Mean distance",
            f"{comparison.distance:.3f}",
            f"{np.median(comparison.own_distances):.3f}",
            "The mean of the five charts' distances (Jensen-Shannon divergence), beside that of a typical stretch of "
            "the piece itself. Lower than the piece's own is not better music.",
        ),
    ]
    for column, (label, value, usual, text) in zip(st.columns(len(figures)), figures, strict=True):
        column.metric(label, value, f"{reference}: {usual}", delta_color="off", delta_arrow="off", help=text)
