"""The harpsichord and the piano: stiff strings, plucked or struck, that sound through a board."""

from typing import NamedTuple

import numpy as np

from fugue.sound import partials
from fugue.sound.partials import Curve, Tone, across, from_decibels, later, noise, ringing, together


class Choir(NamedTuple):
    """One string for every key, with its row of jacks."""

    octave: int  # 1 at eight-foot pitch, 2 at four-foot.
    plucked_at: Curve  # As a share of the string's length, by frequency. Nearer the end is more nasal.
    cents: float
    delay: float  # The jacks of a key pluck one after the other.
    level: float


MOST_MODES = 170
BACK_8 = Choir(1, {65: 0.13, 260: 0.21, 1400: 0.42}, -0.15, 0, -20)
FRONT_8 = Choir(1, {65: 0.085, 260: 0.125, 1400: 0.26}, 0.45, 0.006, -22)
FOUR_FOOT = Choir(2, {65: 0.08, 1400: 0.3}, 0.8, 0.003, -23)
# How well each board radiates, in decibels, and how long a partial lasts, in seconds, by frequency.
HARPSICHORD_BOARD = {50: -20, 120: -7, 250: -2, 600: 0, 1200: -1, 2400: 3.5, 4500: 8, 8000: 6, 14_000: -4}
HARPSICHORD_LIVES = {60: 1.7, 250: 1.2, 1000: 0.8, 4000: 0.42, 14_000: 0.14}
PIANO_BOARD = {40: -18, 110: -4, 300: 1, 800: -2, 1500: -1, 3200: 1, 7000: -6}
PIANO_LIVES = {50: 3.4, 260: 2.4, 1000: 1.3, 4000: 0.4, 14_000: 0.1}
# No board is even: these are its many resonances, a semitone or two apart.
RESONANCES = dict(zip(np.geomspace(40, 14_000, 70), np.random.default_rng(1).normal(0, 2.5, 70), strict=True))


def harpsichord(key: int, hertz: float, is_solo: bool) -> Tone:
    """Both eight-foot choirs, and the four-foot too for a line that is brought out."""
    random = np.random.default_rng(key)
    choirs = (BACK_8, FRONT_8, *[FOUR_FOOT] * (is_solo and hertz < 3000))
    strings = [_plucked(choir, hertz) for choir in choirs]
    knock, quill = noise(random, 70, 700, -32, 0.05), noise(random, 1500, 12_000, -34, 0.012)
    board = noise(random, 500, 7000, -37, 0.07, partials=160)  # The pluck shakes it, and every other string.
    return Tone(together(*strings, knock, quill, board), 0, _damping(hertz), _falling_jack(random, hertz))


def piano(key: int, hertz: float, is_solo: bool) -> Tone:
    """The strings of a key first move together and fade quickly, then drift apart and ring on."""
    random = np.random.default_rng(key)
    numbers, modes = _modes(hertz, float(across(hertz, {40: 1.2e-4, 130: 1.2e-4, 520: 7e-4, 4000: 1e-2})), 60)
    felt = across(hertz, {65: 2100, 260: 1800, 1000: 1700, 4000: 4000}) * (1.35 if is_solo else 1)
    struck = np.sin(numbers * np.pi / 8.3) / numbers**1.15 / np.hypot(1, (modes / felt) ** 2)
    amplitudes = partials.scaled(
        struck * _radiated(modes, PIANO_BOARD), across(hertz, {65: -18, 500: -15.5, 4000: -18})
    )
    lives, apart = (
        across(modes, PIANO_LIVES),
        2 ** (random.uniform(0.15, 0.5, len(modes)) * np.minimum(numbers / 4, 1) / 1200),
    )
    prompt = ringing(modes, 0.76 * amplitudes, lives * random.uniform(0.12, 0.26, len(modes)), 0.003)
    after = ringing(np.append(modes * apart, modes / apart), 0.12 * np.tile(amplitudes, 2), np.tile(lives, 2), 0.003)
    hammer, damper = noise(random, 60, 1400, -33, 0.06, partials=96), noise(random, 50, 400, -50, 0.03)
    return Tone(together(prompt, after, hammer), 0, 2 * _damping(hertz), damper)


def _plucked(choir: Choir, key_hertz: float) -> np.ndarray:
    """A string that is pulled aside at one point pushes the bridge with harmonics of sin(n π point) / n."""
    hertz = key_hertz * choir.octave * 2 ** (choir.cents / 1200)
    numbers, modes = _modes(hertz, 2e-5, MOST_MODES)
    pushed = np.sin(numbers * np.pi * across(key_hertz, choir.plucked_at)) / numbers
    amplitudes = partials.scaled(pushed * _radiated(modes, HARPSICHORD_BOARD), choir.level)
    # Each board spreads its partials in time. The choirs' fundamentals stay in step, so that none is thin.
    spread = np.exp(1j * np.random.default_rng(choir.octave).uniform(0, 2 * np.pi, MOST_MODES)[: len(modes)])
    in_step = np.exp(2j * np.pi * modes * choir.delay * (numbers == 1))
    lives = across(modes, HARPSICHORD_LIVES) * across(hertz, {130: 1, 1400: 0.6})
    return later(ringing(modes, amplitudes * spread * in_step, lives, 0.0008), choir.delay)


def _falling_jack(random: np.random.Generator, hertz: float) -> np.ndarray:
    """The quill brushes the string on its way down, and the jack lands."""
    numbers, modes = _modes(hertz, 2e-5, 40)
    brushed = ringing(modes, partials.scaled(partials.phases(random, len(modes)) / numbers**0.4, -44), 0.018, 0.002)
    return together(brushed, later(noise(random, 120, 1800, -45, 0.016), 0.014))


def _modes(hertz: float, stiffness: float, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Their numbers and frequencies. Stiffness sharpens all but the first."""
    numbers = partials.harmonics(hertz, most)
    modes = hertz * numbers * np.sqrt((1 + stiffness * numbers**2) / (1 + stiffness))
    audible = modes < partials.RATE / 2
    return numbers[audible], modes[audible]


def _radiated(modes: np.ndarray, board: Curve) -> np.ndarray:
    return from_decibels(across(modes, board) + across(modes, RESONANCES))


def _damping(hertz: float) -> float:
    return float(across(hertz, {65: 0.04, 1000: 0.018}))
