import subprocess
import sys

import pytest

from fugue.storage import atomic

SLOW_WRITER = """
import sys, time
from pathlib import Path
from fugue.storage import atomic
with atomic(Path(sys.argv[1])) as scratch:
    scratch.write_text("half")
    print(flush=True)
    time.sleep(60)
"""


def test_a_kill_while_writing_leaves_the_old_file_whole(tmp_path):
    path = tmp_path / "work.json"
    path.write_text("whole")
    with subprocess.Popen([sys.executable, "-c", SLOW_WRITER, path], stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline()
        writer.kill()
    assert path.read_text() == "whole"
    assert [each for each in tmp_path.iterdir() if not each.name.startswith(".")] == [path]


def test_an_error_while_writing_leaves_nothing(tmp_path):
    with pytest.raises(RuntimeError), atomic(tmp_path / "take.mid") as scratch:
        scratch.write_text("half")
        raise RuntimeError
    assert not list(tmp_path.iterdir())
