"""The arc's flat geometry: nested hexagons of equilateral triangles on one lattice that is fixed to the world.

Lattice point (i, j) lies at i * (1, 0) + j * (1/2, sqrt(3)/2) edges. Step s uses every 2**s-th point and
is a hexagon of radius n, less the hole that the step before it fills. Each step is cut into triangular
patches, all copies of one small mesh, so that only those in view are drawn.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints
from farshore.terrain.rings import ARC_REACH
from farshore.world.cells import CELL

BASIS = np.array([[1.0, 0.0], [0.5, math.sqrt(3) / 2]])
STEPS = 4
LEAST_TRIANGLES, MOST_TRIANGLES = 2_000, 1_000_000
_FINEST_EDGE = 0.4  # samples; a finer step would add nothing to them
_COARSEST = 12
_MORPH_BAND = 0.08  # of a step's radius
_SNAP_OFFSET = 2 / 3  # the farthest that a point is from the nearest lattice point, in the hexagon's norm
_HAIR = 1e-5  # samples; the side of a border that a height is asked for
_LEAST_GAP = 0.005  # metres; more than any slope rises over that, and less than shows


def hex_norm(ij: Floats | Ints) -> Floats:
    """The radius of the hexagon that passes through each (..., 2) lattice position."""
    i, j = ij[..., 0], ij[..., 1]
    radius: Floats = np.maximum(np.maximum(np.abs(i), np.abs(j)), np.abs(i + j))
    return radius


class Lift(NamedTuple):
    """Samples that the camera's height adds to its distance from every vertex."""

    main: float
    underfoot: float  # for the steps below 0

    @classmethod
    def of(cls, clearance: float, height: float) -> "Lift":
        """clearance: to the nearest ground. height: above the ground below.

        Height counts for more than distance, because ground seen from above shows less of its error.
        Only a walker needs the finest steps.
        """
        return cls(1.8 * clearance, max(1.8 * clearance, 4 * height))


class Patches(NamedTuple):
    origin: Ints  # (n, 2) from the arc's centre, in edges of the patch's own step
    turn: Ints  # 1, or -1 for a patch turned by half a circle
    step: Ints


