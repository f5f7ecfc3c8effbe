"""Regions that leave their layout."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.support.archives import block, jpeg2000, new_uuid, write_oar
from tests.support.files import contents, ground, map_tile, picture, regions

PLACES = {"A": "5,5", "B": "6,5", "C": "7,5"}
IN_B = 6 * 256 + 100, 5 * 256 + 100
RED = {new_uuid(1): jpeg2000(np.full((8, 8, 3), (255, 0, 0)))}


def write_layout(names, path="grid/Regions.ini", places=PLACES):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(f"[{name}]\nLocation = {places[name]}\n" for name in names))


@pytest.fixture
def grid(farshore):
    """Three listed regions. B has a red block and a lighthouse."""
    write_oar("grid/A.oar", "A", np.full((256, 256), 31))
    tower = block((100, 100, 40), (9, 9, 9), texture=new_uuid(1))
    write_oar("grid/B.oar", "B", np.full((256, 256), 32), RED, objects=[tower])
    write_oar("grid/C.oar", "C", np.full((256, 256), 33))
    write_layout("ABC")
    farshore("import", "grid", "-o", "w", "--no-bake")
    farshore("landmark", "add", "w", "--at", "1700,1400", "--name", "Light")


def import_grid(farshore, *words, source="grid"):
    outcome = farshore("import", source, "-o", "w", "--no-bake", *words)
    assert outcome.code == 0, outcome.err
    return outcome.out


def retired(farshore):
    return farshore("info", "w", "--json").json["retired"]


def landmarks(farshore):
    return [one["at"] for one in farshore("landmark", "list", "w", "--json").json["landmarks"]]


pytestmark = pytest.mark.usefixtures("grid")


def test_it_is_hidden_everywhere_and_comes_back_whole(farshore):
    sources = contents("w/assets/source")
    write_layout("AC")
    assert "Would retire 1 region" in import_grid(farshore, "--dry-run")
    assert retired(farshore) == []
    assert "Retired 1 region that the layout no longer lists: B." in import_grid(farshore)
    assert (list(regions(farshore)), retired(farshore), landmarks(farshore)) == (["A", "C"], ["B"], [])
    assert picture(farshore, (*IN_B, 100), (0, -90), "--all-groups")[1][100, 100] == pytest.approx(80, abs=0.1)
    farshore("export", "w", "-o", "out", "--format", "glb")
    assert {one["name"] for one in json.loads(Path("out/manifest.json").read_text())["objects"]} == {"A", "C"}
    assert "is retired" in farshore("export", "w", "-o", "out", "--region", "B").err
    assert (contents("w/assets/source"), farshore("check", "w").code) == (sources, 0)

    Path("grid/B.oar").unlink()
    write_layout("ABC")
    assert "restored region 'B'" in import_grid(farshore)
    colours, distances = picture(farshore, (*IN_B, 100), (0, -90))
    assert distances[100, 100] == pytest.approx(55.5, abs=0.1)
    assert colours[100, 100, 0] > 3 * colours[100, 100, 1]
    assert (retired(farshore), landmarks(farshore)) == ([], [[1700, 1400, 32]])


def test_removing_it_drops_its_assets(farshore):
    write_layout("AC")
    import_grid(farshore)
    assert "taken" in farshore("region", "rename", "w", "A", "B").err
    assert farshore("region", "remove", "w", "b").code == 0
    farshore("import", "grid", "-o", "fresh", "--no-bake")
    assert (retired(farshore), contents("w/assets/source")) == ([], contents("fresh/assets/source"))


def test_another_region_may_take_its_place_and_it_may_come_back_elsewhere(farshore):
    write_oar("grid/D.oar", "D", np.full((256, 256), 44))
    write_layout("ACD", places=PLACES | {"D": "6,5"})
    import_grid(farshore)
    assert (ground(farshore, IN_B), landmarks(farshore)) == ([44], [])
    write_layout("ABCD", places=PLACES | {"D": "6,5", "B": "6,6"})
    import_grid(farshore)
    assert ground(farshore, IN_B, (IN_B[0], IN_B[1] + 256)) == [44, 32]
    assert landmarks(farshore) == [[1700, 1656, 32]]


def test_it_comes_back_from_a_newer_backup_only_with_replace(farshore):
    write_layout("AC")
    import_grid(farshore)
    write_oar("grid/B.oar", "B", np.full((256, 256), 50), saved=1_700_000_000)
    write_layout("ABC")
    assert "--replace" in farshore("import", "grid", "-o", "w").err
    import_grid(farshore, "--replace")
    assert (ground(farshore, IN_B), len(landmarks(farshore))) == ([50], 1)


def test_neither_its_archive_nor_its_map_tile_brings_it_back(farshore):
    Path("grid/map-1-6-5-objects.jpg").write_bytes(map_tile())
    write_layout("AC")
    import_grid(farshore, "--replace")
    assert "Left out B, retired" in import_grid(farshore, "--replace", source="grid/B.oar")
    assert list(regions(farshore)) == ["A", "C"]


def test_the_last_listed_region_does_not_take_a_retired_ones_file(farshore):
    Path("grid/A.oar").unlink()
    Path("grid/C.oar").unlink()
    write_layout("A")
    import_grid(farshore, "--replace")
    assert (retired(farshore), ground(farshore, (1300, 1300))) == (["B", "C"], [31])


def test_a_layout_never_retires_another_sources_regions(farshore):
    import_grid(farshore, "--cell", "9,9", source=write_oar("alone.oar", "Alone"))
    write_layout("CD", "other/Regions.ini", PLACES | {"D": "8,5"})
    import_grid(farshore, source="other")
    write_layout("AB")
    import_grid(farshore)
    assert (sorted(regions(farshore)), retired(farshore)) == (["A", "Alone", "B", "C", "D"], [])


def test_a_renamed_region_is_still_listed(farshore):
    farshore("region", "rename", "w", "B", "Bee")
    import_grid(farshore)
    assert retired(farshore) == []
    write_layout("AC")
    import_grid(farshore)
    assert retired(farshore) == ["Bee"]
    write_layout("ABC")
    import_grid(farshore)
    assert sorted(regions(farshore)) == ["A", "Bee", "C"]


def test_deleting_one_of_many_layout_files_retires_its_region(farshore):
    Path("grid/Regions.ini").unlink()
    for name in "ABC":
        write_layout(name, f"grid/{name}/Region.ini")
    import_grid(farshore)
    import_grid(farshore, source="grid/A/Region.ini")
    assert retired(farshore) == []
    shutil.rmtree("grid/B")
    import_grid(farshore)
    assert retired(farshore) == ["B"]


def test_a_layout_is_recognised_after_a_move_and_in_dated_folders(farshore):
    shutil.move("grid", "2026-01-04")
    write_layout("AB", "2026-01-04/Regions.ini")
    import_grid(farshore, source="2026-01-04")
    assert retired(farshore) == ["C"]
    write_layout("A", "2026-01-11/Regions.ini")
    import_grid(farshore, source="2026-01-11")
    assert retired(farshore) == ["B", "C"]
