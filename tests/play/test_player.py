import math

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from farshore.geometry.collision import Obstacles
from farshore.geometry.pose import Pose
from farshore.play.player import EYE_HEIGHT, Intent, Player


def player_on(ground, height=EYE_HEIGHT, water=-100.0):
    return Player(Pose(0, 0, max(ground(0, 0), water) + height), ground, lambda x, y: water)


def path(player, intent, seconds, rate=60):
    poses = []
    for _ in range(round(seconds * rate)):
        player.advance(intent, 1 / rate)
        poses.append(player.pose)
    return poses


def rolling(x, y):
    return 4 * math.sin(y / 9) + 3 * math.cos(x / 7)


@given(
    st.sampled_from([5, 13, 30, 144, 500]),
    st.builds(Intent, *[st.sampled_from([-1, 0, 1])] * 3, st.booleans(), st.booleans()),
)
def test_the_path_does_not_depend_on_the_frame_rate(rate, intent):
    ends = [path(player_on(rolling), intent, 2, each)[-1] for each in (60, rate)]
    assert math.dist(*((end.x, end.y, end.z) for end in ends)) < 1e-6


def test_a_walker_follows_the_ground():
    for pose in path(player_on(rolling), Intent(forward=1, right=1, run=True), 6):
        assert pose.z == pytest.approx(rolling(pose.x, pose.y) + EYE_HEIGHT, abs=0.01)


def test_a_jump_is_a_parabola_that_lands():
    player = player_on(lambda x, y: 0)
    heights = [pose.z - EYE_HEIGHT for pose in path(player, Intent(jump=True), 0.1) + path(player, Intent(), 1.5)]
    assert max(heights) == pytest.approx(6**2 / (2 * 14), abs=0.01)
    assert heights[-1] == 0


def test_off_a_cliff_one_falls():
    poses = path(player_on(lambda x, y: 0 if y < 1 else -50), Intent(forward=1), 4)
    assert poses[71].z - EYE_HEIGHT == pytest.approx(-14 / 2, abs=0.3)  # a second after the edge
    assert poses[-1].z == pytest.approx(-50 + EYE_HEIGHT)


def test_high_up_altitude_is_held_unless_a_ridge_is_in_the_way():
    def ridge(rise):
        return lambda x, y: rise * math.exp(-(((y - 300) / 60) ** 2))

    assert {round(pose.z) for pose in path(player_on(ridge(120), 200), Intent(forward=1), 6)} == {200}
    assert all(pose.z > ridge(400)(0, pose.y) + 5 for pose in path(player_on(ridge(400), 200), Intent(forward=1), 6))


def test_r_reaches_kilometres_speed_grows_and_f_comes_back():
    player = player_on(lambda x, y: 10)
    assert path(player, Intent(up=1), 6)[-1].z > 3000
    assert path(player, Intent(forward=1), 1)[-1].y > 1000
    assert path(player, Intent(up=-1), 7)[-1].z == pytest.approx(10 + EYE_HEIGHT)


def test_water_is_a_floor_unless_one_dives():
    player = player_on(lambda x, y: 25 - y, water=20.0)
    assert path(player, Intent(forward=1), 3)[-1].z == pytest.approx(20 + EYE_HEIGHT)
    assert path(player, Intent(up=-1), 9)[-1].z == pytest.approx(25 - player.y + EYE_HEIGHT)
    assert path(player, Intent(up=1), 4)[-1].z > 20 + EYE_HEIGHT


def box(middle, size):
    return trimesh.creation.box(size).triangles + middle


def walked(obstacles, seconds, heading=0.0, start=(0.0, 0.0, 1.7), **intent):
    player = Player(Pose(*start, heading), lambda x, y: 0.0, lambda x, y: -10.0)
    player.obstacles = Obstacles(np.concatenate(obstacles))
    for _ in range(round(seconds * 30)):
        player.advance(Intent(**intent or {"forward": 1}), 1 / 30)
    return player.pose


def test_a_wall_stops_a_runner_who_then_slides_along_it():
    wall = [box((0, 6, 2), (200, 0.05, 4))]
    assert walked(wall, 2, forward=1, run=True).y == pytest.approx(5.6, abs=0.2)
    aslant = walked(wall, 4, heading=45)
    assert (aslant.y < 6, aslant.x) == (True, pytest.approx(20 * 0.707, abs=0.3))


def test_steps_lead_up_to_a_pier_and_one_falls_off_its_end():
    pier = [box((0, 12 + step / 2, 0.2 + 0.4 * step), (4, 20 - step, 0.4)) for step in range(5)]
    assert (walked(pier, 3).z, walked(pier, 6).z) == pytest.approx((3.7, 1.7))


def test_one_lands_on_a_roof_and_walks_under_a_bridge():
    roof = [box((0, 0, 12), (30, 30, 1))]
    assert walked(roof, 5, start=(0.0, 0.0, 60.0), up=-1).z == pytest.approx(14.2)
    assert walked(roof, 1).z == pytest.approx(1.7)
