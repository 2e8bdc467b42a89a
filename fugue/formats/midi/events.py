"""The notes and meta events of a MIDI file.

No library reads all that people's files hold: one refuses a file for a single odd field, and another drops notes that
never end, notes after a system-exclusive message, and text that is not UTF-8.
"""

from array import array
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.text import decode

TEXT, COPYRIGHT, NAME, LYRIC, MARKER, END, TEMPO, METRE, KEY = 1, 2, 3, 5, 6, 0x2F, 0x51, 0x58, 0x59
UNENDED = -1


class Event(NamedTuple):
    tick: int
    kind: int
    data: bytes
    text: str = ""


class Track(NamedTuple):
    notes: dict[int, array]  # By channel: the start, end, pitch and velocity of one note after another.
    events: list[Event]
    unended: int = 0

    def texts(self, kind: int) -> list[Event]:
        return [event for event in self.events if event.kind == kind]

    @property
    def name(self) -> str:
        return next((event.text for event in self.texts(NAME)), "")


def parse(data: bytes) -> tuple[list[Track], int]:
    """The tracks, and the ticks in a quarter note."""
    if data[8:10] == b"\0\2":
        raise FugueError("this is a type 2 MIDI file; save it as type 0 or 1")
    if data[12:13] >= b"\x80":
        raise FugueError("this MIDI file counts time in film frames, not beats; save it with bars and beats")
    ticks = int.from_bytes(data[12:14])
    try:
        tracks = [_track(chunk, ticks) for chunk in _chunks(data)]
    except IndexError as error:
        raise FugueError("the MIDI file is damaged") from error
    if not ticks:
        raise FugueError("the MIDI file is damaged")
    return _with_texts(tracks), ticks


def _chunks(data: bytes) -> Iterator[bytes]:
    position, missing = 0, int.from_bytes(data[10:12])
    while missing or position == 0 or data.startswith(b"MTrk", position):
        kind, start = data[position : position + 4], position + 8
        position = start + int.from_bytes(data[position + 4 : start])
        if position > len(data):
            raise FugueError("the MIDI file is cut off")
        if kind == b"MTrk":
            missing = max(missing - 1, 0)
            yield data[start:position]


def _track(data: bytes, ticks: int) -> Track:
    notes, events, stuck, end = _scan(data, set())
    if not stuck:
        return Track(notes, events)
    notes, unended = _scan(data, stuck)[0], 0
    for line in notes.values():  # A note that is never released lasts until the next.
        starts = [*line[::4], max(end, line[-4] + 1)]
        for at in range(0, len(line), 4):
            if line[at + 1] == UNENDED:
                following = starts[bisect_right(starts, line[at])]
                line[at + 1], unended = following if following > line[at] + 1 else line[at] + ticks, unended + 1
    return Track(notes, events, unended)


def _scan(data: bytes, stuck: set[int]) -> tuple[dict[int, array], list[Event], set[int], int]:
    """Notes, meta events, the keys still down, and the last tick.

    A release ends its key's earliest note, but of a `stuck` key the latest.
    """
    notes: dict[int, array] = defaultdict(lambda: array("q"))
    events: list[Event] = []
    down: dict[int, deque[int]] = defaultdict(deque)  # By channel and pitch: where the ends are to be written.
    at = tick = status = 0
    size = len(data)
    while at < size:
        if data[at] < 0x80:
            tick, at = tick + data[at], at + 1
        elif data[at + 1] < 0x80:
            tick, at = tick + (data[at] << 7) + data[at + 1] - 0x4000, at + 2
        else:
            delta, at = _number(data, at)
            tick += delta
        byte = data[at]
        if byte >= 0xF0:
            kind = data[at + 1] if byte == 0xFF else None
            length, at = _number(data, at + 1 + (byte == 0xFF))
            if kind == END:
                break
            events += [Event(tick, kind, data[at : at + length])] if kind else []
            at += length
            continue
        if byte >= 0x80:
            status, at = byte, at + 1
        if 0x80 <= status < 0xA0:
            held = down[key := (status & 15) << 8 | data[at]]
            if status >= 0x90 and data[at + 1]:
                (line := notes[status & 15]).fromlist([tick, UNENDED, data[at], data[at + 1]])
                if key in stuck:
                    held.clear()
                held.append(len(line) - 3)
            elif held:
                notes[status & 15][held.popleft()] = tick
            at += 2
        elif status:
            at += 1 if 0xC0 <= status < 0xE0 else 2
        else:
            raise IndexError
    limits.check_notes(sum(len(line) for channel, line in notes.items() if channel != 9) / 4 / 2)
    return dict(notes), events, {key for key, held in down.items() if held}, tick


def _number(data: bytes, at: int) -> tuple[int, int]:
    """One of up to four bytes, and the place after it."""
    value = 0
    for place in range(at, at + 4):
        value = value << 7 | data[place] & 0x7F
        if data[place] < 0x80:
            return value, place + 1
    raise IndexError


def _with_texts(tracks: list[Track]) -> list[Track]:
    """A syllable is too short to tell its encoding by, so all are decoded together."""
    raw = (
        event.data.replace(b"\0", b"").replace(b"\x1e", b"")
        for t in tracks
        for event in t.events
        if event.kind <= MARKER
    )
    texts = iter(decode(b"\x1e".join(raw)).split("\x1e"))
    return [
        track._replace(events=[e._replace(text=next(texts, "")) if e.kind <= MARKER else e for e in track.events])
        for track in tracks
    ]
