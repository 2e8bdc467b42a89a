"""The engine. Every tone is a sum of sine waves, each of which either dies away or holds.

Frequencies are in hertz and times in seconds. An amplitude is complex: its angle is the phase.
"""

from collections.abc import Mapping
from itertools import product
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

RATE = 44_100
HIGHEST = 14_000  # No overtone is made above this.
FADED = 6  # After so many time constants a sound is 52 dB down, and is over.
LONGEST_RING = 10
SIDE_TONES = 24
Curve = Mapping[int, float]  # A quantity at a few frequencies.
SILENCE = np.zeros(0, np.float32)
# Lengths of 2.3 to 3.4 seconds for which the FFT is quick.
_POWERS = product(range(18), range(8), range(6), range(4))
LOOPS = np.array([n for a, b, c, d in _POWERS if 100_000 < (n := 2**a * 3**b * 5**c * 7**d) < 150_000])


class Tone(NamedTuple):
    """The sound of one key."""

    samples: np.ndarray
    loop: int  # So many of the last samples repeat while the key is down.
    damping: float  # The time constant with which it stops when the key comes up.
    release: np.ndarray = SILENCE  # The noise that the action then makes.


class Held(NamedTuple):
    """Partials that hold, as those of a pipe or a bowed string do."""

    hertz: np.ndarray
    amplitudes: np.ndarray
    rises: np.ndarray  # The time constant with which each speaks.
    wavering: np.ndarray  # How much each varies, as a share of its amplitude.
    widths: np.ndarray  # And how quickly, in hertz.


def harmonics(fundamental: float, most: int) -> np.ndarray:
    """The numbers of those that are worth making."""
    return np.arange(1, min(max(int(HIGHEST / fundamental), 1), most) + 1)


def from_decibels(levels: ArrayLike) -> np.ndarray:
    return 10 ** (np.asarray(levels) / 20)


def across(hertz: ArrayLike, points: Curve) -> np.ndarray:
    """A quantity that is given at a few frequencies, and changes evenly with pitch between them."""
    return np.interp(np.log2(hertz), np.log2(list(points)), list(points.values()))


def scaled(amplitudes: np.ndarray, level: ArrayLike) -> np.ndarray:
    """Together as strong as one sine wave whose peak is at `level` decibels."""
    return amplitudes * from_decibels(level) / np.linalg.norm(amplitudes)


def phases(random: np.random.Generator, shape: int | tuple[int, ...]) -> np.ndarray:
    return np.exp(2j * np.pi * random.random(shape))


def ringing(hertz: np.ndarray, amplitudes: np.ndarray, lives: ArrayLike, attack: float = 0) -> np.ndarray:
    """Partials that die away, with the time constants `lives`.

    A wave at time s + t is its value at s times its value at t, so all the samples are one product of two matrices.
    """
    side = ceil((min(FADED * np.max(lives), LONGEST_RING) * RATE) ** 0.5)
    coarse = _waves(hertz, lives, np.arange(side) * side) * amplitudes.astype(np.complex64)
    fine = 1j * _waves(hertz, lives, np.arange(side)).conj()
    samples = (coarse.view(np.float32) @ fine.view(np.float32).T).ravel()
    _fade_in(samples, int(attack * RATE))
    _fade_in(samples[::-1], len(samples) // 5)
    return samples


def noise(
    random: np.random.Generator, low: float, high: float, level: float, life: float, partials: int = 32
) -> np.ndarray:
    """A knock or a puff of wind: many brief partials, scattered between two frequencies."""
    hertz = low * (min(high, HIGHEST) / low) ** random.random(partials)
    return ringing(
        hertz, scaled(phases(random, partials), level), life * random.uniform(0.5, 1, partials), min(life / 6, 0.008)
    )


def loop_for(fundamental: float) -> int:
    """A length that holds a whole number of its cycles, as nearly as can be."""
    cycles = LOOPS * fundamental / RATE
    return int(LOOPS[np.abs(np.round(cycles) / cycles - 1).argmin()])


def holding(random: np.random.Generator, held: Held, loop: int, breath: Curve) -> np.ndarray:
    """Partials from their first speech, until the last `loop` samples can repeat.

    Each moves to the nearest frequency that fits the loop. `breath` is a steady noise, in decibels for each hertz.
    """
    bins, step = np.round(held.hertz * loop / RATE).astype(int), RATE / loop
    spectrum = _breath(random, breath, loop)
    np.add.at(spectrum, bins, held.amplitudes)
    sides = bins[:, None] + _side_steps(random, held.widths / step)
    strengths = np.abs(held.amplitudes * held.wavering)[:, None] / SIDE_TONES**0.5
    np.add.at(spectrum, sides.clip(1, loop // 2), strengths * phases(random, sides.shape))
    steady = np.fft.irfft(spectrum * np.complex64(-0.5j * loop**0.5), loop, norm="ortho")
    # Each rises as (1 - exp(-t / rise))², which is the steady partial and two that die away.
    speech = ringing(np.tile(bins * step, 2), np.kron([-2, 1], held.amplitudes), np.kron([1, 0.5], held.rises))
    samples = together(np.resize(steady, len(speech) + loop), speech)
    _fade_in(samples, int(held.rises.min() * RATE))
    return samples


def together(*layers: np.ndarray) -> np.ndarray:
    total = np.zeros(max(map(len, layers)), np.float32)
    for layer in layers:
        total[: len(layer)] += layer
    return total


def later(samples: np.ndarray, seconds: float) -> np.ndarray:
    return np.pad(samples, (round(seconds * RATE), 0))


def _waves(hertz: np.ndarray, lives: ArrayLike, samples: np.ndarray) -> np.ndarray:
    """complex64 (samples, partials). None gets quite to zero, near which a processor is slow."""
    times = samples[:, None] / RATE
    cycles = times * hertz
    angles = (2 * np.pi * (cycles - np.round(cycles))).astype(np.float32)
    sizes = np.exp(np.maximum(-times / lives, -20).astype(np.float32))
    return np.stack([sizes * np.cos(angles), sizes * np.sin(angles)], axis=-1).view(np.complex64)[..., 0]


def _side_steps(random: np.random.Generator, widths: np.ndarray) -> np.ndarray:
    """(partials, SIDE_TONES): as far above each partial as below it, so that its pitch stays."""
    steps = 2 + np.abs(widths[:, None] * random.standard_normal((len(widths), SIDE_TONES // 2))).astype(int)
    return np.hstack([steps, -steps])


def _breath(random: np.random.Generator, levels: Curve, loop: int) -> np.ndarray:
    hertz = np.arange(1, loop // 2 + 2, 64) * RATE / loop
    sizes = (from_decibels(across(hertz, levels)) * (RATE / loop) ** 0.5 * (hertz < HIGHEST)).astype(np.float32)
    return random.standard_normal(loop // 2 * 2 + 2, np.float32).view(np.complex64) * sizes.repeat(64)[: loop // 2 + 1]


def _fade_in(samples: np.ndarray, length: int) -> None:
    samples[:length] *= np.sin(np.linspace(0, np.pi / 2, length, dtype=np.float32)) ** 2
