"""A pipe organ. A registration draws stops, a stop gives each key one pipe or more, and each pipe is voiced alone."""

from typing import NamedTuple

import numpy as np

from fugue.sound import partials
from fugue.sound.partials import Curve, Held, Tone, across, from_decibels

SMALLEST_PIPE = 5400  # In hertz. A rank that would go higher repeats its last octave.
DETUNING = 1.5  # The most cents by which a pipe above the unison is out.
WIND = {60: -81, 500: -79, 3000: -82, 12_000: -100}  # In decibels for each hertz, against the pipes.


class Voicing(NamedTuple):
    """Of a kind of pipe. What differs between long pipes and short is given by their frequencies."""

    slopes: Curve  # The decibels that its harmonics lose to the octave.
    evens: float  # The decibels that the even ones lose besides: a stopped pipe hardly has any.
    cutoff: float  # The frequency above which they fall away faster.
    speech: float  # In cycles, the time constant with which it begins to sound.
    chiff: float  # The level of the puff with which it does.


PRINCIPAL = Voicing({65: 6.5, 260: 8, 1000: 11, 4000: 15}, 0, 5000, 4.5, -15)
STOPPED = Voicing({33: 13, 130: 11, 520: 14, 2000: 20}, 16, 2200, 3.5, -12)
OPEN_FLUTE = Voicing({130: 13, 1000: 18, 4000: 24}, 0, 3000, 4, -16)
REED = Voicing({33: 1.5, 260: 2.5, 1000: 6}, 0, 2300, 2, -30)


class Stop(NamedTuple):
    voicing: Voicing
    pipes: dict[int, tuple[float, ...]]  # From each of these keys up, its pipes' pitches as multiples of the key's.
    levels: Curve  # Of each pipe in decibels, by the key's frequency.


def _rank(voicing: Voicing, feet: float, bass: float, treble: float) -> Stop:
    return Stop(voicing, {0: (8 / feet,)}, {65: bass, 1050: treble})


GEDACKT_8 = _rank(STOPPED, 8, -20, -19)
FLUTE_4 = _rank(OPEN_FLUTE, 4, -24, -27)
NASARD = _rank(OPEN_FLUTE, 8 / 3, -27, -28)
PRINCIPAL_8 = _rank(PRINCIPAL, 8, -23, -21)
OCTAVE_4 = _rank(PRINCIPAL, 4, -25, -26)
QUINT = _rank(PRINCIPAL, 8 / 3, -30, -32)
OCTAVE_2 = _rank(PRINCIPAL, 2, -27, -29)
# It breaks back at every C, and so stays in one region: it brightens the bass, and gives the treble body.
MIXTURE = Stop(
    PRINCIPAL,
    {0: (8, 12, 16, 24), 48: (6, 8, 12, 16), 60: (4, 6, 8, 12), 72: (3, 4, 6, 8), 84: (2, 3, 4, 6)},
    {65: -31, 260: -31, 1050: -34},
)
SESQUIALTERA = Stop(PRINCIPAL, {0: (3, 5)}, {65: -27, 1050: -29})
TRUMPET_8 = _rank(REED, 8, -21, -24)
SUBBASS_16 = Stop(STOPPED, {0: (0.5,)}, {65: -22, 200: -27, 400: -36})
PRINCIPAL_16 = Stop(PRINCIPAL, {0: (0.5,)}, {65: -24, 200: -29, 400: -38})
TROMBONE_16 = Stop(REED, {0: (0.5,)}, {65: -22, 200: -27, 400: -36})
CHORUS = (PRINCIPAL_8, OCTAVE_4, QUINT, OCTAVE_2, MIXTURE)


class Registration(NamedTuple):
    manual: tuple[Stop, ...]
    pedal: tuple[Stop, ...]  # Besides the manual's, which is coupled to it.
    solo: tuple[Stop, ...]  # Added for a line that is brought out.
    level: float  # In decibels. A small registration is heard from nearer.


REGISTRATIONS = {
    "organ": Registration(CHORUS, (PRINCIPAL_16,), (TRUMPET_8,), 0),
    "organ-flute": Registration((GEDACKT_8,), (), (FLUTE_4, NASARD), 0),
    "organ-flutes": Registration((GEDACKT_8, FLUTE_4), (SUBBASS_16,), (SESQUIALTERA,), -0.5),
    "organ-principals": Registration((PRINCIPAL_8, OCTAVE_4), (SUBBASS_16,), (SESQUIALTERA,), 1),
    "organ-full": Registration((*CHORUS, TRUMPET_8), (PRINCIPAL_16, TROMBONE_16), (SESQUIALTERA, OCTAVE_4), -1),
}


def tone(registration: Registration, key: int, hertz: float, is_pedal: bool, is_solo: bool) -> Tone:
    stops = (*registration.manual, *registration.pedal * is_pedal, *registration.solo * is_solo)
    loop, random = partials.loop_for(hertz / 2), np.random.default_rng(key)
    pipes, chiffs = [], []
    for stop in stops:
        level = float(across(hertz, stop.levels)) + registration.level
        for multiple in stop.pipes[max(first for first in stop.pipes if first <= key)]:
            pitch = _tuned(random, hertz, multiple, partials.RATE / loop)
            pipes.append(_pipe(random, stop.voicing, pitch, level))
            chiffs.append(_chiff(random, stop.voicing, pitch, level))
    held = Held(*map(np.concatenate, zip(*pipes, strict=True)))
    loudness = 20 * np.log10(np.linalg.norm(held.amplitudes))
    steady = partials.holding(random, held, loop, {at: loudness + level for at, level in WIND.items()})
    return Tone(partials.together(steady, *chiffs), loop, float(across(hertz, {65: 0.04, 1000: 0.014})))


def _tuned(random: np.random.Generator, hertz: float, multiple: float, step: float) -> float:
    """The unison and the 16-foot are true, and the ranks above them beat slowly. All fit the loop's `step`."""
    while multiple >= 2 and hertz * multiple > SMALLEST_PIPE:
        multiple /= 2
    cents = random.uniform(-DETUNING, DETUNING) * (multiple > 1)
    return step * round(hertz * multiple * 2 ** (cents / 1200) / step)


def _pipe(random: np.random.Generator, voicing: Voicing, hertz: float, level: float) -> Held:
    numbers = partials.harmonics(hertz, 90 if voicing is REED else 16)
    levels = -across(hertz, voicing.slopes) * np.log2(numbers) - voicing.evens * (numbers % 2 == 0)
    levels += random.normal(0, 1.5, len(numbers))
    sizes = from_decibels(levels) / np.hypot(1, (numbers * hertz / voicing.cutoff) ** 2)
    # Fundamentals are in phase, as neighbouring pipes draw each other, and so no two of them cancel.
    amplitudes = partials.scaled(sizes, level) * np.append(1, partials.phases(random, len(numbers) - 1))
    rises = _speech(voicing, hertz) * np.where(numbers > 1, 0.55, 1)  # The overtones speak first.
    return Held(numbers * hertz, amplitudes, rises, 0.025 * numbers**0.5, 3 + numbers * hertz / 250)


def _chiff(random: np.random.Generator, voicing: Voicing, hertz: float, level: float) -> np.ndarray:
    low = min(1.8 * hertz, SMALLEST_PIPE)
    return partials.noise(random, low, 4 * low, level + voicing.chiff, 1.5 * _speech(voicing, hertz))


def _speech(voicing: Voicing, hertz: float) -> float:
    return min(0.004 + voicing.speech / hertz, 0.05)
