"""Lays the arc's patches over the cells that it owns: one instance, and one bounding box, for each patch to draw."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask
from farshore.geometry.frustum import Boxes
from farshore.terrain.arc import Arc
from farshore.terrain.arc_fit import Fit
from farshore.terrain.arc_ranges import Ranges
from farshore.terrain.arc_splitting import ArcEye, Patches, choose_patches
from farshore.terrain.bounds import HeightBounds
from farshore.terrain.lattice import NEIGHBOURS, ROW_HEIGHT
from farshore.terrain.skirts import SEA_FLOOR
from farshore.world.cells import CELL, Block

# The columns of an instance, in the order of the attributes of arc.vert.glsl.
_ORIGIN = slice(0, 2)  # the patch's lattice point from the arc's centre, in edges of its band
_SCALE = 2  # 2**band, negative for a turned patch
_WATER = 3
_FIELD = slice(4, 8)  # its west, south, east and north, in samples from the arc's centre
_WATERS_BESIDE = slice(8, 12)
_MORPH_ENDS = slice(12, 15)  # at its three corners
_WELD_RANGES = slice(15, 18)
INSTANCE_COLUMNS = 18
_ALL_WATERS = np.r_[_WATER, _WATERS_BESIDE]

_NEVER = 2.0**16  # edges: a range that no vertex reaches, and that float32 still interpolates exactly
# The vertex shader drops into a skirt what lies this many margins outside a field; one more holds the whole skirt.
_MARGINS_TO_DROP = 2
_MARGINS_TO_KEEP = 3
# Rectangles are (4, n) arrays, whose rows are their west, south, east and north. This is the way out of each side.
_OUTWARD = np.array([[-1], [-1], [1], [1]], np.float32)


class Field(NamedTuple):
    """A rectangle of ground under one water level, with no step inside. The vertex shader clips the arc to it."""

    west: float  # samples from the pages' corner
    south: float
    east: float
    north: float
    water: float  # metres
    waters_beside: tuple[float, ...]  # metres, on each of SIDES; its walls stand in these


class ArcGround(NamedTuple):
    """What a layout must know about the heights of a block of cells."""

    block: Block
    spacing: float  # metres between two samples
    floor: float  # metres; skirts must reach down to this
    bounds: HeightBounds
    fit: Fit
    ranges: Ranges


class ArcLayout(NamedTuple):
    """The n patches to draw, nearest first. A patch that lies over several fields is listed once for each."""

    instances: Floats  # (n, INSTANCE_COLUMNS) float32
    boxes: Boxes  # metres, with x and y from the arc's centre
    centre: tuple[int, int]  # the lattice point that the arc stands on, in edges of band 0
    centre_in_pages: tuple[float, float]  # the same, in samples from the pages' corner
    skirt_margin: float  # samples outside a field past which a vertex belongs to no triangle inside it
    eye: ArcEye  # the camera that it was made for
    coarsest_band: int
    leeway: float  # edges of band 0 by which the camera may move

    def holds_for(self, eye: ArcEye, coarsest_band: int) -> bool:
        """Return whether these patches can draw the ground for another camera too."""
        return coarsest_band == self.coarsest_band and self.eye.distance_to(eye) <= self.leeway


def waters_of(instances: Floats) -> Floats:
    """Return (n, 5) metres: the water level of each patch, and then those that its walls may stand in."""
    waters: Floats = instances[:, _ALL_WATERS]
    return waters


def lay_out(arc: Arc, eye: ArcEye, coarsest_band: int, fields: Sequence[Field], ground: ArcGround) -> ArcLayout:
    """Return the patches that draw each field and its skirts for this camera."""
    largest_patch = arc.patch * 2**coarsest_band
    centre = round(eye.i / largest_patch) * largest_patch, round(eye.j / largest_patch) * largest_patch
    centre_in_pages = _in_pages(arc, centre, ground.block)
    margin = arc.edge_of(coarsest_band) * 1.001  # just over an edge
    eye_place = np.array(arc.to_samples(eye.i - centre[0], eye.j - centre[1]) * 2, np.float32)[:, None]
    edges = [(field.west, field.south, field.east, field.north) for field in fields]
    rectangles = np.subtract(edges, centre_in_pages * 2).T.astype(np.float32)

    if arc.endless:
        cover = _hexagon_around(eye, radius=(arc.n + arc.patch) * 2**coarsest_band)
    else:
        cover = _corners_around(arc, rectangles + _OUTWARD * _MARGINS_TO_KEEP * margin, centre)
    patches, leeway = choose_patches(arc, ground.ranges, eye, coarsest_band, cover)
    instances = _instances_of(arc, patches, centre, coarsest_band, ground.ranges)
    extents = _extents_of(arc, instances)

    # A skirt faces outward, so it is needed only on a side that the camera may come to be beyond.
    has_skirt = (eye_place - rectangles) * _OUTWARD > -leeway * arc.edge
    with_skirts = rectangles + _OUTWARD * has_skirt * (_MARGINS_TO_KEEP * margin)
    patch, field = _overlapping_pairs(extents, with_skirts, eye_place)
    instances = instances.take(patch, axis=0)
    extents = extents.take(patch, axis=1)
    rectangles = rectangles.take(field, axis=1)
    instances[:, _FIELD] = rectangles.T
    instances[:, _WATER] = np.take([own.water for own in fields], field)
    instances[:, _WATERS_BESIDE] = np.take([own.waters_beside for own in fields], field, axis=0)

    drops = ((extents - rectangles) * _OUTWARD > _MARGINS_TO_DROP * margin) & has_skirt.take(field, axis=1)
    has_drop = np.logical_or.reduce(drops)
    boxes = _boxes_of(instances, extents, patches.band[patch], has_drop, centre_in_pages, ground)
    return ArcLayout(instances, boxes, centre, centre_in_pages, margin, eye, coarsest_band, leeway)


def _in_pages(arc: Arc, point: tuple[int, int], block: Block) -> tuple[float, float]:
    """Return a lattice point in samples from the corner of a block, which repeats under an endless arc."""
    x, y = arc.to_samples(*point)
    x -= block.col * CELL
    y -= block.row * CELL
    return (x % (block.cols * CELL), y % (block.rows * CELL)) if arc.endless else (x, y)


def _hexagon_around(eye: ArcEye, radius: float) -> Floats:
    """Return the (2, 6) corners of a hexagon, as lattice positions."""
    corners: Floats = (np.multiply(NEIGHBOURS, radius) + np.array([eye.i, eye.j])).T
    return corners


def _corners_around(arc: Arc, rectangles: Floats, centre: tuple[int, int]) -> Floats:
    """Return the (2, 4) corners of the rectangle around all these, as lattice positions from the world's origin."""
    west, south = rectangles[:2].min(axis=1).tolist()
    east, north = rectangles[2:].max(axis=1).tolist()
    corners: Floats = np.add([arc.to_lattice(x, y) for x in (west, east) for y in (south, north)], centre).T
    return corners


