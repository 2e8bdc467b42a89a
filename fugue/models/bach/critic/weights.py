"""The critic's weights on disk, and how they adapt to a piece: by what it does more often than Bach at large."""

from functools import cache
from typing import NamedTuple

import numpy as np

from fugue.models.bach.critic import ensemble, line
from fugue.models.bach.critic.scene import EVENTS
from fugue.storage import ASSETS, atomic

SHIPPED = ASSETS / "critic.npz"
CHANCE = 4  # So many sightings of an event say little about a piece.
# A piece's repetitions are no licence for more, and its pace and rests are what these events are measured from.
UNADAPTED = line.RETURN, line.LOOP, line.MOTIF, line.PACE, line.RESTS, ensemble.CIRCLING, ensemble.RUN, ensemble.COPY


class Habits(NamedTuple):
    """The events that Bach's fugues have."""

    events: np.ndarray
    kinds: np.ndarray
    shares: np.ndarray  # Among those of their kind.

    @classmethod
    def of(cls, listed: np.ndarray) -> "Habits":
        found, counts = np.unique(listed[~np.isin(listed // EVENTS, UNADAPTED)], return_counts=True)
        kinds, events = np.divmod(found[counts >= CHANCE], EVENTS)
        counts = counts[counts >= CHANCE]
        return cls(events, kinds, counts / np.bincount(kinds, counts)[kinds])

    def peculiarities(self, listed: np.ndarray) -> np.ndarray:
        """For each event, the logarithm of how much more often a piece has it.

        Music that lies halfway between the piece and Bach at large gains nothing by more events, or by fewer.
        """
        counts, found = count(listed)[self.events], np.zeros(EVENTS, np.float32)
        totals = np.bincount(self.kinds, counts)[self.kinds]
        excess = np.log((counts + CHANCE) / (totals * self.shares + CHANCE))
        halfway = (counts / totals.clip(1) + self.shares) / 2
        found[self.events] = excess - np.bincount(self.kinds, excess * halfway)[self.kinds]
        return found


def count(listed: np.ndarray) -> np.ndarray:
    return np.bincount(listed % EVENTS, minlength=EVENTS)


@cache
def load_critic(name: str) -> np.ndarray:
    """By style and search: "fugue", "fugue quick", "whole fugue", "chorale" or "chorale quick"."""
    with np.load(SHIPPED) as file:
        return file[name].astype(np.float32)


@cache
def load_habits() -> Habits:
    with np.load(SHIPPED) as file:
        return Habits(*(file[name] for name in Habits._fields))


def save(changed: dict[str, np.ndarray]) -> None:
    """Replace some of the shipped arrays."""
    with np.load(SHIPPED) as file:
        arrays: dict = {**file, **changed}
    with atomic(SHIPPED) as scratch, scratch.open("wb") as out:
        np.savez_compressed(out, **arrays)
    load_critic.cache_clear()
    load_habits.cache_clear()
