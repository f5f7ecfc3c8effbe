"""Which of a world's regions each region of an import is, or else what it is to be called."""

from collections.abc import Sequence

from farshore.common.wording import free_name
from farshore.importing.source import Gives, ImportOptions, Source, Tract
from farshore.world.snapshot import Ledger

_FIRST_CELL = " 0,0"  # what a terrain file of several cells adds to the name of its south-west one


class Namer:
    """Gives each region of one import a name that no other of them has."""

    def __init__(self, ledger: Ledger, options: ImportOptions) -> None:
        self._ledger = ledger
        # Given a place, the same file again is a second copy. Without one it is a repeated import.
        self.makes_copies = options.cell is not None and not options.replace
        self._has_place = options.cell is not None
        self._taken: set[str] = set()
        self._known = dict(ledger.every_region())
        self._renamed = {
            region.first_name: name for name, region in self._known.items() if region.first_name not in self._known
        }

    def name_for(self, source: Source, tract: Tract) -> str:
        """Return the name of the region that gets this tract."""
        if source.gives is Gives.PICTURES:  # A map tile joins whichever region lies in its cell.
            return tract.name
        name = free_name(self._known_as(source, tract), lambda name: self._is_taken(name, tract))
        self._taken.add(name)
        return name

    def _known_as(self, source: Source, tract: Tract) -> str:
        if not self.makes_copies and tract.name in self._renamed:
            return self._renamed[tract.name]
        if source.named or tract.name in self._known:
            return tract.name
        # A terrain file may have had one cell before, or several.
        former = tract.name.removesuffix(_FIRST_CELL) if tract.name.endswith(_FIRST_CELL) else tract.name + _FIRST_CELL
        return former if former in self._known else tract.name

    def _is_taken(self, name: str, tract: Tract) -> bool:
        if name in self._taken:
            return True
        if name in self._ledger.retired:
            return self._has_place and tract.layout is None
        return self.makes_copies and self._ledger.has_heights(name)


def restore_garbled_names(ledger: Ledger, sources: Sequence[Source]) -> None:
    """Rename the regions that a world holds under an archive's garbled name, where it is the very same file."""
    known = dict(ledger.every_region())
    for source in sources:
        for tract in source.tracts:
            region = ledger.regions.get(tract.garbled_name)
            if region and region.fingerprint == source.fingerprint and tract.name not in known:
                ledger.regions[tract.name] = ledger.regions.pop(tract.garbled_name)
