"""When `ensure_baked` bakes, for each need."""

import shutil
from contextlib import contextmanager

import numpy as np
import pytest

from farshore.baking.staleness import BakeNeed, ensure_baked, is_stale
from farshore.geometry.pose import Pose
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import Settings
from farshore.world.records import Draft
from farshore.world.schema import ImpostorTable
from farshore.world.world import UnwritableError, World
from tests.support import terrains
from tests.support.archives import block, write_oar
from tests.support.built_up import impostor_rows
from tests.support.files import contents


@pytest.fixture
def world(tmp_path):
    """A world of one cell that was never baked."""
    with terrains.imported_world(tmp_path, np.full((256, 256), 30, np.float32)) as world:
        yield world


def bake_and_make_stale(world):
    ensure_baked(world)
    world.set_properties(baked=0)


@contextmanager
def another_writer(folder):
    with World(folder) as other, other.writing():
        yield


@pytest.mark.parametrize("need", BakeNeed)
def test_a_new_world_is_baked_unless_an_edit_asks(world, need):
    ensure_baked(world, need)
    assert is_stale(world) == (need is BakeNeed.CURRENT_IF_BAKED_BEFORE)


@pytest.mark.parametrize("need", BakeNeed)
def test_a_stale_world_is_baked_unless_any_bake_will_do(world, need):
    bake_and_make_stale(world)
    ensure_baked(world, need)
    assert is_stale(world) == (need in (BakeNeed.OPENING_VIEW, BakeNeed.WHOLE_GROUND))


def test_a_current_world_needs_no_writing(world):
    ensure_baked(world, BakeNeed.CURRENT_WITH_SMALL_GROUPS)
    with another_writer(world.folder):
        for need in BakeNeed:
            ensure_baked(world, need)
    assert world.properties.bakes == 1


def test_small_groups_are_baked_only_when_one_is_asked_for(world):
    ensure_baked(world)
    ensure_baked(world, BakeNeed.CURRENT_WITH_SMALL_GROUPS, group=999)
    assert not world.properties.bakes_small
    ensure_baked(world, BakeNeed.CURRENT_WITH_SMALL_GROUPS)
    assert world.properties.bakes_small


def test_only_a_viewer_settles_for_the_last_bake_and_only_if_there_is_one(world, caplog):
    with another_writer(world.folder), pytest.raises(UnwritableError):
        ensure_baked(world, BakeNeed.CURRENT_IF_WRITABLE)
    bake_and_make_stale(world)
    with another_writer(world.folder):
        ensure_baked(world, BakeNeed.CURRENT_IF_WRITABLE)
        assert "as it was last baked" in caplog.text
        with pytest.raises(UnwritableError):
            ensure_baked(world, BakeNeed.CURRENT)


def test_drafts_show_all_land_and_objects_and_end_as_one_whole_bake_does(farshore, tmp_path):
    hills = 30 + terrains.rough(3072)[:1024] / 10
    write_oar("a.oar", heights=hills, objects=[block((2700, 500, 150), (30, 30, 200))])
    assert farshore("import", "a.oar", "-o", "w", "--no-bake").code == 0
    start = Pose(300.0, 512.0, 400.0, 90, -15)
    with World(tmp_path / "w") as world:
        world.set_properties(start=start)
    shutil.copytree("w", "whole")
    assert farshore("bake", "whole").code == 0

    def distances_in(name):
        with World(tmp_path / name) as world, OffscreenRenderer(world, Settings.load(size=(320, 180))) as renderer:
            renderer.aim(start)
            return renderer.distances()

    whole = distances_in("whole")
    tower = np.s_[48:66, 160]
    assert np.abs(whole[tower] - 2400).max() < 100
    for need, draft in [(BakeNeed.OPENING_VIEW, Draft.COARSE), (BakeNeed.WHOLE_GROUND, Draft.NO_OVERFLIGHTS)]:
        with World(tmp_path / "w") as world:
            ensure_baked(world, need)
            assert is_stale(world)
            assert world.properties.draft is draft
        assert impostor_rows("w", ImpostorTable.col, level="high") == []
        distances = distances_in("w")
        assert np.isclose(distances, whole, rtol=0.02).mean() > 0.99  # The rest lie along ridges.
        np.testing.assert_allclose(distances[tower], whole[tower], rtol=0.01)
    assert farshore("bake", "w").code == 0
    assert contents("w/assets") == contents("whole/assets")
