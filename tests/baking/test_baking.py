"""The bake of bare terrain: its meshes, pictures and reliefs, and what it does and does not do again."""

import io

import numpy as np
import pytest
import trimesh
from PIL import Image

from farshore.baking.baker import bake
from farshore.baking.runner import WorkerOptions
from farshore.world import catalog
from farshore.world.cells import Block
from farshore.world.ground_mesh import unpack_grades
from farshore.world.packing import unpack_maps
from farshore.world.records import Level
from farshore.world.store import Store
from farshore.world.world import World
from tests.support import terrains
from tests.support.files import contents, slope, write_r32
from tests.support.raycast import Terrain


def all_tiles(world):
    """Return the stored tiles of every size, from the top of the pyramid down."""
    tiles = catalog.top_tiles(world, None, ())
    for stored in tiles:
        tiles += catalog.children_of(world, stored.tile)
    return tiles


def block_of(tile):
    return Block(tile.col, tile.row, tile.span, tile.span)


def grades_in_metres(world, stored, level=Level.TILE):
    """Return each grade of a stored tile as a trimesh, in metres on the grid."""
    tile = stored.tile
    size = 256 * tile.span, 256 * tile.span, stored.high - stored.low
    corner = tile.col * 256, tile.row * 256, stored.low
    grades = unpack_grades(world.derived.get(stored.grounds[level].mesh))
    assert all(np.abs(mesh.vertices).max() <= 0.5 for mesh in grades)
    return [trimesh.Trimesh((mesh.vertices + 0.5) * size + corner, mesh.triangles, process=False) for mesh in grades]


def test_flat_land_is_two_triangles_at_every_level(tmp_path):
    with terrains.baked_world(tmp_path, np.full((1024, 1024), 23, np.float32)) as world:
        tiles = all_tiles(world)
        assert sorted(stored.tile.lod for stored in tiles) == [0] * 16 + [1] * 4 + [2]
        assert {len(mesh.faces) for stored in tiles for mesh in grades_in_metres(world, stored)} == {2}


