"""The arc's flat geometry: nested hexagons of equilateral triangles on one lattice that is fixed to the world.

Band b uses every 2**b-th point of the lattice (see lattice.py), so its triangles have twice the edge of those in the
band before it. Each band is a hexagon with a radius of n of its own edges, less the hole that the finer bands fill.
A band is cut into triangular patches, all copies of one small mesh, so that only those in view are drawn.

Toward its rim a band morphs: its vertices slide to where the next band has them, so that no change of band pops.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Ints
from farshore.terrain.lattice import ROW_HEIGHT, hex_norm, triangle_at, triangles_from
from farshore.terrain.rings import ARC_REACH
from farshore.terrain.underfoot import HeightAt, height_beside_step

MIN_ARC_TRIANGLES = 2_000  # the range of budgets that an arc is made for
MAX_ARC_TRIANGLES = 1_000_000

_MAIN_BANDS = 4  # bands 0 to 3, which the budget pays for
_COARSEST_FIRST_BAND = 12  # however high the camera is, this band is still drawn
_MIN_BANDS = 3  # that are drawn from any height
# A half hexagon holds 3 n² triangles, and each of the three bands around it three quarters as many.
_TRIANGLES_PER_N_SQUARED = 9.75
_MIN_EDGE = 0.4  # samples; a finer band would add nothing to them
_MIN_PATCH_SIDE = 5  # triangles; smaller patches cost more as instances than they save
_MORPH_SHARE = 0.08  # the share of a band's radius over which it morphs
_SNAP_OFFSET = 2 / 3  # the farthest that a point is from the nearest lattice point, in the hexagon's norm
_SKIRT_ROWS = 2  # spare triangles at the rim, which leave room for a skirt
_MIN_N_PER_SCALE = 1.6  # with a smaller n for its range of scales, the finest band could not end its morph in time
_NEVER_MORPHS = (1e6, 2e6)  # a range that no vertex reaches


class Lift(NamedTuple):
    """The samples that the camera's height adds to its distance from every vertex, which coarsens the arc."""

    main: float  # for band 0 and up
    underfoot: float  # for the bands below 0

    @classmethod
    def of(cls, clearance: float, height: float) -> "Lift":
        """Return the lift of a camera `clearance` samples from the nearest ground, and `height` above that below it.

        Height counts for more than distance, because ground seen from above shows less of its error. Only a walker
        needs the bands below 0, so height removes those sooner still.
        """
        main = 1.8 * clearance
        return cls(main=main, underfoot=max(main, 4 * height))


class Patches(NamedTuple):
    """The places of n copies of the patch mesh."""

    origin: Ints  # (n, 2) lattice points from the arc's centre, in edges of the patch's own band
    turn: Ints  # (n,) 1, or -1 for a patch that is turned by half a circle
    band: Ints  # (n,)


