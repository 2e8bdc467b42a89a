"""How chords are voiced, and where they may stand."""

from collections.abc import Iterator

from fugue.analysis import embellishments as figures
from fugue.analysis.faults.dissonance import is_figure
from fugue.analysis.faults.rules import Finding, Rules
from fugue.analysis.faults.sonority import Sonority, is_triad, sonority
from fugue.analysis.texture import Moment, Texture, Tone
from fugue.theory.intervals import OCTAVE
from fugue.theory.numerals import tonic_place

LEADING_NOTE = 5  # Fifths above the tonic.


def _chords(texture: Texture, rules: Rules) -> Iterator[tuple[Moment, Sonority]]:
    """Those of three voices or more that fall on a beat, or in strict counterpoint on a downbeat."""
    for moment in texture.moments:
        is_strong = moment.position == 0 or moment.is_struck if rules == "strict" else moment.on_beat
        if is_strong and len(moment.tones) > 2 and (chord := sonority(moment.tones)):
            yield moment, chord


def doublings(texture: Texture, rules: Rules) -> Iterator[Finding]:
    for moment, chord in _chords(texture, rules):
        if len(leading := chord.leading_notes) > 1 and _leads(leading[0], moment, texture):
            descends = any(tone.arrival == -1 and tone.departure == -2 for tone in leading)
            yield Finding("doubled leading note", moment, tuple(leading), descends or _is_passing(leading, moment))
        elif len(chord.sevenths) > 1:
            yield Finding("doubled seventh", moment, tuple(chord.sevenths), _is_passing(chord.sevenths, moment))
        elif len(chord.thirds) > 1 and chord.quality == "major" and moment.bass in chord.roots:
            by_step = all(abs(tone.arrival or 0) <= 2 for tone in chord.thirds) and not moment.opens_phrase
            yield Finding("doubled third", moment, tuple(chord.thirds), by_step or _is_passing(chord.thirds, moment))


def _is_passing(tones: list[Tone], moment: Moment) -> bool:
    return any(tone.end - moment.time < moment.beat for tone in tones)


def _leads(tone: Tone, moment: Moment, texture: Texture) -> bool:
    """It is the leading note of the key, or is sharpened to be that of the next chord."""
    above = tone.place - tonic_place(moment.key)
    following = _next_chord(moment)
    goes_home = bool(following and (following[1].root - tone.pitch) % OCTAVE == 1)
    is_sharpened = tone.place > moment.key.sharps + 5 or tone.place - tonic_place(texture.score.key) == LEADING_NOTE
    return above == LEADING_NOTE or is_sharpened and goes_home


def _next_chord(moment: Moment) -> tuple[Moment, Sonority] | None:
    """The first on a later beat that has another root."""
    now, later = sonority(moment.tones), moment.after
    while now and later and not later.opens_phrase and later.time - moment.end < 4 * moment.beat:
        if later.on_beat and (chord := sonority(later.tones)) and chord.root != now.root:
            return later, chord
        later = later.after
    return None


def missing_thirds(texture: Texture, rules: Rules) -> Iterator[Finding]:
    """The third may come late, while the bass stands. Strict counterpoint may open and close without it."""
    for moment, chord in _chords(texture, rules):
        is_edge = moment.before is None or moment.after is None
        is_bare = moment.is_unison and (
            moment.opens_phrase or any(m and m.is_unison for m in (moment.before, moment.after))
        )
        if chord.thirds or is_bare or rules == "strict" and is_edge or _is_six_four(moment):
            continue
        heard = texture.between(moment.time, max(moment.bass.end, moment.time + moment.beat))
        if not any((each - chord.root) % OCTAVE in (3, 4) for later in heard for each in later.classes):
            is_mild = bool(chord.sevenths) or len(moment.tones) < 4 and rules != "strict" or not moment.is_struck
            yield Finding("missing third", moment, tuple(moment.tones), is_mild)


def _is_six_four(moment: Moment) -> bool:
    above = {(each - moment.bass.pitch) % OCTAVE for each in moment.classes}
    return above - {8, 9} == {0, 5} and is_triad(moment.tones)


