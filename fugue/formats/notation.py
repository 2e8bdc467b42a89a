"""Written measures, as ABC, **kern and MusicXML hold them, and how they become a score."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

from fugue.analysis.key import estimate_key
from fugue.errors import FugueError
from fugue.formats import limits, voices
from fugue.formats.measures import Line, Measure, perform
from fugue.formats.repeats import playing_order
from fugue.formats.text import left_out, tidy_credits
from fugue.score import MAX_VOICES, MODES, Key, Metre, Note, Score, Tempo

CREDITS = ("title", "composer", "lyricist", "rights")
PLAYED_OUT = "Repeats are played out, and bars are numbered as played."
ONE_KEY = "The key signature changes; the first holds throughout, and the rest is written with accidentals."
NO_METRE = "The file has no time signature."
KEY_GUESSED = "The key is a guess from the notes."


@dataclass
class Notation:
    measures: list[Measure] = field(default_factory=list)
    credits: dict[str, str] = field(default_factory=dict)  # The title, composer, lyricist and rights.
    stanzas: list[str] = field(default_factory=list)
    names: dict[int, str] = field(default_factory=dict)  # Of parts.
    silent: list[Line] = field(default_factory=list)  # Staves that count as voices even if they have no notes.
    signatures: list[int] = field(default_factory=list)  # Of the key, in their order.
    key: Key | None = None  # Only where the file leaves no doubt.
    form: list[str] = field(default_factory=list)  # The sections as played, where the file spells them out.
    is_placed: bool = False  # The file says in which order its parts stand.
    is_ours: bool = False  # Its parts are finished voices.
    left_out: Counter[str] = field(default_factory=Counter)
    remarks: list[str] = field(default_factory=list)

    def credit(self, role: str, text: str) -> None:
        """Add a line to the composer, the lyricist or the rights."""
        self.credits[role] = f"{self.credits.get(role, '')[: limits.MAX_CREDIT]}\n{text}"

    def score(self, repeats: bool = True) -> Score:
        if not any(measure.heads for measure in self.measures):
            raise FugueError("the file has no pitched notes" + ", only drums" * ("drum note" in self.left_out))
        room, written = limits.room(self.is_ours), list(self._settled())
        order, unfolded = playing_order([measure.signs for measure in written], self.form)
        order = order if repeats else list(range(len(written)))
        played = [written[index] for index in order if written[index].length]
        limits.check_notes(sum(not head.ends_tie for measure in played for head in measure.heads) / room)
        limits.check_bars(
            (sum(float(m.length) * m.metre.denominator / m.metre.numerator for m in played if m.metre) / 4 - 1) / room
        )
        score, lines, odd_bars = perform(played)
        limits.check_length(score.metres, max(line[-1].end for line in lines.values()), room)
        remarks = [left_out(count, thing) for thing, count in self.left_out.items() if count] + self.remarks
        remarks += odd_bars if any(measure.metre for measure in self.measures) else [NO_METRE]
        remarks += [ONE_KEY] * (len(set(self.signatures)) > 1)
        remarks += unfolded * repeats + [PLAYED_OUT] * (len(order) > len(set(order)))
        score = replace(score, remarks=tuple(remarks), **tidy_credits(**self.credits, stanzas=self.stanzas))
        return self._with_key(self._with_voices(score, lines))

    def _settled(self) -> Iterator[Measure]:
        """Each measure with the metre and tempo that hold in it, so that a repeat can jump to it."""
        metre = next((measure.metre for measure in self.measures if measure.metre), None) or self._usual_metre()
        tempo = next((measure.tempos[0] for measure in self.measures if measure.tempos), Tempo())
        tempo = Tempo(tempo.quarters_per_minute)
        for measure in self.measures:
            metre, tempos = measure.metre or metre, sorted(measure.tempos, key=lambda tempo: tempo.start)
            yield Measure(measure.length, measure.heads, metre, [tempo, *tempos], measure.signs, measure.marks)
            tempo = Tempo(tempos[-1].quarters_per_minute) if tempos else tempo

    def _usual_metre(self) -> Metre:
        lengths = [measure.length for measure in self.measures if measure.length]
        bar = max(Counter(lengths).items(), key=lambda item: (item[1], item[0]))[0]
        is_plausible = len(lengths) > 2 and 1 < bar <= 8 and bar.denominator <= 2
        return Metre(bar.numerator, 4 * bar.denominator) if is_plausible else Metre()

    def _with_voices(self, score: Score, lines: dict[Line, list[Note]]) -> Score:
        parts: dict[int, list[list[Note]]] = {}
        for line in sorted({*lines, *self.silent}):
            parts.setdefault(line[0], []).append(lines.get(line, []))
        if self.is_ours and len(parts) <= MAX_VOICES:
            names = tuple(self.names.get(part, "") for part in parts)
            return replace(score, names=names if any(names) else ()).with_voices(chain(*own) for own in parts.values())
        named = [voices.Part(own, self.names.get(part, ""), is_placed=self.is_placed) for part, own in parts.items()]
        return voices.arrange(score, named)

    def _with_key(self, score: Score) -> Score:
        if self.key:
            return replace(score, key=self.key)
        signature = next(iter(self.signatures), None)
        key = estimate_key(score, signature)
        if score.figures and signature is not None and key.sharps != signature:  # Figures count from the signature.
            keys = (Key.with_signature(signature, mode) for mode in MODES)
            key = max(keys, key=lambda other: (other.minor == key.minor, other.tonic == key.tonic, not other.mode))
        return replace(score, key=key, remarks=score.remarks + (KEY_GUESSED,) * (key.sharps != signature))