@pytest.mark.parametrize(("x", "y", "rise"), [(701, 333, 120.0), (1023, 1025, 2.0)])
def test_a_peak_keeps_its_height_at_every_level(tmp_path, x, y, rise):
    heights = np.full((1280, 1280), 30, np.float32)
    heights[y, x] += rise
    with terrains.baked_world(tmp_path, heights) as world:
        holding = [stored for stored in all_tiles(world) if block_of(stored.tile).holds((x // 256, y // 256))]
        assert sorted(stored.tile.lod for stored in holding) == [0, 1, 2, 3]
        for stored in holding:
            for mesh in grades_in_metres(world, stored):
                summit = mesh.vertices[mesh.vertices[:, 2].argmax()]
                assert summit[2] == pytest.approx(30 + rise, abs=0.01)
                assert np.abs(summit[:2] - (x, y)).max() <= stored.tile.span + 0.05


def test_meshes_cover_exactly_their_cells_face_up_and_follow_the_ground(hill_world, hills):
    terrain = Terrain(hills)
    for stored in all_tiles(hill_world)[::5]:
        cells = sum(map(Block(0, 0, 12, 12).holds, block_of(stored.tile).cells()))
        for level, ground in stored.grounds.items():
            for mesh, error in zip(grades_in_metres(hill_world, stored, level), ground.errors, strict=True):
                plan_areas = mesh.area_faces * mesh.face_normals[:, 2]
                assert plan_areas.min() > 0
                assert plan_areas.sum() == pytest.approx(cells * 256**2, rel=1e-4)
                x, y, z = mesh.triangles_center.T
                assert np.percentile(np.abs(z - terrain.height_at(x, y)), 90) <= error + 0.05


def test_pictures_are_north_up(tmp_path):
    heights = np.full((512, 768), 30, np.float32)
    heights[256:, :256] = 3000
    with terrains.baked_world(tmp_path, heights, water=0) as world:
        (tile,) = (stored for stored in all_tiles(world) if block_of(stored.tile) == Block(0, 0, 2, 2))
        picture = np.asarray(Image.open(io.BytesIO(world.derived.get(tile.colour))))
    is_snow = picture[64::128, 64::128].min(axis=2) > 200
    assert is_snow.tolist() == [[True, False], [False, False]]


def test_a_mountain_shades_land_many_cells_away(tmp_path):
    heights = np.zeros((256, 256 * 20), np.float32)
    heights[:, -200:] = 2000
    with terrains.baked_world(tmp_path, heights) as world:
        relief = catalog.cell_maps_in(world, Block(0, 0, 1, 1))[0, 0].relief
        east, west = unpack_maps(world.derived.get(relief))[128, 128, 2:4] / 255
    assert east == pytest.approx(np.sin(np.arctan2(2000, 256 * 20 - 200 - 128)), abs=0.005)
    assert west == 0


def test_normals_match_a_known_slope(tmp_path):
    with terrains.baked_world(tmp_path, slope(256, 256), spacing=0.5) as world:
        maps = unpack_maps(world.derived.get(catalog.top_tiles(world, None, ())[0].relief))
    expected = np.array([-0.2, -0.04, 1]) / np.linalg.norm([-0.2, -0.04, 1])
    np.testing.assert_allclose((maps[100, 100, :2] - 128.0) / 127, expected[:2], atol=0.005)


def test_a_bake_is_incremental_and_ends_as_a_fresh_one_would(farshore):
    first = terrains.rough(1536)[:768]
    second = slope(256, 256)
    write_r32("land.r32", first)
    write_r32("edit.r32", second)
    farshore("import", "land.r32", "--samples", "1536x768", "-o", "w", "--no-bake")
    whole = farshore("bake", "w", "--json", "--jobs", 1).json
    assert (whole["reused"], whole["removed"]) == (0, 0)
    assert farshore("bake", "w", "--json").json == {"built": 0, "reused": whole["built"], "removed": 0}
    farshore("import", "edit.r32", "-o", "w", "--cell", "0,0", "--replace", "--no-bake")
    edited = farshore("bake", "w", "--json").json
    assert 0 < edited["built"] < whole["built"] / 2
    assert edited["reused"] + edited["removed"] == whole["built"]
    first[:256, :256] = second
    farshore("import", write_r32("both.r32", first), "--samples", "1536x768", "-o", "fresh", "--no-bake")
    assert farshore("bake", "fresh", "--json").json["built"] == edited["built"] + edited["reused"]
    assert contents("w/assets") == contents("fresh/assets")


def test_workers_give_the_same_assets_as_one_process(tmp_path, hills, monkeypatch):
    """Workers are spawned, so they have the real `put`. The spy counts only what this process stores."""
    stored_here = set()
    put = Store.put

    def spy(store, *arguments):
        asset = put(store, *arguments)
        stored_here.add(asset)
        return asset

    monkeypatch.setattr("farshore.baking.runner._MIN_WEIGHT_FOR_A_POOL", 1)
    monkeypatch.setattr(Store, "put", spy)
    heights = hills[:512, :768] + np.repeat(np.float32([0, 0, 30]), 256)  # with a step, for its jobs
    for name, processes in (("one", 1), ("two", 2)):
        with terrains.imported_world(tmp_path / name, heights) as world:
            stored_here.clear()
            bake(world, WorkerOptions(processes))
            assert len(world.derived.names()) > 20
            assert stored_here == (world.derived.names() if processes == 1 else set())
    assert contents(tmp_path / "one" / "assets") == contents(tmp_path / "two" / "assets")


def test_a_lost_asset_is_named_and_a_bake_restores_it(farshore, tmp_path):
    farshore("import", write_r32("a.r32", slope(768, 768)), "-o", "w")
    before = contents("w/assets")
    with World(tmp_path / "w") as world:
        lost = world.derived.path(catalog.top_tiles(world, None, ())[0].colour)
        lost.unlink()
        outcome = farshore("shot", "w", "-o", "s.png")
        assert outcome.code == 0
        assert lost.name in outcome.err
        assert "farshore bake" in outcome.err
        assert bake(world).built == 1
    assert contents("w/assets") == before


def test_small_groups_get_impostors_only_when_asked(farshore):
    farshore("import", write_r32("a.r32", slope(512, 512)), "-o", "w")
    assert farshore("info", "w", "--json").json["impostors"] == {"high": 0, "medium": 0, "tile": 0}
    for place in ("200,200,80", "-9000,200,500"):
        levels = farshore("shot", "w", "-o", "s.png", "--json", "--at", place, "--size", "64x48").json["levels"]
        assert levels == {"full": 4, "high": 0, "medium": 0, "tile": 0}
    farshore("bake", "w", "--all")
    assert farshore("info", "w", "--json").json["impostors"] == {"high": 0, "medium": 4, "tile": 5}
    assert sum(farshore("shot", "w", "-o", "s.png", "--json", "--size", "64x48").json["levels"].values()) == 4
