"""A host's process, and worlds for it to show."""

import numpy as np
import pytest

from tests.api.sites import Site
from tests.support import archives, terrains
from tests.support.hosts import host_process
from tests.support.raycast import Terrain

GRID = 256_000.0  # Metres from the world's 0,0 to the hills.


@pytest.fixture(scope="package")
def host():
    with host_process() as run:
        yield run


@pytest.fixture(scope="package")
def hills(tmp_path_factory):
    """768 m of hills and lakes, far from the world's 0,0. They are not baked, which is left to the Landscape."""
    heights = terrains.rough(768, seed=3)
    water = float(np.percentile(heights, 25))
    with terrains.imported_world(tmp_path_factory.mktemp("hills"), heights, water=water, cell=(1000, 1000)) as world:
        return Site(world.folder, Terrain(heights), water, (GRID, GRID))


@pytest.fixture(scope="package")
def mountains(tmp_path_factory):
    """A slope that climbs northward for 30 km."""
    y, x = np.mgrid[:768, :768]
    heights = (y * 3.0 + 150 * np.sin(x / 25) + 200).astype(np.float32)
    with terrains.imported_world(tmp_path_factory.mktemp("mountains"), heights, spacing=40.0, water=0.0) as world:
        return Site(world.folder, Terrain(heights, 40.0), 0.0, (0.0, 0.0))


@pytest.fixture(scope="package")
def lake(tmp_path_factory):
    """Three regions of flat bed. The easternmost has its water 15 m above the sea of the other two."""
    from farshore import import_world

    folder = tmp_path_factory.mktemp("lake")
    for col, water in enumerate((20, 20, 35)):
        archive = archives.write_oar(folder / f"{col}.oar", f"Bed {col}", np.zeros((256, 256)), water=water)
        import_world(archive, folder / "world", cell=(col, 0), no_bake=True)
    return Site(folder / "world", Terrain(np.zeros((256, 768))), 20.0, (0.0, 0.0))


@pytest.fixture(scope="package")
def plain(tmp_path_factory):
    heights = np.full((256, 256), 30, np.float32)
    with terrains.imported_world(tmp_path_factory.mktemp("plain"), heights, water=20.0) as world:
        return Site(world.folder, Terrain(heights), 20.0, (0.0, 0.0))
