"""The studio against a bare Streamlit page: launch, and from releasing a slider to redrawn charts. Then its memory.

python benchmarks/studio.py [launch] [slider] [memory]
"""

import sys
import time
from statistics import median

from browsing import CHROMIUM, STUDIO, Tab, launch, megabytes, new_tab, report, start_server

# It has the studio's own settings, without the file watcher, so that it is as quick as Streamlit can be.
BARE = ["-m", "streamlit", "run", "benchmarks/bare_page.py", "--server.port"]
CHARTS_DRAWN = "document.querySelectorAll('.js-plotly-plot .scatterlayer .trace').length >= 5"
PLAYABLE = "window.fugueStudio?.players.get('compose')?.music?.firstNew && document.querySelector('.fs-play')"
STOPWATCH = """() => {
    const lines = () => [...document.querySelectorAll('.js-plotly-plot .js-line')].map(line => line.getAttribute('d'));
    const before = lines();
    window.stopwatch = new Promise(stop => addEventListener('pointerup', () => {
        const released = performance.now();
        const look = () => {
            const isRedrawn = lines().filter((line, index) => line !== before[index]).length === 5;
            isRedrawn ? stop(performance.now() - released) : requestAnimationFrame(look);
        };
        look();
    }, { capture: true, once: true }));
}"""
LAUNCHES = 3
MOVES = 12


def time_launch(browser, arguments, ready: str) -> float:
    started = time.perf_counter()
    with start_server(arguments) as server:
        page = new_tab(browser, server).page
        page.goto(server.url, wait_until="commit")
        page.wait_for_function(f"Boolean({ready})", polling=20, timeout=300_000)
        seconds = time.perf_counter() - started
        page.context.close()
    return seconds


def time_move(tab: Tab, move: int) -> float:
    """Every move goes to a value not yet visited, so that no take comes from a cache."""
    tab.page.bring_to_front()
    tab.page.evaluate(STOPWATCH)
    tab.slide("Harmony", (0.1 if move % 2 else 0.55) + 0.028 * move, settle=False)
    milliseconds = tab.page.evaluate("stopwatch")
    tab.settle()
    return milliseconds


def measure_launch(browser) -> None:
    time_launch(browser, STUDIO, PLAYABLE)  # The first launch on a machine compiles the models' inner loops.
    runs = [(time_launch(browser, BARE, CHARTS_DRAWN), time_launch(browser, STUDIO, PLAYABLE)) for _ in range(LAUNCHES)]
    bare, ours = map(median, zip(*runs, strict=True))
    report(
        "Launch to playable music", f"{ours:.1f} s / {bare:.1f} s = {ours / bare:.2f}", "at most 2", ours <= 2 * bare
    )


def measure_slider(browser) -> None:
    with start_server(BARE) as bare_server, start_server() as server:
        tabs = [
            new_tab(browser, bare_server).go(),
            *(new_tab(browser, server).go(f"?model={m}") for m in ("ridge", "bach")),
        ]
        for tab in tabs:
            tab.page.wait_for_function(CHARTS_DRAWN)
        runs = [[time_move(tab, move) for tab in tabs] for move in range(MOVES + 1)][1:]
    bare, ridge, bach = map(median, zip(*runs, strict=True))
    for name, ours, most, aim in (("ridge", ridge, 1.25, 0.8), ("bach's quick take", bach, 2, 1)):
        figure = f"{ours:.0f} / {bare:.0f} ms = {ours / bare:.2f}"
        report(f"Slider to redrawn charts, {name}", figure, f"at most {most}, aim {aim}", ours <= most * bare)


def measure_memory(browser) -> None:
    with start_server() as server:
        tab = new_tab(browser, server).go("compare?polish=0.0&model=ridge").visit("Compose")
        sizes = []
        for move in range(240):
            tab.page.evaluate(STOPWATCH)
            tab.slide(("Harmony", "Note length")[move % 2], 0.1 + (move // 2 * 0.31) % 0.8, settle=False)
            tab.page.evaluate("Promise.race([stopwatch, new Promise(stop => setTimeout(stop, 2000))])")
            sizes.append(megabytes(server))
    growth = sizes[-1] - sizes[39]  # By then the session's memory of its latest takes is full.
    report("Server with all models loaded", f"{max(sizes):.0f} MB", "under 1000 MB", max(sizes) < 1000)
    report("Growth over 200 slider moves", f"{growth:+.0f} MB", "none", growth < 10)


if __name__ == "__main__":
    with launch(CHROMIUM) as browser:
        for part in sys.argv[1:] or ("launch", "slider", "memory"):
            {"launch": measure_launch, "slider": measure_slider, "memory": measure_memory}[part](browser)
