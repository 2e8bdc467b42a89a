"""Reading, writing and engraving, against their targets.

python benchmarks/formats.py [speed] [scaling] [round-trips] [voices] [keys]
"""

import csv
import sys
import tracemalloc
from collections import Counter
from dataclasses import replace
from functools import cache, partial

import numpy as np
import symusic
from common import CORPUS, yardsticks

from fugue import formats
from fugue.formats.engraving import engrave
from fugue.formats.spelling import spell
from fugue.lab.corpus import HELD_OUT
from fugue.score import Key, Score

KERN = CORPUS / "art-of-fugue" / "aof19.krn"


@cache
def corpus() -> dict[str, Score]:
    return {path.stem: formats.load(path) for path in sorted(CORPUS.glob("*/*.krn"))}


def bare(notes) -> Counter:
    return Counter(note[:3] for note in notes)


def foreign_midi(score: Score) -> bytes:
    """As another program would write it: without a key event, and without our marker."""
    file = symusic.Score.from_midi(formats.encode(score, ".mid"))
    file.key_signatures.clear()
    file.markers.clear()
    return file.dumps_midi()


def speed() -> None:
    piece = formats.load(KERN)
    files = {".mid": foreign_midi(piece), ".krn": KERN.read_bytes(), ".musicxml": formats.encode(piece, ".musicxml")}
    for (suffix, data), target in zip(files.items(), (2, 30, 30), strict=True):
        cost = yardsticks(partial(formats.read, data, f"piece{suffix}"))
        print(f"load Contrapunctus XIV from {suffix}: {cost:.2f} yardsticks (at most {target})")
    costs = [yardsticks(partial(engrave, piece, bars=(first, first + 29)), 3) for first in range(1, 211, 30)]
    print(f"engrave 30 bars: {min(costs):.2f} to {max(costs):.2f} yardsticks (at most 3)")


def scaling() -> None:
    """Ten times the whole piece would be over the limit of bars, so 120 of them stand in."""
    piece, rows = formats.load(KERN).before(480), KERN.read_text().splitlines()
    opening = rows.index("\t".join(["=1-"] * 4))
    jobs: dict[str, list] = {".mid": [], ".krn": [], ".musicxml": [], "engraving": []}
    for times in 1, 10:
        voices = [[n._replace(start=n.start + 488 * k) for k in range(times) for n in voice] for voice in piece.voices]
        long = piece.with_voices(voices)
        kern = "\n".join(rows[:opening] + rows[opening : rows.index("\t".join(["=114"] * 4))] * times + rows[-1:])
        files = {".mid": foreign_midi(long), ".krn": kern.encode(), ".musicxml": formats.encode(long, ".musicxml")}
        for suffix, data in files.items():
            jobs[suffix].append(partial(formats.read, data, f"piece{suffix}"))
        voices = [
            [n._replace(start=n.start + 128 * k) for k in range(times) for n in v] for v in piece.before(120).voices
        ]
        jobs["engraving"].append(partial(engrave, piece.with_voices(voices)))
    for name, (small, large) in jobs.items():
        time, memory = yardsticks(large, 3) / yardsticks(small), peak_memory(large) / peak_memory(small)
        print(f"ten times the size, {name}: time x{time:.1f}, Python's memory x{memory:.1f} (about x10 at most)")


def peak_memory(job) -> int:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def round_trips() -> None:
    def foreign_musicxml(score: Score) -> bytes:
        return formats.encode(score, ".musicxml").replace(b"Fugue Studio", b"another program")

    writers = {f"our {suffix}": partial(formats.encode, suffix=suffix) for suffix in (".mid", ".musicxml")}
    for name, write in (writers | {"unmarked .mid": foreign_midi, "unmarked .musicxml": foreign_musicxml}).items():
        changed = [
            piece
            for piece, score in corpus().items()
            if list(map(bare, formats.read(write(score), name).voices)) != list(map(bare, score.voices))
        ]
        print(f"intact through {name}: {len(corpus()) - len(changed)} of {len(corpus())} (all)", *changed)


def voices() -> None:
    results = {}
    for name, score in corpus().items():
        if len(score.voices) in (3, 4) and not name.startswith("sinfonia"):
            found = formats.read(foreign_midi(score.with_voices([score.notes])), "flat.mid")
            right = sum((bare(a) & bare(b)).total() for a, b in zip(found.voices, score.voices, strict=False))
            results[name] = right, sum(map(len, score.voices)), len(found.voices) == len(score.voices)
    for label, names in ("all", results), ("held-out", [name for name in results if name in HELD_OUT]):
        right, notes, counted = np.sum([results[name] for name in names], 0)
        share = f"{right / notes:.1%} (at least 88%, aim 96%)"
        print(f"notes in the right voice, {label} {len(names)} fugues: {share}; {counted} with the right count")


def keys() -> None:
    listed = {row["piece"]: Key.parse(row["key"]) for row in csv.DictReader((CORPUS / "keys.csv").open())}
    agreed, alike = 0, []
    for name, score in corpus().items():
        found = formats.read(foreign_midi(replace(score, key=Key())), "keyless.mid")
        agreed += (found.key.tonic, found.key.minor) == (listed[name].tonic, listed[name].minor)
        alike += [np.concatenate(spell(found)) == np.concatenate(spell(score))]
    print(f"keys: {agreed} of {len(corpus())} (at least 90%, aim 98%)")
    print(f"spelling: {np.concatenate(alike).mean():.2%} of notes (at least 98%)")


if __name__ == "__main__":
    topics = {job.__name__.replace("_", "-"): job for job in (speed, scaling, round_trips, voices, keys)}
    for topic in sys.argv[1:] or topics:
        topics[topic]()
