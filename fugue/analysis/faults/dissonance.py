"""Dissonance in tonal music: what is neither a permitted figure nor a chord, and sevenths that do not fall."""

from collections.abc import Iterator
from itertools import combinations, islice, product

from fugue.analysis import embellishments as figures
from fugue.analysis.faults.rules import Finding, Rules
from fugue.analysis.faults.sonority import is_chord, is_triad, sonority
from fugue.analysis.texture import Moment, Texture, Tone
from fugue.theory.intervals import OCTAVE

BY_STEP = (figures.PASSING, figures.ACCENTED_PASSING, figures.NEIGHBOUR)
PERMITTED = (*BY_STEP, figures.ANTICIPATION, figures.CAMBIATA, figures.CHANGING)
TOLERATED = (figures.APPOGGIATURA, figures.ESCAPE, figures.RETARDATION)
AUGMENTED_SIXTH = 10  # On the line of fifths.


def dissonances(texture: Texture, rules: Rules) -> Iterator[Finding]:
    for moment in texture.moments:
        if is_chord(moment.tones) or _has_augmented_sixth(moment):
            continue
        plain = [tone for tone in moment.tones if not is_figure(tone, moment, rules)]
        if (rules == "free" or not plain) and is_chord(plain) or _stands_for_chord(plain, moment):
            continue
        if any(tone.start == moment.time for tone in plain):
            yield _blamed(plain, moment, rules)


def _stands_for_chord(plain: list[Tone], moment: Moment) -> bool:
    """They make one with the notes that the figures come from or go to, whose seventh falls. A pedal is left aside."""
    choices = []
    for tone in moment.tones:
        if tone not in plain and figures.embellishment(tone, moment) != figures.PEDAL:
            choices.append([each for each in (tone, figures.resolution(tone, moment), tone.before, tone.after) if each])
    meant = filter(None, (sonority([*plain, *chosen]) for chosen in product(*choices)))
    return any(all(_resolves(tone, moment) for tone in chord.sevenths if tone in plain) for chord in meant)


def is_figure(tone: Tone, moment: Moment, rules: Rules) -> bool:
    """Whether it may stand outside the chord."""
    if moment.is_pause:
        return False
    kind = figures.embellishment(tone, moment)
    if kind == figures.PEDAL:
        return rules == "free" or tone is moment.bass or tone.length >= figures.PEDAL_BEATS * moment.beat
    if kind == figures.SUSPENSION:
        return rules == "free" or _is_suspended(tone, moment)
    if kind == figures.RETARDATION:
        return rules == "free" or tone.departure == 1 and tone.start < moment.time
    if rules == "free":
        return kind != figures.FREE and (tone.length <= moment.beat or _is_light(tone))
    return kind in PERMITTED and _is_light(tone)


def _is_suspended(tone: Tone, moment: Moment) -> bool:
    """The dissonance began on a beat, and the note falls within it or while the harmony stands."""
    first, resolution = moment, figures.resolution(tone, moment)
    while not first.on_beat and first.before and not is_triad(first.before.tones):
        first = first.before
    if resolution is None or not first.on_beat:
        return False
    if resolution.start - first.time < moment.beat or any(other.end > resolution.start for other in moment.tones):
        return True
    staying, later = [other for other in moment.tones if other is not tone], moment.after
    while later and later.time <= resolution.start:
        staying = [other for other in staying if (then := later.voices[other.voice]) and then.place == other.place]
        later = later.after
    return moment.bass in staying or len(staying) >= min(2, len(moment.tones) - 1)


def _is_light(tone: Tone) -> bool:
    """It is less than a beat, or comes or goes while the harmony stands."""
    moment = tone.moment
    others = [other for other in moment.tones if other is not tone]
    standing = [other for other in others if other.start < tone.start or other.end > tone.end]
    if tone.length < moment.beat or not moment.on_beat and tone.length <= moment.beat:
        return True
    return any(other.length > tone.length for other in standing) and 2 * len(standing) >= len(others)


def _has_augmented_sixth(moment: Moment) -> bool:
    bass = moment.bass
    return bass.departure == -1 and any(tone.place - bass.place == AUGMENTED_SIXTH for tone in moment.tones)


