"""The jobs that put what is built on a cell into its impostors, and on up the pyramid."""

from typing import ClassVar

import numpy as np
from msgspec import Struct

from farshore.baking.jobs import Assets, Job, Shapes, Single, Stores, cell_shapes, grid_of
from farshore.baking.objects.burial import unburied
from farshore.baking.objects.jobs import CellGround, Meshed
from farshore.baking.overflight.frames import merged_frames
from farshore.common.arrays import Bytes
from farshore.geometry.model import Model
from farshore.geometry.model_editing import bounding_box, joined
from farshore.terrain.cell_models import GROUND_TRIANGLES, ground_model
from farshore.terrain.pyramid import NO_TOWN, emissive_picture, merge_pictures
from farshore.world.cells import CELL
from farshore.world.models import in_metres, in_unit_cube, pack_model, unpack_model
from farshore.world.packing import pack_maps, pack_picture, unpack_maps
from farshore.world.records import Alpha, Scenery, Skin, Structures, Supplied
from farshore.world.store import AssetId


class Miniature(Struct, frozen=True):
    mesh: AssetId
    low: float
    high: float
    skins: tuple[Skin, ...]
    emissive: AssetId | None = None  # of its structures
    owns_ground: bool = False

    def structures(self) -> Structures | None:
        return Structures(self.mesh, self.low, self.high, self.skins, self.owns_ground) if len(self.skins) > 1 else None

    def assets(self) -> list[AssetId]:
        return [self.mesh, *(skin.asset for skin in self.skins), *filter(None, [self.emissive])]


class Town(Struct, frozen=True):
    maps: AssetId
    emissive: AssetId | None

    def assets(self) -> list[AssetId]:
        return [self.maps, *filter(None, [self.emissive])]


class Flown(Struct, frozen=True):
    high: Miniature
    medium: Miniature  # its structures, and the picture on its ground
    frames: Miniature  # what a height field cannot hold
    colour: Single
    shapes: Shapes
    roofs: AssetId
    town: Town

    def assets(self) -> list[AssetId]:
        return [
            *self.high.assets(),
            *self.medium.assets(),
            *self.frames.assets(),
            self.colour.asset,
            *self.shapes.assets(),
            self.roofs,
            *self.town.assets(),
        ]


class Overflight(Job[Flown], frozen=True):
    gives: ClassVar[type] = Flown
    weight: ClassVar[int] = 500
    draws: ClassVar[bool] = True
    scenery: Scenery
    ground: AssetId | Assets  # a grid, or a quad of heights
    colour: AssetId
    water: float

    def run(self, stores: Stores) -> Flown:
        from farshore.baking.overflight.flight import fly_over  # only a worker that draws should load the engine

        store, ground = stores.derived, grid_of(stores, self.ground)
        model = unpack_model(store.get(self.scenery.public or self.scenery.model))
        high, medium, frames, overhead = fly_over(store, model, self.scenery, ground, self.colour, self.water)
        return Flown(
            _miniature(stores, *high),
            _miniature(stores, *medium),
            _miniature(stores, *frames),
            Single(store.put(pack_picture(overhead.colour))),
            cell_shapes(stores, ground._replace(points=overhead.points), 1.0, walls=True),
            store.put(pack_maps(overhead.roofs)),
            _town(stores, overhead.town),
        )


class SuppliedHigh(Job[Miniature], frozen=True):
    gives: ClassVar[type] = Miniature
    weight: ClassVar[int] = 10
    supplied: Supplied
    skins: tuple[Skin, ...]
    ground: AssetId | Assets
    colour: AssetId

    def run(self, stores: Stores) -> Miniature:
        model = unpack_model(stores.sources.get(self.supplied.model))
        model = model._replace(run_slot=model.run_slot + 1, repeats=np.full(len(self.skins) + 1, CELL, np.float32))
        if not self.supplied.owns_ground:
            model = joined([ground_model(grid_of(stores, self.ground), GROUND_TRIANGLES), model])
        skins = Skin(self.colour, CELL, Alpha.OPAQUE, ()), *self.skins
        return _miniature(stores, model, skins, None, self.supplied.owns_ground)


class SuppliedScenery(Job[Meshed], frozen=True):
    """For a cell that has no objects to photograph."""

    gives: ClassVar[type] = Meshed
    model: AssetId
    ground: CellGround

    def run(self, stores: Stores) -> Meshed:
        content = stores.sources.get(self.model)
        showing = unburied(unpack_model(content), self.ground.samples(stores), self.ground.water)
        return Meshed(stores.derived.put(content), bounding_box(showing))


class BuiltRelief(Job[Single], frozen=True):
    relief: AssetId
    roofs: AssetId

    def run(self, stores: Stores) -> Single:
        maps, roofs = (unpack_maps(stores.derived.get(asset)) for asset in (self.relief, self.roofs))
        share = roofs[..., 3:] / np.float32(255)
        maps[..., :2] = maps[..., :2] * (1 - share) + roofs[..., :2] * share + 0.5
        maps[..., 4] = np.where(share[..., 0] > 0.4, np.minimum(roofs[..., 2], maps[..., 4]), maps[..., 4])
        return Single(stores.derived.put(pack_maps(maps)))


class TileTown(Job[Town], frozen=True):
    gives: ClassVar[type] = Town
    quarters: Assets

    def run(self, stores: Stores) -> Town:
        bare = np.full((CELL, CELL, len(NO_TOWN)), NO_TOWN, np.uint8)
        return _town(stores, merge_pictures([unpack_maps(stores.derived.get(q)) if q else bare for q in self.quarters]))


class TileFrames(Job[Miniature], frozen=True):
    gives: ClassVar[type] = Miniature
    quarters: tuple[Structures | None, ...]

    def run(self, stores: Stores) -> Miniature:
        parts = [(place, own) for place, own in enumerate(self.quarters) if own]
        models = {
            place: in_metres(unpack_model(stores.derived.get(own.model)), own.low, own.high) for place, own in parts
        }
        return _miniature(stores, merged_frames(models), parts[0][1].skins, None)


def _town(stores: Stores, maps: Bytes) -> Town:
    emissive = emissive_picture(maps)
    return Town(
        stores.derived.put(pack_maps(maps)), stores.derived.put(pack_picture(emissive)) if emissive.any() else None
    )


def _miniature(
    stores: Stores, model: Model, skins: tuple[Skin, ...], emissive: AssetId | None, owns_ground: bool = False
) -> Miniature:
    low, high = (float(extreme(model.positions[:, 2])) if len(model.positions) else 0.0 for extreme in (np.min, np.max))
    return Miniature(
        stores.derived.put(pack_model(in_unit_cube(model, low, high))), low, high, skins, emissive, owns_ground
    )
