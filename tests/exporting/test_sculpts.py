"""The target `sculpt`, from its files to an index."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from farshore.geometry.sculpts import sculpted
from tests.exporting.site import ODD_NAME, all_assets, heights, upload
from tests.support.archives import jpeg2000, linked, part, texture_entry, write_oar
from tests.support.files import picture

pytestmark = pytest.mark.usefixtures("site_world")

PLANE = 3  # a sculpt's type
TOWER = np.array([200, 316])  # metres from the world's corner


def pixels_of(names, key):
    (path,) = Path("out").rglob(names[key] + ".*")
    with Image.open(path) as image:
        return np.asarray(image)


def uploaded_sculpts(farshore):
    """Export and record everything. Return the assets' names by their UUIDs, and the entries of the index."""
    assert farshore("export", "w", "-o", "out", "--format", "sculpt").code == 0
    names = upload(farshore, all_assets())
    return names, farshore("uploads", "index", "w").json["impostors"]


def test_sculpts_placed_by_the_index_alone_match_the_ground_and_the_tower(farshore):
    names, entries = uploaded_sculpts(farshore)
    assert {(entry["impostor_lod"], *entry["region_size"]) for entry in entries} == {
        (0, 768, 256),
        (0, 256, 256),
        (1, 512, 512),
        (2, 1024, 1024),
    }
    for entry in entries:
        assert entry["mesh_uuid"] is None
        assert len(entry["faces"]) == 1
        (face,) = sculpted(pixels_of(names, entry["sculpt_uuid"])[::-1], PLANE, 32)
        corner = (*np.subtract(entry["region_loc"], 256_000), entry["elevation_offset"])
        placed = (face.vertices[:, :3] + 0.5) * entry["scale"] + corner
        x, y, z = placed.T
        assert (np.ptp(x), np.ptp(y)) == pytest.approx(entry["region_size"])
        assert (face.vertices[:, 5] > 0).all(), "it faces up"
        is_bare = (np.linalg.norm(placed[:, :2] - TOWER, axis=1) > 40) & (x < 765) & (y < 510)
        tolerance = max(1, entry["region_size"][0] / 512)  # A larger tile is true to half its texel.
        assert np.abs(z - heights(x, y))[is_bare].max() < tolerance
        assert (z[(x > 772) | (y > 516)] < entry["water_height"]).all()
        if entry["name"] == ODD_NAME and entry["impostor_lod"] == 0:
            assert z.max() == pytest.approx(95, abs=0.5)
            assert placed[z > 90, :2].mean(axis=0) == pytest.approx(TOWER, abs=4)
    assert "Nothing has changed" in farshore("export", "w", "-o", "out", "--format", "sculpt").out
    assert "Nothing is missing" in farshore("uploads", "missing", "w").out


def test_a_rezzed_sculpt_has_its_red_roof_on_its_tower(farshore):
    names, entries = uploaded_sculpts(farshore)
    (entry,) = (entry for entry in entries if entry["name"] == ODD_NAME and entry["impostor_lod"] == 0)
    shape = entry["sculpt_uuid"]
    texture = entry["faces"][0]["base_texture_uuid"]
    middle = 128, 128, entry["elevation_offset"] + entry["scale"][2] / 2
    prim = linked(part(middle, entry["scale"], entry=texture_entry(texture), sculpt=(shape, PLANE)))
    assets = {key: jpeg2000(pixels_of(names, key)) for key in (shape, texture)}
    farshore("import", write_oar("rezzed.oar", assets=assets, objects=[prim]), "-o", "rezzed")
    colours, distances = picture(farshore, (200, 60, 150), (0, -90), world="rezzed")
    assert 150 - distances[100, 100] == pytest.approx(95, abs=0.5)
    assert colours[100, 100, 0] > 2 * colours[100, 100, 1]


def test_a_picture_is_uploaded_once_for_both_forms_and_a_whole_mesh_wins(farshore):
    names, _ = uploaded_sculpts(farshore)
    farshore("export", "w", "-o", "out", "--region", "B1")
    (model,) = set(all_assets()) - set(names.values())
    assert model.startswith("RM")
    upload(farshore, [model])
    entries = farshore("uploads", "index", "w").json["impostors"]
    assert [(entry["name"], entry["sculpt_uuid"]) for entry in entries if entry["mesh_uuid"]] == [("B1", None)]


def test_the_uploads_commands_say_that_they_speak_of_meshes_until_a_sculpt_is_recorded(farshore):
    farshore("export", "w", "-o", "out", "--format", "sculpt")
    for command in ("missing", "index"):
        assert "speaks of an export as meshes" in farshore("uploads", command, "w").err
    first, *others = (name for name in all_assets() if name.startswith("RS"))
    upload(farshore, [first])
    outcome = farshore("uploads", "missing", "w")
    assert set(others) < set(outcome.out.split())
    assert "meshes" not in outcome.err
