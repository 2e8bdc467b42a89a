"""Times every feature through its function, its command and its page, on three sizes of piece, with peak memory.

python benchmarks/product.py [--pieces chorale xiv long] [--ways function command page] [--only WORD ...]

The cache starts empty, so a function's first call includes any fitting; its command and page find it filled.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import NamedTuple

import psutil
from browsing import CHROMIUM, FUGUE, ROOT, Tab, launch, new_tab, start_server

from fugue import formats
from fugue.analysis.faults import find_faults
from fugue.analysis.subjects import find_subjects
from fugue.compose.continuation import continue_piece
from fugue.compose.fugue.writing import complete_fugue, compose_fugue
from fugue.compose.harmonise import harmonise
from fugue.compose.rewrite import rewrite
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.formats.engraving import engrave
from fugue.formats.excerpt import all_bars
from fugue.formats.typed import parse_melody
from fugue.lab.evaluation import evaluate, study_grid
from fugue.lab.search import Search
from fugue.models import registry
from fugue.score import Metre, Score

SUBJECT = "D4:2 A4:2 F4:2 D4:2 C#4:2 D4 E4 F4:2"
SETTLING = 0.3  # Seconds that `Tab.settle` waits after the studio has finished.
BRIEF = 3  # A function that takes fewer seconds is timed again, warm.


class Feature(NamedTuple):
    name: str
    function: Callable[[Score, Path], object]
    command: str  # After `fugue`.
    page: Callable[[Tab, Path], object] | None  # From Compose, with the piece open.
    prepare: Callable[[Tab], object] = lambda tab: None


def pieces() -> dict[str, Score]:
    """The long one is Contrapunctus XIV ten times over, in bars of 4/2 to stay within the limit of bars."""
    xiv = formats.load("contrapunctus-14")
    length = xiv.bars[-1].end
    tenfold = [[n._replace(start=n.start + k * length) for k in range(10) for n in voice] for voice in xiv.voices]
    long = replace(xiv, metres=(Metre(4, 2),)).with_voices(tenfold)
    return {"chorale": formats.load("chorale-g-major"), "xiv": xiv, "long": long}


def continuing(model: str) -> Feature:
    return Feature(
        f"continue, {model}",
        lambda score, _: continue_piece(score, Settings(model)),
        f"continue PIECE --model {model} -o out.mid",
        lambda tab, _: tab.click("New take"),
        lambda tab: tab.choose("Model", registry.label(model)),
    )


def saving(label: str, suffix: str) -> Feature:
    def download(tab: Tab, _: Path) -> None:
        tab.download(label)
        tab.settle()

    return Feature(f"save {suffix}", lambda s, _: formats.encode(s, suffix), f"convert PIECE -o out{suffix}", download)


def show_score(tab: Tab, _: Path) -> None:
    tab.page.get_by_role("button", name="Score", exact=True).click()
    tab.page.wait_for_selector(".fs-sheet g.note")
    tab.settle()


FEATURES = [
    Feature(
        "open",
        lambda _, file: formats.load(file),
        "convert PIECE -o out.mid",
        lambda tab, file: tab.upload("again.mid", file.read_bytes()),
    ),
    *map(continuing, registry.names()),
    Feature(
        "engrave 30 bars",
        lambda score, _: engrave(score, bars=(1, min(30, all_bars(score)[1]))),
        "convert PIECE --bars 1-LAST -o out.html",
        show_score,
    ),
    saving("MIDI", ".mid"),
    saving("MusicXML", ".musicxml"),
    Feature(
        "8 bars of sound",
        lambda score, _: formats.encode(score, ".ogg", bars=(1, 8)),
        "convert PIECE --bars 1-8 -o out.ogg",
        None,
    ),
    Feature("check", lambda score, _: find_faults(score), "check PIECE", lambda tab, _: tab.press("Mark faults")),
    Feature(
        "rewrite",
        lambda score, _: rewrite(score, (3, 6)),
        "rewrite PIECE --bars 3-6 -o out.mid",
        lambda tab, _: tab.click("Write alternatives"),
        lambda tab: tab.choose("Model", "Bach model").press("Rewrite"),
    ),
    Feature(
        "harmonise the top voice",
        lambda score, _: harmonise(score),
        "harmonise PIECE -o out.mid",
        lambda tab, file: tab.give(file.name, file.read_bytes()),
        lambda tab: tab.visit("Harmonise").press("Upload"),
    ),
    Feature("find subjects", lambda score, _: find_subjects(score), "analyse PIECE", None),
    Feature(
        "complete", lambda s, _: complete_fugue(s), "complete PIECE -o out.mid", lambda tab, _: tab.visit("Finish")
    ),
    Feature(
        "a new fugue",
        lambda *_: compose_fugue(parse_melody(SUBJECT)),
        "compose SUBJECT -o out.mid",
        lambda tab, _: tab.press("A new fugue"),
        lambda tab: tab.visit("Finish"),
    ),
    Feature(
        "evaluate",
        lambda score, _: [evaluate(score, model) for model in registry.names()],
        "evaluate PIECE --model ridge",
        lambda tab, _: tab.visit("Compare"),
    ),
    Feature(
        "search, 5 ridges",
        lambda score, _: Search(count=5).run(study_grid(score).pitch),
        "search PIECE --candidates 5 --seed 1",
        None,
    ),
]


def measure(job: Callable[[], object], process: psutil.Process) -> tuple[float, float]:
    """The job's seconds, and the most megabytes that the process had meanwhile."""

    def watch() -> int:
        peak = 0
        with suppress(psutil.Error):
            while peak == 0 or not done.wait(0.01):
                peak = max(peak, process.memory_info().rss, 1)
        return peak

    with ThreadPoolExecutor(1) as pool:
        done, started = Event(), time.perf_counter()
        peak = pool.submit(watch)
        try:
            job()
        finally:
            done.set()
        return time.perf_counter() - started, peak.result() / 1e6


