"""The canvas of a setting: where the choir sings, breathes and comes to rest, and the harmony that it is asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np

from fugue.analysis.phrases import Structure
from fugue.compose.canvas import EITHER, MUST_HOLD, MUST_STRIKE, SILENCE, Canvas, only
from fugue.compose.choir.demands import Demand
from fugue.compose.choir.options import BASS, RANGES
from fugue.compose.search.particles import local_keys
from fugue.grid import REST
from fugue.score import Key, Note, Score
from fugue.theory.chords import class_set, fits_triad_on
from fugue.theory.keys import key_number

# Notes to a beat in each written voice, as in Bach's chorales: under a tune that stands still, and for each move of the
# tune. Beyond the most moves that those have, the voices keep to the beat however the tune runs.
NOTES_A_BEAT, NOTES_A_MOVE, MOST_MOVES = 0.58, 0.8, 1.1
LONGEST_PHRASE = 20  # Beats. A longer one hides an end that was not found.
SUNG_BASS = 40  # E2, the lowest that a church choir is given.
INVERSION = 2.5  # The cost of another bass under a chord symbol that names none.


def choir_canvas(given: Score, voice: int, ends: Sequence[Note]) -> Canvas:
    """The empty voices are free wherever the given line sings. `ends` are the last notes of its phrases."""
    line, key = given.voices[voice], given.key
    heard = Key.on(key.tonic + 5, minor=True) if key.mode == "phrygian" else key.tonal  # As Bach hears it.
    empty = [part for part, notes in enumerate(given.voices) if not notes]
    canvas = Canvas.of(replace(given, key=heard), line[0].start, given.end, empty)
    canvas.style, canvas.closes, canvas.ranges = "chorale", True, _ranges(line, voice)
    canvas.choir = max(note.pitch for note in line) <= RANGES[voice][1] + 5  # Else no spacing could be kept.
    canvas.allowed[..., SILENCE] = False
    canvas.density[:] = _density(canvas)
    canvas.required = np.zeros(len(canvas.grid), np.int16)
    canvas.fermatas = _pauses(canvas, line[0], ends)
    breathing = {note.start for note in ends}
    for note, sequel in pairwise(line):
        rest, beat = sequel.start - note.end, given.bar_at(note.start).metre.beat
        if rest >= beat or note.start in breathing:
            canvas.free[canvas.at(note.end) : canvas.at(sequel.start)] = False
    for note in [*ends, *_early_closes(given, line, breathing)]:
        _come_to_rest(canvas, note)
    return canvas


def _early_closes(given: Score, line: Sequence[Note], ends: set[Fraction]) -> Iterator[Note]:
    """Where a phrase steps onto the tonic at a barline, and then only repeats it."""
    for before, note, last in zip(line, line[1:], line[2:], strict=False):
        is_close = note.pitch % 12 == given.key.tonic and note.pitch - before.pitch in (1, -2)
        if (
            last.start in ends
            and last.pitch == note.pitch
            and is_close
            and given.bar_at(last.start).start == note.start
        ):
            yield note


def close_in(canvas: Canvas, key: Key, voice: int, lasts: Sequence[Note], is_insisted: bool) -> None:
    """A tune that ends on its tonic ends on that chord, as it does on any of its notes in a key that is insisted on."""
    tune, triad = canvas.grid.pitch[:, voice], [(key.tonic + degree) % 12 for degree in (0, 4 - key.minor, 7)]
    if is_insisted and tune[first := np.argmax(tune != REST)] % 12 in triad:
        canvas.allowed[first, BASS] = only([key.tonic])
    for last in lasts:
        close = slice(_arrival(canvas, last), canvas.at(last.end))
        if last.pitch % 12 == key.tonic and key.mode:
            _close_in_mode(canvas, key, close)
        if last.pitch % 12 in (triad if is_insisted else triad[:1]):
            canvas.allowed[close, BASS] = only([key.tonic])


def _close_in_mode(canvas: Canvas, key: Key, close: slice) -> None:
    """On a major chord. The Phrygian mode comes to it from its fourth or seventh degree, with no leading note."""

    def degrees(*semitones: int) -> np.ndarray:
        return only((key.tonic + each) % 12 for each in semitones)

    canvas.allowed[close] = degrees(0, 4, 7)
    if key.mode == "phrygian":
        approach = slice(max(close.start - int(canvas.grid.pulse[0]), 0), close.start)
        canvas.allowed[approach], canvas.allowed[approach, BASS] = degrees(0, 1, 5, 7, 8, 10), degrees(1, 5, 10)


def set_keys(canvas: Canvas, spans: Sequence[tuple[Fraction, Fraction, Key]]) -> None:
    keys = local_keys(canvas)
    for start, end, key in spans:
        keys[canvas.at(start) : canvas.at(end)] = key_number(key)
    canvas.structure = Structure(keys=keys)


def impose(canvas: Canvas, demand: Demand) -> None:
    """It prevails over whatever was asked of its steps before."""
    grid, first = canvas.grid, canvas.at(demand.start)
    steps = np.arange(first, min(canvas.at(demand.end), len(grid)))
    if not len(steps) or canvas.required is None or not canvas.free[first].any():
        return
    tones, needs = _beside_tune(canvas, demand, first)
    is_triad = demand.bass is not None and bool(fits_triad_on(class_set(tones), demand.bass))
    canvas.repose[steps] &= is_triad and all(pitch % 12 in tones for pitch in grid.pitch[first] if pitch)
    if canvas.attack[first, 0] == MUST_HOLD:
        canvas.attack[first] = EITHER
    on_beat = (2 * (grid.position[steps] % grid.pulse[steps]) < grid.pulse[steps]) | (steps - first < 2)
    bound = steps[on_beat | bool(demand.pin)]
    canvas.allowed[steps], canvas.required[steps] = only(range(12)), 0
    canvas.allowed[bound], canvas.required[first] = only(tones), class_set(needs)
    if demand.bass is not None and demand.is_loose:
        canvas.discourage((first, BASS), INVERSION * ~only([demand.bass])[:SILENCE])
    elif demand.bass is not None:
        canvas.allowed[bound, BASS] = only([demand.bass])


def _beside_tune(canvas: Canvas, demand: Demand, step: int) -> tuple[frozenset[int], list[int]]:
    """What may sound and what must, with the voices that there are. A suspension is not doubled by its resolution."""
    pitch, tones = canvas.grid.pitch, demand.tones
    sung = {int(each) % 12 for each in pitch[step] if each}
    for voice in np.flatnonzero(pitch[step, :BASS]):
        later = pitch[step : canvas.at(demand.end), voice]
        below = (int(later[0]) - 1) % 12
        if later[0] % 12 not in tones and later[0] - 1 in later[later != later[0]][:1] and below != demand.bass:
            tones -= {below}
    return tones, [tone for tone in demand.needs if tone in tones and tone not in sung][: canvas.free[step].sum()]


def _pauses(canvas: Canvas, first: Note, ends: Sequence[Note]) -> np.ndarray | None:
    """The steps on which phrases end; None unless all of them seem to be known."""
    lengths = np.diff([canvas.at(first.start), *(canvas.at(note.end) for note in ends)])
    if len(ends) < 2 or lengths.max() > LONGEST_PHRASE * canvas.grid.pulse[0]:
        return None
    held = np.zeros(len(canvas.grid), bool)
    for note in ends:
        held[_arrival(canvas, note) : canvas.at(note.end)] = True
    return held


def _arrival(canvas: Canvas, note: Note) -> int:
    """The step on which a phrase's last chord comes: with its last note, unless that comes before its beat."""
    first = min(canvas.at(note.start), len(canvas.grid) - 1)
    stress = canvas.grid.stress[first : max(canvas.at(note.end), first + 1)]
    return first if note.fermata else first + int(np.argmax(stress >= min(stress.max(), 3)))


