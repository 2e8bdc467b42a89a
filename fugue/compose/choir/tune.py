"""The given line: which it is, in which octave and mode it is sung, and a second time through for the last verse."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from fugue.compose.choir.options import BASS, RANGES, SOPRANO
from fugue.errors import FugueError
from fugue.formats import limits
from fugue.score import MODES, Key, Note, Score, usual_names
from fugue.words import sung, verses, with_words

MIDDLE_C = 60


def given_voice(melody: Score, voice: int) -> int:
    """Of a piece in four voices, that voice; of any other, its lowest line for the bass and else its highest."""
    if not 0 <= voice <= BASS:
        raise FugueError(f"the given line must be one of the four voices, not voice {voice + 1}")
    indices = [index for index, line in enumerate(melody.voices) if line]
    if not indices:
        raise FugueError("the melody has no notes")
    return indices[voice if len(indices) == 4 else -1 if voice == BASS else 0]


def given_line(melody: Score, voice: int = 0) -> tuple[Note, ...]:
    """With no words of its own, it takes those of a voice that is left out."""
    line = melody.voices[given_voice(melody, voice)]
    if any(note.words for note in line):
        return line
    return tuple(with_words(line, next(filter(None, map(sung, melody.voices)), [])))


def given_parts(melody: Score, voice: int) -> Score:
    """Four voices, empty but for the given line and a figured bass."""
    line, count = given_line(melody, voice), sum(map(bool, melody.voices))
    parts, remarks = {voice: line}, melody.remarks
    figures = melody.figures if count > 1 or voice == BASS else ()
    if figures:
        parts[BASS] = _lowest(parts.get(BASS) or melody.voices[given_voice(melody, BASS)])
    is_its_own = count == 4 or (voice == BASS and (count > 1 or figures))
    if not is_its_own and (octaves := _octaves_to(line, voice)):
        parts[voice] = tuple(note._replace(pitch=note.pitch + 12 * octaves) for note in line)
        far = "an octave" if abs(octaves) == 1 else f"{abs(octaves)} octaves"
        remarks += (f"The tune is sung {far} {'higher' if octaves > 0 else 'lower'}, in the {_name(voice)}'s range.",)
    given = replace(melody, names=(), figures=figures, remarks=remarks)
    return given.with_voices([note._replace(new=False) for note in parts.get(part, ())] for part in range(4))


def _lowest(notes: tuple[Note, ...]) -> tuple[Note, ...]:
    """One note at a time, where a singer's part shares the figured one."""
    line: list[Note] = []
    for note in notes:
        if line and note.start < line[-1].end:
            if note.pitch >= line[-1].pitch:
                continue
            last = line.pop()
            line += [last._replace(length=note.start - last.start)] * (last.start < note.start)
        line.append(note)
    return tuple(line)


def _name(voice: int) -> str:
    return usual_names(4)[voice].lower()


def _octaves_to(line: tuple[Note, ...], voice: int) -> int:
    """The move that leaves least of it out of range. A soprano's tune moves only if it is a man's."""
    pitches, (low, high) = np.array([note.pitch for note in line]), RANGES[voice]
    if voice == SOPRANO and np.median(pitches) >= MIDDLE_C:
        return 0
    moves = np.array(sorted(range(-5, 6), key=abs))
    moved = pitches + 12 * moves[:, None]
    return int(moves[np.abs(moved - moved.clip(low, high)).sum(axis=1).argmin()])


def heard_key(line: tuple[Note, ...], key: Key) -> Key:
    """The key, or the church mode in which the tune comes to its last note."""
    final = line[-1].pitch % 12
    time = np.bincount([(note.pitch - final) % 12 for note in line], [float(note.length) for note in line], 12)
    before = next((note.pitch - line[-1].pitch for note in reversed(line) if note.pitch != line[-1].pitch), 0)
    opens_on_final = (line[0].pitch - final) % 12 in (0, 7)
    if key.mode or len(line) < 12:
        return key
    if before == 1 and time[1] > time[2] and time[3] > time[4] and (key.minor or time[8] < max(time[5], time[7])):
        mode = "phrygian"
    elif final == key.tonic or not opens_on_final or abs(before) > 2 or time[7] < time[5]:
        return key
    elif time[3] > time[4] and time[9] > time[8]:
        mode = "dorian"
    elif time[4] > time[3] and time[10] > time[11] and time[0] > 2 * time[5]:
        mode = "mixolydian"
    else:
        return key
    return Key.on(final, MODES[mode] < -1, mode)


def with_last_verse(given: Score, voice: int) -> tuple[Score, Fraction]:
    """The tune twice, the second time with the last of its verses; and how much later that is."""
    first, last = given.bars[0], given.bars[-1]
    shares_bar = given.pickup and last.metre.bar == first.metre.bar and given.end <= last.end - given.pickup
    lag = last.start if shares_bar else last.end
    numbers = list(verses(given.voices[voice]))
    own = [time for time, each in sung(given.voices[voice]) if each.verse == numbers[-1]]

    def twice(marks: tuple[Any, ...]) -> tuple[Any, ...]:
        return (*marks, *(mark._replace(start=mark.start + lag) for mark in marks))

    def worded(note: Note) -> Note:
        if note.words and note.start >= given.end:
            verse = numbers[-1] if own[0] <= note.start - lag <= own[-1] else numbers[0]  # That has the refrain.
            return note._replace(words=tuple(s._replace(verse=1) for s in note.words if s.verse == verse))
        return note._replace(words=tuple(s for s in note.words if s.verse in (numbers[:-1] or numbers)))

    metres = twice(given.metres) if len(given.metres) > 1 else given.metres
    tempos = twice(given.tempos) if len(given.tempos) > 1 else given.tempos
    score = replace(given, metres=metres, tempos=tempos, chords=twice(given.chords), figures=twice(given.figures))
    score = score.with_voices(map(worded, twice(line)) for line in given.voices)
    limits.check_length(score.metres, score.end, limits.room(True))
    return score, lag
