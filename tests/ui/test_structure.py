"""How the studio's modules hang together."""

import ast
from graphlib import TopologicalSorter

from fugue.ui import address, links
from fugue.ui.messages import plain
from tests.ui.driver import ROOT

SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path.read_text("utf-8")
    for path in (ROOT / "fugue" / "ui").rglob("*.py")
}


def imported(source):
    """Wherever in the module, and whether a package, a module or a name in one."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_there_is_no_import_cycle_and_no_module_imports_the_shell_but_the_server():
    graph = {name: SOURCES.keys() & imported(source) for name, source in SOURCES.items()}
    assert len([*TopologicalSorter(graph).static_order()]) == len(SOURCES)
    assert [name for name, imports in graph.items() if "fugue.ui.shell" in imports] == ["fugue.ui.server"]


def test_one_module_touches_the_sessions_state():
    assert [name for name, source in SOURCES.items() if "session_state" in source] == ["fugue.ui.session"]


def test_the_browser_and_the_project_keep_different_names_in_the_address():
    assert not {*address.BROWSERS_OWN} & {*links.SETTINGS, *links.CHOICES, *vars(links.View())}


def test_plain_text_is_no_markdown():
    assert plain("![a](b) *c* $d$") == r"\!\[a\]\(b\) \*c\* \$d\$"
    assert plain("So: a.org") == "So\\: a\\.\u2060org"
