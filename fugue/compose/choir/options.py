"""What a user can ask of a setting, beyond the sliders."""

from fractions import Fraction
from typing import Literal, NamedTuple

from fugue.errors import FugueError

Style = Literal["chorale", "plain"]
STYLES: dict[Style, str] = {"chorale": "Bach's chorale", "plain": "Plain hymn"}
SOPRANO, BASS = 0, 3
MOST_NOTES = 2000  # Of a tune that gets words or a plain setting.
RANGES = ((60, 81), (53, 74), (48, 69), (38, 62))  # Soprano to bass.


class Pin(NamedTuple):
    """Harmony fixed at a time: "V6/5", "d: iv", "F#m/A", the figures "6 4", "half cadence in D" or "in E minor"."""

    start: Fraction
    text: str


class RefusedPinError(FugueError):
    def __init__(self, pin: Pin, place: str, reason: str) -> None:
        super().__init__(f"{pin.text[:40]} cannot stand at {place}: {reason}")
        self.pin = pin
