"""A score as a player plays it: when each key goes down and comes up, and on which manual. The score stays as it is."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fugue.analysis.subjects import find_subjects
from fugue.score import Note, Score, rough_times
from fugue.sound.instruments import Touch
from fugue.sound.organ import REGISTRATIONS
from fugue.sound.playing import Playing
from fugue.sound.timing import Clock, clock_of, fermatas

TICKS = 20_160  # To the quarter note: times that round to the same tick are one.
SOLO_GAIN, ACCOMPANYING_GAIN = 1.1, 0.75
STEREO_WIDTH = 0.7


class Gap(NamedTuple):
    """The silence at a note's end: a share of its length, up to so many seconds."""

    share: float
    most: float


LEGATO = Gap(0, 0)
SKIP = Gap(0.1, 0.03)  # A third.
LEAP = Gap(0.2, 0.06)
REPETITION = Gap(0.3, 0.09)
BEFORE_ENTRY = Gap(0.35, 0.16)
BREATH = Gap(0.25, 0.35)  # After a fermata.


class Stroke(NamedTuple):
    """A note as it is played, in seconds."""

    voice: int
    note: int  # Its index in the voice.
    start: float
    end: float
    touch: Touch
    gain: float


class Performance(NamedTuple):
    strokes: list[Stroke]
    clock: Clock
    pans: list[float]  # Of each voice, from -1 on the left to 1 on the right.


def perform(score: Score, playing: Playing, *, is_sight_read: bool = False) -> Performance:
    """Music that `is_sight_read` is ready at once, but has no breaths before its entries, which take time to find."""
    clock, count = clock_of(score, playing.as_written), len(score.voices)
    entries = _entries(score) if playing.bring_out or not (playing.as_written or is_sight_read) else []
    solo = _solo(score, entries) if playing.bring_out else set()
    breaths = {_tick(float(note.end)) for note in fermatas(score) if note.end < score.end}
    strokes = []
    for voice, notes in enumerate(score.voices):
        starts, lengths = map(np.array, rough_times(notes))
        downs, ups = clock.at(starts), clock.at(starts + lengths)
        if notes and not playing.as_written:
            firsts = [indices[0] for each, indices in entries if each == voice]
            shares, most = np.array(list(_gaps(notes, firsts, breaths))).T
            ups -= np.minimum(shares * (ups - downs), most)
        is_pedal = playing.sound in REGISTRATIONS and voice == count - 1 >= 2
        for index, (note, down, up) in enumerate(zip(notes, downs.tolist(), ups.tolist(), strict=True)):
            is_solo = (voice, index) in solo
            gain = SOLO_GAIN if is_solo else ACCOMPANYING_GAIN if solo else 1
            strokes.append(Stroke(voice, index, down, up, Touch(note.pitch, is_pedal, is_solo), gain))
    pans = np.linspace(STEREO_WIDTH / 2, -STEREO_WIDTH / 2, count) * (count > 1)  # The top voice is on the right.
    return Performance(_balanced(strokes, count), clock, pans.tolist())


def _entries(score: Score) -> list[tuple[int, range]]:
    """The voice and the notes of each. In a hymn, which pauses line by line, a likeness of two voices is chance."""
    if not score.subjects and len(fermatas(score)) > max(1, len(score.bars) / 10):
        return []
    return [(entry.voice, entry.notes) for entry in find_subjects(score, score.subjects).entries]


def _solo(score: Score, entries: list[tuple[int, range]]) -> set[tuple[int, int]]:
    """The notes of the subject. Without one, those of the tune: the highest voice that was given."""
    tune = next((voice for voice, notes in enumerate(score.voices) if not all(note.new for note in notes)), 0)
    return {(voice, index) for voice, notes in entries or [(tune, range(len(score.voices[tune])))] for index in notes}


def _gaps(notes: Sequence[Note], firsts: list[int], breaths: set[int]) -> Iterator[Gap]:
    """For each note of a voice. `firsts` are the notes that begin entries, and `breaths` the ends of fermatas."""
    starts, lengths = rough_times(notes)
    entering, struck = {_tick(starts[index]) for index in firsts}, defaultdict(list)
    for note, start in zip(notes, starts, strict=True):
        struck[_tick(start)].append(note.pitch)
    for note, start, length in zip(notes, starts, lengths, strict=True):
        end = _tick(start + length)
        step = min((abs(pitch - note.pitch) for pitch in struck.get(end, ())), default=1)
        if end in breaths:
            yield BREATH
        elif end in entering:
            yield BEFORE_ENTRY
        else:
            yield REPETITION if step == 0 else LEGATO if step <= 2 else SKIP if step <= 4 else LEAP


def _balanced(strokes: list[Stroke], voices: int) -> list[Stroke]:
    """Six voices are as loud as four, and two that strike one key together as loud as two on different keys."""
    unisons = Counter((stroke.start, stroke.touch.key) for stroke in strokes)
    crowd = max(voices / 4, 1)
    return [s._replace(gain=s.gain / (crowd * unisons[s.start, s.touch.key]) ** 0.5) for s in strokes]


def _tick(quarters: float) -> int:
    return round(quarters * TICKS)
