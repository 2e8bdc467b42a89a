"""How much music the readers accept."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from math import ceil

from fugue.errors import FugueError
from fugue.score import MAX_BARS, MAX_QUARTERS, Metre, Tempo

MAX_BYTES = 5 * 2**20
MAX_UNPACKED_BYTES = 30 * 2**20
MAX_NOTES = 50_000
MAX_AT_ONCE = 100
LOWEST_PITCH = 12  # C0.
MAX_PASSES = 16  # Through one repeat.
MAX_TITLE = 200
MAX_NAME = 60  # Of a voice.
MAX_CREDIT = 2000
MAX_VERSES = 30
MAX_SYLLABLE = 200
MAX_STANZA_LETTERS = 50_000
MAX_AUDIO_MINUTES = 60


def room(is_ours: bool) -> int:
    """Our own files may be twice over the limits of notes, bars and length: they hold a piece and what was added."""
    return 2 if is_ours else 1


def check_size(size: int, most: int = MAX_BYTES) -> None:
    if size > most:
        raise FugueError(f"the file is larger than the limit of {most >> 20} MB")


def check_notes(notes: float) -> None:
    if notes > MAX_NOTES:
        raise FugueError(f"the piece is over the limit of {MAX_NOTES:,} notes")


def check_at_once(notes: int) -> None:
    if notes > MAX_AT_ONCE:
        raise FugueError(
            f"{notes} notes sound at once, over the limit of {MAX_AT_ONCE}; perhaps they are never released"
        )


def check_bars(bars: float | Fraction) -> None:
    if bars > MAX_BARS:
        raise FugueError(f"the piece is over the limit of {MAX_BARS:,} bars")


def check_length(metres: Sequence[Metre], end: Fraction, room: int = 1) -> None:
    quarters = end.numerator / end.denominator
    edges = [0, *(min(float(metre.start), quarters) for metre in metres[1:]), quarters]
    wholes = ((stop - start) / 4 for start, stop in pairwise(edges))
    check_bars(sum(ceil(own * m.denominator / m.numerator) for own, m in zip(wholes, metres, strict=True)) / room)
    if quarters > room * MAX_QUARTERS:
        raise FugueError(f"the piece is over the limit of {MAX_QUARTERS:,} quarter notes in length")


def check_metre(numerator: int, denominator: int) -> tuple[int, int]:
    if not Metre(numerator, denominator).is_usable:
        raise FugueError(f"{numerator}/{denominator} is not a time signature that can be used")
    return numerator, denominator


def check_minutes(minutes: float) -> None:
    if minutes > MAX_AUDIO_MINUTES:
        raise FugueError(f"the music lasts over the limit of {MAX_AUDIO_MINUTES} minutes for a sound file")


def check_words(verse: int, text: str) -> None:
    if verse > MAX_VERSES:
        raise FugueError(f"the words are over the limit of {MAX_VERSES} verses under the notes")
    if len(text) > MAX_SYLLABLE:
        raise FugueError(f"the syllable {text[:20]!r} is over the limit of {MAX_SYLLABLE} letters")


def check_stanzas(letters: int) -> None:
    if letters > MAX_STANZA_LETTERS:
        raise FugueError(f"the text below the music is over the limit of {MAX_STANZA_LETTERS:,} letters")


def check_pitch(pitch: int, is_ours: bool = False) -> int:
    """What was added to a low piece may lie lower still."""
    if not (1 if is_ours else LOWEST_PITCH) <= pitch <= 127:
        raise FugueError(f"pitch {pitch} is outside the range of {LOWEST_PITCH} to 127")
    return pitch


def usable_tempos(tempos: Iterable[Tempo]) -> list[Tempo]:
    """Without those that are no music's."""
    return [tempo for tempo in tempos if 4 <= tempo.quarters_per_minute <= 2000]
