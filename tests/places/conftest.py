import pytest

from physalia_etl.places.locator import Locator


@pytest.fixture(scope="session")
def locator():
    return Locator()
