"""What the benchmarks in a browser share."""

import shutil
import sys
from pathlib import Path

import psutil

sys.path.append(str(Path(__file__).resolve().parents[1]))

from tests.ui.driver import FUGUE, ROOT, STUDIO, Server, Tab, launch, start_server  # noqa: E402

__all__ = [
    "CHROMIUM",
    "FUGUE",
    "ROOT",
    "STUDIO",
    "Server",
    "Tab",
    "launch",
    "megabytes",
    "new_tab",
    "report",
    "start_server",
]

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


def new_tab(browser, server: Server) -> Tab:
    """With an empty cache and no cookies, like another user's."""
    return Tab(browser.new_context(viewport={"width": 1366, "height": 768}).new_page(), server.url)


def megabytes(server: Server) -> float:
    """The resident memory of the server and of any workers it has."""
    process = psutil.Process(server.process.pid)
    return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 1e6


def report(name: str, figure: str, target: str, is_met: bool) -> None:
    print(f"{name:<52}{figure:>22}   {target:<28}{'ok' if is_met else 'MISSED'}", flush=True)
