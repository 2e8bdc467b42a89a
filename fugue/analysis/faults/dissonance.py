"""Dissonance in tonal music: what is neither a permitted figure nor a chord, and sevenths that do not fall."""

from collections.abc import Iterator
from itertools import combinations, islice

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
        awaited = [tone.after for tone in moment.tones if tone not in plain and tone.after]
        is_meant = is_chord(plain) or any(is_chord([*plain, tone]) for tone in awaited)
        if not is_meant and any(tone.start == moment.time for tone in plain):
            yield _blamed(plain, moment, rules)


def is_figure(tone: Tone, moment: Moment, rules: Rules) -> bool:
    """Whether it may stand outside the chord."""
    kind = figures.embellishment(tone, moment)
    if kind == figures.PEDAL:
        return rules == "free" or tone is moment.bass or tone.length >= figures.PEDAL_BEATS * moment.beat
    if kind == figures.SUSPENSION:
        return rules == "free" or _resolves_in_place(tone, moment)
    if kind == figures.RETARDATION:
        return rules == "free" or tone.departure == 1
    if rules == "free":
        return kind != figures.FREE and (tone.length <= moment.beat or _is_light(tone))
    return kind in PERMITTED and _is_light(tone)


def _resolves_in_place(tone: Tone, moment: Moment) -> bool:
    """Some other voice is still on its note, or its octave, when the suspension falls."""
    resolution = figures.resolution(tone, moment)
    pairs = zip(moment.voices, resolution.moment.voices, strict=True) if resolution else ()
    return any(now and then and now is not tone and now.place == then.place for now, then in pairs)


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
        clashes = any(map(tone.clashes_with, plain))
        return clashes, is_triad(rest), not moment.in_chord(tone), is_chord(rest), tone.start == moment.time

    tone = max(plain, key=guilt)
    other = max(plain, key=lambda other: (tone.clashes_with(other), other.place != tone.place, -other.pitch))
    if tone.start < moment.time or tone.arrival == 0:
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
    if figures.resolution(tone, moment) or tone.after is None and moment.after is None:
        return True
    last = next((each for each in (tone, *islice(tone.onward(), 8)) if each.departure != 0), tone)
    if last.after is None:
        return last.fermata
    then = last.after.moment
    if any(other.place == tone.place for other in then.tones) and len(moment.classes & then.classes) > 2:
        return True
    in_tenths = figures.step(last, last.after) > 0 and then.bass.arrival in (1, 2) and last.after is not then.bass
    return in_tenths and last.after.steps_above(then.bass) % 7 == 2 or _becomes_consonant(last, moment)


def _becomes_consonant(tone: Tone, moment: Moment) -> bool:
    """It is still there when the other voices have moved to a triad of which it is the root."""
    later = moment.after
    while later and later.time < tone.end:
        if is_triad(later.tones) and (tone.pitch - later.bass.pitch) % OCTAVE != 5:
            return not any(a.clashes_with(b) for a, b in combinations(later.tones, 2))
        later = later.after
    return False
