"""Fixtures for the tests of what is drawn."""

import pytest

from tests.support.raycast import Terrain


@pytest.fixture(scope="package")
def terrain(hills):
    """The source heights of `hill_world`, for ray casts."""
    return Terrain(hills)
