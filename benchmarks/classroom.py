"""Four browsers at once on one server, and kills in the middle of fitting and saving.

python benchmarks/classroom.py [MINUTES]     (default: 5)

Each pupil uploads a piece in a key of their own and refits the ESN to a size of their own. Whatever their player then
shows must be exactly what this process writes from that piece and the link in that pupil's address bar.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from browsing import CHROMIUM, ROOT, STUDIO, Server, Tab, launch, megabytes, new_tab, report, start_server

from fugue import formats, project
from fugue.compose.continuation import continue_piece
from fugue.formats.corrections import correct
from fugue.ui import links

PUPILS = 4
MODELS = ("Bach model", "Ridge regression", "Multilayer perceptron", "Echo state network", "Dummy")
KILLS = 8
BUSY = """
import itertools, sys
from fugue import formats, project
from fugue.compose.continuation import continue_piece
from fugue.compose.settings import Settings
piece, large = formats.load("fugue-c-minor"), formats.load("contrapunctus-14")
for round_ in itertools.count(1000 * int(sys.argv[2])):
    settings = Settings("esn", mode="raw", hyperparameters=(("units", 100 + round_ % 1000), ("seed", round_ // 1000)))
    formats.save(continue_piece(piece, settings, bars=1), sys.argv[1] + "/take.mid")
    project.save(project.Project(source=large), sys.argv[1] + "/work.json")
    print(flush=True)
"""


def lesson(number: int, server: Server, until: float) -> tuple[int, list[str]]:
    """One pupil's. Returns how many takes were checked, and what was wrong."""
    luck, name = random.Random(number), f"Pupil {number}"
    piece = replace(correct(formats.load("contrapunctus-14"), semitones=number - 2), title=name)
    file, tuning = formats.encode(piece, ".musicxml"), f"units:{300 + 100 * number}.0"
    piece, checked, wrong = formats.read(file, "mine.musicxml"), 0, []
    with launch(CHROMIUM) as browser:
        tab = new_tab(browser, server)
        tab.page.set_default_timeout(180_000)
        tab.go(f"?model=esn&hyperparameters={tuning}&polish=0.1").upload("mine.musicxml", file)
        while time.monotonic() < until:
            act(tab, luck)
            query = dict(parse_qsl(urlsplit(tab.page.url).query))
            take = continue_piece(piece, links.read(query, project.Project()).settings)
            expected = {(float(note.start), note.pitch) for note in take.notes if note.new}
            shown = {(note["start"], note["pitch"]) for note in tab.notes("compose") if note["isNew"]}
            own_tuning = query.get("hyperparameters") == (tuning if query.get("model") == "esn" else None)
            if (title := tab.page.locator("h1").inner_text()) != name or shown != expected or not own_tuning:
                wrong.append(f"{name} saw {title}, with {len(shown - expected)} unexpected notes, at {query}")
            wrong += tab.problems() + tab.page.get_by_test_id("stAlertContentError").all_inner_texts()
            checked += 1
    return checked, wrong


def act(tab: Tab, luck: random.Random) -> None:
    def elsewhere() -> None:
        tab.visit(luck.choice(["Harmonise", "Check", "Compare", "Finish", "Lab"]), settle=False).page.wait_for_timeout(
            4000
        )
        assert not tab.problems(), tab.problems()
        tab.visit("Compose")

    actions = [
        lambda: tab.slide(luck.choice(["Harmony", "Note length"]), luck.random()),
        lambda: tab.choose("Model", luck.choice(MODELS)),
        lambda: tab.click("New take"),
        lambda: tab.click(luck.choice(["Roll", "Score"])),
        tab.reload,
        elsewhere,
    ]
    luck.choices(actions, weights=[4, 4, 2, 1, 1, 2])[0]()


def measure_class(minutes: float) -> None:
    # `--host` changes nothing but the address and the names that are let in, so the class stays on loopback.
    with start_server([*STUDIO[:-1], "--host", "127.0.0.1", "--port"]) as server, ThreadPoolExecutor(PUPILS) as pool:
        until, peak = time.monotonic() + 60 * minutes, 0.0
        lessons = [pool.submit(lesson, number, server, until) for number in range(PUPILS)]
        while not all(each.done() for each in lessons):
            peak = max(peak, megabytes(server))
            time.sleep(0.2)
    checked, wrong = sum(each.result()[0] for each in lessons), [w for each in lessons for w in each.result()[1]]
    for each in wrong:
        print(each)
    report(
        f"Foreign music or errors, {PUPILS} browsers, {minutes:g} min",
        f"{len(wrong)} in {checked} takes",
        "none",
        checked > 0 and not wrong,
    )
    report("The server's peak memory", f"{peak:.0f} MB", "under 1500 MB", peak < 1500)


def measure_kills(folder: Path) -> None:
    """Each kill comes as soon as a file is seen half written."""
    readers = {".npz": lambda path: dict(np.load(path)), ".mid": formats.load, ".json": project.load}
    damaged, environment = 0, os.environ | {"FUGUE_CACHE": str(folder)}
    for kill in range(KILLS):
        command = [sys.executable, "-c", BUSY, str(folder), str(kill)]
        with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE) as busy:
            assert busy.stdout.readline(), "the job did not start"
            pattern = ("fits/.*.npz", ".*.json", "fits/.*.npz", ".*.mid")[kill % 4]
            left, patience = set(folder.glob(pattern)), time.monotonic() + 10
            while set(folder.glob(pattern)) <= left and time.monotonic() < patience:
                pass
            busy.kill()
        for path in (*folder.glob("[!.]*.*"), *folder.glob("fits/[!.]*")):
            try:
                readers[path.suffix](path)
            except Exception:
                damaged += 1
    report(f"Damaged caches or files after {KILLS} kills", str(damaged), "none", not damaged)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FUGUE_DATA"] = f"{scratch}/data"
        measure_class(float(sys.argv[1]) if sys.argv[1:] else 5)
    with tempfile.TemporaryDirectory() as scratch:
        measure_kills(Path(scratch))
