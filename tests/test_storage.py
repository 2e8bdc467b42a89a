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


def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    (path := tmp_path / "private.mid").write_text("old")
    path.chmod(0o600)
    (link := tmp_path / "link.mid").symlink_to(path.name)
    with atomic(link) as scratch:
        scratch.write_text("new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_a_failure_names_the_users_file(tmp_path):
    with pytest.raises(OSError, match="No space") as caught, atomic(tmp_path / "take.mid") as scratch:
        raise OSError(28, "No space left on device", str(scratch))
    assert caught.value.filename == str(tmp_path / "take.mid")
