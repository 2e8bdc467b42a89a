"""Fitted arrays, kept on disk and in memory. Both stores drop what was used longest ago."""

import hashlib
import os
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock
from zipfile import BadZipFile

import numpy as np

from fugue.storage import atomic, cache_folder

VERSION = 5  # Raise it whenever fitting would give other numbers.
DISK_BYTES = 256 << 20
MEMORY_BYTES = 64 << 20

Arrays = dict[str, np.ndarray]

_memory: OrderedDict[str, Arrays] = OrderedDict()
_lock = Lock()


def fingerprint(*parts: object) -> str:
    """A name for whatever depends on just these arrays and plain values."""
    digest = hashlib.sha256(str(VERSION).encode())
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(f"{part.dtype}{part.shape}".encode() + part.tobytes())
        else:
            digest.update(repr(part).encode() + b"\0")
    return digest.hexdigest()[:32]


def remember(key: str, compute: Callable[[], Arrays], *, on_disk: bool = True) -> Arrays:
    """The arrays of this name, computed only if no store has them. Everyone shares them, so leave them unchanged."""
    arrays = look_up(key)
    if arrays is None:
        arrays = compute()
        if on_disk:
            _write(_path(key), arrays)
    with _lock:
        _memory[key] = arrays
        _memory.move_to_end(key)
        while len(_memory) > 1 and sum(map(_size, _memory.values())) > MEMORY_BYTES:
            _memory.popitem(last=False)
    return arrays


def look_up(key: str) -> Arrays | None:
    arrays = _memory.get(key)
    return _read(_path(key)) if arrays is None else arrays


def forget() -> None:
    """Empty the store in memory."""
    with _lock:
        _memory.clear()


def _path(key: str) -> Path:
    return cache_folder() / "fits" / f"{key}.npz"


def _size(arrays: Arrays) -> int:
    """With an allowance for each entry, which bounds their number too."""
    return sum(getattr(array, "nbytes", 0) for array in arrays.values()) + (1 << 17)


def _read(path: Path) -> Arrays | None:
    """A missing or damaged file is simply computed again."""
    with suppress(OSError, ValueError, EOFError, BadZipFile), path.open("rb") as file, np.load(file) as stored:
        arrays = dict(stored)
        with suppress(OSError):
            os.utime(path)
        return arrays
    return None


def _write(path: Path, arrays: Arrays) -> None:
    """A full or read-only disk costs time, not the result."""
    with suppress(OSError):
        with atomic(path) as scratch:
            np.savez(scratch, **arrays)  # type: ignore[arg-type]
        total = 0
        for old in sorted(path.parent.iterdir(), key=lambda file: -file.stat().st_mtime):
            total += old.stat().st_size
            if total > DISK_BYTES:
                old.unlink()
