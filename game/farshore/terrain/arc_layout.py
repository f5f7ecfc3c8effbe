"""Lays the arc's patches over the cells that it owns: one instance, and one bounding box, for each patch to draw."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints
from farshore.geometry.frustum import Boxes
from farshore.terrain.arc import Arc
from farshore.terrain.arc_fit import Fit
from farshore.terrain.bounds import HeightBounds
from farshore.terrain.lattice import BASIS
from farshore.terrain.skirts import SEA_FLOOR

# The columns of an instance, in the order of the attributes of arc.vert.glsl.
_ORIGIN = slice(0, 2)  # the patch's lattice point, in edges of its band
_SCALE = 2  # 2**band, negative for a turned patch
_WATER = 3
_FIELD_SOUTH_WEST = slice(4, 6)  # samples from the arc's centre
_FIELD_NORTH_EAST = slice(6, 8)
_MORPH_RANGE = slice(8, 10)
_WATERS_BESIDE = slice(10, 14)
INSTANCE_COLUMNS = 14

# The vertex shader drops into a skirt what lies this many margins outside a field; one more holds the whole skirt.
_MARGINS_TO_DROP = 2
_MARGINS_TO_KEEP = 3


class Field(NamedTuple):
    """A rectangle of ground under one water level, with no step inside. The vertex shader clips the arc to it."""

    west: float  # samples from the pages' corner
    south: float
    east: float
    north: float
    water: float  # metres
    waters_beside: tuple[float, ...]  # metres, on each of SIDES; its walls stand in these


class ArcLayout(NamedTuple):
    """The n patches to draw, nearest first. A patch that lies over several fields is listed once for each."""

    instances: Floats  # (n, INSTANCE_COLUMNS) float32
    boxes: Boxes  # metres, with x and y from the arc's centre


class _FlatPatches(NamedTuple):
    """Some patches, before the ground's heights are known."""

    instances: Floats  # (n, INSTANCE_COLUMNS)
    south_west: Floats  # (2, n) samples from the arc's centre: the corners of their bounds
    north_east: Floats

    def only(self, index: Ints) -> "_FlatPatches":
        return _FlatPatches(
            self.instances.take(index, axis=0), self.south_west.take(index, axis=1), self.north_east.take(index, axis=1)
        )


class _FieldPatches(NamedTuple):
    """The patches that lie over one field."""

    ranks: Ints  # (n,) their places in the order from nearest to farthest
    instances: Floats  # (n, INSTANCE_COLUMNS)
    lows: Floats  # (3, n) metres: the corners of their boxes
    highs: Floats


def skirt_margin(arc: Arc, bands: range) -> float:
    """Return the samples outside a field past which a vertex belongs to no triangle inside it: just over an edge."""
    return float(arc.edge * 2 ** bands[-1] * 1.001)


def waters_of(instances: Floats) -> Floats:
    """Return (n, 5) metres: the water level of each patch, and then those that its walls may stand in."""
    return np.column_stack([instances[:, _WATER], instances[:, _WATERS_BESIDE]])


def lay_out(
    arc: Arc,
    bands: range,
    centre: tuple[float, float],
    fields: Sequence[Field],
    bounds: HeightBounds,
    fit: Fit,
    spacing: float,
    floor: float,
) -> ArcLayout:
    """Return the patches of these bands that lie over each field.

    `centre` is where the arc stands, in samples from the pages' corner. Skirts must reach down to `floor` metres.
    """
    patches = _flat_patches(arc, bands)
    margin = skirt_margin(arc, bands)
    centre_column = np.reshape(centre, (2, 1))
    laid = [_over_field(patches, field, centre_column, margin, bounds, fit, spacing, floor) for field in fields]

    order = np.argsort(np.concatenate([part.ranks for part in laid]), kind="stable")
    instances = np.vstack([part.instances for part in laid]).take(order, axis=0)
    lows = np.hstack([part.lows for part in laid]).take(order, axis=1).T
    highs = np.hstack([part.highs for part in laid]).take(order, axis=1).T
    return ArcLayout(instances, Boxes(middle=(lows + highs) / 2, half=(highs - lows) / 2))


