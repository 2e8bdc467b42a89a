"""What happens when in the new music: plain data that the user can edit and save.

Times count from the start of the piece. Episodes and keys follow from the rest, so an edit never leaves them behind.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import pairwise
from statistics import fmean
from typing import Literal, NamedTuple, get_args

from fugue.analysis.cadences import Kind
from fugue.analysis.subjects import Subject
from fugue.compose.fugue.themes import Form, dominant_of, for_feet, is_spelled, modulation, shaped, subdominant_of
from fugue.compose.fugue.tuning import LONGEST_PEDAL
from fugue.errors import FugueError
from fugue.grid import steps_until
from fugue.score import MAX_BARS, Key, Metre, Note

VERSION = 2
MOST_BARS = 200
COUNTERSUBJECT, THEME = "CS", "Theme"
CODA = "Coda"  # The section over a tonic pedal.
PEDALBOARD = (36, 62)

PedalNote = Literal["", "dominant", "tonic"]


class PlannedEntry(NamedTuple):
    subject: str
    voice: int
    onset: Fraction
    key: Key
    form: Form = "upright"
    octave: int = 0  # Up or down from the one that best suits the voice.
    simplified: bool = False  # For an organist's feet.


Placing = tuple[PlannedEntry, ...]  # Entries that go together.


class Section(NamedTuple):
    name: str
    start: Fraction
    exposition: bool = False  # Whether each voice rests before its entry.


class Cadence(NamedTuple):
    arrival: Fraction
    key: Key
    kind: Kind = "perfect"


class Span(NamedTuple):
    start: Fraction
    end: Fraction


class Ending(NamedTuple):
    major_third: bool = True  # In a minor key.
    ritardando: bool = True
    pedal_point: bool | None = None  # True holds the dominant, and None leaves it to the plan.
    organ_pedals: bool = False  # Whether the new bass keeps to a pedalboard.


@dataclass(frozen=True)
class Plan:
    key: Key
    metre: Metre
    step: Fraction  # Of the grid.
    ranges: tuple[tuple[int, int], ...]
    themes: tuple[Subject, ...]
    start: Fraction = Fraction(0)  # The barline at which the new music starts.
    bars: int = 0
    entries: tuple[PlannedEntry, ...] = ()
    sections: tuple[Section, ...] = ()
    cadences: tuple[Cadence, ...] = ()  # But for the last, which every plan has.
    ending: Ending = Ending()
    own_pedal: PedalNote = ""  # What the plan would hold in the bass, if it is left the choice.
    # For each combination or stretto, its own placing and then others that the writing may find better. They are not
    # saved, and a change to the entries drops them.
    rivals: tuple[tuple[Placing, ...], ...] = field(default=(), compare=False, repr=False)

    @property
    def voices(self) -> int:
        return len(self.ranges)

    @cached_property
    def compass(self) -> tuple[tuple[int, int], ...]:
        """The ranges, with a bass that fits the organ's pedals if that is wanted."""
        return (*self.ranges[:-1], PEDALBOARD) if self.ending.organ_pedals else self.ranges

    @cached_property
    def pulse(self) -> Fraction:
        """The beat by which dissonances are measured: alla breve and in 6/4, it is still the quarter note."""
        return Fraction(1) if self.metre.beat in (2, 3) else self.metre.beat

    @cached_property
    def stride(self) -> Fraction:
        """From one strong beat to the next."""
        halves = self.metre.bar / self.metre.beat % 2 == 0 and self.metre.bar >= 4
        return self.metre.bar / 2 if halves else self.metre.bar

    @property
    def end(self) -> Fraction:
        return self.start + self.bars * self.metre.bar

    @property
    def last_chord(self) -> Fraction:
        return self.end - self.metre.bar

    @property
    def finale(self) -> Fraction | None:
        """The start of the last of several sections, but for a coda."""
        return max((each.start for each in self.sections[1:] if each.name != CODA), default=None)

    @property
    def pedal_note(self) -> PedalNote:
        wish = self.ending.pedal_point
        return "" if self.voices < 3 or wish is False else "dominant" if wish else self.own_pedal

    @cached_property
    def pedal(self) -> Span | None:
        """The dominant for two bars before the last chord, or the tonic from the last cadence on, if there is room."""
        bar, over = self.metre.bar, max((self.span(entry).end for entry in self.entries), default=self.start)
        last = max(self.cadences, default=Cadence(self.start, self.key, "imperfect"))
        if self.pedal_note == "tonic" and last[1:] == (self.key, "perfect"):
            is_clear = all(self.notes(e)[-1].end <= last.arrival for e in self.entries if e.voice == self.voices - 1)
            return Span(last.arrival, self.end) if is_clear and self.end - last.arrival <= LONGEST_PEDAL * bar else None
        free = (self.last_chord - max(over, last.arrival) - self.metre.beat) // self.stride * self.stride
        length = min(free, max(2 * bar, 8 * self.pulse // bar * bar))
        is_held = self.pedal_note == "dominant" and length > bar
        return Span(self.last_chord - length, self.last_chord) if is_held else None

    @cached_property
    def episodes(self) -> tuple[Span, ...]:
        """The stretches of a bar or more in which no subject is heard."""
        gaps, heard = [], self.start
        for entry in sorted(self.entries, key=lambda entry: entry.onset):
            gaps.append(Span(heard, entry.onset))
            heard = max(heard, self.span(entry).end)
        return tuple(gap for gap in [*gaps, Span(heard, self.last_chord)] if gap.end - gap.start >= self.metre.bar)

    @cached_property
    def keys(self) -> tuple[tuple[Fraction, Key], ...]:
        """Each change of key. The music turns towards an entry or a cadence on the way from the one before."""
        goals = [goal for entry in self.entries if entry.subject != COUNTERSUBJECT for goal in self._keys_of(entry)]
        goals += [(each.arrival - self.stride, each.arrival, each.key) for each in self.cadences]
        goals.append((self.last_chord - self.metre.bar, self.last_chord, self.key))
        if self.pedal and self.pedal_note == "tonic":
            start = max(self.pedal.start + self.pulse, *(end for _, end, _ in goals[:-1]))
            goals += [(start, self.last_chord - self.metre.bar, subdominant_of(self.key))] * (start < goals[-1][0])
        changes: list[tuple[Fraction, Key]] = [(self.start, self.key)]
        settled = self.start
        for start, end, key in sorted(goals):
            if key != changes[-1][1] and 2 * settled < start + end:  # The first of a stretto keeps its key.
                far = abs(key.sharps - changes[-1][1].sharps) > 1  # Then the way leads through the home key.
                halfway = settled + max((start - settled) / 2 // self.pulse, 0) * self.pulse
                changes += [(settled, self.key)] * far + [(halfway, key)]
            settled = max(settled, end)
        return tuple(dict(changes).items())

    def _keys_of(self, entry: PlannedEntry) -> list[tuple[Fraction, Fraction, Key]]:
        """An answer begins over the old harmony. It comes home again if its subject ends in the dominant."""
        start, end = self.span(entry)
        start = min(start + 2 * self.pulse * (entry.form == "answer"), end)
        turn = modulation(self.theme(entry.subject), self.key)
        if not turn or entry.form not in ("upright", "answer"):
            return [(start, end, entry.key)]
        time = entry.onset + self.shape(entry)[turn].start
        tail = subdominant_of(entry.key) if entry.form == "answer" else dominant_of(entry.key)
        return [(min(start, time), time, entry.key), (time, end, tail)]

    def is_for_feet(self, voice: int) -> bool:
        return self.ending.organ_pedals and voice == self.voices - 1

    def steps(self, length: Fraction) -> int:
        return steps_until(length, self.step)

    def key_at(self, time: Fraction) -> Key:
        return next((key for start, key in reversed(self.keys) if start <= time), self.key)

    def theme(self, name: str) -> Subject:
        return next(theme for theme in self.themes if theme.name == name)

    def shape(self, entry: PlannedEntry) -> tuple[Note, ...]:
        return self._shape(entry.subject, entry.key, entry.form)

    @cached_property
    def _shape(self) -> Callable[[str, Key, Form], tuple[Note, ...]]:
        return cache(lambda subject, key, form: shaped(self.theme(subject), self.key, key, form))

    def span(self, entry: PlannedEntry) -> Span:
        """From its first note to the start of its last."""
        return Span(entry.onset, entry.onset + self.shape(entry)[-1].start)

    def octaves(self, pitches: Iterable[int], voice: int) -> int:
        """By how many octaves to move these pitches to the middle of a voice's range."""
        return round((sum(self.compass[voice]) / 2 - fmean(pitches)) / 12)

    def notes(self, entry: PlannedEntry) -> list[Note]:
        """The opening of a new fugue is the user's own. Any other entry soon lets go of its last note, unless that is
        in the last chord."""
        shape = self.shape(entry)
        shift = 12 * (self.octaves([note.pitch for note in shape], entry.voice) + entry.octave)
        notes = [Note(entry.onset + n.start, n.length, n.pitch + shift, n.alter) for n in shape]
        if not self.start and tuple(notes) == self.theme(entry.subject).notes and entry.subject == self.themes[0].name:
            return notes
        closes = notes[-1].start == self.last_chord
        notes[-1] = notes[-1]._replace(length=self.metre.bar if closes else min(notes[-1].length, self.metre.beat))
        return [note._replace(new=True) for note in (for_feet(notes, self.footstep) if entry.simplified else notes)]

    @cached_property
    def footstep(self) -> Fraction:
        """The quickest note for an organist's feet: a quaver, or alla breve a crotchet."""
        part = self.metre.beat / (3 if self.metre.beat.numerator % 3 == 0 else 2)
        return part if part >= Fraction(1, 2) else self.metre.beat

    def to_json(self) -> str:
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__ if name != "rivals"}
        fields["themes"] = [{"name": name, "notes": [note[:4] for note in notes]} for name, notes in self.themes]
        for name in ("entries", "sections", "cadences"):
            fields[name] = [item._asdict() for item in fields[name]]
        return json.dumps({"version": VERSION, **fields, "ending": self.ending._asdict()}, default=str)

    @classmethod
    def from_json(cls, text: str | bytes) -> Plan:
        try:
            data = json.loads(text)
            if data["version"] > VERSION:
                raise FugueError("this plan was saved by a later release of Fugue Studio")
            plan = _plan(data)
        except FugueError:
            raise
        except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
            raise FugueError(f"this is not a fugue plan, or it is damaged ({error!r})") from error
        if not _is_sound(plan):
            raise FugueError(
                "this plan is damaged: it names a subject, a form, a voice, a key or a time that cannot be"
            )
        return plan

    def with_entries(self, entries: Iterable[PlannedEntry]) -> Plan:
        return replace(self, entries=tuple(sorted(entries, key=lambda entry: (entry.onset, entry.voice))), rivals=())


def _plan(data: dict) -> Plan:
    """Format 1 has no spelling, no simplified entries, only perfect cadences, and only a dominant pedal."""

    def time(text: str) -> Fraction:
        return Fraction(*map(int, str(text).split("/")))

    def key(pair: list) -> Key:
        return Key(int(pair[0]), bool(pair[1]))

    def theme(each: dict) -> Subject:
        return Subject(str(each["name"]), tuple(note(*fields) for fields in each["notes"]))

    def note(start: str, length: str, pitch: int, alter: int | None = None) -> Note:
        return Note(time(start), time(length), int(pitch), alter)

    def entry(e: dict) -> PlannedEntry:
        where = int(e["voice"]), time(e["onset"]), key(e["key"])
        return PlannedEntry(e["subject"], *where, e["form"], int(e["octave"]), bool(e.get("simplified")))

    return Plan(
        key(data["key"]),
        Metre(int(data["metre"][0]), int(data["metre"][1])),
        time(data["step"]),
        tuple((int(low), int(high)) for low, high in data["ranges"]),
        tuple(map(theme, data["themes"])),
        time(data["start"]),
        int(data["bars"]),
        tuple(map(entry, data["entries"])),
        tuple(Section(str(s["name"]), time(s["start"]), bool(s["exposition"])) for s in data["sections"]),
        tuple(Cadence(time(c["arrival"]), key(c["key"]), c.get("kind", "perfect")) for c in data["cadences"]),
        Ending(**data["ending"]),
        data.get("own_pedal", "dominant"),
    )


def _is_sound(plan: Plan) -> bool:
    names, notes = [theme.name for theme in plan.themes], [note for theme in plan.themes for note in theme.notes]
    times = [*(e.onset for e in plan.entries), *(s.start for s in plan.sections), *(c.arrival for c in plan.cadences)]
    keys = [plan.key, *(entry.key for entry in plan.entries), *(cadence.key for cadence in plan.cadences)]
    return (
        plan.metre.is_usable
        and all(abs(key.sharps) <= 14 for key in keys)
        and Fraction(1, 12) <= plan.step <= 1
        and 0 <= plan.start <= 16 * MAX_BARS
        and all(0 <= time <= plan.start + 2 * MOST_BARS * plan.metre.bar for time in times)
        and 1 <= plan.bars <= MOST_BARS
        and len(plan.entries) <= 10 * MOST_BARS
        and all(0 < low < high < 128 for low, high in plan.ranges)
        and 2 <= plan.voices <= 5
        and min((len(theme.notes) for theme in plan.themes), default=0) > 1
        and all(a.end <= b.start for theme in plan.themes for a, b in pairwise(theme.notes))
        and all(0 <= n.start < n.end <= MOST_BARS * plan.metre.bar and 0 < n.pitch < 128 for n in notes)
        and all(e.subject in names and 0 <= e.voice < plan.voices and e.form in get_args(Form) for e in plan.entries)
        and all(abs(entry.octave) <= 5 for entry in plan.entries)
        and all(note.alter is None or is_spelled(note) for note in notes)
        and all(cadence.kind in get_args(Kind) for cadence in plan.cadences)
        and plan.own_pedal in get_args(PedalNote)
    )
