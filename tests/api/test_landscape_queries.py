"""A Landscape's heights, rays and colliders, against a numpy ray cast and against bodies that really fall."""

import numpy as np
import pytest
from panda3d import core

from farshore import FarshoreError, import_world, open_world
from tests.support import archives, terrains
from tests.support.hosts import host_process
from tests.support.raycast import Terrain

HEIGHTS = terrains.rough(256, seed=4).astype(np.float32) + 10
TERRAIN = Terrain(HEIGHTS)
WATER = float(np.percentile(HEIGHTS, 20).round())
ROOF = float(HEIGHTS.max().round()) + 10  # The top of a slab 20 m square, which is centred on 60,200.


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """Yield a function that calls `scenario(base, land, *arguments)`, for one region that lies 256 km out."""
    folder = tmp_path_factory.mktemp("region")
    slab = archives.block((60, 200, ROOF - 1), (20, 20, 2))
    archive = archives.write_oar(folder / "hills.oar", "Hills", HEIGHTS, objects=[slab], water=WATER)
    import_world(archive, folder / "world", cell=(1000, 1000))
    with host_process() as run:
        yield lambda scenario, *arguments: run(with_land, folder / "world", scenario, *arguments)


def with_land(base, folder, scenario, *arguments):
    from farshore.api.landscape import Landscape

    with open_world(folder) as world, Landscape(world, base, origin=(256_000, 256_000)) as land:
        land.paused = True  # Nothing here looks at the picture.
        return scenario(base, land, *arguments)


def ask(_, land, question, calls):
    return [getattr(land, question)(*arguments) for arguments in calls]


def test_heights_are_in_the_coordinates_of_render(host):
    x, y = np.random.default_rng(1).uniform(0, 255, (2, 5, 7)).astype(np.float32)
    many, one, off, some_off = host(ask, "ground_at", [(x, y), (10, 20), (-1, 20), ([10, -1], 20)])
    assert many == pytest.approx(TERRAIN.height_at(x, y), abs=1e-3)
    assert one == pytest.approx(HEIGHTS[20, 10])
    assert off is None
    assert np.isnan(some_off).tolist() == [False, True]


def test_there_is_water_everywhere(host):
    inside, at_sea, many = host(ask, "water_at", [(10, 20), (-500, 20), ([10, -500], 20)])
    assert inside == at_sea == WATER
    assert many.tolist() == [WATER, WATER]


def test_normals_follow_the_slope_up_to_the_edge(host):
    y, x = np.mgrid[0:255, 0:255]
    many, one, off = host(ask, "normal_at", [(x, y), (10, 20), (-1, 20)])
    northward, eastward = np.gradient(HEIGHTS)
    expected = np.stack([-eastward, -northward, np.ones_like(HEIGHTS)], axis=-1)[:255, :255]
    expected /= np.linalg.norm(expected, axis=-1, keepdims=True)
    assert np.abs(many - expected).max() < 1e-4
    assert tuple(one) == pytest.approx(expected[20, 10], abs=1e-4)
    assert off is None


def test_rays_meet_the_ground_where_an_independent_cast_does(host):
    start = np.array([170, 90, ROOF - 5])
    directions = np.random.default_rng(2).normal(size=(60, 3)) - (0, 0, 0.8)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    truth = TERRAIN.cast(start, directions)
    hits = host(ask, "cast_ray", [(start, direction * 3, 600, False) for direction in directions])
    assert 20 < np.isfinite(truth).sum() < 60
    assert [hit.distance if hit else np.inf for hit in hits] == pytest.approx(truth, abs=0.01)
    for hit, direction in zip(hits, directions, strict=True):
        if hit:
            assert (hit.kind, hit.region) == ("ground", "Hills")
            assert tuple(hit.point) == pytest.approx(start + direction * hit.distance, abs=1e-3)
            assert hit.normal.dot(tuple(direction)) < 0


def test_rays_name_water_and_objects(host):
    row, col = np.unravel_index(HEIGHTS.argmin(), HEIGHTS.shape)
    down = 0, 0, -1
    calls = [
        ((col, row, WATER + 5), down),
        ((-3000, 0, WATER + 30), (0, 4, -3)),
        ((60, 200, ROOF + 7), down),
        ((400, 200, ROOF - 1), (-1, 0, 0)),
        ((60, 200, ROOF + 7), down, 6.9),
    ]
    lake, sea, roof, wall, too_short = host(ask, "cast_ray", calls)
    assert (lake.kind, lake.distance) == ("water", pytest.approx(5, abs=1e-3))
    assert (sea.kind, sea.distance, sea.region) == ("water", pytest.approx(50, abs=1e-3), None)
    assert (roof.kind, roof.distance) == ("object", pytest.approx(7, abs=1e-3))
    assert (wall.kind, wall.distance) == ("object", pytest.approx(330, abs=1e-3))
    assert tuple(wall.normal) == pytest.approx((1, 0, 0), abs=1e-3)
    assert too_short is None


