"""A view of a world that holds only what a passer-by could see, for pictures that leave it."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field

from farshore.world.catalog import within
from farshore.world.cells import Block
from farshore.world.schema import BakedCellTable
from farshore.world.store import AssetId, Store
from farshore.world.world import World


@dataclass(frozen=True)
class _SubstitutingStore(Store):
    """A store that reads one asset in place of another."""

    substitutes: Mapping[AssetId, AssetId] = field(kw_only=True, hash=False)

    def get(self, asset: AssetId) -> bytes:
        return super().get(self.substitutes.get(asset, asset))


def public_view(world: World, block: Block) -> World:
    """Return the same world, in which these cells have no skyboxes and no vast or lost prims."""
    query = BakedCellTable.select(BakedCellTable.meshed_objects).where(within(BakedCellTable, block))
    public_models = {
        meshed_objects.model: meshed_objects.public
        for (meshed_objects,) in world.rows(query)
        if meshed_objects and meshed_objects.public
    }
    view = copy.copy(world)
    view.derived = _SubstitutingStore(world.derived.folder, world.derived.remedy, substitutes=public_models)
    return view
