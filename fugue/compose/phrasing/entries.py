"""Choosing the next entry: which statement of the piece it is made from, in which key and voice, and when."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from fugue.compose.canvas import Canvas
from fugue.compose.phrasing.joining import agree
from fugue.compose.phrasing.material import Material, Statement
from fugue.compose.phrasing.odds import LONGEST_LINK, SHORT_LINK, key_question, odds, pick
from fugue.compose.phrasing.plan import Plan
from fugue.compose.search.manner import Manner
from fugue.theory.intervals import OCTAVE
from fugue.theory.keys import KEYS, signatures_apart, transposed

RISES = np.arange(OCTAVE)
# Factors on the odds of an entry. A seldom choice is made when there is little else, and an unlikely one when nothing.
SELDOM, UNLIKELY = 0.3, 0.01
COMFORT = 4  # Semitones: the spread of entries about the middle of their voice.


class Choice(NamedTuple):
    source: Statement
    entry: Statement
    follows: bool  # Whether the music before it can be that which came before its source.


class Entries:
    """Tables are (sources, rises, voices): each variant of a subject, on each pitch class, in each voice."""

    def __init__(self, piece: Material, canvas: Canvas, manner: Manner, limit: int) -> None:
        self.piece, self.canvas, self.limit, self.sources = piece, canvas, limit, piece.variants
        self.bar, beat = int(canvas.grid.bar[-1]), int(canvas.grid.beat[-1])
        self.stride = self.bar // 2 if self._enters_by_half_bars() and self.bar % (2 * beat) == 0 else self.bar
        self.starts, self.ends, self.keys, self.voices, self.literal = np.array(
            [(each.start, each.stops[-1], each.key, each.voice, each.literal) for each in self.sources]
        ).T
        self.semitones, self.fits = self._transpositions(manner)

    def choose(
        self, plan: Plan, subject: str, link: int, restated: bool, whole: bool, rng: np.random.Generator
    ) -> Choice | None:
        """After a link of about so many steps. Its company may be `restated`, and its link too if `whole`.

        A short link leaves no time to reach a new harmony, so it too must have been heard before.
        """
        table = (
            self.fits * self._voice_odds(plan) * self._key_odds(plan, link)[transposed(self.keys[:, None], RISES), None]
        )
        table *= np.array([each.subject == subject for each in self.sources])[:, None, None]
        if restated or whole:  # Its company lies best in the same voices, and says most on other notes.
            table *= np.where(self.voices[:, None] == np.arange(table.shape[2]), 1, SELDOM**2)[:, None]
            table[:, 0] *= SELDOM
        free = plan.stop + max(link, self.bar * 3 // 4)
        free += (self.starts - free) % self.stride
        attached, meets = self._junctions(plan, link)
        wanted = whole or link < self.bar // 2
        starts = np.array([free, attached])
        weights = np.array([table * (UNLIKELY if wanted else 1), table * meets[..., None] * wanted])
        weights *= (starts + self.ends - self.starts <= self.limit)[..., None, None]
        while weights.any():
            chosen = follows, index, rise, voice = np.unravel_index(
                pick(range(weights.size), weights.ravel(), rng), weights.shape
            )
            source, start = self.sources[index], int(starts[follows, index])
            entry = source.moved(int(voice), start - source.start, int(self.semitones[index, rise, voice]))
            has_room = self.canvas.free[start : entry.stops[-1], voice].all()
            if has_room and all(agree(each, entry) for each in plan.entries[-2:]):
                return Choice(source, entry, bool(follows))
            weights[chosen] = 0
        return None

    def waiting(self, plan: Plan) -> set[int]:
        """The voices that have yet to come in."""
        silent = np.flatnonzero(~self.canvas.grid.pitch.any(axis=0)).tolist()
        return set(silent) - {entry.voice for entry in plan.entries}

    def _enters_by_half_bars(self) -> bool:
        pairs = ((a, b) for a in self.piece.statements[:8] for b in self.piece.statements if a.subject == b.subject)
        return any(2 * ((b.arrival - a.arrival) % self.bar) == self.bar for a, b in pairs)

    def _transpositions(self, manner: Manner) -> tuple[np.ndarray, np.ndarray]:
        """The semitones that bring a source nearest to a voice, and the odds that no plan changes.

        Those favour an entry that lies well, stays in near keys, and has a source of the usual shape in full texture.
        """
        piece, (low, high) = self.piece, manner.ranges.T
        spreads = [(each.pitches.min(), each.pitches.mean(), each.pitches.max()) for each in self.sources]
        lowest, middle, highest = np.array(spreads).T[..., None, None]
        distances = manner.registers - middle
        semitones = RISES[:, None] + OCTAVE * np.round((distances - RISES[:, None]) / OCTAVE).astype(int)
        beyond = np.maximum(low - lowest - semitones, highest + semitones - high).clip(0)
        playable = (lowest + semitones > 0) & (highest + semitones < 128) & (beyond <= 2)
        ends = np.array([(each.keys[0], each.key, each.keys[-1]) for each in self.sources])
        near = (signatures_apart(transposed(ends[..., None], RISES), piece.home) <= 1).all(axis=1)
        outlines = Counter(each.outline for each in piece.statements)
        usual = np.array([outlines[each.outline] + UNLIKELY for each in self.sources])
        fullness = np.array([(piece.grid.pitch[each.start : each.arrival] > 0).mean() for each in self.sources])
        merits = (usual * fullness**2 * np.where(self.literal, 1, SELDOM))[:, None] * np.where(near, 1, UNLIKELY)
        return semitones, np.exp(-(((semitones - distances) / COMFORT) ** 2) / 2 - beyond) * playable * merits[
            ..., None
        ]

    def _junctions(self, plan: Plan, link: int) -> tuple[np.ndarray, np.ndarray]:
        """When each source would enter if its own link followed the plan, and on which rises the two meet.

        After an entry, the source's link is that from the entry before it, which must arrive on the same note.
        Otherwise it is its last bars, before which the bass and the key must be the present ones.
        """
        piece, last = self.piece, plan.entries[-1] if plan.entries else None
        bass = piece.grid.lowest
        if last and last.arrival == plan.stop:
            arrivals, notes = np.array(sorted((each.arrival, each.pitches[-1]) for each in piece.statements)).T
            before = np.searchsorted(arrivals, self.starts, side="right") - 1
            joints, heard, present = arrivals[before], notes[before], last.pitches[-1]
            known = (before >= 0) & ((plan.stop - joints) % self.stride == 0)
        else:
            joints = self.starts - link - (self.starts - link - plan.stop) % self.stride
            heard, present = bass[(joints - 1).clip(0)], bass[-1]
            known = (joints > 0) & (heard > 0) & (plan.stop == len(piece.grid))
        lengths, keys = self.starts - joints, piece.keys[(joints - 1).clip(0)]
        meets = ((heard[:, None] + RISES - present) % OCTAVE == 0) * np.where(
            transposed(keys[:, None], RISES) == plan.key, 1, SELDOM**2
        )
        likeness = np.exp(-abs(lengths - link) * piece.motion / SHORT_LINK) * (lengths * piece.motion <= LONGEST_LINK)
        return plan.stop + lengths, meets * (known * self.literal * likeness)[:, None] * OCTAVE

    def _key_odds(self, plan: Plan, link: int) -> np.ndarray:
        """For each key. The last entry before a close is at home."""
        piece, chances = self.piece, np.zeros(KEYS)
        for key, n in odds(
            key_question(piece.home, plan.key, link * piece.motion, bool(self.waiting(plan))), piece
        ).items():
            chances[transposed(key, piece.home)] += n
        chances += SELDOM * (signatures_apart(np.arange(KEYS), piece.home) <= 1)
        if self.canvas.closes and plan.stop + link + 2 * (self.ends[0] - self.starts[0]) > self.limit:
            chances[piece.home] += chances.sum() / UNLIKELY
        return chances

    def _voice_odds(self, plan: Plan) -> np.ndarray:
        """By how many entries ago each voice had its own, and more for one that rests."""
        voices, waiting = self.canvas.grid.voices, self.waiting(plan)
        latest = [each.voice for each in [*self.piece.statements, *plan.entries][::-1][:voices]]
        ages = np.array([latest.index(voice) if voice in latest else voices for voice in range(voices)])
        return (ages + UNLIKELY) * [
            voice in waiting if waiting else 1 + (voice in plan.absent) for voice in range(voices)
        ]
