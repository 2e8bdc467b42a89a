"""The sliders, once: commands, pages and links all take their names, ranges and help from here."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from fugue.errors import FugueError

Mode = Literal["steered", "raw", "likeliest"]


class Slider(NamedTuple):
    label: str
    low: float
    high: float
    help: str


SLIDERS = {
    "power": Slider("Power p", 0.25, 4, "Low is adventurous; high keeps to the notes that the model is surest of."),
    "harmony": Slider("Harmony", 0, 2, "0 lets the voices clash; 1 blends them as the piece does; 2 is sweeter."),
    "length_bias": Slider("Note length", -1, 1, "Left for quick, running notes; right for long, calm ones."),
    "position": Slider("Beat", 0, 2, "0 lets notes start anywhere in the bar; 2 ties them to the strong beats."),
    "pitch_class": Slider("Key", 0, 2, "0 lets the music stray; 2 holds it to the piece's favourite notes."),
    "melody": Slider("Melody", 0, 2, "0 lets the voices leap about; 2 makes them move by step."),
    "polish": Slider("Polish", 0, 2, "How long the Bach model searches for good counterpoint; 0 is a quick take."),
}


@dataclass(frozen=True)
class Settings:
    """How to write. The same settings on the same canvas give the same notes."""

    model: str = "bach"  # A name, or the path of trained weights.
    seed: int = 0
    power: float | None = None  # None is the model's own default.
    harmony: float = 1.0
    length_bias: float = 0.0
    position: float = 1.0
    pitch_class: float = 1.0
    melody: float = 1.0
    polish: float = 1.0
    mode: Mode = "steered"
    hyperparameters: tuple[tuple[str, float], ...] = ()  # Those that differ from the model's defaults.

    def __post_init__(self) -> None:
        for name, slider in SLIDERS.items():
            value = getattr(self, name)
            if value is not None and not slider.low <= value <= slider.high:
                raise FugueError(f"{name.replace('_', ' ')} must be from {slider.low} to {slider.high}, not {value}")
        if self.seed < 0:
            raise FugueError(f"the seed must be 0 or more, not {self.seed}")
        if self.mode not in get_args(Mode):
            raise FugueError(f"the mode must be one of {', '.join(get_args(Mode))}, not {self.mode!r}")
