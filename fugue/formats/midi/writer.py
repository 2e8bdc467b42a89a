"""Write MIDI: type 1, with one track per voice, top voice first."""

from collections.abc import Iterator
from fractions import Fraction
from io import BytesIO
from math import lcm

import mido
import pretty_midi

from fugue.formats.midi.texts import lyrics_of, own_texts
from fugue.score import Key, Score, place_name
from fugue.sound.playing import SOUNDS, Playing

VELOCITY = 80
FIRST_BAR, NEW_MUSIC = "Bar 1", "New music"
HEADER = 14  # Bytes before the first track.


def write(score: Score, sound: str | Playing | None = None) -> bytes:
    """pretty_midi writes the voices. Its first track has no title, marker or change of tempo, so ours replaces it."""
    ticks = lcm(480, *{time.denominator for note in score.notes for time in note[:2]})
    ticks = ticks if ticks < 2**15 else 20160
    voices, conductor = BytesIO(), BytesIO()
    _voices(score, ticks, SOUNDS[Playing.of(sound).sound].program).write(voices)
    mido.MidiFile(tracks=[_conductor(score, ticks)]).save(file=conductor)
    data = voices.getvalue()
    second_track = HEADER + 8 + int.from_bytes(data[HEADER + 4 : HEADER + 8])
    return data[:HEADER] + conductor.getvalue()[HEADER:] + data[second_track:]


def _voices(score: Score, ticks: int, program: int) -> pretty_midi.PrettyMIDI:
    """At 60 to the minute, so that its seconds are quarter notes."""
    midi = pretty_midi.PrettyMIDI(resolution=ticks, initial_tempo=60)
    for name, voice in zip(score.voice_names, score.voices, strict=True):
        track = pretty_midi.Instrument(program, name=_as_bytes(name))
        for note in voice:
            start = float(note.start)
            track.notes.append(
                pretty_midi.Note(VELOCITY, note.pitch, start, start + max(float(note.length), 2 / ticks))
            )
        midi.instruments.append(track)
    return midi


def _conductor(score: Score, ticks: int) -> mido.MidiTrack:
    track, before = mido.MidiTrack(), 0
    for time, kind, values in sorted(_events(score), key=lambda event: event[0]):
        tick = round(time * ticks)
        track.append(mido.MetaMessage(kind, time=tick - before, **values))
        before = tick
    return track


def _events(score: Score) -> Iterator[tuple[Fraction, str, dict]]:
    zero, new = Fraction(0), [note.start for note in score.notes if note.new]
    yield from [(zero, "track_name", {"name": _as_bytes(score.title)})] * bool(score.title)
    yield zero, "key_signature", {"key": _key_name(score.key)}
    yield from (
        (m.start, "time_signature", {"numerator": m.numerator, "denominator": m.denominator}) for m in score.metres
    )
    yield from ((start, "set_tempo", {"tempo": min(mido.bpm2tempo(speed), 2**24 - 1)}) for speed, start in score.tempos)
    texts = {
        "copyright": [(zero, score.rights)] * bool(score.rights),
        "marker": [(score.bar(1).start, FIRST_BAR), *([(min(new), NEW_MUSIC)] if new else [])],
        "lyrics": lyrics_of(score),
        "text": list(own_texts(score)),
    }
    yield from ((time, kind, {"text": _as_bytes(text)}) for kind, timed in texts.items() for time, text in timed)


def _key_name(key: Key) -> str:
    return place_name(key.signature + 3 * key.minor) + "m" * key.minor


def _as_bytes(text: str) -> str:
    """UTF-8, a letter for each byte. Asked for it by name, mido would change its encoding in every thread."""
    return text.encode(errors="replace").decode("latin-1")
