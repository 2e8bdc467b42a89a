"""Species counterpoint, where a dissonance is an interval and no chord excuses it."""

from collections.abc import Iterator
from itertools import combinations, pairwise

from fugue.analysis import embellishments as figures
from fugue.analysis.embellishments import step
from fugue.analysis.faults.rules import Finding, Rules
from fugue.analysis.texture import CROTCHET, Moment, Texture, Tone
from fugue.theory.intervals import OCTAVE

CONSONANCES = (0, 1, 3, -3, 4, -4)  # How many fifths the upper note is above the lower.
LONGEST_RUN = 3


def is_dissonant(one: Tone, other: Tone, moment: Moment) -> bool:
    """Fourths and tritones are so only over the bass."""
    lower, upper = (one, other) if one.pitch <= other.pitch else (other, one)
    if lower.pitch == moment.bass.pitch:
        return upper.place - lower.place not in CONSONANCES
    return one.clashes_with(other) or abs(upper.place - lower.place) > 6


def dissonances(texture: Texture, rules: Rules) -> Iterator[Finding]:
    for moment in texture.moments:
        for pair in combinations(moment.tones, 2):
            if moment.time in (pair[0].start, pair[1].start) and is_dissonant(*pair, moment):
                early, late = sorted(pair, key=lambda tone: (tone.start, -tone.length))
                if not _is_over_pedal(early, moment) and (finding := _judged(early, late, moment)):
                    yield finding


def _is_over_pedal(tone: Tone, moment: Moment) -> bool:
    """A bass that is tied through several bars, under two voices or more."""
    return tone is moment.bass and len(moment.tones) > 2 and tone.length > 2 * moment.bar


def _judged(early: Tone, late: Tone, moment: Moment) -> Finding | None:
    pair = early, late
    if early.start == late.start:
        passes = moment.position and any(_is_permitted(tone, moment) for tone in pair if _is_quicker(tone, moment))
        return None if passes else Finding("unprepared dissonance", moment, pair)
    if early.moment.stress < moment.stress and (moment.position == 0 or not _is_permitted(late, moment)):
        return _suspension(early, late, moment)
    if moment.position == 0:
        return _suspension(early, late, moment)
    if not _is_permitted(late, moment):
        kind = "unprepared dissonance" if step(late.before, late) and step(late, late.after) else "leaping dissonance"
        return None if _is_consonant_fourth(late, moment) else Finding(kind, moment, pair)
    turns_back = step(late.before, late) == -step(late, late.after) != 0
    return Finding("dissonant neighbour", moment, pair) if turns_back and 2 * late.length >= moment.bar else None


def _is_consonant_fourth(tone: Tone, moment: Moment) -> bool:
    """In three voices it may be reached by step over a bass that stays, and prepare a suspension."""
    bass, resolution = moment.bass, tone.after
    is_fourth = tone.place - bass.place == -1 and len(moment.tones) > 2 and bool(step(tone.before, tone))
    is_tied = moment.position + tone.length > moment.bar and step(tone, resolution) < 0
    return is_fourth and is_tied and resolution is not None and resolution.moment.bass.place == bass.place


def _is_quicker(tone: Tone, moment: Moment) -> bool:
    """It is struck against a note that is held, as when species are combined."""
    return any(other.start < tone.start for other in moment.tones)


def _is_permitted(tone: Tone, moment: Moment) -> bool:
    """A passing or neighbour note within the bar, a cambiata, changing notes, or a short anticipation."""
    if moment.position + tone.length > moment.bar:
        return False
    kind = figures.embellishment(tone, moment)
    if kind in (figures.PASSING, figures.ACCENTED_PASSING, figures.NEIGHBOUR):
        return tone.arrival != 0
    is_short = 2 * tone.length < moment.bar
    if kind == figures.ANTICIPATION:
        return is_short and step(tone.before, tone) < 0
    return is_short and (kind in (figures.CAMBIATA, figures.CHANGING) or _decorates(tone))


