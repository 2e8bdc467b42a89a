"""Faults of harmony and counterpoint: marked in the player, listed under it, and mended on a click."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from fugue.analysis.faults import RULE_SETS, Fault, Rules, choose_rules, find_faults
from fugue.compose.mend import changed_notes, mend, mend_errors
from fugue.errors import FugueError
from fugue.project import Work
from fugue.score import Score
from fugue.ui import memory, messages, state, widgets
from fugue.ui.feedback import working
from fugue.ui.messages import plain
from fugue.ui.player import Group, Mark, Selection, cue
from fugue.ui.rework.bench import Bench

LISTED = 60
TOLD = 8  # So many changed notes are named.
MENDING = "Mending"
MENDED_COLOUR = "#1a9850"
ICONS = {"error": ":red[:material/error:]", "warning": ":orange[:material/warning:]"}


def _rules(bench: Bench) -> Rules:
    return state.choices().rules or choose_rules(bench.score)


def visible_faults(bench: Bench) -> list[Fault]:
    score, rules, (first, last) = bench.score, _rules(bench), bench.bars
    faults = memory.remembered("faults", (score, rules), lambda: find_faults(score, rules=rules), size=4)
    return [fault for fault in faults if first <= fault.bar <= last]


def marks(bench: Bench, faults: Sequence[Fault]) -> list[Mark]:
    return [Mark(f.told(bench.names), f.start, f.end, f.notes, f.severity) for f in faults]


def mended_notes(bench: Bench) -> list[Group]:
    if not bench.mended or bench.work != bench.mended[1]:
        return []
    changes = changed_notes(bench.mended[0].score, bench.score)
    return [Group("mended", [(change.voice, change.note) for change in changes], MENDED_COLOUR)]


def listing(bench: Bench, faults: Sequence[Fault]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        _choice_of_rules(bench)
        text = "Move as few notes as will cure them, from the first to the last. Locked and edited notes stay."
        has_errors = any(fault.severity == "error" for fault in faults)
        asked = has_errors and st.button("Mend all errors", help=text, icon=":material/healing:")
    if asked:
        with messages.attempting(MENDING):
            _mend_all(bench)
        st.rerun()
    messages.refusal(MENDING)
    if bench.mended and bench.work in bench.mended:
        _audition(bench, *bench.mended)
    if faults:
        _rows(bench, faults)
    else:
        st.success("No faults found in bars {} to {}.".format(*bench.bars), icon=":material/check:")


def _choice_of_rules(bench: Bench) -> None:
    rules, how = _rules(bench), "" if state.choices().rules else ", chosen to suit the piece"
    looks = {"format_func": str.capitalize, "label_visibility": "collapsed"}
    widgets.control(st.segmented_control, "Rules", list(RULE_SETS), value=rules, apply=_choose, **looks)
    st.caption(f"{rules.capitalize()} rules{how}: {RULE_SETS[rules]}.")


def _choose(rules: Rules | None) -> None:
    state.choose("Rules", rules=rules)


def _rows(bench: Bench, faults: Sequence[Fault]) -> None:
    counts, errors = Counter(fault.kind for fault in faults), sum(fault.severity == "error" for fault in faults)
    title = f"Faults found: {_counted(errors, 'error')} and {_counted(len(faults) - errors, 'warning')}"
    text = "An error costs marks; a warning is worth a second look. Choose kinds to list only those."
    kinds = st.pills(title, counts, format_func=lambda k: f"{k}: {counts[k]}", selection_mode="multi", help=text)
    chosen = [fault for fault in faults if not kinds or fault.kind in kinds]
    with st.container(border=True, height=290 if len(chosen) > 8 else "content", gap=None):
        for number, fault in enumerate(chosen[:LISTED]):
            _row(bench, fault, f"{bench.page}-fault-{number}")
        if len(chosen) > LISTED:
            st.caption(f"The other {len(chosen) - LISTED} are marked in the player; `fugue check` lists them all.")


def _row(bench: Bench, fault: Fault, key: str) -> None:
    headline = fault.headline(bench.names)
    label = f"{ICONS[fault.severity]} **{plain(headline)}**{plain(fault.told(bench.names).removeprefix(headline))}"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        with st.container():
            widgets.button(label, partial(_hear, bench, fault), key=key, type="tertiary", wrap=True)
        looks = {"key": f"mend-{key}", "type": "tertiary", "icon": ":material/healing:"}
        widgets.button("Mend", partial(_mend, bench, bench.work, fault), MENDING, **looks)


def _counted(count: int, word: str) -> str:
    return f"{count} {word}{'s' * (count != 1)}"


def _hear(bench: Bench, fault: Fault) -> None:
    """Play it, and select it so that it is ready to be rewritten."""
    first = max(bench.score.bar_at(fault.start).number, fault.bar - 1, bench.bars[0])
    bench.selection = Selection((first, fault.bar), fault.voices)
    cue(bench.page, max(fault.start, bench.score.bar(first).start), fault.end)


def _mend(bench: Bench, listed: Work, fault: Fault) -> None:
    if listed != bench.work:
        return  # A second click, on a list that the first has outdated.
    mended = mend(bench.score, fault, _rules(bench), bench.work.locked_voices)
    if mended is None:
        raise FugueError(f"moving a few unlocked notes does not cure the {fault.kind} in bar {fault.bar}; try Rewrite")
    _offer(bench, f"Mend bar {fault.bar}", mended)


def _mend_all(bench: Bench) -> None:
    with working("Mending") as meter:
        mended = mend_errors(bench.score, _rules(bench), bench.work.locked_voices, bench.bars, meter)
    if mended == bench.score:
        raise FugueError("moving a few unlocked notes cures none of these errors; try Rewrite")
    _offer(bench, "Mend all errors", mended)


def _offer(bench: Bench, what: str, mended: Score) -> None:
    """It becomes the page's music at once, so that what is heard is always what is saved."""
    bench.mended = bench.work, replace(bench.work, score=mended)
    _turn_to(bench, what, bench.mended[1])


def _turn_to(bench: Bench, what: str, work: Work) -> None:
    bench.edit(what, lambda _: work)
    if bench.mended:
        changes = changed_notes(*(each.score for each in bench.mended))
        start, end = min(change.new.start for change in changes), max(change.new.end for change in changes)
        first, bar = bench.score.bar(bench.bars[0]), bench.score.bar_at(start).metre.bar
        cue(bench.page, max(start - bar / 2, first.start), min(end + bar / 2, bench.score.end))


def _audition(bench: Bench, before: Work, after: Work) -> None:
    told = [change.told(after.score) for change in changed_notes(before.score, after.score)]
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        for label, work in ("As it was", before), ("Mended", after):
            looks = {"type": "primary" if work == bench.work else "secondary", "icon": ":material/play_arrow:"}
            widgets.button(label, partial(_turn_to, bench, label, work), MENDING, key=f"mend-{label}", **looks)
        st.caption(plain("; ".join(told[:TOLD]) + (f"; and {len(told) - TOLD} more." if told[TOLD:] else ".")))
