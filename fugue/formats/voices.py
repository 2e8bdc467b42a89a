"""From the tracks, parts or spines of a file to at most six voices."""

from collections.abc import Sequence

import numpy as np

from fugue.formats import limits
from fugue.formats.separation import separate
from fugue.score import MAX_VOICES, Note

CHORD_SHARE = 0.2  # A line that sounds chords for more of its time holds several voices.
TEXTURE_SHARE = 0.135  # A piece has as many voices as sound together for this share of its time.
RARE_SHARE = 0.08  # Or for this share, if so many are written out.
STRAY_SHARE = 0.05  # A line with fewer notes than this, against the fullest line, only fills out another.
SHARED = "The notes were shared among {} voices by estimate."

Lines = Sequence[Sequence[Note]]


def arrange(parts: Sequence[Lines]) -> tuple[Lines, list[str]]:
    """The voices, top first, and remarks on what was done. Lines that are voices already stay as they are.

    A part's own lines, such as the voices of a piano score, come and go as the page needs them, and so count for less.
    """
    lines = [line for part in parts for line in part]
    thickness, main = count_voices(lines), _main_lines(parts)
    main = main if len(main) >= thickness else lines
    has_spare = any(len(part) > 1 for part in parts) and len(main) > max(len(parts), count_voices(lines, RARE_SHARE))
    if has_spare or len(main) > MAX_VOICES or any(_sounding_shares(line)[2] > CHORD_SHARE for line in main):
        voices = [voice for voice in separate(lines, min(thickness, MAX_VOICES)) if voice]
        return voices, [SHARED.format(len(voices))] * (len(voices) > 1)
    strays = [note for line in lines if not any(line is each for each in main) for note in line]
    joined = f"{len(strays)} note{'s' * (len(strays) > 1)} of an extra line joined the nearest voice."
    return top_first(fold(main, strays)), [joined] * bool(strays)


def count_voices(lines: Lines, share: float = TEXTURE_SHARE) -> int:
    return int(np.count_nonzero(_sounding_shares([note for line in lines for note in line])[1:] >= share))


def top_first(lines: Lines) -> Lines:
    """Lines keep their order while it runs downwards, give or take one that lies a little above its neighbour."""
    heights = [sum(note.pitch for note in line) / len(line) for line in lines]
    if np.diff(heights).max(initial=0) < 2 and heights[0] >= heights[-1]:
        return lines
    return [lines[index] for index in np.argsort(heights)[::-1]]


def _main_lines(parts: Sequence[Lines]) -> Lines:
    """Those with many notes, or with long ones."""
    most, span = max(len(line) for part in parts for line in part), max(line[-1].end for part in parts for line in part)
    return [
        line
        for part in parts
        for line in part
        if len(line) >= most * STRAY_SHARE * min(len(part), 3) or sum(note.length for note in line) > span / 4
    ]


def fold(voices: Lines, strays: Sequence[Note]) -> Lines:
    """Give each stray note to the voice that is nearest in pitch at that time."""
    joined = [list(voice) for voice in voices]
    if strays:
        times, pitches = np.array([(float(note.start), note.pitch) for note in strays]).T
        tracks = [np.array(sorted((float(note.start), note.pitch) for note in voice)).T for voice in voices]
        distances = np.abs([heard[np.searchsorted(at[1:], times, "right")] - pitches for at, heard in tracks])
        distances[distances == 0] = np.inf  # One voice cannot sound a pitch twice.
        for note, nearest in zip(strays, distances.argmin(0), strict=True):
            joined[nearest].append(note)
    return joined


def _sounding_shares(notes: Sequence[Note]) -> np.ndarray:
    """[k]: the share of the sounding time in which at least k notes sound."""
    starts, lengths = np.array([(float(note.start), float(note.length)) for note in notes]).T
    times = np.concatenate([starts + lengths, starts])
    order = np.argsort(times, kind="stable")
    sounding = np.repeat([-1, 1], len(notes))[order].cumsum()[:-1]
    limits.check_at_once(sounding.max())
    durations = np.bincount(sounding, np.diff(times[order]), 3)
    return durations[::-1].cumsum()[::-1] / durations[1:].sum()
