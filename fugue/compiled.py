"""Loops compiled by Numba, with a cache that heals itself.

Numba's own cache notices a change only in a kernel's file, trusts whatever it reads, and fails without a folder to
write in. This one is stamped with every source that the kernel's module imports, and whatever is stale, damaged or
missing is compiled again. Each compilation is logged at level INFO.
"""

import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from importlib.util import resolve_name
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar, overload
from zlib import crc32

import numba
import numpy as np
from numba.core import caching
from numba.core.runtime import rtsys

from fugue.storage import cache_folder

Function = TypeVar("Function", bound=Callable)

# In a kernel, `int` keeps a narrow type, and Numba would compile whatever it is passed to once more.
wide: Any = np.int64

OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
IMPORT = re.compile(r"^(?:from +(\S+) +)?import +(\([^)]*\)|.*)", re.MULTILINE)


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function, bare or with `numba.njit`'s options. Its machine code is kept unless `cache=False`."""
    if function is None:
        return partial(kernel, **options)
    compiled = numba.njit(function, **OPTIONS | options | {"cache": False})
    if options.get("cache", True):
        compiled._cache = _Cache(function)
    return compiled


inner = kernel(cache=False, no_cpython_wrapper=True)  # Quicker to compile, for a function that only kernels call.
leaf = kernel(
    cache=False, no_cpython_wrapper=True, _nrt=False
)  # Quicker again, if it neither makes nor returns arrays.


class _Locator(caching._CacheLocator):
    def __init__(self, function: Callable, file: str) -> None:
        self.module, self._py_file = function.__module__, file

    @classmethod
    def from_function(cls, function: Callable, file: str) -> "_Locator":
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(_folder(Path(self._py_file).parent))

    def get_source_stamp(self) -> bytes:
        return _stamp(self.module)

    def get_disambiguator(self) -> str:
        return self.module


class _Files(caching.IndexDataCacheFile):
    """Each ends in a checksum, since damaged machine code would crash the process."""

    def _dump(self, contents: Any) -> bytes:
        data = super()._dump(contents)
        return data + self._checksum(data)

    def _load_data(self, name: str) -> Any:
        data = Path(self._data_path(name)).read_bytes()
        return super()._load_data(name) if data[-4:] == self._checksum(data[:-4]) else None

    def _load_index(self) -> dict:
        try:
            return dict(super()._load_index())
        except Exception:  # Damage can raise anything.
            return {}

    def _checksum(self, data: bytes) -> bytes:
        return crc32(data, crc32(self._source_stamp)).to_bytes(4)


class _Cache(caching.FunctionCache):
    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes = [_Locator]

    def __init__(self, function: Callable) -> None:
        super().__init__(function)
        self._cache_file = _Files(self.cache_path, self._impl.filename_base, _stamp(function.__module__))

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import all that it can compile, which takes longer than a take. The runtime is enough."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            found = self._load_overload(signature, context)
            if found is not None:
                return found
        logging.getLogger(__name__).info("compiling %s", self._py_func.__qualname__)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, result)


@cache
def _folder(sources: Path) -> Path:
    """Beside the sources if they can be written to, or else among the user's caches."""
    folder = Path(numba.config.CACHE_DIR or sources / "__pycache__")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
        return folder
    return cache_folder() / "kernels"


@cache
def _stamp(module: str) -> bytes:
    """Of the module's source, and of all in its package that it imports, however indirectly."""
    found, waiting = set(), {module}
    while waiting:
        found |= waiting
        waiting = {name for each in waiting for name in _imports(each)} - found
    return sha256("".join(map(_source, sorted(found))).encode()).digest()


def _imports(module: str) -> Iterator[str]:
    """Going by the files: what has been imported so far depends on where the program began."""
    package, file = module.partition(".")[0], _file(module)
    parent = module if file and file.stem == "__init__" else module.rpartition(".")[0]
    for origin, names in IMPORT.findall(_source(module)):
        origin = origin and resolve_name(origin, parent)
        named = (origin, *(f"{origin}.{name}".lstrip(".") for name in re.findall(r"[\w.]+", names)))
        yield from (name for name in named if name.partition(".")[0] == package and _file(name))


@cache
def _file(module: str) -> Path | None:
    package, *inside = module.split(".")
    root = getattr(sys.modules[package], "__file__", None)
    if not root or not inside:
        return Path(root) if root else None
    path = Path(root).parent.joinpath(*inside)
    return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), None)


@cache
def _source(module: str) -> str:
    file = _file(module)
    return file.read_text("utf-8") if file else ""
