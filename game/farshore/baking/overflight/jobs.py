"""The jobs that put what is built on a cell into its impostors."""

from typing import ClassVar

import numpy as np

from farshore.baking.grids import GridSource, load_cell_grid
from farshore.baking.job import Job, OneAsset, Stores
from farshore.baking.overflight.results import CellImpostors
from farshore.terrain.relief import DEPTH_CHANNEL
from farshore.world.packing import pack_maps, unpack_maps
from farshore.world.records import MeshedObjects
from farshore.world.store import AssetId

_NORMAL = np.s_[0:2]  # the channels that hold it, both in a relief and in a map of roofs
_ROOF_DEPTH = 2
_ROOF_COVER = 3
_MIN_PIER_COVER = 0.4  # of a square; with more, it is as dry as what is built there, so a narrow pier shows


class Overflight(Job[CellImpostors], frozen=True):
    """Photograph a built-up cell from outside, and make its impostors. The method is in `flight`."""

    version: ClassVar[int] = 1
    result_type: ClassVar[type] = CellImpostors
    weight: ClassVar[int] = 500
    draws: ClassVar[bool] = True
    objects: MeshedObjects
    ground: GridSource
    colour: AssetId  # the picture of its bare ground
    water: float

    def run(self, stores: Stores) -> CellImpostors:
        # These load the engine, which only a worker that draws should do.
        from farshore.baking.overflight.built_cell import load_built_cell
        from farshore.baking.overflight.flight import bake_impostors

        ground = load_cell_grid(stores, self.ground)
        return bake_impostors(load_built_cell(stores.derived, self.objects, ground, self.colour, self.water))


class RoofedRelief(Job[OneAsset], frozen=True):
    """Put a cell's roofs into the relief of its bare ground, so that its `tile` is lit as its buildings are."""

    version: ClassVar[int] = 1
    relief: AssetId
    roofs: AssetId  # as in StoredTile

    def run(self, stores: Stores) -> OneAsset:
        relief = unpack_maps(stores.derived.get(self.relief))
        roofs = unpack_maps(stores.derived.get(self.roofs))
        cover = roofs[..., _ROOF_COVER] / np.float32(255)
        blend = cover[..., None]
        relief[..., _NORMAL] = relief[..., _NORMAL] * (1 - blend) + roofs[..., _NORMAL] * blend + 0.5
        depths = relief[..., DEPTH_CHANNEL]
        shallower = np.minimum(roofs[..., _ROOF_DEPTH], depths)
        relief[..., DEPTH_CHANNEL] = np.where(cover > _MIN_PIER_COVER, shallower, depths)
        return OneAsset(stores.derived.put(pack_maps(relief)))
