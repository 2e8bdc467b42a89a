"""The critic's events that concern what sounds together, family by family."""

import numpy as np

from fugue.compiled import kernel
from fugue.models.bach.critic import ROOM
from fugue.models.bach.critic.ensemble import CHORD, _progression, pair_events
from fugue.models.bach.critic.scene import Scene, chord_at, emit
from fugue.models.bach.cues import ONSET
from fugue.theory.metre import HALF_BAR, PULSE

PAIRS, CHORDS, PROGRESSIONS, FAMILIES = range(4)


@kernel
def list_vertical_events(music: np.ndarray, scene: Scene, family: int) -> np.ndarray:
    events = np.zeros(ROOM * music.size, np.int64)
    for t in range(2 * scene.moments[0].pulse, len(music)):
        here, (bass, _, chord) = scene.moments[t], chord_at(music, t)
        for v in range(music.shape[1] * (family == PAIRS)):
            pair_events(music, scene, t, v, events)
        if family == CHORDS and (here.stress >= PULSE or music[t].max() >= ONSET):
            emit(events, (CHORD, min(max(here.stress, 1), HALF_BAR), chord, min((music[t] > 0).sum(), 3)))
        if family == PROGRESSIONS and bass and here.stress >= PULSE:
            _progression(music, here, t, events)
    return events[1 : events[0] + 1]
