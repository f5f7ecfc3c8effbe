"""The structures of a `tile`: a few plain faces for what its height field cannot hold, such as a bridge or a mast."""

from collections.abc import Mapping, Sequence

import numpy as np

from farshore.baking.columns import OPACITY, TINT
from farshore.baking.objects.textures import bake_stock_texture
from farshore.baking.overflight.grid_points import nearest_points
from farshore.common.arrays import Floats, Mask
from farshore.geometry.model import Model
from farshore.geometry.model_editing import (
    join_models,
    only_runs,
    run_bounds,
    triangle_areas,
    triangle_runs,
    without_unused_prims,
)
from farshore.terrain.filters import highest_around
from farshore.world.cells import CELL
from farshore.world.records import Alpha, BakedTexture
from farshore.world.store import Store

MAX_TRIANGLES = 1_200  # for one cell; enough for a bridge with its cables
_MAX_MERGED_TRIANGLES = 2 * MAX_TRIANGLES  # for a larger tile, which a long bridge crosses in two of its quarters
_MIN_HEIGHT = 6.0  # metres; what is lower is well enough shown by the picture on the ground
_MIN_OPACITY = 250  # of 255; a face with less is glass
_MISSING_TEXTURE_COLOUR = (170, 170, 170)  # a neutral grey
_PLAIN_SLOT = 1  # Slot 0 is for the ground, as in every impostor.


def runs_in_the_air(model: Model, is_raised: Mask, floor: Floats) -> Mask:
    """Flag the runs that reach high above the floor, with no raised point of the height field under their middles.

    `is_raised`, and `floor` in metres, are (CELL + 1, CELL + 1).
    """
    lows, highs = run_bounds(model.positions, model)
    middles = nearest_points((lows + highs) / 2)
    is_in_height_field = highest_around(is_raised.astype(np.float32))[middles] > 0
    in_the_air: Mask = ~is_in_height_field & (highs[:, 2] > floor[middles] + _MIN_HEIGHT)
    return in_the_air


def with_plain_colours(
    store: Store, model: Model, textures: Sequence[BakedTexture | None]
) -> tuple[Model, tuple[BakedTexture, ...]]:
    """Tint each face with its texture's mean colour, and drop glass and leaves. Return the model and its textures.

    Those textures are all white, so that tiles can be merged without an atlas.
    """
    is_solid = np.array([texture is None or texture.alpha in (Alpha.OPAQUE, Alpha.SHINING) for texture in textures])
    is_kept = is_solid[model.run_texture] & (model.run_colour[:, OPACITY] >= _MIN_OPACITY)
    model = only_runs(model, np.flatnonzero(is_kept))

    means = np.array([texture.mean if texture and texture.mean else _MISSING_TEXTURE_COLOUR for texture in textures])
    colours = model.run_colour.copy()
    colours[:, TINT] = colours[:, TINT] * means[model.run_texture] // 255
    model = model._replace(
        run_colour=colours,
        run_texture=np.full_like(model.run_texture, _PLAIN_SLOT),
        repeats=np.full(_PLAIN_SLOT + 1, CELL, np.float32),
    )
    white = bake_stock_texture(store, "white")
    return without_unused_prims(model), (white, white) if is_kept.any() else (white,)


def merge_structures(quarters: Mapping[int, Model]) -> Model:
    """Join the structures of up to four tiles, given by their places in `Tile.children`, and keep the largest faces.

    The positions of each model, and of the result, are shrunk to the width of one cell. Its spheres are not, and its
    true width in metres is what its ground's texture spans.
    """
    parts = [_moved_to_quarter(model, place) for place, model in quarters.items()]
    merged = join_models(parts)._replace(repeats=2 * parts[0].repeats)
    span = _true_width(merged) / CELL
    true_size = merged._replace(positions=merged.positions * (span, span, 1))
    area_per_triangle = np.bincount(triangle_runs(true_size), triangle_areas(true_size)) / merged.run_triangles
    largest_first = np.argsort(-area_per_triangle, kind="stable")
    fits = np.cumsum(merged.run_triangles[largest_first]) <= _MAX_MERGED_TRIANGLES
    return without_unused_prims(only_runs(merged, largest_first[fits]))


def _moved_to_quarter(model: Model, place: int) -> Model:
    north, east = divmod(place, 2)
    corner = np.array([east, north, 0]) * CELL
    spheres = model.spheres.astype(float)
    spheres[:, :3] += corner * _true_width(model) / CELL
    return model._replace(positions=(model.positions + corner) * (0.5, 0.5, 1), spheres=spheres.astype(np.float32))


def _true_width(model: Model) -> float:
    return float(model.repeats[0])
