"""The arc's geometry, its welding in the vertex shader, and its fit to the ground."""

import numpy as np
import pytest
import trimesh

from farshore.scene.settings import QUALITIES
from farshore.terrain.arc import Arc
from farshore.terrain.arc_fit import fit_arc
from farshore.terrain.arc_ranges import MORPH_START
from farshore.terrain.lattice import BASIS, hex_norm
from farshore.terrain.rings import ARC_REACH
from tests.support import terrains
from tests.support.arc_shader import arc_ground, eye_at, layout_over, shaded_vertices
from tests.support.raycast import Terrain

ERROR_ANGLE = 0.002
SIDE = 1024  # samples


@pytest.fixture(scope="module")
def mixed():
    """Ground that asks for very different ranges side by side: knolls on a plain, hills, and a sheer cliff."""
    heights, _ = terrains.knolls(SIDE)
    heights[:, 600:] += terrains.rough(SIDE)[:, 600:]
    return heights


def flat_triangles(arc, layout):
    """Return the (n, 3, 2) samples from the arc's centre of the triangles as they are sent, and their (n,) scales."""
    points, triangles = arc.patch_mesh()
    origin = layout.instances[:, None, None, :2].astype(float)
    signed_scale = layout.instances[:, 2, None, None, None]
    corners = (origin + np.sign(signed_scale) * points[triangles]) * np.abs(signed_scale) @ BASIS * arc.edge
    return corners.reshape(-1, 3, 2), np.abs(signed_scale).repeat(len(triangles))


def welded_mesh(arc, vertices):
    """Return the vertices that differ in any bit, and the triangles that still have three of them."""
    keys, numbers = np.unique(np.ascontiguousarray(vertices).view("V12"), return_inverse=True)
    faces = numbers.reshape(len(vertices), -1)[:, arc.patch_mesh()[1]].reshape(-1, 3)
    return keys.view(np.float32).reshape(-1, 3), faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]


def main_triangles_in_half(arc, heights, inset):
    """Return half the number of the triangles that are drawn all round, without those of the bands underfoot."""
    ground = arc_ground(arc, heights)
    eye = eye_at(arc, 500.0, 520.0)
    layout = layout_over(arc, ground, eye, inset)
    vertices, faces = welded_mesh(arc, shaded_vertices(arc, heights, ground, layout, eye))
    edges = np.linalg.norm(vertices[faces[:, 0], :2] - vertices[faces[:, 1], :2], axis=1)
    return np.count_nonzero(edges > 0.9 * arc.edge) / 2


@pytest.mark.parametrize("budget", [2_000, 20_000, 150_000])
def test_its_triangles_are_equilateral_and_lie_on_one_lattice_that_is_fixed_to_the_world(mixed, budget):
    arc = Arc.within(budget, ERROR_ANGLE)
    layout = layout_over(arc, arc_ground(arc, mixed), eye_at(arc, 431.7, 566.2))
    corners, scales = flat_triangles(arc, layout)
    sides = np.roll(corners, -1, axis=1) - corners
    np.testing.assert_allclose(np.linalg.norm(sides, axis=2), np.tile(scales[:, None] * arc.edge, 3), rtol=1e-6)
    assert (sides[:, 0, 0] * sides[:, 1, 1] > sides[:, 0, 1] * sides[:, 1, 0]).all()
    on_own_lattice = (corners + layout.centre_in_pages) @ np.linalg.inv(BASIS) / arc.edge / scales[:, None, None]
    np.testing.assert_allclose(on_own_lattice, np.rint(on_own_lattice), atol=1e-6)


