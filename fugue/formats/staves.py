"""Which voices share a staff, and under which clef."""

from typing import NamedTuple

from fugue.score import Score

MIDDLE_C = 60
SUNG_RANGE = 24  # Semitones.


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


def lay_out(score: Score, layout: str, alone: int | None = None) -> list[Part]:
    """The parts of the whole score, or the part of one voice `alone`."""
    heights, names, last = _heights(score), score.voice_names, len(score.voices) - 1
    clefs = [_clef(height, names[voice], layout, voice, last) for voice, height in enumerate(heights)]
    singly = [Part(name, (Staff(clefs[voice], (voice,)),)) for voice, name in enumerate(names)]
    if alone is not None or layout in ("open", "clefs") or not last:
        return singly if alone is None else [singly[alone]]
    if layout == "organ" and last > 1:
        return [Part("Manual", _hands(heights[:-1])), Part("Pedal", (Staff(BASS, (last,)),))]
    if layout == "organ" or not is_choir(score):
        return [Part("Keyboard", _hands(heights))]
    descant = int(last > 3 and names[0].lower() == "descant")
    staves = _hands(heights[descant:], descant)  # As in a hymnal, where no barline runs through the words.
    return singly[:descant] + [Part("\n".join(names[voice] for voice in each.voices), (each,)) for each in staves]


def has_words(score: Score) -> bool:
    return any(note.words for note in score.notes)


def is_choir(score: Score) -> bool:
    """It has words; or four or more voices begin together, and each keeps to a singer's range."""
    if len(score.voices) < 4 or not all(score.voices) or len({voice[0].start for voice in score.voices[-4:]}) > 1:
        return has_words(score)
    pitches = ([note.pitch for note in voice] for voice in score.voices)
    return all(max(own) - min(own) <= SUNG_RANGE for own in pitches) or has_words(score)


def _heights(score: Score) -> list[float]:
    """Each voice's middle pitch; an empty voice gets its usual one."""
    usual = [72 - 22 * voice / max(len(score.voices) - 1, 1) for voice in range(len(score.voices))]
    pitches = [sorted(note.pitch for note in voice) for voice in score.voices]
    return [
        (own[len(own) // 2] + own[~(len(own) // 2)]) / 2 if own else height
        for own, height in zip(pitches, usual, strict=True)
    ]


def _clef(height: float, name: str, layout: str, voice: int, last: int) -> Clef:
    if 0 < voice == last and height < MIDDLE_C + 1:
        return BASS
    if layout == "clefs":
        return min(OLD_CLEFS, key=lambda clef: abs(OLD_CLEFS[clef] - height))
    if name.lower().startswith(("soprano", "mezzo", "alto", "descant")) and height >= MIDDLE_C - 5:
        return TREBLE
    if name.lower().startswith("tenor") and MIDDLE_C - 8 <= height < MIDDLE_C + 7:
        return TENOR_TREBLE
    is_tenor = 1 < voice == last - 1
    if 0 < voice < last and 55 <= height < MIDDLE_C + (5 if is_tenor else 2):
        return TENOR_TREBLE
    return TREBLE if height >= MIDDLE_C else BASS


def _hands(heights: list[float], first: int = 0) -> tuple[Staff, Staff]:
    """Half of the voices to each hand; the middle one of an odd number goes where it lies."""
    count = len(heights)
    split = count // 2 + (count % 2 == 1 and heights[count // 2] >= MIDDLE_C - 1)
    is_high = min(heights[split:], default=0) > MIDDLE_C + 2
    voices = tuple(range(first, first + count))
    return Staff(TREBLE, voices[:split]), Staff(TREBLE if is_high else BASS, voices[split:])
