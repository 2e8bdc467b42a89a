"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from fugue.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "code", [pytest.param(code, id=f"{p.stem}-{i}") for p in PAGES for i, code in enumerate(blocks(p, "python"))]
)
def test_a_python_example_runs(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {"__name__": "__main__"})


def test_the_tour_of_commands_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = blocks(ROOT / "docs" / "commands.md", "sh")[0].splitlines()
    assert {line: main(shlex.split(line, comments=True)[1:]) for line in lines} == dict.fromkeys(lines, 0)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
