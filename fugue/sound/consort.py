"""Strings and flutes: several players to a line, whose partials waver."""

import numpy as np

from fugue.sound import partials
from fugue.sound.partials import Held, Tone, across, from_decibels

# A violin's body in decibels, by frequency: its air, its wood, and the bridge's hill. Larger ones are the same, lower.
BODY = {100: -24, 200: -9, 280: -2, 360: -4, 500: 1, 800: 0, 1300: -2, 2500: 2.5, 3600: -1, 6000: -12, 14_000: -30}
SIZES = {65: 1.9, 200: 1.35, 330: 1}  # Of the instrument that plays a note: cello, viola, violin.
BOW = {100: -104, 500: -96, 2500: -97, 6000: -109, 12_000: -126}  # Its noise, as the violin sends it out.


def strings(key: int, hertz: float, is_solo: bool) -> Tone:
    """A bowed string is a sawtooth. Vibrato smears each harmonic, the more the higher it is."""
    random, numbers = np.random.default_rng(key), partials.harmonics(hertz, 64)
    modes = numbers * hertz
    size = across(hertz, SIZES)
    body = across(modes * size, BODY) + random.normal(0, 1.5, len(numbers))
    sizes = partials.scaled(from_decibels(body) / numbers ** (0.85 if is_solo else 1), -19)
    wavering, rise = np.minimum(0.3 * numbers - 0.24, 1.5), across(hertz, {65: 0.04, 700: 0.022})
    amplitudes = sizes / np.hypot(1, wavering) * partials.phases(random, len(numbers))
    held = Held(modes, amplitudes, np.full(len(numbers), rise), wavering, 3 + modes / 170)
    loop = partials.loop_for(hertz)
    return Tone(partials.holding(random, held, loop, {int(at / size): level for at, level in BOW.items()}), loop, 0.06)


def flutes(key: int, hertz: float, is_solo: bool) -> Tone:
    """Reedier at the bottom of the compass, and nearly pure at the top."""
    random, numbers = np.random.default_rng(key), partials.harmonics(hertz, 12)
    slope = across(hertz, {130: 8, 400: 10, 1500: 17}) - 2.5 * is_solo
    sizes = from_decibels(-slope * np.log2(numbers) - 0.8 * numbers - 3 * (numbers % 2 == 0))
    amplitudes = partials.scaled(sizes, -19) * partials.phases(random, len(numbers))
    rises = np.full(len(numbers), across(hertz, {130: 0.025, 1500: 0.012}))
    held = Held(numbers * hertz, amplitudes, rises, 0.05 * numbers, np.full(len(numbers), 4.0))
    loop = partials.loop_for(hertz)
    steady = partials.holding(random, held, loop, {100: -106, 1000: -94, 3000: -98, 12_000: -120})
    return Tone(partials.together(steady, partials.noise(random, 600, 4000, -43, 0.025)), loop, 0.03)
