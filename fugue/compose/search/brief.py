"""What the search is asked for, worked out once from the canvas, the piece's own habits and the sliders."""

from typing import NamedTuple

import numpy as np

from fugue.analysis.faults import next_moves
from fugue.analysis.viewpoints import PITCH_CLASS, habits, shares
from fugue.compose.canvas import Canvas
from fugue.compose.search import manner
from fugue.compose.search.manner import AGES, BEAT_STEPS
from fugue.compose.settings import Settings
from fugue.grid import REST, Grid
from fugue.models.bach.network import Weights
from fugue.models.bach.outline import PARTS, outline
from fugue.models.bach.sheet import Hints, make_sheet, under_fermatas
from fugue.score import MAX_VOICES

UNKNOWN, BY_STEP, OTHERWISE = range(3)  # How a given note is left.
HYMN_LIKE = 0.3  # Above this share of chords struck by all voices, a piece is not imitative.
SLIGHT = 0.2  # A slider's distance from 1.

GOAL = np.dtype(
    [
        ("allowed", np.int16, MAX_VOICES),  # The canvas's, as bits.
        ("attack", np.int8, MAX_VOICES),
        ("departure", np.int8, MAX_VOICES),
        ("detours", np.float32, (PARTS, 12)),  # The cost of each pitch class, by a chorale's outline.
        ("repose", np.int64),  # 1 where a triad in root position must sound.
        ("scale", np.int64),  # The pitch classes of the key in force, as bits.
        ("flattest", np.int64),  # Where its spelling starts on the line of fifths.
        ("pace", np.float64),  # Notes to a step, in a voice that sounds.
        ("haste", np.float64),  # That pace over the piece's own.
        ("urge", np.float64),  # Added to the logit of any change at this step.
    ],
    align=True,
)
TASTE = np.dtype(
    [
        ("first", np.int64),  # The first free step.
        ("power", np.float64),
        ("steered", np.float64),  # 0 leaves the model to itself.
        ("strictness", np.float64),  # Scales the cost of a dissonance.
        ("blend", np.float64),  # The cost of a beat that is no chord.
        ("spacing", np.float64),  # The cost of more than an octave between two upper voices.
        ("keyboard", np.float64),  # 1 where two hands must be able to play it.
        ("imitation", np.float64),  # How hard a motif pulls.
        ("rests", np.float64),  # The share wanted.
        ("foreign", np.float64),  # The share of notes outside the key that passes unchecked.
        ("ranges", np.int64, (MAX_VOICES, 2)),
        ("comfort", np.int64, (MAX_VOICES, 2)),  # The part of each range that is in everyday use.
        ("flow", np.float64),  # The cost of a beat on which no voice moves.
        ("lockstep", np.float64),  # The piece's share of onsets at which all its sounding voices strike.
        ("endings", np.float64, AGES),  # Its odds on a note's ending at each age.
        ("moves", np.float64, 13),  # The piece's share of each melodic interval.
        ("melodic", np.float64, 25),  # Added to the logit of a leap,
        ("harmonic", np.float64, 12),  # of an interval to another voice,
        ("tonal", np.float64, 12),  # and of a pitch class.
        ("may_end", np.uint8, (BEAT_STEPS, BEAT_STEPS)),  # By where in the beat a note began and where it is now.
        ("may_tie", np.uint8, BEAT_STEPS),  # Whether a note begun there may last into the next beat.
    ],
    align=True,
)

_SCALES = np.array([0b101010110101, 0b110110101101])  # Major; minor with both sevenths.


class Brief(NamedTuple):
    goals: np.ndarray  # GOAL (steps,)
    tastes: np.ndarray  # TASTE (1,): Numba takes an array of one record faster than a record.


def brief_for(canvas: Canvas, settings: Settings) -> tuple[Brief, np.ndarray]:
    """The brief, and the sheet that the model reads."""
    brief = Brief(_goals(canvas, settings), _tastes(canvas, settings))
    if settings.mode == "steered":
        _slide(brief, canvas.grid, settings)
    return brief, make_sheet(canvas.grid, ~canvas.free, _hints(canvas, brief))


def _goals(canvas: Canvas, settings: Settings) -> np.ndarray:
    goals, voices = np.zeros(len(canvas.grid), GOAL), slice(canvas.grid.voices)
    goals["allowed"][:, voices] = np.packbits(canvas.allowed, axis=2, bitorder="little").view("<i2")[..., 0]
    goals["attack"][:, voices], goals["departure"][:, voices] = canvas.attack, _departures(canvas.grid, ~canvas.free)
    goals["repose"] = canvas.repose
    tonics, minor = canvas.keys.astype(int).T
    goals["scale"] = (_SCALES[minor] << tonics | _SCALES[minor] >> 12 - tonics) & 0xFFF
    goals["flattest"] = 7 * tonics - 3 - 2 * minor
    goals["haste"] = canvas.density * 2**-settings.length_bias
    goals["pace"] = manner.pace(canvas.grid) * goals["haste"]
    return goals


