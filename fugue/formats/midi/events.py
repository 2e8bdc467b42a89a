"""The notes and meta events of a MIDI file.

No library reads all that people's files hold: one refuses a file for a single odd field, and another drops notes that
never end, notes after a system-exclusive message, and text that is not UTF-8.
"""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.text import decode

TEXT, COPYRIGHT, NAME, LYRIC, MARKER, END, TEMPO, METRE, KEY = 1, 2, 3, 5, 6, 0x2F, 0x51, 0x58, 0x59
UNENDED = -1
DAMAGED = "the MIDI file is damaged"
Keys = set[tuple[int, int]]  # Channel and pitch.


class Event(NamedTuple):
    tick: int
    kind: int
    data: bytes
    text: str = ""


class Track(NamedTuple):
    notes: dict[int, list[int]]  # By channel: the start, end, pitch and velocity of one note after another.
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
    except StopIteration as error:
        raise FugueError(DAMAGED) from error
    if not ticks:
        raise FugueError(DAMAGED)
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


def _scan(data: bytes, stuck: Keys) -> tuple[dict[int, list[int]], list[Event], Keys, int]:
    """Notes, meta events, the keys still down, and the last tick.

    A release ends its key's earliest note, but of a `stuck` key the latest.
    """
    notes: dict[int, list[int]] = defaultdict(list)
    down: dict[int, dict[int, deque[int]]] = defaultdict(lambda: defaultdict(deque))  # Where ends are to be written.
    events: list[Event] = []
    stream, tick, status, channel = iter(data), 0, 0, -1
    for delta in stream:
        if delta < 0x80:
            tick += delta
        elif (byte := next(stream)) < 0x80:
            tick += (delta - 0x80) * 0x80 + byte
        else:
            tick += _number(byte, stream, (delta - 0x80) << 7)
        if (byte := next(stream)) >= 0xF0:
            kind = next(stream) if byte == 0xFF else None
            content = bytes(islice(stream, _number(next(stream), stream)))
            if kind == END:
                break
            events += [Event(tick, kind, content)] if kind else []
            continue
        if byte >= 0x80:
            status, byte = byte, next(stream)
        if status >= 0xA0:
            if not 0xC0 <= status < 0xE0:
                next(stream, None)
            continue
        if channel != status & 15:
            if not status:
                raise FugueError(DAMAGED)
            line, keys = notes[channel := status & 15], down[channel]
        if (velocity := next(stream)) and status >= 0x90:
            if stuck and (channel, byte) in stuck:
                keys[byte].clear()
            keys[byte].append(len(line) + 1)
            line += tick, UNENDED, byte, velocity
        elif held := keys[byte]:
            line[held.popleft()] = tick
    notes = {channel: line for channel, line in notes.items() if line}
    limits.check_notes(sum(len(line) for channel, line in notes.items() if channel != 9) / 4 / 2)
    return notes, events, {(channel, pitch) for channel in down for pitch, held in down[channel].items() if held}, tick


def _number(byte: int, stream: Iterator[int], value: int = 0) -> int:
    """One of up to four bytes, from this byte on. `value` is that of those before."""
    while byte >= 0x80:
        value, byte = (value + byte - 0x80) << 7, next(stream)
        if value >> 28:
            raise FugueError(DAMAGED)
    return value + byte


def _with_texts(tracks: list[Track]) -> list[Track]:
    """A syllable is too short to tell its encoding by, so all are decoded together."""
    raw = [e.data.translate(None, b"\0\x1e") for track in tracks for e in track.events if e.kind <= MARKER]
    if not raw:
        return tracks
    texts = iter(decode(b"\x1e".join(raw)).split("\x1e"))
    return [
        Track(notes, [Event(*e[:3], next(texts, "")) if e.kind <= MARKER else e for e in events], unended)
        for notes, events, unended in tracks
    ]
