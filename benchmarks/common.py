"""What the benchmarks share: the reference material, the outside judge and the unit of time."""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

SHARED = Path(__file__).resolve().parents[2] / "shared"
CORPUS = SHARED / "corpus"
sys.path.append(str(SHARED / "tools"))

import judge  # noqa: E402
from yardstick import yardstick  # noqa: E402

__all__ = ["CORPUS", "SHARED", "judge", "judged", "seconds", "yardstick", "yardsticks"]


def judged(score):
    """The judge's own reading of a score's MIDI file."""
    from fugue import formats

    with tempfile.TemporaryDirectory() as folder:
        formats.save(score, path := Path(folder) / "take.mid")
        return judge.read(str(path))


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def yardsticks(job: Callable[[], object], repeats: int = 5) -> float:
    """The median cost of a warm job. The yardstick is timed beside each run, so that both meet the same load."""
    job()
    return median(seconds(job) / yardstick(3) for _ in range(repeats))
