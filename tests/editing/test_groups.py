"""Joining, separating and naming groups, and what a viewer then sees."""

from pathlib import Path

import pytest

from farshore.geometry.pose import Pose
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import Settings
from farshore.world.export_queries import impostors_in_group
from farshore.world.world import World
from tests.support.files import import_strip, picture


@pytest.fixture(autouse=True)
def two_shores(farshore):
    """Six regions along row 0, and five along row 2, with sea between."""
    import_strip(farshore, "south", "0,0", cols=6)
    assert "5 regions in 1 other group" in import_strip(farshore, "north", "0,2", cols=5, height=70).out


def group_of_each_region(farshore):
    return {region["name"]: region["group"] for region in farshore("info", "w", "--json").json["regions"]}


def sees_north(farshore, *words):
    """Return whether the north shore shows from the south one."""
    distances = picture(farshore, (128, 128, 65), (0, 0), *words).distances
    return distances[100, 100] < 400


def test_one_sees_only_ones_own_group_until_they_are_joined(farshore):
    assert not sees_north(farshore)
    assert sees_north(farshore, "--all-groups")
    farshore("group", "name", "w", "north 0,0", "Mainland")
    assert "Another group is named" in farshore("group", "name", "w", "south 0,0", "Mainland").err
    farshore("group", "join", "w", "south 3,0", "north 1,0")
    (group,) = farshore("group", "list", "w", "--json").json["groups"]
    assert (group["id"], group["name"], group["regions"]) == (1, "Mainland", 11)
    assert sees_north(farshore)
    farshore("group", "reset", "w", "south 0,0")
    assert not sees_north(farshore)


def test_a_bridging_region_keeps_the_larger_id_and_every_far_cells_assets(farshore):
    def assets_of_far_cells():
        with World(Path("w")) as world:
            impostors = impostors_in_group(world, None)
        return {
            (place.block, level): (impostor.mesh, impostor.faces)
            for place, levels in impostors.items()
            for level, impostor in levels.items()
            if place.lod == 0 and place.block.col > 1
        }

    before = assets_of_far_cells()
    assert len(before) == 14
    import_strip(farshore, "bridge", "0,1", cols=1)
    assert set(group_of_each_region(farshore).values()) == {1}
    assert assets_of_far_cells() == before


def test_the_group_follows_the_camera_and_stays_over_open_sea():
    there_and_back = [(128, 1), (300, 1), (500, 1), (600, 2), (300, 2), (128, 1)]  # metres north, and the group
    with World(Path("w")) as world, OffscreenRenderer(world, Settings.load(size=(32, 32))) as renderer:
        for y, group in there_and_back:
            renderer.aim(Pose(128.0, y, 100.0))
            assert renderer.scene.group == group
            assert sum(renderer.scene.ground.level_counts().values()) > 0


def test_separated_regions_are_a_group_of_their_own(farshore):
    farshore("group", "separate", "w", "south 4,0", "south 5,0")
    groups = group_of_each_region(farshore)
    assert [groups[f"south {col},0"] for col in (3, 4, 5)] == [1, 3, 3]
    # Only the north shore has impostors now, since groups of four cells and of two need none.
    assert farshore("info", "w", "--json").json["impostors"]["medium"] == 5
