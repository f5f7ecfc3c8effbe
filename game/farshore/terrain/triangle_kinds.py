"""Which triangles of a ground mesh are plain land or deep sea floor, and so can do with a cheaper shader."""

from typing import Generic, NamedTuple, TypeVar

import numpy as np

from farshore.common.arrays import Bytes, Floats, Ints, Mask
from farshore.terrain.relief import DRY, coded_depth
from farshore.terrain.skirts import Skirted

Value = TypeVar("Value")

_MAX_DRY_SIDE = 600.0  # metres; the shader for land finds haze at the corners only, which would show across more
_HIDING_PATH = 55.0  # metres of water, down and back, through which even white sand is lost
REFRACTION = 0.22  # is added to a ray's steepness as it enters water
_MIN_TRUE_DEPTH = 1.0  # metres; over a near mesh that is shallower, the depth map does not count in full
_FILTER_TEXELS = 1  # around a triangle, that filtering reads


class ByKind(NamedTuple, Generic[Value]):
    """One value for each kind of triangle."""

    dry: Value  # small, no wall, and with no water on it
    mixed: Value  # any other
    deep: Value  # no wall, and too far under water to be seen


class SortedMesh(NamedTuple):
    """A `Skirted` mesh with its triangles sorted into kinds."""

    vertices: Floats
    triangles: ByKind[Ints]


class TriangleSorter:
    """Sorts the triangles of one tile's meshes."""

    def __init__(self, depth_codes: Bytes, width: float, water: float) -> None:
        """The tile is `width` metres wide, and has this depth map. `water` is a height as its meshes' are."""
        self._wet_counts = _summed_area_table(depth_codes > DRY)
        self._shallow_counts = _summed_area_table(depth_codes < coded_depth(hiding_depth(np.array(1.0))))
        self._side = len(depth_codes)
        self._texel = width / self._side
        self._water = water

    def sort(self, mesh: Skirted) -> SortedMesh:
        corners = mesh.triangles.T
        places = mesh.vertices[:, :2].T.take(corners, axis=1)  # (axis, corner, triangle)
        lows = places.min(axis=1)
        highs = places.max(axis=1)
        west, south = (lows / self._texel - _FILTER_TEXELS).astype(int).clip(0, self._side)
        east, north = (highs / self._texel + _FILTER_TEXELS + 1).astype(int).clip(0, self._side)

        def count_under(counts: Ints) -> Ints:
            under: Ints = counts[north, east] - counts[north, west] - counts[south, east] + counts[south, west]
            return under

        depths = np.where(mesh.is_wall_foot, np.nan, self._water - mesh.vertices[:, 2])[corners]
        is_small = (highs - lows < _MAX_DRY_SIDE).all(axis=0)
        is_dry = (depths < 0).all(axis=0) & (count_under(self._wet_counts) == 0) & is_small
        is_deep = (depths > _MIN_TRUE_DEPTH).all(axis=0) & (count_under(self._shallow_counts) == 0)
        triangles = mesh.triangles
        return SortedMesh(mesh.vertices, ByKind(triangles[is_dry], triangles[~(is_dry | is_deep)], triangles[is_deep]))


def hiding_depth(sines: Floats) -> Floats:
    """Return the metres of water that hide the floor from rays of this steepness. It follows water.glsl."""
    depths: Floats = _HIDING_PATH / (1 + 1 / (REFRACTION + sines))
    return depths


def _summed_area_table(flags: Mask) -> Ints:
    """Return how many flags are set south-west of each corner between texels."""
    counts: Ints = np.pad(flags.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32), (1, 0))
    return counts