@dataclass(frozen=True)
class Arc:
    n: int  # triangles along the innermost radius
    patch: int  # triangles along a patch's side
    edge: float  # samples; the innermost triangles' side
    endless: bool  # whether it alone draws a wrapping world

    @classmethod
    def within(cls, budget: int, endless: bool = False) -> "Arc":
        """The finest arc whose half hexagon, 9.75 n² triangles in four steps, fits the budget."""
        most = math.isqrt(int(budget / 9.75))
        # Patches along a radius: even, so that steps nest, and many, so that little unseen is drawn.
        across = max((c for c in (10, 8, 6, 4, 2) if most >= 5 * c), key=lambda c: most // c * c * (c + 40))
        patch = most // across
        n = patch * across
        coarsest = 2 ** (STEPS - 1)
        corner = ARC_REACH * (1 + 1 / math.sqrt(3))
        # Two spare triangles at the rim leave room for a skirt.
        return cls(n, patch, corner / (coarsest * (n - _SNAP_OFFSET - 2)), endless)

    @cached_property
    def ground_steps(self) -> range:
        """The steps for a camera on the ground: the four, and more as far as n allows.

        An endless arc adds them outside. Any other adds them underfoot, where a walker would see the
        lattice miss the samples. The limit lets each morph end one snap offset inside its step.
        """
        spare = max(1 + int(math.log2(self.n / 1.6)) - STEPS, 0)
        if self.endless:
            return range(STEPS + spare)
        return range(-min(spare, max(int(math.log2(self.edge / _FINEST_EDGE)), 0)), STEPS)

    def steps(self, lift: Lift) -> range:
        """The steps to draw. Height morphs a step just as distance does, and one that has wholly morphed goes."""
        steps = self.ground_steps
        while steps[0] < _COARSEST:
            first = steps[0]
            if (lift.underfoot if first < 0 else lift.main) < self.morph_band(first, steps)[1] * 2**first * self.edge:
                break
            steps = range(first + 1, steps.stop + 1 if self.endless else max(STEPS, first + 3))
        return steps

    def morph_band(self, step: int, steps: range) -> tuple[float, float]:
        """Distances from the camera, in the step's own edges, between which it becomes the next step.

        It ends inside the step wherever the arc stands, and starts outside all that a finer step may draw.
        """
        if step == steps[-1]:
            return 1e6, 2e6
        offset = _SNAP_OFFSET * 2 ** (steps[-1] - step)
        end = self.n - offset - 1
        finer = math.hypot(self.n / 2 + offset, self.n / 2 - offset) if step > self.ground_steps[0] else 0.0
        start = max(end - _MORPH_BAND * self.n, finer)
        return start, max(end, start + 0.01)

    def sure_reach(self, lift: float) -> float:
        """Samples to which the arc extends in every direction. Unlike its true range, it has no jumps."""
        inner_radius = (self.n - _SNAP_OFFSET) * 2 ** self.ground_steps[-1] * self.edge * math.sqrt(3) / 2
        return float(inner_radius * max(1.0, lift / (self.n * self.edge)))

    def stand(self, x: float, y: float, step: int) -> tuple[int, int]:
        """The point of that step's lattice nearest to (x, y) samples."""
        scale: int = 2**step
        i, j = self.to_lattice(x, y)
        (a, b), _ = max(_triangle_at(i / scale, j / scale), key=lambda corner: corner[1])
        return a * scale, b * scale

    def to_lattice(self, x: float, y: float) -> tuple[float, float]:
        j = y / self.edge / (math.sqrt(3) / 2)
        return x / self.edge - j / 2, j

    def to_samples(self, i: float, j: float) -> tuple[float, float]:
        return (i + j / 2) * self.edge, j * (math.sqrt(3) / 2) * self.edge

    def height_underfoot(self, x: float, y: float, height_at: Callable[[float, float], float]) -> float:
        """The drawn surface at (x, y) samples, for a camera right there."""
        scale = 2.0 ** self.ground_steps[0]
        i, j = self.to_lattice(x / scale, y / scale)
        least, most = _unbroken_ground(x, y, 2 * self.edge * scale, height_at)
        if np.isfinite([least, most]).any():
            # Beside a wall the vertex shader moves vertices onto it, so a nearby triangle may be the one underfoot.
            nearby = (_NEARBY_TRIANGLES + np.floor([i, j])) @ BASIS * (self.edge * scale)
            return _height_among(nearby.clip(least, most), x, y, height_at)
        corners = _triangle_at(i, j)
        return sum(weight * height_at(*self.to_samples(i * scale, j * scale)) for (i, j), weight in corners)

    def patch_mesh(self) -> tuple[Ints, Ints]:
        """(v, 2) lattice points and (patch², 3) counter-clockwise triangles, row by row."""
        points = [(i, j) for j in range(self.patch + 1) for i in range(self.patch + 1 - j)]
        number = {point: index for index, point in enumerate(points)}
        triangles = [
            [number[corner] for corner in corners]
            for i, j in points
            for corners in (((i, j), (i + 1, j), (i, j + 1)), ((i + 1, j), (i + 1, j + 1), (i, j + 1)))
            if all(corner in number for corner in corners)
        ]
        return np.array(points), np.array(triangles)

    def half(self, steps: range) -> Patches:
        """The half hexagon north of the centre."""
        across = self.n // self.patch
        grid = np.mgrid[-across : across + 1, 0 : across + 1].reshape(2, -1).T
        origin, turn = np.concatenate([grid, grid]), np.repeat([1, -1], len(grid))
        middle = origin + turn[:, None] / 3
        radius = np.where(middle[:, 1] > 0, hex_norm(middle), np.inf)
        chosen = [np.flatnonzero((radius < across) & (radius > (step > steps[0]) * across / 2)) for step in steps]
        index = np.concatenate(chosen)
        return Patches(origin[index] * self.patch, turn[index], np.repeat(steps, [len(c) for c in chosen]))

    def whole(self, steps: range) -> Patches:
        """Both halves. Any turn by 60 degrees maps this onto itself, so the arc turns by choosing patches."""
        origin, turn, step = self.half(steps)
        return Patches(np.concatenate([origin, -origin]), np.concatenate([turn, -turn]), np.tile(step, 2))


# (n, 3, 2) lattice points: the triangles within two edges of the origin's.
_NEARBY_TRIANGLES = np.array(
    [
        np.add(corners, origin)
        for origin in itertools.product(range(-2, 3), repeat=2)
        for corners in (((0, 0), (1, 0), (0, 1)), ((1, 0), (1, 1), (0, 1)))
    ]
)


def _unbroken_ground(
    x: float, y: float, reach: float, height_at: Callable[[float, float], float]
) -> tuple[Floats, Floats]:
    """Return the corners of the ground around (x, y) samples that no step breaks. They are infinite past the reach."""
    least, most = np.full(2, -np.inf), np.full(2, np.inf)
    for axis, position in enumerate((x, y)):
        border = round(position / CELL) * CELL
        if abs(position - border) < reach:
            before, after = (height_at(x, side) if axis else height_at(side, y) for side in (border - _HAIR, border))
            if abs(after - before) > _LEAST_GAP and position < border:
                most[axis] = border - _HAIR
            elif abs(after - before) > _LEAST_GAP:
                least[axis] = border
    return least, most


def _height_among(triangles: Floats, x: float, y: float, height_at: Callable[[float, float], float]) -> float:
    """Return the height at (x, y) of whichever of these (n, 3, 2) triangles of ground holds it."""
    second, third = (np.roll(triangles, -shift, axis=1) - (x, y) for shift in (1, 2))
    areas = second[..., 0] * third[..., 1] - second[..., 1] * third[..., 0]
    has_area = areas.sum(axis=1) > _HAIR
    weights = areas[has_area] / areas[has_area].sum(axis=1, keepdims=True)
    holder = weights.min(axis=1).argmax()
    return float(weights[holder] @ [height_at(*corner) for corner in triangles[has_area][holder].tolist()])


def _triangle_at(i: float, j: float) -> list[tuple[tuple[int, int], float]]:
    """The corners of the lattice triangle that holds a position, with their weights."""
    a, b = math.floor(i), math.floor(j)
    u, v = i - a, j - b
    if u + v <= 1:
        return [((a, b), 1 - u - v), ((a + 1, b), u), ((a, b + 1), v)]
    return [((a + 1, b + 1), u + v - 1), ((a, b + 1), 1 - u), ((a + 1, b), 1 - v)]
