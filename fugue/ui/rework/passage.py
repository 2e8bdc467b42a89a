"""Rewriting and locking a passage: some bars of some voices."""

from dataclasses import replace

import streamlit as st

from fugue.compose.rewrite import rewrite
from fugue.errors import FugueError
from fugue.score import Score
from fugue.ui import controls, state
from fugue.ui.feedback import reporting, working
from fugue.ui.player import Selection, cue
from fugue.ui.rework.bench import Bench

ALTERNATIVES = 3
USUAL_BARS = 2  # The last so many are selected until the user chooses others.


def tool(bench: Bench) -> None:
    selection = _selection(bench)
    _selector(bench, selection)
    with st.container(horizontal=True, vertical_alignment="center"):
        text = "Write the selection again, so that it joins what is around it. Locked and edited notes stay."
        asked = st.button("Write alternatives", help=text, type="primary", icon=":material/autorenew:")
        for label, icon, locked in (("Lock notes", "lock", True), ("Unlock notes", "lock_open", False)):
            text = "Keep the selected notes in every rewrite." if locked else "Let rewrites change the selection again."
            st.button(label, help=text, icon=f":material/{icon}:", on_click=_lock, args=[bench, locked])
        if bench.alternatives:
            _audition(bench)
    if asked:
        with reporting():
            _rewrite(bench, selection)
            st.rerun()


def _selection(bench: Bench) -> Selection:
    first, last = bench.bars
    free = tuple(voice for voice in range(len(bench.names)) if voice not in bench.work.locked_voices)
    return bench.selection or Selection((max(first, last - USUAL_BARS + 1), last), free)


def _selector(bench: Bench, selection: Selection) -> None:
    def choose(bars: tuple[int, int] | None = None, voices: list[int] | None = None) -> None:
        old = _selection(bench)
        bench.selection = Selection(bars or old.bars, old.voices if voices is None else tuple(sorted(voices)))

    (first, last), key, voices = selection.bars, bench.page, range(len(bench.names))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        binding = controls.bound(f"{key}-first", first, lambda bar: choose(bars=(bar, max(bar, last))))
        st.number_input("From bar", *bench.bars, width=130, help="Or drag across the notes in the player.", **binding)
        binding = controls.bound(f"{key}-last", last, lambda bar: choose(bars=(min(first, bar), bar)))
        st.number_input("To bar", *bench.bars, width=130, **binding)
        binding = controls.bound(f"{key}-voices", list(selection.voices), lambda chosen: choose(voices=chosen))
        st.pills("Voices", voices, format_func=bench.names.__getitem__, selection_mode="multi", **binding)
        locked = list(bench.work.locked_voices)
        binding = controls.bound(f"{key}-locked", locked, lambda chosen: bench.edit(lambda w: w.lock_voices(chosen)))
        text = "No rewrite touches these, in any bar."
        names = bench.names
        st.pills("Locked voices", voices, format_func=names.__getitem__, selection_mode="multi", help=text, **binding)


def _lock(bench: Bench, locked: bool) -> None:
    bars, voices, _ = bench.selection = _selection(bench)
    bench.edit(lambda work: work.lock_bars(bars, voices, locked))


def _rewrite(bench: Bench, selection: Selection) -> None:
    """The first alternative becomes the page's music at once, so that what is heard is always what is saved."""
    work, bench.selection = bench.work, selection
    voices = [voice for voice in selection.voices if voice not in work.locked_voices]
    if not voices:
        raise FugueError("choose a voice that is not locked")
    found = [work]
    with working("Writing alternatives") as meter:
        for number in range(ALTERNATIVES):
            bench.rewrites += 1
            settings = replace(bench.settings, seed=bench.settings.seed + bench.rewrites)

            def progress(share: float, _: object, done: int = number) -> None:
                meter((done + share) / ALTERNATIVES)

            score = rewrite(work.score, selection.bars, voices, settings, progress, silences=work.silences)
            if all(_sound(other.score) != _sound(score) for other in found):
                found.append(replace(work, score=score))
    if len(found) == 1:
        raise FugueError("the model found nothing else to write there; select more, unlock notes or lower the power")
    bench.alternatives = found
    state.do(state.project().with_work(bench.page, found[1]))


def _audition(bench: Bench) -> None:
    def hear(number: int) -> None:
        state.amend(state.project().with_work(bench.page, bench.alternatives[number]))
        first, last = _selection(bench).bars
        before, after = max(first - 1, bench.bars[0]), min(last + 1, bench.bars[1])
        cue(bench.page, bench.score.bar(before).start, bench.score.bar(after).end)

    st.segmented_control(
        "Alternatives",
        range(len(bench.alternatives)),
        format_func=lambda number: f"Alternative {number}" if number else "As it was",
        required=True,
        label_visibility="collapsed",
        **controls.bound(f"{bench.page}-alternative", bench.alternatives.index(bench.work), hear),
    )
    st.button("Keep this one", icon=":material/check:", on_click=bench.alternatives.clear)


def _sound(score: Score) -> list[list[tuple]]:
    return [[note[:3] for note in voice] for voice in score.voices]
