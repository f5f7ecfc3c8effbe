"""A ground mesh keeps towers and cliffs in their places beside a cell's border."""

import numpy as np
import pytest

from farshore.terrain.tin import triangulate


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
