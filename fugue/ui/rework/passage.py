"""Rewriting and locking a passage: some bars of some voices."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from fugue.compose.rewrite import rewrite
from fugue.errors import FugueError
from fugue.project import Work
from fugue.score import Score
from fugue.ui import messages, session, widgets
from fugue.ui.feedback import working
from fugue.ui.player import Selection, cue
from fugue.ui.rework.bench import REWRITE, Bench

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
            widgets.button(label, partial(_lock, bench, locked), REWRITE, help=text, icon=f":material/{icon}:")
        if bench.alternatives:
            _audition(bench)
    messages.refusal(REWRITE)
    if asked:
        with messages.attempting(REWRITE):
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

    def lock(voices: list[int]) -> None:
        bench.edit("Locked voices", lambda work: work.lock_voices(voices))

    (first, last), voices, names = selection.bars, range(len(bench.names)), bench.names
    bar: Any = partial(widgets.control, st.number_input, place=REWRITE, width=130)
    many: dict[str, Any] = {"format_func": lambda voice: messages.plain(names[voice]), "selection_mode": "multi"}
    pills: Any = partial(widgets.control, st.pills, place=REWRITE, **many)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = "Or drag across the notes in the player."
        bar("From bar", *bench.bars, value=first, apply=lambda new: choose(bars=(new, max(new, last))), help=text)
        bar("To bar", *bench.bars, value=last, apply=lambda new: choose(bars=(min(first, new), new)))
        pills("Voices", voices, value=list(selection.voices), apply=lambda new: choose(voices=new))
        text = "No rewrite touches these, in any bar."
        pills("Locked voices", voices, value=list(bench.work.locked_voices), apply=lock, help=text)


def _lock(bench: Bench, locked: bool) -> None:
    bars, voices, _ = bench.selection = _selection(bench)
    bench.edit(f"{'Lock' if locked else 'Unlock'} {_told(bars)}", lambda work: work.lock_bars(bars, voices, locked))


def _told(bars: tuple[int, int]) -> str:
    return f"bar {bars[0]}" if bars[0] == bars[1] else "bars {} to {}".format(*bars)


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
    session.end_if_overtaken()
    bench.edit(f"Rewrite {_told(selection.bars)}", lambda _: found[1])
    bench.alternatives = found


def _audition(bench: Bench) -> None:
    """Buttons, so that the one that is chosen plays on a click too."""

    def hear(label: str, work: Work) -> None:
        bench.edit(label, lambda _: work)
        first, last = _selection(bench).bars
        before, after = max(first - 1, bench.bars[0]), min(last + 1, bench.bars[1])
        cue(bench.page, bench.score.bar(before).start, bench.score.bar(after).end)

    for number, work in enumerate(bench.alternatives):
        label, is_chosen = f"Alternative {number}" if number else "As it was", work == bench.work
        looks = {"type": "primary" if is_chosen else "secondary", "icon": ":material/play_arrow:"}
        widgets.button(label, partial(hear, label, work), REWRITE, key=f"alternative-{number}", **looks)
    widgets.button("Keep this one", bench.alternatives.clear, REWRITE, icon=":material/check:")


def _sound(score: Score) -> list[list[tuple]]:
    return [[note[:3] for note in voice] for voice in score.voices]
