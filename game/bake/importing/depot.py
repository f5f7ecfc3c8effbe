"""Where an import puts its assets. It can take them all back."""

from collections.abc import Mapping, Sequence

import numpy as np

from game.bake.objects.meshing import extents, paints_of
from game.bake.objects.skins import STOCK
from game.formats.objects.prim import Prim
from game.wording import counted
from game.world.packing import pack_records
from game.world.records import Objects
from game.world.store import AssetId, Store, asset_id


class Depot:
    def __init__(self, store: Store | None, filed: Mapping[str, AssetId]) -> None:
        """store: None for a dry run. filed: the textures and meshes that the world has, by the grid's UUID."""
        self._store, self._added = store, set[AssetId]()
        self.earlier = filed
        self.filed: dict[str, AssetId] = {}
        self.broken: set[str] = set()
        self.cut_short: set[str] = set()
        self.wanted: dict[str, str] = {}  # what each UUID that objects name is for

    def put(self, content: bytes) -> AssetId:
        asset = asset_id(content)
        if self._store:
            if not self._store.path(asset).exists():
                self._added.add(asset)
            self._store.put(content, asset)
        return asset

    def put_objects(self, prims: Sequence[Prim]) -> Objects:
        """prims: of one cell, from its corner."""
        textures = {paint.texture for paints in {paints_of(prim) for prim in prims} for paint in paints}
        shapes = {prim.sculpt.asset: "mesh" if prim.sculpt.is_mesh else "sculpt map" for prim in prims if prim.sculpt}
        self.wanted |= dict.fromkeys(textures - STOCK.keys(), "texture") | shapes
        boxes = extents(prims)
        reach = np.concatenate([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]).round(2).tolist()
        return Objects(self.put(pack_records(prims)), tuple(sorted(textures)), tuple(sorted(shapes)), tuple(reach))

    def lacks(self, uuid: str) -> bool:
        return uuid not in self.filed and uuid not in self.earlier

    def take_back(self) -> None:
        if self._store:
            self._store.remove(self._added)

    def notes(self) -> list[str]:
        uses = []
        for kind in dict.fromkeys(self.wanted.values()):
            uuids = {uuid for uuid, use in self.wanted.items() if use == kind}
            lacking = set(filter(self.lacks, uuids))
            fates = {
                "from earlier imports": uuids - lacking - self.filed.keys(),
                "cut short, so blurred": uuids & self.cut_short,
                "missing, with a stand-in": lacking - self.broken,
                "broken, with a stand-in": lacking & self.broken,
            }
            details = "; ".join(f"{len(some):,} {fate}" for fate, some in fates.items() if some)
            uses.append(counted(len(uuids), kind) + (f" ({details})" if details else ""))
        notes = [f"objects and ground use {', '.join(uses)}"] if uses else []
        if unused := self.broken - self.wanted.keys():
            notes.append(f"left out {counted(len(unused), 'broken asset')} that nothing uses")
        return notes
