"""Estate groups, and changing regions by hand."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from farshore.geometry.pose import Pose
from farshore.procedural.continents import Continents
from farshore.procedural.generating import region_names
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import Settings
from farshore.world.schema import ImpostorTable
from farshore.world.world import World
from tests.support.archives import block, jpeg2000, new_uuid, write_oar
from tests.support.files import contents, picture, regions, write_r32


def add(farshore, name, cell, cols, height=60):
    write_r32(f"{name}.r32", np.full((256, cols * 256), height))
    return farshore("import", f"{name}.r32", "--samples", f"{cols * 256}x256", "--cell", cell, "-o", "w")


def groups(farshore):
    return {region["name"]: region["group"] for region in farshore("info", "w", "--json").json["regions"]}


@pytest.fixture
def two_shores(farshore):
    """Six cells along row 0, and five along row 2, with sea between."""
    add(farshore, "south", "0,0", 6)
    assert "5 regions in 1 other group" in add(farshore, "north", "0,2", 5, height=70).out


def sees_north(farshore, *words):
    return picture(farshore, (128, 128, 65), (0, 0), *words)[1][100, 100] < 400


@pytest.mark.usefixtures("two_shores")
def test_one_sees_only_ones_own_group_until_they_are_joined(farshore):
    assert (sees_north(farshore), sees_north(farshore, "--all-groups")) == (False, True)
    farshore("group", "name", "w", "north 0,0", "Mainland")
    farshore("group", "join", "w", "south 3,0", "north 1,0")
    (group,) = farshore("group", "list", "w", "--json").json["groups"]
    assert (group["id"], group["name"], group["regions"], sees_north(farshore)) == (1, "Mainland", 11, True)
    farshore("group", "reset", "w", "south 0,0")
    assert not sees_north(farshore)


@pytest.mark.usefixtures("two_shores")
def test_a_bridging_region_keeps_the_larger_id_and_every_far_cells_assets(farshore):
    def single_cells():
        with World(Path("w")) as world:
            query = ImpostorTable.select(
                ImpostorTable.col, ImpostorTable.row, ImpostorTable.level, ImpostorTable.mesh, ImpostorTable.faces
            )
            return set(world.rows(query.where(ImpostorTable.lod == 0, ImpostorTable.col > 1)))

    before = single_cells()
    add(farshore, "bridge", "0,1", 1)
    assert (set(groups(farshore).values()), single_cells(), len(before)) == ({1}, before, 14)


@pytest.mark.usefixtures("two_shores")
def test_the_group_follows_the_camera_and_stays_over_open_sea(farshore):
    with World(Path("w")) as world, OffscreenRenderer(world, Settings.load(size=(32, 32))) as renderer:
        seen = []
        for y in (128, 300, 500, 600, 300, 128):
            renderer.aim(Pose(128.0, y, 100.0))
            seen.append(sum(renderer.scene.ground.level_counts().values()))
            assert renderer.scene.group == (2 if len(seen) in (4, 5) else 1)
    assert min(seen) > 0


@pytest.mark.usefixtures("two_shores")
def test_separated_regions_are_a_group_of_their_own(farshore):
    farshore("group", "separate", "w", "south 4,0", "south 5,0")
    assert [groups(farshore)[f"south {col},0"] for col in (3, 4, 5)] == [1, 3, 3]
    assert farshore("info", "w", "--json").json["impostors"]["medium"] == 5  # four and two cells need none


def test_removing_a_region_drops_all_that_it_orphans(farshore):
    add(farshore, "south", "0,0", 6)
    before = contents("w/assets")
    texture = {new_uuid(1): jpeg2000(np.full((8, 8, 3), 200))}
    wall = block((9, 9, 110), (9, 9, 9), texture=new_uuid(1))
    extra = write_oar("extra.oar", "extra", np.full((256, 256), 99), texture, objects=[wall])
    farshore("import", extra, "--cell", "6,0", "-o", "w")
    assert texture[new_uuid(1)] in contents("w/assets").values()
    farshore("region", "rename", "w", "EXTRA", "Spare")
    assert "taken" in farshore("region", "rename", "w", "Spare", "south 0,0").err
    assert "no region named 'nowhere'" in farshore("region", "remove", "w", "Spare", "nowhere").err
    assert regions(farshore)["Spare"] == (6, 0)
    farshore("region", "remove", "w", "Spare")
    assert contents("w/assets") == before


@pytest.mark.usefixtures("two_shores")
def test_the_map_is_north_up_with_sea_between(farshore):
    assert farshore("map", "w", "-o", "m.png", "--size", 600).code == 0
    farshore("map", "w", "-o", "n.png", "--size", 600, "--groups", "--names")
    with Image.open("m.png") as plain, Image.open("n.png") as marked:
        pixels, marks = np.asarray(plain).astype(int), np.asarray(marked).astype(int)
    is_land = pixels[50::100, 50::100, 1] > pixels[50::100, 50::100, 2]
    assert is_land.tolist() == [[True] * 5 + [False], [False] * 6, [True] * 6]
    assert (
        np.abs(marks[20, 20] - marks[220, 20]).max() > 30,
        marks.min(axis=2).max(),
        pixels.min(axis=2).max() < 200,
    ) == (True, 255, True)


@pytest.mark.parametrize("count", [1, 2, 7, 31, 500, 28_000])
def test_the_generator_makes_exactly_that_many(count):
    assert len(set(Continents(count, seed=count).cells)) == len(set(region_names(count, 1))) == count


def test_a_generated_world_is_the_same_for_the_same_seed(farshore):
    for name, seed in (("a", 5), ("b", 5), ("c", 6)):
        farshore("generate", "-o", name, "--regions", 32, "--seed", seed, "--no-bake")
    assert contents("a/assets") == contents("b/assets") != contents("c/assets")
    assert "another world" in farshore("generate", "-o", "a", "--regions", 33).err


def test_a_renamed_region_is_still_its_files(farshore):
    farshore("import", write_oar("a.oar", "Alpha"), "-o", "w")
    farshore("region", "rename", "w", "Alpha", "Home")
    assert "Skipped 1 unchanged" in farshore("import", "a.oar", "-o", "w").out
    farshore("import", write_oar("a.oar", "Alpha", np.full((256, 256), 77)), "-o", "w", "--replace")
    facts = farshore("info", "w", "--json", "--at", "9,9").json
    assert ([region["name"] for region in facts["regions"]], facts["points"][0]["ground"]) == (["Home"], 77)


def test_a_small_groups_map_shows_its_buildings_once_it_has_impostors(farshore):
    farshore("import", write_oar("a.oar", objects=[block((128, 128, 40), (60, 60, 4), (255, 0, 0, 255))]), "-o", "w")
    farshore("bake", "w", "--all")
    farshore("map", "w", "-o", "m.png")
    with Image.open("m.png") as chart:
        red, green, _ = chart.getpixel((128, 128))
    assert red > 3 * green
