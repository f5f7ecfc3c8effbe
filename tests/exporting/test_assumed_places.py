"""What is withheld for a region whose place nobody gave."""

import json
from pathlib import Path

from tests.exporting.site import all_assets, upload
from tests.support.archives import write_oar


def indexed_places():
    return [entry["region_loc"] for entry in json.loads(Path("out/miniatures.json").read_text())["impostors"]]


def test_no_index_and_no_map_tile_until_the_place_is_given(farshore):
    farshore("import", write_oar("a.oar"), "-o", "w")
    assert "--cell" in farshore("export", "w", "-o", "out", "--format", "sculpt").out
    upload(farshore, all_assets())
    assert "--cell" in farshore("uploads", "index", "w").err
    assert "--cell" in farshore("export", "w", "-o", "out", "--format", "maptiles").err
    assert "--cell" in farshore("export", "w", "-o", "out", "--format", "oar").out
    assert Path("out/miniatures.oar").exists()
    assert not Path("out/miniatures.json").exists()
    assert "--replace" in farshore("export", "w", "-o", "out", "--cell", "7,9").err

    assert farshore("import", "a.oar", "-o", "w", "--cell", "7,9", "--replace").code == 0
    assert "--cell" not in farshore("export", "w", "-o", "out", "--format", "oar").out
    assert indexed_places() == [[7 * 256, 9 * 256]]


def test_the_place_can_be_where_it_was_assumed(farshore):
    farshore("import", write_oar("a.oar"), "-o", "w")
    farshore("import", "a.oar", "-o", "w", "--cell", "0,0", "--replace")
    farshore("export", "w", "-o", "out", "--format", "oar")
    assert indexed_places() == [[0, 0]]


def test_a_file_is_placed_by_the_export_itself(farshore):
    farshore("export", write_oar("a.oar"), "-o", "out", "--format", "oar", "--cell", "7,9")
    assert indexed_places() == [[7 * 256, 9 * 256]]


def test_one_unplaced_region_is_left_off_the_map_and_takes_the_earlier_index_away(farshore):
    farshore("import", write_oar("a.oar"), "-o", "w", "--cell", "7,9")
    farshore("export", "w", "-o", "out", "--format", "oar")
    farshore("import", write_oar("b.oar", "Stray"), "-o", "w")
    assert "Stray" in farshore("export", "w", "-o", "out", "--format", "maptiles").out
    assert [path.name for path in Path("out").glob("map-1-*")] == ["map-1-7-9-objects.jpg"]
    farshore("export", "w", "-o", "out", "--format", "oar")
    assert not Path("out/miniatures.json").exists()