def _over_field(
    patches: _FlatPatches,
    field: Field,
    centre: Floats,
    margin: float,
    bounds: HeightBounds,
    fit: Fit,
    spacing: float,
    floor: float,
) -> _FieldPatches:
    """Choose the patches that draw a field or its skirts, and bound them. `centre` is (2, 1) samples."""
    field_low = np.array([[field.west], [field.south]]) - centre
    field_high = np.array([[field.east], [field.north]]) - centre
    # A skirt faces outward, so it is needed only on a side that the camera may be beyond.
    skirt_at_low = field_low > -margin
    skirt_at_high = field_high < margin
    start = field_low - _MARGINS_TO_KEEP * margin * skirt_at_low
    end = field_high + _MARGINS_TO_KEEP * margin * skirt_at_high
    ranks = np.flatnonzero(((patches.north_east > start) & (patches.south_west < end)).all(axis=0))
    chosen = patches.only(ranks)

    instances = chosen.instances
    instances[:, _WATER] = field.water
    instances[:, _FIELD_SOUTH_WEST] = field_low.T
    instances[:, _FIELD_NORTH_EAST] = field_high.T
    instances[:, _WATERS_BESIDE] = field.waters_beside

    drop = _MARGINS_TO_DROP * margin
    overshoots = ((chosen.south_west < field_low - drop) | (chosen.north_east > field_high + drop)).any(axis=0)
    has_skirt = overshoots & (skirt_at_low | skirt_at_high).any()

    south_west = chosen.south_west.clip(field_low, field_high)
    north_east = chosen.north_east.clip(field_low, field_high)
    # On a step, the points along the east and north sides are those of the ground beyond.
    lowest, highest = bounds.within(np.minimum(south_west, field_high - 1) + centre, north_east + centre)
    slack = fit.slack(np.log2(np.abs(instances[:, _SCALE])))
    skirt_foot = np.minimum(np.minimum(lowest - slack, field.water) - SEA_FLOOR, floor)
    bottom = np.where(has_skirt, skirt_foot, lowest - slack)
    return _FieldPatches(
        ranks,
        instances,
        lows=np.vstack([south_west * spacing, bottom]),
        highs=np.vstack([north_east * spacing, highest + slack]),
    )


@lru_cache(maxsize=16)
def _flat_patches(arc: Arc, bands: range) -> _FlatPatches:
    """Return all the patches of these bands, nearest first. The columns that depend on a field are left at zero."""
    patches = arc.whole(bands)
    scale = 2.0**patches.band
    morph_ranges = np.array([arc.morph_range(band, bands) for band in bands])
    instances = np.zeros((len(scale), INSTANCE_COLUMNS), np.float32)
    instances[:, _ORIGIN] = patches.origin
    instances[:, _SCALE] = patches.turn * scale
    instances[:, _MORPH_RANGE] = morph_ranges[patches.band - bands[0]]

    upright_corners = arc.patch * np.array([[0, 0], [1, 0], [0, 1]])
    on_lattice = patches.origin[:, None] + patches.turn[:, None, None] * upright_corners
    corners = (on_lattice * scale[:, None, None]) @ BASIS * arc.edge
    # Where a patch's side is odd, its vertices may morph toward, or be welded to, vertices just outside it.
    spread = scale[:, None] * arc.edge * (arc.patch % 2)
    south_west = corners.min(axis=1) - spread
    north_east = corners.max(axis=1) + spread

    nearest_first = np.argsort(np.linalg.norm(corners.mean(axis=1), axis=1), kind="stable")
    return _FlatPatches(instances, south_west.T, north_east.T).only(nearest_first)