def _blamed(plain: list[Tone], moment: Moment, rules: Rules) -> Finding:
    """The note without which the rest make the best chord, and one with which it clashes."""

    def guilt(tone: Tone) -> tuple[bool, ...]:
        rest = [other for other in moment.tones if other.place != tone.place]
        clashes = any(map(tone.clashes_with, moment.tones))
        return clashes, is_triad(rest), not moment.in_chord(tone), is_chord(rest), tone.start == moment.time

    tone = max(plain, key=guilt)
    other = max(
        moment.tones,
        key=lambda other: (tone.clashes_with(other), other in plain, other.place != tone.place, -other.pitch),
    )
    is_left_hanging = figures.step(tone.before, tone) and not figures.resolution(tone, moment) and not _is_light(tone)
    if tone.start < moment.time or tone.arrival == 0 or is_left_hanging:
        kind = "unresolved dissonance"
    else:
        kind = "leaping dissonance" if _is_light(tone) else "unprepared dissonance"
    is_mild = not tone.clashes_with(other) or any(_is_tolerated(each, moment, rules) for each in (tone, other))
    return Finding(kind, moment, (tone, other), is_mild)


def _is_tolerated(tone: Tone, moment: Moment, rules: Rules) -> bool:
    if rules == "free":
        return tone.length <= (moment.beat if figures.resolution(tone, moment) else moment.beat // 2)
    kind = figures.embellishment(tone, moment)
    return kind == figures.SUSPENSION and tone.start < moment.time or kind in TOLERATED and _is_light(tone)


def sevenths(texture: Texture, rules: Rules) -> Iterator[Finding]:
    for moment in texture.moments:
        chord = sonority(moment.tones)
        if chord and chord.quality == "diminished" and moment.bass in chord.fifths and moment.on_beat:
            chord = chord._replace(sevenths=[moment.bass])  # Of a dominant without its root.
        if not chord or not chord.sevenths or _has_augmented_sixth(moment):
            continue
        for tone in chord.sevenths:
            pairs = [(tone, root) for root in chord.roots if not is_figure(root, moment, rules) or _stays(root, moment)]
            if not pairs or is_figure(tone, moment, rules):
                continue
            if not _resolves(tone, moment):
                is_brief = min(each.length for each in pairs[0]) < moment.beat
                is_bare = len(moment.classes) < 3 and rules == "free"
                is_late = any(figures.step(tone, later) < 0 for later in islice(tone.onward(), 2))
                yield Finding("unresolved seventh", moment, (tone,), is_brief or is_bare or is_late)
            elif tone.start == moment.time and abs(tone.arrival or 0) > 2 and not chord.leading_notes:
                yield Finding("unprepared seventh", moment, (tone,))


def _stays(root: Tone, moment: Moment) -> bool:
    """A root that is held or repeated is no suspension, if the whole chord lasts a beat."""
    return moment.on_beat and moment.end - moment.time >= moment.beat and root is moment.bass


def _resolves(tone: Tone, moment: Moment) -> bool:
    """It falls, or another voice takes it over, or it rises in tenths with the bass. It may also stay for good."""
    if tone.after is None and moment.after is None:
        return True
    if figures.resolution(tone, moment) and tone.after:
        is_decorated = any(other.end > tone.end for other in moment.tones)
        return is_decorated or tone.departure in (0, -1, -2)
    last = next((each for each in (tone, *islice(tone.onward(), 8)) if each.departure != 0), tone)
    if last.after is None:
        return last.fermata
    then = last.after.moment
    if any(other.place == tone.place for other in then.tones) and len(moment.classes & then.classes) > 2:
        return True
    in_tenths = figures.step(last, last.after) > 0 and then.bass.arrival in (1, 2) and last.after is not then.bass
    return in_tenths and last.after.steps_above(then.bass) % 7 == 2 or _becomes_consonant(last, moment)


def _becomes_consonant(tone: Tone, moment: Moment) -> bool:
    """It is still there when the other voices have moved to a triad, and not as its fourth."""
    later = moment.after
    while later and later.time < tone.end:
        if is_triad(later.tones) and (tone.pitch - later.bass.pitch) % OCTAVE != 5:
            return not any(a.clashes_with(b) for a, b in combinations(later.tones, 2))
        later = later.after
    return False
