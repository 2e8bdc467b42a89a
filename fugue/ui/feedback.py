"""How every page shows the progress of a long job, and lets its user stop it."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import count

import streamlit as st

from fugue.errors import FugueError
from fugue.score import Score
from fugue.ui import address, session
from fugue.ui import player as players

Show = Callable[[Score], None]
QUIET_SECONDS = 0.35  # A job that is over by then shows nothing, and the bar moves no oftener.
WAKING = "Waking the model. The first time on a computer it is compiled for the processor, which can take a minute."
WAKING_SECONDS = 2  # A job waits so long for the first take, rather than do the same work beside it.
COMPILING = "Compiling the model for this processor. That is done only once…"
awake = threading.Event()  # Set once the server has written its first take.
_serial = count()
_compiler = logging.getLogger("fugue.compiled")
_compiler.setLevel(logging.INFO)


class Meter(logging.Handler):
    """The `progress` of a job. Any click or slider ends the job at its next report, as does closing the tab."""

    def __init__(self, label: str, player: str | None, show: Show | None, on_stop: Callable[[], None] | None) -> None:
        super().__init__()
        self.thread = threading.get_ident()
        self.label, self.player, self.show, self.on_stop = label, player, show, on_stop
        self.place = st.empty()
        self.is_open = False
        self.started = time.monotonic()
        self.due = self.started + QUIET_SECONDS

    def __call__(self, share: float, so_far: Callable[[], Score] | None = None) -> None:
        session.end_if_overtaken()
        if (now := time.monotonic()) < self.due:
            return
        if not self.is_open:
            self._open()
        self.bar.progress(min(max(float(share), 0.0), 1.0), self.label + _time_left(now - self.started, share))
        if self.show and so_far:
            with self.feed.container():
                self.show(so_far())
        self.due = time.monotonic() + max(QUIET_SECONDS, 4 * (time.monotonic() - now))

    def emit(self, record: logging.LogRecord) -> None:
        """A kernel has to be compiled."""
        if record.thread == self.thread:
            if not self.is_open:
                self._open()
            self.bar.progress(0.0, COMPILING)

    def _open(self) -> None:
        """The bar floats over the page, so that nothing moves when it comes and goes."""
        self.is_open = True
        address.write()
        with self.place.container(key=f"working-{next(_serial)}", gap=None):
            with st.container(horizontal=True, vertical_alignment="center", key=f"meter-{next(_serial)}"):
                self.bar = st.empty()
                stop = self.on_stop and session.callback(self.on_stop)
                st.button("Stop", f"stop-{next(_serial)}", on_click=stop, icon=":material/stop:")
            self.feed = st.container(key=f"unseen-{next(_serial)}").empty()
            if self.player:
                players.stage(self.player)


@contextmanager
def working(
    label: str, *, player: str | None = None, show: Show | None = None, on_stop: Callable[[], None] | None = None
) -> Iterator[Meter]:
    """Yield the `progress` for a long job: a bar with the time left, and a Stop button.

    The music so far goes to `show`, which may stream it to the player named `player`. Stop reruns the page: a job
    that starts without a click must note in `on_stop` that it is not to start again.
    """
    meter = Meter(label, player, show, on_stop)
    _compiler.addHandler(meter)
    try:
        with nullcontext() if awake.is_set() else st.spinner(WAKING):
            awake.wait(WAKING_SECONDS)
            yield meter
    except FugueError:
        meter.place.empty()
        raise
    finally:
        _compiler.removeHandler(meter)
    meter.place.empty()


def _time_left(elapsed: float, share: float) -> str:
    if elapsed < 2 or share < 0.02:
        return "…"
    seconds = elapsed * (1 - share) / share
    left = f"{round(seconds / 60)} min" if seconds > 100 else f"{max(1, round(seconds))} s"
    return "… " + f"about {left} left".replace(" ", "\N{NO-BREAK SPACE}")
