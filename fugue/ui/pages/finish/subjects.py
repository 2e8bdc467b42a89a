"""The tool that corrects the subjects that were found."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import mode

import streamlit as st

from fugue.analysis.subjects import FEWEST_NOTES, MOST_NOTES, NAMES, Analysis
from fugue.errors import FugueError
from fugue.score import Note, Score
from fugue.ui import messages, state, widgets
from fugue.ui.pages.finish.task import attempt, replanned
from fugue.ui.player import NoteAddress, Selection
from fugue.ui.rework.bench import Bench

TOOL = "Correct the subjects"
Melody = tuple[Note, ...]


def tool(piece: Score, analysis: Analysis, bench: Bench) -> None:
    marked = tuple(bench.shown.voices[voice][index] for voice, index in taken(bench.selection, bench.shown, piece))
    if marked:
        st.caption(
            f"{len(marked)} notes from bar {piece.bar_at(marked[0].start).number} are marked. Which subject is it?"
        )
    else:
        st.caption("Drag over a subject's notes in the player, and say here which subject it is.")
    melodies = [subject.notes for subject in analysis.subjects]
    for index, subject in enumerate(analysis.subjects):
        with st.container(horizontal=True, vertical_alignment="center"):
            entries = sum(entry.subject == subject.name for entry in analysis.entries)
            bar = piece.bar_at(subject.notes[0].start).number
            st.markdown(f"**Subject {subject.name}**: {len(subject.notes)} notes from bar {bar}; {entries} entries")
            before, after = melodies[:index], melodies[index + 1 :]
            _button(f"Use selection as {subject.name}", [*before, marked, *after], marked)
            _button(f"Remove {subject.name}", [*before, *after], disabled=len(melodies) < 2)
    with st.container(horizontal=True):
        _button("Add selection as a subject", [*melodies, marked], marked)
        _button("Find them automatically", [], disabled=not state.project().subjects)
    messages.refusal(TOOL)


def taken(selection: Selection | None, shown: Score, piece: Score) -> list[NoteAddress]:
    """The piece's own notes from the first selected to the last, in the voice that has most of them."""
    if not selection or not selection.notes:
        return []
    voice = mode(voice for voice, _ in selection.notes)
    indices = [index for own, index in selection.notes if own == voice]
    notes = shown.voices[voice] if voice < len(shown.voices) else ()
    within = range(min(indices), min(max(indices) + 1, len(notes)))
    return [(voice, index) for index in within if not notes[index].new and notes[index].start < piece.end]


def _button(label: str, melodies: Sequence[Melody], marked: Melody | None = None, disabled: bool = False) -> None:
    def use() -> None:
        if marked is not None:
            _check(marked, len(melodies))
        attempt(label, replanned(subjects=tuple(melodies)))

    widgets.button(label, use, TOOL, disabled=disabled)


def _check(marked: Melody, subjects: int) -> None:
    if not marked:
        raise FugueError("no notes of the piece itself are marked; drag over a subject's notes in the player first")
    if not FEWEST_NOTES <= len(marked) <= MOST_NOTES:
        raise FugueError(f"a subject has {FEWEST_NOTES} to {MOST_NOTES} notes, not {len(marked)}")
    if subjects >= len(NAMES):
        raise FugueError(f"a fugue can have {len(NAMES) - 1} subjects at most")
