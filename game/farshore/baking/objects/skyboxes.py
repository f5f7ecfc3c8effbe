"""Which prims are part of a skybox: a build that floats high above whatever lies under it.

Prims that touch form a build. A build stands if it touches the ground or the water. One that does not is a skybox,
unless at least half of its underside is within GAP of the ground, the water or a build that stands.
"""

from typing import ClassVar, NamedTuple

import numpy as np
from msgspec import Struct

from farshore.baking.jobs import Assets, Job, Stores
from farshore.baking.objects.burial import lowest_within
from farshore.baking.objects.meshing import build_model
from farshore.baking.objects.shares import ONE_CELL, LoadedPrims, Share, load_prims, overlaps, shape_fetcher, slots_of
from farshore.baking.objects.voxels import Voxels, connected, is_above, touching, voxelise
from farshore.common.arrays import Floats, Ints, Mask
from farshore.geometry.model_editing import only_runs
from farshore.geometry.prim_measures import prim_boxes, prim_sizes
from farshore.world.cells import CELL, Block
from farshore.world.heights import load_heights
from farshore.world.store import AssetId

GAP = 60.0  # metres of empty air
HIGHEST_FOOT = 1000.0  # metres above the highest ground around; no tower goes on from there
SPECK = 2.0  # metres; a prim that is no longer than this holds nothing up
_STRIDE = 2  # metres between the samples of a Floor
_CONTACT = 4.0  # metres over the ground at which a voxel's centre still touches it, as neighbouring voxels would


