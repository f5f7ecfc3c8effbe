import io

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from farshore.baking.baker import bake
from farshore.baking.runner import WorkerOptions
from farshore.terrain.tin import triangulate
from farshore.world import catalog
from farshore.world.ground_mesh import unpack_grades
from farshore.world.packing import pack, unpack, unpack_maps
from farshore.world.records import Level
from farshore.world.store import Store
from farshore.world.world import World
from tests.support import terrains
from tests.support.files import contents, slope, write_r32
from tests.support.raycast import Terrain


def all_pieces(world):
    pieces = catalog.top_tiles(world, None, ())
    for piece in pieces:
        pieces += catalog.children_of(world, piece.tile)
    return pieces


def placed(world, piece, level=Level.TILE):
    """Each grade as a trimesh, in metres on the grid."""
    tile = piece.tile
    size, corner = ((256 * tile.span,) * 2 + (piece.high - piece.low,), (tile.col * 256, tile.row * 256, piece.low))
    grades = unpack_grades(world.derived.get(piece.grounds[level].mesh))
    assert all(np.abs(mesh.vertices).max() <= 0.5 for mesh in grades)
    return [trimesh.Trimesh((mesh.vertices + 0.5) * size + corner, mesh.triangles, process=False) for mesh in grades]


def test_flat_land_is_two_triangles_at_every_level(tmp_path):
    with terrains.baked_world(tmp_path, np.full((1024, 1024), 23, np.float32)) as world:
        pieces = all_pieces(world)
        assert sorted(piece.tile.lod for piece in pieces) == [0] * 16 + [1] * 4 + [2]
        assert {len(mesh.faces) for piece in pieces for mesh in placed(world, piece)} == {2}


@pytest.mark.parametrize(("x", "y", "rise"), [(701, 333, 120.0), (1023, 1025, 2.0)])
def test_a_peak_keeps_its_height_at_every_level(tmp_path, x, y, rise):
    heights = np.full((1280, 1280), 30, np.float32)
    heights[y, x] += rise
    with terrains.baked_world(tmp_path, heights) as world:
        holding = [
            p
            for p in all_pieces(world)
            if (p.tile.col, p.tile.row) == (x // 256 & -p.tile.span, y // 256 & -p.tile.span)
        ]
        assert sorted(piece.tile.lod for piece in holding) == [0, 1, 2, 3]
        for piece in holding:
            for mesh in placed(world, piece):
                summit = mesh.vertices[mesh.vertices[:, 2].argmax()]
                assert summit[2] == pytest.approx(30 + rise, abs=0.01)
                assert np.abs(summit[:2] - (x, y)).max() <= piece.tile.span + 0.05


def test_meshes_cover_exactly_their_cells_face_up_and_follow_the_ground(hill_world, hills):
    terrain = Terrain(hills)
    for piece in all_pieces(hill_world)[::5]:
        _, _, col, row = tile = piece.tile
        cells = (min(col + tile.span, 12) - col) * (min(row + tile.span, 12) - row)
        for level, shape in piece.grounds.items():
            for mesh, error in zip(placed(hill_world, piece, level), shape.errors, strict=True):
                plan_areas = mesh.area_faces * mesh.face_normals[:, 2]
                assert plan_areas.min() > 0
                assert plan_areas.sum() == pytest.approx(cells * 256**2, rel=1e-4)
                x, y, z = mesh.triangles_center.T
                assert np.percentile(np.abs(z - terrain.height_at(x, y)), 90) <= error + 0.05


def test_pictures_are_north_up(tmp_path):
    heights = np.full((512, 768), 30, np.float32)
    heights[256:, :256] = 3000
    with terrains.baked_world(tmp_path, heights, water=0) as world:
        (tile,) = (piece for piece in all_pieces(world) if piece.tile[1:] == (1, 0, 0))
        picture = np.asarray(Image.open(io.BytesIO(world.derived.get(tile.colour))))
    is_snow = picture[64::128, 64::128].min(axis=2) > 200
    assert is_snow.tolist() == [[True, False], [False, False]]


def test_a_mountain_shades_land_many_cells_away(tmp_path):
    heights = np.zeros((256, 256 * 20), np.float32)
    heights[:, -200:] = 2000
    with terrains.baked_world(tmp_path, heights) as world:
        relief = catalog.cell_maps_in(world, catalog.Block(0, 0, 1, 1))[0, 0][1]
        east, west = unpack_maps(world.derived.get(relief))[128, 128, 2:4] / 255
    assert east == pytest.approx(np.sin(np.arctan2(2000, 256 * 20 - 200 - 128)), abs=0.005)
    assert west == 0


def test_normals_match_a_known_slope(tmp_path):
    with terrains.baked_world(tmp_path, slope(256, 256), spacing=0.5) as world:
        maps = unpack_maps(world.derived.get(catalog.top_tiles(world, None, ())[0].relief))
    expected = np.array([-0.2, -0.04, 1]) / np.linalg.norm([-0.2, -0.04, 1])
    np.testing.assert_allclose((maps[100, 100, :2] - 128.0) / 127, expected[:2], atol=0.005)


def test_a_bake_is_incremental_and_ends_as_a_fresh_one_would(farshore):
    first, second = terrains.rough(1536)[:768], slope(256, 256)
    write_r32("land.r32", first), write_r32("edit.r32", second)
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
    stored_here, put = set(), Store.put

    def spy(store, *arguments):
        stored_here.add(asset := put(store, *arguments))
        return asset

    monkeypatch.setattr("farshore.baking.runner._WORTH_A_POOL", 1)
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


@given(arrays(st.sampled_from(["f4", "u1", "u2", "i4", "?"]), array_shapes(max_dims=3, min_side=0)))
def test_packing_is_lossless(array):
    (restored,) = unpack(pack([array]))
    assert (restored.dtype, restored.shape, restored.tobytes()) == (array.dtype, array.shape, array.tobytes())


@pytest.mark.parametrize("x, y", [(50, 1), (107, 2), (253, 90), (70, 251), (1, 255)])
def test_a_tower_beside_a_border_raises_no_long_wall(x, y):
    points = np.zeros((257, 257), np.float32)
    points[y, x] = 100
    (mesh,), _ = triangulate(points, np.ones((256, 256), bool), [1.0], 4000, walls=True)
    corners = mesh.vertices[mesh.triangles]
    tall = corners[corners[..., 2].max(axis=1) > 0]
    assert 0 < np.ptp(tall[..., :2], axis=1).max() * 256 < 8


@pytest.mark.parametrize("turns", range(4))
def test_a_cliff_between_neighbours_has_no_fin(turns):
    along = np.arange(257)
    hills = 30 + sum(97 * np.exp(-(((along - middle) / 12) ** 2)) for middle in (60, 190))
    points = np.zeros((257, 257), np.float32)
    points[:, :256] = hills[:, None]
    (mesh,), _ = triangulate(np.rot90(points, turns).copy(), np.ones((256, 256), bool), [1.0])
    corners = (mesh.vertices[mesh.triangles] + 0.5) * (256, 256, points.max())
    edges = np.linspace(corners, np.roll(corners, 1, axis=1), 9).reshape(-1, 3)
    place = edges[:, 1 - turns % 2]
    assert (edges[:, 2] - np.interp(256 - place if turns > 1 else place, along, hills)).max() < 3
