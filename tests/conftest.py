"""Fixtures for all the tests: the command line, and a large world of hills."""

import json
import logging
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import settings

from farshore.cli.main import main
from farshore.world.cells import CELL
from tests.support import terrains

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--renew", action="store_true", help="write the reference pictures anew")


class Outcome(NamedTuple):
    """A command's exit status, standard output and standard error."""

    code: int
    out: str
    err: str

    @property
    def json(self):
        """What a command that succeeded printed with --json."""
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def farshore(capfd, tmp_path, monkeypatch):
    """Give a function that runs the command line in this process, in an empty folder, with its own cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: _made_folder(tmp_path / "cache"))

    def run(*words):
        capfd.readouterr()  # This drops what was printed before.
        with pytest.raises(SystemExit) as ending:
            main([str(word) for word in words])
        printed = capfd.readouterr()
        return Outcome(ending.value.code, printed.out, printed.err)

    yield run
    logging.getLogger("farshore").handlers.clear()


def _made_folder(folder):
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture(scope="session")
def hills():
    """Give the heights of 12 by 12 cells of hills, with a round plateau whose cliffs cross many borders of cells."""
    side = 12 * CELL
    plateau_radius = 250
    cliff_height = 45
    cliff_width = 12
    y, x = np.ogrid[:side, :side]
    within_rim = plateau_radius - np.hypot(x - 2000, y - 1150)
    up_the_cliff = np.clip(within_rim, 0, cliff_width).astype(np.float32)
    return terrains.rough(side, seed=5) + cliff_height * up_the_cliff / cliff_width


@pytest.fixture(scope="session")
def hill_worlds(hills, tmp_path_factory):
    """Give a function from a south-west cell to a world of the hills there, baked once. The sea is far below."""
    worlds = {}

    def at(cell):
        if cell not in worlds:
            worlds[cell] = terrains.baked_world(tmp_path_factory.mktemp("hills"), hills, cell=cell)
        return worlds[cell]

    return at


@pytest.fixture(scope="session")
def hill_world(hill_worlds):
    """Give the baked world of the hills at the grid's origin."""
    return hill_worlds((0, 0))
