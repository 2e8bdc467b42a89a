"""What a counterpoint teacher would mark.

Each rule takes a grid and returns an array (faults, 3), in order of time: the step, and the two voices concerned.
A fault of motion stands at the step on which the voices arrive. `find_faults` runs them all on a score.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from fugue.grid import REST, SIXTEENTH, Grid, note_spans
from fugue.score import Key, Score
from fugue.theory.chords import classes_above
from fugue.theory.intervals import is_clash, is_dissonant, is_perfect
from fugue.theory.voice_leading import are_parallel

RULES = {
    "parallel fifths": "Two voices a fifth apart should not move to another fifth.",
    "parallel octaves": "Two voices an octave apart, or in unison, should not move together.",
    "direct fifths": "The outer voices should not reach a fifth in the same direction with a leap on top.",
    "direct octaves": "The outer voices should not reach an octave in the same direction with a leap on top.",
    "unresolved dissonance": "One note of a second or a seventh should move on by step.",
    "leaping dissonance": "A note that clashes with another should be reached or left by step.",
    "unresolved seventh": "The seventh of a dominant chord should fall by step.",
    "unresolved leading note": "A leading note should rise to its tonic; only an inner voice may leave it to another.",
    "false relation": "A note and its sharpened or flattened form belong in the same voice.",
    "crossing": "A voice should stay above the one below it.",
}


class Fault(NamedTuple):
    kind: str  # One of RULES.
    bar: int
    voices: tuple[int, ...]
    start: Fraction  # From the first of its notes to the end of the last.
    end: Fraction
    notes: tuple[tuple[int, int], ...]  # Each a voice, and an index in it.

    @property
    def rule(self) -> str:
        return RULES[self.kind]

    def headline(self, voice_names: Sequence[str]) -> str:
        return f"Bar {self.bar}, {' and '.join(voice_names[voice].lower() for voice in self.voices)}: {self.kind}"


def find_faults(score: Score, start: Fraction | int = 0) -> list[Fault]:
    """Every fault from `start` on, in order. A fermata ends a phrase, and only parallels count across it."""
    grid = Grid.of(score)
    index = _note_indices(score, grid)
    found = []
    for kind, step, cells in _faulty_cells(score, grid, index):
        if step * grid.step >= start:
            places = sorted({(voice, int(index[at, voice])) for at, voice in cells if index[at, voice] >= 0})
            notes = [score.voices[voice][i] for voice, i in places]
            span = min(note.start for note in notes), max(note.end for note in notes)
            voices = tuple(sorted({voice for voice, _ in places}))
            found.append((step, Fault(kind, score.bar_at(step * grid.step).number, voices, *span, tuple(places))))
    return [fault for _, fault in sorted(set(found))]


def parallels(grid: Grid) -> np.ndarray:
    """Fifths, octaves and unisons that follow their like. A sixteenth's rest does not hide them."""
    pitch = _across_breaths(grid.pitch, grid.pitch != REST, grid.step)
    upper, lower = np.triu_indices(grid.voices, 1)
    before = _previous(pitch)
    return _listed(are_parallel(before[:, upper], before[:, lower], pitch[:, upper], pitch[:, lower]), upper, lower)


def unresolved_dissonances(grid: Grid) -> np.ndarray:
    """Seconds and sevenths of which neither note moves on by step, within a bar of its end."""
    upper, lower = np.triu_indices(grid.voices, 1)
    move = np.abs(next_moves(grid))
    stuck = (grid.pitch != REST) & ((move == 0) | (move > 2))
    fresh = grid.onset & (grid.pitch != _previous(grid.pitch))
    harsh = is_clash(grid.pitch[:, upper] - grid.pitch[:, lower])
    return _listed(harsh & stuck[:, upper] & stuck[:, lower] & (fresh[:, upper] | fresh[:, lower]), upper, lower)


def leaping_dissonances(grid: Grid) -> np.ndarray:
    """The first voice leaps onto a clash and off it, while the second holds a note that will not fall by step.

    Fourths and tritones clash too in a piece of two voices.
    """
    first, second = np.nonzero(~np.eye(grid.voices, dtype=bool))
    before, move, sounding = _previous(grid.pitch), next_moves(grid), grid.pitch != REST
    leaps = grid.onset & (before != REST) & (np.abs(grid.pitch - before) > 2) & (np.abs(move) > 2)
    holds = sounding & (grid.pitch == before) & (move != -1) & (move != -2)
    interval = grid.pitch[:, first] - grid.pitch[:, second]
    harsh = is_dissonant(interval, True) if grid.voices == 2 else is_clash(interval)
    return _listed(harsh & leaps[:, first] & holds[:, second], first, second)