@pytest.mark.parametrize(
    ("ray", "cause"),
    [
        (((0, 0, 0), (0, 0, 0)), "not zero"),
        (((0, 0), (0, 0, 1)), "three finite"),
        (((0, 0, np.nan), (0, 0, 1)), "three finite"),
        (((0, 0, 0), (0, 0, 1), np.inf), "max_distance"),
    ],
)
def test_a_bad_ray_is_refused(host, ray, cause):
    with pytest.raises(FarshoreError, match=cause):
        host(ask, "cast_ray", [ray])


PLACES = [(30.0, 40.0), (200.0, 120.0), (255.5, 255.5), (60.0, 200.0)]
FLOORS = [HEIGHTS[40, 30], HEIGHTS[120, 200], HEIGHTS[255, 255], ROOF]


def drop_with_panda(base, land):
    """Drop a walker at each place. Return where it came to rest, and how many chunks there were."""
    walker = base.render.attach_new_node("walker")
    feet = walker.attach_new_node(core.CollisionNode("feet"))
    feet.node().add_solid(core.CollisionRay(0, 0, 1, 0, 0, -1))
    gravity = core.CollisionHandlerGravity()
    gravity.add_collider(feet, walker)
    traverser = core.CollisionTraverser()
    traverser.add_collider(feet, gravity)
    collider = land.add_collider(walker)
    base.clock.mode = core.ClockObject.M_non_real_time
    base.clock.dt = 1 / 30
    rests = []
    chunks = []
    for (x, y), floor in zip(PLACES, FLOORS, strict=True):
        walker.set_pos(x, y, floor + 3)
        base.taskMgr.step()
        for _ in range(60):
            base.clock.tick()
            traverser.traverse(base.render)
        rests.append(walker.get_z())
        chunks.append(collider.root.get_num_children())
    return rests, chunks


def test_a_walker_falls_onto_the_ground_and_onto_a_roof_wherever_it_goes(host):
    rests, chunks = host(drop_with_panda)
    assert rests == pytest.approx(FLOORS, abs=0.02)
    assert max(chunks) <= 7 * 7  # Five a side are in reach, and one more may linger at each end. The region has 1,024.


def drop_with_bullet(base, land):
    from panda3d import bullet

    physics = bullet.BulletWorld()
    physics.set_gravity((0, 0, -9.8))
    ball = base.render.attach_new_node(bullet.BulletRigidBodyNode("ball"))
    ball.node().add_shape(bullet.BulletSphereShape(0.25))
    ball.node().mass = 1
    ball.node().linear_factor = (0, 0, 1)  # So that it does not roll away.
    ball.node().deactivation_enabled = False
    physics.attach(ball.node())
    land.add_bullet_collider(ball, physics, radius=5)
    rests = []
    for (x, y), floor in zip(PLACES, FLOORS, strict=True):
        ball.set_pos(x, y, floor + 3)
        base.taskMgr.step()
        for _ in range(180):
            physics.do_physics(1 / 60)
        rests.append(ball.get_z() - 0.25)
    land.destroy()
    return rests, physics.get_num_rigid_bodies()


def test_a_bullet_body_does_too_and_is_left_alone_at_the_end(host):
    rests, bodies_left = host(drop_with_bullet)
    assert rests == pytest.approx(FLOORS, abs=0.1)
    assert bodies_left == 1


def lose_the_node(base, land):
    with pytest.raises(FarshoreError, match="radius"):
        land.add_collider(base.camera, radius=5000)
    node = base.render.attach_new_node("short-lived")
    land.add_collider(node)
    counts = [len(base.render.find_all_matches("**/+CollisionNode"))]
    node.remove_node()
    base.taskMgr.step()
    return [*counts, len(base.render.find_all_matches("**/+CollisionNode"))]


def test_a_collider_ends_with_its_node(host):
    before, after = host(lose_the_node)
    assert before > 0
    assert after == 0
