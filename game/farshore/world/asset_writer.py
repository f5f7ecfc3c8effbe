"""Where an import puts its assets. It keeps only those that something uses, and can take them all back."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress

from farshore.common.errors import FarshoreError
from farshore.common.wording import counted, listed
from farshore.formats.objects.textures import is_cut_short
from farshore.formats.region_settings import DEFAULT_GROUND_MATERIALS, DEFAULT_GROUND_TEXTURES
from farshore.geometry.material_assets import BLANK_MATERIAL
from farshore.geometry.materials import PLYWOOD, WHITE
from farshore.geometry.prims import Prim
from farshore.geometry.stock_textures import STOCK
from farshore.world.asset_intake import AssetIntake, CheckedAsset, PackedObjects, Use, pack_objects
from farshore.world.records import StoredObjects
from farshore.world.store import AssetId, Store, asset_id
from farshore.world.stored_materials import material_textures

# OpenSimulator leaves these out of its archives, and Farshore has its own.
_NEVER_ARCHIVED = {*STOCK, BLANK_MATERIAL, *DEFAULT_GROUND_TEXTURES, *DEFAULT_GROUND_MATERIALS} - {PLYWOOD, WHITE}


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
        self.intake = AssetIntake(store, dry_run)
        self._store = store
        self._replace = replace
        self._dry_run = dry_run
        self._written: set[AssetId] = set()
        self._files_before = store.names()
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
        if not self._dry_run and asset not in self._written:
            self._store.put(content, asset)
            self._written.add(asset)
        return asset

    def put_objects(self, prims: Sequence[Prim]) -> StoredObjects:
        """Store one cell's prims, which are placed from its corner."""
        return self.put_packed(pack_objects(prims))

    def put_packed(self, objects: PackedObjects) -> StoredObjects:
        """Store one cell's prims that have been packed already."""
        uses = objects.uses
        self.use_textures(uses.textures, built_in=STOCK.keys())
        self.use_materials(uses.legacy_materials | uses.gltf_materials, built_in=[BLANK_MATERIAL])
        self._used |= uses.shapes.keys()
        self._reported |= uses.shapes
        return StoredObjects(
            asset=self.put(objects.content),
            textures=tuple(sorted(uses.textures)),
            shapes=tuple(sorted(uses.shapes)),
            reach=objects.reach,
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

    def wanted(self) -> set[str]:
        """Return the assets that the world lacks and that an archive would hold, so that any source gives the same."""
        unreported = (self._used | self._lacking_earlier) - _NEVER_ARCHIVED
        return set(filter(self.needs, self._reported.keys() | unreported))

    def offer(self, uuid: str, content: bytes, kind: str) -> None:
        """Check a "texture", a "mesh" or a "material" that is used, and file it."""
        self.file(self.intake.take(uuid, content, kind))

    def file(self, checked: CheckedAsset) -> None:
        """Keep an asset that is used, unless it is broken, or a copy that is as good must stay."""
        uuid = checked.uuid
        held = self.filed.get(uuid) or self.earlier.get(uuid)
        if checked.why_broken:
            self._broken[uuid] = checked.why_broken
            return
        if held and checked.asset != held and not self._may_replace(checked):
            return
        self.filed[uuid] = checked.asset
        self._written.add(checked.asset)
        if checked.is_cut_short:
            self._cut_short.add(uuid)
        else:
            self._cut_short.discard(uuid)
        if checked.textures is not None:
            self._material_textures[uuid] = checked.textures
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
                if any(map(self.needs, self.wanted() if uuids is None else uuids)):
                    supply()

    def flush(self) -> None:
        """Wait until all that was stored would outlast a power cut. Call it before the index names any of that."""
        self._store.flush(self._written)

    def take_back(self, keep: Collection[AssetId] = ()) -> None:
        """Delete the files that were not there before, whichever process wrote them, but for the assets to keep."""
        self._store.remove(self._store.names().difference(self._files_before, keep))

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

    def _may_replace(self, checked: CheckedAsset) -> bool:
        """Decide between two contents of one UUID. A whole copy always wins over one that is cut short or lost."""
        uuid = checked.uuid
        if uuid in self.filed:
            held_is_cut_short = uuid in self._cut_short
        else:
            try:
                held_is_cut_short = is_cut_short(self._store.get(self.earlier[uuid]))
            except FarshoreError:
                return True
        if checked.is_cut_short != held_is_cut_short:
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
