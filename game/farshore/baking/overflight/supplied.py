"""The jobs for a model that the user has supplied as a cell's `high`."""

from typing import ClassVar

import numpy as np

from farshore.baking.grids import GridSource, load_cell_grid
from farshore.baking.job import Job, Stores
from farshore.baking.objects.burial import unburied
from farshore.baking.objects.jobs import CellGround, StoredModel
from farshore.baking.overflight.results import BakedImpostor, ground_texture, store_impostor
from farshore.geometry.model_editing import bounding_box, join_models
from farshore.terrain.cell_models import GROUND_TRIANGLES, ground_model
from farshore.world.cells import CELL
from farshore.world.models import unpack_model
from farshore.world.records import BakedTexture, SuppliedModel
from farshore.world.store import AssetId


class SuppliedHigh(Job[BakedImpostor], frozen=True):
    """Make a cell's `high` from its supplied model, and add the cell's ground unless the model has its own."""

    version: ClassVar[int] = 1
    result_type: ClassVar[type] = BakedImpostor
    weight: ClassVar[int] = 10
    supplied: SuppliedModel
    textures: tuple[BakedTexture, ...]  # for each of the model's slots
    ground: GridSource
    colour: AssetId  # the picture of the bare ground

    def run(self, stores: Stores) -> BakedImpostor:
        textures = ground_texture(self.colour), *self.textures
        model = unpack_model(stores.sources.get(self.supplied.model))
        model = model._replace(run_texture=model.run_texture + 1, repeats=np.full(len(textures), CELL, np.float32))
        if not self.supplied.owns_ground:
            ground = ground_model(load_cell_grid(stores, self.ground), GROUND_TRIANGLES)
            model = join_models([ground, model])
        return store_impostor(stores.derived, model, textures, owns_ground=self.supplied.owns_ground)


class SuppliedObjects(Job[StoredModel], frozen=True):
    """Store a supplied model as if it were the cell's objects, so that a cell with none can have an overflight."""

    version: ClassVar[int] = 1
    result_type: ClassVar[type] = StoredModel
    model: AssetId
    ground: CellGround

    def run(self, stores: Stores) -> StoredModel:
        content = stores.sources.get(self.model)
        showing = unburied(unpack_model(content), self.ground.samples(stores), self.ground.water)
        return StoredModel(stores.derived.put(content), bounding_box(showing))
