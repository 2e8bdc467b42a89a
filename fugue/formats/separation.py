"""Voice separation: a beam search over the voice of each note, scored by two small networks.

One network gives the log-odds that a note follows another in the same voice; the other, that a note belongs to a
given voice, judging by what sounds around it. scripts/train_separation.py trains both.
"""

from collections.abc import Sequence
from functools import cache
from heapq import nlargest

import numpy as np

from fugue.score import Note, rough_times
from fugue.storage import ASSETS

WEIGHTS = ASSETS / "separation.npz"
CANDIDATES = 12  # A note's predecessor is sought among so many earlier notes: those that end last.
BEAM = 48
PLACE_WEIGHT = 0.5
CROSSING_COST = 1.0
SAME_LINE_BONUS = 6.0  # For following the previous note of the same track or written voice.
SOLO_BONUS = 12.0  # For following the previous note before any second voice is heard, as a fugue's subject does.
HORIZONS = (-32, -12, -4, 4, 12, 32)  # In notes.


class Texture:
    """Notes in order of start, higher first. Time is in units of the typical note's length."""

    def __init__(self, notes: Sequence[Note]) -> None:
        table = np.array([*rough_times(notes), [note.pitch for note in notes]]).T
        self.order = np.lexsort((-table[:, 2], table[:, 0]))
        start, length, self.pitch = table[self.order].T
        unit = np.exp(np.log(length).mean())
        self.start, self.length, self.end = start / unit, length / unit, (start + length) / unit - 1e-6
        self.earlier = self._earlier()
        self.later = self._later()
        index = np.arange(len(notes))[:, None]
        self.around = np.hstack([self.earlier, np.minimum(index + np.arange(1, 7), len(notes) - 1)])
        sounding = (self.start[self.around] <= self.start[index]) & (self.end[self.around] > self.start[index])
        sounding &= self.around != index
        self.rise = np.where(sounding, self.pitch[self.around] - self.pitch[index], np.nan)
        self.above, self.below = (self.rise > 0).sum(1), (self.rise < 0).sum(1)

    def _earlier(self) -> np.ndarray:
        """(notes, CANDIDATES), padded with the note itself."""
        rows, recent, ends = [], list[int](), self.end.tolist()
        for note in range(len(ends)):
            rows.append(recent + [note] * (CANDIDATES - len(recent)))
            recent = nlargest(CANDIDATES, [note, *recent], key=ends.__getitem__)
        return np.array(rows)

    def _later(self) -> np.ndarray:
        """(notes, 6): the first notes to start once each note has ended."""
        return np.minimum(np.searchsorted(self.start, self.end)[:, None] + np.arange(6), len(self.start) - 1)

    def note_features(self) -> np.ndarray:
        """Each note's length, its neighbours in the chord, and how well other notes lead to it and from it."""
        gaps = [np.where(rise > 0, rise, 24).min(1) for rise in (self.rise, -self.rise)]
        columns = [np.log(self.length), self.above / 2, self.below / 2, (self.rise == 0).sum(1), *np.log(gaps) - 2]
        for others, gap in (
            (self.earlier, self.start[:, None] - self.end[self.earlier]),
            (self.later, self.start[self.later] - self.end[:, None]),
        ):
            touching = np.abs(gap) < 0.01
            leaps = np.where(touching, self.pitch[others] - self.pitch[:, None], 30)
            nearest = np.take_along_axis(leaps, np.abs(leaps).argmin(1)[:, None], 1)[:, 0]
            columns += [touching.sum(1) / 2, np.log1p(np.abs(nearest)) - 1, _squash(nearest) * (nearest != 30)]
        return np.stack(columns, 1).astype(np.float32)

    def link_features(self, notes: slice, own: np.ndarray) -> np.ndarray:
        """(notes, CANDIDATES, features); `own` is `note_features()`."""
        before = self.earlier[notes]
        note = np.broadcast_to(np.arange(len(self.start))[notes, None], before.shape)
        leap, gap = self.pitch[note] - self.pitch[before], self.start[note] - self.end[before]
        columns = [leap / 12, np.log1p(np.abs(leap)) - 1, leap == 0, np.abs(leap) <= 2, np.abs(leap) == 12]
        columns += [_squash(gap), np.abs(gap) < 0.01, gap < -0.01, self.start[note] == self.start[before]]
        columns += [np.abs(self.length[note] - self.length[before]) < 0.01]
        columns += [_squash(side[note] - side[before]) for side in (self.above, self.below)]
        between = (self.start[before][:, None, :] > self.end[before][:, :, None]).astype(np.float32)
        near = np.abs(self.pitch[before][:, None, :] - self.pitch[before][:, :, None]) <= np.abs(leap)[:, :, None] + 2
        columns += [np.log1p(between.sum(2)), np.log1p((between * near).sum(2))]
        return np.concatenate([np.stack(columns, 2), own[note], own[before]], 2, dtype=np.float32)

    def place_features(self, voices: int) -> np.ndarray:
        """(notes, voices, features)."""
        count, voice = len(self.pitch), np.arange(voices)
        ordered = np.sort(self.pitch)
        ranks, shares = np.searchsorted(ordered, self.pitch) / count, [0.02, 0.98, *(1 - (voice + 0.5) / voices)]
        low, high, *centres = np.interp(np.multiply(shares, count - 1), np.arange(count), ordered)  # Quantiles.
        shared = [ranks * 2 - 1, (self.pitch - low) / 12 - 1, (high - self.pitch) / 12 - 1, np.log(self.length)]
        shared += [np.where(rise > 0, rise, 0).max(1) / 12 for rise in (self.rise, -self.rise)]
        for horizon in HORIZONS:
            near = np.clip(np.arange(count)[:, None] + np.arange(0, horizon, np.sign(horizon)), 0, count - 1)
            rise = self.pitch[near] - self.pitch[:, None]
            shared += [rise.max(1) / 12, rise.min(1) / 12, (self.above + self.below + 1)[near].mean(1) - voices]
        own = [self.above[:, None] - voice, self.below[:, None] - voice[::-1], (self.pitch[:, None] - centres) / 6]
        own += [voice == 0, voice == voices - 1, (voice + 0.5) / voices * 2 - 1, np.array(voices / 2 - 2)]
        features = np.empty((count, voices, len(own) + len(shared)), np.float32)
        features[..., len(own) :] = np.transpose(shared)[:, None]
        for index, column in enumerate(own):
            features[..., index] = column
        return features


