"""Hold the analysis to people's: chords of the held-out chorales, and perfect cadences of the fugues of book I.

The analysis is read as `fugue analyse --json` prints it, and its numerals by music21.
"""

import csv
import time
from bisect import bisect_right
from collections import defaultdict
from fractions import Fraction
from functools import cache

import music21
import numpy as np
from common import CORPUS, SHARED

from fugue import formats
from fugue.analysis.annotations import annotate
from fugue.lab.analyses import read_analyses
from fugue.lab.corpus import HELD_OUT

FOLDER, QUAVER = SHARED / "labels" / "harmony", Fraction(1, 2)


@cache
def sounded(key, numeral):
    """The pitch classes and the bass of a numeral in RomanText."""
    tonic, mode = key.split()
    chord = music21.roman.RomanNumeral(
        numeral,
        music21.key.Key(tonic[0] + tonic[1:].replace("b", "-"), mode),
        sixthMinor=music21.roman.Minor67Default.CAUTIONARY,
        seventhMinor=music21.roman.Minor67Default.CAUTIONARY,
    )
    return set(chord.pitchClasses), chord.bass().pitchClass


def in_force(labels, time):
    return labels[max(bisect_right(labels, time, key=lambda label: label.onset) - 1, 0)]


def agreement(pieces):
    """By the quaver: of keys, of chords, and of key, chord and inversion together."""
    rows = []
    for score, labels in pieces:
        chords = annotate(score).chords
        for quaver in range(int((score.end - labels[0].onset) / QUAVER)):
            theirs, ours = (in_force(each, labels[0].onset + quaver * QUAVER) for each in (labels, chords))
            classes, bass = sounded(str(ours.key), ours.numeral)
            key, chord = ours.key == theirs.key, classes == theirs.classes
            rows.append((key, chord, key and chord and bass == theirs.bass))
    return np.mean(rows, axis=0)


def by_music21(score):
    key = score.analyze("key")
    return [music21.roman.romanNumeralFromChord(each, key).figure for each in score.chordify()[music21.chord.Chord]]


def processor_seconds(job, pieces):
    job(pieces[0])
    start = time.process_time()
    for piece in pieces:
        job(piece)
    return (time.process_time() - start) / len(pieces)


def perfect_cadences():
    """For each labelled fugue that the corpus has: how many were found rightly, found, and labelled."""
    labelled = defaultdict(set)
    with (SHARED / "labels" / "cadences.csv").open() as file:
        for row in csv.DictReader(file):
            labelled[row["piece"]] |= {Fraction(row["start"])} if row["kind"] == "PAC" else set()
    for name, theirs in labelled.items():
        if (path := CORPUS / "well-tempered-clavier" / f"{name}.krn").exists():
            score = formats.load(path)
            padding = score.bars[0].end - score.pickup if score.pickup else 0
            ours = {each.onset - padding for each in annotate(score).cadences if each.kind == "perfect"}
            yield name, (len(ours & theirs), len(ours), len(theirs))


def main():
    analyses = read_analyses(FOLDER, CORPUS / "Jsb16thSeparated.json")
    print("Agreement by the quaver. Must: chord 88%, all three 75%; aim: 93% and 85%")
    for subset in ("valid", "test"):
        key, chord, whole = agreement(analyses[subset])
        print(
            f"  {len(analyses[subset])} chorales of {subset}: key {key:.1%}, chord {chord:.1%}, all three {whole:.1%}"
        )
    paths = sorted(FOLDER.glob("*.krn"))[:12]
    ours = processor_seconds(annotate, [formats.load(path, repeats=False) for path in paths])
    theirs = processor_seconds(by_music21, [music21.converter.parse(path) for path in paths])
    print(f"A chorale takes {ours * 1000:.0f} ms, and music21 {theirs / ours:.0f} times as long. Must: 10")
    counts = dict(perfect_cadences())
    print("Perfect cadences. Must, where not tuned on: F1 0.8")
    for title, is_held_out in ("tuned on", False), ("held out", True):
        chosen = [each for name, each in counts.items() if (name in HELD_OUT) == is_held_out]
        right, found, labelled = np.sum(chosen, axis=0)
        print(f"  {len(chosen)} fugues {title}: F1 {2 * right / (found + labelled):.2f}", end="")
        print(f" ({right} of {labelled} found, and {found - right} others)")


if __name__ == "__main__":
    main()
