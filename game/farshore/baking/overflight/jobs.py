"""The jobs that put what is built on a cell into its impostors, and on up the pyramid."""

from typing import ClassVar

import numpy as np
from msgspec import Struct

from farshore.baking.jobs import Assets, GroundMeshes, Job, Single, Stores, cell_shapes, grid_of
from farshore.baking.objects.burial import unburied
from farshore.baking.objects.jobs import CellGround, Meshed
from farshore.baking.overflight.frames import merged_frames
from farshore.common.arrays import Bytes
from farshore.geometry.model import Model
from farshore.geometry.model_editing import bounding_box, join_models
from farshore.terrain.cell_models import GROUND_TRIANGLES, ground_model
from farshore.terrain.pyramid import NO_FACADES, emissive_picture, merge_pictures
from farshore.world.cells import CELL
from farshore.world.models import in_metres, in_unit_cube, pack_model, unpack_model
from farshore.world.packing import pack_maps, pack_picture, unpack_maps
from farshore.world.records import Alpha, BakedTexture, MeshedObjects, Structures, SuppliedModel
from farshore.world.store import AssetId


class StoredImpostor(Struct, frozen=True):
    mesh: AssetId
    low: float
    high: float
    textures: tuple[BakedTexture, ...]
    emissive: AssetId | None = None  # of its structures
    owns_ground: bool = False

    def structures(self) -> Structures | None:
        return (
            Structures(self.mesh, self.low, self.high, self.textures, self.owns_ground)
            if len(self.textures) > 1
            else None
        )

    def assets(self) -> list[AssetId]:
        return [self.mesh, *(texture.asset for texture in self.textures), *filter(None, [self.emissive])]


class FacadeMaps(Struct, frozen=True):
    maps: AssetId
    emissive: AssetId | None

    def assets(self) -> list[AssetId]:
        return [self.maps, *filter(None, [self.emissive])]


class CellImpostors(Struct, frozen=True):
    high: StoredImpostor
    medium: StoredImpostor  # its structures, and the picture on its ground
    frames: StoredImpostor  # what a height field cannot hold
    colour: Single
    shapes: GroundMeshes
    roofs: AssetId
    facades: FacadeMaps

    def assets(self) -> list[AssetId]:
        return [
            *self.high.assets(),
            *self.medium.assets(),
            *self.frames.assets(),
            self.colour.asset,
            *self.shapes.assets(),
            self.roofs,
            *self.facades.assets(),
        ]


class Overflight(Job[CellImpostors], frozen=True):
    gives: ClassVar[type] = CellImpostors
    weight: ClassVar[int] = 500
    draws: ClassVar[bool] = True
    meshed_objects: MeshedObjects
    ground: AssetId | Assets  # a grid, or a quad of heights
    colour: AssetId
    water: float

    def run(self, stores: Stores) -> CellImpostors:
        from farshore.baking.overflight.flight import fly_over  # only a worker that draws should load the engine

        store, ground = stores.derived, grid_of(stores, self.ground)
        model = unpack_model(store.get(self.meshed_objects.public or self.meshed_objects.model))
        high, medium, frames, overhead = fly_over(store, model, self.meshed_objects, ground, self.colour, self.water)
        return CellImpostors(
            _miniature(stores, *high),
            _miniature(stores, *medium),
            _miniature(stores, *frames),
            Single(store.put(pack_picture(overhead.colour))),
            cell_shapes(stores, ground._replace(points=overhead.points), 1.0, walls=True),
            store.put(pack_maps(overhead.roofs)),
            _facades(stores, overhead.facades),
        )


class SuppliedHigh(Job[StoredImpostor], frozen=True):
    gives: ClassVar[type] = StoredImpostor
    weight: ClassVar[int] = 10
    supplied: SuppliedModel
    textures: tuple[BakedTexture, ...]
    ground: AssetId | Assets
    colour: AssetId

    def run(self, stores: Stores) -> StoredImpostor:
        model = unpack_model(stores.sources.get(self.supplied.model))
        model = model._replace(
            run_texture=model.run_texture + 1, repeats=np.full(len(self.textures) + 1, CELL, np.float32)
        )
        if not self.supplied.owns_ground:
            model = join_models([ground_model(grid_of(stores, self.ground), GROUND_TRIANGLES), model])
        textures = BakedTexture(self.colour, CELL, Alpha.OPAQUE, ()), *self.textures
        return _miniature(stores, model, textures, None, self.supplied.owns_ground)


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


class TileFacades(Job[FacadeMaps], frozen=True):
    gives: ClassVar[type] = FacadeMaps
    quarters: Assets

    def run(self, stores: Stores) -> FacadeMaps:
        bare = np.full((CELL, CELL, len(NO_FACADES)), NO_FACADES, np.uint8)
        return _facades(
            stores, merge_pictures([unpack_maps(stores.derived.get(q)) if q else bare for q in self.quarters])
        )


class TileFrames(Job[StoredImpostor], frozen=True):
    gives: ClassVar[type] = StoredImpostor
    quarters: tuple[Structures | None, ...]

    def run(self, stores: Stores) -> StoredImpostor:
        parts = [(place, own) for place, own in enumerate(self.quarters) if own]
        models = {
            place: in_metres(unpack_model(stores.derived.get(own.model)), own.low, own.high) for place, own in parts
        }
        return _miniature(stores, merged_frames(models), parts[0][1].textures, None)


def _facades(stores: Stores, maps: Bytes) -> FacadeMaps:
    emissive = emissive_picture(maps)
    return FacadeMaps(
        stores.derived.put(pack_maps(maps)), stores.derived.put(pack_picture(emissive)) if emissive.any() else None
    )


def _miniature(
    stores: Stores,
    model: Model,
    textures: tuple[BakedTexture, ...],
    emissive: AssetId | None,
    owns_ground: bool = False,
) -> StoredImpostor:
    low, high = (float(extreme(model.positions[:, 2])) if len(model.positions) else 0.0 for extreme in (np.min, np.max))
    return StoredImpostor(
        stores.derived.put(pack_model(in_unit_cube(model, low, high))), low, high, textures, emissive, owns_ground
    )
