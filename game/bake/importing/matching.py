"""Which file is which region. Of several for one region, the newest archive wins."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from game.bake.importing.finding import Found, Kind
from game.formats.heights.readers import EXTENSIONS, split_name
from game.formats.oar import Archived, Manifest, as_in_paths
from game.wording import folded

_DAY = r"(?:19|20)\d\d[-_. ]?[01]\d[-_. ]?[0-3]\d|[0-3]?\d[-_.][0-3]?\d[-_.]20\d\d"
_DATE = re.compile(rf"(?<!\d)(?:{_DAY})(?:[-_. T]*[0-2]\d(?:[-_.:h]?[0-5]\d){{1,2}})?(?!\d)")
_STOCK_NAMES = ("defaultregion", "opensimtest", "opensim", "region", "newregion")


def undated(name: str) -> str:
    return _DATE.sub("", name)


class Offer(NamedTuple):
    """A terrain file, or one region of an archive."""

    file: Found
    manifest: Manifest | None = None
    region: Archived | None = None

    @property
    def name(self) -> str:
        return (self.region and self.region.name) or self.file.stem

    def rank(self) -> tuple[object, ...]:
        """The higher, the better."""
        modified = self.file.path.stat().st_mtime
        dates = [re.sub(r"\D", "", date) for date in _DATE.findall(str(self.file.path)) if date[:4].isdecimal()]
        if self.manifest:
            return True, self.manifest.saved or modified, dates, modified
        dates = dates or [time.strftime("%Y%m%d", time.localtime(modified))]
        return False, dates[-1], -EXTENSIONS.index(split_name(self.file.path.name)[1]), modified

    def hints(self) -> list[str]:
        """Names that it may go by, the likeliest first. A file is often renamed for the region that it is meant for."""
        if self.manifest and len(self.manifest.regions) > 1:
            return [self.name]
        return [self.file.stem, undated(self.file.stem), self.name]


def match(offers: Sequence[Offer], names: Collection[str]) -> tuple[dict[str, list[Offer]], list[Offer]]:
    """The offers for each of a layout's names, best first; and the rest."""
    spellings: dict[str, str] = {}
    for spell in (str, folded, as_in_paths):
        uses = Counter(map(spell, names))
        spellings = {spell(name): name for name in names if uses[spell(name)] == 1} | spellings
    matched, rest = defaultdict(list), []
    for offer in offers:
        if name := next(filter(None, (_look_up(hint, spellings) for hint in offer.hints())), None):
            matched[name].append(offer)
        else:
            rest.append(offer)
    # A folder's name is a last resort, and says nothing of the pictures in it.
    by_folder: dict[str, list[Offer]] = defaultdict(list)
    unmatched: list[Offer] = []
    for offer in rest:
        name = _look_up(offer.file.path.absolute().parent.name, spellings)
        is_picture = offer.file.path.suffix.lower() in (".png", ".bmp", ".gif", ".webp")
        (by_folder[name] if name and name not in matched and not is_picture else unmatched).append(offer)
    return {name: _best_first(rivals) for name, rivals in (matched | by_folder).items()}, unmatched


def versions(offers: Iterable[Offer]) -> list[list[Offer]]:
    """With no layout: the offers that are versions of one another, best first."""
    groups = defaultdict(list)
    for offer in offers:
        file = offer.file
        if file.kind is Kind.ARCHIVE:
            # The name inside is not enough if many share it, or if the user asked for each file.
            apart = file.named or folded(offer.name) in _STOCK_NAMES
            key: object = offer.name, apart and folded(undated(file.stem))
        else:
            key = file.path if file.named else (file.path.parent, folded(undated(file.stem)))
        groups[key].append(offer)
    return list(map(_best_first, groups.values()))


def _look_up(hint: str, spellings: Mapping[str, str]) -> str | None:
    return spellings.get(hint) or spellings.get(folded(hint))


def _best_first(rivals: list[Offer]) -> list[Offer]:
    return sorted(rivals, key=Offer.rank, reverse=True)
