"""The names of a chord in a key: its Roman numeral in RomanText, its figures and its symbol.

A place is on the line of fifths, where C is 0 and G is 1.
"""

from fractions import Fraction
from functools import cache
from typing import NamedTuple

from fugue.score import ChordSymbol, Key, place_name
from fugue.theory.chords import TONES
from fugue.theory.intervals import OCTAVE, letter

ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII")
# How each quality is written after a numeral, and after the root of a symbol.
SIGNS = {
    "major": ("", ""),
    "minor": ("", "m"),
    "diminished": ("o", "dim"),
    "augmented": ("+", "aug"),
    "dominant seventh": ("", "7"),
    "minor seventh": ("", "m7"),
    "major seventh": ("maj", "maj7"),
    "half-diminished seventh": ("ø", "m7b5"),
    "diminished seventh": ("o", "dim7"),
}
INVERSIONS = {3: ("", "6", "6/4"), 4: ("7", "6/5", "4/3", "2")}  # By the number of tones.
FIFTHS = {0: 0, 3: -3, 4: 4, 6: -6, 7: 1, 8: 8, 9: -9, 10: -2, 11: 5}  # Of a chord's tones from its root, by semitones.
# The degrees that can be a key for a moment, by semitones above the tonic, in major and in minor.
GOALS = ({2: "ii", 4: "iii", 5: "IV", 7: "V", 9: "vi"}, {3: "III", 5: "iv", 7: "V", 8: "VI", 10: "VII"})
# What is not heard as the dominant or the leading-note chord of another degree.
NATIVE = (
    {(0, "major")},
    {(0, "major"), (2, "diminished"), (2, "half-diminished seventh"), (3, "major"), (5, "major"), (10, "major")}
    | {(5, "dominant seventh"), (9, "half-diminished seventh")},
)
ACCIDENTALS = {-2: "bb", -1: "b", 0: "n", 1: "#", 2: "##"}


class Chord(NamedTuple):
    root: int  # In semitones above the tonic.
    quality: str
    minor: bool = False  # Of the key.
    inversion: int = 0

    @property
    def tones(self) -> tuple[int, ...]:
        """Root, third, fifth and seventh, in semitones above the tonic."""
        return tuple((self.root + tone) % OCTAVE for tone in TONES[self.quality])

    @property
    def is_dominant(self) -> bool:
        """It has the quality of a dominant, of whatever key."""
        return self.quality in ("major", "dominant seventh")

    @property
    def is_diminished(self) -> bool:
        return "diminished" in self.quality

    @property
    def goal(self) -> int | None:
        """The degree, other than the tonic, whose dominant or leading-note chord it is."""
        degree = (self.root + (1 if self.is_diminished else 5)) % OCTAVE
        leads = (self.is_dominant or self.is_diminished) and (self.root, self.quality) not in NATIVE[self.minor]
        return degree if leads and degree in GOALS[self.minor] else None

    @property
    def is_augmented_sixth(self) -> bool:
        return (self.root, self.quality) == (8, "dominant seventh")

    @property
    def has_seventh_in_scale(self) -> bool:
        """RomanText takes the seventh from the key signature, unless the numeral says otherwise."""
        return len(self.tones) == 4 and -1 <= self.places[3] + 3 * self.minor <= 5

    @property
    def places(self) -> tuple[int, ...]:
        """Of its tones, counted from the tonic's."""
        return _places(self)

    @property
    def numeral(self) -> str:
        figures = INVERSIONS[len(self.tones)][self.inversion]
        if self.is_augmented_sixth:
            return "Ger" + INVERSIONS[4][(self.inversion + 1) % 4]
        if (self.root, self.quality, self.inversion) == (1, "major", 1):
            return "N6"
        sign = SIGNS[self.quality][0]
        if self.goal is not None:
            return f"{'V' if self.is_dominant else 'vii'}{sign}{figures}/{GOALS[self.minor][self.goal]}"
        if not self.has_seventh_in_scale:
            sign = {"dominant seventh": "d", "major seventh": "M"}.get(self.quality, sign)
        return f"{self._degree()}{sign}{figures}"

    def _degree(self) -> str:
        """In minor, a small vi or vii stands on the raised degree, and a large one on the natural."""
        root, is_small = self.places[0], TONES[self.quality][1] == 3
        is_raised = is_small and letter(root) >= 5
        sharps = (root + (4 if self.minor and not is_raised else 1)) // 7
        roman = ROMAN[letter(root)]
        return "#" * sharps + "b" * -sharps + (roman.lower() if is_small else roman)

    def symbol(self, key: Key, start: Fraction) -> ChordSymbol:
        names = [place_name(tonic_place(key) + place) for place in self.places]
        return ChordSymbol(start, names[0], SIGNS[self.quality][1], names[self.inversion] if self.inversion else "")

    def figures(self, key: Key, signature: int) -> tuple[str, ...]:
        """Top first, as a continuo player expects them: what the signature and custom imply is left out."""
        places = [tonic_place(key) + place for place in self.places]
        above = {letter(place - places[self.inversion]) + 1: place for place in places}
        usual = "42" if self.inversion == 3 else INVERSIONS[len(places)][self.inversion]
        stack = []
        for number in sorted(above, reverse=True)[:-1]:
            if not -1 <= above[number] - signature <= 5:
                sign = ACCIDENTALS.get((above[number] + 1) // 7, "")
                stack.append(sign + str(number) * (number != 3 or "3" in usual))
            elif str(number) in usual:
                stack.append(str(number))
        return tuple(stack)


def tonic_place(key: Key) -> int:
    return key.sharps + 3 * key.minor


def degree_place(semitones: int, flattest: int) -> int:
    """The place of a pitch among the twelve fifths from `flattest` on."""
    return (7 * semitones - flattest) % OCTAVE + flattest


@cache
def _places(chord: Chord) -> tuple[int, ...]:
    if chord.is_augmented_sixth:
        return -4, 0, -3, 6
    root = degree_place(chord.root, -1 if chord.is_diminished else -5)
    return tuple(root + FIFTHS[tone] for tone in TONES[chord.quality])
