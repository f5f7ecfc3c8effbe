"""Where an import puts its assets. It keeps only those that something uses, and can take them all back."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Literal

import numpy as np

from farshore.common.errors import FarshoreError
from farshore.common.wording import counted, listed
from farshore.formats.errors import FormatError
from farshore.formats.objects.llmesh import read_mesh
from farshore.formats.objects.textures import decode_texture, is_cut_short
from farshore.geometry.prim_measures import extents, materials_of
from farshore.geometry.prims import Prim
from farshore.geometry.stock_textures import STOCK
from farshore.world.records import StoredObjects
from farshore.world.store import AssetId, Store, asset_id
from farshore.world.stored_prims import pack_prims

Use = Literal["texture", "mesh", "sculpt map"]


def uses_of(prims: Iterable[Prim]) -> tuple[set[str], dict[str, Use]]:
    """Return the grid's UUIDs of these prims' textures, and those of their meshes and sculpt maps."""
    materials = set()
    shapes: dict[str, Use] = {}
    for prim in prims:
        materials.add(materials_of(prim))
        if prim.sculpt:
            shapes[prim.sculpt.asset] = "mesh" if prim.sculpt.is_mesh else "sculpt map"
    return {material.texture for faces in materials for material in faces}, shapes


class AssetWriter:
    """Writes the source assets of one import, and decides which of a grid's textures and meshes the world gets."""

    def __init__(
        self,
        store: Store,
        earlier: Mapping[str, AssetId],
        used_earlier: Collection[str] = (),
        replace: bool = False,
        dry_run: bool = False,
    ) -> None:
        """`earlier` holds the world's textures and meshes by the grid's UUID, and `used_earlier` those it uses."""
        self.earlier = earlier
        self.filed: dict[str, AssetId] = {}  # what this import adds to those, or finds unchanged
        self._store = store
        self._replace = replace
        self._dry_run = dry_run
        self._written: set[AssetId] = set()
        self._added: set[AssetId] = set()  # those of them that were not there before
        self._lacking_earlier = set(used_earlier) - earlier.keys()
        self._used: set[str] = set()
        self._reported: dict[str, Use] = {}  # those of them that an archive is expected to hold
        self._broken: dict[str, str] = {}  # with the cause
        self._cut_short: set[str] = set()
        self._differing: set[str] = set()
        self._suppliers: list[tuple[Collection[str] | None, Callable[[], None]]] = []

    def put(self, content: bytes) -> AssetId:
        """Store one source asset."""
        asset = asset_id(content)
        if not self._dry_run:
            if not self._store.path(asset).exists():
                self._added.add(asset)
            self._store.put(content, asset)
            self._written.add(asset)
        return asset

    def put_objects(self, prims: Sequence[Prim]) -> StoredObjects:
        """Store one cell's prims, which are placed from its corner."""
        textures, shapes = uses_of(prims)
        self.use_textures(textures, built_in=STOCK.keys())
        self._used |= shapes.keys()
        self._reported |= shapes
        boxes = extents(prims)
        reach = np.concatenate([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]).round(2).tolist()
        return StoredObjects(
            asset=self.put(pack_prims(prims)),
            textures=tuple(sorted(textures)),
            shapes=tuple(sorted(shapes)),
            reach=tuple(reach),
        )

    def use_textures(self, uuids: Collection[str], built_in: Collection[str]) -> None:
        """Record that these textures are used. The built-in ones are not missed where an archive lacks them."""
        self._used.update(uuids)
        self._reported |= {uuid: "texture" for uuid in uuids if uuid not in built_in}

    def needs(self, uuid: str) -> bool:
        """Return whether prims or ground use this texture or mesh, and the world has no whole copy of it yet."""
        is_used = uuid in self._used or uuid in self._lacking_earlier
        return is_used and (self._lacks(uuid) or uuid in self._cut_short)

    def offer(self, uuid: str, content: bytes, is_mesh: bool) -> None:
        """Keep a texture or mesh that is used, unless it is broken, or a copy that is as good must stay."""
        asset = asset_id(content)
        held = self.filed.get(uuid) or self.earlier.get(uuid)
        if asset != held:
            if cause := _why_unusable(content, is_mesh):
                self._broken[uuid] = cause
                return
            if held and not self._may_replace(uuid, content):
                return
        self.filed[uuid] = self.put(content)
        if is_cut_short(content):
            self._cut_short.add(uuid)
        else:
            self._cut_short.discard(uuid)

    def add_supplier(self, uuids: Collection[str] | None, supply: Callable[[], None]) -> None:
        """Remember a way to be offered these UUIDs, or unknown ones, should any of them be needed in the end."""
        self._suppliers.append((uuids, supply))

    def ask_suppliers(self) -> None:
        """Fetch what is still needed, now that all prims and ground are known."""
        for uuids, supply in self._suppliers:
            if any(map(self.needs, self._reported if uuids is None else uuids)):
                supply()

    def flush(self) -> None:
        """Wait until all that was stored would outlast a power cut. Call it before the index names any of that."""
        self._store.flush(self._written)

    def take_back(self, keep: Collection[AssetId] = ()) -> None:
        """Delete the assets that were not there before, but for those to keep."""
        self._store.remove(self._added.difference(keep))

    def notes(self) -> list[str]:
        """Return what the summary says about textures and meshes."""
        uses = [self._describe(use) for use in dict.fromkeys(self._reported.values())]
        notes = [f"objects and ground use {', '.join(uses)}"] if uses else []
        if broken := [f"{uuid} ({cause})" for uuid, cause in self._broken.items() if self._lacks(uuid)]:
            notes.append(f"could not use {listed(broken)}")
        if self._differing:
            remedy = "" if self._replace else "; --replace takes the new ones"
            notes.append(
                f"{counted(len(self._differing), 'asset')} came with other content under a UUID that the world "
                f"has already, and the first copy stays{remedy}"
            )
        return notes

    def _lacks(self, uuid: str) -> bool:
        return uuid not in self.filed and uuid not in self.earlier

    def _may_replace(self, uuid: str, content: bytes) -> bool:
        """Decide between two contents of one UUID. A whole copy always wins over one that is cut short or lost."""
        if uuid in self.filed:
            held_is_cut_short = uuid in self._cut_short
        else:
            try:
                held_is_cut_short = is_cut_short(self._store.get(self.earlier[uuid]))
            except FarshoreError:
                return True
        if is_cut_short(content) != held_is_cut_short:
            return held_is_cut_short
        if self._replace and uuid not in self.filed:
            return True
        self._differing.add(uuid)
        return False

    def _describe(self, use: Use) -> str:
        uuids = {uuid for uuid, own in self._reported.items() if own == use}
        lacking = set(filter(self._lacks, uuids))
        fates = {
            "from earlier imports": uuids - lacking - self.filed.keys(),
            "cut short, so blurred": uuids & self._cut_short,
            "missing, with a stand-in": lacking - self._broken.keys(),
            "broken, with a stand-in": lacking & self._broken.keys(),
        }
        details = "; ".join(f"{len(some):,} {fate}" for fate, some in fates.items() if some)
        return counted(len(uuids), use) + (f" ({details})" if details else "")


def _why_unusable(content: bytes, is_mesh: bool) -> str | None:
    try:
        if is_mesh:
            read_mesh(content)
        else:
            decode_texture(content, 1)
    except FormatError as error:
        return str(error).partition(". ")[0].rstrip(".")  # Its remedy is for a file of the user's own.
    return None
