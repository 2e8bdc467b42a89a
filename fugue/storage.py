"""Where files live, and how they are written so that a crash never leaves half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel carries the assets inside the package; a checkout has them beside it.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"


def cache_folder() -> Path:
    """For whatever can be computed again. `FUGUE_CACHE` moves it."""
    return Path(os.environ.get("FUGUE_CACHE") or platformdirs.user_cache_dir("fugue-studio"))


def data_folder() -> Path:
    """For the user's own work. `FUGUE_DATA` moves it."""
    return Path(os.environ.get("FUGUE_DATA") or platformdirs.user_data_dir("fugue-studio"))


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` once the block has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{token_hex(8)}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
