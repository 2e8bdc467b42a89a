"""Setting typed verses under a tune: the cheapest way to share its notes among the syllables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fugue.analysis.breaths import phrase_ends
from fugue.compose.choir.demands import pulse_at
from fugue.compose.choir.options import MOST_NOTES
from fugue.compose.choir.syllables import divisions, is_english
from fugue.compose.choir.tune import given_voice
from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.abc.words import stanzas
from fugue.formats.text import one_line
from fugue.score import Note, Score, Syllable
from fugue.words import sung, verses, with_words

MOST_LETTERS = 20_000
NEW_LINE, IN_WORD = -2.5, 4.0  # The costs of a breath there.
HELD = "_"  # One more note for the syllable before.
LIGHT = re.compile(
    r"(?i)\W*(a|an|the|of|and|to|in|my|thy|our|his|is|for|with|that|ing|ed|eth|er|ly|ness|tion|be|re)\W*"
)


class Costs(NamedTuple):
    """For each note of the tune."""

    slurred: np.ndarray  # Of its having no syllable.
    sung: np.ndarray  # Of its having one.
    accent: np.ndarray  # Of that being a light one.
    opens: np.ndarray  # bool: it begins a phrase.


class Path(NamedTuple):
    """The ways to set a verse so far, by the note that has its last syllable."""

    costs: np.ndarray
    placed: list[tuple]  # Each the note, the syllable, and the like tuple before.


def set_words(melody: Score, text: str, voice: int = 0) -> Score:
    """The melody with these words in place of its own. An empty line or a number begins a verse.

    Words are divided where they have hyphens, and otherwise by rule. Each _ gives a syllable one more note.
    """
    index, texts = given_voice(melody, voice), stanzas(text.splitlines())
    line = melody.voices[index]
    if len(text) > MOST_LETTERS or len(texts) > limits.MAX_VERSES or len(line) > MOST_NOTES:
        raise FugueError(f"words can be set in up to {limits.MAX_VERSES} verses, and to {MOST_NOTES:,} notes")
    costs, words = _costs(melody, line), [list[Syllable]() for _ in line]
    for number, verse in enumerate(texts, 1):
        placed = _placed(re.sub(r"^\d{1,2}\b[.)]?\s*", "", verse), number, costs)
        for (note, syllable), (following, _) in zip(placed, [*placed[1:], (len(line), None)], strict=True):
            limits.check_words(number, syllable.text)
            words[note].append(syllable._replace(held=not syllable.hyphen and 1 < following - note <= 8))
        if number == 1:
            costs = _like(costs, np.array([bool(each) for each in words]))
    voices = [tuple(note._replace(words=()) for note in notes) for notes in melody.voices]
    voices[index] = tuple(note._replace(words=tuple(own)) for note, own in zip(line, words, strict=True))
    return replace(melody, voices=tuple(voices))


def with_last_stanza(given: Score, voice: int) -> Score:
    """The last of the verses that are printed below the music goes under it, if it fits."""
    line, number = given.voices[voice], max(verses(given.voices[voice]), default=0) + 1
    if not given.stanzas or not 1 < number <= limits.MAX_VERSES:
        return given
    alone = tuple(note._replace(words=tuple(s for s in note.words if s.verse == number - 1)) for note in line)
    span = [index for index, note in enumerate(alone) if note.words]
    try:
        last = set_words(replace(given, voices=(alone[span[0] : span[-1] + 1],)), given.stanzas[-1]).voices[0]
    except FugueError:
        return given
    words = ((time, syllable._replace(verse=number)) for time, syllable in sung(last))
    voices = [with_words(notes, words) if notes is line else notes for notes in given.voices]
    return replace(given, stanzas=given.stanzas[:-1]).with_voices(voices)


def as_text(score: Score, line: Sequence[Note]) -> str:
    """The verses that a line sings, as `set_words` takes them."""
    ends, texts = set(phrase_ends(score, line)), []
    for verse in verses(line):
        own = [[each for each in note.words if each.verse == verse] for note in line]
        text = ""
        for index, syllables in enumerate(own[: max(at for at, found in enumerate(own) if found) + 1]):
            text += "".join(each.text + ("-" if each.hyphen else " ") for each in syllables) or f"{HELD} "
            text += "\n" * (index in ends)
        texts.append("\n".join(map(str.strip, text.splitlines())))
    return "\n\n".join(texts)


def _costs(score: Score, line: Sequence[Note]) -> Costs:
    places = [note.start - score.bar_at(note.start).start for note in line]
    on_beat = np.array([place % pulse_at(score, note.start) == 0 for place, note in zip(places, line, strict=True)])
    downbeat, lengths = np.array(places) == 0, np.array([float(note.length) for note in line])
    opens = np.isin(np.arange(len(line)) - 1, [-1, *phrase_ends(score, line)])
    repeats = np.diff([note.pitch for note in line], prepend=0) == 0
    shortness = np.log2(np.median(lengths) / np.maximum(lengths, np.roll(lengths, 1))).clip(-1, 1)
    slurred = 0.8 + 0.7 * on_beat + 0.7 * downbeat + 3 * repeats + 5 * opens - 0.5 * shortness
    costs = Costs(slurred, np.zeros(len(line)), 0.6 * downbeat, opens)
    has_words = np.array([bool(note.words) for note in line])
    return _like(costs, has_words) if has_words.any() else costs


def _like(costs: Costs, has_words: np.ndarray) -> Costs:
    """Further verses follow the first, or the words that the tune had."""
    return costs._replace(slurred=(costs.slurred + 2) * has_words, sung=1.5 * ~has_words)


def _placed(verse: str, number: int, costs: Costs) -> list[tuple[int, Syllable]]:
    notes, english = len(costs.sung), is_english(verse)
    path, count = Path(np.append(0, np.full(notes, np.inf)), [()] * (notes + 1)), 0
    for word, pause in _words(verse):
        ways, usual = [], next(divisions(word, english))[0]
        for syllables, cost in divisions(word, english):
            way = path._replace(costs=path.costs + cost)
            for place, text in enumerate(syllables):
                syllable = Syllable(text, number, hyphen=place < len(syllables) - 1 or word.endswith("-"))
                way = _extended(way, syllable, costs, IN_WORD if place else pause)
            ways.append(way)
        best, count = np.argmin([way.costs for way in ways], axis=0), count + len(usual)
        path = Path(np.min([way.costs for way in ways], axis=0), [ways[w].placed[at] for at, w in enumerate(best)])
    left = np.append(np.cumsum(costs.slurred[::-1])[::-1], 0)
    totals = path.costs + left * (1 if 2 * count > notes else 0.1)  # A short verse may be unfinished.
    if count > 1.1 * notes + 1 or np.isinf(totals.min()):
        raise FugueError(f"verse {number} has {count} syllables, but the tune has only {notes} notes")
    placed, link = [], path.placed[int(totals.argmin())]
    while link:
        placed += [link[:2]] * (link[1].text != HELD)
        link = link[2]
    if not placed:
        raise FugueError(f"verse {number} has no words")
    return placed[::-1]


def _words(verse: str) -> Iterator[tuple[str, float]]:
    """Each with the cost of a breath before it. A dash or a comma that stands alone goes with the word before."""
    for line in verse.splitlines():
        line = re.sub(r"(?<=\w)-?(_+)-?(?=\w)", r"- \1 ", re.sub(r"\s+-\s+", "-", one_line(line)))
        line = re.sub(r"\s+(?=[^\w\s]+(?:\s|$))", "\u00a0", line.replace("*", HELD))
        for last, word in pairwise(["", *re.findall(r"_|[^ _]+", line)]):
            yield word, NEW_LINE if not last else IN_WORD if last[-1] == "-" else 1 if last[-1].isalpha() else -1


def _extended(path: Path, syllable: Syllable, costs: Costs, breath: float) -> Path:
    """`breath` is the cost of beginning a phrase with this syllable. Entries count the notes that are used up."""
    slurs = np.append(0, np.cumsum(costs.slurred))
    own = costs.sung + breath * costs.opens + costs.accent * bool(LIGHT.fullmatch(syllable.text))
    if syllable.text == HELD:
        totals, origins = path.costs[:-1], np.arange(len(own))
    else:
        relative = (path.costs - slurs)[:-1]
        least = np.minimum.accumulate(relative)
        totals = least + slurs[:-1] + own
        origins = np.maximum.accumulate(np.arange(len(own)) * (relative == least))
    placed = [(note, syllable, path.placed[origin]) for note, origin in enumerate(origins.tolist())]
    return Path(np.append(np.inf, totals), [(), *placed])
