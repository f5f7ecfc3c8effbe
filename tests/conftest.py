import json
import logging
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import settings

from farshore.cli.main import main
from tests.support import terrains

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--renew", action="store_true", help="write the reference pictures anew")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def farshore(capfd, tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty folder, with its own cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: _made(tmp_path / "cache"))

    def run(*words):
        capfd.readouterr()
        with pytest.raises(SystemExit) as ending:
            main([str(word) for word in words])
        return Outcome(ending.value.code, *capfd.readouterr())

    yield run
    logging.getLogger("farshore").handlers.clear()


def _made(folder):
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture(scope="session")
def hills():
    """3,072² of rough hills, with a plateau whose cliffs cross many borders between cells."""
    heights = terrains.rough(3072, seed=5)
    y, x = np.ogrid[:3072, :3072]
    return heights + 45 * np.clip(250 - np.hypot(x - 2000, y - 1150), 0, 12).astype(np.float32) / 12


@pytest.fixture(scope="session")
def hill_worlds(hills, tmp_path_factory):
    """The hills, baked once for each south-west cell that is asked for. The sea is far below."""
    worlds = {}

    def at(cell):
        if cell not in worlds:
            worlds[cell] = terrains.baked_world(tmp_path_factory.mktemp("hills"), hills, cell=cell)
        return worlds[cell]

    return at


@pytest.fixture(scope="session")
def hill_world(hill_worlds):
    return hill_worlds((0, 0))
