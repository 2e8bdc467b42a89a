"""The places that the instruments stand in, each as the echo of one click."""

from functools import cache
from typing import NamedTuple

import numpy as np

from fugue.sound.partials import RATE, Curve, across, from_decibels, phases

FRAME = 512
REFLECTIONS = 8  # From the nearest walls, before the echo has grown dense.


class Place(NamedTuple):
    reverberation: Curve  # The seconds in which the echo falls by 60 dB, by frequency.
    levels: Curve  # Of the echo against the direct sound, in decibels.
    delay: float  # Until the first reflection.


PLACES = {
    "church": Place({125: 2.6, 1000: 2.3, 4000: 1.6, 12_000: 0.7}, {80: -11, 500: -6, 3000: -6, 12_000: -14}, 0.022),
    "room": Place({125: 0.8, 1000: 0.75, 4000: 0.6, 12_000: 0.3}, {80: -14, 500: -10, 3000: -10, 12_000: -15}, 0.009),
}


@cache
def echo(acoustic: str) -> np.ndarray:
    """(2, samples): the direct sound, and what follows it at each ear. It leaves music as loud as it was."""
    if acoustic not in PLACES:
        return np.ones((2, 1), np.float32)
    place, random = PLACES[acoustic], np.random.default_rng(0)
    first = int(place.delay * RATE)
    response = np.pad(_reverberation(random, place), ((0, 0), (first, 0)))
    for ear in response:
        ear[random.integers(first, 3 * first, REFLECTIONS)] += random.normal(0, 0.05, REFLECTIONS)
    response[:, 0] = 1
    return (response / np.hypot(1, from_decibels(across(1000, place.levels)))).astype(np.float32)


def _reverberation(random: np.random.Generator, place: Place) -> np.ndarray:
    """Noise, made in frames that overlap by half, in which each frequency dies away at its own rate."""
    times = np.arange(0, max(place.reverberation.values()), FRAME / 2 / RATE)[:, None]
    hertz = np.fft.rfftfreq(FRAME, 1 / RATE).clip(1)
    sizes = from_decibels(-60 * times / across(hertz, place.reverberation)) * np.minimum(times / place.delay, 1)
    sizes *= from_decibels(across(hertz, place.levels)) / np.linalg.norm(sizes, axis=0)
    frames = np.fft.irfft(sizes * phases(random, (2, *sizes.shape))) * np.sqrt(2 * np.hanning(FRAME))
    return (frames[:, 1:, : FRAME // 2] + frames[:, :-1, FRAME // 2 :]).reshape(2, -1)
