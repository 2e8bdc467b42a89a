"""Words and credits in MIDI: lyric events, karaoke text, and our own notes on what the standard has no event for.

Ours are text events such as `@Ichord ["F#","m7","A"]`, which karaoke players know as information and do not sing.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Annotated, Any

import msgspec

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.midi.events import COPYRIGHT, LYRIC, TEXT, Event, Track
from fugue.formats.text import one_line
from fugue.formats.voices import NO_NAME
from fugue.score import Score, Syllable
from fugue.words import sung

NO_TITLE = re.compile(r"(?:tempo|control|conductor|note|sequence|seq)\W*(?:track|map)?[\W\d]*", re.IGNORECASE)
NoteName = Annotated[str, msgspec.Meta(pattern="^([A-G](#{0,2}|b{0,2}))?$")]
Timed = tuple[Fraction, str]


class Heading(msgspec.Struct):
    """What we say of the whole piece. Its voices are finished: they are neither tidied nor separated again."""

    voices: tuple[str, ...]
    names: tuple[str, ...]
    key: str
    upbeat: tuple[Annotated[int, msgspec.Meta(ge=0)], Annotated[int, msgspec.Meta(gt=0)]]
    title: str
    composer: str
    lyricist: str
    rights: str
    stanzas: tuple[str, ...]


OWN: dict[str, Any] = {
    "piece": Heading,
    "chord": tuple[NoteName, str, NoteName],
    "figures": tuple[str, ...],
    "words": tuple[int, str, Annotated[int, msgspec.Meta(ge=1, le=limits.MAX_VERSES)], bool, bool],  # Voice, syllable.
}


def own_texts(score: Score) -> Iterator[Timed]:
    def text(kind: str, value: object) -> str:
        return f"@I{kind} {msgspec.json.encode(value).decode()}"

    credits = score.title, score.composer, score.lyricist, score.rights, score.stanzas
    upbeat = score.pickup.as_integer_ratio()
    yield Fraction(0), text("piece", Heading(score.voice_names, score.names, str(score.key), upbeat, *credits))
    yield from ((chord.start, text("chord", chord[1:])) for chord in score.chords)
    yield from ((figures.start, text("figures", figures.stack)) for figures in score.figures)
    for number, voice in enumerate(score.voices):
        yield from ((time, text("words", (number, *syllable[:4]))) for time, syllable in sung(voice))


def own(tracks: Sequence[Track], kind: str) -> list[tuple[int, Any]]:
    """The tick and the value of each of our texts of this kind."""
    events = (event for track in tracks for event in track.texts(TEXT) if event.text.startswith(f"@I{kind} "))
    values = ((event.tick, event.text.removeprefix(f"@I{kind} ")) for event in events)
    try:
        return [(tick, msgspec.json.decode(text, type=OWN[kind])) for tick, text in values if text[:1] in ("[", "{")]
    except msgspec.DecodeError as error:
        raise FugueError(f"the MIDI file's text is damaged ({error})") from error


def lyrics_of(score: Score) -> list[Timed]:
    """For other programs: the first verse of the first voice that has words. A word ends in a space."""
    words = next(filter(None, map(sung, score.voices)), [])
    first = min((syllable.verse for _, syllable in words), default=1)
    return [(time, each.text + ("-" if each.hyphen else " ")) for time, each in words if each.verse == first]


def foreign_credits(tracks: Sequence[Track]) -> dict[str, Any]:
    """The first track's name is the title, unless it is one voice among others."""
    karaoke = [event.text[2:] for track in tracks for event in track.texts(TEXT) if event.text.startswith("@T")]
    name = tracks[0].name if len(tracks) == 1 or not tracks[0].notes else ""
    title = "" if NO_NAME.fullmatch(name) or NO_TITLE.fullmatch(name) else name
    rights = dict.fromkeys(event.text for track in tracks for event in track.texts(COPYRIGHT))
    return {"title": next(iter(karaoke), title), "composer": "\n".join(karaoke[1:2]), "rights": "\n".join(rights)}


def foreign_words(tracks: Sequence[Track]) -> dict[int, list[tuple[int, Syllable]]]:
    """By track. A karaoke file has its words as plain text, in one track."""
    events = {index: found for index, track in enumerate(tracks) if (found := track.texts(LYRIC))}
    if not events and any(event.text.startswith("@K") for track in tracks for event in track.texts(TEXT)):
        texts = [[event for event in track.texts(TEXT) if event.text[:1] not in "@%"] for track in tracks]
        index = max(range(len(tracks)), key=lambda index: len(texts[index]))
        first = next((at for at, event in enumerate(texts[index]) if event.text[0] in "/\\"), len(texts[index]))
        events = {index: texts[index][first:]}
    return {index: list(_syllables(found)) for index, found in events.items()}


def _syllables(events: Sequence[Event]) -> Iterator[tuple[int, Syllable]]:
    """Files show either where a word goes on, by a hyphen, or where it ends, by a space on one side or the other."""
    texts = [re.sub(r"^[/\\]+|[\r\n]", " ", event.text) for event in events]
    gaps = [a[-1:].isspace() or b[:1].isspace() for a, b in zip(texts, [*texts[1:], " "], strict=False)]
    by_spaces, verses = 3 * sum(gaps[:-1]) >= len(gaps), Counter[int]()
    for event, text, has_gap in zip(events, texts, gaps, strict=True):
        has_hyphen = text.rstrip().endswith("-")
        if words := one_line(text.rstrip("- ") if has_hyphen else text).strip("_"):
            verses[event.tick] += 1
            limits.check_words(verses[event.tick], words)
            yield event.tick, Syllable(words, verses[event.tick], has_hyphen or (by_spaces and not has_gap))
