"""The flights of the terrain race, and what a ray cast sees along them."""

from typing import NamedTuple

import numpy as np

from benchmarks.contenders import FOV, SIZE
from farshore.geometry.directions import heading_vector, signed_heading_of
from farshore.geometry.pose import Pose
from tests.support.raycast import Camera, drawn_skyline, true_skyline

PITCH_BY_HEIGHT = {1.7: 0, 10: 0, 40: -5, 120: -10, 300: -12, 800: -20}  # degrees, by metres above the ground
FLIGHTS_PER_HEIGHT = 2
FLIGHT_METRES = 200
LEGS = 2  # of a flight; the picture at the end of each is scored
FRAMES_PER_LEG = 100
DEGREES_PER_FRAME = 0.25
EDGE_MARGIN = 0.1  # the share of the terrain's width along each edge, in which no flight has its middle
DEPTH_STRIDE = 6  # pixels between the rays that are cast, since casting is slow


class Truth(NamedTuple):
    """What a ray cast sees from one pose."""

    skyline: np.ndarray  # (width,) the row of the skyline in each column
    rows: np.ndarray  # (n,) of the pixels whose rays were cast, and met the ground
    columns: np.ndarray  # (n,)
    distances: np.ndarray  # (n,) metres along those rays

    @classmethod
    def of(cls, terrain, pose):
        camera = Camera(pose, SIZE, FOV)
        columns, rows = camera.pixels(DEPTH_STRIDE)
        distances = terrain.cast(camera.eye, camera.rays(columns, rows))
        is_ground = np.isfinite(distances)
        return cls(true_skyline(terrain, camera), rows[is_ground], columns[is_ground], distances[is_ground])

    def skyline_errors(self, drawn):
        """Return the pixels by which each column of a (height, width) picture of distances misses the skyline."""
        return np.abs(drawn_skyline(np.isfinite(drawn)) - self.skyline)

    def depth_errors(self, drawn):
        """Return the share of its true length by which the picture misses each ray. Sky counts as all of it."""
        return np.minimum(np.abs(drawn[self.rows, self.columns] / self.distances - 1), 1)


class Leg(NamedTuple):
    """A part of a flight."""

    poses: list[Pose]  # one for each frame
    truth: Truth  # from the last of them


class Flight(NamedTuple):
    start: Pose
    legs: list[Leg]


def random_flights(terrain, seed):
    """Return flights at each height, anywhere on the terrain, which head within 60 degrees of its middle."""
    rng = np.random.default_rng(seed)
    margin = np.maximum(EDGE_MARGIN * terrain.extent, FLIGHT_METRES / 2)
    flights = []
    for height in list(PITCH_BY_HEIGHT) * FLIGHTS_PER_HEIGHT:
        middle = rng.uniform(margin, terrain.extent - margin)
        course = signed_heading_of(*(terrain.extent / 2 - middle)) + rng.uniform(-60, 60)
        start, *poses = _poses_through(terrain, middle, course, height)
        parts = [poses[leg * FRAMES_PER_LEG : (leg + 1) * FRAMES_PER_LEG] for leg in range(LEGS)]
        flights.append(Flight(start, [Leg(part, Truth.of(terrain, part[-1])) for part in parts]))
    return flights


def _poses_through(terrain, middle, course, height):
    """Return poses that follow the ground in a straight line through (2,) metres, while the camera turns steadily."""
    frames = LEGS * FRAMES_PER_LEG
    poses = []
    for frame in range(-frames // 2, frames // 2 + 1):
        x, y = (middle + heading_vector(course, frame * FLIGHT_METRES / frames)).tolist()
        z = float(terrain.height_at(np.array(x), np.array(y))) + height
        poses.append(Pose(x, y, z, course + frame * DEGREES_PER_FRAME, PITCH_BY_HEIGHT[height]))
    return poses
