"""Models of one cell: its ground as a model, and objects cut at its borders."""

from collections.abc import Callable

import numpy as np

from farshore.common.arrays import Ints, Mask
from farshore.geometry.model import Model
from farshore.geometry.model_editing import model_of, split_triangles, triangle_runs, with_triangles
from farshore.terrain.pyramid import Grid
from farshore.terrain.relief import normals
from farshore.terrain.tin import triangulate
from farshore.world.cells import CELL

HIGH_TRIANGLES = 20_000

GROUND_TRIANGLES = 2_000  # of those

FARTHEST_CUT = 8  # cells that an object is followed into; a landmark of the largest size spans as many


def ground_model(ground: Grid, most_triangles: int) -> Model:
    (mesh,), _ = triangulate(*ground, [0.1], most_triangles - 8)  # it may overshoot
    low, high = ground.points.min(), ground.points.max()
    shares = mesh.vertices + 0.5
    x, y = np.minimum(shares[:, :2] * CELL, CELL - 1).astype(int).T
    slopes = normals(np.pad(ground.points, 1, "edge"), 1.0)[:, y, x].T
    return model_of(shares * (CELL, CELL, high - low) + (0, 0, low), slopes, shares[:, :2], mesh.triangles)


def cropped_to_cell(model: Model) -> Model:
    return cut_by_cell(model, lambda _, cells: np.count_nonzero(cells, axis=1) == 0)


def cut_by_cell(model: Model, keeps: Callable[[Ints, Ints], Mask]) -> Model:
    """keeps: from the prim and the (n, 2) cell of each triangle, once they are split along the cells' borders."""
    triangles, runs = model.triangles, triangle_runs(model)
    if not len(runs):
        return model
    for axis in (0, 1):
        first, last = (int(extreme(model.positions[:, axis]) // CELL) for extreme in (np.min, np.max))
        for line in range(max(first + 1, -FARTHEST_CUT), min(last, FARTHEST_CUT + 1) + 1):
            model, triangles, runs = split_triangles(model, triangles, runs, model.positions[:, axis] - line * CELL)
    middles = model.positions[triangles.T, :2].mean(axis=0)
    kept = keeps(model.run_prim[runs], (middles // CELL).astype(int))
    return with_triangles(model, triangles[kept], runs[kept])
