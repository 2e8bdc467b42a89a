"""How two voices go from one interval to the next."""

from collections.abc import Iterator
from itertools import combinations, pairwise

from fugue.analysis.embellishments import ANTICIPATION, embellishment
from fugue.analysis.faults.rules import Finding, Rules
from fugue.analysis.texture import CROTCHET, Moment, Texture, Tone
from fugue.theory.intervals import OCTAVE

PERFECT = {0: "octaves", 7: "fifths"}
BREATH = CROTCHET // 4  # So short a rest hides nothing.

Move = tuple[Tone, Tone]  # Of one voice: from, and to.


def moves(moment: Moment) -> list[Move]:
    """Of the voices that go to another pitch here."""
    struck = [(tone.before, tone) for tone in moment.tones if tone.start == moment.time]
    return [(old, new) for old, new in struck if old and old.pitch != new.pitch and new.start - old.end <= BREATH]


def consecutives(texture: Texture, rules: Rules) -> Iterator[Finding]:
    """A passage for all voices in unison is one line."""
    for moment in texture.moments:
        moving = moves(moment)
        if len(moving) > 2 and rules != "strict" and moment.is_unison and moment.before and moment.before.is_unison:
            continue
        for (a, b), (c, d) in combinations(moving, 2):
            before, now = abs(a.pitch - c.pitch) % OCTAVE, abs(b.pitch - d.pitch) % OCTAVE
            is_similar, tones = (b.pitch > a.pitch) == (d.pitch > c.pitch), (a, b, c, d)
            if before == now and now in PERFECT and (b.pitch - a.pitch) % OCTAVE and (d.pitch - c.pitch) % OCTAVE:
                kind = f"{'parallel' if is_similar else 'contrary'} {PERFECT[now]}"
                yield Finding(kind, moment, tones, _is_excused(tones, moment, rules, is_similar))
            elif (before, now) == (6, 7) and is_similar and d is moment.bass and a.steps_above(c) % 7 == 4:
                yield Finding("unequal fifths", moment, tones, not c.moment.on_beat)
            elif a.clashes_with(c) and b.clashes_with(d) and a.steps_above(c) == b.steps_above(d):
                is_brief = min(a.length, c.length, b.length, d.length) < moment.beat
                if not (is_brief and rules == "free"):
                    yield Finding("parallel dissonances", moment, tones, is_brief)


def _is_excused(tones: tuple[Tone, ...], moment: Moment, rules: Rules, is_similar: bool) -> bool:
    """Bach lets fifths pass that an ornament makes. A new phrase may begin anew, and a last may end in octaves."""
    a, b, c, d = tones
    are_fifths = (b.pitch - d.pitch) % OCTAVE != 0
    if rules == "strict":
        return not is_similar and len(moment.tones) > 3
    if moment.opens_phrase:
        return rules == "free" or not is_similar
    if not is_similar:
        return moment.closes_phrase and not are_fifths
    if are_fifths and not moment.on_beat and ANTICIPATION in (embellishment(b, moment), embellishment(d, moment)):
        return True
    is_fleeting = min(tone.length for tone in tones) <= moment.beat // 4
    is_ornament = any(tone.length < moment.beat and not tone.moment.in_chord(tone) for tone in tones)
    return rules == "free" and (is_fleeting or are_fifths and is_ornament)


def accented(texture: Texture, rules: Rules) -> Iterator[Finding]:
    """Fifths or octaves on successive downbeats, or in a chorale on successive beats; and those a suspension delays."""
    strong = [each for each in texture.moments if (each.position == 0 if rules == "strict" else each.on_beat)]
    for first, second in pairwise(strong):
        if second.opens_phrase:
            continue
        paths = [(old, new) for old, new in zip(first.voices, second.voices, strict=True) if old and new]
        for (a, b), (c, d) in combinations([(old, new) for old, new in paths if (old.pitch - new.pitch) % OCTAVE], 2):
            is_struck = a.start == c.start == first.time and b.start == d.start == second.time
            size, between = abs(a.pitch - c.pitch) % OCTAVE, _notes_between(a, b) + _notes_between(c, d)
            if is_struck and size in PERFECT and b.pitch - a.pitch == d.pitch - c.pitch and _is_reached_anew(b, d):
                is_hidden = between > 1 or any(abs(tone.departure or 0) > 4 for tone in (a, c) if tone.end < b.start)
                is_inner = len(second.tones) > 2 and (b is not second.tones[0] or d is not second.tones[-1])
                is_mild = is_hidden or is_inner and (rules == "strict" or size > 0)
                yield Finding(f"accented {PERFECT[size]}", second, (a, b, c, d), is_mild)
    yield from _afterbeats(texture)


def _is_reached_anew(one: Tone, other: Tone) -> bool:
    """Otherwise they are plain parallels."""
    return one.arrival != other.arrival


def _notes_between(first: Tone, last: Tone) -> int:
    return last.index - first.index - 1


def _afterbeats(texture: Texture) -> Iterator[Finding]:
    """One voice leaves an octave, and the other, held over the beat, follows it to the next."""
    for moment in texture.moments:
        for old, new in moves(moment):
            for other in moment.tones:
                earlier = other.before
                if earlier and old.start < other.start < new.start and other.moment.stress > moment.stress:
                    is_octave = (old.pitch - earlier.pitch) % OCTAVE == 0 and old.start > earlier.start
                    if is_octave and new.arrival == other.arrival and new.pitch % OCTAVE != old.pitch % OCTAVE:
                        yield Finding("afterbeat octaves", moment, (old, new, earlier, other), len(moment.tones) > 2)


def directs(texture: Texture, rules: Rules) -> Iterator[Finding]:
    """A step on top excuses them, except in strict counterpoint for two; so does staying within one chord."""
    for moment in texture.moments:
        moving = moves(moment)
        if len(moving) < 2 or moment.opens_phrase or moment.before is None:
            continue
        (a, b), (c, d) = moving[0], moving[-1]
        size, is_similar = abs(b.pitch - d.pitch) % OCTAVE, (b.pitch > a.pitch) == (d.pitch > c.pitch)
        if b is not moment.tones[0] or d is not moment.tones[-1] or not is_similar or size not in PERFECT:
            continue
        if abs(a.pitch - c.pitch) % OCTAVE == size:
            continue
        is_bare = rules == "strict" and len(texture.lines) == 2
        in_one_chord = {b.pitch % OCTAVE, d.pitch % OCTAVE} <= moment.before.classes
        if is_bare or abs(b.pitch - a.pitch) > 2 and not in_one_chord:
            is_mild = rules == "strict" and not is_bare and moment.after is None
            yield Finding(f"direct {PERFECT[size]}", moment, (a, b, c, d), is_mild)
