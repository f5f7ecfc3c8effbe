"""The jobs that make a cell's real objects ready to be drawn."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from game.arrays import Ints, Mask
from game.bake.jobs import Job, Stores
from game.bake.objects.meshing import build_model, extents
from game.bake.objects.skins import LIT_FACADES, make_skin
from game.formats.objects.prim import Prim
from game.resources import DATA
from game.terrain import lamps
from game.terrain.models import cut_by_cell, run_bounds
from game.terrain.woods import clearings
from game.world.cells import CELL, Cell
from game.world.model import Model, pack_model
from game.world.packing import pack_maps, unpack_records
from game.world.records import Objects, Skin
from game.world.store import AssetId

_SKY_GAP = 60.0  # metres of empty air, above which everything is a skybox
_HIGHEST_FOOT = 1000.0  # metres above the ground; no tower goes on from there


class Share(NamedTuple):
    """Objects that reach into a cell."""

    objects: Objects
    offset: tuple[float, float, float]  # of their origin, from the cell's corner
    own: bool  # whether they stand in it. Then it also keeps what overhangs the open sea


class Meshed(Struct, frozen=True):
    model: AssetId | None  # None if nothing reaches the cell after all
    box: tuple[float, ...] | None = None
    lamps: AssetId | None = None
    clearings: bytes = b""

    def assets(self) -> list[AssetId]:
        return [asset for asset in (self.model, self.lamps) if asset]


class GridSkin(Job[Skin], frozen=True):
    gives: ClassVar[type] = Skin
    weight: ClassVar[int] = 6
    asset: AssetId
    largest: int

    def run(self, stores: Stores) -> Skin:
        return make_skin(stores.sources.get(self.asset), stores.derived, self.largest)


class StockSkin(Job[Skin], frozen=True):
    gives: ClassVar[type] = Skin
    name: str

    def run(self, stores: Stores) -> Skin:
        return make_skin(
            (DATA / "models" / f"{self.name}.png").read_bytes(), stores.derived, masked=self.name in LIT_FACADES
        )


class CellModel(Job[Meshed], frozen=True):
    """Objects are cut at the cell's borders. So every part of one has a single owner, whatever the levels."""

    gives: ClassVar[type] = Meshed
    weight: ClassVar[int] = 100
    shares: tuple[Share, ...]
    neighbours: tuple[Cell, ...]  # relative to it: those that its own objects reach into
    shapes: dict[str, AssetId]
    ground_top: float

    def run(self, stores: Stores) -> Meshed:
        parts = [_prims(stores, share) for share in self.shares]
        own = np.repeat([share.own for share in self.shares], list(map(len, parts)))
        if not len(own):
            return Meshed(None)

        def fetch(uuid: str) -> bytes | None:
            return stores.sources.get(self.shapes[uuid]) if uuid in self.shapes else None

        def keeps(prim: Ints, cells: Ints) -> Mask:
            taken = np.isin(cells @ (1, 1 << 20), [col + (row << 20) for col, row in self.neighbours])
            kept: Mask = ~cells.any(axis=1) | (own[prim] & ~taken)
            return kept

        model = build_model([prim for part in parts for prim in part], slots_of(self.shares), fetch)
        if self.neighbours or not own.all():
            model = cut_by_cell(model, keeps)
        lit = lamps.lamp_map(model.lights[model.lights[:, 2] < self.ground_top + lamps.HIGHEST])
        if not len(model.triangles) and lit is None:
            return Meshed(None)
        lamp_map = None if lit is None else stores.derived.put(pack_maps(lit))
        box = grounded_box(model, self.ground_top)
        return Meshed(stores.derived.put(pack_model(model)), box, lamp_map, clearings(model) if box else b"")


def slots_of(shares: Sequence[Share]) -> list[str]:
    return sorted({uuid for share in shares for uuid in share.objects.textures})


def grounded_box(model: Model, ground_top: float) -> tuple[float, ...] | None:
    """The bounds of all but the skyboxes."""
    if not len(model.triangles):
        return None
    lows, highs = run_bounds(model.positions, model)
    order = np.argsort(lows[:, 2], kind="stable")
    reached = np.maximum.accumulate(np.concatenate([[ground_top], highs[order, 2]]))[:-1]
    joins = lows[order, 2] < np.minimum(reached + _SKY_GAP, ground_top + _HIGHEST_FOOT)
    runs = order[np.logical_and.accumulate(joins)]
    return (*lows[runs].min(axis=0).tolist(), *highs[runs].max(axis=0).tolist()) if len(runs) else None


def _prims(stores: Stores, share: Share) -> list[Prim]:
    prims: list[Prim] = unpack_records(stores.sources.get(share.objects.asset), list[Prim])
    east, north, up = share.offset
    if not share.own:
        low, high = (extents(prims) + np.array([east, north])).transpose(1, 0, 2)
        prims = [prims[index] for index in np.flatnonzero(((high > 0) & (low < CELL)).all(axis=1))]
    return [replace(p, position=(p.position[0] + east, p.position[1] + north, p.position[2] + up)) for p in prims]
