"""The written voices take the tune's words, its fermatas and its beats."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np

from fugue.analysis.texture import Texture
from fugue.compose.canvas import with_fermatas
from fugue.grid import REST, Grid
from fugue.score import Note, Score
from fugue.words import sung, with_words


def as_sung(setting: Score, voice: int) -> Score:
    """Each syllable gets a note, and no note is struck again within one. Without words, the new bar is struck."""
    line, words = setting.voices[voice], sung(setting.voices[voice])
    syllables, grid = [note.start for note in line if note.words], Grid.of(setting)
    downbeats = sorted({note.start for note in line} & {bar.start for bar in setting.bars})

    def worded(notes: Sequence[Note]) -> list[Note]:
        joined = _joined([note._replace(words=(), fermata=False) for note in notes])
        cut = [piece for note in joined for piece in _pieces(note, _inside(note, syllables))]
        return with_words(cut, (each for each in words if cut[0].start <= each[0]))

    def restruck(notes: Sequence[Note]) -> Iterator[Note]:
        for note in notes:
            cuts = (time for time in _inside(note, downbeats) if not _is_suspended(grid, time, note.pitch))
            yield from _pieces(note, cuts)

    change = worded if words else restruck
    setting = setting.with_voices(change(notes) if notes and notes[0].new else notes for notes in setting.voices)
    return with_fermatas(setting, {note.end for note in line if note.fermata})


def spelled(setting: Score) -> Score:
    """New notes are spelt as their chords have them, and so as they were checked."""
    voices = [list(notes) for notes in setting.voices]
    for tone in (tone for line in Texture.of(setting).lines for tone in line):
        if (note := voices[tone.voice][tone.index]).new and abs(alter := (tone.place + 1) // 7) < 2:
            voices[tone.voice][tone.index] = note._replace(alter=alter)
    return setting.with_voices(voices)


def _joined(notes: Sequence[Note]) -> list[Note]:
    joined = [notes[0]]
    for note in notes[1:]:
        if (joined[-1].pitch, joined[-1].end) == (note.pitch, note.start):
            joined[-1] = joined[-1]._replace(length=note.end - joined[-1].start)
        else:
            joined.append(note)
    return joined


def _inside(note: Note, times: Sequence[Fraction]) -> Sequence[Fraction]:
    return times[bisect_right(times, note.start) : bisect_left(times, note.end)]


def _pieces(note: Note, cuts: Iterable[Fraction]) -> Iterator[Note]:
    return (note._replace(start=start, length=end - start) for start, end in pairwise([note.start, *cuts, note.end]))


def _is_suspended(grid: Grid, time: Fraction, pitch: int) -> bool:
    chord = grid.pitch[time // grid.step]
    return bool(np.isin((chord[chord != REST] - pitch) % 12, (1, 2, 10, 11)).any())