def six_fours(texture: Texture, rules: Rules) -> Iterator[Finding]:
    for moment in texture.moments:
        if moment.on_beat and _is_six_four(moment):
            bass = moment.bass
            fourths = [tone for tone in moment.tones if (tone.pitch - bass.pitch) % OCTAVE == 5]
            is_brief = moment.end - moment.time < moment.beat
            is_ornament = is_brief and any(is_figure(tone, moment, rules) for tone in (bass, *fourths))
            if not is_ornament and not _is_proper_six_four(moment, fourths):
                yield Finding("six-four", moment, (bass, *fourths), is_brief or _is_cadential(moment, fourths))


def _is_proper_six_four(moment: Moment, fourths: list[Tone]) -> bool:
    """Cadential on a strong beat, over a bass that stays or passes, or within one chord."""
    bass, before, after = moment.bass, moment.before, moment.after
    if _is_cadential(moment, fourths) and after:
        is_weak = after.position == 0 and moment.position > 0
        return not is_weak or bool(before and before.bass.place == bass.place)
    if before is None or after is None:
        return False
    stays = before.bass.place == bass.place == after.bass.place
    passes = figures.step(bass.before, bass) and figures.step(bass, bass.after)
    return bool(stays or passes) or before.classes <= moment.classes and not moment.closes_phrase


def _is_cadential(moment: Moment, fourths: list[Tone]) -> bool:
    """The fourth falls to the third, while the bass stays, leaps an octave or passes down to the seventh."""
    resolved = [found for tone in fourths if (found := figures.resolution(tone, moment))]
    later = moment
    while later.after and later.after.bass.place == moment.bass.place:
        later = later.after
    return any(
        tone.start <= later.time or tone.start == later.end and tone.moment.bass.arrival == -2 for tone in resolved
    )


def leading_notes(texture: Texture, rules: Rules) -> Iterator[Finding]:
    """As a dominant goes to its tonic. It is an error in the bass, and in the tune at a cadence."""
    for moment in texture.moments:
        chord, after = sonority(moment.tones), moment.after
        if not chord or not after or after.opens_phrase or not (tonic := sonority(after.tones)) or tonic.sevenths:
            continue
        for tone in chord.leading_notes if len(moment.classes) > 2 else ():
            following = after.voices[tone.voice]
            if (tonic.root - tone.pitch) % OCTAVE != 1 or following is None or following.pitch == tone.pitch + 1:
                continue
            is_outer = tone in (moment.tones[0], moment.tones[-1])
            is_arrival = _leads(tone, moment, texture) and not _is_six_four(after)
            if is_arrival and (is_outer or following.pitch - tone.pitch not in (-4, 4, 5)):
                is_grave = tone is moment.bass or is_outer and after.closes_phrase
                is_brief = tone.length < moment.beat and not tone.moment.on_beat
                yield Finding("unresolved leading note", after, (tone, following), is_brief or not is_grave)


def cadences(texture: Texture, rules: Rules) -> Iterator[Finding]:
    """An inversion is an error at the very end, and a six-four at any pause."""
    for moment in texture.moments:
        is_last = moment.after is None
        if len(moment.tones) < 2 or moment.before is None or not (is_last or moment.is_pause):
            continue
        chord = sonority(moment.tones)
        if not chord or chord.sevenths or chord.quality == "diminished" or moment.bass not in chord.roots:
            is_grave = is_last and len(texture.moments) > 3 or _is_six_four(moment)
            yield Finding("cadence", moment, tuple(moment.tones), not is_grave)
        elif is_last and not _closes(moment, chord, texture):
            yield Finding("cadence", moment, tuple(moment.tones), is_mild=True)


def _closes(moment: Moment, chord: Sonority, texture: Texture) -> bool:
    """On the tonic, from its dominant or its subdominant; or as a church mode does, or on a Phrygian half close."""
    key, earlier = texture.score.key, moment.before
    while earlier and not (earlier.on_beat and earlier.classes - moment.classes - {(chord.root + 7) % OCTAVE}):
        earlier = earlier.before
    if earlier is None or key.mode:
        return True
    heard = texture.between(earlier.time, moment.time)
    above = {(each - chord.root) % OCTAVE for approach in heard for each in approach.classes}
    if chord.root != key.tonic:
        return key.minor and (chord.root - key.tonic) % OCTAVE == 7
    return 11 in above or 5 in above and bool(above & {1, 8, 9})


CHECKS = (doublings, missing_thirds, six_fours, leading_notes, cadences)
