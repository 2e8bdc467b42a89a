"""What a listener chooses: the instrument, its tuning, the place, and the manner of playing."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from fugue.errors import FugueError
from fugue.sound.tuning import TEMPERAMENTS


class Sound(NamedTuple):
    label: str
    program: int  # The nearest General MIDI instrument.
    acoustic: str  # Where it usually stands.


SOUNDS = {
    "organ": Sound("Organ: chorus", 19, "church"),
    "organ-flute": Sound("Organ: one flute", 19, "church"),
    "organ-flutes": Sound("Organ: flutes 8′ 4′", 19, "church"),
    "organ-principals": Sound("Organ: principals 8′ 4′", 19, "church"),
    "organ-full": Sound("Organ: full, with reeds", 19, "church"),
    "harpsichord": Sound("Harpsichord", 6, "room"),
    "piano": Sound("Piano", 0, "room"),
    "strings": Sound("Strings", 48, "church"),
    "flutes": Sound("Flutes", 73, "room"),
}
ACOUSTICS = ("church", "room", "dry")
LOWEST_PITCH, HIGHEST_PITCH = 380, 480
CHOICES = ("sound", "temperament", "pitch", "acoustic", "bring_out", "as_written")  # In commands and links.


@dataclass(frozen=True)
class Playing:
    sound: str = "organ"
    temperament: str = "equal"
    pitch: float = 440  # Of the A above middle C, in hertz.
    acoustic: str = ""  # By default, the instrument's usual one.
    bring_out: bool = False  # The subject, or else the tune.
    as_written: bool = False  # No articulation, pauses or ritardando.
    silent: tuple[int, ...] = ()  # Voices, counted from 0 at the top.

    @classmethod
    def of(cls, sound: "str | Playing | None") -> "Playing":
        return sound if isinstance(sound, Playing) else cls(sound or cls.sound)

    @classmethod
    def parse(cls, texts: Mapping[str, str]) -> "Playing":
        """From a command line or an address. Names that are not ours are ignored."""
        choices: dict[str, Any] = {name: texts[name] for name in ("sound", "temperament", "acoustic") if name in texts}
        choices |= {name: texts.get(name) == "true" for name in ("bring_out", "as_written")}
        choices["silent"] = tuple(map(int, re.findall(r"[0-9]{1,2}", texts.get("silent", ""))))
        try:
            pitch = float(texts.get("pitch", cls.pitch))
        except ValueError:
            raise FugueError(f"{texts['pitch'][:20]!r} is not a pitch; give the A in hertz, like 415") from None
        return cls(**choices, pitch=pitch)

    def __post_init__(self) -> None:
        _check_name("sound", self.sound, SOUNDS)
        _check_name("temperament", self.temperament, TEMPERAMENTS)
        _check_name("acoustic", self.place, ACOUSTICS)
        if not LOWEST_PITCH <= self.pitch <= HIGHEST_PITCH:
            raise FugueError(f"the pitch of A must be from {LOWEST_PITCH} to {HIGHEST_PITCH} Hz, not {self.pitch:g}")

    @property
    def place(self) -> str:
        return self.acoustic or SOUNDS[self.sound].acoustic


def _check_name(kind: str, name: str, names: Collection[str]) -> None:
    if name not in names:
        raise FugueError(f"there is no {kind} called {name!r}; use one of {', '.join(names)}")
