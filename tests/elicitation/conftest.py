import pytest

from tests.support.data import instances
from tests.support.materials import material


@pytest.fixture(scope="session")
def rich():
    return material(instances())


@pytest.fixture(scope="session")
def binary():
    return material(instances(classes=("sick", "well")))
