"""What is drawn, against a ray cast of the source heights."""

import itertools
import threading
import time

import numpy as np
import pytest
from msgspec.structs import replace
from panda3d.core import LODNode

from farshore.geometry.pose import Pose
from farshore.scene.offscreen import OffscreenRenderer, workload
from farshore.scene.settings import Settings, View
from farshore.terrain.arc import Lift
from farshore.world.cells import Block
from farshore.world.heights import load_heights
from farshore.world.store import Store
from tests.support import terrains
from tests.support.raycast import Camera, Terrain, drawn_skyline, true_skyline

SMALL, HD = (400, 300), (1280, 720)


@pytest.fixture(scope="module")
def terrain(hills):
    return Terrain(hills)


def over(terrain, x, y, height, heading=0.0, pitch=0.0):
    return Pose(x, y, float(terrain.height_at(np.array(x), np.array(y))) + height, heading, pitch)


def renderer_of(world, size=SMALL, **settings):
    return OffscreenRenderer(world, Settings.load(size=size, **{"quality": "low", "fov": 75} | settings))


def distances_from(renderer, pose):
    renderer.aim(pose)
    return renderer.distances()


def holes(distances, pose, fov, terrain):
    """Pixels that show sky or the sea far below, though their ray must meet the ground."""
    camera = Camera(pose, distances.shape[::-1], fov)
    rays = camera.rays(*camera.pixels(1))
    with np.errstate(divide="ignore", invalid="ignore"):
        missed = ~(pose.z + rays[:, 2] * distances.ravel() > -100) | np.isinf(distances.ravel())
        under = camera.eye[:2] + rays[:, :2] * ((-30 - pose.z) / rays[:, 2:])
    certain = (rays[:, 2] < 0) & ((under > 0) & (under < terrain.extent)).all(axis=1)
    if pose.pitch == 0:  # then a column is a vertical slice, and ground has no overhang
        certain |= np.maximum.accumulate(~missed.reshape(distances.shape)).ravel()
    return int((missed & certain).sum())


@pytest.mark.parametrize(
    ("cell", "settings"),
    [
        ((0, 0), {"quality": "low"}),
        ((0, 0), {"triangles": 2_000}),
        ((1000, 1000), {"quality": "high"}),
        ((30000, 30000), {"quality": "medium"}),
    ],
)
def test_no_hole_or_crack_from_any_pose(hill_worlds, terrain, cell, settings):
    rng, found = np.random.default_rng(cell[0] + len(settings.get("quality", ""))), {}
    with renderer_of(hill_worlds(cell), **settings) as renderer:
        for height in (1.7, 12, 90, 600, 5000):
            x, y = rng.uniform(1100, 2000, 2).tolist()
            for pitch, fov in itertools.product((0, -20, -55, -90), (50, 90, 120)):
                pose = over(terrain, x, y, height, rng.uniform(0, 360), pitch)
                renderer.scene.fov = fov
                moved = replace(pose, x=x + cell[0] * 256, y=y + cell[1] * 256)
                found[pose, fov] = holes(distances_from(renderer, moved), pose, fov, terrain)
    assert {view: count for view, count in found.items() if count} == {}


def test_the_hole_finder_sees_one_missing_tile(hill_world, terrain):
    pose = over(terrain, 1500.0, 1500.0, 5000, pitch=-90)
    with renderer_of(hill_world) as renderer:
        renderer.aim(pose)
        switches = renderer.scene.ground.tiles.node.find_all_matches("**/+LODNode")
        next(path for path in switches if path.find("tile").node().get_num_geoms()).stash()
        assert holes(renderer.distances(), pose, 75, terrain) > 20


def test_no_hole_while_flying_faster_than_the_loader(hill_world, terrain):
    with renderer_of(hill_world) as renderer:
        renderer.aim(over(terrain, 300.0, 400.0, 150))
        for x in np.arange(300.0, 2800, 45).tolist():
            pose = over(terrain, x, x * 0.9 + 130, 150, heading=50, pitch=-25)
            renderer.scene.look(pose)
            assert holes(renderer.distances(), pose, 75, terrain) == 0


@pytest.mark.parametrize("step", [2, 5, 11])
def test_the_rings_follow_in_time_and_leave_no_hole_behind(hill_world, terrain, step):
    with renderer_of(hill_world, quality="high") as renderer:
        renderer.aim(over(terrain, 1400.0, 1400.0, 300))
        for x in np.arange(1400.0, 1450, step).tolist():
            pose = over(terrain, x, x, 300, heading=225, pitch=-25)
            renderer.scene.look(pose)
            assert max(abs(x - corner * 256) for corner in renderer.scene.ground.centre) <= 128 + 16
            assert holes(renderer.distances(), pose, 75, terrain) == 0


