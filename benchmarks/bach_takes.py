"""The Bach model's continuations beside Bach's own bars, and their cost: `python benchmarks/bach_takes.py`.

`../shared/tools/style.py` and `blind.py` measure the rest of what docs/bach-model.md reports.
"""

import argparse

import numpy as np
from common import CORPUS, judge, judged, yardsticks

from fugue import formats
from fugue.analysis.restatements import find_restatements
from fugue.compose.continuation import continue_piece
from fugue.compose.settings import Settings
from fugue.grid import Grid
from fugue.lab.corpus import HELD_OUT_FUGUES

FIGURES = (
    "parallels_per_100_bars",
    "rough_dissonances_per_100_bars",
    "notes_per_bar",
    "rest_share",
    "copied_bar_share",
    "longest_copy_bars",
    "beyond_two_hands",
)


def restated(score, first: int) -> float:
    """The share of the bars from `first` on that closely restate a distant passage."""
    grid = Grid.of(score)
    start = score.bar(first).start // grid.step
    close = (each for each in find_restatements(grid) if each.lag > 2 * grid.bar[0] and each.fidelity > 0.9)
    return sum(max(each.stop - max(each.start, start), 0) for each in close) / (len(grid) - start)


def second_halves(polish: float) -> None:
    rows = []
    for name in HELD_OUT_FUGUES:
        piece = formats.load(CORPUS / "well-tempered-clavier" / f"{name}.krn")
        real, half = judged(piece), len(piece.bars) // 2
        first, start = piece.bars[half].number, half * real.bar
        take = continue_piece(piece, Settings(polish=polish), bars=len(piece.bars) - half, from_bar=first)
        reports = (judge.report([grid], real.cut(0, start), start) for grid in (judged(take), real))
        rows.append(
            [
                [*map(report.get, FIGURES), restated(score, first)]
                for report, score in zip(reports, (take, piece), strict=True)
            ]
        )
    print(f"{'second halves of the held-out fugues':36}{'ours':>8}{'Bach':>8}")
    for name, (ours, his) in zip((*FIGURES, "closely_restated"), np.mean(rows, axis=0).T, strict=True):
        print(f"{name:36}{ours:8.3f}{his:8.3f}")


def costs() -> None:
    piece, seeds = formats.load("contrapunctus-14"), iter(range(100))
    for polish, repeats, target in ((0, 9, "at most 3, aim 2"), (1, 3, "at most 120")):
        cost = yardsticks(
            lambda polish=polish: continue_piece(piece, Settings(seed=next(seeds), polish=polish)), repeats
        )
        print(f"30 bars at polish {polish}: {cost:.1f} yardsticks, {target}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--polish", type=float, default=1)
    costs()
    second_halves(parser.parse_args().polish)