def _instances_of(arc: Arc, patches: Patches, centre: tuple[int, int], coarsest_band: int, ranges: Ranges) -> Floats:
    """Return the patches as instances. The columns that depend on a field are not set."""
    scale = np.exp2(patches.band)
    instances = np.empty((len(scale), INSTANCE_COLUMNS), np.float32)
    instances[:, _ORIGIN] = (patches.origin * arc.patch - np.reshape(centre, (2, 1)) / scale).T
    instances[:, _SCALE] = patches.turn * scale
    entries = ranges.entries_at(patches.corners, patches.band).T
    instances[:, _MORPH_ENDS] = ranges.morph_ends.take(entries)
    instances[:, _WELD_RANGES] = ranges.weld_ranges.take(entries)
    first_of_coarsest = np.searchsorted(patches.band, coarsest_band)
    instances[first_of_coarsest:, _MORPH_ENDS] = _NEVER
    instances[first_of_coarsest:, _WELD_RANGES] = _NEVER
    return instances


def _extents_of(arc: Arc, instances: Floats) -> Floats:
    """Return the rectangle around each patch, in samples from the arc's centre."""
    i, j = instances[:, _ORIGIN].T
    signed_edge = instances[:, _SCALE] * arc.edge
    edge = np.abs(signed_edge)
    origin = np.array([(i + j / 2) * edge, j * edge * ROW_HEIGHT])
    opposite = origin + signed_edge * np.array([[arc.patch], [arc.patch * ROW_HEIGHT]], np.float32)
    return np.vstack([np.minimum(origin, opposite), np.maximum(origin, opposite)])


def _overlapping_pairs(extents: Floats, rectangles: Floats, eye_place: Floats) -> tuple[Ints, Ints]:
    """Return the numbers of the patch and of the rectangle of each pair that overlap, the nearest patches first."""
    west, south, east, north = extents - eye_place
    nearest_first = np.argsort((west + east) ** 2 + (south + north) ** 2)
    in_order = extents.take(nearest_first, axis=1)[..., None]
    along_x, along_y = (in_order[2:] > rectangles[:2, None]) & (in_order[:2] < rectangles[2:, None])
    rank, rectangle = np.nonzero(along_x & along_y)
    return nearest_first[rank], rectangle


def _boxes_of(
    instances: Floats, extents: Floats, bands: Ints, drops: Mask, centre: tuple[float, float], ground: ArcGround
) -> Boxes:
    """Bound the instances, of which some drop into a skirt. `centre` is in samples from the pages' corner."""
    field_low, field_high = np.split(np.ascontiguousarray(instances[:, _FIELD].T), 2)
    south_west = np.minimum(np.maximum(extents[:2], field_low), field_high)
    north_east = np.minimum(np.maximum(extents[2:], field_low), field_high)
    centre_column = np.reshape(centre, (2, 1))
    # On a step, the points along the east and north sides are those of the ground beyond.
    first_points = np.minimum(south_west, field_high - 1)
    lowest, highest = ground.bounds.within(first_points + centre_column, north_east + centre_column)
    slack = ground.fit.slack(bands)
    skirt_foot = np.minimum(np.minimum(lowest - slack, instances[:, _WATER]) - SEA_FLOOR, ground.floor)
    lows = np.vstack([south_west * ground.spacing, np.where(drops, skirt_foot, lowest - slack)])
    highs = np.vstack([north_east * ground.spacing, highest + slack])
    return Boxes(middle=((lows + highs) / 2).T, half=((highs - lows) / 2).T)