def _decorates(tone: Tone) -> bool:
    """It steps aside from a suspension, and leaps a third to its resolution."""
    held = tone.before
    is_tied = bool(held and held.moment.position + held.length > held.moment.bar)
    return is_tied and step(held, tone) > 0 and step(held, tone.after) < 0


def _suspension(held: Tone, struck: Tone, moment: Moment) -> Finding | None:
    resolution = figures.resolution(held, moment)
    against = resolution and resolution.moment.voices[struck.voice]
    if resolution is None or against and against is struck and is_dissonant(resolution, against, resolution.moment):
        return Finding("unresolved dissonance", moment, (held, struck))
    if (resolution.pitch - struck.pitch) % OCTAVE == 0 and against is struck:
        is_ninth = resolution.pitch > struck.pitch
        if not (is_ninth and len(moment.tones) > 2):
            return Finding("poor suspension", moment, (held, resolution, struck), held.pitch > struck.pitch)
    return None


def ends(texture: Texture, rules: Rules) -> Iterator[Finding]:
    """The final is the last note of the lowest voice."""
    full = [moment for moment in texture.moments if len(moment.tones) > 1]
    if len(full) < 3:
        return
    first, last = full[0], full[-1]
    above = {tone.place - first.bass.place for tone in first.tones}
    if not above <= ({0, 1} if len(texture.lines) == 2 else {0, 1, 4, -3}):
        yield Finding("opening", first, tuple(first.tones))
    elif first.bass.place != last.bass.place:
        yield Finding("opening", first, tuple(first.tones), is_mild=len(above) == 1 or len(texture.lines) > 2)
    above = {tone.place - last.bass.place for tone in last.tones}
    approaches = {tone.arrival for tone in last.tones if tone.place == last.bass.place}
    if not above <= ({0} if len(last.tones) == 2 else {0, 1, 4, -3}):
        yield Finding("strict cadence", last, tuple(last.tones), is_mild=above == {0, 1})
    elif not approaches & {1, -1} or len(last.tones) == 2 and approaches not in ({1, -2}, {-1, 2}):
        tones = [each for tone in last.tones for each in (tone.before, tone) if each]
        yield Finding("strict cadence", last, tuple(tones), is_mild=len(last.tones) > 2 or 1 in approaches)


def independence(texture: Texture, rules: Rules) -> Iterator[Finding]:
    """Of two voices: unisons, and long runs of one interval note against note."""
    if len(texture.lines) != 2:
        return
    run: list[Tone] = []
    for moment in texture.moments[1:-1]:
        if len(moment.tones) < 2 or not moment.is_struck:
            run = []
            continue
        upper, lower = moment.tones
        if upper.pitch == lower.pitch:
            yield Finding("unison", moment, (upper, lower))
        size = upper.steps_above(lower)
        run = [*run, upper, lower] if run and size == run[0].steps_above(run[1]) and upper.arrival else [upper, lower]
        if len(run) == 2 * (LONGEST_RUN + 1) and abs(size) % 7 in (2, 5):
            yield Finding("run of thirds or sixths", moment, tuple(run))


def rhythms(texture: Texture, rules: Rules) -> Iterator[Finding]:
    for old, new in (pair for line in texture.lines for pair in pairwise(line)):
        moment = new.moment
        anticipates = old.length <= moment.bar // 4 and step(old.before, old) < 0 and old.length < new.length
        is_quick = any(tone.length < moment.bar and _is_quicker(tone, tone.moment) for tone in (old, new))
        if old.pitch == new.pitch and is_quick and not anticipates:
            yield Finding("repeated note", moment, (old, new))
        if new.length < CROTCHET and moment.bar >= 4 * CROTCHET:
            if moment.position % (2 * CROTCHET) == 0 or not step(old, new) or not step(new, new.after):
                yield Finding("rhythm", moment, (new,))
        elif 0 < 2 * (moment.bar - moment.position) < new.length and new.after:
            yield Finding("rhythm", moment, (new,))


CHECKS = (dissonances, ends, independence, rhythms)