def _come_to_rest(canvas: Canvas, note: Note) -> None:
    """On a held triad in root position, after which all begin together."""
    first, stop = _arrival(canvas, note), min(canvas.at(note.end), len(canvas.grid))
    canvas.repose[first:stop], canvas.attack[first + 1 : stop] = True, MUST_HOLD
    canvas.attack[first], canvas.attack[stop : stop + 1] = MUST_STRIKE, MUST_STRIKE


def _density(canvas: Canvas) -> float:
    """The pace of all voices together, as a multiple of the given line's."""
    grid, beat = canvas.grid, int(canvas.grid.beat[-1])
    sounding, in_threes = max((grid.pitch != REST).sum(), 1), beat * grid.step % 1 != 0
    own = max(int(grid.onset.sum()), 1) / sounding
    moves = (grid.onset & (np.diff(grid.pitch, axis=0, prepend=REST) != 0)).sum() / sounding * beat
    written = (NOTES_A_BEAT + NOTES_A_MOVE * min(moves, MOST_MOVES)) * (1.5 if in_threes else 1) / beat
    return (1 + (grid.voices - 1) * min(written / own, 1.8)) / grid.voices


def _ranges(line: tuple[Note, ...], voice: int) -> tuple[tuple[int, int], ...]:
    """The choir's, except that voices make way for a given line that lies far into theirs."""
    middle = int(np.median([note.pitch for note in line]))
    low, high = RANGES[voice]
    down, up = min(max(low + 2 - middle, 0), 14), min(max(middle - high + 4, 0), 12)
    ranges = (*RANGES[:BASS], (SUNG_BASS, RANGES[BASS][1])) if any(note.words for note in line) else RANGES
    below = [(bottom - down * (BASS - part + 1) // 3, top) for part, (bottom, top) in enumerate(ranges)]
    above = [(bottom, top + up * (part + 1) // 3) for part, (bottom, top) in enumerate(ranges)]
    return tuple(above[: voice + 1] + below[voice + 1 :])
