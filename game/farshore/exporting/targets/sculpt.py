"""The target `sculpt`: batches of sculpt maps with their textures.

A sculpt map is uploaded as a texture, so a script can read its UUID. Second Life never tells that of a mesh.
"""

import io
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from farshore.common.arrays import Bytes, Floats
from farshore.exporting.asset_names import SCULPT_PREFIX
from farshore.exporting.batches import ShapeFiles, export_batches
from farshore.exporting.grades import grades_of
from farshore.exporting.manifest import ExportedObject
from farshore.exporting.miniatures import Miniature
from farshore.exporting.slots import prim_size
from farshore.exporting.targets.interface import ExportOptions
from farshore.formats.scenes import SceneTexture
from farshore.geometry.rasterising import rasterise
from farshore.world.store import Store
from farshore.world.world import World

_SIDE = 64  # pixels of a sculpt map. A viewer reads every other one, and the last, as 33 by 33 vertices.
_POINTS_PER_PIXEL = 4  # at which the heights are measured
_SQUARES = _SIDE * _POINTS_PER_PIXEL  # between those points, along a side
_INSET = 0.02  # squares by which the outermost points lie inside the mesh, whose vertices are rounded
# What rises more steeply than this from a vertex is a building or a rock that would fall between the vertices.
_MIN_PEAK_SLOPE = 2


class _SculptFormat:
    """A miniature's shape as a sculpt map, whose stitching is that of a plane."""

    is_sculpt = True
    advice = "Upload every picture as a texture, and the RS ones with lossless compression."

    def encode(
        self, store: Store, miniature: Miniature, textures: Mapping[str, SceneTexture], options: ExportOptions
    ) -> ShapeFiles:
        file = io.BytesIO()
        Image.fromarray(_sculpt_map(store, miniature)[::-1]).save(file, "PNG")
        entry = ExportedObject(name=miniature.name, lod=miniature.lod, size=prim_size(miniature, options.size))
        return ShapeFiles({f"{miniature.asset_names()[SCULPT_PREFIX]}.png": file.getvalue()}, entry)


def export(world: World, folder: Path, options: ExportOptions) -> list[str]:
    """Write each miniature as a sculpt map and its picture from above."""
    return export_batches(world, folder, options, _SculptFormat())


def _sculpt_map(store: Store, miniature: Miniature) -> Bytes:
    """Return (_SIDE, _SIDE, 3) pixels with row 0 south. Red, green and blue are east, north and up."""
    heights = _with_peaks(_heights(store, miniature), miniature)
    points = np.arange(_SIDE) * _POINTS_PER_PIXEL
    points[-1] = _SQUARES  # The last pixel is the far edge, so that neighbours meet.
    east, north = np.meshgrid(points / _SQUARES, points / _SQUARES)
    shares = np.dstack([east, north, heights[np.ix_(points, points)]])
    pixels: Bytes = np.rint(shares * 255).astype(np.uint8)
    return pixels


def _heights(store: Store, miniature: Miniature) -> Floats:
    """Return the (_SQUARES + 1, _SQUARES + 1) heights of a miniature from 0 to 1, with 0 where it has no land."""
    (ground,) = grades_of(store, miniature)[0]
    heights = np.zeros((_SQUARES + 1, _SQUARES + 1), np.float32)
    if ground is None:
        return heights
    east, north, up = (ground.vertices[ground.triangles.T, axis] + 0.5 for axis in range(3))
    xs, ys = (shares * (_SQUARES + 2 * _INSET) - _INSET for shares in (east, north))
    for points in rasterise(xs, ys):
        np.maximum.at(heights, (points.rows, points.cols), points.interpolate(up))
    return heights.clip(0, 1)


def _with_peaks(heights: Floats, miniature: Miniature) -> Floats:
    """Raise each point to anything steep that stands near it. The edges stay, to meet their neighbours."""
    reach = _POINTS_PER_PIXEL  # half the way to the next vertex
    highest = heights
    for axis in (0, 1):
        highest = sliding_window_view(highest, 2 * reach + 1, axis).max(axis=-1)
    min_rise = _MIN_PEAK_SLOPE * reach * max(miniature.size) / _SQUARES / miniature.span.height
    raised = heights.copy()
    inner = raised[reach:-reach, reach:-reach]
    np.copyto(inner, highest, where=highest > inner + min_rise)
    return raised
