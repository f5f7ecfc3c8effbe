"""Which regions have left the layout that they came from."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from farshore.importing.dates import undated
from farshore.importing.source import Listing
from farshore.world.snapshot import Snapshot


def regions_to_retire(snapshot: Snapshot, listings: Sequence[Listing]) -> list[str]:
    """Return the regions that came from one of these layouts, and that none of them lists any more."""
    if not listings:
        return []
    listed = {name for listing in listings for name in listing.names}
    by_layout: dict[bytes, dict[str, bool]] = defaultdict(dict)
    for name, region in snapshot.regions.items():
        if region.layout is not None:
            by_layout[region.layout][name] = name in listed or region.source_name in listed

    files = {undated(str(listing.path)) for listing in listings}
    folders = {undated(str(listing.searched)) for listing in listings if listing.searched}
    retiring = []
    for layout, is_listed in by_layout.items():
        path = Path(os.fsdecode(layout))
        # Backups are often kept in dated folders, each with its own copy of the layout.
        was_read = undated(str(path)) in files
        was_searched_for = any(undated(str(parent)) in folders for parent in path.parents)
        # One region in common is too little to go by: it may just have moved to another simulator.
        has_moved = 2 * sum(is_listed.values()) >= len(is_listed) and not path.exists()
        if was_read or was_searched_for or has_moved:
            retiring += [name for name in is_listed if not is_listed[name]]
    return retiring
