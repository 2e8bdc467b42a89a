"""The Bach model's continuations, by the outside judge: `python benchmarks/bach_takes.py [--first-seed N]`."""

import argparse

import numpy as np
from common import CORPUS, judge, judged, yardsticks

from fugue import formats
from fugue.compose.continuation import continue_piece
from fugue.compose.settings import Settings
from fugue.lab.corpus import HELD_OUT_FUGUES

TARGETS = {
    "parallels_per_100_bars": "0",
    "rough_dissonances_per_100_bars": "at most 15, aim 5; quick 30",
    "non_chord_beats": "at most 0.28",
    "rest_share": "0.05 to 0.25",
    "notes_per_bar": "9 to 16",
    "imitation": "at least 0.35, aim 0.5",
    "longest_note_bars": "at most 3",
    "longest_copy_bars": "at most 2",
    "copied_bar_share": "at most 0.1",
    "repeated_bar_share": "at most 0.1",
}


def contrapunctus(polish: float, seeds: range) -> None:
    piece, start = formats.load("contrapunctus-14"), 238 * 16
    takes = [judged(continue_piece(piece, Settings(seed=s, polish=polish))).fit(start + 30 * 16) for s in seeds]
    reference = takes[0].cut(0, start)
    pooled, each = judge.report(takes, reference, start), [judge.report([take], reference, start) for take in takes]
    print(f"\nContrapunctus XIV, polish {polish}")
    for name, target in TARGETS.items():
        print(f"  {name:32}{pooled[name]:7.3f}   {target}")
    for name, target in (("leaves_d_minor", 0.25), ("beyond_two_hands", 0.005)):
        print(f"  {name + ', worst take':32}{max(take[name] for take in each):7.3f}   at most {target}")
    print(f"  {'median divergence':32}{np.median([take['divergence']['mean'] for take in each]):7.3f}   at most 0.03")
    cost = yardsticks(lambda: continue_piece(piece, Settings(polish=polish)), repeats=3)
    print(f"  {'yardsticks':32}{cost:7.1f}   at most {'40' if polish else '5, aim 2'}")


def second_halves(names: list[str], seeds: range) -> None:
    print("\nFrom the middle, ours/Bach's: parallels, rough dissonances, notes a bar, rests")
    for name in names:
        piece = formats.load(CORPUS / "well-tempered-clavier" / f"{name}.krn")
        real, half = judged(piece), len(piece.bars) // 2
        options = {"bars": len(piece.bars) - half, "from_bar": piece.bars[half].number}
        takes = [judged(continue_piece(piece, Settings(seed=s), **options)).fit(len(real.pitch)) for s in seeds]
        ours, his = (judge.report(grids, None, half * real.bar) for grids in (takes, [real]))
        parallels, rough, notes, rests = (
            (ours[figure], his[figure])
            for figure in ("parallels_per_100_bars", "rough_dissonances_per_100_bars", "notes_per_bar", "rest_share")
        )
        met = parallels[0] == 0 and rough[0] <= 1.5 * rough[1] + 10
        met = met and abs(notes[0] / notes[1] - 1) <= 0.25 and abs(rests[0] - rests[1]) <= 0.1
        figures = "   ".join(f"{a:6.2f}/{b:<6.2f}" for a, b in (parallels, rough, notes, rests))
        print(f"  {name}  {figures}  {'met' if met else 'MISSED'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    first = parser.parse_args().first_seed
    contrapunctus(1, range(first, first + 8))
    contrapunctus(0, range(first, first + 8))
    second_halves(list(HELD_OUT_FUGUES), range(first, first + 4))
