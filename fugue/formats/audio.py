"""Sound files. The player in the browser follows the same recipe, with the same timbres."""

import json
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.score import Score
from fugue.storage import ASSETS


class Timbre(NamedTuple):
    """Each layer's `partials` rise for `attack` seconds, then fall towards `sustain` with the time constant `decay`."""

    program: int  # The nearest General MIDI instrument.
    release: float  # The time constant of a note's dying away, in seconds.
    layers: list[dict[str, Any]]


TIMBRES = {name: Timbre(**timbre) for name, timbre in json.loads((ASSETS / "timbres.json").read_bytes()).items()}
DEFAULT_SOUND = "organ"
RATE = 44_100
NOTE_GAIN = 0.16
STEREO_WIDTH = 0.7
ROOM_SECONDS = 1.6
ROOM_GAIN = 0.073
FFT_SIZE = 2**19
ROOM = int(ROOM_SECONDS * RATE)
BLOCK = FFT_SIZE - ROOM
WRITTEN_AT_ONCE = 2**12  # The OGG encoder keeps a block on the stack, which has only 1 MB on Windows.
TABLE = 2**13  # Samples in one cycle of a wave.


def write(score: Score, sound: str | None = None, *, kind: str) -> bytes:
    import soundfile

    file = BytesIO()
    with soundfile.SoundFile(file, "w", RATE, 2, format=kind) as output:
        for block in render(score, sound):
            for start in range(0, len(block), WRITTEN_AT_ONCE):
                output.write(block[start : start + WRITTEN_AT_ONCE])
    return file.getvalue()


write_wav, write_ogg, write_mp3 = (partial(write, kind=kind) for kind in ("WAV", "OGG", "MP3"))


def timbre_of(sound: str | None) -> Timbre:
    if (sound or DEFAULT_SOUND) not in TIMBRES:
        raise FugueError(f"there is no sound called {sound!r}; use one of {', '.join(TIMBRES)}")
    return TIMBRES[sound or DEFAULT_SOUND]


def render(score: Score, sound: str | None = None) -> Iterator[np.ndarray]:
    """Blocks of (samples, 2), from the first note until the last has died away."""
    from scipy.fft import irfft, rfft

    room, tail = rfft(_room(), FFT_SIZE), np.zeros((2, ROOM), np.float32)
    for dry in _dry_blocks(score, timbre_of(sound)):
        wet = irfft(rfft(dry, FFT_SIZE) * room)
        wet[:, :ROOM] += tail
        tail, mixed = wet[:, BLOCK:], wet[:, : dry.shape[1]]
        loud = np.abs(mixed) > 0.5
        mixed[loud] = np.copysign(0.5 + 0.45 * np.tanh((np.abs(mixed[loud]) - 0.5) / 0.45), mixed[loud])
        yield mixed.T


def seconds(score: Score, quarters: ArrayLike) -> np.ndarray:
    """When these times, in quarters, are heard."""
    times = np.asarray(quarters, float)
    speeds, starts = np.array(score.tempos, float).T
    elapsed = np.append(0, np.cumsum(np.diff(starts) * 60 / speeds[:-1]))
    span = (np.searchsorted(starts, times, "right") - 1).clip(0)
    return elapsed[span] + (times - starts[span]) * 60 / speeds[span]


def _dry_blocks(score: Score, timbre: Timbre) -> Iterator[np.ndarray]:
    rows = [(float(n.start), float(n.end), n.pitch, voice) for voice, notes in enumerate(score.voices) for n in notes]
    table = np.array(rows).reshape(-1, 4)
    heard = seconds(score, table[:, :2])
    heard -= heard.min(initial=np.inf)
    limits.check_minutes(heard.max(initial=0) / 60)
    (starts, ends), (pitches, voices) = (heard * RATE).astype(int).T, table[:, 2:].astype(int).T
    fade = np.exp(-np.arange(int(6 * timbre.release * RATE), dtype=np.float32) / (timbre.release * RATE))
    stops, total = ends + len(fade), ends.max(initial=0) + ROOM
    tones = {pitch: _tone(timbre, pitch, (stops - starts)[pitches == pitch].max()) for pitch in set(pitches.tolist())}
    for first in range(0, total, BLOCK):
        block = np.zeros((len(score.voices), min(BLOCK, total - first)), np.float32)
        for note in np.flatnonzero((starts < first + BLOCK) & (stops > first)):
            tone, held = tones[pitches[note]], ends[note] - starts[note]
            _add(block[voices[note]], tone[:held], starts[note] - first)
            _add(block[voices[note]], tone[held : held + len(fade)] * fade, ends[note] - first)
        yield _pans(len(score.voices)) @ block


def _add(block: np.ndarray, samples: np.ndarray, at: int) -> None:
    first, stop = max(at, 0), min(at + len(samples), len(block))
    if first < stop:
        block[first:stop] += samples[first - at : stop - at]


def _tone(timbre: Timbre, pitch: int, samples: int) -> np.ndarray:
    """A note that is never released."""
    frequency, time = 440 * 2 ** ((pitch - 69) / 12), np.arange(samples, dtype=np.float32) / RATE
    phase = (np.arange(samples) * (frequency * TABLE / RATE)).astype(int) & (TABLE - 1)
    tone = np.zeros(samples, np.float32)
    for layer in timbre.layers:
        audible = np.array([0, *layer["partials"][: int(RATE / 2 / frequency)]])
        wave = np.fft.irfft(-0.5j * TABLE * audible, TABLE).astype(np.float32)
        fall = np.exp(np.clip((layer["attack"] - time) / layer["decay"], -20, 0))
        tone += wave[phase] * np.minimum(time / layer["attack"], layer["sustain"] + (1 - layer["sustain"]) * fall)
    return NOTE_GAIN * tone


def _pans(voices: int) -> np.ndarray:
    """(2, voices): the top voice stands to the right."""
    pans = np.linspace(STEREO_WIDTH / 2, -STEREO_WIDTH / 2, voices) * (voices > 1)
    return np.stack([np.cos((pans + 1) * np.pi / 4), np.sin((pans + 1) * np.pi / 4)]).astype(np.float32)


def _room() -> np.ndarray:
    """(2, samples): the direct sound, then dull noise that dies away."""
    noise = np.random.default_rng(0).uniform(-1, 1, (2, ROOM)) * np.exp(-6.9 * np.arange(ROOM) / ROOM)
    echo = np.array([np.convolve(channel, 0.7 ** np.arange(16), "same") for channel in noise])
    echo *= ROOM_GAIN / np.linalg.norm(echo, axis=1, keepdims=True)
    echo[:, 0] += 1
    return echo.astype(np.float32)