def separate(lines: Sequence[Sequence[Note]], voices: int) -> list[list[Note]]:
    """Share the notes among so many voices, top first. Notes that follow each other in a line tend to stay together."""
    notes = [note for line in lines for note in line]
    if voices == 1 or not notes:
        return [notes] + [[] for _ in range(voices - 1)]
    texture = Texture(notes)
    own, blocks = texture.note_features(), [slice(first, first + 2000) for first in range(0, len(notes), 2000)]
    links = np.concatenate([_log_odds("link", texture.link_features(block, own)) for block in blocks])
    if len(lines) > 1:
        links += SAME_LINE_BONUS * _follows(texture, np.repeat(range(len(lines)), [len(line) for line in lines]))
    links += SOLO_BONUS * _goes_on_alone(texture)
    places = -PLACE_WEIGHT * np.logaddexp(0, -_log_odds("place", texture.place_features(voices)))
    result: list[list[Note]] = [[] for _ in range(voices)]
    for note, voice in zip(texture.order, _search(texture, links, places), strict=True):
        result[voice].append(notes[note])
    return result


def _follows(texture: Texture, line: np.ndarray) -> np.ndarray:
    """(notes, CANDIDATES): whether the candidate is in the note's line and ends where it starts."""
    line = line[texture.order]
    return (line[texture.earlier] == line[:, None]) & (
        abs(texture.end[texture.earlier] - texture.start[:, None]) < 0.01
    )


def _goes_on_alone(texture: Texture) -> np.ndarray:
    """(notes, CANDIDATES): whether the candidate is the note just before, in a solo that opens the piece."""
    alone = ~np.logical_or.accumulate(~np.isnan(texture.rise).all(axis=1))
    return alone[:, None] & (texture.earlier == np.arange(len(alone))[:, None] - 1)


def _search(texture: Texture, links: np.ndarray, places: np.ndarray) -> list[int]:
    """A hypothesis is each voice's latest note; the index after the last note stands for none yet."""
    count, voices = places.shape
    pitch, end = np.append(texture.pitch, np.nan), np.append(texture.end, -1)
    latest, scores = np.full((1, voices), count), np.zeros(1)
    gain, higher = np.zeros(count + 1), np.triu(np.full((voices, voices), CROSSING_COST), 1)
    hashes, steps = np.array([pow(1_000_003, voice, 2**40) for voice in range(voices)]), []
    for note in range(count):
        gain[texture.earlier[note]] = links[note]
        rise = np.where(end[latest] > texture.start[note], pitch[latest] - pitch[note], 0)
        totals = scores[:, None] + gain[latest] + places[note] - (rise < 0) @ higher - (rise > 0) @ higher.T
        gain[texture.earlier[note]] = 0
        ranked = (-totals).argsort(axis=None)[: 3 * BEAM]
        parent, voice = np.divmod(ranked, voices)
        latest = latest.take(parent, axis=0)
        latest[np.arange(len(voice)), voice] = note
        kept = _firsts(latest @ hashes)[:BEAM]
        latest, ranked = latest.take(kept, axis=0), ranked[kept]
        scores = totals.take(ranked)
        steps.append(ranked.astype(np.int16))
    path, hypothesis = [], 0
    for step in reversed(steps):
        hypothesis, chosen = divmod(int(step[hypothesis]), voices)
        path.append(chosen)
    return path[::-1]


def _firsts(values: np.ndarray) -> np.ndarray:
    """The places at which a value comes for the first time."""
    order, is_first = values.argsort(kind="stable"), np.empty(len(values), bool)
    ordered = values[order]
    is_first[order[0]], is_first[order[1:]] = True, ordered[1:] != ordered[:-1]
    return is_first.nonzero()[0]


def _squash(values: np.ndarray) -> np.ndarray:
    return np.sign(values) * np.log1p(np.abs(values))


def _log_odds(network: str, features: np.ndarray) -> np.ndarray:
    """Each layer is one matrix whose last row is its bias."""
    *hidden, last = (layer for name, layer in sorted(_weights().items()) if name.startswith(network))
    values = features.reshape(-1, features.shape[-1])
    for layer in hidden:
        values = np.maximum(values @ layer[:-1] + layer[-1], 0)
    return (values @ last[:-1] + last[-1]).reshape(features.shape[:-1])


@cache
def _weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS) as stored:
        return dict(stored)
