"""The critic: how much a passage is like Bach's rather than like the search's own.

It is a weight for each kind of event, from a single leap to the course of two bars. An event is charged at the cell
that completes it, so the same weights shape each choice and judge whole phrases. `lab.critic` trains them.
"""

import numpy as np

from fugue.compiled import inner, kernel
from fugue.models.bach.critic.ensemble import pair_events, step_events
from fugue.models.bach.critic.line import melody_events, rhythm_events
from fugue.models.bach.critic.scene import EVENTS, Scene, action_of

ROOM = 128  # For the events of one cell.


@inner
def sound_events(music: np.ndarray, scene: Scene, t: int, v: int, out: np.ndarray) -> None:
    """Those that wait for the cell's pitch. The voices below have chosen, and those above are not looked at."""
    melody_events(music, scene, t, v, out)
    pair_events(music, scene, t, v, out)
    if v == 0:
        step_events(music, scene, t, out)


@inner
def verdict(weights: np.ndarray, events: np.ndarray) -> float:
    """The sum of their weights. It empties the list."""
    total = 0.0
    for index in range(1, events[0] + 1):
        total += weights[events[index] & EVENTS - 1]
    events[0] = 0
    return total


@kernel
def list_events(music: np.ndarray, scene: Scene, start: int, stop: int) -> np.ndarray:
    events = np.zeros(ROOM * (stop - start) * music.shape[1], np.int64)
    for t in range(start, stop):
        for v in range(music.shape[1]):
            rhythm_events(music, scene, t, v, action_of(music, t, v), events)
            sound_events(music, scene, t, v, events)
    return events[1 : events[0] + 1]