@pytest.mark.parametrize("budget", [2_000, 20_000])
def test_on_even_ground_any_turn_by_sixty_degrees_maps_it_onto_itself(budget):
    arc = Arc.within(budget, ERROR_ANGLE, endless=True)
    corners, _ = flat_triangles(arc, layout_over(arc, arc_ground(arc, np.zeros((256, 256))), eye_at(arc, 0, 0)))
    middles = corners.mean(axis=1) @ [1, 1j]
    middles = middles[np.abs(middles) < arc.sure_reach(0)]
    turned = middles * np.exp(1j * np.pi / 3)
    assert set(np.round(turned + 0.0123456j, 2)) == set(np.round(middles + 0.0123456j, 2))


@pytest.mark.parametrize(
    ("budget", "endless", "lift"),
    [
        *((budget, False, 0) for budget in (2_000, 5_000, 20_000, 55_000, 150_000, 1_000_000)),
        *((budget, True, 0) for budget in (2_000, 55_000)),
        (55_000, False, 130),
        (55_000, False, 2_000),
        (20_000, True, 900),
    ],
)
def test_the_shader_welds_it_watertight_wherever_the_camera_strays(mixed, budget, endless, lift):
    """The shader must put the corners that triangles share in one place, to the last bit."""
    arc = Arc.within(budget, ERROR_ANGLE, endless)
    ground = arc_ground(arc, mixed)
    x, y = 571.3, 488.8
    layout = layout_over(arc, ground, eye_at(arc, x, y, lift))
    x -= 0.99 * layout.leeway * arc.edge
    eye = eye_at(arc, x, y, lift)
    assert layout.holds_for(eye, layout.coarsest_band)

    vertices, faces = welded_mesh(arc, shaded_vertices(arc, mixed, ground, layout, eye))
    edges = np.sort(trimesh.geometry.faces_to_edges(faces), axis=1)
    keys, uses = np.unique(edges[:, 0] * len(vertices) + edges[:, 1], return_counts=True)
    assert uses.max() == 2
    open_ends = vertices[keys[uses == 1] // len(vertices), :2]
    if endless:
        assert np.linalg.norm(open_ends, axis=1).min() >= arc.sure_reach(lift)
    else:
        assert np.abs(open_ends + np.array([x, y]) - SIDE / 2).max(axis=1).min() > SIDE / 2 - 0.01


@pytest.mark.parametrize("budget", [20_000, 120_000])
def test_rough_ground_spends_the_budget_and_smooth_ground_saves_it(budget):
    arc = Arc.within(budget, ERROR_ANGLE)
    crags = np.random.default_rng(0).normal(0, 30, (SIDE, SIDE)).astype(np.float32)
    on_crags = main_triangles_in_half(arc, crags, inset=256)  # Meshes would draw such a ring 1.
    on_plain = main_triangles_in_half(arc, 0 * crags, inset=0)
    assert 0.7 * budget < on_crags < 1.2 * budget
    assert on_plain < 0.5 * on_crags


@pytest.mark.parametrize("budget", [2_000, 42_000, 1_000_000])
@pytest.mark.parametrize("lift", [0, 500, 700, 3_000, 40_000])
def test_a_coarser_band_is_added_before_the_last_would_morph(budget, lift):
    arc = Arc.within(budget, ERROR_ANGLE)
    band = arc.coarsest_band(lift)
    ranges = arc_ground(arc, np.zeros((256, 256), np.float32)).ranges
    morph_end = ranges.morph_ends[ranges.entries_at(np.zeros((2, 1, 1), int), np.array([band]))].item()
    corner = hex_norm(np.array(arc.to_lattice(ARC_REACH, ARC_REACH))) * arc.edge
    assert np.hypot(corner, lift) <= MORPH_START * morph_end * arc.edge_of(band)


@pytest.mark.parametrize("name", QUALITIES)
def test_presets_keep_the_innermost_edge_within_two_samples(name):
    assert Arc.within(QUALITIES[name].triangles, ERROR_ANGLE).edge <= 2


def test_fitted_vertices_follow_the_ground_more_closely_and_make_no_new_peak():
    heights = terrains.rough(1024)
    terrain = Terrain(heights)
    arc = Arc.within(48_000, ERROR_ANGLE)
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
