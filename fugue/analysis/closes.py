"""Cadences by name, as an analyst marks them. The composer plans by the rougher ones of `cadences.py`."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from fugue.analysis.texture import Moment, Texture, local_key, quarters
from fugue.score import Key
from fugue.theory.chords import TONES
from fugue.theory.intervals import OCTAVE
from fugue.theory.metre import HALF_BAR, PULSE

PERFECT, IMPERFECT, HALF = "perfect", "imperfect authentic", "half"
PLAGAL, PHRYGIAN, INTERRUPTED = "plagal", "Phrygian", "interrupted"
SECOND, FOURTH, FIFTH, LEADING_NOTE = 2, 5, 7, 11


class CadenceLabel(NamedTuple):
    onset: Fraction  # Of its last chord.
    kind: str
    key: Key


def name_cadences(texture: Texture) -> list[CadenceLabel]:
    """Wherever a phrase ends. Without fermatas, also on long notes and where the voices close in passing."""
    runs_on = not any(moment.is_pause for moment in texture.moments[:-1])
    found = {label.onset: label for moment in texture.moments if runs_on and (label := _in_passing(moment))}
    for moment in texture.moments:
        is_end = moment.closes_phrase or runs_on and _is_long(moment, texture)
        if is_end and len(moment.tones) > 1 and (label := _at_rest(_arrival(moment), moment)):
            found.setdefault(label.onset, label)
    labels, bar = sorted(found.values()), texture.score.metres[0].bar
    overtaken = {a for a, b in pairwise(labels) if runs_on and a.kind != PERFECT and b.onset - a.onset < bar}
    return [label for label in labels if label not in overtaken]


def _root(moment: Moment) -> int:
    return (moment.key.tonic + moment.chord.root) % OCTAVE


def _is_long(moment: Moment, texture: Texture) -> bool:
    """The voices come to rest under a note that is longer than those around it."""
    tune, length = moment.tones[0], moment.end - moment.time
    if moment.after is None or len(moment.tones) < 3 or tune.end != moment.end or 3 * length < tune.length:
        return False
    bar_before, following = texture.at(tune.start - moment.bar).tones[0], moment.after.tones[0]
    is_long = tune.length >= 2 * moment.beat and tune.length > max(bar_before.length, following.length)
    return is_long and moment.after.is_struck


def _arrival(moment: Moment) -> Moment:
    """Where its chord was reached."""
    while moment.before and not moment.opens_phrase and _root(moment.before) == _root(moment):
        moment = moment.before
    return moment


def _at_rest(arrival: Moment, last: Moment) -> CadenceLabel | None:
    before, key, chord = arrival.before, last.key, last.chord
    if before is None or arrival.opens_phrase or before.bass is last.bass and last.bass.length > 2 * last.bar:
        return None
    fall, onset = (_root(before) - _root(last)) % OCTAVE, quarters(arrival.time)
    is_triad = chord.quality in ("major", "minor")
    leads = fall == FIFTH and before.chord.is_dominant or fall == LEADING_NOTE and before.chord.is_diminished
    if chord.root == FIFTH and chord.is_dominant:
        is_phrygian = key.minor and (before.bass.pitch - arrival.bass.pitch) % OCTAVE == 1
        return CadenceLabel(onset, PHRYGIAN if is_phrygian else HALF, key)
    if leads and is_triad:
        is_perfect = _bass_falls_a_fifth(arrival) and _has_tonic_on_top(last) and not chord.inversion
        return CadenceLabel(onset, PERFECT if is_perfect else IMPERFECT, _key_of(arrival))
    if before.chord.root == FIFTH and before.chord.is_dominant and (last.bass.pitch - key.tonic) % OCTAVE in (8, 9):
        return CadenceLabel(onset, INTERRUPTED, key)
    return CadenceLabel(onset, PLAGAL, key) if chord.root == 0 and fall in (SECOND, FOURTH) else None


def _key_of(arrival: Moment) -> Key:
    """That of which its chord is the tonic. A major third may close a minor key."""
    if _root(arrival) == arrival.key.tonic:
        return arrival.before.key if arrival.before and arrival.before.key.tonic == _root(arrival) else arrival.key
    return local_key(_root(arrival) + OCTAVE * (TONES[arrival.chord.quality][1] == 3), arrival.key)


def _bass_falls_a_fifth(arrival: Moment) -> bool:
    before = arrival.before
    return before is not None and (before.bass.pitch - arrival.bass.pitch) % OCTAVE == FIFTH


def _has_tonic_on_top(moment: Moment) -> bool:
    return (_top(moment) - moment.bass.pitch) % OCTAVE == 0 and _top(moment) > moment.bass.pitch


def _top(moment: Moment) -> int:
    return max(tone.pitch for tone in moment.tones)


def _approach(arrival: Moment, span: int) -> Iterator[Moment]:
    """The moments that sound within so many ticks before it, latest first."""
    moment = arrival.before
    while moment and moment.end > arrival.time - span:
        yield moment
        moment = moment.before


def _in_passing(arrival: Moment) -> CadenceLabel | None:
    """The bass leaves the dominant for a strong beat, under the leading note."""
    before, bass = arrival.before, arrival.bass
    is_strong = arrival.stress >= (HALF_BAR if arrival.bar >= 4 * arrival.pulse else PULSE)
    if before is None or not is_strong or bass.start != arrival.time or bass.voice != before.bass.voice:
        return None
    tonic, approach = (before.bass.pitch - FIFTH) % OCTAVE, list(_approach(arrival, arrival.pulse))
    stands = all(each.bass.place == before.bass.place for each in _approach(arrival, arrival.pulse // 3))
    if not stands or not any((tonic + LEADING_NOTE) % OCTAVE in each.classes for each in approach):
        return None
    tune = [(_top(each) - tonic) % OCTAVE for each in approach]
    is_on_top = _top(arrival) % OCTAVE == tonic and _top(arrival) > bass.pitch
    closes = is_on_top and (SECOND in tune or LEADING_NOTE in tune)
    onset, degree = quarters(arrival.time), (bass.pitch - tonic) % OCTAVE
    is_long = arrival.time - _dominant(arrival)[-1].time >= arrival.pulse
    if degree in (8, 9) and closes and is_long and before.key.tonic == tonic and _is_prepared(arrival):
        return CadenceLabel(onset, INTERRUPTED, before.key)
    if degree != 0 or tonic not in (before.key.tonic, arrival.key.tonic) and not _is_prepared(arrival):
        return None
    if closes and _root(arrival) == tonic:
        return CadenceLabel(onset, PERFECT, _key_of(arrival))
    is_weighty = _root(arrival) == tonic == before.key.tonic and _is_prepared(arrival) and _is_delayed(arrival)
    return CadenceLabel(onset, IMPERFECT, _key_of(arrival)) if is_weighty else None


def _dominant(arrival: Moment) -> list[Moment]:
    """The moments over the bass note before it, latest first."""
    moments = list(_approach(arrival, 2 * arrival.bar))
    count = next((i for i, each in enumerate(moments) if each.bass.place != moments[0].bass.place), len(moments))
    return moments[:count]


def _is_prepared(arrival: Moment) -> bool:
    """The bass has come to the dominant by step, or holds it for two pulses."""
    first = _dominant(arrival)[-1]
    by_step = first.before is not None and abs(first.bass.place - first.before.bass.place) in (2, 5)
    return by_step or arrival.time - first.time >= 2 * arrival.pulse


def _is_delayed(arrival: Moment) -> bool:
    """The leading note follows a fourth over the dominant."""
    first = _dominant(arrival)[-1]
    return arrival.bass.pitch % OCTAVE in first.classes
