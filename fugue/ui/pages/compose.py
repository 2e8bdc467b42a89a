"""Compose: move a slider, hear how the piece goes on, and see how that compares with the piece itself."""

import time
from statistics import median
from textwrap import shorten

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fugue.formats.summary import summary
from fugue.models import registry
from fugue.score import Score
from fugue.ui import controls, export, piece, state, takes, widgets, writing
from fugue.ui.charts import Line, charts, habits
from fugue.ui.feedback import working
from fugue.ui.messages import plain, reporting
from fugue.ui.player import stream
from fugue.ui.rework.workbench import workbench
from fugue.ui.takes import Request, Take
from fugue.ui.theme import PALETTE

PAGE = "compose"
DRAWING_SECONDS = 0.03  # Lets the browser draw the charts before it gets a hundred unchanged controls to check.
LONG_BARS = 64  # A longer take is not written twice: it streams in polished.


def page() -> None:
    """After a slider's move the browser has the controls already, so the new take goes out ahead of them."""
    heading, notices, music, graphs, live = (st.container() for _ in range(5))
    is_slid, request = controls.was_slid(), takes.current()
    if not is_slid:
        _surroundings(heading)
    with notices, reporting(), live:
        _write(request)
    take = _take(request)
    lines = _lines(take, request, live) if take else []
    if take:
        with graphs:
            charts(PAGE, takes.reference_name(), lines)
        time.sleep(DRAWING_SECONDS)
    with music:
        _listen(take, request)
    if take:
        with graphs:
            habits(PAGE, lines)
            _count(take)
    if is_slid:
        _surroundings(heading)
    if writing.is_polishing():
        with live:
            writing.polish(request)
        st.rerun()


def _surroundings(heading: DeltaGenerator) -> None:
    with st.sidebar:
        _controls()
    with heading:
        _heading(state.project().source)


def _controls() -> None:
    piece.choose_piece()
    model = controls.model_choice()
    controls.sliders(model=model)
    controls.take_buttons()
    takes.passage_controls()
    with st.expander("More sliders"):
        controls.sliders([*controls.OTHER_SLIDERS, *["polish"] * registry.is_pretrained(model)])
        controls.mode()


def _heading(score: Score) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(
            plain(shorten(state.project().name or score.title, 60, placeholder="…") or "Your piece"),
            anchor=False,
            width="content",
        )
        st.caption(plain(summary(score)), help="  \n".join(map(plain, score.remarks)) or None)
        text = "A whole completion: the subjects combined, and a final cadence."
        widgets.button("Finish the fugue", _finish, help=text, icon=":material/flag:")


def _finish() -> None:
    state.finish_the_piece()
    state.go_to("finish")


def _write(request: Request) -> None:
    def show(score: Score) -> None:
        take = request.take(score)
        stream(PAGE, take.at_tempo(), take.bars_heard())
        if score.end > score.bar(take.first).end:
            charts(PAGE, takes.reference_name(), [Line("This take", take.comparison, PALETTE[0])], streaming=True)

    writing.first_take(request, request.quick if request.bars <= LONG_BARS else request, takes.activity(request), show)


def _take(request: Request) -> Take | None:
    project = state.project()
    if project.work is None:
        return None
    return takes.measured(Take.of(project.score) if project.is_edited else request.take(project.score).so_far)


def _listen(take: Take | None, request: Request) -> None:
    if take is None:
        workbench(None)
        return
    score, heard = take.at_tempo(), take.bars_heard()
    bars = (score.bars[0].number, take.last) if state.view().whole else heard
    workbench(score, bars=bars, start=score.bar(heard[0]).start, badge=takes.badge(request))
    with st.container(horizontal=True, vertical_alignment="center"):
        export.downloads(PAGE, score, bars)
        st.space("stretch")
        controls.view_switch("Whole piece", "whole")
        text = "Add to the charts what the model writes with no steering at all."
        controls.view_switch("Raw model", "raw_line", help=text)


def _lines(take: Take, request: Request, live: DeltaGenerator) -> list[Line]:
    lines = [Line("This take", take.comparison, PALETTE[0])]
    if state.view().raw_line and state.project().stage != "stopped":
        with live, reporting(), working("Writing the raw take", on_stop=lambda: state.look(raw_line=False)) as progress:
            lines.append(
                Line("Raw model", takes.get(request.having(mode="raw"), progress).comparison, PALETTE[1], "dot")
            )
    return lines


def _count(take: Take) -> None:
    comparison, usual = take.comparison, take.own_distances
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
            f"{median(usual):.3f}" if usual else "–",
            "The mean of the five charts' distances (Jensen-Shannon divergence), beside that of a typical stretch of "
            "the piece itself, if it is twice as long as the take. Lower than the piece's own is not better music.",
        ),
    ]
    for column, (label, value, his, text) in zip(st.columns(len(figures)), figures, strict=True):
        column.metric(label, value, f"{reference}: {his}", delta_color="off", delta_arrow="off", help=text)
