from contextlib import closing
from pathlib import Path

import pytest

from tests.support.simulators import SQLITE_CONFIGURATION, ServerDatabase, write_regions_ini


@pytest.fixture
def database(farshore):
    """Give the open OpenSim.db of a simulator in `bin`, which lists one region, Harbour, at 1000,1000."""
    write_regions_ini("bin/Regions/Regions.ini", {"Harbour": (1000, 1000)})
    Path("bin/OpenSim.ini").write_text(SQLITE_CONFIGURATION)
    opened = ServerDatabase.in_file("bin/OpenSim.db")
    with closing(opened.connection):
        yield opened


@pytest.fixture
def imported(farshore):
    """Give a function that imports into `w`, which must succeed, and returns the summary."""

    def run(*words, world="w"):
        outcome = farshore("import", *words, "-o", world, "--no-bake")
        assert outcome.code == 0, outcome.err
        return outcome.out

    return run


@pytest.fixture
def refused(farshore):
    """Give a function that imports into `w`, which must fail for a cause outside Farshore, and returns the error."""

    def run(*words):
        outcome = farshore("import", *words, "-o", "w", "--no-bake")
        assert outcome.code == 1
        assert "fault in Farshore" not in outcome.err
        return outcome.err

    return run
