"""What Bach does with such a subject: the pace of his fugues, their links between entries, and their keys."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import lru_cache
from statistics import median

import numpy as np

from fugue.analysis.cadences import Kind
from fugue.analysis.restatements import LETTERS
from fugue.compose.continuation import continuation_canvas
from fugue.compose.fugue.plan import Plan
from fugue.compose.fugue.themes import span
from fugue.compose.fugue.tuning import BROAD, LONGEST_FUGUE
from fugue.compose.phrasing.fugal import LONGEST_NEW_LINK
from fugue.compose.phrasing.joining import join
from fugue.compose.phrasing.material import Material, Statement
from fugue.compose.phrasing.odds import SHORT_LINK, draw, key_question, odds, pick, proportions_for
from fugue.score import Key, Score
from fugue.theory.keys import key_number, relative_to

LONGEST_SUBJECT = 12  # Bars.


def material_of(piece: Score) -> Material | None:
    """None for the empty page of a new fugue."""
    return Material.before(continuation_canvas(piece, bars=1)) if piece.bars else None


@lru_cache(maxsize=4)
def begun_entries(piece: Material) -> list[Statement]:
    """Those that the piece breaks off in. A mere likeness on other steps of the scale is no entry."""
    canvas = continuation_canvas(piece.score, bars=LONGEST_SUBJECT + 1)
    known = {np.diff(each.pitches).tobytes() for each in piece.variants}
    return [each for each in join(piece, canvas, len(canvas.grid)).entries if np.diff(each.pitches).tobytes() in known]


class Customs:
    """Counted in Bach's fugues, and in the piece if there is one."""

    def __init__(self, plan: Plan, piece: Material | None, rng: np.random.Generator) -> None:
        self.plan, self.piece, self.rng = plan, piece, rng
        subject = plan.themes[0]
        pulses = max(float(span(subject) / plan.pulse), 1)
        own_pace = (len(subject.notes) - 1) / pulses
        self.fugues = proportions_for(pulses, own_pace)
        self.pace = median(each.pace for each in self.fugues)  # Notes to a pulse, in a voice that sounds.
        self.motion = median(each.motion for each in self.fugues)  # Strikes to a pulse.
        if piece and len(piece.grid):
            self.motion = piece.motion * plan.steps(plan.pulse)

    @property
    def is_broad(self) -> bool:
        return self.motion < BROAD

    def strides(self, strikes: float) -> int:
        return round(strikes / self.motion * self.plan.pulse / self.plan.stride)

    def length(self, strikes: float) -> Fraction:
        return max(self.strides(strikes), 1) * self.plan.stride

    def bars(self) -> int:
        """Of a whole fugue: the middle one of a draw from such, in time as the music moves."""
        lengths = [each.pulses * each.motion for each in self.fugues]
        strikes = min(median(self.rng.choice(lengths, len(lengths)).tolist()), LONGEST_FUGUE * self.motion)
        return round(self.length(strikes) / self.plan.metre.bar)

    def episode(self) -> int:
        """In strides."""
        links = {n: odds for n, odds in odds("link", self.piece).items() if SHORT_LINK < n <= LONGEST_NEW_LINK}
        return self.strides(pick(list(links), list(links.values()), self.rng))

    def has_episode(self, question: str = "link") -> bool:
        """Whether one entry is parted from the next."""
        return bool(draw(question, self.piece, self.rng) >= SHORT_LINK)

    def restates(self) -> bool:
        """Whether an episode is an earlier one again."""
        return bool(draw("fidelity of episode", self.piece, self.rng))

    def fidelity(self) -> float:
        """With which one is."""
        counts = {share: n for share, n in odds("fidelity of episode", self.piece).items() if share}
        return pick(list(counts), list(counts.values()), self.rng)

    def shift(self, among: Sequence[int]) -> int:
        """One of these steps of the scale, from one statement of a sequence to the next."""
        counts = odds("sequence", self.piece).items()
        return pick(among, [sum(n for (_, own, _), n in counts if own == each % LETTERS) for each in among], self.rng)

    def cadence(self) -> Kind | None:
        """At the end of an episode."""
        return draw("cadence of episode", self.piece, self.rng) or None

    def next_key(self, last: Key, keys: Sequence[Key], visited: Collection[Key]) -> Key:
        """One of these, after an episode; a fresh one while there is any."""
        home = key_number(self.plan.key)
        counts = odds(key_question(home, key_number(last), SHORT_LINK, False), None)
        fresh = [key for key in keys if key not in visited] or [key for key in keys if key != last] or keys
        return pick(fresh, [counts[relative_to(key_number(key), home)] + 1 / len(keys) for key in fresh], self.rng)

    def absent(self, part: str) -> int:
        """How many voices rest in an "entry" or an "episode"."""
        return int(draw(f"absent of {self.plan.voices} in {part}", self.piece, self.rng))
