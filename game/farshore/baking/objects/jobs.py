"""The jobs that make a cell's real objects ready to be drawn."""

from typing import ClassVar, NamedTuple

import numpy as np
from msgspec import Struct

from farshore.baking.jobs import Job, Stores
from farshore.baking.objects.burial import unburied
from farshore.baking.objects.meshing import BuiltModel, build_model
from farshore.baking.objects.shares import ONE_CELL, LoadedPrims, Share, load_prims, overlaps, shape_fetcher, slots_of
from farshore.baking.objects.textures import bake_texture
from farshore.common.arrays import Floats, Ints, Mask
from farshore.common.resources import DATA
from farshore.formats.objects.object_warnings import ObjectWarning
from farshore.geometry.model_editing import bounding_box
from farshore.geometry.stock_textures import LIT_FACADES
from farshore.lighting import lamps
from farshore.terrain.cell_models import cut_by_cell
from farshore.terrain.woods import clearings
from farshore.world.cells import CELL, Cell
from farshore.world.heights import load_heights
from farshore.world.models import pack_model
from farshore.world.packing import pack_maps
from farshore.world.records import BakedTexture
from farshore.world.store import AssetId

OFFSHORE = 64.0  # metres from its cell, over the open sea, beyond which a prim is no part of the cell's miniature


class CellGround(NamedTuple):
    heights: AssetId | None
    water: float

    def samples(self, stores: Stores) -> Floats:
        """Return (CELL, CELL) metres. A cell with no heights is level with its water."""
        if self.heights is None:
            return np.full((CELL, CELL), self.water, np.float32)
        return load_heights(stores.sources, self.heights)


class Meshed(Struct, frozen=True):
    """The fields of a Scenery that come from meshing, and what that had to reduce."""

    model: AssetId | None  # None if nothing reaches the cell after all
    box: tuple[float, ...] | None = None
    lamps: AssetId | None = None
    clearings: bytes = b""
    public: AssetId | None = None
    reductions: tuple[ObjectWarning, ...] = ()

    def assets(self) -> list[AssetId]:
        return [asset for asset in (self.model, self.lamps, self.public) if asset]


class GridTexture(Job[BakedTexture], frozen=True):
    gives: ClassVar[type] = BakedTexture
    weight: ClassVar[int] = 6
    asset: AssetId
    largest: int

    def run(self, stores: Stores) -> BakedTexture:
        return bake_texture(stores.sources.get(self.asset), stores.derived, self.largest)


class StockTexture(Job[BakedTexture], frozen=True):
    gives: ClassVar[type] = BakedTexture
    name: str

    def run(self, stores: Stores) -> BakedTexture:
        return bake_texture(
            (DATA / "models" / f"{self.name}.png").read_bytes(), stores.derived, masked=self.name in LIT_FACADES
        )


class CellModel(Job[Meshed], frozen=True):
    """Objects are cut at the cell's borders. So every part of one has a single owner, whatever the levels."""

    gives: ClassVar[type] = Meshed
    weight: ClassVar[int] = 100
    shares: tuple[Share, ...]
    neighbours: tuple[Cell, ...]  # relative to it: those that its own objects reach into
    shapes: dict[str, AssetId]
    ground: CellGround

    def run(self, stores: Stores) -> Meshed:
        loaded = load_prims(stores.sources, self.shares)
        whole, reductions = self._mesh(stores, loaded)
        is_public = ~loaded.hidden & (loaded.landmark | overlaps(loaded.prims, ONE_CELL, margin=OFFSHORE))
        # Meshed afresh, so that not even the budget of triangles or a texture's size tells of what is hidden.
        public = whole if is_public.all() else self._mesh(stores, loaded.chosen(is_public)).model
        ground = self.ground.samples(stores)
        showing = unburied(public, ground, self.ground.water)
        ceiling = max(float(ground.max()), self.ground.water) + lamps.HIGHEST
        lit = lamps.lamp_map(showing.lights[showing.lights[:, 2] < ceiling])
        if not len(whole.triangles) and lit is None:
            return Meshed(None)
        box = bounding_box(showing)
        return Meshed(
            model=stores.derived.put(pack_model(whole)),
            box=box,
            lamps=None if lit is None else stores.derived.put(pack_maps(lit)),
            clearings=clearings(showing) if box else b"",
            public=None if public is whole else stores.derived.put(pack_model(public)),
            reductions=reductions,
        )

    def _mesh(self, stores: Stores, loaded: LoadedPrims) -> BuiltModel:
        def keeps(prim: Ints, cells: Ints) -> Mask:
            taken = np.isin(cells @ (1, 1 << 20), [col + (row << 20) for col, row in self.neighbours])
            kept: Mask = ~cells.any(axis=1) | (loaded.own[prim] & ~taken)
            return kept

        built = build_model(loaded.prims, slots_of(self.shares), shape_fetcher(stores.sources, self.shapes))
        if self.neighbours or not loaded.own.all():
            return built._replace(model=cut_by_cell(built.model, keeps))
        return built
