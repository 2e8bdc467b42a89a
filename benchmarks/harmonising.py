"""Harmonising chorales, and rewriting held-out fugues.

python benchmarks/harmonising.py [settings] [best] [rewrites] [speed] [--subset valid]
"""

import argparse
import csv
from dataclasses import replace

import numpy as np
from common import CORPUS, judge, judged, yardsticks

from fugue import formats
from fugue.analysis.key import estimate_key
from fugue.compose.choir.options import RANGES
from fugue.compose.harmonise import harmonise
from fugue.compose.rewrite import rewrite
from fugue.compose.settings import Settings
from fugue.grid import SIXTEENTH, Grid
from fugue.lab.corpus import HELD_OUT_FUGUES, read_chorales
from fugue.score import Key, Score

TARGETS = {
    "parallels_per_100_bars": "0",
    "rough_dissonances_per_100_bars": "at most 4",
    "non_chord_beats": "at most 0.14",
    "notes_per_bar": "13 to 17",
}


def soprano(chorale: Score) -> Score:
    tune = Score(chorale.voices[:1])
    return replace(tune, key=estimate_key(tune))


def settings_of_tunes(chorales: list[Score]) -> None:
    ours = [harmonise(soprano(chorale)) for chorale in chorales]
    figures, his = (judge.report([judged(score) for score in scores]) for scores in (ours, chorales))
    print(f"{len(chorales)} chorales from their sopranos, ours/Bach's")
    for name, target in TARGETS.items():
        print(f"  {name:32}{figures[name]:7.3f}/{his[name]:<7.3f}  {target}")
    written = [(n, RANGES[voice]) for score in ours for voice in (1, 2, 3) for n in score.voices[voice]]
    print(f"  {'notes out of range':32}{sum(not low <= n.pitch <= high for n, (low, high) in written):7}   0")
    chords = ([voice[-1].pitch for voice in score.voices] for score in ours)
    shapes = [{(pitch - min(chord)) % 12 for pitch in chord} - {7} for chord in chords]
    print(f"  {'endings not in root position':32}{sum(shape not in ({0, 3}, {0, 4}) for shape in shapes):7}   0")


def best_guesses(chorales: list[Score]) -> None:
    with (CORPUS / "keys.csv").open() as file:
        keys = {row["piece"]: Key.parse(row["key"]) for row in csv.DictReader(file)}
    major, hits, quick = [chorale for chorale in chorales if chorale.title in keys], [], []
    for chorale in major:
        setting = harmonise(soprano(chorale), key=keys[chorale.title], best=True)
        ours, his = (Grid.of(each, SIXTEENTH, chorale.end) for each in (setting, chorale))
        events = his.onset[:, [0, 3]].any(axis=1) & his.pitch[:, [0, 3]].all(axis=1)
        hits += list(((ours.pitch[:, 3] - his.pitch[:, 3]) % 12 == 0)[events])
        quick += [[sum(note.length < 0.5 for line in each.voices[1:] for note in line) for each in (setting, chorale)]]
    print(f"--best on {len(major)} major chorales has Bach's bass: {np.mean(hits):.2%}   at least 50%, aim 55%")
    print("  semiquavers in the lower voices, ours/Bach's: {}/{}".format(*np.sum(quick, axis=0)))


def rewrites(_: list[Score]) -> None:
    rng, parallels, runs = np.random.default_rng(0), 0, 0
    for name in HELD_OUT_FUGUES:
        piece = formats.load(CORPUS / "well-tempered-clavier" / f"{name}.krn")
        for seed in range(5):
            first = int(rng.integers(5, len(piece.bars) - 8))
            voices = rng.permutation(len(piece.voices))[: rng.integers(1, len(piece.voices) + 1)].tolist()
            ours = judged(rewrite(piece, (first, first + 3), voices, Settings(seed=seed)))
            start, stop = (int(4 * piece.bar(number).start) for number in (first, first + 4))
            parallels, runs = parallels + judge.parallels(ours.cut(0, stop + 1), start), runs + 1
    print(f"Parallels in {runs} rewrites of four bars, joins included: {parallels}   0")


def speed(chorales: list[Score]) -> None:
    tune = soprano(next(chorale for chorale in chorales if len(chorale.bars) == 16))
    print(f"16 bars: {yardsticks(lambda: harmonise(tune), 3):.1f} yardsticks   at most 15, aim 5")
    print(f"16 bars with --best: {yardsticks(lambda: harmonise(tune, best=True), 3):.1f} yardsticks   at most 60")


if __name__ == "__main__":
    jobs = {"settings": settings_of_tunes, "best": best_guesses, "rewrites": rewrites, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=jobs)
    parser.add_argument("--subset", default="test")
    options = parser.parse_args()
    tunes = read_chorales(CORPUS / "Jsb16thSeparated.json", options.subset)
    for name in options.jobs:
        jobs[name](tunes)
