"""The tone of any key of any instrument. It is the same every time."""

from typing import NamedTuple

from fugue.sound import consort, organ, strung
from fugue.sound.partials import Tone
from fugue.sound.playing import Playing
from fugue.sound.tuning import frequency

MAKERS = {
    "harpsichord": strung.harpsichord,
    "piano": strung.piano,
    "strings": consort.strings,
    "flutes": consort.flutes,
}


class Touch(NamedTuple):
    """A key, and where it is played."""

    key: int
    is_pedal: bool = False
    is_solo: bool = False


def tone(playing: Playing, touch: Touch) -> Tone:
    hertz = frequency(touch.key, playing.temperament, playing.pitch)
    if playing.sound in organ.REGISTRATIONS:
        return organ.tone(organ.REGISTRATIONS[playing.sound], touch.key, hertz, touch.is_pedal, touch.is_solo)
    return MAKERS[playing.sound](touch.key, hertz, touch.is_solo)
