"""The heights of an exported `tile`: the ground, raised to the buildings that a height field can stand for."""

from collections.abc import Sequence

import numpy as np

from farshore.baking.cards.surfels import open_runs
from farshore.baking.overflight.built_cell import BuiltCell
from farshore.baking.overflight.exterior import Exterior
from farshore.baking.overflight.photographs import PIXELS_PER_METRE, open_shape_camera, photograph_tops
from farshore.baking.overflight.visibility import largest_triangles
from farshore.common.arrays import Floats, Mask, cross, unit
from farshore.geometry.model import Model
from farshore.geometry.model_editing import triangle_areas
from farshore.terrain.filters import highest_around, smoothed
from farshore.terrain.flat_runs import nearest_points
from farshore.world.cells import CELL
from farshore.world.records import Alpha

_MIN_RAISED_HEIGHT = 1.5  # metres above the ground; from afar, the picture on the ground shows anything lower
_TALL = 12.0  # metres above what is around; anything taller is in the height field, however thin
_FAIRLY_TALL = _TALL / 3  # This is enough for what covers most of a square metre.

# A raised point is solid if it has facades around its lower part. These two are shares of the way down from its top.
_LOWER_PART = 0.45
_LOWEST_PART = 0.8
_MIDDLE_WEIGHT = 3  # The part between those two is about a third of the height.
_MIN_FACADE_DENSITY = 0.13  # square metres of facade, on a square metre, for each metre of height
_MAX_DECK_REACH = 24  # metres from the edge of a bridge's deck to its middle

_MAX_FACADE_NORMAL_Z = 0.75  # A face that is steeper than about 41 degrees is a facade.
_MAX_FACADE_SAMPLES = 400_000  # This bounds the work for a cell.
_FACADE_SAMPLES_PER_SQUARE_METRE = 4


def heights_with_buildings(cell: BuiltCell, exterior: Exterior) -> Floats:
    """Return a cell's (CELL + 1, CELL + 1) metres, raised to what is solid and broad or tall, but for bridges."""
    is_solid = np.isin(cell.face_alphas, (Alpha.OPAQUE, Alpha.SHINING)) & ~open_runs(cell.objects)
    solids = largest_triangles(cell, is_solid & exterior.is_seen).model
    with open_shape_camera(cell, solids) as camera:
        roofs = _broad_or_tall(photograph_tops(cell, camera), cell.floor)
    ground = cell.ground.points
    points = np.where(roofs > cell.floor + _MIN_RAISED_HEIGHT, roofs, ground).astype(np.float32)
    return np.where(_open_below(solids, points, cell.floor), ground, points)


def _broad_or_tall(tops: Floats, floor: Floats) -> Floats:
    """Return the metres of what is broad or tall at each point, from the `tops` that `photograph_tops` gives."""
    points = CELL + 1
    squares = np.pad(tops, PIXELS_PER_METRE // 2, "edge").reshape(points, PIXELS_PER_METRE, points, PIXELS_PER_METRE)
    ranked = np.sort(squares.swapaxes(1, 2).reshape(points, points, -1), axis=2)  # the pixels around each point
    median = np.maximum(ranked[..., PIXELS_PER_METRE**2 // 2], floor)
    highest = ranked[..., -1]
    # This is a morphological opening, which removes whatever is under three points wide.
    broad = highest_around(-highest_around(-median))
    with_narrow = np.where(median > broad + _FAIRLY_TALL, median, broad)
    return np.where(highest > highest_around(broad) + _TALL, highest, with_narrow)


def _open_below(model: Model, points: Floats, floor: Floats) -> Mask:
    """Flag the raised points that air can reach from the ground around, through places with too little facade."""
    rise = points - floor
    ceilings = [highest_around(points - share * rise) for share in (_LOWER_PART, _LOWEST_PART)]
    lower, lowest = _facade_areas(model, ceilings)
    # The facades must go on above the lowest part, for a hut does not hold up what floats far above it.
    support = np.minimum(lower, _MIDDLE_WEIGHT * (lower - lowest))
    is_solid = highest_around(smoothed(support)) > _MIN_FACADE_DENSITY * rise

    is_bare = rise <= 0
    lets_air_in = is_bare | ~is_solid
    air = is_bare.astype(np.float32)
    for _ in range(_MAX_DECK_REACH):
        air = highest_around(air) * lets_air_in
    is_open_below: Mask = (air > 0) & (rise > 0)
    return is_open_below


def _facade_areas(model: Model, ceilings: Sequence[Floats]) -> list[Floats]:
    """Return the square metres of steep faces around each point that lie below each of the ceilings.

    Each ceiling, in metres, and each result is (CELL + 1, CELL + 1). The areas are estimated from seeded samples.
    """
    corners = model.positions[model.triangles.T]
    first, second, third = corners
    normals = unit(cross(second - first, third - first))
    areas = triangle_areas(model) * (np.abs(normals[:, 2]) < _MAX_FACADE_NORMAL_Z)
    density = min(_MAX_FACADE_SAMPLES / (areas.sum() + 1e-9), _FACADE_SAMPLES_PER_SQUARE_METRE)
    counts = np.ceil(areas * density).astype(int)

    triangles = np.repeat(np.arange(len(areas)), counts)
    barycentric = np.random.default_rng(0).dirichlet((1, 1, 1), len(triangles))
    places = np.einsum("nc,cnx->nx", barycentric, corners[:, triangles])
    sample_areas = areas[triangles] / counts[triangles]
    rows, cols = nearest_points(places)
    point_numbers = rows * (CELL + 1) + cols

    def area_below(ceiling: Floats) -> Floats:
        is_below = places[:, 2] < ceiling[rows, cols]
        sums = np.bincount(point_numbers, sample_areas * is_below, ceiling.size)
        return sums.reshape(ceiling.shape).astype(np.float32)

    return [area_below(ceiling) for ceiling in ceilings]
