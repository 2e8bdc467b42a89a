"""A blind test: excerpts by Bach and by the models, alike in everything but their notes."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from fugue import formats
from fugue.compose.continuation import continue_piece
from fugue.compose.settings import Settings
from fugue.grid import REST, Grid, choose_step, steps_until
from fugue.score import Note, Score

# The built-in pieces that the Bach model was not trained on.
HELD_OUT = ("contrapunctus-14", "fugue-b-flat-minor", "fugue-f-minor", "fugue-c-minor", "fugue-b-major")
SECONDS = 16


class Excerpt(NamedTuple):
    score: Score
    model: str | None  # None is Bach himself.
    bar: int  # Where in the piece it starts.


class Round(NamedTuple):
    title: str
    excerpts: tuple[Excerpt, ...]


def deal(models: Sequence[Settings], seed: int, report: Callable[[float], None] = lambda share: None) -> Round:
    """One excerpt by each model and two to four by Bach, shuffled. A model knows the piece up to its excerpt."""
    luck = random.Random(seed)
    piece = formats.load(luck.choice(HELD_OUT))
    bars = max(2, round(SECONDS * piece.tempos[0].quarters_per_minute / 60 / piece.metres[0].bar))
    starts = range(len(piece.bars) // 3, len(piece.bars) - bars - 1, bars)
    his = luck.sample(starts, min(len(starts) - 1, luck.randint(2, 4)))
    others = [start for start in range(starts.start, starts.stop) if start not in his]
    luck.shuffle(others)  # Each starts in a bar of its own, or shared first notes would give them away.
    excerpts = [Excerpt(_excerpt(piece, start, bars, piece), None, start) for start in his]
    for done, settings in enumerate(models):
        start = others[done % len(others)]
        take = continue_piece(
            piece,
            replace(settings, seed=luck.randrange(10**6)),
            bars=bars + 1,  # One more, so that the excerpt breaks off as Bach's do.
            from_bar=start,
            progress=lambda share, _, done=done: report((done + share) / len(models)),  # type: ignore[misc]
        )
        excerpts.append(Excerpt(_excerpt(take, start, bars, piece), settings.model, start))
    luck.shuffle(excerpts)
    return Round(piece.title, tuple(excerpts))


def _excerpt(score: Score, first: int, bars: int, piece: Score) -> Score:
    """These bars, from bar 1, on the piece's grid: no ornament, spelling or flag tells who wrote them."""
    step, start, stop = choose_step(piece), score.bar(first).start, score.bar(first + bars).start
    grid = Grid.of(score.before(stop), step, max(stop, score.end))[steps_until(start, step) : steps_until(stop, step)]
    grid.onset[0] = grid.pitch[0] != REST
    voices = (zip(*(column.tolist() for column in grid.notes(voice)), strict=True) for voice in range(grid.voices))
    bare = replace(piece, title="", pickup=Fraction(0))
    return bare.with_voices([Note(at * step, length * step, pitch) for at, length, pitch in notes] for notes in voices)
