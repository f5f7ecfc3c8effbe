"""Which file is which region. Of several for one region, the newest archive wins."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from farshore.common.wording import folded
from farshore.formats.heights.readers import EXTENSIONS, split_name
from farshore.formats.oar import ArchivedRegion, ArchiveManifest, as_in_paths
from farshore.importing.finding import Found
from farshore.importing.garbled import name_from_file, recovered_name

_DAY = r"(?:19|20)\d\d[-_. ]?[01]\d[-_. ]?[0-3]\d|[0-3]?\d[-_.][0-3]?\d[-_.]20\d\d"
_DATE = re.compile(rf"(?<!\d)(?:{_DAY})(?:[-_. T]*[0-2]\d(?:[-_.:h]?[0-5]\d){{1,2}})?(?!\d)")
_STOCK_NAMES = ("defaultregion", "opensimtest", "opensim", "region", "newregion")
_PICTURES = (".png", ".bmp", ".gif", ".webp")


def undated(name: str) -> str:
    """Return a name or a path without the dates in it, and the times that follow those."""
    return _DATE.sub("", name)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A terrain file, or one region of an archive."""

    file: Found
    manifest: ArchiveManifest | None = None
    region: ArchivedRegion | None = None

    @property
    def is_one_of_several(self) -> bool:
        """Whether its archive holds other regions too."""
        return self.manifest is not None and len(self.manifest.regions) > 1

    @cached_property
    def own_name(self) -> str | None:
        """The region's name in its archive. None if it has none, or letters of it are lost and cannot be recovered."""
        if self.region is None or "?" not in self.region.name or self.is_one_of_several:
            return (self.region and self.region.name) or None
        return recovered_name(self.region.name, self._name_from_file)

    @property
    def name(self) -> str:
        """What the region is called if no layout lists it."""
        if self.own_name or not (self.region and self.region.name):
            return self.own_name or self.file.stem
        return self._name_from_file or self.region.name

    @property
    def folder_name(self) -> str:
        """The name of the folder that the file lies in."""
        return self.file.path.absolute().parent.name

    @property
    def _name_from_file(self) -> str:
        return name_from_file(undated(self.file.stem), undated(self.folder_name))

    def rank(self) -> tuple[object, ...]:
        """Return a key that is the higher, the better this is among the versions of one region."""
        modified = self.file.path.stat().st_mtime
        dates = [re.sub(r"\D", "", date) for date in _DATE.findall(str(self.file.path)) if date[:4].isdecimal()]
        if self.manifest:
            return True, self.manifest.saved or modified, dates, modified
        dates = dates or [time.strftime("%Y%m%d", time.localtime(modified))]
        return False, dates[-1], -EXTENSIONS.index(split_name(self.file.path.name)[1]), modified

    def hints(self) -> list[str]:
        """Return the names that it may go by, the likeliest first. A file is often renamed for its region."""
        if self.is_one_of_several:
            return [self.name]
        return [self.file.stem, undated(self.file.stem), *filter(None, [self.own_name])]

    def version_key(self) -> Hashable:
        """Return what it has in common with the other versions of its region, where there is no layout."""
        stem = folded(undated(self.file.stem))
        if self.region is None:
            return self.file.path if self.file.named else (self.file.path.parent, stem)
        if self.region.name and not self.own_name:
            return self.region.name, self.name, undated(str(self.file.path.parent))
        # The name inside is not enough if many share it, or if the user asked for each file.
        if self.file.named or folded(self.name) in _STOCK_NAMES:
            return self.name, stem
        return self.name


def match(offers: Sequence[Candidate], names: Collection[str]) -> tuple[dict[str, list[Candidate]], list[Candidate]]:
    """Return the offers for each of a layout's names, the best first, and the offers that fit none."""
    spellings = _spellings(names, folded) | _spellings(names, str)
    garbled_spellings = _spellings(names, as_in_paths)

    def look_up(hints: Iterable[str]) -> str | None:
        found = (spellings.get(hint) or spellings.get(folded(hint)) for hint in hints)
        return next(filter(None, found), None)

    def by_folder(offer: Candidate) -> str | None:
        # A folder's name says nothing of the pictures in it.
        return None if offer.file.path.suffix.lower() in _PICTURES else look_up([offer.folder_name])

    def by_garbled_name(offer: Candidate) -> str | None:
        return garbled_spellings.get(offer.region.name) if offer.region and not offer.own_name else None

    matched = _grouped(offers, lambda offer: look_up(offer.hints()))
    matched = _grouped(_rest(offers, matched), by_folder) | matched
    # Any name of as many letters is garbled alike, so that counts only where a single series of files has it.
    guesses = _grouped(_rest(offers, matched), by_garbled_name)
    matched = {name: own for name, own in guesses.items() if len(versions(own)) == 1} | matched
    return {name: _best_first(own) for name, own in matched.items()}, _rest(offers, matched)


def versions(offers: Iterable[Candidate]) -> list[list[Candidate]]:
    """Return the offers that are versions of one another, the best first, where there is no layout."""
    groups = defaultdict(list)
    for offer in offers:
        groups[offer.version_key()].append(offer)
    return list(map(_best_first, groups.values()))


def _spellings(names: Collection[str], spell: Callable[[str], str]) -> dict[str, str]:
    """Return the names by their spelling, without those that are spelt alike."""
    uses = Counter(map(spell, names))
    return {spell(name): name for name in names if uses[spell(name)] == 1}


def _grouped(offers: Iterable[Candidate], name_of: Callable[[Candidate], str | None]) -> dict[str, list[Candidate]]:
    groups = defaultdict(list)
    for offer in offers:
        if name := name_of(offer):
            groups[name].append(offer)
    return dict(groups)


def _rest(offers: Sequence[Candidate], matched: dict[str, list[Candidate]]) -> list[Candidate]:
    taken = {offer for own in matched.values() for offer in own}
    return [offer for offer in offers if offer not in taken]


def _best_first(offers: list[Candidate]) -> list[Candidate]:
    return sorted(offers, key=Candidate.rank, reverse=True)
