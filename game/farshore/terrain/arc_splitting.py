"""Chooses the arc's patches for one camera: each patch is split in four for as long as the finer band is in range."""

from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints
from farshore.terrain.arc import Arc
from farshore.terrain.arc_ranges import Ranges, leeway

# Offsets from an upright patch's origin, as (i and j, points, 1). Those of a turned patch point the other way.
_CORNERS = np.array([[0, 1, 0], [0, 0, 1]])[..., None]
_CORNERS_OF_QUARTERS = np.array([[0, 1, 2, 0, 1, 0], [0, 0, 0, 1, 1, 2]])[..., None]  # in patches of the finer band
_ORIGINS_OF_QUARTERS = np.array([[0, 1, 0, 1], [0, 0, 1, 1]])[..., None]
_TURNS_OF_QUARTERS = np.array([1, 1, 1, -1])[:, None]  # The middle one is turned about.


class Patches(NamedTuple):
    """The places of n copies of the patch mesh."""

    origin: Ints  # (2, n) the i and j of a corner, from the world's origin, in patches of its own band
    turn: Ints  # (n,) 1, or -1 for a patch that is turned by half a circle
    band: Ints  # (n,)

    @property
    def corners(self) -> Ints:
        """The (2, 3, n) corners, counted as `origin` is, in the order of the patch mesh's origin, i and j."""
        corners: Ints = self.origin[:, None] + self.turn * _CORNERS
        return corners


class ArcEye(NamedTuple):
    """A camera, as the arc measures distances from it. All three are in edges of band 0."""

    i: float
    j: float
    lift: float

    def distance_to(self, other: "ArcEye") -> float:
        """Return the most by which the distance of any vertex differs between two cameras."""
        along_i = other.i - self.i
        along_j = other.j - self.j
        return max(abs(along_i), abs(along_j), abs(along_i + along_j)) + abs(other.lift - self.lift)


class PatchChoice(NamedTuple):
    """Patches that cover some ground once, and that hold for any camera near the one that they were chosen for."""

    patches: Patches  # the finest band first
    leeway: float  # edges of band 0 by which the camera may move


def choose_patches(arc: Arc, ranges: Ranges, eye: ArcEye, coarsest_band: int, cover: Floats) -> PatchChoice:
    """Cover the (2, k) lattice positions' convex hull, or more, with patches of this band and finer ones."""
    origin, turn = _patches_over(cover / (arc.patch * 2**coarsest_band))
    by_band = []
    band = coarsest_band
    while band > arc.finest_band and len(turn):
        band -= 1
        scale = 2.0**band
        doubled_origin = 2 * origin[:, None]
        entries = ranges.entries_at(doubled_origin + turn * _CORNERS_OF_QUARTERS, np.array([band]))
        reach = ranges.weld_ranges.take(entries).max(axis=0) + leeway(arc, band)
        gap = _gap_to(eye, origin, turn, side=2 * arc.patch * scale) / scale
        splits = gap * gap + (eye.lift / scale) ** 2 < reach * reach

        stays = ~splits
        by_band.append((origin[:, stays], turn[stays], band + 1))
        split_turn = turn[splits]
        origin = (doubled_origin[..., splits] + split_turn * _ORIGINS_OF_QUARTERS).reshape(2, -1)
        turn = (split_turn * _TURNS_OF_QUARTERS).ravel()
    by_band.append((origin, turn, band))

    origins, turns, bands = zip(*reversed(by_band), strict=True)
    patches = Patches(np.hstack(origins), np.concatenate(turns), np.repeat(bands, [len(own) for own in turns]))
    return PatchChoice(patches, leeway(arc, band) * 2.0**band)


def _patches_over(cover: Floats) -> tuple[Ints, Ints]:
    """Return the origins and turns of the patches in the least hexagon around (2, k) places, counted in patches."""
    first_i, first_j = np.floor(cover.min(axis=1)).astype(np.int64)
    last_i, last_j = np.floor(cover.max(axis=1)).astype(np.int64)
    points = np.mgrid[first_i : last_i + 1, first_j : last_j + 1].reshape(2, -1)
    origin = np.hstack([points, points + 1])
    turn = np.repeat([1, -1], points.shape[1])
    # A patch spans one unit of i + j, which it starts if it is upright, and ends if it is turned.
    lowest_sum = origin.sum(axis=0) - (turn < 0)
    sums = cover.sum(axis=0)
    is_inside = (lowest_sum + 1 > sums.min()) & (lowest_sum < sums.max())
    return origin[:, is_inside], turn[is_inside]


def _gap_to(eye: ArcEye, origin: Ints, turn: Ints, side: float) -> Floats:
    """Return the edges of band 0 from the eye to each patch with this side, in the hexagon's norm and without lift."""
    along_i = (eye.i / side - origin[0]) * turn - 0.5
    along_j = (eye.j / side - origin[1]) * turn - 0.5
    from_middles = np.maximum(np.maximum(np.abs(along_i), np.abs(along_j)), np.abs(along_i + along_j + 0.5))
    gap: Floats = np.maximum(from_middles - 0.5, 0) * side
    return gap
