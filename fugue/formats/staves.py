"""Which voices share a staff, and under which clef."""

from dataclasses import replace
from typing import NamedTuple

from fugue.errors import FugueError
from fugue.score import Note, Score, Syllable
from fugue.words import verses

LAYOUTS = {"open": "Open score", "clefs": "Open score with C clefs", "keyboard": "Two staves", "organ": "Organ"}
MIDDLE_C = 60


class Clef(NamedTuple):
    sign: str
    line: int
    octaves: int = 0


TREBLE, TENOR_TREBLE, BASS = Clef("G", 2), Clef("G", 2, -1), Clef("F", 4)
OLD_CLEFS = {TREBLE: 80, Clef("C", 1): 70, Clef("C", 3): 64, Clef("C", 4): 57, BASS: 50}  # And the heights they suit.


class Staff(NamedTuple):
    clef: Clef
    voices: tuple[int, ...]


class Part(NamedTuple):
    name: str
    staves: tuple[Staff, ...]


def lay_out(score: Score, layout: str) -> list[Part]:
    if layout not in LAYOUTS:
        raise FugueError(f"there is no layout called {layout!r}; use one of {', '.join(LAYOUTS)}")
    heights, last = _heights(score), len(score.voices) - 1
    if layout == "keyboard" and has_words(score):  # As in a hymnal, where no barline runs through the words.
        return [Part("", (staff,)) for staff in _hands(heights) if staff.voices]
    if layout == "keyboard" or (layout == "organ" and last < 2):
        return [Part("Keyboard", _hands(heights))]
    if layout == "organ":
        return [Part("Manual", _hands(heights[:-1])), Part("Pedal", (Staff(BASS, (last,)),))]
    clefs = [_clef(height, layout, voice, last) for voice, height in enumerate(heights)]
    return [Part(name, (Staff(clefs[voice], (voice,)),)) for voice, name in enumerate(score.voice_names)]


def has_words(score: Score) -> bool:
    return any(note.words for note in score.notes)


def with_words_apart(score: Score, layout: str) -> Score:
    """For the page: a voice's words go under those of the voices above it on its staff, or not at all if the same."""
    voices = list(score.voices)
    for staff in (staff for part in lay_out(score, layout) for staff in part.staves) if has_words(score) else ():
        shown: list[dict[int, str]] = []
        for voice in staff.voices:
            own, above = verses(voices[voice]), sum(max(each, default=0) for each in shown)
            if above:
                voices[voice] = tuple(
                    note._replace(words=_lowered(note, above) * (own not in shown)) for note in voices[voice]
                )
            shown += [own] * (own not in shown)
    return replace(score, voices=tuple(voices))


def _lowered(note: Note, lines: int) -> tuple[Syllable, ...]:
    return tuple(syllable._replace(verse=syllable.verse + lines) for syllable in note.words)


def _heights(score: Score) -> list[float]:
    """Each voice's middle pitch; an empty voice gets its usual one."""
    usual = [72 - 22 * voice / max(len(score.voices) - 1, 1) for voice in range(len(score.voices))]
    pitches = [sorted(note.pitch for note in voice) for voice in score.voices]
    return [
        (own[len(own) // 2] + own[~(len(own) // 2)]) / 2 if own else height
        for own, height in zip(pitches, usual, strict=True)
    ]


def _clef(height: float, layout: str, voice: int, last: int) -> Clef:
    if 0 < voice == last and height < MIDDLE_C + 1:
        return BASS
    if layout == "clefs":
        return min(OLD_CLEFS, key=lambda clef: abs(OLD_CLEFS[clef] - height))
    is_tenor = 1 < voice == last - 1
    if 0 < voice < last and 55 <= height < MIDDLE_C + (5 if is_tenor else 2):
        return TENOR_TREBLE
    return TREBLE if height >= MIDDLE_C else BASS


def _hands(heights: list[float]) -> tuple[Staff, Staff]:
    """Half of the voices to each hand; the middle one of an odd number goes where it lies."""
    count = len(heights)
    split = count // 2 + (count % 2 == 1 and heights[count // 2] >= MIDDLE_C - 1)
    is_high = min(heights[split:], default=0) > MIDDLE_C + 2
    return Staff(TREBLE, tuple(range(split))), Staff(TREBLE if is_high else BASS, tuple(range(split, count)))
