"""Faults of counterpoint, marked in the player and listed under it."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import streamlit as st

from fugue.analysis.faults import Fault, find_faults
from fugue.ui import widgets
from fugue.ui.messages import plain
from fugue.ui.player import Mark, Selection, cue
from fugue.ui.rework.bench import Bench

LISTED = 60


def visible_faults(bench: Bench) -> list[Fault]:
    first, last = bench.bars
    return [fault for fault in find_faults(bench.score, bench.score.bar(first).start) if fault.bar <= last]


def marks(bench: Bench, faults: Sequence[Fault]) -> list[Mark]:
    return [
        Mark(f"{fault.headline(bench.names)}. {fault.rule}", fault.start, fault.end, fault.notes) for fault in faults
    ]


def listing(bench: Bench, faults: Sequence[Fault]) -> None:
    if not faults:
        st.success("No faults found in bars {} to {}.".format(*bench.bars), icon=":material/check:")
        return
    counts = Counter(fault.kind for fault in faults)
    text = "Choose kinds to list only those. Bach breaks each of these rules now and then."
    kinds = st.pills(
        "Faults found", counts, format_func=lambda k: f"{k}: {counts[k]}", selection_mode="multi", help=text
    )
    chosen = [fault for fault in faults if not kinds or fault.kind in kinds]
    with st.container(border=True, height=240 if len(chosen) > 6 else "content", gap=None):
        for number, fault in enumerate(chosen[:LISTED]):
            label, key = f"**{plain(fault.headline(bench.names))}.** {fault.rule}", f"{bench.page}-fault-{number}"
            widgets.button(label, partial(_hear, bench, fault), key=key, type="tertiary", icon=":material/play_circle:")
        if len(chosen) > LISTED:
            st.caption(f"The other {len(chosen) - LISTED} are marked in the player; `fugue check` lists them all.")


def _hear(bench: Bench, fault: Fault) -> None:
    """Play it, and select it so that it is ready to be rewritten."""
    first = max(bench.score.bar_at(fault.start).number, fault.bar - 1, bench.bars[0])
    bench.selection = Selection((first, fault.bar), fault.voices)
    cue(bench.page, max(fault.start, bench.score.bar(first).start), fault.end)
