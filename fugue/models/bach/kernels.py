"""Compiling with Numba, once for each version of the code."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable)

# In a kernel, `int` keeps a narrow type, and Numba would compile whatever it is passed to once more.
wide: Any = np.int64

_PACKAGE = Path(__file__).parents[2]
_SOURCES = sorted([*_PACKAGE.glob("models/bach/*.py"), *_PACKAGE.glob("compose/search/*.py")])
# Numba notices a change to a kernel's own file but not to the kernels that it calls, so the folder is named for all.
_CACHE = _PACKAGE / "__pycache__" / f"kernels-{crc32(b''.join(path.read_bytes() for path in _SOURCES)):08x}"


def kernel(function: Function) -> Function:
    """A compiled function that Python calls. Its machine code is kept on disk."""
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    try:
        return numba.njit(function, cache=True, nogil=True, error_model="numpy")
    finally:
        numba.config.CACHE_DIR = usual


def inner(function: Function) -> Function:
    """A compiled function that only kernels call, which is quicker to compile."""
    return numba.njit(function, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
