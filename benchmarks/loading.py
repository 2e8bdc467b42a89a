"""Loading, against another release: `python benchmarks/loading.py CHECKOUT [FILE]...`.

Each release reads in a process of its own. They take turns, and the least processor time counts.
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median

from common import SHARED

TURNS = 8
TIMER = """
import pathlib, sys, time, timeit
from fugue import errors, formats
for line in sys.stdin:
    path = pathlib.Path(line.strip())
    data = path.read_bytes()
    try:
        times = timeit.repeat(lambda: formats.read(data, path.name), "import gc; gc.enable()", time.process_time, 3, 1)
    except errors.FugueError:
        times = [0]
    print(min(times), flush=True)
"""


def start(checkout: Path) -> subprocess.Popen:
    command, pipe = [sys.executable, "-c", TIMER], subprocess.PIPE
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=checkout, env=environment)


def seconds(reader: subprocess.Popen, path: Path) -> float:
    """0 if the file is refused."""
    print(path.resolve(), file=reader.stdin, flush=True)
    return float(reader.stdout.readline())


def samples() -> list[Path]:
    every = {"files/*": 1, "cases/*.*": 1, "hymns/*.abc": 3, "corpus/*/*.krn": 10, "baroque/*/*.mid": 20}
    return [path for pattern, step in every.items() for path in sorted(SHARED.glob(pattern))[::step]]


if __name__ == "__main__":
    ratios = {}
    with start(Path(sys.argv[1]).resolve()) as other, start(Path(__file__).resolve().parents[1]) as own:
        for path in [*map(Path, sys.argv[2:])] or samples():
            theirs, ours = map(
                min, zip(*((seconds(other, path), seconds(own, path)) for _ in range(TURNS)), strict=True)
            )
            if theirs and ours:
                ratios[path.name] = ours / theirs
    worst = ", ".join(f"{name} {ratios[name]:.2f}" for name in sorted(ratios, key=ratios.get)[-5:])
    print(f"{sum(ratio > 1 for ratio in ratios.values())} of {len(ratios)} files load slower (none)")
    print(f"The median takes {median(ratios.values()):.2f} of the time; the worst: {worst}")
