"""From the tracks, parts or spines of a file to at most six voices."""

from collections.abc import Sequence

import numpy as np

from fugue.formats.separation import separate
from fugue.score import MAX_VOICES, Note

CHORD_SHARE = 0.2  # A line that sounds chords for more of its time holds several voices.
TEXTURE_SHARE = 0.135  # A piece has as many voices as sound together for this share of its time.
STRAY_SHARE = 0.1  # A line with fewer notes than this, against the average line, only fills out another.

Lines = Sequence[Sequence[Note]]


def arrange(lines: Lines) -> tuple[Lines, list[str]]:
    """The voices, and remarks on what was done. Lines that are voices already stay as they are, in their order."""
    lines = [line for line in lines if line]
    thickness = count_voices([note for line in lines for note in line])
    main = [line for line in lines if len(line) * len(lines) >= STRAY_SHARE * sum(map(len, lines))]
    main = main if len(main) >= thickness else lines
    if len(main) > MAX_VOICES or any(_sounding_shares(line)[2] > CHORD_SHARE for line in main):
        voices = min(thickness, MAX_VOICES)
        remark = f"The notes were separated into {voices} voice{'s' * (voices > 1)} by estimate."
        return separate(lines, voices), [remark]
    strays = [note for line in lines if not any(line is each for each in main) for note in line]
    return fold(main, strays), [f"{len(strays)} notes of an extra part joined the nearest voice."] * bool(strays)


def count_voices(notes: Sequence[Note]) -> int:
    return int(np.count_nonzero(_sounding_shares(notes)[1:] >= TEXTURE_SHARE))


def fold(voices: Lines, strays: Sequence[Note]) -> Lines:
    """Give each stray note to the voice that is nearest in pitch at that time."""
    joined = [list(voice) for voice in voices]
    if strays:
        times = [float(note.start) for note in strays]
        tracks = [np.array(sorted((float(note.start), note.pitch) for note in voice)).T for voice in voices]
        distances = np.abs([np.interp(times, *track) - [note.pitch for note in strays] for track in tracks])
        for note, nearest in zip(strays, distances.argmin(0), strict=True):
            joined[nearest].append(note)
    return joined


def _sounding_shares(notes: Sequence[Note]) -> np.ndarray:
    """[k]: the share of the sounding time in which at least k notes sound."""
    starts, lengths = np.array([(float(note.start), float(note.length)) for note in notes]).T
    times = np.concatenate([starts + lengths, starts])
    order = np.argsort(times, kind="stable")
    sounding = np.repeat([-1, 1], len(notes))[order].cumsum()[:-1]
    durations = np.bincount(sounding, np.diff(times[order]), 3)
    return durations[::-1].cumsum()[::-1] / durations[1:].sum()
