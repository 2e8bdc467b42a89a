import os
import subprocess
import sys
from pathlib import Path

import pytest

SOURCES = {
    "__init__.py": "",
    "numbers.py": "STEP = 1\n",
    "helper.py": "from fugue.compiled import inner\nfrom toy import numbers\n\n@inner\ndef step():\n"
    "    return numbers.STEP\n",
    "outer.py": "from fugue.compiled import kernel\nfrom .helper import step\n\n@kernel(fastmath=True)\ndef after(x):\n"
    "    return x + step()\n",
}
# Each line of input is a new start: the package is imported afresh, which spares starting Numba again.
RUNNER = """
import sys
for _ in sys.stdin:
    for name in [name for name in sys.modules if name.startswith(("toy", "fugue.compiled"))]:
        del sys.modules[name]
    from toy.outer import after
    print(after(10), "cached" if after.stats.cache_hits else "compiled", flush=True)
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "toy").mkdir()
    for name, text in SOURCES.items():
        (tmp_path / "toy" / name).write_text(text)
    paths = os.pathsep.join([str(tmp_path), str(Path(__file__).parents[1])])
    settings = os.environ | {"PYTHONPATH": paths, "FUGUE_CACHE": str(tmp_path / "user"), "NUMBA_CACHE_DIR": ""}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-B", "-c", RUNNER], env=settings, **pipes) as process:

        def run():
            print(file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        yield run


def test_a_stale_or_damaged_cache_is_compiled_again(start, tmp_path):
    assert [start(), start()] == ["11 compiled", "11 cached"]
    (tmp_path / "toy" / "numbers.py").write_text("STEP = 2\n")
    assert [start(), start()] == ["12 compiled", "12 cached"]
    [code], [index] = tmp_path.rglob("*.nbc"), tmp_path.rglob("*.nbi")
    data = code.read_bytes()
    code.write_bytes(data[:400] + bytes(byte ^ 1 for byte in data[400:500]) + data[500:])
    assert [start(), start()] == ["12 compiled", "12 cached"]
    index.write_bytes(index.read_bytes()[:40])
    assert [start(), start()] == ["12 compiled", "12 cached"]


def test_an_unwritable_install_uses_the_users_cache_or_none(start, tmp_path):
    (tmp_path / "toy" / "__pycache__").touch()  # A file in a folder's place stops even the administrator.
    (tmp_path / "user").touch()
    assert [start(), start()] == ["11 compiled", "11 compiled"]
    (tmp_path / "user").unlink()
    assert [start(), start()] == ["11 compiled", "11 cached"]
    (tmp_path / "toy" / "numbers.py").write_text("STEP = 3\n")
    assert start() == "13 compiled"


def test_kernels_are_kept_whichever_module_a_program_imports_first():
    code = "import {}, fugue.compose.search.choices as c; print(c.next_turn._cache._cache_file._source_stamp)"
    firsts = "fugue.compose.harmonise", "fugue.compose.phrasing"
    assert len({subprocess.check_output([sys.executable, "-c", code.format(first)]) for first in firsts}) == 1
