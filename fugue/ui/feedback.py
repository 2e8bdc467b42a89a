"""How every page reports errors and progress, and shows a user's own words."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count

import streamlit as st

from fugue.errors import FugueError
from fugue.score import Score
from fugue.ui import player as players

Show = Callable[[Score], None]
QUIET_SECONDS = 0.35  # A job that is over by then shows nothing, and the bar moves no oftener.
_serial = count()


def plain(text: str) -> str:
    """Text that Markdown shows as it is, with no links, images, emoji or formulas."""
    return re.sub(r"([!-/:-@\[-`{-~])", lambda found: f"\\{found[1]}" + "\u2060" * (found[1] in ":.@"), text)


def sentence(error: FugueError) -> str:
    message = str(error)
    return plain(f"{message[:1].upper()}{message[1:].rstrip('.')}.")


@contextmanager
def reporting() -> Iterator[None]:
    """Show a FugueError where it happens, and go on after the block."""
    try:
        yield
    except FugueError as error:
        st.error(sentence(error), icon=":material/error:")


class Meter:
    """The `progress` of a job. Any click or slider ends the job at its next report, by Streamlit's own rerun."""

    def __init__(self, label: str, player: str | None, show: Show | None, on_stop: Callable[[], None] | None) -> None:
        self.label, self.player, self.show, self.on_stop = label, player, show, on_stop
        self.place = st.empty()
        self.is_open = False
        self.started = time.monotonic()
        self.due = self.started + QUIET_SECONDS

    def __call__(self, share: float, so_far: Callable[[], Score] | None = None) -> None:
        st.session_state.get("history")  # Touching the state is where Streamlit ends a run that has been overtaken.
        if (now := time.monotonic()) < self.due:
            return
        if not self.is_open:
            self._open()
        self.bar.progress(min(max(float(share), 0.0), 1.0), self.label + _time_left(now - self.started, share))
        if self.show and so_far:
            with self.feed.container():
                self.show(so_far())
        self.due = time.monotonic() + max(QUIET_SECONDS, 4 * (time.monotonic() - now))

    def _open(self) -> None:
        """The bar floats over the page, so that nothing moves when it comes and goes."""
        self.is_open = True
        with self.place.container(key=f"working-{next(_serial)}", gap=None):
            with st.container(horizontal=True, vertical_alignment="center", key=f"meter-{next(_serial)}"):
                self.bar = st.empty()
                st.button("Stop", f"stop-{next(_serial)}", on_click=self.on_stop, icon=":material/stop:")
            self.feed = st.container(key=f"unseen-{next(_serial)}").empty()
            if self.player:
                players.stage(self.player)


@contextmanager
def working(
    label: str, *, player: str | None = None, show: Show | None = None, on_stop: Callable[[], None] | None = None
) -> Iterator[Meter]:
    """Yield the `progress` for a long job: a bar with the time left, and a Stop button.

    The music so far streams into the player named `player`, or goes to `show`. Stop reruns the page: a job that starts
    without a click must note in `on_stop` that it is not to start again.
    """
    if player and not show:
        show = partial(players.stream, player)
    meter = Meter(label, player, show, on_stop)
    try:
        yield meter
    except FugueError:
        meter.place.empty()
        raise
    meter.place.empty()


def _time_left(elapsed: float, share: float) -> str:
    if elapsed < 2 or share < 0.02:
        return "…"
    seconds = elapsed * (1 - share) / share
    return f"… about {round(seconds / 60)} min left" if seconds > 100 else f"… about {max(1, round(seconds))} s left"
