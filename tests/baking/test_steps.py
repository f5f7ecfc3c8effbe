"""Height steps between regions are straight, closed walls, and ground that runs on has none."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
import trimesh

from farshore.geometry.pose import Pose
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import Settings, View
from farshore.world import catalog
from farshore.world.cells import Block
from farshore.world.heights import Land
from farshore.world.packing import unpack_maps, unpack_picture
from farshore.world.world import World
from tests.exporting.site import number_in, table_parts
from tests.support import terrains
from tests.support.archives import block, write_oar
from tests.support.files import map_tile, picture, write_r32
from tests.support.raycast import Camera
from tests.support.stepped import Region, SteppedGround, tilted_regions

SIZE = (240, 160)
SIDE = 8  # cells


@pytest.fixture(scope="module")
def ground():
    return SteppedGround(tilted_regions(SIDE, seed=4))


@pytest.fixture(scope="module")
def world(ground, tmp_path_factory):
    with ground.baked_world(tmp_path_factory.mktemp("steps") / "w") as world:
        yield world


def flat(height):
    return np.full((256, 256), height, np.float32)


def renderer_of(world, size=SIZE, **settings):
    return OffscreenRenderer(world, Settings.load(size=size, **{"quality": "low"} | settings))


def toward(x, y, z, heading, pitch, metres):
    """Return the pose that looks at a point from so far away."""
    (ray,) = Camera(Pose(0, 0, 0, heading, pitch), (1, 1), 60).rays(np.zeros(1), np.zeros(1))
    return Pose(*(np.array([x, y, z]) - ray * metres).tolist(), heading, pitch)


def wrong_pixels(renderer, ground, pose, fov, metres=0.3):
    """Count the pixels that lie off the true ground by more than so many metres, and those that show a wall."""
    renderer.scene.fov = fov
    renderer.aim(pose)
    camera = Camera(pose, SIZE, fov)
    rays = camera.rays(*camera.pixels(1))
    true, is_wall = (values.reshape(SIZE[::-1]) for values in ground.cast(camera.eye, rays))
    with np.errstate(invalid="ignore"):
        is_land = pose.z + rays[:, 2].reshape(true.shape) * true > -100
    true[~is_land] = np.inf
    # An edge may fall to either side of a pixel's centre, so a neighbour's distance will do.
    around = np.lib.stride_tricks.sliding_window_view(true, (3, 3))
    drawn = renderer.distances()[1:-1, 1:-1]
    is_right = (drawn > around.min(axis=(2, 3)) - metres) & (drawn < around.max(axis=(2, 3)) + metres)
    is_judged = np.isfinite(around).all(axis=(2, 3))
    return int((is_judged & ~is_right).sum()), int((is_wall & is_land).sum())


def assert_true_to_the_ray_cast(renderer, ground, views, metres=0.3):
    counts = {(pose, fov): wrong_pixels(renderer, ground, pose, fov, metres) for pose, fov in views}
    assert {view: wrong for view, (wrong, _) in counts.items() if wrong} == {}
    assert sum(walls for _, walls in counts.values()) > 0.02 * len(views) * SIZE[0] * SIZE[1]


def near_views(ground):
    """Look around from beside both kinds of border and from a corner, on foot and from the air."""
    places = [(1022.0, 900.0), (900.0, 1027.0), (1275.0, 1283.0), (770.0, 760.0)]
    headings = itertools.cycle((20, 100, 200, 290, 355))
    return [
        (Pose(x, y, float(ground.height_at(x, y)) + height, next(headings), pitch), 90)
        for x, y in places
        for height, pitch in ((1.7, 0), (60, -20), (300, -35))
    ]


@pytest.mark.parametrize(
    "settings", [{"triangles": 5_000}, {"quality": "low"}, {"quality": "high"}, {"full_detail": True}], ids=str
)
def test_walls_are_straight_and_closed_from_nearby(world, ground, settings):
    with renderer_of(world, **settings) as renderer:
        assert_true_to_the_ray_cast(renderer, ground, near_views(ground))


@pytest.mark.parametrize(("metres", "fov"), [(2_000, 60), (8_000, 16)])
def test_walls_are_straight_and_closed_from_far_away(world, ground, metres, fov):
    views = [(toward(1024, 1024, 60, heading, -14, metres), fov) for heading in (10, 80, 190, 260)]
    with renderer_of(world, quality="high") as renderer:
        counts = [wrong_pixels(renderer, ground, pose, fov, metres / 500) for pose, fov in views]
        assert sum(renderer.scene.ground.level_counts().values()) < SIDE**2  # so steps lay inside tiles
    assert [wrong for wrong, _ in counts] == [0] * len(views)
    assert min(walls for _, walls in counts) > 30


def test_a_small_group_has_walls_down_to_a_neighbour_far_below_its_water(tmp_path):
    regions = [Region(0, 0, flat(300), 290), Region(1, 0, flat(10)), Region(0, 1, flat(20)), Region(1, 1, flat(40))]
    ground = SteppedGround(regions)
    with ground.baked_world(tmp_path) as world, renderer_of(world) as renderer:
        for metres, fov in ((240, 60), (3_000, 5)):  # the arc, and each cell's own mesh
            assert_true_to_the_ray_cast(renderer, ground, [(toward(256, 256, 60, 225, -12, metres), fov)])


@pytest.mark.parametrize("metres", [100, 900, 3_000])
@pytest.mark.parametrize(("upper_water", "lower_water"), [(45, 5), (5, 30)])
def test_a_wall_stands_in_the_water_before_it(tmp_path, upper_water, lower_water, metres):
    regions = [Region(0, row, flat(60), upper_water) for row in range(3)]
    regions += [Region(1, row, flat(10), lower_water) for row in range(3)]
    ground = SteppedGround(regions)
    with ground.baked_world(tmp_path) as world, renderer_of(world, (33, 33), fov=5, quality="high") as renderer:
        for height in (25, 40):
            renderer.aim(toward(256, 400, height, 270, -30, metres))
            submerged = max(lower_water - height, 0) / np.sin(np.radians(30))
            assert renderer.distances()[16, 16] == pytest.approx(metres - submerged, abs=0.5)


def test_heights_are_each_region_s_own_right_up_to_a_step(world, ground, farshore):
    places = list(itertools.product((511.2, 511.9, 512, 512.4), (300, 767.5, 768)))
    points = farshore("info", world.folder, "--json", *(f"--at={x},{y}" for x, y in places)).json["points"]
    assert [point["ground"] for point in points] == pytest.approx(ground.height_at(*np.transpose(places)), abs=0.01)


@pytest.mark.parametrize("settings", [{"triangles": 2_000}, {"quality": "low"}], ids=str)
def test_the_player_stands_on_what_is_drawn_beside_a_wall(tmp_path, settings):
    rough = terrains.rough(512)
    regions = [
        Region(col, row, rough[row * 256 :, col * 256 :][:256, :256] + 9 * col - 14 * row)
        for col, row in np.ndindex(2, 2)
    ]
    with SteppedGround(regions).baked_world(tmp_path) as world, renderer_of(world, (65, 65), **settings) as renderer:
        for x, y in itertools.product((200, 255.3, 255.9, 256.1), (100, 255.8, 256.3)):
            renderer.aim(Pose(x, y, renderer.scene.ground_at(x, y) + 1.7, 0, -90))
            assert renderer.distances()[32, 32] == pytest.approx(1.7, abs=0.01)


def test_a_wall_hides_nothing_from_someone_who_looks_along_it(world, ground):
    with renderer_of(world) as renderer:
        for x, y, heading in itertools.product((1023.7, 1024.2), (1023.7, 1024.2), range(0, 360, 90)):
            pictures = []
            for renderer.scene.ground.skips_hidden in (False, True):
                renderer.aim(Pose(x, y, float(ground.height_at(x, y)) + 1.7, heading, 0))
                pictures.append(renderer.distances())
            assert np.array_equal(*pictures)


def test_level_land_looks_level_right_up_to_a_step_and_only_its_foot_is_shaded(tmp_path):
    regions = [Region(col, row, flat(70 if (col, row) == (1, 1) else 30), 0) for col, row in np.ndindex(3, 3)]
    with SteppedGround(regions).baked_world(tmp_path / "steps") as world:
        cell_maps = catalog.cell_maps_in(world, Block(0, 0, 3, 3))
        reliefs = {cell: unpack_maps(world.derived.get(maps.relief)) for cell, maps in cell_maps.items()}
        colour = unpack_picture(world.derived.get(cell_maps[1, 1].colour))
        with renderer_of(world, (65, 65), view=View.NORMAL) as renderer:
            renderer.aim(Pose(256.0, 256.0, 170.0, 0, -90))
            assert np.abs(renderer.picture().astype(int) - (128, 128, 255)).max() <= 2
    with terrains.baked_world(tmp_path / "plain", np.full((768, 768), 70, np.float32), water=0) as world:
        plain = catalog.cell_maps_in(world, Block(1, 1, 1, 1))[1, 1]
        assert np.array_equal(colour, unpack_picture(world.derived.get(plain.colour)))
    assert all((maps[..., :2] == 128).all() for maps in reliefs.values())
    assert not any(reliefs[cell][..., 2:4].any() for cell in ((1, 1), (1, 0), (1, 2)))
    for cell, toward_wall, metres in (((0, 1), 2, 255.5 - np.arange(256)), ((2, 1), 3, 0.5 + np.arange(256))):
        sines = np.broadcast_to(40 / np.hypot(40, metres), (240, 256))
        # The shadow has a soft edge where the wall ends, as every far shadow has.
        np.testing.assert_allclose(reliefs[cell][:240, :, toward_wall] / 255, sines, atol=0.05)
        assert not reliefs[cell][..., 5 - toward_wall].any()


def test_the_cells_of_a_varregion_share_their_edges_whatever_their_heights(tmp_path):
    with SteppedGround([Region(0, 0, np.hstack([flat(30), flat(50)]))]).baked_world(tmp_path) as world:
        assert Land(world).height_at(255.5, 100) == 40


def first_hits(triangles, origins, directions):
    """Return the metres along each ray to the front of the nearest of (n, 3, 3) triangles, or inf."""
    normals = trimesh.triangles.cross(triangles)
    facing = directions @ normals.T
    with np.errstate(divide="ignore", invalid="ignore"):
        distances = ((triangles[:, 0] * normals).sum(axis=1) - origins @ normals.T) / facing
        is_hit = (facing < 0) & (distances > 0)
        for start, end in ((0, 1), (1, 2), (2, 0)):
            inward = np.cross(normals, triangles[:, end] - triangles[:, start])
            offsets = (triangles[:, start] * inward).sum(axis=1)
            is_hit &= origins @ inward.T + distances * (directions @ inward.T) >= offsets
    return np.where(is_hit, distances, np.inf).min(axis=1)


def assert_miniatures_match(triangles, ground):
    """Aim from all round at points on the borders between regions."""
    rng = np.random.default_rng(1)
    places = np.column_stack([rng.integers(1, SIDE, 1500) * 256.0, rng.uniform(200, SIDE * 256 - 200, 1500)])
    places = rng.permuted(places, axis=1)
    targets = np.column_stack([places, ground.height_at(*places.T) + rng.uniform(-30, 30, len(places))])
    bearings = rng.uniform(0, 2 * np.pi, len(places))
    directions = np.column_stack([np.sin(bearings) * 0.6, np.cos(bearings) * 0.6, np.full(len(places), -0.8)])
    origins = targets - directions * 250
    true, is_wall = ground.cast(origins, directions)
    found = first_hits(triangles, origins, directions)
    assert is_wall.sum() > 150
    assert np.isfinite(found).all()
    # A ray that grazes the top of a wall may land on either side of it.
    assert np.mean(np.abs(found - true) < 0.5) > 0.99


@pytest.mark.parametrize("kind", ["dae", "glb"])
def test_miniatures_have_their_walls_in_every_slot_and_at_every_level(world, ground, farshore, kind):
    assert farshore("export", world.folder, "-o", "out", "--format", kind).code == 0
    objects = json.loads(Path("out/manifest.json").read_text("utf-8"))["objects"]
    for lod, slot in itertools.product((0, 1, 2), ("", "_LOD0")):
        placed = []
        for one in (one for one in objects if one["lod"] == lod):
            name = one["assets"][0]
            x, y, width, depth, height, base = map(float, name.split("_")[1:7])
            corners = trimesh.load_scene(f"out/{one['batch']}/{name}{slot}.{kind}", process=False).triangles
            corners = corners[..., (0, 2, 1)] * (1, -1, 1) if kind == "glb" else corners
            corners = (corners / one["size"] + 0.5) * (width, depth, height) + (x, y, base)
            placed.append(corners)
        assert_miniatures_match(np.concatenate(placed), ground)


def test_a_tile_with_many_walls_still_fits_a_small_land_impact(world, farshore):
    assert farshore("export", world.folder, "-o", "out", "--format", "glb", "--land-impact", 4).code == 0
    objects = json.loads(Path("out/manifest.json").read_text("utf-8"))["objects"]
    assert max(one["land_impact"] for one in objects) <= 4


@pytest.mark.parametrize("metres", [200, 3_000])
def test_a_region_with_only_a_map_tile_meets_its_neighbours_at_a_wall(farshore, metres):
    for name in "abcde":
        assert farshore("import", write_r32(f"{name}.r32", flat(60)), "-o", "w", "--no-bake").code == 0
    Path("map-1-1-1-objects.jpg").write_bytes(map_tile())
    assert farshore("import", "map-1-1-1-objects.jpg", "-o", "w").code == 0
    with World(Path("w")) as world, renderer_of(world, (33, 33), fov=60, quality="high") as renderer:
        for x in (300, 380, 460):
            renderer.aim(toward(x, 256, 40, 180, -20, metres))
            assert renderer.distances()[16, 16] == pytest.approx(metres, abs=0.5)


def test_a_scene_has_its_walls(world, ground, farshore):
    assert farshore("export", world.folder, "-o", "out", "--format", "scene").code == 0
    meshes = trimesh.load_scene("out/group.glb", process=False).dump()
    corners = np.concatenate([mesh.triangles for mesh in meshes if mesh.bounds[1, 1] > -400])  # not the sea
    assert_miniatures_match(corners[..., (0, 2, 1)] * (1, -1, 1), ground)


def test_a_built_up_region_has_its_wall_in_an_archive_of_miniatures(farshore):
    write_oar(Path("grid/Town.oar"), "Town", flat(84), objects=[block((128, 128, 94), (20, 20, 20))])
    write_oar(Path("grid/Field.oar"), "Field", flat(36))
    Path("grid/r.csv").write_text("Town,1000,1000\nField,1001,1000")
    assert farshore("import", "grid", "-o", "w", "--no-bake").code == 0
    assert farshore("export", "w", "-o", "out", "--format", "oar").code == 0
    assert farshore("import", "out/miniatures.oar", "-o", "table").code == 0
    sea_level = number_in(table_parts()["The sea"], "GroupPosition/Z")
    # On the table, 16 m stand for a region, and the border is at x = 128.
    for height in (40, 60, 80):
        at = (133, 125, sea_level + (height - 20) / 16)
        _, distances = picture(farshore, at, (270, 0), "--quality", "high", size="33x33", world="table")
        assert distances[16, 16] == pytest.approx(5, abs=0.01)