@pytest.mark.parametrize("cell", [(0, 0), (1000, 1000), (30000, 30000)])
def test_skyline_is_within_a_pixel(hill_worlds, terrain, cell):
    errors = []
    with renderer_of(hill_worlds(cell), HD, quality="high") as renderer:
        for pose in (over(terrain, 700.0, 900.0, 1.7, 60), over(terrain, 2500.0, 2300.0, 150, 230, -6)):
            distances = distances_from(renderer, replace(pose, x=pose.x + cell[0] * 256, y=pose.y + cell[1] * 256))
            camera = Camera(pose, HD, 75)
            heights = pose.z + camera.rays(*camera.pixels(1))[:, 2].reshape(distances.shape) * distances
            is_ground = np.isfinite(distances) & (heights > -100)
            errors.append(np.abs(drawn_skyline(is_ground) - true_skyline(terrain, camera)).mean())
    assert max(errors) <= 1


@pytest.mark.parametrize("hour", [7, 17])
@pytest.mark.parametrize("view", [(600.0, 500.0, 400, 45, -22), (1500.0, 2400.0, 60, 170, -14)])
def test_shadows_overlap_the_true_ones(hill_world, terrain, hour, view):
    pose = over(terrain, *view)
    with renderer_of(hill_world, HD, quality="high", hour=hour, view=View.SHADOW) as renderer:
        renderer.aim(pose)
        picture = renderer.picture()
    camera = Camera(pose, HD, 75)
    columns, rows = camera.pixels(8)
    rays = camera.rays(columns, rows)
    distances = terrain.cast(camera.eye, rays)
    hit = np.isfinite(distances)
    points = camera.eye + rays[hit] * distances[hit, None] + (0, 0, 0.05)
    elevation = np.radians(15)
    sun = np.tile([np.cos(elevation) * (1 if hour == 7 else -1), 0, np.sin(elevation)], (len(points), 1))
    true, drawn = np.isfinite(terrain.cast(points, sun)), picture[rows, columns, 0][hit] < 128
    assert 0.1 < true.mean() < 0.9
    assert (true & drawn).sum() / (true | drawn).sum() >= 0.85


def largest_jump(renderer, before, after):
    """The relative change of distance that all but a few silhouette pixels stay within."""
    first, second = distances_from(renderer, before), distances_from(renderer, after)
    ground = np.isfinite(first) & np.isfinite(second)
    return np.percentile(np.abs(second[ground] / first[ground] - 1), 99.8)


def boundary(changes, low, high):
    """The two sides of a place between low and high where changes(value) changes."""
    assert changes(low) != changes(high)
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if changes(middle) == changes(low) else (low, middle)
    return low, high


@pytest.mark.parametrize("triangles", [5_000, 48_000])
@pytest.mark.parametrize("height", [1.7, 30])
def test_the_surface_does_not_jump_when_the_arc_snaps(hill_world, terrain, triangles, height):
    with renderer_of(hill_world, triangles=triangles, fov=100) as renderer:
        arc = renderer.scene.ground.arc_node.arc
        sides = boundary(lambda x: arc.stand(x, 1530.0, 3), 1500.0, 1560.0)
        for heading in (20, 140, 260):
            assert largest_jump(renderer, *(over(terrain, x, 1530.0, height, heading, -10) for x in sides)) < 1e-3


def test_the_surface_does_not_jump_when_height_drops_a_step(hill_world, terrain):
    with renderer_of(hill_world, fov=100) as renderer:
        renderer.aim(over(terrain, 1530.0, 1530.0, 2))
        node = renderer.scene.ground.arc_node

        def first_step(height):
            pose, block = over(terrain, 1530.0, 1530.0, height), node.pages.block
            clearance = node.pages.bounds.clearance(pose.x - block.col * 256, pose.y - block.row * 256, pose.z, 1)
            return node.arc.steps(Lift.of(clearance, height))[0]

        for step in range(node.arc.ground_steps[0], 3):
            sides = boundary(lambda height, step=step: first_step(height) > step, 1.7, 3000)
            assert largest_jump(renderer, *(over(terrain, 1530.0, 1530.0, h, 70, -40) for h in sides)) < 1e-3


def test_turning_leaves_the_surface_where_it_was(hill_world, terrain):
    """Straight down, a quarter turn of the camera must give the same picture, turned."""
    with renderer_of(hill_world, (300, 300), fov=120) as renderer:
        first, turned = (distances_from(renderer, over(terrain, 1510.0, 1490.0, 40, h, -90)) for h in (10, 100))
    np.testing.assert_allclose(np.rot90(first), turned, rtol=1e-3)


@pytest.mark.parametrize("settings", [{"triangles": 2_000}, {"quality": "low"}, {"quality": "ultra"}])
def test_the_player_stands_on_the_drawn_surface(hill_world, settings):
    with renderer_of(hill_world, (65, 65), **settings) as renderer:
        for x, y in np.random.default_rng(3).uniform(1450, 1600, (6, 2)).tolist():
            eye = Pose(x, y, renderer.scene.ground_at(x, y) + 1.7, 0, -90)
            assert distances_from(renderer, eye)[32, 32] == pytest.approx(1.7, abs=0.01)


