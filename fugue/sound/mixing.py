"""A performance as samples. The player's static/speakers.js does the same with the browser's own means."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from fugue.sound.acoustics import echo
from fugue.sound.instruments import tone
from fugue.sound.partials import FADED, RATE, Tone
from fugue.sound.performance import Stroke
from fugue.sound.playing import Playing

FFT_SIZE = 2**19
AFTERMATH = 0.6  # Seconds, by which any key that has come up is silent.
KNEE, CEILING = 0.8, 0.98  # Six voices stay below the first. Still thicker music is bent towards the second.


def render(strokes: Sequence[Stroke], pans: Sequence[float], playing: Playing) -> Iterator[np.ndarray]:
    """Blocks of (samples, 2), from the first stroke until the echo of the last has died away."""
    response = echo(playing.place)
    length = FFT_SIZE - response.shape[1]
    spectrum = np.fft.rfft(response, FFT_SIZE, norm="ortho") * FFT_SIZE**0.5  # Only this norm keeps to float32.
    tail: np.ndarray = np.zeros(response.shape, np.float32)
    angles = (np.array(pans, np.float32) + 1) * (np.pi / 4)
    for voices in _dry_blocks(strokes, len(pans), playing, length, response.shape[1]):
        dry = np.stack([np.cos(angles), np.sin(angles)]) @ voices
        wet = np.fft.irfft(np.fft.rfft(dry, FFT_SIZE, norm="ortho") * spectrum, norm="ortho")
        wet[:, : tail.shape[1]] += tail
        tail = wet[:, length:]
        yield limited(wet[:, : dry.shape[1]]).T


def limited(samples: np.ndarray) -> np.ndarray:
    """In place."""
    loud, room = np.abs(samples) > KNEE, CEILING - KNEE
    if loud.any():
        samples[loud] = np.copysign(KNEE + room * np.tanh((np.abs(samples[loud]) - KNEE) / room), samples[loud])
    return samples


def _dry_blocks(
    strokes: Sequence[Stroke], voices: int, playing: Playing, length: int, echo_length: int
) -> Iterator[np.ndarray]:
    """(voices, samples), of at most `length`."""
    times = np.array([(stroke.start, stroke.end) for stroke in strokes])
    downs, ups = np.round((times - times.min()) * RATE).astype(int).T
    stops = ups + int(AFTERMATH * RATE)
    total, tone_of = stops.max() + echo_length, cache(lambda touch: tone(playing, touch))
    for first in range(0, total, length):
        block = np.zeros((voices, min(length, total - first)), np.float32)
        for index in np.flatnonzero((downs < first + length) & (stops > first)).tolist():
            stroke = strokes[index]
            _strike(block[stroke.voice], tone_of(stroke.touch), stroke.gain, downs[index] - first, ups[index] - first)
        yield block


def _strike(track: np.ndarray, tone: Tone, gain: float, down: int, up: int) -> None:
    """The key may go down before the track begins, and come up after it ends."""
    first, stop, fade = max(down, 0), min(up, len(track)), _fade(round(tone.damping * RATE))
    _add(track, _stretch(tone, first - down, stop - down) * gain, first)
    damped = _stretch(tone, up - down, up - down + len(fade))
    _add(track, damped * fade[: len(damped)] * gain, up)
    _add(track, tone.release * gain, up)


def _stretch(tone: Tone, first: int, stop: int) -> np.ndarray:
    """Of a tone whose key stays down. It is cut short if the tone dies away."""
    if stop <= len(tone.samples) or not tone.loop:
        return tone.samples[first : max(stop, first)]
    places, speech = np.arange(first, stop), len(tone.samples) - tone.loop
    return tone.samples[np.minimum(places, speech + (places - speech) % tone.loop)]


@cache
def _fade(damping: int) -> np.ndarray:
    return np.exp(-np.arange((FADED + 1) * damping, dtype=np.float32) / damping)


def _add(track: np.ndarray, samples: np.ndarray, at: int) -> None:
    first, stop = max(at, 0), min(at + len(samples), len(track))
    if first < stop:
        track[first:stop] += samples[first - at : stop - at]
