"""The chords of a plain hymn, and what follows what, as a textbook has them. Costs are in about nats."""

from functools import cache

import numpy as np

from fugue.compose.choir.numerals import parse_numeral
from fugue.theory.chords import class_set
from fugue.theory.keys import numbered_key
from fugue.theory.numerals import Chord, degree_place, tonic_place

_DOMINANTS = """V 0.2, V6 0.9, V7 0.5, V6/5 1.1, V4/3 0.9, V2 1.1, viio6 1.2,
    V6/4 2, V/V 1.7, V6/V 1.8, V7/V 1.6, V6/5/V 1.6, V4/3/V 2.2, viio6/V 2.1, """
_MAJOR = """I 0.1, I6 0.6, I6/4 0.3, ii 0.7, ii6 0.7, ii6/5 0.9, ii7 1.3, iii 1.6, IV 0.4, IV6 1.1, vi 0.5, vi6 2.6,
    V/vi 2.7, V6/vi 3, V6/5/vi 3, V4/3/vi 3.2, V/ii 3.2, V6/ii 3.2, V7/IV 2.8, V6/5/IV 2.8, V2/IV 2.8"""
_MINOR = """i 0, i6 0.6, i6/4 0.6, iio6 1.1, iiø6/5 1, III 0.7, III6 1.5, iv 0.3, iv6 1, IV 2.2, IV6 2.2, v 1.5, v6 1.8,
    VI 0.8, VI6 2, VII 0.9, VII6 1.6, viio7 2.4, V7/III 1.8, V6/5/III 2, V6/5/iv 3"""
STRANGE = 5.0  # Any other triad or dominant seventh, for a tune that needs it.
ROOT_MOTIONS = np.array([0, 0.3, 0.2, 1.0, 1.2, -0.1, 2.5, 0.3, 0.3, 0.3, 1.7, 1.7])  # By rising semitones.
UNRESOLVED, SIX_FOUR = 3.0, 30.0

CHORD = np.dtype(
    [
        *((name, np.int64) for name in ("root", "bass", "third", "goal")),  # Pitch classes, or -1.
        *((name, np.int64) for name in ("tones", "needs", "falls", "rises")),  # Sets of them.
        ("places", np.int64, 12),  # How each pitch class is spelt with it.
        ("cost", np.float64),
        ("is_six_four", np.bool_),
        ("is_tonic", np.bool_),
    ],
    align=True,
)


def vocabulary(minor: bool) -> dict[str, float]:
    """Numerals and their costs."""
    rows = (row.split() for row in (_DOMINANTS + (_MINOR if minor else _MAJOR)).split(","))
    return {numeral: float(cost) for numeral, cost in rows}


@cache
def chords_in(key: int) -> np.ndarray:
    minor = key >= 12
    costs = {
        Chord(root, quality, minor, inversion): STRANGE + inversion / 2
        for root in range(12)
        for quality in ("major", "minor", "dominant seventh")
        for inversion in (0, 1)
    } | {chord: cost for numeral, cost in vocabulary(minor).items() if (chord := parse_numeral(numeral, minor))}
    return np.array([_record(chord, key, cost) for chord, cost in costs.items()], CHORD)


def _record(chord: Chord, key: int, cost: float) -> tuple:
    tones, places = [(key + tone) % 12 for tone in chord.tones], _spelling(key)
    places[tones] = np.array(chord.places) + tonic_place(numbered_key(key))
    leads = chord.is_diminished or (chord.is_dominant and (chord.goal is not None or chord.root == 7))
    leads = (leads and chord.root != 2 * chord.is_diminished) or chord.quality == "dominant seventh"
    leading = tones[0 if chord.is_diminished else 1]
    needs = tones if chord.inversion or chord.is_diminished else [*tones[:2], *tones[3:]]
    sets = class_set(tones), class_set(needs), class_set(tones[3:]), leads << leading
    goal = (leading + 1) % 12 if leads else -1
    is_six_four = chord.inversion == 2 and len(tones) == 3
    return tones[0], tones[chord.inversion], tones[1], goal, *sets, places, cost, is_six_four, chord.root == 0


def sonority(key: int, tones: int, needs: int, bass: int) -> np.ndarray:
    """A chord with no name, such as a suspension. Its sevenths and ninths fall, and so does a fourth beside a fifth."""
    above = [interval for interval in range(12) if tones >> (bass + interval) % 12 & 1]
    falling = {10, 11} | ({1, 2} if {3, 4, 7} & set(above) else {0} if {1, 2} & set(above) else set())
    falling |= {5} if 7 in above else set()
    falls = class_set(bass + interval for interval in falling if interval in above)
    return np.array([(-1, bass, -1, -1, tones, needs, falls, 0, _spelling(key), STRANGE, False, False)], CHORD)


def _spelling(key: int) -> np.ndarray:
    home = tonic_place(numbered_key(key))
    return np.array([degree_place(pitch, home - 3 - (key >= 12)) for pitch in range(12)])


def opening_costs(chords: np.ndarray) -> np.ndarray:
    return 2 * ~chords["is_tonic"] + 1.5 * (chords["root"] != chords["bass"]) + SIX_FOUR * chords["is_six_four"]


def progressions(before: np.ndarray, after: np.ndarray, accent: int, finality: float) -> np.ndarray:
    """(before, after). `accent` is positive where the second chord is on a stronger beat, and negative on a weaker.

    `finality` is 0 within a line, and at its end how much a good cadence matters.
    """
    a, b = before[:, None], after[None]
    motion, is_named = (b["root"] - a["root"]) % 12, (a["root"] >= 0) & (b["root"] >= 0)
    same = is_named & (motion == 0)
    costs = ROOT_MOTIONS[motion] * is_named * np.where(a["is_tonic"], 0.4, 1)
    resolves = b["root"] == a["goal"]
    deceives = np.isin((b["root"] - a["goal"]) % 12, (8, 9)) & (a["root"] == a["bass"]) & (b["root"] == b["bass"])
    waits = b["is_six_four"] & ((b["bass"] == a["goal"]) | (b["bass"] == a["bass"]))
    costs += UNRESOLVED * ((a["goal"] >= 0) & is_named & ~(resolves | deceives | waits | (a["goal"] == b["goal"])))
    costs += UNRESOLVED * (same & (a["falls"] != 0) & (b["falls"] == 0)) + 0.6 * deceives * (a["goal"] >= 0)
    costs += (accent > 0) * same * (0.3 + 0.5 * (a["bass"] == b["bass"]))
    costs += (accent > 0) * 1.0 * (~same & (a["bass"] == b["bass"]) & (b["falls"] == 0))
    costs += SIX_FOUR * (a["is_six_four"] & ((b["bass"] != a["bass"]) | ~(b["is_six_four"] | (b["root"] == a["bass"]))))
    costs += SIX_FOUR * (a["is_six_four"] & (accent > 0)) + 2.0 * (b["is_six_four"] & (a["root"] == b["bass"]))
    costs -= (ROOT_MOTIONS[7] + 0.3) * (a["is_six_four"] & (b["root"] == a["bass"]))
    if finality:  # A dominant makes the best cadence, and is then welcome from any key.
        costs -= 0.6 * a["cost"] * resolves * (a["cost"] < STRANGE)
        costs += finality * (2 - resolves * (1 + (a["root"] == a["bass"])) - ~resolves * ~same * (b["goal"] >= 0) * 1.5)
    return costs - costs.min()