def test_skipping_what_hills_hide_changes_no_pixel(hill_world, terrain):
    rng, saved = np.random.default_rng(8), 0
    with renderer_of(hill_world, (640, 360)) as renderer:
        for x, y in [*rng.uniform(300, 2700, (5, 2)).tolist(), (1730.0, 1150.0), (1790.0, 1150.0)]:
            for heading, height in zip(range(0, 360, 45), itertools.cycle((1.7, 15)), strict=False):
                results = []
                for renderer.scene.ground.skips_hidden in (False, True):
                    renderer.aim(over(terrain, x, y, height, heading))
                    results.append((renderer.picture(), workload(renderer.scene.regions).triangles))
                assert np.array_equal(results[0][0], results[1][0])
                saved += results[0][1] - results[1][1]
    assert saved > 100_000


def test_each_region_node_is_an_lod_node_with_four_levels(hill_world, terrain):
    with renderer_of(hill_world) as renderer:
        renderer.aim(over(terrain, 1530.0, 1530.0, 20))
        switches = [path.node() for path in renderer.scene.root.find_all_matches("**/+LODNode")]
        counts = renderer.scene.ground.level_counts()
    assert len(switches) == sum(counts.values())
    assert [counts[level] for level in ("full", "high", "medium")] == [4, 12, 20]
    for switch in switches:
        assert isinstance(switch, LODNode)
        assert [child.name for child in switch.children] == ["full", "high", "medium", "tile"]


def test_a_wrapping_world_has_no_seam_and_no_hole(tmp_path):
    heights = terrains.rough(512, seed=2)
    tiled = Terrain(np.tile(heights, (8, 8)))
    with terrains.baked_world(tmp_path, heights, wrap=True) as world, renderer_of(world, quality="high") as renderer:
        assert world.properties.wrap == Block(0, 0, 2, 2)
        for height, pitch in ((1.7, -10), (80, -35), (900, -90)):
            pose = over(tiled, 2046.0, 2050.0, height, 70, pitch)
            distances = distances_from(renderer, replace(pose, x=pose.x - 512 * 40, y=pose.y + 512 * 999))
            assert holes(distances, pose, 75, tiled) == 0
            camera = Camera(pose, SMALL, 75)
            columns, rows = camera.pixels(5)
            true = tiled.cast(camera.eye, camera.rays(columns, rows))
            assert np.percentile(np.abs(distances[rows, columns][true < 1500] / true[true < 1500] - 1), 90) < 0.02
        assert workload(renderer.scene.regions).draw_calls <= 4


def test_land_a_metre_above_the_water_is_steady_at_thirty_kilometres(tmp_path):
    heights = np.full((768, 768), -9, np.float32)
    heights[100:-100, 100:-100] = 1
    with terrains.baked_world(tmp_path, heights, spacing=20, water=0) as world, renderer_of(world, fov=12) as renderer:
        for nudge in range(6):
            renderer.aim(Pose(7680.0, 7680.0 - 30_000 + nudge * 3.7, 9000.0 + nudge, 0, -16.7))
            red, _, blue = renderer.picture()[110:190, 100:300].astype(int).transpose(2, 0, 1)
            assert (red > blue - 10).all()  # sand; water is far bluer


def test_distances_stop_at_the_water_and_each_region_has_its_own(tmp_path, farshore):
    for name, water in (("a", 10), ("b", 16)):
        np.zeros((256, 256), "<f4").tofile(f"{name}.r32")
        assert farshore("import", f"{name}.r32", "-o", "w", "--water", water).code == 0
    for x, expected in ((100, 40), (400, 34), (-900, 40)):
        farshore(
            "shot", "w", "-o", "s.png", "--depth", "d.npy", "--at", f"{x},100,50", "--look", "0,-90", "--size", "33x33"
        )
        assert np.load("d.npy")[16, 16] == pytest.approx(expected, abs=0.01)


def test_loading_never_runs_on_the_main_thread(hill_world, terrain, monkeypatch):
    readers, get = set(), Store.get

    def spy(store, asset):
        readers.add((store, threading.current_thread()))
        return get(store, asset)

    load_heights.cache_clear()
    monkeypatch.setattr(Store, "get", spy)
    with renderer_of(hill_world) as renderer:
        for _ in range(3000):
            renderer.scene.look(over(terrain, 1530.0, 1530.0, 20))
            if not renderer.scene.ground.busy:
                break
            time.sleep(0.005)
        assert renderer.scene.ground.level_counts()["high"] == 12
        assert renderer.scene.ground_at(1530.0, 1530.0) is not None
    assert {store for store, _ in readers} == {hill_world.sources, hill_world.derived}
    assert threading.main_thread() not in {thread for _, thread in readers}
