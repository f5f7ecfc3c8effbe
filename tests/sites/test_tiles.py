"""A site's 3D Tiles are true to the world, closed, and valid."""

import io
import json
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from farshore.exporting.textures import png_file
from tests.sites.grid import CORNER, TOWER_TOP, WATER, heights
from tests.sites.reading import every_tile, first_hits, leaves, top_tiles
from tests.support import terrains
from tests.support.browser import PACKAGES
from tests.support.files import write_r32

DOWN = np.array([0, 0, -1.0])
EAST = np.array([1.0, 0, 0])
ABOVE = 2000.0
VALIDATING = """
const [, validator, ...paths] = process.argv;
const reports = paths.map((path) => require(validator).validateBytes(require("fs").readFileSync(path)));
Promise.all(reports).then((all) => console.log(JSON.stringify(all.map((report) => report.issues))));
"""


@pytest.fixture(scope="module")
def tops(published):
    return top_tiles(published / "site/tileset.json")


def surface_of(tile, places):
    origins = np.column_stack([places, np.full(len(places), ABOVE)])
    return ABOVE - first_hits(tile.corners(without=["structures"]), origins, DOWN)


def places_in(tile, count):
    """Return places on samples of the finest tiles under a tile, in metres."""
    random = np.random.default_rng(1)
    cells = leaves([tile])
    corners = np.array([cells[number].low[:2] for number in random.integers(len(cells), size=count)]).round()
    return corners + random.integers(1, 255, (count, 2))


def test_every_tile_is_within_its_error_of_the_ground_or_the_water(tops):
    assert len(leaves(tops)) == 9
    for tile in every_tile(tops):
        places = places_in(tile, 150)
        truth = np.maximum(heights(*(places - CORNER).T), WATER)
        assert np.abs(surface_of(tile, places) - truth).max() <= tile.error + 0.01
        assert all(child.error < tile.error for child in tile.children)
    assert max(tile.error for tile in leaves(tops)) < 0.8


def test_deferred_meshes_are_as_true(farshore, monkeypatch):
    monkeypatch.setattr("farshore.baking.cells._MIN_CELLS_TO_DEFER", 1)
    y, x = np.mgrid[:512, :768]
    ground = 40 + 12 * np.sin(x / 40) * np.sin(y / 55)
    farshore("import", write_r32("a.r32", ground), "--samples", "768x512", "-o", "w")
    assert farshore("publish", "w", "-o", "site").code == 0
    for tile in leaves(top_tiles("site/tileset.json")):
        places = places_in(tile, 300)
        x, y = places.T.astype(int)
        assert np.abs(surface_of(tile, places) - ground[y, x]).max() <= tile.error + 0.01


def test_a_world_of_another_spacing_has_its_true_size(farshore):
    ground = terrains.rough(512) + 500
    farshore("import", write_r32("a.r32", ground), "--spacing", "30", "-o", "w")
    assert farshore("publish", "w", "-o", "site").code == 0
    (top,) = top_tiles("site/tileset.json")
    (height,) = surface_of(top, np.array([[400 * 30, 100 * 30]]))
    assert abs(height - ground[100, 400]) <= top.error


def test_boxes_hold_their_meshes_and_their_children(tops):
    for tile in every_tile(tops):
        points = np.vstack([tile.corners().reshape(-1, 3), *((child.low, child.high) for child in tile.children)])
        assert (points >= tile.low - 0.03).all()
        assert (points <= tile.high + 0.03).all()


@pytest.mark.parametrize("direction", [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
def test_no_ray_from_the_side_passes_under_a_tile_s_surface(tops, direction):
    """So there is no crack beside any neighbour, whatever its level."""
    direction = np.array(direction, float)
    for tile in leaves(tops):
        middle = (tile.low + tile.high)[:2] / 2
        along = np.linspace(-120, 120, 25)[:, None] * direction[1::-1]
        on_edge = middle - direction[:2] * 127.99 + along
        tops_of_edge = surface_of(tile, on_edge)
        dry = tops_of_edge > WATER + 0.3
        for share in (0.02, 0.5, 0.98):
            origins = np.column_stack([on_edge - direction[:2], WATER + 0.1 + (tops_of_edge - WATER - 0.2) * share])
            assert first_hits(tile.corners(without=["structures"]), origins[dry], direction) == pytest.approx(
                0.99, abs=0.01
            )


def test_a_step_inside_a_tile_is_a_bare_wall_up_to_its_top(tops):
    (tile,) = [tile for tile in every_tile(tops) if len(leaves([tile])) == 4 and tile.high[0] > CORNER + 1000]
    (top,) = surface_of(tile, np.array([[CORNER + 768.01, CORNER + 400]]))
    walls = tile.corners(without=["ground"])
    assert first_hits(walls, [(CORNER + 758, CORNER + 400, top - 0.1)], EAST) == pytest.approx(10, abs=0.01)


def test_buildings_cutouts_and_night_lights_are_at_every_level(tops):
    x, y, z = TOWER_TOP
    over_town = [tile for tile in every_tile(tops) if (tile.low[:2] < (x, y)).all() and (tile.high[:2] > (x, y)).all()]
    assert len(over_town) == 5
    for tile in over_town:
        assert ABOVE - first_hits(tile.corners(), [(x, y, ABOVE)], DOWN) == pytest.approx(z, abs=0.5)
        materials = [mesh.visual.material for mesh in tile.meshes() if mesh.visual.material.name == "structures"]
        assert "MASK" in [material.alphaMode for material in materials]
        assert np.asarray(materials[0].emissiveTexture)[..., 0].max() > 200


@pytest.mark.skipif(not (PACKAGES.is_dir() and shutil.which("node")), reason="needs npm's packages")
def test_khronos_s_validator_has_no_complaint(tops):
    (validator,) = PACKAGES.glob("gltf-validator@*")
    paths = [tile.path for tile in every_tile(tops)]
    reports = json.loads(subprocess.check_output(["node", "-e", VALIDATING, validator, *paths]))
    assert len(reports) == len(paths)
    assert [message for report in reports for message in report["messages"] if message["severity"] < 2] == []


def test_a_palette_keeps_the_colour_beside_each_cutout_under_its_clear_pixels():
    pixels = np.zeros((64, 64, 4), np.uint8)
    pixels[:, :8] = (0, 0, 250, 255)
    pixels[:, -8:] = (250, 250, 0, 255)
    file = png_file(pixels, "atlas", 64, with_palette=True)
    row = np.asarray(Image.open(io.BytesIO(file.content)).convert("RGBA"))[0]
    assert row[[7, 8, -9, -8]].tolist() == [[0, 0, 250, 255], [0, 0, 250, 0], [250, 250, 0, 0], [250, 250, 0, 255]]
