"""Standard MIDI files."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from math import lcm
from typing import Any

import numpy as np
import symusic

from fugue.analysis.key import estimate_key
from fugue.errors import FugueError
from fugue.formats import limits, timing
from fugue.formats.audio import timbre_of
from fugue.formats.excerpt import delayed
from fugue.formats.notation import ONE_KEY, left_out
from fugue.formats.voices import arrange
from fugue.score import MAX_VOICES, Key, Metre, Note, Score, Tempo, usual_names

VELOCITY = 80
FIRST_BAR = "Bar 1"  # This marker says where a pickup ends, and that the tracks are finished voices.
NEW_MUSIC = "New music"


def write(score: Score, sound: str | None = None) -> bytes:
    """Type 1, with one track per voice, top voice first."""
    ticks = lcm(480, *{time.denominator for note in score.notes for time in note[:2]})
    midi: Any = symusic.Score(ticks if ticks < 2**15 else 20160)

    def tick(time: Fraction) -> int:
        return (2 * time.numerator * midi.tpq + time.denominator) // (2 * time.denominator)

    for name, voice in zip(score.voice_names, score.voices, strict=True):
        spans = np.array([(tick(note.start), tick(note.length)) for note in voice], np.int32).reshape(-1, 2)
        pitches = np.array([note.pitch for note in voice], np.int8)
        notes = symusic.Note.from_numpy(
            spans[:, 0].copy(), spans[:, 1].copy(), pitches, np.full_like(pitches, VELOCITY)
        )
        midi.tracks.append(symusic.Track(name, timbre_of(sound).program, notes=notes))
    midi.key_signatures.append(symusic.KeySignature(0, score.key.sharps, int(score.key.minor)))
    midi.time_signatures.extend(
        [symusic.TimeSignature(tick(m.start), m.numerator, m.denominator) for m in score.metres]
    )
    midi.tempos.extend([symusic.Tempo(tick(tempo.start), tempo.quarters_per_minute) for tempo in score.tempos])
    midi.markers.append(symusic.TextMeta(tick(score.bar(1).start), FIRST_BAR))
    if new := [note.start for note in score.notes if note.new]:
        midi.markers.append(symusic.TextMeta(tick(min(new)), NEW_MUSIC))
    return midi.dumps_midi()


def read(data: bytes, repeats: bool = True) -> Score:
    midi = _parse(data)
    tracks = [track.notes.numpy() for track in midi.tracks if not track.is_drum and len(track.notes)]
    drums = sum(len(track.notes) for track in midi.tracks if track.is_drum)
    if not tracks:
        raise FugueError("the file has no pitched notes" + ", only drums" * bool(drums))
    limits.check_notes(sum(len(track["pitch"]) for track in tracks))
    limits.check_pitch(min(int(track["pitch"].min()) for track in tracks))
    score = Score((), metres=_metres(midi), tempos=_tempos(midi))
    limits.check_length(score, Fraction(max(int((t["time"] + t["duration"]).max()) for t in tracks), midi.tpq))
    first_bar = next((Fraction(mark.time, midi.tpq) for mark in midi.markers if mark.text == FIRST_BAR), None)
    finished = first_bar is not None and {t.name for t in midi.tracks} <= set(usual_names(len(tracks)))
    lines, remarks = _lines(tracks, midi.tpq, finished)
    if not finished or len(lines) > MAX_VOICES:
        lines, separated = arrange([[line] for line in lines])
        remarks += separated
    remarks += [left_out(drums, "drum note")] * bool(drums)
    remarks += [ONE_KEY] * (len({event.key for event in midi.key_signatures}) > 1)
    score = _with_pickup(replace(score, remarks=tuple(remarks)).with_voices(lines), first_bar if finished else None)
    return replace(score, key=_key(score, midi, finished))


def _parse(data: bytes) -> Any:
    if data[8:10] == b"\0\2":
        raise FugueError("this is a type 2 MIDI file; save it as type 0 or 1")
    if data[12:13] >= b"\x80":
        raise FugueError("this MIDI file counts time in film frames, not beats; save it with bars and beats")
    position = 0
    for _ in range(1 + int.from_bytes(data[10:12])):
        position += 8 + int.from_bytes(data[position + 4 : position + 8])
    if position > len(data) or len(data) < 14:
        raise FugueError("the MIDI file is cut off")
    try:
        midi: Any = symusic.Score.from_midi(data, sanitize_data=True)
    except (RuntimeError, ValueError, IndexError, OverflowError) as error:
        raise FugueError("the MIDI file is damaged") from error
    if midi.tpq <= 0 or any(len(track.notes) and track.notes.numpy()["time"].min() < 0 for track in midi.tracks):
        raise FugueError("the MIDI file is damaged")
    return midi


def _lines(tracks: list[dict], ticks: int, finished: bool) -> tuple[Sequence[Sequence[Note]], list[str]]:
    spans = [np.stack([track["time"], track["time"] + track["duration"]], 1).astype(np.int64) for track in tracks]
    every = np.concatenate(spans)
    exact = timing.is_exact(every, ticks) or (finished and bool(np.diff(every).min() > 0))
    if not exact:
        spans, ticks = timing.tidy([track / ticks for track in spans]), timing.TICKS
    time = cache(lambda tick: Fraction(tick, ticks))
    lines = []
    for track, times in zip(tracks, spans, strict=True):
        rows = zip(times.tolist(), track["pitch"].tolist(), strict=True)
        lines.append([Note(time(start), time(end - start), pitch) for (start, end), pitch in rows])
    return lines, [] if exact else ["Loose timing was tidied to written note values."]


def _metres(midi: Any) -> tuple[Metre, ...]:
    events = {0: (4, 4)} | {event.time: (event.numerator, event.denominator) for event in midi.time_signatures}
    metres: list[Metre] = []
    for tick, signature in sorted(events.items()):
        metre = Metre(*limits.check_metre(*signature), Fraction(tick, midi.tpq))
        if not metres or metres[-1][:2] != signature or (metre.start - metres[-1].start) % metre.bar:
            metres.append(metre)
    return tuple(metres)


def _tempos(midi: Any) -> tuple[Tempo, ...]:
    events = {0: 120.0} | {event.time: round(event.qpm, 2) for event in midi.tempos if event.mspq > 0}
    tempos = limits.usable_tempos(Tempo(speed, Fraction(tick, midi.tpq)) for tick, speed in sorted(events.items()))
    return ((tempos or [Tempo()])[0]._replace(start=Fraction(0)), *tempos[1:])


def _with_pickup(score: Score, first_bar: Fraction | None) -> Score:
    """An upbeat is a short first bar in a metre of its own, or an entry in the second half of the first bar."""
    opening, entry = score.metres[0], min(voice[0].start for voice in score.voices if voice)
    if first_bar is None and len(score.metres) > 1 and score.metres[1].start <= opening.bar:
        upbeat, metre = score.metres[1].start, score.metres[1]
        if upbeat < metre.bar and entry < upbeat:
            return delayed(replace(score, metres=score.metres[1:], pickup=upbeat), metre.bar - upbeat)
    has_pickup = opening.bar / 2 < entry if first_bar is None else first_bar > 0
    return replace(score, pickup=opening.bar - entry) if has_pickup and entry < opening.bar else score


def _key(score: Score, midi: Any, finished: bool) -> Key:
    """Key events are only a hint: programs write C major by default, and call a minor key its relative major."""
    events = [event for event in midi.key_signatures if abs(event.key) <= 7]
    if not events:
        return estimate_key(score)
    stated = Key(events[0].key, bool(events[0].tonality))
    if finished:
        return stated
    change = next(
        (Fraction(event.time, midi.tpq) for event in events if event.time and event.key != stated.sharps), None
    )
    opening = score.before(change) if change else score
    return estimate_key(opening) if stated == Key() else estimate_key(opening, stated.sharps, stated.minor)
