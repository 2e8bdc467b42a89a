import pytest

from fugue import formats
from fugue.compose.fugue.planning import plan_completion


@pytest.fixture(scope="session")
def unfinished():
    return formats.load("contrapunctus-14")


@pytest.fixture(scope="session")
def plan(unfinished):
    return plan_completion(unfinished)
