"""Reading, writing and engraving, against their targets.

python benchmarks/formats.py [speed] [scaling] [composing] [round-trips] [voices] [keys] [upbeats]
"""

import csv
import gc
import subprocess
import sys
import tempfile
import time
import timeit
import tracemalloc
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from math import ceil

import numpy as np
import symusic
from common import CORPUS, SHARED, yardsticks

from fugue import formats
from fugue.analysis.annotations import annotate
from fugue.analysis.faults import find_faults
from fugue.analysis.subjects import find_subjects
from fugue.compose.continuation import continue_piece
from fugue.compose.harmonise import harmonise
from fugue.compose.phrasing import material
from fugue.compose.rewrite import rewrite
from fugue.compose.settings import Settings
from fugue.formats.edition import HARMONY
from fugue.formats.engraving import engrave
from fugue.formats.excerpt import excerpt
from fugue.formats.spelling import spell
from fugue.formats.upbeat import UPBEAT_GUESSED
from fugue.lab.corpus import HELD_OUT
from fugue.score import Key, Note, Score

KERN = CORPUS / "art-of-fugue" / "aof19.krn"
HYMNS = SHARED / "hymns"


@cache
def corpus() -> dict[str, Score]:
    return {path.stem: formats.load(path) for path in sorted(CORPUS.glob("*/*.krn"))}


def bare(notes) -> Counter:
    return Counter(note[:3] for note in notes)


def foreign_midi(score: Score) -> bytes:
    """As another program would write it: without a key event, names or our marks."""
    file = symusic.Score.from_midi(formats.encode(score, ".mid"))
    file.key_signatures.clear()
    file.markers.clear()
    for track in file.tracks:
        track.name = ""
    return file.dumps_midi()


def speed() -> None:
    piece = formats.load(KERN)
    files = {".mid": foreign_midi(piece), ".krn": KERN.read_bytes(), ".musicxml": formats.encode(piece, ".musicxml")}
    for (suffix, data), target in zip(files.items(), (2, 30, 30), strict=True):
        cost = yardsticks(partial(formats.read, data, f"piece{suffix}"))
        print(f"load Contrapunctus XIV from {suffix}: {cost:.2f} yardsticks (at most {target})")
    costs = [yardsticks(partial(engrave, piece, bars=(first, first + 29)), 3) for first in range(1, 211, 30)]
    print(f"engrave 30 bars: {min(costs):.2f} to {max(costs):.2f} yardsticks (at most 3)")


def repeated(piece: Score, times: int) -> Score:
    length = piece.bars[-1].end
    return piece.with_voices(
        [n._replace(start=n.start + length * k) for k in range(times) for n in v] for v in piece.voices
    )


def one_figure(bars: int) -> Score:
    """Every beat of every voice starts like the subject."""
    figure, sixteenth = (0, 2, 4, 2), Fraction(1, 4)
    steps = [range(16 * voice, 16 * bars) for voice in range(4)]
    return Score(()).with_voices(
        [Note(step * sixteenth, sixteenth, 72 - 7 * voice + figure[step % 4]) for step in steps[voice]]
        for voice in range(4)
    )


def long_hymn(times: int) -> bytes:
    header, mark, body = (HYMNS / "abide-with-me.abc").read_text().partition("[V:")
    return (header + (mark + body.partition("W:")[0]) * times).encode()


def annotated(piece: Score) -> bytes:
    """Under a new title each time, so that no analysis is remembered."""
    look = {"plain": True, "entries": True, "show": tuple(HARMONY), "layout": "keyboard"}
    return formats.encode(replace(piece, title=str(time.monotonic())), ".html", **look)


