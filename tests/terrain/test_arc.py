"""The arc's geometry, its welding in the vertex shader, and its fit to the ground."""

import itertools

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from farshore.scene.settings import QUALITIES
from farshore.terrain.arc import Arc, Lift
from farshore.terrain.arc_fit import fit_arc
from farshore.terrain.lattice import BASIS, hex_norm
from farshore.terrain.rings import ARC_REACH
from tests.support import terrains
from tests.support.arc_shader import shaded_vertices
from tests.support.raycast import Terrain

BUDGETS = [2_000, 3_000, 5_000, 9_000, 20_000, 36_000, 55_000, 150_000, 1_000_000]
budgets = st.integers(2_000, 1_000_000)
places = st.floats(0, 30_000 * 256)


def triangles_of(arc, patches):
    """Return each triangle's (n, 3, 2) lattice points in edges of its own band, and that (n,) band."""
    points, triangles = arc.patch_mesh()
    corners = patches.origin[:, None, None] + patches.turn[:, None, None, None] * points[triangles]
    return corners.reshape(-1, 3, 2), np.repeat(patches.band, len(triangles))


@pytest.mark.parametrize("budget", BUDGETS)
def test_half_hexagon_is_equilateral_and_within_budget(budget):
    arc = Arc.within(budget)
    corners, band = triangles_of(arc, arc.half(range(4)))
    assert 0.8 * budget < len(corners) == 9.75 * arc.n**2 <= budget
    flat = corners * 2.0 ** band[:, None, None] @ BASIS
    sides = np.roll(flat, -1, axis=1) - flat
    np.testing.assert_allclose(np.linalg.norm(sides, axis=2), np.tile(2.0 ** band[:, None], 3), rtol=1e-9)
    assert (sides[:, 0, 0] * sides[:, 1, 1] > sides[:, 0, 1] * sides[:, 1, 0]).all()
    assert flat[..., 1].min() == 0
    radii = np.array([np.linalg.norm(flat[band == s], axis=2).max() for s in range(4)])
    np.testing.assert_allclose(radii / radii[-1], [0.125, 0.25, 0.5, 1])


@pytest.mark.parametrize(
    ("budget", "endless"), [*list(itertools.product(BUDGETS[:-1], [False, True])), (BUDGETS[-1], False)]
)
def test_the_shader_welds_it_watertight(budget, endless):
    """The shader must put the corners that triangles share in one place, to the last bit."""
    arc = Arc.within(budget, endless)
    coarsest_edge = arc.edge * 2 ** arc.ground_bands[-1]
    eye = 0.5 * coarsest_edge, 0.28 * coarsest_edge  # almost as far from its centre as a camera gets
    vertices = shaded_vertices(arc, terrains.rough(1024), eye)
    keys, numbers = np.unique(np.ascontiguousarray(vertices).view("V12"), return_inverse=True)
    faces = numbers.reshape(len(vertices), -1)[:, arc.patch_mesh()[1]].reshape(-1, 3)
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    edges = np.sort(trimesh.geometry.faces_to_edges(faces), axis=1)
    uses = np.unique(edges[:, 0] * len(keys) + edges[:, 1], return_counts=True)[1]
    assert uses.max() == 2
    assert (uses == 1).sum() == 6 * arc.n // 2  # the outer rim, and no other open edge
    assert len(keys) - len(uses) + len(faces) == 1  # a disc


@pytest.mark.parametrize("budget", BUDGETS[:6])
def test_any_turn_by_sixty_degrees_maps_it_onto_itself(budget):
    arc = Arc.within(budget)
    corners, band = triangles_of(arc, arc.whole(arc.ground_bands))
    middles = (corners.mean(axis=1) * 2.0 ** band[:, None] @ BASIS) @ [1, 1j]
    turned = middles * np.exp(1j * np.pi / 3)
    assert set(np.round(turned + 0.0123456j, 3)) == set(np.round(middles + 0.0123456j, 3))


@given(budgets, st.booleans(), places, places, st.floats(0, 9_000))
def test_it_stands_near_the_camera_on_a_lattice_that_every_band_shares(budget, endless, x, y, height):
    arc = Arc.within(budget, endless)
    bands = arc.bands(Lift.of(height, height))
    stand = np.array(arc.centre_near(x, y, bands[-1]))
    assert not (stand % 2 ** bands[-1]).any()
    assert np.linalg.norm(stand @ BASIS * arc.edge - (x, y)) <= arc.edge * 2 ** bands[-1] / 3**0.5 + 1e-6
    if not endless:
        corners = np.array([(x + dx, y + dy) for dx in (-ARC_REACH, ARC_REACH) for dy in (-ARC_REACH, ARC_REACH)])
        assert hex_norm(corners @ np.linalg.inv(BASIS) / arc.edge - stand).max() < arc.n * 2 ** bands[-1]


@given(st.integers(5_000, 1_000_000), st.booleans())
def test_each_morph_ends_a_snap_offset_inside_its_band(budget, endless):
    arc = Arc.within(budget, endless)
    bands = arc.ground_bands
    for band in bands[:-1]:
        start, end = arc.morph_range(band, bands)
        offset = 2 / 3 * 2 ** (bands[-1] - band)
        assert start < end <= arc.n - offset
        assert band == bands[0] or start >= arc.n / 2 + offset


@pytest.mark.parametrize("name", QUALITIES)
def test_presets_keep_the_innermost_edge_within_two_samples(name):
    assert Arc.within(QUALITIES[name].triangles).edge <= 2


def test_fitted_vertices_follow_the_ground_more_closely_and_make_no_new_peak():
    heights = terrains.rough(1024)
    terrain = Terrain(heights)
    arc = Arc.within(48_000)
    fit = fit_arc(arc, heights, west=0, south=0)
    scale = 2**fit.first_band
    origin_i, origin_j = (place // scale for place in fit.origin)

    x, y = np.random.default_rng(0).uniform(50, 950, (2, 5000))
    on_lattice = np.array(arc.to_lattice(x, y)) / scale
    i, j = np.floor(on_lattice).astype(int)
    u, v = on_lattice % 1
    in_upright_triangle = u + v < 1

    def error(share_of_correction):
        def vertex_height(i, j):
            correction = fit.corrections[0][j - origin_j, i - origin_i]
            height = terrain.height_at(*arc.to_samples(i * scale, j * scale)) + share_of_correction * correction
            assert height.max() <= heights.max()
            return height

        drawn = vertex_height(i, j) * (1 - u - v) + vertex_height(i + 1, j) * u + vertex_height(i, j + 1) * v
        return np.std((drawn - terrain.height_at(x, y))[in_upright_triangle])

    assert error(1) < 0.85 * error(0)
