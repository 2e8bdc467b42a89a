"""The kinds of fault, how much each weighs under each set of rules, and which set suits a piece."""

import re
from collections.abc import Sequence
from statistics import median
from typing import Literal, NamedTuple

from fugue.analysis.texture import Moment, Tone
from fugue.score import Note, Score, rough_times

Rules = Literal["strict", "chorale", "free"]
Severity = Literal["error", "warning"]
RULE_SETS: dict[Rules, str] = {
    "strict": "species counterpoint",
    "chorale": "four-part harmony, as examinations mark it",
    "free": "what Bach allows himself",
}
LONGEST_CANTUS = 32  # Notes.

# Each kind is an error (E), a warning (w) or no fault (.) under the strict, the chorale and the free rules.
_TABLE = """
parallel fifths          EEE  Two voices a fifth apart should not move to another fifth.
parallel octaves         EEE  Two voices an octave apart, or in unison, should not move together.
contrary fifths          EEw  A fifth should not follow a fifth, even by contrary motion.
contrary octaves         EEw  An octave should not follow an octave, even by contrary motion.
accented fifths          Ew.  A note between them does not hide fifths on successive strong beats.
accented octaves         Ew.  A note between them does not hide octaves on successive strong beats.
afterbeat octaves        Ew.  Delaying one voice does not hide parallel octaves.
direct fifths            Ew.  The outer voices should not reach a fifth in the same direction.
direct octaves           Ew.  The outer voices should not reach an octave in the same direction.
unequal fifths           ww.  A diminished fifth over the bass should close to a third, not open to a perfect fifth.
parallel dissonances     .EE  Two voices should not move together in seconds, sevenths or ninths.
unprepared dissonance    EEE  A dissonance should pass by step between the beats, or be held over as a suspension.
leaping dissonance       EEE  A dissonant note should be reached and left by step.
unresolved dissonance    EEE  A dissonance that is held, or falls on the beat, should resolve down by step.
dissonant neighbour      w..  In the second species, a dissonance passes on and does not turn back.
poor suspension          E..  A suspension should resolve to a third or a sixth, not onto the note that is sounding.
unresolved seventh       .Ew  The seventh of a chord should fall by step.
unprepared seventh       .w.  Unless the chord is a dominant, its seventh should be held over or reached by step.
unresolved leading note  .E.  A leading note should rise to its tonic; only an inner voice may leave it to another.
doubled leading note     EE.  Only one voice should have the leading note, since both would have to rise.
doubled seventh          .E.  Only one voice should have the seventh, since both would have to fall.
doubled third            .w.  In a major chord in root position, double the root or the fifth.
missing third            wE.  A chord needs its third.
six-four                 .E.  A six-four should be cadential, or pass over a bass that holds or goes by step.
false relation           ww.  A note and its sharpened or flattened form belong in the same voice.
crossing                 wE.  A voice should stay above the one below it.
overlap                  ww.  A voice should not move past the note that its neighbour has just had.
spacing                  wE.  Neighbouring upper voices should stay within an octave, and two voices within a twelfth.
range                    wE.  A voice should stay within its singer's compass.
augmented interval       EE.  A voice should not move by an augmented second, fourth or fifth.
diminished interval      Ew.  A diminished leap should turn back by step, and in strict counterpoint is not sung.
chromatic step           E..  A voice should not move to the sharpened or flattened form of its note.
large leap               EE.  A voice should not leap a seventh, or more than an octave.
leap of a sixth          w..  Of the sixths, only the rising minor one is sung.
unrecovered leap         ww.  After a large leap, a voice should turn back.
repeated note            w..  Only the first species repeats a note.
unison                   w..  Two voices should meet on a strong beat only at the beginning and the end.
run of thirds or sixths  w..  More than three thirds or sixths in a row make two voices sound like one.
rhythm                   w..  Quavers come in pairs, by step, on a weak beat; a tie leads to no longer note.
opening                  E..  Begin on a perfect consonance, with the final of the mode at the bottom.
cadence                  EE.  A phrase should close on a chord in root position, and the piece with a full cadence.
strict cadence           E..  Close on the final, reached by step from above and from its leading note below.
"""
_ROWS = [re.split(r"  +", row) for row in _TABLE.strip().splitlines()]
RULES = {kind: rule for kind, _, rule in _ROWS}
WEIGHTS = {kind: dict(zip(RULE_SETS, weights, strict=True)) for kind, weights, _ in _ROWS}


class Finding(NamedTuple):
    kind: str
    moment: Moment
    tones: tuple[Tone, ...]
    is_mild: bool = False  # Then an error is a warning, and a warning is not given.

    def severity(self, rules: Rules) -> Severity | None:
        grades: tuple[Severity | None, ...] = ("error", "warning", None, None)
        return grades["Ew.".index(WEIGHTS[self.kind][rules]) + self.is_mild]


def choose_rules(score: Score) -> Rules:
    """Strict for an exercise on a cantus firmus, chorale for voices that move in chords, and otherwise free."""
    voices = [voice for voice in score.voices if voice]
    if 2 <= len(voices) <= 4 and _has_cantus(score, voices):
        return "strict"
    return "chorale" if 3 <= len(voices) <= 5 and _moves_in_chords(score, voices) else "free"


def is_cantus(voice: Sequence[Note], score: Score) -> bool:
    """It is short and wordless, moves evenly, and is about the slowest."""
    fewest = min(len(other) for other in score.voices if other)
    is_even = len({note.length for note in voice[:-1]}) == 1
    return is_even and len(voice) <= min(LONGEST_CANTUS, fewest + 3) and not any(note.words for note in voice)


def _has_cantus(score: Score, voices: list[tuple[Note, ...]]) -> bool:
    """Four voices in even notes are an exercise in harmony, unless they are as long as a cantus, or modal."""
    if any(re.search(r"cantus firmus|\bc\.? ?f\b|species", name.lower()) for name in (*score.names, score.title)):
        return True
    even = [voice for voice in voices if is_cantus(voice, score)]
    if len(voices) == 2:
        return bool(even)
    in_bars = [voice for voice in even if voice[0].length >= score.metres[0].bar]
    is_harmony = len(even) == 4 and len(even[0]) < 8 and not score.key.mode
    return bool(in_bars) and not is_harmony


def _moves_in_chords(score: Score, voices: list[tuple[Note, ...]]) -> bool:
    """All voices sing nearly all the time, and none runs."""
    starts, lengths = zip(*map(rough_times, voices), strict=True)
    sung = [sum(each) for each in lengths]
    together = set(starts[0]).intersection(*starts[1:])
    is_slow = all(median(each) >= score.metres[0].beat / 3 for each in lengths)
    return is_slow and min(sung) > 0.8 * max(sung) and len(together) >= 0.45 * min(map(len, starts))