def _tastes(canvas: Canvas, settings: Settings) -> np.ndarray:
    tastes, grid, chorale = np.zeros(1, TASTE), canvas.grid, canvas.style == "chorale"
    taste = tastes[0]
    taste["first"], taste["steered"] = canvas.free.any(axis=1).argmax(), settings.mode == "steered"
    taste["power"] = 1000 if settings.mode == "likeliest" else settings.power or 1
    taste["strictness"] = min(settings.harmony, 1) ** 2
    taste["blend"] = min(settings.harmony, 1) * (0.4 if chorale else 0.2)
    taste["spacing"] = 1.5 * chorale
    taste["foreign"] = (0.1 if chorale else 0.05) + 0.5 * max(1 - settings.pitch_class, 0)
    taste["rests"], taste["keyboard"] = manner.share_of_rests(canvas), manner.is_keyboard(canvas)
    taste["ranges"][: grid.voices], taste["comfort"][: grid.voices] = manner.ranges(canvas)
    taste["may_end"], taste["may_tie"] = manner.rhythms(grid, settings)
    taste["lockstep"] = manner.lockstep(canvas)
    if taste["lockstep"] < HYMN_LIKE:
        taste["flow"] = 1.5 * min(1 - settings.length_bias, 1)
        taste["imitation"] = np.interp(settings.polish, [0, 1], [1.5, 1.1])  # A wide search finds more by itself.
    if not chorale:  # The piece's own lengths and leaps yield to the sliders that would change them.
        taste["endings"] = manner.endings(grid) * (abs(settings.position - 1) < SLIGHT)
        taste["moves"] = manner.moves(grid) * (max(abs(settings.melody - 1), abs(taste["power"] - 1)) < SLIGHT)
    return tastes


def follow_outline(brief: Brief, canvas: Canvas, weights: Weights, best: bool) -> None:
    """Where a chorale has a whole line given, keep its beats near what that line suggests; `best` insists."""
    grid = canvas.grid
    tunes = np.flatnonzero(~canvas.free.any(axis=0) & grid.onset.any(axis=0))
    if canvas.style == "chorale" and grid.voices == PARTS and len(tunes) and brief.tastes[0]["steered"]:
        pull = np.outer(grid.position % grid.beat == 0, [0.25, 0.25, 0.25, 0.5])
        if best:
            pull[:, -1] = (grid.position % (grid.step.denominator // 2) == 0) * np.where(pull[:, -1], 3.5, 1.5)
        brief.goals["detours"] = pull[..., None] * outline(weights, grid, tunes[0], _fermatas(canvas)).clip(max=5)


def registers(brief: Brief, voices: int) -> np.ndarray:
    return brief.tastes[0]["comfort"][:voices].sum(axis=1) // 2


def _slide(brief: Brief, grid: Grid, settings: Settings) -> None:
    """At 1 a slider leaves the model's judgement alone. Above, it leans towards habit; below, it undoes it."""
    taste, general = brief.tastes[0], habits(grid)
    usual = {name: np.log(table + 1e-3) for name, table in general.items()}
    favourites = np.log(shares(PITCH_CLASS.count(grid)) + shares(general["pitch_class"]))
    taste["melodic"] = (settings.melody - 1) * usual["melodic"] * 0.8
    consonance = usual["harmonic"][:12] - usual["harmonic"][:12].mean()
    taste["harmonic"] = np.interp(settings.harmony, range(3), [-1, 0, 2]) * consonance
    taste["tonal"] = np.interp(settings.pitch_class, range(3), [-1, 0, 3.5]) * (favourites - favourites.max()).clip(-3)
    strength = usual["position"][grid.position % len(usual["position"])]
    brief.goals["urge"] = (settings.position - 1) * 0.9 * (strength + 1.2) - 0.8 * settings.length_bias


def _hints(canvas: Canvas, brief: Brief) -> Hints:
    grid, score = canvas.grid, canvas.score
    keys = canvas.keys[:, 0].astype(int) + 12 * canvas.keys[:, 1]
    if (keys == keys[0]).all():  # No plan of keys: the model may modulate, and is called home for the close.
        keys[: -3 * int(grid.bar[-1]) if canvas.closes else None] = -1
    return Hints(
        style=canvas.style,
        key=score.key.tonic + 12 * score.key.minor,
        local_keys=keys,
        density=brief.goals["pace"] * grid.step.denominator,
        rests=np.full(len(grid), brief.tastes[0]["rests"]),
        closes=canvas.closes,
        fermatas=_fermatas(canvas) if canvas.style == "chorale" else None,
    )


def _fermatas(canvas: Canvas) -> np.ndarray | None:
    """None unless they mark the phrases, and not just the last chord."""
    held = under_fermatas(canvas.score, canvas.grid)
    return held if held[: -int(canvas.grid.bar[-1])].any() else None


def _departures(grid: Grid, given: np.ndarray) -> np.ndarray:
    """How each given note is left, where no free cell comes before the voice's next note."""
    move, known = np.abs(next_moves(grid)), np.zeros(given.shape, bool)
    for voice, pitch in enumerate(grid.pitch.T):
        sequels = np.flatnonzero((np.diff(pitch, prepend=REST) != 0) & (pitch != REST) | ~given[:, voice])
        is_given = np.append(given[sequels, voice], True)
        known[:, voice] = is_given[np.searchsorted(sequels, np.arange(len(grid)), side="right")]
    return np.where(known & given, np.where((move > 0) & (move <= 2), BY_STEP, OTHERWISE), UNKNOWN)
