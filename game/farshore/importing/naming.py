"""Which of a world's regions each region of an import is, or else what it is to be called."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from farshore.common.wording import free_name
from farshore.importing.source import Gives, ImportOptions, Source, SourceRegion, of_files_alone
from farshore.world.snapshot import Snapshot

_FIRST_CELL = " 0,0"  # what a terrain file of several cells adds to the name of its south-west one


class Namer:
    """Gives each region of one import a name that no other of them has."""

    def __init__(self, snapshot: Snapshot, options: ImportOptions) -> None:
        self._snapshot = snapshot
        # Given a place, the same file again is a second copy. Without one it is a repeated import.
        self.makes_copies = options.cell is not None and not options.replace
        self._has_place = options.cell is not None
        self._taken: set[str] = set()
        self._known = dict(snapshot.every_region())
        self._renamed = {
            region.source_name: name for name, region in self._known.items() if region.source_name not in self._known
        }
        self._by_uuid = _names_by_uuid((name, region.uuid) for name, region in self._known.items())

    def name_for(self, source: Source, source_region: SourceRegion) -> str:
        """Return the name of the region that gets this one of a source's regions."""
        if source.gives is Gives.PICTURES:  # A map tile joins whichever region lies in its cell.
            return source_region.name
        name = free_name(self._known_as(source, source_region), lambda name: self._is_taken(name, source_region))
        self._taken.add(name)
        return name

    def _known_as(self, source: Source, source_region: SourceRegion) -> str:
        # An archive may be older than its region's name. A layout is not, and `follow_new_names` has obeyed it.
        if not self.makes_copies and not source_region.layout and source_region.uuid in self._by_uuid:
            return self._by_uuid[source_region.uuid]
        if not self.makes_copies and source_region.name in self._renamed:
            return self._renamed[source_region.name]
        if source.named or source_region.name in self._known:
            return source_region.name
        # A terrain file may have had one cell before, or several.
        name = source_region.name
        former = name.removesuffix(_FIRST_CELL) if name.endswith(_FIRST_CELL) else name + _FIRST_CELL
        return former if former in self._known else name

    def _is_taken(self, name: str, source_region: SourceRegion) -> bool:
        if name in self._taken:
            return True
        if name in self._snapshot.retired:
            return self._has_place and source_region.layout is None
        return self.makes_copies and self._snapshot.has_heights(name)


def restore_garbled_names(snapshot: Snapshot, sources: Sequence[Source]) -> None:
    """Rename the regions that a world holds under an archive's garbled name, where it is the very same file."""
    known = dict(snapshot.every_region())
    for source in sources:
        for source_region in source.regions:
            region = snapshot.regions.get(source_region.garbled_name)
            is_its_file = region and of_files_alone(region.fingerprint) == of_files_alone(source.fingerprint)
            if is_its_file and source_region.name not in known:
                snapshot.regions[source_region.name] = snapshot.regions.pop(source_region.garbled_name)


def follow_new_names(snapshot: Snapshot, sources: Sequence[Source]) -> list[str]:
    """Rename the regions whose UUIDs a layout now lists under other names. Return a note on each."""
    listed = [region for source in sources for region in source.regions if region.layout]
    listed_names = {region.name for region in listed}
    new_names = _names_by_uuid((region.name, region.uuid) for region in listed)
    known = dict(snapshot.every_region())
    notes = []
    for uuid, name in _names_by_uuid((name, region.uuid) for name, region in snapshot.regions.items()).items():
        region = snapshot.regions[name]
        new_name = new_names.get(uuid)
        if new_name is None or new_name in known or (region.source_name or name) in listed_names:
            continue
        if region.source_name:  # The user has named it, and that name stays.
            snapshot.regions[name] = replace(region, source_name=new_name)
        else:
            snapshot.regions[new_name] = snapshot.regions.pop(name)
            notes.append(f"the region {name!r} is now called {new_name!r}")
    return notes


def _names_by_uuid(names_and_uuids: Iterable[tuple[str, str | None]]) -> dict[str | None, str]:
    """Return the name for each UUID that only one region has. Layouts are often copied with their UUIDs."""
    names = defaultdict(set)
    for name, uuid in names_and_uuids:
        names[uuid].add(name)
    return {uuid: own.pop() for uuid, own in names.items() if uuid and len(own) == 1}
