"""The rule that says which builds are skyboxes.

Prims that touch form a build. A build stands if it touches the ground or the water. One that does not is a skybox,
unless at least half of its underside is within MAX_GAP of the ground, the water or a build that stands.
"""

from typing import NamedTuple

import numpy as np

from farshore.baking.objects.minima import lowest_within
from farshore.baking.objects.voxels import Voxels, connected, is_above, touching
from farshore.common.arrays import Floats, Ints, Mask
from farshore.world.cells import CELL, Block

MAX_GAP = 60.0  # metres of empty air
FLOOR_STRIDE = 2  # metres between the samples of a Floor, which is a voxel's size
_CONTACT = 4.0  # metres over the floor at which a voxel's centre still touches it, as neighbouring voxels would


class Floor(NamedTuple):
    """The ground, or the water where that is higher, over a block of cells. Past its edges, those repeat."""

    block: Block  # counted from the cell that is being judged
    heights: Floats  # (rows, cols) metres, every FLOOR_STRIDE

    def at(self, points: Floats) -> Floats:
        """Return the height under each of (n, 3) points."""
        row_count, col_count = self.heights.shape
        cols, rows = self._samples(points).clip(0, (col_count - 1, row_count - 1)).T
        heights: Floats = self.heights[rows, cols]
        return heights

    def lowest_under(self, lows: Floats, highs: Floats) -> Floats:
        """Return the least height under each of n boxes, whose corners are (n, 3) metres."""
        return lowest_within(self.heights, self._samples(lows), self._samples(highs))

    def _samples(self, points: Floats) -> Ints:
        corner = np.array([self.block.col, self.block.row]) * CELL
        samples: Ints = ((points[:, :2] - corner) // FLOOR_STRIDE).astype(int)
        return samples


class Verdict(NamedTuple):
    """Two (prims,) flags."""

    in_skybox: Mask
    in_doubt: Mask  # whether its build has a part with nothing near below, so that all of the build must be seen


def judge_builds(voxels: Voxels, can_bear: Mask, is_fixed: Mask, is_subject: Mask, floor: Floor) -> Verdict:
    """Judge the builds that hold a subject, and what floats over those.

    Each mask is (prims,). Only a prim that `can_bear` holds others up. One that `is_fixed` stands wherever it is.
    """
    bearing = voxels.of_prims(can_bear)
    builds = _label_builds(voxels, can_bear)
    on_the_floor = bearing.prims[_clearance(bearing, floor) <= _CONTACT]
    stands = _whole_builds(builds, is_fixed) | _whole_builds(builds, on_the_floor)

    underside = _undersides(voxels.of_prims(~stands), builds)
    is_over_air = (_clearance(underside, floor) > MAX_GAP) & ~is_above(underside, bearing.of_prims(stands), MAX_GAP)
    in_doubt = _whole_builds(builds, underside.prims[is_over_air]) & _whole_builds(builds, is_subject)
    in_skybox = _mostly(is_over_air, underside, builds) & in_doubt

    # A lamp that floats in a skybox's room may well have a tower's roof or a hill within reach below.
    is_over_a_skybox = is_above(underside, bearing.of_prims(in_skybox), MAX_GAP)
    return Verdict(in_skybox | _mostly(is_over_a_skybox, underside, builds), in_doubt)


def _label_builds(voxels: Voxels, can_bear: Mask) -> Ints:
    """Return the (prims,) number of each prim's build. One that cannot bear joins a build, but links no two."""
    bearing = voxels.of_prims(can_bear)
    builds = connected(bearing, len(can_bear))
    for borne, bearers in touching(voxels.of_prims(~can_bear), bearing):
        builds[borne] = builds[bearers]
    return builds


def _whole_builds(builds: Ints, prims: Ints | Mask) -> Mask:
    """Flag every prim that is in a build with one of these."""
    return np.isin(builds, builds[prims])


def _mostly(flags: Mask, underside: Voxels, builds: Ints) -> Mask:
    """Flag every prim whose build has one of the `flags` on more than half of its voxels in `underside`."""
    voxel_builds = builds[underside.prims]
    flagged = np.bincount(voxel_builds, flags, len(builds))
    total = np.bincount(voxel_builds, minlength=len(builds))
    by_build: Mask = 2 * flagged > total
    return by_build[builds]


def _clearance(voxels: Voxels, floor: Floor) -> Floats:
    centres = voxels.centres()
    return centres[:, 2] - floor.at(centres)


def _undersides(voxels: Voxels, builds: Ints) -> Voxels:
    """Keep the lowest voxel of each build in each column."""
    _, lowest = np.unique(voxels.columns() * len(builds) + builds[voxels.prims], return_index=True)
    return voxels.chosen(lowest)
