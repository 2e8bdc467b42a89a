"""Mend a fault by moving as few notes as possible. The checker judges each attempt; rhythm and words stay."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from fugue.analysis.faults import Fault, Rules, find_faults
from fugue.analysis.faults.marking import faults_in
from fugue.analysis.faults.rules import is_cantus
from fugue.analysis.texture import CROTCHET, Moment, Spelled, Texture, Tone, note_name
from fugue.score import MAX_BARS, Note, Score
from fugue.theory.intervals import OCTAVE
from fugue.theory.numerals import degree_place, tonic_place

MOST_NOTES, KEPT = 3, 4  # So many attempts of each size are taken further.
SURROUNDING_BARS = {"strict": 4.5, "chorale": 1.5, "free": 1}
FAULT_COSTS = {"error": 10, "warning": 2.5}
NOTE, GIVEN, BASS, OFF_CHORD, OFF_SCALE, SEMITONE = 1, 2, 0.8, 1.5, 1.2, 0.12  # What a change costs.

Changes = dict[Tone, Spelled]


class Attempt(NamedTuple):
    cost: float
    changes: Changes
    troubles: list[Fault]  # The fault itself if it is still there, and any that are new.


def mend(score: Score, fault: Fault, rules: Rules, locked_voices: Collection[int] = ()) -> Score | None:
    """The score without this fault and with no new error, if moving up to three unlocked notes can do that."""
    texture = Texture.of(score)
    given = _given_voice(score, rules)
    if rules == "strict" and fault.voices != (given,):
        locked_voices = [*locked_voices, given]
    known = faults_in(texture, rules)
    for changes in _Spot.of(texture, fault, rules, given, locked_voices).cures():
        mended = _applied(score, changes)
        if _is_cure(_troubles(faults_in(Texture.of(mended), rules), known, fault), fault):
            return mended
    return None


def mend_errors(
    score: Score,
    rules: Rules,
    locked_voices: Collection[int] = (),
    bars: tuple[int, int] = (0, MAX_BARS),
    progress: Callable[[float], object] = lambda share: None,
) -> Score:
    """Mend each error in these bars that can be mended, from the first to the last."""
    tried: set[tuple] = set()
    while True:
        errors = [f for f in find_faults(score, rules=rules) if f.severity == "error" and bars[0] <= f.bar <= bars[1]]
        if not (waiting := [fault for fault in errors if _identity(fault) not in tried]):
            return score
        progress(len(tried) / (len(tried) + len(waiting)))
        tried.add(_identity(waiting[0]))
        score = mend(score, waiting[0], rules, locked_voices) or score


class ChangedNote(NamedTuple):
    voice: int
    note: int  # Its index in the voice.
    old: Note
    new: Note

    def told(self, score: Score) -> str:
        place = f"Bar {score.bar_at(self.new.start).number}, {score.voice_names[self.voice].lower()}"
        old, new = (_name(note, score) for note in (self.old, self.new))
        return f"{place}: {old} becomes {new}"


def changed_notes(score: Score, mended: Score) -> list[ChangedNote]:
    """In order of time."""
    lines = enumerate(zip(score.voices, mended.voices, strict=True))
    pairs = (ChangedNote(v, i, *pair) for v, both in lines for i, pair in enumerate(zip(*both, strict=True)))
    return sorted((pair for pair in pairs if pair.old.pitch != pair.new.pitch), key=lambda pair: pair.new.start)


def _name(note: Note, score: Score) -> str:
    flattest = score.key.sharps - 3 if note.alter is None else 7 * note.alter - 1
    return note_name(note.pitch, degree_place(note.pitch, flattest))


@dataclass(frozen=True)
class _Spot:
    texture: Texture
    fault: Fault
    rules: Rules
    given: int  # The voice that is changed last.
    tones: list[Tone]  # Those around the fault.
    movable: dict[tuple[int, int], Tone]
    known: list[Fault]  # What the checker finds in those alone.

    @classmethod
    def of(cls, texture: Texture, fault: Fault, rules: Rules, given: int, locked_voices: Collection[int]) -> "_Spot":
        """The two ends of a strict exercise are judged together, so for them it is taken whole."""
        time = int(fault.onset * CROTCHET)
        is_end = fault.kind in ("opening", "strict cadence")
        reach = texture.moments[-1].end if is_end else SURROUNDING_BARS[rules] * texture.at(time).bar
        tones = [
            tone for line in texture.lines for tone in line if time - reach < tone.end and tone.start < time + reach
        ]
        unlocked = (line for voice, line in enumerate(texture.lines) if voice not in locked_voices)
        free = [t for line in unlocked for t in line if not texture.score.voices[t.voice][t.index].locked]
        movable = {(tone.voice, tone.index): tone for tone in free}
        return cls(texture, fault, rules, given, tones, movable, faults_in(texture.varied(tones, {}), rules))

    def cures(self) -> Iterator[Changes]:
        """Those without a flaw as soon as they are found, and at last the least flawed."""
        attempts, flawed = [Attempt(0, {}, [self.fault])], []
        if self.fault.kind == "crossing":
            yield self._uncrossed()
        for _ in range(MOST_NOTES):
            changes = {frozenset(more.items()): more for each in attempts for more in self._further(each)}
            attempts = sorted(map(self._tried, changes.values()), key=lambda attempt: attempt.cost)
            cures = [each for each in attempts if _is_cure(each.troubles, self.fault)]
            flawed += cures[:KEPT]
            if cures and not cures[0].troubles and all(tone.voice != self.given for tone in cures[0].changes):
                yield from (each.changes for each in cures[:KEPT])
            attempts = [each for each in attempts if each.troubles][:KEPT]
        yield from (each.changes for each in sorted(flawed, key=lambda attempt: attempt.cost)[:KEPT])

    def _further(self, attempt: Attempt) -> Iterator[Changes]:
        """Move one more note: of the worst trouble, or one that sounds with it."""
        trouble = min(attempt.troubles, key=lambda fault: fault.severity)
        sounding = self.texture.at(int(trouble.onset * CROTCHET)).tones
        for address in dict.fromkeys([*trouble.notes, *((tone.voice, tone.index) for tone in sounding)]):
            if (tone := self.movable.get(address)) and tone not in attempt.changes:
                yield from ({**attempt.changes, tone: other} for other in _alternatives(tone))

    def _uncrossed(self) -> Changes:
        """The two voices exchange their notes for as long as they are crossed."""
        changes: Changes = {}
        moment: Moment | None = self.texture.at(int(self.fault.onset * CROTCHET))
        while moment:
            upper, lower = (moment.voices[voice] for voice in self.fault.voices)
            if not upper or not lower or upper.pitch >= lower.pitch:
                break
            if (upper.voice, upper.index) in self.movable and (lower.voice, lower.index) in self.movable:
                changes |= {upper: (lower.pitch, lower.place), lower: (upper.pitch, upper.place)}
            moment = moment.after
        return changes

    def _tried(self, changes: Changes) -> Attempt:
        found = faults_in(self.texture.varied(self.tones, changes), self.rules)
        troubles = _troubles(found, self.known, self.fault)
        cost = sum(FAULT_COSTS["error" if _is_like(each, self.fault) else each.severity] for each in found)
        return Attempt(cost + sum(self._price(tone, changes) for tone in changes), changes, troubles)

    def _price(self, tone: Tone, changes: Changes) -> float:
        """It is better to keep the tune, the chord and the key, and to stay near the notes on either side."""
        (pitch, place), moment = changes[tone], tone.moment
        beside = [changes.get(other, (other.pitch,))[0] for other in (tone.before, tone.after) if other]
        price = NOTE + SEMITONE * sum(abs(pitch - other) for other in beside)
        price += GIVEN * (tone.voice == self.given) + BASS * (tone is moment.bass and len(moment.tones) > 2)
        price += OFF_SCALE * (not -1 <= place - moment.key.sharps <= 5 and place != tonic_place(moment.key) + 5)
        is_in_chord = (pitch - moment.key.tonic) % OCTAVE in moment.chord.tones
        return price + OFF_CHORD * (self.rules != "strict" and not is_in_chord) * (1 + moment.on_beat)


def _given_voice(score: Score, rules: Rules) -> int:
    """The tune of a chorale; or the cantus, which is the voice so named, or else the lowest that could be one."""
    named = [voice for voice, name in enumerate(score.names) if name.lower().startswith(("cantus f", "cf", "c.f"))]
    canti = named or [voice for voice, notes in enumerate(score.voices) if notes and is_cantus(notes, score)]
    return {"strict": canti[-1] if canti else -1, "chorale": 0, "free": -1}[rules]


def _alternatives(tone: Tone) -> list[Spelled]:
    """The notes of the scale and of the chord within a sixth, and its own octaves."""
    key, tonic = tone.moment.key, tonic_place(tone.moment.key)
    places = {*range(key.signature - 1, key.signature + 6), tonic + 5, tonic + 3, tone.place}
    places |= {tonic + place for place in tone.moment.chord.places}
    pitches = [tone.pitch + move for move in (*range(-9, 10), -OCTAVE, OCTAVE) if move and 0 < tone.pitch + move < 128]
    return [(pitch, place) for pitch in pitches for place in sorted(places) if (7 * place - pitch) % OCTAVE == 0]


def _identity(fault: Fault) -> tuple:
    return fault.kind, fault.onset, fault.voices, fault.severity


def _is_like(one: Fault, other: Fault) -> bool:
    return one.onset == other.onset and one.kind == other.kind and bool(set(one.voices) & set(other.voices))


def _troubles(found: list[Fault], known: list[Fault], fault: Fault) -> list[Fault]:
    old = set(map(_identity, known)) - {_identity(fault)}
    return [each for each in found if _identity(each) not in old]


def _is_cure(troubles: list[Fault], fault: Fault) -> bool:
    """An error may be traded for a warning of another kind; a warning for nothing."""
    return not any(
        each.severity == "error" or fault.severity == "warning" or _is_like(each, fault) for each in troubles
    )


def _applied(score: Score, changes: Changes) -> Score:
    voices = [list(voice) for voice in score.voices]
    for tone, (pitch, place) in changes.items():
        note = voices[tone.voice][tone.index]
        voices[tone.voice][tone.index] = note._replace(pitch=pitch, alter=(place + 1) // 7)
    return score.with_voices(voices)
