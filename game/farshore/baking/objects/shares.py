"""The objects that reach into a cell, as a job is told of them and loads them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from farshore.baking.objects.meshing import Fetch
from farshore.baking.objects.strays import Rectangle, find_strays
from farshore.common.arrays import Ints, Mask
from farshore.geometry.prim_measures import extents
from farshore.geometry.prims import Prim
from farshore.world.cells import CELL, Block
from farshore.world.packing import unpack_records
from farshore.world.records import StoredObjects
from farshore.world.store import AssetId, Store

ONE_CELL = Block(0, 0, 1, 1)


class Share(NamedTuple):
    """The prims of one cell or of one landmark, as seen from a cell that they reach into."""

    objects: StoredObjects
    offset: tuple[float, float, float]  # of their origin, from the cell's corner
    own: bool  # whether they stand in it. Then it also keeps what overhangs the open sea
    region: Rectangle | None  # from their origin. None for a landmark, which is never a stray or a skybox
    skyboxes: tuple[int, ...] = ()  # the numbers of the prims that are part of one


class LoadedPrims(NamedTuple):
    """The prims of several shares in one list, in metres from the cell's corner. Each array is (prims,)."""

    prims: list[Prim]
    share: Ints  # which share each is of
    number: Ints  # its number in that share
    own: Mask
    landmark: Mask
    hidden: Mask  # whether it is a stray, or known to be part of a skybox

    def chosen(self, mask: Mask) -> "LoadedPrims":
        """Return only the prims that `mask` flags."""
        prims = [self.prims[index] for index in np.flatnonzero(mask)]
        return LoadedPrims(
            prims, self.share[mask], self.number[mask], self.own[mask], self.landmark[mask], self.hidden[mask]
        )


def load_prims(store: Store, shares: Sequence[Share], cells: Block = ONE_CELL) -> LoadedPrims:
    """Load the cell's own prims, and of the others those that reach into `cells`, which count from the cell."""
    prims: list[Prim] = []
    numbers, hidden = [], []
    for share in shares:
        stored: list[Prim] = unpack_records(store.get(share.objects.asset), list[Prim])
        kept = np.flatnonzero(share.own | overlaps(stored, cells, share.offset))
        prims += (_moved(stored[number], share.offset) for number in kept)
        numbers.append(kept)
        hidden.append(_hidden(stored, share)[kept])
    owner = np.repeat(np.arange(len(shares)), list(map(len, numbers)))
    own = np.array([share.own for share in shares])[owner]
    landmark = np.array([share.region is None for share in shares])[owner]
    return LoadedPrims(prims, owner, np.concatenate(numbers), own, landmark, np.concatenate(hidden))


def overlaps(prims: Sequence[Prim], cells: Block, offset: Sequence[float] = (0, 0), margin: float = 0.0) -> Mask:
    """Flag the prims that, moved by `offset`, come within `margin` metres of `cells` or shed their light there."""
    bounds = extents(prims) + np.array(offset[:2])
    south_west = np.array([cells.col, cells.row]) * CELL
    north_east = south_west + np.array([cells.cols, cells.rows]) * CELL
    inside: Mask = ((bounds[:, 1] > south_west - margin) & (bounds[:, 0] < north_east + margin)).all(axis=1)
    return inside


def slots_of(shares: Sequence[Share]) -> list[str]:
    """Return the grid's UUID of the texture in each slot of these shares' model."""
    return sorted({uuid for share in shares for uuid in share.objects.textures})


def shape_fetcher(store: Store, shapes: Mapping[str, AssetId]) -> Fetch:
    """Return a function that reads a mesh or a sculpt map by the grid's UUID."""
    return lambda uuid: store.get(shapes[uuid]) if uuid in shapes else None


def _hidden(prims: Sequence[Prim], share: Share) -> Mask:
    hidden = np.zeros(len(prims), bool)
    hidden[list(share.skyboxes)] = True
    if share.region is not None:
        strays = find_strays(prims, share.region)
        hidden |= strays.vast | strays.lost
    return hidden


def _moved(prim: Prim, offset: tuple[float, float, float]) -> Prim:
    x, y, z = prim.position
    east, north, up = offset
    return replace(prim, position=(x + east, y + north, z + up))
