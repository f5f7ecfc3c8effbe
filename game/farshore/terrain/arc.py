"""The arc's flat geometry: nested bands of equilateral triangles on one lattice that is fixed to the world.

Band b uses every 2**b-th point of the lattice (see lattice.py), so its triangles have twice the edge of those in the
band before it. A band is drawn as triangular patches, all copies of one small mesh, and four patches of one band fill
one of the next. On even ground the bands are hexagons around the camera. arc_ranges.py says how far each one reaches.

Toward its rim a band morphs: its vertices move to where the next band has them, so that no change of band pops.
"""

import math
from dataclasses import dataclass

import numpy as np

from farshore.common.arrays import Ints
from farshore.terrain.lattice import ROW_HEIGHT, triangle_at, triangles_from
from farshore.terrain.rings import ARC_REACH
from farshore.terrain.underfoot import HeightAt, height_beside_step

MIN_ARC_TRIANGLES = 2_000  # the range of budgets that an arc is made for
MAX_ARC_TRIANGLES = 1_000_000

MAIN_BANDS = 4  # bands 0 to 3, which the budget pays for
LAST_BAND = 16  # however high the camera is, no coarser one is used
SPARE_REACH = 1.15  # times n: band 3 and the coarser ones begin to morph no nearer than this

# A half hexagon holds 3 n² triangles, and each of the three bands around it three quarters as many.
_TRIANGLES_PER_N_SQUARED = 9.75
_CORNER_RADIUS = ARC_REACH * (1 + 1 / math.sqrt(3))  # samples; that of a hexagon around all the arc's cells
_MIN_EDGE = 0.26  # samples; a finer band would add nothing to them
_MAX_UNDERFOOT_BANDS = 3
_PATCHES_ALONG_RADIUS = 12  # more would follow the error and the view more closely, but each instance has a cost
_ENDLESS_RANGE_OF_SCALES = 0.625  # times n: how many times larger the coarsest triangles are than those of band 0


@dataclass(frozen=True)
class Arc:
    """The dimensions of an arc, and what follows from them. Nothing here depends on the ground's heights."""

    n: int  # triangles along the radius of a band that spends its whole budget
    patch: int  # triangles along a patch's side; even, so that its corners belong to the next band too
    edge: float  # samples along the side of a triangle of band 0
    error_angle: float  # radians that a height error may span, as far as the budget allows
    endless: bool  # whether the arc alone draws a wrapping world
    spacing: float  # metres between two samples

    @classmethod
    def within(cls, budget: int, error_angle: float, endless: bool = False, spacing: float = 1.0) -> "Arc":
        """Return the arc whose main bands have `budget` triangles in half a hexagon, if the ground needs them all."""
        n = math.isqrt(int(budget / _TRIANGLES_PER_N_SQUARED))
        patch = 2 * round(n / _PATCHES_ALONG_RADIUS / 2)
        edge = _CORNER_RADIUS / (n * 2 ** (MAIN_BANDS - 1))
        return cls(n, patch, edge, error_angle, endless, spacing)

    @property
    def finest_band(self) -> int:
        """The band that a walker stands on. Those below 0 keep the lattice from missing the samples underfoot."""
        return -min(int(math.log2(self.edge / _MIN_EDGE)), _MAX_UNDERFOOT_BANDS)

    def coarsest_band(self, lift: float) -> int:
        """Return the band that covers whatever no finer one does. `lift` is in samples, as `lift_of` gives it.

        Another is added before any of the last one would have begun to morph.
        """
        if self.endless:
            band = self._endless_band_on_ground + math.log2(self._endless_growth(lift))
        else:
            band = MAIN_BANDS - 1 + math.log2(max(math.hypot(1, lift / _CORNER_RADIUS) / SPARE_REACH, 1))
        return min(math.ceil(band), LAST_BAND)

    def sure_reach(self, lift: float) -> float:
        """Return the samples to which an endless arc extends in every direction. This has no jumps."""
        return self.n * ROW_HEIGHT * self.edge_of(self._endless_band_on_ground) * self._endless_growth(lift)

    def edge_of(self, band: int) -> float:
        """Return the samples along the side of one of a band's triangles."""
        return self.edge * 2.0**band

    def to_lattice(self, x: float, y: float) -> tuple[float, float]:
        """Convert a position in samples to (i, j) in edges of band 0."""
        j = y / self.edge / ROW_HEIGHT
        return x / self.edge - j / 2, j

    def to_samples(self, i: float, j: float) -> tuple[float, float]:
        """Convert a position in edges of band 0 to (x, y) in samples."""
        return (i + j / 2) * self.edge, j * ROW_HEIGHT * self.edge

    def height_underfoot(self, x: float, y: float, height_at: HeightAt) -> float:
        """Return the height in metres at which the arc is drawn at (x, y) samples, for a camera right there."""
        scale = 2.0**self.finest_band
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

    @property
    def _endless_band_on_ground(self) -> int:
        return max(int(math.log2(self.n * _ENDLESS_RANGE_OF_SCALES)), MAIN_BANDS - 1)

    def _endless_growth(self, lift: float) -> float:
        """Return how many times farther an endless arc reaches than on the ground: it grows once band 0 has gone."""
        return max(1.0, lift / (self.n * self.edge))


def lift_of(clearance: float) -> float:
    """Return the samples that a camera so many samples from the nearest ground adds to its distance from every vertex.

    Height counts for more than distance, because ground seen from above shows less of its error.
    """
    return 1.8 * clearance