def next_moves(grid: Grid) -> np.ndarray:
    """(steps, voices): the interval by which each sounding note is left; 0 if nothing follows it within a bar."""
    moves = np.zeros_like(grid.pitch)
    for voice, pitch in enumerate(grid.pitch.T if len(grid) else ()):
        starts = np.flatnonzero(np.diff(pitch, prepend=-1))  # Runs of one pitch, or of rest.
        lengths, pitches = np.diff(starts, append=len(pitch)), pitch[starts]
        runs = np.flatnonzero(pitches != REST)
        this, following = runs[:-1], runs[1:]
        soon = starts[following] - starts[this] - lengths[this] <= grid.bar[starts[this]]
        by_run = np.zeros_like(pitches)
        by_run[this] = (pitches[following] - pitches[this]) * soon
        moves[:, voice] = np.repeat(by_run, lengths)
    return moves


def direct_motions(grid: Grid) -> np.ndarray:
    """The outer voices reach a fifth or an octave in similar motion, the upper by leap, as the harmony changes."""
    if grid.voices < 2:
        return np.empty((0, 3), int)
    outer, chord = grid.pitch[:, [0, -1]], _chords(grid.pitch)
    top, bass = (outer - _previous(outer)).T
    sounding = (outer != REST).all(axis=1)
    same_chord = (_previous(chord) >> (outer[:, 0] % 12)) & (_previous(chord) >> (outer[:, 1] % 12)) & 1
    similar = (np.sign(top) == np.sign(bass)) & (np.abs(top) > 2) & (top != bass) & (same_chord == 0)
    direct = similar & sounding & _previous(sounding) & is_perfect(outer[:, 0] - outer[:, 1])
    return _listed(direct[:, None], np.array([0]), np.array([grid.voices - 1]))


def unresolved_sevenths(grid: Grid) -> np.ndarray:
    """A dominant seventh goes to its tonic, and the seventh does not fall. It may rise in tenths with the bass."""
    before, now = _previous(grid.pitch), grid.pitch
    root = before + 2
    dominant = _holds(before, root, needs=(0, 4, 10), may=(7,)) & _holds(now, root + 5, needs=(0,), may=(3, 4, 7))
    move = now - before
    in_tenths = (move == 2) & np.isin(move[:, -1:], (1, 2))
    return _listed_alone(dominant & (before != REST) & (now != REST) & ~np.isin(move, (-1, -2)) & ~in_tenths)


def unresolved_leading_notes(grid: Grid) -> np.ndarray:
    """The key's leading note, or a sharpened one, in a dominant chord that goes to its tonic without it."""
    before, now = _previous(grid.pitch), grid.pitch
    tonic = before + 1
    leads = ((tonic - grid.key.tonic) % 12 == 0) | (_fifths_in(grid.key)[before % 12] > grid.key.sharps + 5)
    dominant = _holds(before, tonic, needs=(7, 11), may=(2, 5)) | _holds(before, tonic, needs=(11, 2, 5), may=(8,))
    arrives = _holds(now, tonic, needs=(0,), may=(3, 4, 7))
    inner = np.arange(grid.voices) % max(grid.voices - 1, 1) > 0
    excused = inner & np.isin(now - before, (-4, 4, 5))  # To the fifth or the third, as in Bach's cadences.
    return _listed_alone(leads & dominant & arrives & (before != REST) & (now != REST) & (now != tonic) & ~excused)


def false_relations(grid: Grid, fifths: np.ndarray | None = None) -> np.ndarray:
    """The second voice strikes the altered form of a note that the first has just had, and neither makes the change.

    `fifths` spells each cell by its place on the line of fifths (C is 0, G is 1); the key spells it otherwise.
    """
    fifths = _fifths_in(grid.key)[grid.pitch % 12] if fifths is None else fifths
    first, second = np.nonzero(~np.eye(grid.voices, dtype=bool))
    before, sounding = _previous(fifths), grid.pitch != REST
    inflects = (np.abs(fifths - before) == 7) & sounding & _previous(sounding)
    prepared = (_previous(_chords(grid.pitch))[:, None] >> (grid.pitch % 12)) & 1 == 1
    strikes = (grid.onset & ~inflects & ~prepared)[:, second]
    altered = np.abs(before[:, first] - fifths[:, second]) == 7
    return _listed(altered & strikes & (_previous(sounding) & ~inflects)[:, first], first, second)


def crossings(grid: Grid) -> np.ndarray:
    """The steps on which a voice goes below the next one that sounds."""
    upper, lower = np.triu_indices(grid.voices, 1)
    heard = np.cumsum(grid.pitch != REST, axis=1)
    neighbours = (heard[:, lower] - heard[:, upper] == 1) & (grid.pitch[:, upper] != REST)
    crossed = neighbours & (grid.pitch[:, upper] < grid.pitch[:, lower])
    return _listed(crossed & ~_previous(crossed), upper, lower)