class Floor(NamedTuple):
    """The ground, or the water where that is higher, over a block of cells. Past its edges, those repeat."""

    block: Block
    heights: Floats  # (rows, cols) metres, every _STRIDE

    def at(self, points: Floats) -> Floats:
        """Return the height under each of (n, 3) points."""
        cols, rows = self._samples(points).clip(0, np.array(self.heights.shape[::-1]) - 1).T
        heights: Floats = self.heights[rows, cols]
        return heights

    def lowest_under(self, boxes: Floats) -> Floats:
        """Return the least height under each of (n, 2, 3) boxes."""
        return lowest_within(self.heights, self._samples(boxes[:, 0]), self._samples(boxes[:, 1]))

    def _samples(self, points: Floats) -> Ints:
        corner = np.array([self.block.col, self.block.row]) * CELL
        samples: Ints = ((points[:, :2] - corner) // _STRIDE).astype(int)
        return samples


class Skyboxes(Struct, frozen=True):
    prims: tuple[tuple[int, ...], ...]  # for each of the job's shares, the numbers of its prims that are in a skybox
    needs: Block  # the cells that the verdict depends on. It is final only if the job was shown them all

    def assets(self) -> list[AssetId]:
        return []


class FindSkyboxes(Job[Skyboxes], frozen=True):
    """Judge the builds that reach into one cell. All of a build is judged, so it is alike in every cell."""

    gives: ClassVar[type] = Skyboxes
    weight: ClassVar[int] = 20
    window: Block  # counted from the cell
    shares: tuple[Share, ...]  # all that reach into the window
    shapes: dict[str, AssetId]
    heights: Assets  # for each cell of with_neighbours(window)
    waters: tuple[float, ...]  # likewise

    def run(self, stores: Stores) -> Skyboxes:
        loaded = load_prims(stores.sources, self.shares, self.window)
        loaded = loaded.chosen(~loaded.hidden)
        floor = self._floor(stores)
        boxes = prim_boxes(loaded.prims, generous=True)
        subjects = (loaded.own | overlaps(loaded.prims, ONE_CELL)) & ~loaded.landmark
        aloft = boxes[:, 1, 2] > floor.lowest_under(boxes) + GAP
        too_high = (boxes[:, 0, 2] > floor.heights.max() + HIGHEST_FOOT) & ~loaded.landmark
        in_skybox = too_high & subjects
        needs = self.window
        if (subjects & aloft & ~too_high).any():
            lower = loaded.chosen(~too_high)
            in_skybox[~too_high], needs = self._judge(stores, lower, subjects[~too_high], floor)
        found = loaded.chosen(in_skybox)
        return Skyboxes(tuple(tuple(found.number[found.share == n].tolist()) for n in range(len(self.shares))), needs)

    def _judge(self, stores: Stores, loaded: LoadedPrims, subjects: Mask, floor: Floor) -> tuple[Mask, Block]:
        model = build_model(loaded.prims, slots_of(self.shares), shape_fetcher(stores.sources, self.shapes)).model
        finest = only_runs(model, np.flatnonzero(model.run_grades & 1))
        voxels = voxelise(finest, np.array([prim.position for prim in loaded.prims]))
        bearing = (prim_sizes(loaded.prims).max(axis=1) > SPECK) & np.isin(np.arange(len(subjects)), finest.run_prim)
        verdict = judge_builds(voxels, bearing, loaded.landmark, subjects, floor)
        places = voxels.chosen(verdict.in_doubt[voxels.prims]).centres()[:, :2]
        if not len(places):
            return verdict.in_skybox, self.window
        south_west = (places.min(axis=0) - voxels.size) // CELL
        north_east = (places.max(axis=0) + voxels.size) // CELL
        spanned = Block.around([(int(col), int(row)) for col, row in (south_west, north_east)])
        return verdict.in_skybox, Block.union([self.window, spanned])

    def _floor(self, stores: Stores) -> Floor:
        block = with_neighbours(self.window)
        cells = [
            np.maximum(load_heights(stores.sources, asset)[::_STRIDE, ::_STRIDE], water)
            if asset
            else np.full((CELL // _STRIDE,) * 2, water, np.float32)
            for asset, water in zip(self.heights, self.waters, strict=True)
        ]
        return Floor(block, np.block([cells[start : start + block.cols] for start in range(0, len(cells), block.cols)]))


def with_neighbours(block: Block) -> Block:
    return Block(block.col - 1, block.row - 1, block.cols + 2, block.rows + 2)


class Verdict(NamedTuple):
    """A flag of each kind for each prim."""

    in_skybox: Mask
    in_doubt: Mask  # whether its build has a part with nothing near below, so that all of the build must be seen


def judge_builds(voxels: Voxels, bearing: Mask, fixed: Mask, subjects: Mask, floor: Floor) -> Verdict:
    """Judge the builds that hold one of the `subjects`, and what floats over those.

    Each mask is (prims,). bearing: those that can hold others up. fixed: those that count as standing anywhere.
    """
    count = len(bearing)
    solid = voxels.chosen(bearing[voxels.prims])
    builds = connected(solid, count)
    for specks, bearers in touching(voxels.chosen(~bearing[voxels.prims]), solid):
        builds[specks] = builds[bearers]

    def whole_builds(prims: Ints | Mask) -> Mask:
        return np.isin(builds, builds[prims])

    stands = whole_builds(fixed) | whole_builds(solid.prims[_clearance(solid, floor) <= _CONTACT])
    underside = _undersides(voxels.chosen(~stands[voxels.prims]), builds)

    def mostly(flags: Mask) -> Mask:
        owners = builds[underside.prims]
        by_build: Mask = 2 * np.bincount(owners, flags, count) > np.bincount(owners, minlength=count)
        return by_build[builds]

    over_air = (_clearance(underside, floor) > GAP) & ~is_above(underside, solid.chosen(stands[solid.prims]), GAP)
    in_doubt = whole_builds(underside.prims[over_air]) & whole_builds(subjects)
    in_skybox = mostly(over_air) & in_doubt
    # A lamp that floats in a skybox's room may well have a tower's roof or a hill within reach below.
    in_skybox |= mostly(is_above(underside, solid.chosen(in_skybox[solid.prims]), GAP))
    return Verdict(in_skybox, in_doubt)


def _clearance(voxels: Voxels, floor: Floor) -> Floats:
    centres = voxels.centres()
    return centres[:, 2] - floor.at(centres)


def _undersides(voxels: Voxels, builds: Ints) -> Voxels:
    """Keep the lowest voxel of each build in each column."""
    _, lowest = np.unique(voxels.columns() * len(builds) + builds[voxels.prims], return_index=True)
    return voxels.chosen(lowest)
