"""Reference pictures. After a wanted change, renew them with `scripts/test tests/scene --renew`, and look."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from farshore.baking.baker import bake
from farshore.geometry.pose import Pose
from farshore.importing.importer import import_sources
from farshore.importing.source import ImportOptions
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import Settings
from farshore.world.world import World
from tests.support import terrains
from tests.support.towns import town_source

FOLDER = Path(__file__).parent / "pictures"
SHOTS = {
    "street": (Pose(300, 215, 50, 25, -8), 9.0),
    "sunset": (Pose(1500, 300, 90, 275, 0), 17.7),
    "night": (Pose(250, -150, 110, 15, -8), 23.0),
    "under water": (Pose(400, 100, 12, 0, 20), 11.0),
}


@pytest.fixture(scope="module")
def island(tmp_path_factory):
    """A town on the south shore of a hill."""
    folder = tmp_path_factory.mktemp("look") / "w"
    y, x = np.mgrid[:1024, :768]
    dome = (1 - np.hypot((x - 384) / 340, (y - 720) / 290)).clip(0)
    heights = 5 + dome**0.7 * (40 + terrains.rough(1024)[:, :768])
    terrains.imported_world(folder, heights.astype(np.float32), water=20).index.close()
    import_sources(folder, [town_source()], ImportOptions(cell=(1, 1), replace=True))
    with World(folder) as world:
        bake(world)
        yield world


@pytest.mark.parametrize("name", SHOTS)
def test_it_looks_as_it_did(island, name, request, tmp_path):
    pose, hour = SHOTS[name]
    with OffscreenRenderer(island, Settings.load(size=(640, 360), quality="medium", hour=hour)) as renderer:
        renderer.aim(pose)
        picture = Image.fromarray(renderer.picture()).reduce(4)  # drivers differ in single pixels
    if request.config.getoption("--renew"):
        picture.save(FOLDER / f"{name}.png")
    with Image.open(FOLDER / f"{name}.png") as reference:
        difference = np.abs(np.asarray(picture, int) - reference)
    Image.fromarray((difference * 8).clip(0, 255).astype(np.uint8)).save(tmp_path / "difference.png")
    assert difference.mean() < 2.5 and np.percentile(difference, 99) < 24, f"See {tmp_path / 'difference.png'}"
