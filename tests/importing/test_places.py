"""An archive holds no place on its grid. It goes where another source knows it to lie, or its place is assumed."""

import json
from pathlib import Path

import pytest

from farshore.world.snapshot import Snapshot
from farshore.world.world import World
from tests.support.archives import new_uuid, write_grid_oar, write_oar
from tests.support.files import ground, map_tile, regions, slope, survey

ARCHIVED = {"Quay": (0, 0, new_uuid(1)), "Mill": (1, 0, new_uuid(2)), "Old Farm": (0, 1, new_uuid(3))}
TRUE_PLACES = {"Quay": (1000, 2000), "Mill": (1001, 2000), "Old Farm": (1000, 2001)}


@pytest.fixture
def add(farshore):
    write_grid_oar("grid.oar", ARCHIVED)

    def run(*words):
        outcome = farshore("import", *words, "-o", "w", "--no-bake")
        assert outcome.code == 0, outcome.err
        return outcome.out

    return run


def assumed():
    with World(Path("w")) as world:
        return {name for name, region in Snapshot.of(world).regions.items() if region.assumed_place}


def write_map(cells):
    Path("map").mkdir()
    for col, row in cells:
        Path(f"map/map-1-{col}-{row}-objects.jpg").write_bytes(map_tile())


def write_layout(names):
    rows = [
        f"{name}\t{col}\t{row}\t{uuid}"
        for name, (col, row), (*_, uuid) in zip(names, TRUE_PLACES.values(), ARCHIVED.values(), strict=True)
    ]
    Path("places.tsv").write_text("\n".join(["name\tx\ty\tuuid", *rows]))


def test_alone_its_place_is_assumed_until_the_user_gives_one(farshore, add):
    assert "an assumed place" in add("grid.oar")
    assert assumed() == set(ARCHIVED)
    add("grid.oar", "--replace")
    assert assumed() == set(ARCHIVED)
    add("grid.oar", "--cell", "1000,2000", "--replace")
    assert (regions(farshore), assumed()) == (TRUE_PLACES, set())


@pytest.mark.parametrize(
    "imports", [[("grid.oar", "map")], [("map", "grid.oar")], [("map",), ("grid.oar",)], [("grid.oar",), ("map",)]]
)
def test_it_goes_under_the_map_whose_outline_it_fits(farshore, add, imports):
    write_map([*TRUE_PLACES.values(), (1010, 2000)])
    for sources in imports:
        add(*sources)
    assert (regions(farshore), assumed()) == (TRUE_PLACES | {"1010,2000": (1010, 2000)}, set())
    assert ground(farshore, (256_100, 512_100)) == [30]


def test_a_map_that_it_fits_in_several_ways_does_not_place_it(farshore, add):
    write_map([(col, row) for col in range(1000, 1003) for row in range(2000, 2002)])
    add("grid.oar", "map")
    assert assumed() == set(ARCHIVED)
    assert len(regions(farshore)) == 9


def test_a_survey_of_one_region_places_all_and_gives_way(farshore, add):
    Path("mill.json").write_text(json.dumps(survey(slope(65, 65), "Mill", TRUE_PLACES["Mill"])))
    add("grid.oar", "mill.json")
    assert (regions(farshore), assumed()) == (TRUE_PLACES, set())
    assert ground(farshore, (256_300, 512_100)) == [30]


def test_regions_that_were_renamed_since_are_known_by_their_uuids(farshore, add):
    names = ["Mill", "Quay", "New Farm"]
    write_layout(names)
    expected = dict(zip(names, TRUE_PLACES.values(), strict=True))
    add("grid.oar", "places.tsv")
    assert regions(farshore) == expected
    add("grid.oar", "--replace")
    assert (regions(farshore), assumed()) == (expected, set())


def test_a_region_that_its_layout_renames_keeps_its_landmarks(farshore, add):
    write_layout(ARCHIVED)
    add("grid.oar", "places.tsv")
    assert farshore("landmark", "add", "w", "lighthouse", "--at", "256300,512100").code == 0
    write_layout(["Quay", "Windmill", "Old Farm"])
    assert "'Mill' is now called 'Windmill'" in add("grid.oar", "places.tsv")
    (landmark,) = farshore("landmark", "list", "w", "--json").json["landmarks"]
    assert landmark["region"] == "Windmill"


def test_an_archive_beside_known_land_is_assumed_and_that_land_is_not(add):
    add("grid.oar", "--cell", "1000,2000")
    add(write_oar("harbour.oar"))
    assert assumed() == {"Harbour"}
