"""Run the rules over a score."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from fugue.analysis.faults import chords, dissonance, melody, motion, spacing, species
from fugue.analysis.faults.rules import RULE_SETS, RULES, Finding, Rules, Severity, choose_rules
from fugue.analysis.texture import Texture, quarters
from fugue.collecting import without_collection
from fugue.errors import FugueError
from fugue.score import Score

_LINES = (motion.consecutives, motion.accented, motion.directs, melody.intervals, melody.false_relations)
_SPACE = (spacing.crossings, spacing.overlaps, spacing.gaps, spacing.ranges)
_LASTING = ("crossing", "spacing", "range")
_CHECKS = {
    "strict": (*_LINES, *_SPACE, chords.doublings, chords.missing_thirds, *species.CHECKS),
    "chorale": (*_LINES, *_SPACE, dissonance.dissonances, dissonance.sevenths, *chords.CHECKS),
    "free": (motion.consecutives, dissonance.dissonances, dissonance.sevenths),
}


class Fault(NamedTuple):
    kind: str  # One of RULES.
    bar: int
    voices: tuple[int, ...]
    start: Fraction  # From the first of its notes to the end of the last.
    end: Fraction
    notes: tuple[tuple[int, int], ...]  # Each a voice, and an index in it.
    beat: Fraction  # From 1. A fault of motion stands where the voices arrive.
    onset: Fraction  # The same place, as a time.
    severity: Severity
    names: tuple[str, ...]  # Of its notes, such as "F#4".

    @property
    def rule(self) -> str:
        return RULES[self.kind]

    def headline(self, voice_names: Sequence[str]) -> str:
        *others, last = (voice_names[voice].lower() for voice in self.voices)
        voices = f"{', '.join(others)} and {last}" if others else last
        return f"Bar {self.bar}, beat {float(self.beat):.3g}, {voices}: {self.kind}"

    def told(self, voice_names: Sequence[str]) -> str:
        return f"{self.headline(voice_names)} ({self.spelled}). {self.severity.capitalize()}: {self.rule}"

    @property
    def spelled(self) -> str:
        """Its notes, voice by voice: "C5–D5, F3–G3"."""
        named = list(zip(self.notes, self.names, strict=True))
        return ", ".join("–".join(name for (own, _), name in named if own == voice) for voice in self.voices)


@without_collection()
def find_faults(score: Score, start: Fraction | int = 0, *, rules: Rules | None = None) -> list[Fault]:
    """Every fault from `start` on, in order. Without `rules`, those are used that `choose_rules` finds to suit."""
    if rules is not None and rules not in RULE_SETS:
        raise FugueError(f"there are no rules called {rules!r}; use one of {', '.join(RULE_SETS)}")
    if not any(score.voices):
        return []
    faults = faults_in(Texture.of(score), rules or choose_rules(score))
    return _once_a_bar(fault for fault in faults if fault.onset >= start)


def _once_a_bar(faults: Iterable[Fault]) -> list[Fault]:
    """What goes on for a while is marked once in each bar, where it is worst."""
    kept: dict[object, Fault] = {}
    for fault in faults:
        place = (fault.kind, fault.bar, fault.voices) if fault.kind in _LASTING else fault
        if place not in kept or fault.severity < kept[place].severity:
            kept[place] = fault
    return sorted(kept.values(), key=lambda fault: float(fault.onset))


def faults_in(texture: Texture, rules: Rules) -> list[Fault]:
    """The same notes get a kind of mark only once."""
    faults: dict[tuple, Fault] = {}
    for fault in sorted(_faults(texture, rules), key=lambda fault: (float(fault.onset), fault.severity, fault.voices)):
        faults.setdefault((fault.kind, fault.notes), fault)
    return list(faults.values())


def _faults(texture: Texture, rules: Rules) -> Iterator[Fault]:
    for check in _CHECKS[rules] if texture.moments else ():
        for finding in check(texture, rules):
            if severity := finding.severity(rules):
                yield _fault(texture.score, finding, severity)


def _fault(score: Score, finding: Finding, severity: Severity) -> Fault:
    tones = sorted(set(finding.tones), key=lambda tone: (tone.voice, tone.index))
    notes = [score.voices[tone.voice][tone.index] for tone in tones]
    onset = quarters(finding.moment.time)
    bar = score.bar_at(onset)
    return Fault(
        finding.kind,
        bar.number,
        voices=tuple(sorted({tone.voice for tone in tones})),
        start=min(note.start for note in notes),
        end=max(note.end for note in notes),
        notes=tuple((tone.voice, tone.index) for tone in tones),
        beat=1 + (onset - bar.start) / bar.metre.beat,
        onset=onset,
        severity=severity,
        names=tuple(tone.name for tone in tones),
    )