def jobs(times: int) -> dict[str, Callable[[], object]]:
    """On 120 bars of Contrapunctus XIV, a short fugue and a hymn, each so many times over."""
    piece, rows = repeated(excerpt(formats.load(KERN), (1, 120)), times), KERN.read_text().splitlines()
    opening, close = (rows.index("\t".join([bar] * 4)) for bar in ("=1-", "=114"))
    files = {
        "load.mid": foreign_midi(piece),
        "load in one track.mid": foreign_midi(piece.with_voices([piece.notes])),
        "load.krn": "\n".join(rows[:opening] + rows[opening:close] * times + rows[-1:]).encode(),
        "load.abc": long_hymn(5 * times),
        **{f"load{suffix}": formats.encode(piece, suffix) for suffix in (".musicxml", ".txt")},
    }
    hymn, fugue = formats.read(files["load.abc"], "hymn.abc"), repeated(formats.load("fugue-c-minor"), times)
    return {
        **{name: partial(formats.read, data, name) for name, data in files.items()},
        **{
            f"save{suffix}": partial(formats.encode, piece, suffix) for suffix in (".mid", ".musicxml", ".txt", ".html")
        },
        **{f"save words{suffix}": partial(formats.encode, hymn, suffix) for suffix in (".mid", ".musicxml", ".html")},
        "save.wav": partial(formats.encode, repeated(excerpt(piece, (9, 14)), times), ".wav"),
        "engrave for the screen": partial(engrave, piece),
        "find faults": partial(find_faults, piece),
        "find subjects": partial(find_subjects, piece),
        "find subjects, a short fugue": partial(find_subjects, fugue),
        "find subjects, one figure over and over": partial(find_subjects, one_figure(60 * times)),
        "save a plain copy with all its harmony": partial(annotated, piece),
    }


def composing_jobs(times: int) -> dict[str, Callable[[], object]]:
    """Quick takes on 40 bars of Contrapunctus XIV, 32 of a hymn and 20 of one figure, each so many times over."""
    quick, opening = Settings(polish=0), excerpt(formats.load(KERN), (1, 40))
    hymn = formats.read(long_hymn(2 * times), "hymn.abc")
    tasks = {
        "continue": lambda piece: continue_piece(piece, quick, bars=10 * times),
        "harmonise": lambda piece: harmonise(piece, quick),
        "rewrite": lambda piece: rewrite(piece, (2, len(piece.bars) - 1), [1], quick),
        "check": partial(find_faults, rules="chorale"),
        "analyse": lambda piece: (find_subjects(piece), annotate(piece)),
    }
    figure = one_figure(ceil(1.5 + 18.5 * times))  # Its voices enter in turn, which leaves out a bar and a half.
    pieces = {"a fugue": repeated(opening, times), "a hymn": hymn, "one figure": figure}
    return {
        **{f"{task} {name}": partial(afresh, tasks[task], pieces[name]) for task in tasks for name in pieces},
        "harmonise a hymn plainly": partial(afresh, partial(harmonise, settings=quick, style="plain"), hymn),
    }


def afresh(task: Callable[[Score], object], piece: Score) -> object:
    """With no analysis remembered."""
    material._remembered.cache_clear()
    return task(replace(piece, title=str(time.monotonic())))


def scaling(jobs_of=jobs) -> None:
    for (name, small), large in zip(jobs_of(1).items(), jobs_of(10).values(), strict=True):
        small()
        turns = [(processor_time(small, 5), processor_time(large, 1)) for _ in range(2)]
        spent, memory = np.divide(*np.min(turns, axis=0)[::-1]), peak_memory(large) / peak_memory(small)
        print(f"ten times the music, {name}: time x{spent:.1f}, Python's memory x{memory:.1f} (at most 12)", flush=True)


def composing() -> None:
    scaling(composing_jobs)


def processor_time(job, runs: int) -> float:
    """The mean: the best of many short runs would dodge the interruptions that a long one meets."""
    return timeit.timeit(job, "gc.enable()", time.process_time, runs, {"gc": gc}) / runs


def peak_memory(job) -> int:
    gc.collect()  # It empties the lists of freed objects, whose reuse would go uncounted.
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


def upbeats() -> None:
    right = {}
    with tempfile.TemporaryDirectory() as folder:
        for path in sorted(HYMNS.glob("*.abc")):
            subprocess.run(["abc2midi", path, "-o", f"{folder}/hymn.mid"], check=True, capture_output=True)
            right[path.stem] = formats.load(f"{folder}/hymn.mid").pickup == formats.load(path).pickup
    wrong = [name for name in right if not right[name]]
    print(f"upbeats of abc2midi's hymns: {sum(right.values())} of {len(right)} (at least 85%, aim 95%)", *wrong)
    files = [foreign_midi(each) for s in corpus().values() for each in (s, s.with_voices([s.notes]))]
    invented = sum(UPBEAT_GUESSED in formats.read(file, "piece.mid").remarks for file in files)
    print(f"upbeats invented for the corpus, by voice and in one track: {invented} of {len(files)} (none)")


if __name__ == "__main__":
    topics = {
        job.__name__.replace("_", "-"): job for job in (speed, scaling, composing, round_trips, voices, keys, upbeats)
    }
    for topic in sys.argv[1:] or topics:
        topics[topic]()
