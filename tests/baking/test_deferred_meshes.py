"""A large world leaves its gentle cells' meshes until they are needed, and shows and exports the same for it."""

import shutil

import numpy as np
import pytest
from PIL import Image

from farshore.baking.baker import bake
from farshore.terrain.noise import noise
from farshore.world.records import DEFERRED
from farshore.world.world import World
from tests.support import terrains
from tests.support.files import contents

WORLDS = ("deferred", "ahead")
ROUGH_CELL = (0, 0)


def deferred_cells(folder):
    with World(folder) as world:
        return {(col, row) for col, row, mesh in world.sql("SELECT col, row, mesh FROM impostor") if mesh == DEFERRED}


@pytest.fixture
def worlds(tmp_path, monkeypatch):
    """The worlds `deferred` and `ahead`, of 5 x 2 gentle cells with a step. One cell is rough."""
    monkeypatch.setattr("farshore.baking.cells._MIN_CELLS_TO_DEFER", 10)
    heights = 60 + 15 * noise(3, 1280, longest=600, shortest=12, falloff=2.2)[:512]
    heights[:, 1024:] += 25
    heights[:200, :200] += np.random.default_rng(0).normal(0, 0.3, (200, 200))
    terrains.imported_world(tmp_path / "deferred", heights).index.close()
    shutil.copytree(tmp_path / "deferred", tmp_path / "ahead")
    for name in WORLDS:
        with World(tmp_path / name) as world:
            bake(world, all_meshes=name == "ahead")


def test_only_gentle_cells_are_deferred_and_they_look_the_same(farshore, worlds, tmp_path):
    assert deferred_cells(tmp_path / "deferred") == set(np.ndindex(5, 2)) - {ROUGH_CELL}
    assert not deferred_cells(tmp_path / "ahead")
    view = "--at", "100,256,250", "--look", "90,-12", "--size", "320x180", "--quality", "high", "--json"
    frames = [farshore("shot", name, "-o", f"{name}.png", "--depth", f"{name}.npy", *view).json for name in WORLDS]
    assert frames[0]["levels"] == frames[1]["levels"]
    assert frames[0]["levels"]["medium"] and frames[0]["levels"]["tile"]
    deferred, ahead = (np.load(f"{name}.npy") for name in WORLDS)
    assert np.isclose(deferred, ahead, rtol=1e-3).mean() > 0.995
    deferred, ahead = (np.asarray(Image.open(f"{name}.png"), float) for name in WORLDS)
    assert np.abs(deferred - ahead).mean() < 0.2
    assert farshore("check", "deferred").code == 0


@pytest.mark.parametrize("target", ["glb", "scene"])
def test_a_world_that_cannot_be_written_exports_the_same_files(farshore, worlds, tmp_path, target):
    assert farshore("export", "ahead", "-o", "wanted", "--format", target).code == 0
    with World(tmp_path / "deferred") as other, other.writing():
        assert farshore("export", "deferred", "-o", "made", "--format", target).code == 0
    assert deferred_cells(tmp_path / "deferred")
    assert contents("made") == contents("wanted")


def test_an_export_of_everything_bakes_the_meshes_for_good(farshore, worlds, tmp_path):
    assert farshore("export", "deferred", "-o", "out", "--format", "glb").code == 0
    assert farshore("bake", "deferred", "--json").json["built"] == 0
    assert contents("deferred/assets") == contents("ahead/assets")
