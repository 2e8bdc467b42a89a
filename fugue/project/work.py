"""Music that a user is working on, and the edits that can be made to it. Every edit returns a new value."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from fugue.errors import FugueError
from fugue.score import MAX_BARS, Note, Score
from fugue.words import sung, with_words

PITCHES = range(1, 128)  # On a grid, 0 is a rest.


class Silence(NamedTuple):
    """A rest that the user made, and that no rewrite may fill."""

    voice: int
    start: Fraction
    end: Fraction


@dataclass(frozen=True)
class Work:
    """A note is named by its voice and its index there. An edit locks what it touches, so that it survives rewrites."""

    score: Score
    silences: tuple[Silence, ...] = ()
    locked_voices: tuple[int, ...] = ()

    def add_note(self, voice: int, start: Fraction, length: Fraction, pitch: int, alter: int | None = None) -> Work:
        """Write a note over whatever the voice had there, unless that is locked."""
        return self._put(voice, Note(start, length, pitch, alter, new=True, locked=True))

    def change_note(
        self,
        voice: int,
        index: int,
        *,
        pitch: int | None = None,
        alter: int | None = None,
        length: Fraction | None = None,
    ) -> Work:
        """A shorter note leaves a rest behind; a longer one takes its time from the unlocked notes after it."""
        old = self.score.voices[voice][index]
        note = old._replace(length=old.length if length is None else length, locked=True)
        if pitch is not None:
            note = note._replace(pitch=pitch, alter=alter)
        return self.delete_note(voice, index)._put(voice, note, beside=old)

    def delete_note(self, voice: int, index: int) -> Work:
        notes = list(self.score.voices[voice])
        gone = notes.pop(index)
        gaps = [Silence(voice, gone.start, gone.end)]
        for note in notes:
            gaps = _without(gaps, voice, note.start, note.end)
        return replace(self._with_voice(voice, notes), silences=(*self.silences, *gaps))

    def lock_notes(self, notes: Iterable[tuple[int, int]], locked: bool = True) -> Work:
        voices = [list(voice) for voice in self.score.voices]
        for voice, index in notes:
            voices[voice][index] = voices[voice][index]._replace(locked=locked)
        return replace(self, score=replace(self.score, voices=tuple(map(tuple, voices))))

    def lock_bars(self, bars: tuple[int, int], voices: Iterable[int], locked: bool = True) -> Work:
        """Lock or release the notes struck in these bars, both included. Releasing frees the user's rests too."""
        start, end, voices = self.score.bar(bars[0]).start, self.score.bar(bars[1]).end, list(voices)
        notes = [(v, i) for v in voices for i, note in enumerate(self.score.voices[v]) if start <= note.start < end]
        silences = list(self.silences)
        for voice in () if locked else voices:
            silences = _without(silences, voice, start, end)
        return replace(self.lock_notes(notes, locked), silences=tuple(silences))

    def lock_voices(self, voices: Iterable[int]) -> Work:
        """Lock just these voices, rests and all. The locks of single notes stay as they are."""
        return replace(self, locked_voices=tuple(sorted(set(voices))))

    def _put(self, voice: int, note: Note, beside: Note | None = None) -> Work:
        """Clear the note's time and write it. Notes that sounded with the one it replaces are its chord, and stay."""
        self._check(note)
        notes = [note]
        for other in self.score.voices[voice]:
            in_chord = beside is not None and _overlap(other, beside) and other.pitch != note.pitch
            if other.locked and _overlap(other, note) and not in_chord:
                bar = self.score.bar_at(other.start).number
                raise FugueError(f"a locked note in bar {bar} is in the way; unlock or delete it first")
            notes += [other] if in_chord else _around(other, note)
        silences = _without(self.silences, voice, note.start, note.end)
        bare = sorted((each._replace(words=()) for each in notes), key=lambda each: (each.start, each.pitch))
        notes = with_words(bare, sung([*self.score.voices[voice], note]))
        return replace(self._with_voice(voice, notes), silences=tuple(silences))

    def _check(self, note: Note) -> None:
        if note.pitch not in PITCHES:
            raise FugueError(f"a pitch must be a MIDI number from 1 to 127, not {note.pitch}")
        if note.start < 0 or note.length <= 0:
            raise FugueError("a note must start inside the piece and have a length")
        if note.end > self.score.end and note.end > self.score.bar(MAX_BARS).end:
            raise FugueError(f"a piece can have {MAX_BARS} bars at most")

    def _with_voice(self, voice: int, notes: Iterable[Note]) -> Work:
        voices = (notes if index == voice else other for index, other in enumerate(self.score.voices))
        return replace(self, score=self.score.with_voices(voices))


def _overlap(one: Note, other: Note) -> bool:
    return one.start < other.end and other.start < one.end


def _around(note: Note, intruder: Note) -> list[Note]:
    """What is left of a note before and after another."""
    if not _overlap(note, intruder):
        return [note]
    head = note._replace(length=intruder.start - note.start)
    tail = note._replace(start=intruder.end, length=note.end - intruder.end)
    return [part for part in (head, tail) if part.length > 0]


def _without(silences: Iterable[Silence], voice: int, start: Fraction, end: Fraction) -> list[Silence]:
    left = []
    for silence in silences:
        parts = silence._replace(end=min(silence.end, start)), silence._replace(start=max(silence.start, end))
        left += [part for part in parts if part.start < part.end] if silence.voice == voice else [silence]
    return left
