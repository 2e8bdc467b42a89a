import importlib.util
import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).parents[2] / "shared"

for threads in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):  # `make test` has several processes already.
    os.environ.setdefault(threads, "1")

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    """The longest test goes first, so that no process is left alone with it at the end."""
    items.sort(key=lambda item: item.path.name != "test_wandering.py")


def require(present, reason):
    """Skip for want of something outside the project, except in CI, where everything must be there."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Keep the tests out of the user's own work and cache. Parallel workers share their fitted models."""
    os.environ["FUGUE_DATA"] = str(tmp_path_factory.mktemp("data"))
    own = tmp_path_factory.getbasetemp()
    os.environ.setdefault("FUGUE_CACHE", str((own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "cache"))


@pytest.fixture(scope="session")
def shared():
    require(SHARED.is_dir(), "needs the reference material in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def judge(shared):
    """The outside judge, as a module."""
    spec = importlib.util.spec_from_file_location("judge", shared / "tools" / "judge.py")
    module = sys.modules["judge"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="session")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    require(path, "needs Chromium on the PATH")
    return path