@dataclass(frozen=True)
class Arc:
    """The dimensions of an arc, and what follows from them. Nothing here depends on the ground's heights."""

    n: int  # triangles along a band's radius
    patch: int  # triangles along a patch's side
    edge: float  # samples along the side of a triangle of band 0
    endless: bool  # whether the arc alone draws a wrapping world

    @classmethod
    def within(cls, budget: int, endless: bool = False) -> "Arc":
        """Return the finest arc whose main bands have at most `budget` triangles in half a hexagon."""
        max_n = math.isqrt(int(budget / _TRIANGLES_PER_N_SQUARED))
        patches_across = _patches_along_radius(max_n)
        patch = max_n // patches_across
        n = patch * patches_across
        # The outermost band must hold the corners of the square that the arc's cells can fill.
        corner_radius = ARC_REACH * (1 + 1 / math.sqrt(3))
        coarsest_scale = 2 ** (_MAIN_BANDS - 1)
        edge = corner_radius / (coarsest_scale * (n - _SNAP_OFFSET - _SKIRT_ROWS))
        return cls(n, patch, edge, endless)

    @cached_property
    def ground_bands(self) -> range:
        """The bands for a camera on the ground: the main ones, and as many more as n allows.

        An endless arc adds them outside. Any other adds them underfoot, where a walker would see the lattice miss
        the samples. The limit lets each morph end one snap offset inside its band.
        """
        max_bands = 1 + int(math.log2(self.n / _MIN_N_PER_SCALE))
        spare = max(max_bands - _MAIN_BANDS, 0)
        if self.endless:
            return range(_MAIN_BANDS + spare)
        useful = max(int(math.log2(self.edge / _MIN_EDGE)), 0)
        return range(-min(spare, useful), _MAIN_BANDS)

    def bands(self, lift: Lift) -> range:
        """Return the bands to draw. Height morphs a band just as distance does, and a wholly morphed band goes."""
        bands = self.ground_bands
        while bands[0] < _COARSEST_FIRST_BAND:
            finest = bands[0]
            distance = lift.underfoot if finest < 0 else lift.main
            _, morph_end = self.morph_range(finest, bands)
            if distance < morph_end * 2**finest * self.edge:
                break
            stop = bands.stop + 1 if self.endless else max(_MAIN_BANDS, finest + _MIN_BANDS)
            bands = range(finest + 1, stop)
        return bands

    def morph_range(self, band: int, bands: range) -> tuple[float, float]:
        """Return the distances from the camera, in the band's own edges, between which it becomes the next band.

        The morph ends inside the band wherever the arc stands, and starts outside all that a finer band may draw.
        """
        if band == bands[-1]:
            return _NEVER_MORPHS
        offset = _SNAP_OFFSET * 2 ** (bands[-1] - band)
        end = self.n - offset - 1
        has_finer_band = band > self.ground_bands[0]
        finer_reach = math.hypot(self.n / 2 + offset, self.n / 2 - offset) if has_finer_band else 0.0
        start = max(end - _MORPH_SHARE * self.n, finer_reach)
        return start, max(end, start + 0.01)  # the shader divides by the range's length

    def sure_reach(self, lift: float) -> float:
        """Return the samples to which the arc extends in every direction. Unlike its true range, this has no jumps."""
        inner_radius = (self.n - _SNAP_OFFSET) * 2 ** self.ground_bands[-1] * self.edge * ROW_HEIGHT
        return float(inner_radius * max(1.0, lift / (self.n * self.edge)))

    def centre_near(self, x: float, y: float, band: int) -> tuple[int, int]:
        """Return where the arc's centre goes: the lattice point of this band that is nearest to (x, y) samples."""
        scale: int = 2**band
        i, j = self.to_lattice(x, y)
        nearest = max(triangle_at(i / scale, j / scale), key=lambda corner: corner.weight)
        return nearest.i * scale, nearest.j * scale

    def to_lattice(self, x: float, y: float) -> tuple[float, float]:
        """Convert a position in samples to (i, j) in edges of band 0."""
        j = y / self.edge / ROW_HEIGHT
        return x / self.edge - j / 2, j

    def to_samples(self, i: float, j: float) -> tuple[float, float]:
        """Convert a position in edges of band 0 to (x, y) in samples."""
        return (i + j / 2) * self.edge, j * ROW_HEIGHT * self.edge

    def height_underfoot(self, x: float, y: float, height_at: HeightAt) -> float:
        """Return the height in metres at which the arc is drawn at (x, y) samples, for a camera right there."""
        scale = 2.0 ** self.ground_bands[0]
        i, j = self.to_lattice(x / scale, y / scale)
        beside_step = height_beside_step((x, y), (i, j), self.edge * scale, height_at)
        if beside_step is not None:
            return beside_step
        return sum(
            corner.weight * height_at(*self.to_samples(corner.i * scale, corner.j * scale))
            for corner in triangle_at(i, j)
        )

    def patch_mesh(self) -> tuple[Ints, Ints]:
        """Return a patch's (v, 2) lattice points and its (patch², 3) counter-clockwise triangles, row by row."""
        points = [(i, j) for j in range(self.patch + 1) for i in range(self.patch + 1 - j)]
        index_of = {point: index for index, point in enumerate(points)}
        triangles = [
            [index_of[corner] for corner in corners]
            for i, j in points
            for corners in triangles_from(i, j)
            if all(corner in index_of for corner in corners)
        ]
        return np.array(points), np.array(triangles)

    def half(self, bands: range) -> Patches:
        """Return the patches of the half hexagon north of the centre."""
        across = self.n // self.patch
        # Every point of the patches' own lattice is tried as the origin of an upright and of a turned patch.
        points = np.mgrid[-across : across + 1, 0 : across + 1].reshape(2, -1).T
        origin = np.concatenate([points, points])
        turn = np.repeat([1, -1], len(points))
        middle = origin + turn[:, None] / 3
        radius = np.where(middle[:, 1] > 0, hex_norm(middle), np.inf)

        by_band = []
        for band in bands:
            hole_radius = 0 if band == bands[0] else across / 2
            by_band.append(np.flatnonzero((radius < across) & (radius > hole_radius)))
        chosen = np.concatenate(by_band)
        counts = [len(patches) for patches in by_band]
        return Patches(origin=origin[chosen] * self.patch, turn=turn[chosen], band=np.repeat(bands, counts))

    def whole(self, bands: range) -> Patches:
        """Return both halves. Any turn by 60 degrees maps these onto themselves, so the arc turns by choosing some."""
        north = self.half(bands)
        return Patches(
            origin=np.concatenate([north.origin, -north.origin]),
            turn=np.concatenate([north.turn, -north.turn]),
            band=np.tile(north.band, 2),
        )


def _patches_along_radius(max_n: int) -> int:
    """Choose how many patches lie along a band's radius. The number is even, so that bands nest."""

    def merit(count: int) -> int:
        n = max_n // count * count
        # More patches let less be drawn unseen: each is taken to be worth a fortieth of n.
        return n * (count + 40)

    return max((count for count in (10, 8, 6, 4, 2) if max_n >= _MIN_PATCH_SIDE * count), key=merit)