def _faulty_cells(score: Score, grid: Grid, index: np.ndarray) -> Iterator[tuple[str, int, list[tuple[int, int]]]]:
    """The kind and step of each fault, and the cells (step, voice) that show it."""
    pitch = _across_breaths(grid.pitch, grid.pitch != REST, grid.step)
    fermatas = [
        np.array([note.fermata for note in voice] + [False])[index[:, v]] for v, voice in enumerate(score.voices)
    ]
    within = ~_previous(np.any(fermatas, axis=0))
    for name, found in (("parallel", parallels(grid)), ("direct", direct_motions(grid))):
        for step, a, b in found.tolist():
            if name == "parallel" or within[step]:
                interval = "fifths" if (pitch[step, a] - pitch[step, b]) % 12 else "octaves"
                yield f"{name} {interval}", step, [(step - 1, a), (step - 1, b), (step, a), (step, b)]
    unresolved = unresolved_dissonances(grid).tolist()
    named = {(step, a, b) for step, a, b in unresolved}
    leaping = [
        [step, a, b] for step, a, b in leaping_dissonances(grid).tolist() if (step, *sorted((a, b))) not in named
    ]
    for kind, rows in (
        ("unresolved dissonance", unresolved),
        ("leaping dissonance", leaping),
        ("crossing", crossings(grid).tolist()),
    ):
        yield from ((kind, step, [(step, a), (step, b)]) for step, a, b in rows)
    for kind, found in (
        ("unresolved seventh", unresolved_sevenths(grid)),
        ("unresolved leading note", unresolved_leading_notes(grid)),
        ("false relation", false_relations(grid, _spelled(score, grid, index))),
    ):
        yield from ((kind, step, [(step - 1, a), (step, b)]) for step, a, b in found.tolist() if within[step])


def _note_indices(score: Score, grid: Grid) -> np.ndarray:
    """(steps, voices): which note of its voice each cell shows, or has just shown; -1 for none."""
    index = np.full(grid.pitch.shape, -1)
    for voice, notes in enumerate(score.voices):
        struck = {(first, notes[i].pitch): i for i, first in enumerate(note_spans(notes, grid.step)[:, 0].tolist())}
        latest = {}  # A chord's note may come into view some time after it is struck.
        coming = sorted(struck, reverse=True)
        for start, length, pitch in zip(*(column.tolist() for column in grid.notes(voice)), strict=True):
            while coming and coming[-1][0] <= start:
                latest[coming[-1][1]] = struck[coming[-1]]
                coming.pop()
            index[start : start + length, voice] = latest[pitch]
    return _across_breaths(index, grid.pitch != REST, grid.step)


def _spelled(score: Score, grid: Grid, index: np.ndarray) -> np.ndarray:
    """(steps, voices): places on the line of fifths, as written where the score says so."""
    by_key = _fifths_in(grid.key).tolist()
    columns = []
    for voice, notes in enumerate(score.voices):
        places = [by_key[n.pitch % 12] if n.alter is None else _fifths(n.pitch, 7 * n.alter - 1) for n in notes]
        columns.append(np.array([*places, 0])[index[:, voice]])
    return np.stack(columns, axis=1)


def _fifths(pitch: int, flattest: int) -> int:
    """The place of a pitch among the twelve fifths from `flattest` on."""
    return (7 * pitch - flattest) % 12 + flattest


def _fifths_in(key: Key) -> np.ndarray:
    """Of each pitch class: from E flat to G sharp in C major, from B flat to D sharp in A minor."""
    return np.array([_fifths(pitch, key.sharps - 3 + key.minor) for pitch in range(12)])


def _chords(pitch: np.ndarray) -> np.ndarray:
    """(steps,): the pitch classes that sound, as bits."""
    return np.bitwise_or.reduce(np.where(pitch != REST, 1 << (pitch.astype(int) % 12), 0), axis=1)


def _holds(pitch: np.ndarray, root: np.ndarray, needs: tuple[int, ...], may: tuple[int, ...]) -> np.ndarray:
    """For each cell of `root`: does its step sound all the intervals in `needs` above it, and none beyond `may`?"""
    above = classes_above(_chords(pitch)[:, None], root)
    return above & ~sum(1 << interval for interval in may) == sum(1 << interval for interval in needs)


def _previous(cells: np.ndarray) -> np.ndarray:
    """The same cells a step later, with silence before them."""
    shifted = np.zeros_like(cells)
    shifted[1:] = cells[:-1]
    return shifted


def _across_breaths(cells: np.ndarray, sounding: np.ndarray, step: Fraction) -> np.ndarray:
    """Carry each note's cells on through the first sixteenth of a rest."""
    for _ in range(max(SIXTEENTH // step, 1)):
        cells = np.where(~sounding & _previous(sounding), _previous(cells), cells)
        sounding = sounding | _previous(sounding)
    return cells


def _listed(faulty: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    steps, pairs = np.nonzero(faulty)
    return np.stack([steps, first[pairs], second[pairs]], axis=1)


def _listed_alone(faulty: np.ndarray) -> np.ndarray:
    voices = np.arange(faulty.shape[1])
    return _listed(faulty, voices, voices)