def by_function(feature: Feature, file: Path) -> str:
    """In a fresh process, so that the memory is this feature's own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(call_twice, FEATURES.index(feature), file).result()


def call_twice(index: int, file: Path) -> str:
    feature = FEATURES[index]
    job = partial(feature.function, formats.load(file), file)
    try:
        first, megabytes = measure(job, psutil.Process())
    except FugueError:
        return "refused"
    again = f"{measure(job, psutil.Process())[0]:.3f}" if first < BRIEF or "continue" in feature.name else "–"
    return f"{first:.3f} {again:>7} {megabytes:5.0f}"


def by_command(feature: Feature, score: Score, file: Path) -> str:
    line = feature.command.replace("LAST", str(min(30, all_bars(score)[1])))
    words = [{"PIECE": str(file), "SUBJECT": SUBJECT}.get(word, word) for word in line.split()]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([sys.executable, *FUGUE, *words], cwd=file.parent, **quiet)
    seconds, megabytes = measure(process.wait, process)
    return {0: f"{seconds:.2f} {megabytes:5.0f}", 2: "refused"}.get(process.wait(), "FAILED")


def by_page(feature: Feature, file: Path, browser, server) -> str:
    if feature.page is None:
        return "–"
    browser.clear_cookies()  # Or else the pages would open the last feature's projects.
    tab = Tab(browser.new_page(), server.url).go("?model=dummy").upload(file.name, file.read_bytes())
    tab.page.set_default_timeout(600_000)
    feature.prepare(tab)
    seconds, megabytes = measure(partial(feature.page, tab, file), psutil.Process(server.process.pid))
    refused, failed = tab.page.get_by_test_id("stAlertContentError").count(), tab.problems()
    tab.page.close()
    return "FAILED" if failed else "refused" if refused else f"{seconds - SETTLING:.2f} {megabytes:5.0f}"


def main(options: argparse.Namespace, folder: Path, stack: ExitStack) -> None:
    os.environ |= {"FUGUE_CACHE": str(folder / "cache"), "FUGUE_DATA": str(folder / "data"), "PYTHONPATH": str(ROOT)}
    if "page" in options.ways:
        server = stack.enter_context(start_server())
        browser = new_tab(stack.enter_context(launch(CHROMIUM)), server).page.context
    for name in options.pieces:
        formats.save(pieces()[name], file := folder / f"{name}.mid")
        score = formats.load(file)
        print(f"\n{name}: {sum(map(len, score.voices)):,} notes; seconds, then the process's peak in MB")
        print(f"{'':<26}{'function: first, again':>24}{'command':>16}{'page':>16}")
        for feature in (each for each in FEATURES if any(word in each.name for word in options.only)):
            function = by_function(feature, file) if "function" in options.ways else ""
            command = by_command(feature, score, file) if "command" in options.ways else ""
            page = by_page(feature, file, browser, server) if "page" in options.ways else ""
            print(f"{feature.name:<26}{function:>24}{command:>16}{page:>16}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for option, choices in (("--pieces", ("chorale", "xiv", "long")), ("--ways", ("function", "command", "page"))):
        parser.add_argument(option, nargs="+", choices=choices, default=choices)
    parser.add_argument("--only", nargs="+", default=[""], metavar="WORD", help="features with one of these words")
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        main(parser.parse_args(), Path(scratch), running)
