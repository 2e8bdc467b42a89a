"""Music in and out of files."""

from pathlib import Path

from fugue.formats import kern
from fugue.score import Score


def load(source: str | Path) -> Score:
    """Read a file, or a built-in piece by its name."""
    return read(Path(source).read_bytes(), Path(source).name)


def read(data: bytes, name: str) -> Score:
    return kern.read(data.decode("utf-8-sig", "replace"))
