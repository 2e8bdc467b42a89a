"""The fugue's form: its entries as coloured notes in the player, and as a timeline."""

from __future__ import annotations

import html
from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import plotly.graph_objects as go
import streamlit as st

from fugue.analysis.subjects import Analysis, find_subjects
from fugue.compose.fugue.plan import COUNTERSUBJECT, THEME, Cadence, Plan
from fugue.score import Score
from fugue.ui.player import Group
from fugue.ui.theme import GREY, PALETTE, style

COLOURS = {"I": PALETTE[0], "II": PALETTE[1], "III": PALETTE[2], "IV": PALETTE[5], "V": PALETTE[6], THEME: PALETTE[4]}
MARKS = {"inverted": " inv.", "augmented": " aug.", "diminished": " dim."}
EPISODE = "rgba(139, 143, 152, 0.25)"


class Statement(NamedTuple):
    """An entry, found or planned."""

    subject: str
    form: str
    voice: int
    start: Fraction
    end: Fraction
    detail: str = ""

    @property
    def label(self) -> str:
        return self.subject + MARKS.get(self.form, "")

    @property
    def colour(self) -> str:
        return COLOURS.get(self.subject, PALETTE[3])


def found(analysis: Analysis) -> list[Statement]:
    return [Statement(e.subject, e.form, e.voice, e.onset, e.end, e.description) for e in analysis.entries]


def planned(plan: Plan) -> list[Statement]:
    return [
        Statement(e.subject, e.form, e.voice, e.onset, plan.notes(e)[-1].end, f"{e.form}, in {e.key}")
        for e in plan.entries
    ]


def refound(score: Score, plan: Plan) -> list[Statement]:
    """The entries of the plan's subjects in new music that has been edited since."""
    analysis = find_subjects(score, [theme.notes for theme in plan.themes])
    names = {subject.name: theme.name for subject, theme in zip(analysis.subjects, plan.themes, strict=False)}
    return [each._replace(subject=names[each.subject]) for each in found(analysis) if each.start >= plan.start]


def groups(score: Score, statements: Sequence[Statement]) -> list[Group]:
    def notes(statement: Statement) -> list[tuple[int, int]]:
        voice = score.voices[statement.voice]
        first, stop = (bisect_left(voice, time, key=lambda n: n.start) for time in (statement.start, statement.end))
        return [(statement.voice, index) for index in range(first, stop)]

    return [Group(statement.label, notes(statement), statement.colour) for statement in statements]


def timeline(piece: Score, statements: Sequence[Statement], plan: Plan | None, *, whole: bool) -> go.Figure:
    """Voices down and bars across. A plan adds its sections, keys, episodes, pedal point and cadences."""
    names = [html.escape(name) for name in piece.voice_names]
    figure = go.Figure([_entries(piece, statements, names)])
    end = plan.end if plan else piece.end
    start = plan.start if plan and not whole else Fraction(0)
    if plan and whole and plan.start:
        figure.add_vrect(_bar(piece, plan.start), _bar(piece, end), fillcolor=EPISODE, line_width=0, layer="below")
        figure.add_annotation(x=_bar(piece, plan.start), y=-0.9, text="New", showarrow=False, xanchor="left")
    elif plan:
        _add_plan(figure, piece, plan)
    rows = [*names, *["Key"] * bool(plan and not (whole and plan.start))]
    figure.update_xaxes(range=[_bar(piece, start), _bar(piece, end)], title="Bar", fixedrange=True, showgrid=True)
    figure.update_yaxes(
        tickvals=list(range(len(rows))),
        ticktext=rows,
        range=[len(rows) - 0.5, -1.3],
        fixedrange=True,
        showgrid=False,
        zeroline=False,
    )
    style(figure, 90 + 30 * len(rows)).update_layout(barmode="overlay", showlegend=False, margin_t=0)
    return figure.update_layout(uniformtext={"minsize": 10, "mode": "hide"})


def _entries(piece: Score, statements: Sequence[Statement], names: Sequence[str]) -> go.Bar:
    def told(each: Statement) -> str:
        subject = "Countersubject" if each.subject == COUNTERSUBJECT else each.subject
        return f"{subject}: {each.detail}<br>{names[each.voice]}, bar {piece.bar_at(each.start).number}"

    rows = [(each.voice, each.start, each.end, each.label) for each in statements]
    marker = {"color": [each.colour for each in statements], "line_width": 0}
    return _bars(piece, rows).update(marker=marker, textfont_color="black", hovertext=list(map(told, statements)))


def _add_plan(figure: go.Figure, piece: Score, plan: Plan) -> None:
    ends = [*(time for time, _ in plan.keys[1:]), plan.end]
    keys = [(plan.voices, time, end, str(key)) for (time, key), end in zip(plan.keys, ends, strict=True)]
    pedal = [(plan.voices - 1, *plan.pedal, "Pedal")] if plan.pedal else []
    figure.add_trace(_bars(piece, keys + pedal).update(marker={"color": EPISODE, "line": {"color": GREY, "width": 1}}))
    episodes = [((plan.voices - 1) / 2, start, end, "Episode") for start, end in plan.episodes]
    figure.add_trace(
        _bars(piece, episodes).update(width=plan.voices, marker={"color": EPISODE, "opacity": 0.5}, textangle=-90)
    )
    ends = [*(section.start for section in plan.sections[1:]), plan.end]
    sections = [(-0.9, each.start, end, html.escape(each.name)) for each, end in zip(plan.sections, ends, strict=False)]
    unseen = {"color": "rgba(0, 0, 0, 0)", "line_width": 0}  # As bars, so that a name with no room is left out.
    figure.add_trace(_bars(piece, sections).update(marker=unseen, insidetextanchor="start"))
    cadences = [*plan.cadences, Cadence(plan.last_chord, plan.key)]
    figure.add_scatter(
        x=[_bar(piece, each.arrival) for each in cadences],
        y=[plan.voices - 0.5] * len(cadences),
        mode="markers",
        marker={"symbol": "triangle-down", "size": 12, "color": GREY},
        hovertext=[f"{each.kind.capitalize()} cadence in {each.key}" for each in cadences],
        hoverinfo="text",
    )


def _bars(piece: Score, rows: Sequence[tuple[float, Fraction, Fraction, str]]) -> go.Bar:
    starts, labels = [_bar(piece, row[1]) for row in rows], [row[3] for row in rows]
    widths = [_bar(piece, row[2]) - start for row, start in zip(rows, starts, strict=True)]
    text = {
        "text": labels,
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
        "textfont_color": _ink(),
    }
    return go.Bar(
        y=[row[0] for row in rows],
        base=starts,
        x=widths,
        orientation="h",
        width=0.75,
        hovertext=labels,
        hoverinfo="text",
        **text,
    )


def _ink() -> str:
    """Plotly would choose a text colour by a bar's own, even if the bar is mostly see-through."""
    return "#c4c7ce" if st.context.theme.type == "dark" else "#55585f"


def _bar(piece: Score, time: Fraction) -> float:
    bar = piece.bar_at(max(time, Fraction(0)))
    return bar.number + float((time - bar.start) / (bar.end - bar.start))
