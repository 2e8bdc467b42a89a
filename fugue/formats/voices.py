"""From the tracks, parts or spines of a file to at most six voices."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from operator import add, sub
from typing import NamedTuple

import numpy as np

from fugue.formats import limits
from fugue.formats.separation import separate
from fugue.formats.text import counted, one_line
from fugue.score import MAX_VOICES, Note, Score, in_time, rough_times

CHORD_SHARE = 0.2  # A line that sounds chords for more of its time holds several voices.
TEXTURE_SHARE = 0.135  # A piece has as many voices as sound together for this share of its time.
RARE_SHARE = 0.08  # Or for this share, if so many are written out.
STRAY_SHARE = 0.05  # A line with fewer notes than this, against the fullest line, only fills out another.
SHARED = "The notes were shared among {} voices by estimate."
SORTED = "The voices were put in order, from the top down."
NO_NAME = re.compile(  # What programs call a part that the user has not named.
    r"(?:(?:midi |musicxml )?(?:track|part|staff|instrument|channel|spur|piste|untitled|unnamed)|[pv](?=\d))?[\W\d]*",
    re.IGNORECASE,
)
ROLES = re.compile("(sopran|s$|upper|treble|descant)|(alt|a$|middle)|(ten|t$)|(bass|b$|lower)", re.IGNORECASE)

Lines = Sequence[Sequence[Note]]


class Part(NamedTuple):
    """A track, a spine or an instrument. A line without notes is a staff that has not yet entered."""

    lines: Lines
    name: str = ""
    is_voice: bool = True  # However few its notes.
    is_placed: bool = False  # The file says where it stands, though it may not name it.


def arrange(score: Score, parts: Sequence[Part]) -> Score:
    """The score with these parts as its voices, top first. Lines that are voices already stay as they are.

    A part's own lines, such as the voices of a piano score, come and go as the page needs them, and so count for less.
    """
    parts = _with_clean_names(parts)
    are_ready = _are_voices(parts)
    parts, remarks = (parts, []) if are_ready else _as_voices(parts)
    ordered = _top_first(parts)
    remarks += [SORTED] * any(one is not other for one, other in zip(parts, ordered, strict=True))
    names = tuple(part.name for part in ordered)
    voices = tuple(tuple(part.lines[0]) if are_ready else in_time(part.lines[0]) for part in ordered)
    return replace(score, voices=voices, names=names if any(names) else (), remarks=(*score.remarks, *remarks))


def _are_voices(parts: Sequence[Part]) -> bool:
    """Whether each is a single line, with one note after another, and no mere filling."""
    if len(parts) > MAX_VOICES or any(len(part.lines) != 1 for part in parts):
        return False
    few = STRAY_SHARE * max(len(part.lines[0]) for part in parts)
    return all((part.is_voice or len(part.lines[0]) >= few) and not _overlaps(part.lines[0]) for part in parts)


def _as_voices(parts: Sequence[Part]) -> tuple[list[Part], list[str]]:
    """A part for each voice, and remarks."""
    lines = [line for part in parts for line in part.lines if line]
    thickness, written_out = count_voices(lines)
    main = _main_lines(parts) if len(lines) > thickness else lines
    main = main if len(main) >= thickness else lines
    has_spare = any(len(part.lines) > 1 for part in parts) and len(main) > max(len(parts), written_out)
    is_ensemble = all(part.name for part in parts) and thickness <= len(main) <= written_out  # With double stops.
    if has_spare or len(main) > MAX_VOICES or (not is_ensemble and any(map(_has_chords, main))):
        return _separated(parts, min(thickness, MAX_VOICES), min(written_out, MAX_VOICES))
    return _without_strays(parts, main)


def count_voices(lines: Lines) -> tuple[int, int]:
    """How many usually sound together, and how many do so now and then."""
    if len(lines) == 1 and not _overlaps(lines[0]):
        return 1, 1
    shares = _sounding_shares([note for line in lines for note in line])[1:]
    return int(np.count_nonzero(shares >= TEXTURE_SHARE)), int(np.count_nonzero(shares >= RARE_SHARE))


def role(name: str) -> int | None:
    """From 0 for a soprano to 3 for a bass."""
    found = ROLES.match(name)
    return found.lastindex - 1 if found and found.lastindex else None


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


def _with_clean_names(parts: Sequence[Part]) -> list[Part]:
    """A name that all parts share tells none from another. Other repeated names are numbered."""
    names = ["" if NO_NAME.fullmatch(name := one_line(part.name)) else name[: limits.MAX_NAME] for part in parts]
    if len(set(names)) < len(names) and any(names):
        uses, seen = Counter(names), Counter[str]()
        for index, name in enumerate(names):
            seen[name] += 1
            if name and uses[name] > 1:
                names[index] = "" if uses[name] == len(names) else f"{name} {seen[name]}"
    return [part._replace(name=name) for part, name in zip(parts, names, strict=True)]


def _main_lines(parts: Sequence[Part]) -> Lines:
    """Those with many notes or long ones, and the fullest of each part that is a voice."""
    lines = [line for part in parts for line in part.lines if line]
    most, span = max(map(len, lines)), max(line[-1].end for line in lines)
    return [
        line
        for part in parts
        for line in filter(None, part.lines)
        if len(line) >= most * STRAY_SHARE * min(len(part.lines), 3)
        or (part.is_voice and line is max(part.lines, key=len))
        or sum(note.length for note in line) > span / 4
    ]


def _separated(parts: Sequence[Part], count: int, most: int) -> tuple[list[Part], list[str]]:
    """A singer's line stays whole beside a piano's, as do other named lines if there is room for them."""
    parts = [part._replace(lines=lines) for part in parts if (lines := [line for line in part.lines if line])]
    single = [part for part in parts if len(part.lines) == 1 and not _has_chords(part.lines[0])]
    singers = [part for part in single if any(note.words for note in part.lines[0])]
    named = [part for part in single if part.name or part in singers]
    for kept, room in ((named, most), (singers, MAX_VOICES), ([], MAX_VOICES)):
        others = [part for part in parts if not any(part is each for each in kept)]
        rest = [line for part in others for line in part.lines]
        wanted = count_voices(rest)[0] if kept and rest else count
        if rest and len(kept) + (1 if kept is singers else wanted) <= room:
            break
    voices = [voice for voice in separate(rest, min(wanted, room - len(kept))) if voice]
    at = next(index for index, part in enumerate(parts) if part is others[0])
    name = others[0].name if len(others) == 1 else ""
    shared = _by_line(Part(voices, name, is_placed=True), is_alone=not kept)
    return [*kept[:at], *shared, *kept[at:]], [SHARED.format(len(voices))] * (len(voices) > 1 or len(rest) > 1)


def _without_strays(parts: Sequence[Part], main: Lines) -> tuple[list[Part], list[str]]:
    strays = [note for part in parts for line in part.lines if not any(line is m for m in main) for note in line]
    folded = dict(zip(map(id, main), fold(main, strays), strict=True))
    silent = sum(not line for part in parts for line in part.lines)
    keeps_silent, voices = len(main) + silent <= MAX_VOICES, []
    for part in parts:
        lines = [folded.get(id(line), line) for line in part.lines if id(line) in folded or (keeps_silent and not line)]
        voices += _by_line(part._replace(lines=lines), is_alone=len(parts) == 1)
    return voices, [f"{counted(len(strays), 'note')} of an extra line joined the nearest voice."] * bool(strays)


def _by_line(part: Part, is_alone: bool) -> list[Part]:
    """A part for each line. "Soprano/Alto" names two, and a piano that plays alone names none."""
    if len(part.lines) < 2:
        return [part] * len(part.lines)
    names = re.split(r" *(?:[/,&+]| and ) *| (?=[A-Z])", part.name)
    if len(names) != len(part.lines) or None in map(role, names):
        names = [f"{part.name} {at + 1}" if part.name and not is_alone else "" for at in range(len(part.lines))]
    lines = [part.lines[index] for index in _by_height(part.lines)]
    return [part._replace(lines=[line], name=name) for line, name in zip(lines, names, strict=True)]


def _top_first(voices: Sequence[Part]) -> list[Part]:
    """Unnamed voices go by pitch. Named ones keep their order, which is turned over if it starts from the bass."""
    if len(voices) == 1:
        return list(voices)
    fixed = [voice for voice in voices if voice.name or voice.is_placed]
    roles = [role(voice.name) for voice in fixed]
    ranks = [rank for rank in roles if rank is not None]
    is_upward = len(ranks) == len(roles) and len(set(ranks)) > 1 and ranks == sorted(ranks, reverse=True)
    coming = iter(fixed[::-1] if is_upward else fixed)
    ordered = (voices[index] for index in _by_height([voice.lines[0] for voice in voices]))
    return [next(coming) if voice.name or voice.is_placed else voice for voice in ordered]


def _by_height(lines: Lines) -> list[int]:
    """Lines keep their order while it runs downwards, give or take one that lies a little above its neighbour."""
    heights = {index: sum([note.pitch for note in line]) / len(line) for index, line in enumerate(lines) if line}
    levels = list(heights.values())
    if len(levels) < 2 or (all(b - a < 2 for a, b in pairwise(levels)) and levels[0] >= levels[-1]):
        return list(range(len(lines)))
    coming = iter(sorted(heights, key=heights.__getitem__, reverse=True))
    return [next(coming) if line else index for index, line in enumerate(lines)]


def _has_chords(line: Sequence[Note]) -> bool:
    return _overlaps(line) and bool(_sounding_shares(line)[2] > CHORD_SHARE)


def _overlaps(line: Sequence[Note]) -> bool:
    starts, lengths = rough_times(line)
    return min(map(sub, starts[1:], map(add, starts, lengths)), default=0) < -1e-9  # Triplets are rounded.


def _sounding_shares(notes: Sequence[Note]) -> np.ndarray:
    """[k]: the share of the sounding time in which at least k notes sound."""
    starts, lengths = map(np.array, rough_times(notes))
    times = np.concatenate([starts + lengths, starts])
    order = np.argsort(times, kind="stable")
    sounding = np.repeat([-1, 1], len(notes))[order].cumsum()[:-1]
    limits.check_at_once(sounding.max())
    durations = np.bincount(sounding, np.diff(times[order]), 3)
    return durations[::-1].cumsum()[::-1] / durations[1:].sum()
