"""The chord that some notes make by themselves, whatever an analyst would hear in their place."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from fugue.analysis.texture import Tone
from fugue.theory.chords import TONES
from fugue.theory.intervals import OCTAVE

TRIADS = ("major", "minor", "diminished")
QUALITIES = (*TRIADS, *(quality for quality, tones in TONES.items() if len(tones) == 4))


class Sonority(NamedTuple):
    root: int  # A pitch class.
    quality: str
    roots: list[Tone]
    thirds: list[Tone]
    fifths: list[Tone]
    sevenths: list[Tone]

    @property
    def leading_notes(self) -> list[Tone]:
        """Those that would lead, if the chord were a dominant."""
        if self.quality in ("major", "dominant seventh"):
            return self.thirds
        return self.roots if "diminished" in self.quality else []


def sonority(tones: Sequence[Tone]) -> Sonority | None:
    """The simplest chord that has all these notes, and whose root is among them."""
    readings = _readings(_classes(tones))
    if not readings:
        return None
    places = {tone.pitch % OCTAVE: tone.place for tone in tones}
    root, quality = max(readings, key=lambda reading: places[reading[0]] * (reading[1] == "diminished seventh"))
    members = [[tone for tone in tones if (tone.pitch - root) % OCTAVE == size] for size in (*TONES[quality], -1)]
    return Sonority(root, quality, *members[:4])


def is_chord(tones: Iterable[Tone]) -> bool:
    """A triad or a seventh, or part of one."""
    classes = _classes(tones)
    return not classes or bool(_readings(classes))


def is_triad(tones: Iterable[Tone]) -> bool:
    return any(quality in TRIADS for _, quality in _readings(_classes(tones)))


def _classes(tones: Iterable[Tone]) -> frozenset[int]:
    return frozenset([tone.pitch % OCTAVE for tone in tones])


@cache
def _readings(classes: frozenset[int]) -> list[tuple[int, str]]:
    """Roots of the first quality that fits. A seventh needs a third note, and a major seventh its third."""
    for quality in QUALITIES:
        needed = {0} if quality in TRIADS else {0, 4, 11} if quality == "major seventh" else {0, TONES[quality][3]}
        above = {root: {(each - root) % OCTAVE for each in classes} for root in sorted(classes)}
        roots = [root for root, sizes in above.items() if needed <= sizes <= set(TONES[quality])]
        if roots and (quality in TRIADS or len(classes) > 2):
            return [(root, quality) for root in roots]
    return []
