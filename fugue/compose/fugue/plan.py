"""What happens when in the new music: plain data that the user can edit and save.

Times count from the start of the piece. Episodes and keys follow from the rest, so an edit never leaves them behind.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple, get_args

from fugue.analysis.subjects import Subject
from fugue.compose.fugue.themes import Form, shaped
from fugue.errors import FugueError
from fugue.grid import steps_until
from fugue.score import MAX_BARS, Key, Metre, Note

VERSION = 1
MOST_BARS = 200
COUNTERSUBJECT, THEME = "CS", "Theme"
PEDALBOARD = (36, 62)


class PlannedEntry(NamedTuple):
    subject: str
    voice: int
    onset: Fraction
    key: Key
    form: Form = "upright"
    octave: int = 0  # Up or down from the one that best suits the voice.


class Section(NamedTuple):
    name: str
    start: Fraction
    exposition: bool = False  # Whether each voice waits in silence for its entry.


class Cadence(NamedTuple):
    arrival: Fraction
    key: Key


class Span(NamedTuple):
    start: Fraction
    end: Fraction


class Ending(NamedTuple):
    major_third: bool = True  # In a minor key.
    ritardando: bool = True
    pedal_point: bool = True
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

    @property
    def voices(self) -> int:
        return len(self.ranges)

    @cached_property
    def compass(self) -> tuple[tuple[int, int], ...]:
        """The ranges, with a bass that fits the organ's pedals if that is wanted."""
        if not self.ending.organ_pedals:
            return self.ranges
        high = min(max(self.ranges[-1][1], PEDALBOARD[0] + 24), PEDALBOARD[1])
        return (*self.ranges[:-1], (min(max(self.ranges[-1][0], PEDALBOARD[0]), high - 19), high))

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

    @cached_property
    def pedal(self) -> Span | None:
        """The dominant in the bass, for two or three bars before the last chord, where the entries leave room."""
        over = [self.span(entry).end + self.pulse for entry in self.entries]
        over += [cadence.arrival + self.pulse for cadence in self.cadences]
        free = (self.last_chord - max(over, default=self.start + self.metre.bar)) // self.stride * self.stride
        length = min(free, (2 if self.bars * self.metre.bar < 160 and self.metre.bar > 3 else 3) * self.metre.bar)
        if not self.ending.pedal_point or self.voices < 3 or length < 3 * self.metre.bar / 2:
            return None
        return Span(self.last_chord - length, self.last_chord)

    @cached_property
    def episodes(self) -> tuple[Span, ...]:
        """The stretches of a bar or more in which no subject is heard."""
        gaps, heard = [], self.start
        for entry in sorted(self.entries, key=lambda entry: entry.onset):
            gaps.append(Span(heard, entry.onset))
            heard = max(heard, self.span(entry).end)
        return tuple(gap for gap in [*gaps, Span(heard, self.last_chord)] if gap.end - gap.start >= self.metre.bar)

    @cached_property
    def returns(self) -> tuple[Cadence, ...]:
        """Where a long episode gives way, with no cadence, to an entry that starts on a note of its tonic chord."""
        found = []
        for start, end in (episode for episode in self.episodes if episode.end < self.last_chord):
            entry = next(entry for entry in self.entries if entry.onset == end)
            in_chord = (self.shape(entry)[0].pitch - entry.key.tonic) % 12 in (0, 4 - entry.key.minor, 7)
            has_cadence = any(start < cadence.arrival <= end for cadence in self.cadences)
            if in_chord and not has_cadence and end - start >= 2 * self.metre.bar:
                found.append(Cadence(end - (end - self.start) % self.stride, entry.key))
        return tuple(found)

    @cached_property
    def keys(self) -> tuple[tuple[Fraction, Key], ...]:
        """Each change of key. The music turns towards an entry or a cadence as soon as the one before is over."""
        goals = [(*self.span(entry), entry.key) for entry in self.entries]
        goals += [(arrival - self.step, arrival, key) for arrival, key in (*self.cadences, (self.last_chord, self.key))]
        changes: list[tuple[Fraction, Key]] = [(self.start, self.key)]
        settled = self.start
        for start, end, key in sorted(goals):
            if key != changes[-1][1] and 2 * settled < start + end:  # The first of a stretto keeps its key.
                far = abs(key.sharps - changes[-1][1].sharps) > 1  # Then the way leads through the home key.
                halfway = settled + max((start - settled) / 2 // self.stride, 0) * self.stride
                changes += [(settled, self.key), (halfway, key)] if far else [(settled, key)]
            settled = max(settled, end)
        return tuple(dict(changes).items())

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
        shape = self.shape(entry)
        shift = 12 * (self.octaves([note.pitch for note in shape], entry.voice) + entry.octave)
        return [Note(entry.onset + note.start, note.length, note.pitch + shift, new=True) for note in shape]

    def to_json(self) -> str:
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__}
        fields["themes"] = [{"name": name, "notes": [note[:3] for note in notes]} for name, notes in self.themes]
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
        return replace(self, entries=tuple(sorted(entries, key=lambda entry: (entry.onset, entry.voice))))


def _plan(data: dict) -> Plan:
    def time(text: str) -> Fraction:
        return Fraction(*map(int, str(text).split("/")))

    def key(pair: list) -> Key:
        return Key(int(pair[0]), bool(pair[1]))

    def theme(each: dict) -> Subject:
        return Subject(str(each["name"]), tuple(Note(time(a), time(b), int(pitch)) for a, b, pitch in each["notes"]))

    def entry(e: dict) -> PlannedEntry:
        return PlannedEntry(e["subject"], int(e["voice"]), time(e["onset"]), key(e["key"]), e["form"], int(e["octave"]))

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
        tuple(Cadence(time(c["arrival"]), key(c["key"])) for c in data["cadences"]),
        Ending(**data["ending"]),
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
        and all(abs(entry.octave) <= 3 for entry in plan.entries)
    )
