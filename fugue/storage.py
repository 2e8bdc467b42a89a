"""Where files live, and how they are written so that a crash never leaves half of one."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import copymode

from fugue.errors import FugueError

_PACKAGE = Path(__file__).parent
# A wheel carries the assets inside the package; a checkout has them beside it.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"


def cache_folder() -> Path:
    """For whatever can be computed again. `FUGUE_CACHE` moves it."""
    import platformdirs

    return Path(os.environ.get("FUGUE_CACHE") or platformdirs.user_cache_dir("fugue-studio"))


def data_folder() -> Path:
    """For the user's own work. `FUGUE_DATA` moves it."""
    import platformdirs

    return Path(os.environ.get("FUGUE_DATA") or platformdirs.user_data_dir("fugue-studio"))


def check_outputs(outputs: Iterable[Path], inputs: Iterable[str | Path] = ()) -> None:
    """Refuse, before any work is done, to write over an input, another output, or anything that is protected."""
    taken = {_identity(path): f"it is the input {path}" for path in inputs if os.path.isfile(path)}  # noqa: PTH113
    for path in outputs:
        if obstacle := taken.get(_identity(path)) or _obstacle(_target(path)):
            raise FugueError(f"cannot write {path}: {obstacle}; choose another name")
        taken[_identity(path)] = "two outputs would go to that file"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path`, or the file it links to, once the block has succeeded.

    The file keeps its mode. A failure to write is an `OSError` that names `path`.
    """
    target = _target(path)
    scratch = target.with_name(f".{os.urandom(8).hex()}{path.suffix}")
    try:
        if obstacle := _obstacle(target):
            raise PermissionError(errno.EACCES, obstacle)
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
        if target.exists():
            copymode(target, scratch)
        yield scratch
        scratch.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def _target(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def _identity(path: str | Path) -> object:
    """The same for every name of one file."""
    target = _target(path)
    status = target.stat() if target.exists() else None
    return (status.st_dev, status.st_ino) if status and status.st_ino else target


def _obstacle(target: Path) -> str | None:
    folder = next((parent for parent in target.parents if parent.exists()), None)
    if target.is_dir():
        return "it is a folder, not a file"
    if os.path.lexists(target) and not target.is_file():
        return "it is not an ordinary file"
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        return "it is write-protected"
    if not folder or not folder.is_dir():
        return f"{folder or target.anchor} is not a folder"
    return None if os.access(folder, os.W_OK) else "its folder is write-protected"
