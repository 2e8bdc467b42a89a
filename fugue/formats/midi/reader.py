"""Read MIDI: our own files exactly, and others' with their timing tidied and their key and upbeat estimated."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from fugue.analysis.key import estimate_key
from fugue.errors import FugueError
from fugue.formats import limits, timing
from fugue.formats.excerpt import delayed
from fugue.formats.midi import texts
from fugue.formats.midi.events import KEY, MARKER, METRE, TEMPO, Event, Track, parse
from fugue.formats.notation import KEY_GUESSED, NO_METRE, ONE_KEY
from fugue.formats.text import counted, left_out, tidy_credits
from fugue.formats.upbeat import with_estimated_upbeat
from fugue.formats.voices import Part, arrange, role
from fugue.score import MAX_VOICES, ChordSymbol, Figures, Key, Metre, Note, Score, Syllable, Tempo, usual_names
from fugue.words import with_words

DRUMS = 9  # Their channel.


class Line(NamedTuple):
    """One channel of one track."""

    track: int
    name: str
    rows: np.ndarray  # (notes, 4): start and end in ticks, pitch and velocity.


def read(data: bytes, repeats: bool = True) -> Score:
    tracks, ticks = parse(data)
    events = sorted((event for track in tracks for event in track.events), key=lambda event: event.tick)
    lines, drums = _lines(tracks), sum(len(track.notes.get(DRUMS, ())) // 4 for track in tracks)
    if not any(len(line.rows) for line in lines):
        raise FugueError("the file has no pitched notes" + ", only drums" * bool(drums))
    heading = next((value for _, value in texts.own(tracks, "piece")), None)
    first_bar = next((Fraction(e.tick, ticks) for e in events if e.kind == MARKER and e.text == "Bar 1"), None)
    finished = _finished(lines, heading.voices if heading else usual_names(len(lines)) * (first_bar is not None))
    metres, tempos = _metres(events, ticks), _tempos(events, ticks)
    lines = finished or lines
    rows = np.concatenate([line.rows for line in lines])
    _check(rows, metres, ticks, is_ours=bool(finished))
    voices, remarks = _notes(lines, rows[:, :2], ticks, bool(finished))
    remarks += [left_out(drums, "drum note")] * bool(drums)
    if unended := sum(track.unended for track in tracks):
        remarks.append(f"{counted(unended, 'note')} had no end, and got one by estimate.")
    remarks += [ONE_KEY] * (len({event.data[:1] for event in events if event.kind == KEY}) > 1)
    remarks += [NO_METRE] * all(event.kind != METRE for event in events)
    score = Score((), Key(), metres, tempos, remarks=tuple(remarks), **_texts(tracks, heading, ticks))
    voices = _with_words(voices, lines, tracks, ticks, is_ours=bool(finished and heading))
    if not finished:
        parts = [Part([v], line.name, role(line.name) is not None) for v, line in zip(voices, lines, strict=True)]
        return _with_key(_with_upbeat(arrange(score, parts), rows, ticks), events, ticks)
    entry, bar = min(voice[0].start for voice in voices if voice), metres[0].bar
    pickup = Fraction(*heading.upbeat) if heading else (bar - entry) * bool(first_bar)
    pickup, names = pickup if 0 < pickup <= bar else score.pickup, heading.names if heading else ()
    return replace(
        score, voices=tuple(map(tuple, voices)), key=_stated_key(events, heading), names=names, pickup=pickup
    )


def _lines(tracks: Sequence[Track]) -> list[Line]:
    """An empty track that is named for a singer, or that we wrote, is a voice that has not yet entered."""
    lines, is_ours = [], bool(texts.own(tracks[:1], "piece"))
    for index, track in enumerate(tracks):
        channels = [notes for channel, notes in sorted(track.notes.items()) if channel != DRUMS]
        is_waiting = index and not track.notes and (is_ours or (role(track.name) is not None and len(track.name) < 13))
        name = track.name if len(channels) < 2 and len(tracks) > 1 else ""
        lines += [Line(index, name, _rows(notes)) for notes in channels or [[]] * bool(is_waiting)]
    return lines


def _rows(notes: Sequence[int]) -> np.ndarray:
    rows = np.fromiter(notes, np.int64, len(notes)).reshape(-1, 4)
    return rows.take(np.lexsort((rows[:, 2], rows[:, 0])), axis=0)


def _finished(lines: list[Line], names: Sequence[str]) -> list[Line] | None:
    """The lines, if they are still the voices that we wrote. Other programs drop the empty ones."""
    found = [line.name for line in lines]
    if len(names) > MAX_VOICES or not set(found) <= set(names):
        return None
    if len(lines) == len(names):
        return lines
    silent = Line(0, "", np.zeros((0, 4), np.int64))
    return (
        [lines[found.index(name)] if name in found else silent for name in names]
        if len(set(found)) == len(found)
        else None
    )


def _check(rows: np.ndarray, metres: Sequence[Metre], ticks: int, is_ours: bool) -> None:
    room = limits.room(is_ours)
    limits.check_notes(len(rows) / room)
    for pitch in rows[:, 2].min(), rows[:, 2].max():
        limits.check_pitch(int(pitch), is_ours)
    limits.check_length(metres, Fraction(int(rows[:, 1].max()), ticks), room)


def _notes(lines: Sequence[Line], every: np.ndarray, ticks: int, finished: bool) -> tuple[list[list[Note]], list[str]]:
    """`every` has the start and the end of all their notes."""
    spans = [line.rows[:, :2] for line in lines]
    exact = (finished and bool((every[:, 1] > every[:, 0]).all())) or timing.is_exact(every, ticks)
    if not exact:
        tidied = iter(timing.tidy([track / ticks for track in spans if len(track)]))
        spans, ticks = [next(tidied) if len(track) else track for track in spans], timing.TICKS
    columns = [(span[:, 0].tolist(), (span[:, 1] - span[:, 0]).tolist()) for span in spans]
    time = {tick: Fraction(tick, ticks) for tick in set().union(*chain(*columns))}.__getitem__
    voices, rest = [], Note._field_defaults.values()
    for line, (starts, lengths) in zip(lines, columns, strict=True):
        rows = zip(map(time, starts), map(time, lengths), line.rows[:, 2].tolist(), *map(repeat, rest), strict=False)
        voices.append(list(map(tuple.__new__, repeat(Note), rows)))  # Three times as quick as calling Note.
    return voices, [] if exact else ["Loose timing was tidied to written note values."]


def _texts(tracks: Sequence[Track], heading: texts.Heading | None, ticks: int) -> dict[str, Any]:
    """Fields of the score."""
    if not heading:
        return tidy_credits(**texts.foreign_credits(tracks))
    chords = (ChordSymbol(Fraction(tick, ticks), *value) for tick, value in texts.own(tracks, "chord"))
    figures = (Figures(Fraction(tick, ticks), value) for tick, value in texts.own(tracks, "figures"))
    credits = tidy_credits(heading.title, heading.composer, heading.lyricist, heading.rights, heading.stanzas)
    return credits | {"chords": tuple(sorted(chords)), "figures": tuple(sorted(figures))}


def _with_words(
    voices: list[list[Note]], lines: Sequence[Line], tracks: Sequence[Track], ticks: int, is_ours: bool
) -> list[list[Note]]:
    """Words in a track without notes go to the line that strikes the most notes with them."""
    words: list[list[tuple[Fraction, Syllable]]] = [[] for _ in voices]
    for tick, (voice, *syllable) in texts.own(tracks, "words") if is_ours else ():
        words[voice % len(voices)].append((Fraction(tick, ticks), Syllable(*syllable)))
    for track, timed in texts.foreign_words(tracks).items() if not any(words) else ():
        times = np.array([tick for tick, _ in timed], np.int64)
        nearest = {at: _nearest(line.rows[:, 0], times) for at, line in enumerate(lines) if len(line.rows)}
        is_near = {at: np.abs(lines[at].rows[notes, 0] - times) <= ticks / 6 for at, notes in nearest.items()}
        at = max(nearest, key=lambda at: (lines[at].track == track, is_near[at].sum(), lines[at].rows[:, 2].mean()))
        for (tick, syllable), note, near in zip(timed, nearest[at], is_near[at], strict=True):
            words[at].append((voices[at][note].start if near else Fraction(round(4 * tick / ticks), 4), syllable))
    return [with_words(voice, own) if own else voice for voice, own in zip(voices, words, strict=True)]


def _nearest(onsets: np.ndarray, times: np.ndarray) -> np.ndarray:
    return np.searchsorted((onsets[1:] + onsets[:-1]) / 2, times)


def _tick(event: Event, ticks: int) -> int:
    """Some programs put every event a tick late."""
    return event.tick - (event.tick % (ticks / 4) == 1 and ticks >= 96)


def _metres(events: Sequence[Event], ticks: int) -> tuple[Metre, ...]:
    stated = (event for event in events if event.kind == METRE and len(event.data) > 1)
    found = {_tick(event, ticks): (event.data[0], 2 ** min(event.data[1], 9)) for event in stated}
    metres: list[Metre] = []
    for tick, signature in ({0: (4, 4)} | found).items():
        metre = Metre(*limits.check_metre(*signature), Fraction(tick, ticks))
        if not metres or metres[-1][:2] != signature or (metre.start - metres[-1].start) % metre.bar:
            metres.append(metre)
    return tuple(metres)


def _tempos(events: Sequence[Event], ticks: int) -> tuple[Tempo, ...]:
    stated = (event for event in events if event.kind == TEMPO and any(event.data[:3]))
    speeds = {0: 120.0} | {_tick(e, ticks): round(6e7 / int.from_bytes(e.data[:3]), 2) for e in stated}
    tempos = limits.usable_tempos(Tempo(speed, Fraction(tick, ticks)) for tick, speed in speeds.items())
    return ((tempos or [Tempo()])[0]._replace(start=Fraction(0)), *tempos[1:])


def _with_upbeat(score: Score, rows: np.ndarray, ticks: int) -> Score:
    """An upbeat is a short first bar in a metre of its own, an entry late in the first bar, or else an estimate."""
    opening, entry = score.metres[0], min(voice[0].start for voice in score.voices if voice)
    if len(score.metres) > 1 and score.metres[1].start <= opening.bar:
        upbeat, metre = score.metres[1].start, score.metres[1]
        if upbeat < metre.bar and entry < upbeat:
            return delayed(replace(score, metres=score.metres[1:], pickup=upbeat), metre.bar - upbeat)
    if entry or len(score.metres) > 1 or NO_METRE in score.remarks:
        return replace(score, pickup=opening.bar - entry) if opening.bar / 2 < entry < opening.bar else score
    is_even = rows[:, 3].min() == rows[:, 3].max()
    return with_estimated_upbeat(score, None if is_even else rows[:, ::3] / (ticks, 1))


def _keys(events: Sequence[Event]) -> list[tuple[int, Key]]:
    found = ((e.tick, Key(int.from_bytes(e.data[:1], signed=True), any(e.data[1:2]))) for e in events if e.kind == KEY)
    return [(tick, key) for tick, key in found if abs(key.sharps) <= 7]


def _stated_key(events: Sequence[Event], heading: texts.Heading | None) -> Key:
    """Our own text has the mode and the spelling, unless another program has changed the key since."""
    stated, own = next((key for _, key in _keys(events)), Key()), heading and Key.parse(heading.key)
    return own if own and (own.signature - stated.sharps) % 12 == 0 else stated


def _with_key(score: Score, events: Sequence[Event], ticks: int) -> Score:
    """Key events are only a hint: programs write C major by default, and call a minor key its relative major."""
    keys = _keys(events)
    stated = keys[0][1] if keys else Key()
    change = next((Fraction(tick, ticks) for tick, key in keys if tick and key.sharps != stated.sharps), None)
    opening = score.before(change) if change else score
    key = estimate_key(opening) if stated == Key() else estimate_key(opening, stated.sharps, stated.minor)
    return replace(score, key=key, remarks=score.remarks + (KEY_GUESSED,) * (not keys or key.sharps != stated.sharps))
