"""How one voice moves."""

from collections.abc import Iterator
from itertools import pairwise

from fugue.analysis.embellishments import step
from fugue.analysis.faults.rules import Finding, Rules
from fugue.analysis.texture import Texture, Tone
from fugue.theory.intervals import OCTAVE

TRITONE, CHROMATIC = 6, 7  # On the line of fifths.


def intervals(texture: Texture, rules: Rules) -> Iterator[Finding]:
    """A new phrase may begin anywhere. A chorale's tune is given, so its leaps are no error."""
    for tone in (tone for line in texture.lines for tone in line):
        if tone.before and not tone.moment.opens_phrase and (kind := _awkward(tone.before, tone, rules)):
            is_given = rules == "chorale" and tone.voice == 0 and kind in ("augmented interval", "large leap")
            yield Finding(kind, tone.moment, (tone.before, tone), is_given)


def _awkward(old: Tone, new: Tone, rules: Rules) -> str | None:
    move, steps = new.pitch - old.pitch, abs(new.steps_above(old))
    width = (new.place - old.place) * (1 if move > 0 else -1)  # Beyond five fifths it is augmented, or diminished.
    goes_on = (new.departure or 0) * move > 0 and not new.fermata
    if steps == 0:
        return "chromatic step" if abs(width) == CHROMATIC else None
    if abs(move) > OCTAVE or steps == 6 and (rules == "strict" or width > -TRITONE):
        return "large leap"
    if width >= TRITONE:
        return "augmented interval"
    if width <= -TRITONE:
        turns_back = step(new, new.after) * move < 0 or new.departure in (0, None)
        return "diminished interval" if rules == "strict" or not turns_back else None
    if rules == "strict" and steps == 5 and move != 8:
        return "leap of a sixth"
    return (
        "unrecovered leap"
        if goes_on and steps >= (4 if rules == "strict" and not step(new, new.after) else 5)
        else None
    )


def false_relations(texture: Texture, rules: Rules) -> Iterator[Finding]:
    """Unless either voice makes the change itself, or the new note was sounding already."""
    for before, moment in pairwise(texture.moments):
        places = {tone.place for tone in before.tones}
        for new in moment.tones:
            if new.place not in places and not moment.opens_phrase:
                altered = [old for old in before.tones if abs(old.place - new.place) == CHROMATIC]
                if altered and not any(old.after and old.after.place == new.place for old in altered):
                    yield Finding("false relation", moment, (altered[0], new))
