"""Every piece of ground is drawn, from any pose and however far loading lags behind."""

import itertools

import numpy as np
import pytest
from msgspec.structs import replace
from panda3d.core import LODNode

from farshore.scene.offscreen import workload
from farshore.world.cells import Block
from tests.scene.views import SMALL, distances_from, holes, over, renderer_of
from tests.support import terrains
from tests.support.raycast import Camera, Terrain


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
    rng = np.random.default_rng(cell[0] + len(settings.get("quality", "")))
    found = {}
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


@pytest.mark.parametrize("stride", [2, 5, 11])
def test_the_rings_follow_in_time_and_leave_no_hole_behind(hill_world, terrain, stride):
    with renderer_of(hill_world, quality="high") as renderer:
        renderer.aim(over(terrain, 1400.0, 1400.0, 300))
        for x in np.arange(1400.0, 1450, stride).tolist():
            pose = over(terrain, x, x, 300, heading=225, pitch=-25)
            renderer.scene.look(pose)
            assert max(abs(x - corner * 256) for corner in renderer.scene.ground.centre) <= 128 + 16
            assert holes(renderer.distances(), pose, 75, terrain) == 0


def test_skipping_what_hills_hide_changes_no_pixel(hill_world, terrain):
    rng = np.random.default_rng(8)
    saved_triangles = 0
    with renderer_of(hill_world, (640, 360)) as renderer:
        for x, y in [*rng.uniform(300, 2700, (5, 2)).tolist(), (1730.0, 1150.0), (1790.0, 1150.0)]:
            for heading, height in zip(range(0, 360, 45), itertools.cycle((1.7, 15)), strict=False):
                pictures = {}
                triangles = {}
                for skips in (False, True):
                    renderer.scene.ground.skips_hidden = skips
                    renderer.aim(over(terrain, x, y, height, heading))
                    pictures[skips] = renderer.picture()
                    triangles[skips] = workload(renderer.scene.regions).triangles
                assert np.array_equal(pictures[False], pictures[True])
                saved_triangles += triangles[False] - triangles[True]
    assert saved_triangles > 100_000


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
