"""The subjects that were found, the form of the whole fugue, and the way to correct a subject."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import mode

import streamlit as st

from fugue.analysis.subjects import FEWEST_NOTES, MOST_NOTES, NAMES, Analysis
from fugue.compose.fugue.plan import Plan
from fugue.score import Note, Score
from fugue.ui import state
from fugue.ui.pages.finish import form
from fugue.ui.pages.finish.task import PAGE, restart
from fugue.ui.rework.bench import Bench


def subjects_panel(piece: Score, analysis: Analysis, plan: Plan | None) -> None:
    statements = form.found(analysis) + (form.planned(plan) if plan else [])
    if statements:
        st.plotly_chart(form.timeline(piece, statements, plan, whole=True), config={"displayModeBar": False})
    with st.expander("Correct the subjects", expanded=not analysis.subjects, icon=":material/edit:"):
        st.caption(
            "Switch on “Whole piece”, drag over a subject's notes in the roll, and say here which subject it is."
        )
        melodies, selected = [subject.notes for subject in analysis.subjects], _selected(piece)
        for index, subject in enumerate(analysis.subjects):
            with st.container(horizontal=True, vertical_alignment="center"):
                entries = sum(entry.subject == subject.name for entry in analysis.entries)
                bar = piece.bar_at(subject.notes[0].start).number
                st.markdown(f"**Subject {subject.name}**: {len(subject.notes)} notes from bar {bar}; {entries} entries")
                others = melodies[:index], melodies[index + 1 :]
                _button(f"Use selection as {subject.name}", [*others[0], selected, *others[1]], bool(selected))
                _button(f"Remove {subject.name}", [*others[0], *others[1]], len(melodies) > 1)
        with st.container(horizontal=True):
            _button(
                "Add selection as a subject", [*melodies, selected], bool(selected) and len(melodies) < len(NAMES) - 1
            )
            _button("Find them automatically", [], bool(state.project().subjects))


def _button(label: str, melodies: Sequence[tuple[Note, ...]], enabled: bool) -> None:
    st.button(label, disabled=not enabled, on_click=lambda: restart(subjects=tuple(melodies)))


def _selected(piece: Score) -> tuple[Note, ...]:
    """The piece's notes from the first selected to the last, in the voice that has most of them."""
    bench = Bench.of(PAGE)
    if not bench.selection or not bench.selection.notes or len(bench.score.voices) != len(piece.voices):
        return ()
    voice = mode(voice for voice, _ in bench.selection.notes)
    shown = bench.score.voices[voice]
    starts = [shown[index].start for own, index in bench.selection.notes if own == voice and index < len(shown)]
    notes = tuple(note for note in piece.voices[voice] if starts and min(starts) <= note.start <= max(starts))
    return notes if FEWEST_NOTES <= len(notes) <= MOST_NOTES else ()
