"""Where an import puts its assets. It keeps only those that something uses, and can take them all back."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from farshore.common.errors import FarshoreError
from farshore.common.wording import counted, listed
from farshore.formats.errors import FormatError
from farshore.formats.objects.llmesh import read_mesh
from farshore.formats.objects.materials import read_material
from farshore.formats.objects.textures import decode_texture, is_cut_short
from farshore.geometry.material_assets import BLANK_MATERIAL, textures_in
from farshore.geometry.prim_measures import extents, materials_of
from farshore.geometry.prims import Prim
from farshore.geometry.stock_textures import STOCK
from farshore.world.records import StoredObjects
from farshore.world.store import AssetId, Store, asset_id
from farshore.world.stored_materials import material_textures
from farshore.world.stored_prims import pack_prims

Use = Literal["texture", "mesh", "sculpt map", "material"]


class Uses(NamedTuple):
    """The grid's UUIDs of the assets that some prims name."""

    textures: set[str]
    shapes: dict[str, Use]  # meshes and sculpt maps
    legacy_materials: set[str]
    gltf_materials: set[str]


def uses_of(prims: Iterable[Prim]) -> Uses:
    """Return what these prims name. The textures that only their glTF materials name are not among it."""
    uses = Uses(textures=set(), shapes={}, legacy_materials=set(), gltf_materials=set())
    distinct_faces = set()
    for prim in prims:
        distinct_faces.add((materials_of(prim), prim.inline_materials))
        if prim.sculpt:
            uses.shapes[prim.sculpt.asset] = "mesh" if prim.sculpt.is_mesh else "sculpt map"
        for gltf_face in prim.gltf_faces:
            uses.gltf_materials.add(gltf_face.material)
            uses.textures.update(textures_in(gltf_face.override))
    for faces, inline_materials in distinct_faces:
        uses.textures.update(face.texture for face in faces)
        named = {face.legacy_material for face in faces if face.legacy_material}
        uses.legacy_materials.update(named.difference(dict(inline_materials)))
    return uses


class AssetWriter:
    """Writes the source assets of one import, and decides which of a grid's assets the world gets."""

    def __init__(
        self,
        store: Store,
        earlier: Mapping[str, AssetId],
        used_earlier: Collection[str] = (),
        replace: bool = False,
        dry_run: bool = False,
    ) -> None:
        """`earlier` holds the world's grid assets by the grid's UUID, and `used_earlier` those it uses."""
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
        self._material_textures: dict[str, set[str]] = {}  # by the UUID of each material that has been read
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
        uses = uses_of(prims)
        self.use_textures(uses.textures, built_in=STOCK.keys())
        self.use_materials(uses.legacy_materials | uses.gltf_materials, built_in=[BLANK_MATERIAL])
        self._used |= uses.shapes.keys()
        self._reported |= uses.shapes
        boxes = extents(prims)
        reach = np.concatenate([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]).round(2).tolist()
        return StoredObjects(
            asset=self.put(pack_prims(prims)),
            textures=tuple(sorted(uses.textures)),
            shapes=tuple(sorted(uses.shapes)),
            reach=tuple(reach),
            legacy_materials=tuple(sorted(uses.legacy_materials)),
            gltf_materials=tuple(sorted(uses.gltf_materials)),
        )

    def use_textures(self, uuids: Collection[str], built_in: Collection[str]) -> None:
        """Record that these textures are used. The built-in ones are not missed where an archive lacks them."""
        self._used.update(uuids)
        self._reported |= {uuid: "texture" for uuid in uuids if uuid not in built_in}

    def use_materials(self, uuids: Collection[str], built_in: Collection[str]) -> None:
        """Record that these materials are used, and so their textures. Nothing of a built-in one is missed."""
        self._used.update(uuids)
        self._reported |= {uuid: "material" for uuid in uuids if uuid not in built_in}
        for uuid in uuids:
            self._use_textures_of(uuid)

    def textures_of(self, material: str) -> set[str]:
        """Return the UUIDs of the textures that a material names, or none while the world lacks it."""
        if material not in self._material_textures and material in self.earlier:
            with suppress(FarshoreError):  # A damaged copy names none, and gives way to the next that is offered.
                self._material_textures[material] = material_textures(self._store.get(self.earlier[material]))
        return self._material_textures.get(material, set())

    def needs(self, uuid: str) -> bool:
        """Return whether prims or ground use this asset, and the world has no whole copy of it yet."""
        is_used = uuid in self._used or uuid in self._lacking_earlier
        return is_used and (self._lacks(uuid) or uuid in self._cut_short)

    def offer(self, uuid: str, content: bytes, kind: str) -> None:
        """Keep an asset that is used, unless it is broken, or a copy that is as good must stay.

        Its `kind` is "texture", "mesh" or "material".
        """
        asset = asset_id(content)
        held = self.filed.get(uuid) or self.earlier.get(uuid)
        if asset != held:
            if cause := _why_unusable(content, kind):
                self._broken[uuid] = cause
                return
            if held and not self._may_replace(uuid, content):
                return
        self.filed[uuid] = self.put(content)
        if is_cut_short(content):
            self._cut_short.add(uuid)
        else:
            self._cut_short.discard(uuid)
        if kind == "material":
            self._material_textures[uuid] = material_textures(content)
            self._use_textures_of(uuid)

    def add_supplier(self, uuids: Collection[str] | None, supply: Callable[[], None]) -> None:
        """Remember a way to be offered these UUIDs, or unknown ones, should any of them be needed in the end."""
        self._suppliers.append((uuids, supply))

    def ask_suppliers(self) -> None:
        """Fetch what is still needed, now that all prims and ground are known."""
        used_before = None
        # A material that is fetched may name textures that a supplier has already passed over.
        while used_before != len(self._used):
            used_before = len(self._used)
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
        """Return what the summary says about textures, meshes and materials."""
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

    def _use_textures_of(self, material: str) -> None:
        textures = self.textures_of(material)
        self.use_textures(textures, built_in=STOCK.keys() if material in self._reported else textures)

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
        remedy = "so not applied" if use == "material" else "with a stand-in"
        fates = {
            "from earlier imports": uuids - lacking - self.filed.keys(),
            "cut short, so blurred": uuids & self._cut_short,
            f"missing, {remedy}": lacking - self._broken.keys(),
            f"broken, {remedy}": lacking & self._broken.keys(),
        }
        details = "; ".join(f"{len(some):,} {fate}" for fate, some in fates.items() if some)
        return counted(len(uuids), use) + (f" ({details})" if details else "")


def _why_unusable(content: bytes, kind: str) -> str | None:
    try:
        if kind == "mesh":
            read_mesh(content)
        elif kind == "material":
            read_material(content)
        else:
            decode_texture(content, 1)
    except FormatError as error:
        return str(error).partition(". ")[0].rstrip(".")  # Its remedy is for a file of the user's own.
    return None
