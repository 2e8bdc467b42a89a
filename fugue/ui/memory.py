"""A tab's memory of its latest results, and of the job that its user stopped. None of it is the user's work."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from fugue.ui import session, widgets

REMEMBERED = 16

T = TypeVar("T")


@dataclass
class _Memory:
    by_topic: dict[str, dict[Any, Any]] = field(default_factory=dict)
    stopped: object = None


def known(topic: str) -> dict[Any, Any]:
    return session.get(_Memory).by_topic.setdefault(topic, {})


def remembered(topic: str, key: object, make: Callable[[], T], size: int = REMEMBERED) -> T:
    """What `make` gave this tab for this key, if that is among the latest `size` on the topic."""
    kept = known(topic)
    found = kept.pop(key) if key in kept else make()
    kept[key] = found
    for oldest in list(kept)[:-size]:
        kept.pop(oldest, None)
    return found


def stop(job: object) -> None:
    """The next run is not to start this job again."""
    session.get(_Memory).stopped = job


def is_stopped(job: object) -> bool:
    return session.get(_Memory).stopped == job


def carry_on_button() -> None:
    widgets.button("Carry on", lambda: stop(None), icon=":material/resume:")
