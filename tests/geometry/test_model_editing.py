"""Edits of a model, compared with what geometry says of them."""

import numpy as np
import pytest
import trimesh

from farshore.geometry.model_editing import cut_below, join_models, model_of, run_areas, run_bounds


def cube_at(height):
    cube = trimesh.creation.box((2, 2, 2))
    positions = cube.vertices + np.array([0, 0, height])
    return model_of(positions, cube.vertex_normals, np.zeros((len(positions), 2)), cube.faces)


def test_a_cut_keeps_the_runs_in_their_order_with_what_is_above_the_plane():
    cut = cut_below(join_models([cube_at(0.5), cube_at(-5), cube_at(9), cube_at(0), cube_at(4)]), 0)

    assert cut.run_prim.tolist() == [0, 2, 3, 4]
    assert run_areas(cut) == pytest.approx([4 + 8 * 1.5, 24, 4 + 8 * 1, 24])
    bottoms, tops = run_bounds(cut.positions[:, 2], cut)
    assert bottoms == pytest.approx([0, 8, 0, 3])
    assert tops == pytest.approx([1.5, 10, 1, 5])


@pytest.mark.parametrize(("height", "triangles"), [(-5, 12), (5, 0)])
def test_a_plane_that_misses_a_model_leaves_all_of_it_or_nothing(height, triangles):
    assert len(cut_below(cube_at(0), height).triangles) == triangles
