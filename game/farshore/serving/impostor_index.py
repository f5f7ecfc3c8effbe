"""The answers to the queries that Sharpview makes of maptools, for each grid that has a world's miniatures."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import msgspec

from farshore.exporting.assumed_places import assumed_among
from farshore.exporting.choosing import miniatures_as_last_baked
from farshore.exporting.miniatures import Miniature
from farshore.exporting.sharpview import FORMAT_VERSION, index_entry
from farshore.exporting.uploads import as_uploaded, can_be_fetched
from farshore.world.cells import Cell, Tile
from farshore.world.uploads import archived_uuids, grids_with_uploads, uuids_on_grid
from farshore.world.world import World

_MAX_DIGITS = 10  # of a 32-bit number


class BadQueryError(Exception):
    """A query lacks its grid, or has a number that is none."""


class _Row(NamedTuple):
    entry: msgspec.Raw | None  # None if a viewer could not fetch the miniature
    error: str = ""


class _GridIndex:
    """One grid's rows, from west to east and then from south to north."""

    def __init__(
        self, miniatures: Sequence[Miniature], grid: str, uuids: Mapping[str, str], assumed: Collection[int]
    ) -> None:
        self.rows: list[_Row] = []
        self.by_group: dict[int, list[_Row]] = defaultdict(list)
        self.by_corner: dict[tuple[int, int], list[_Row]] = defaultdict(list)
        for miniature in sorted(as_uploaded(miniatures, uuids), key=lambda own: (own.corner, own.lod)):
            row = _row_of(miniature, grid, uuids, has_true_place=miniature.group not in assumed)
            self.rows.append(row)
            self.by_group[miniature.group].append(row)
            self.by_corner[miniature.corner].append(row)


class ImpostorIndex:
    """All the answers, in memory, so that none waits for the world while it is being written."""

    def __init__(self, world: World, left_out: Collection[Cell]) -> None:
        uuids = archived_uuids(world)
        for grid in grids_with_uploads(world):
            uuids[grid] = uuids.get(grid, {}) | uuids_on_grid(world, grid, None)
        miniatures = _without(miniatures_as_last_baked(world), left_out) if uuids else []
        assumed_names = set(assumed_among(world, miniatures))
        assumed = {miniature.group for miniature in miniatures if miniature.name in assumed_names}
        self._grids = {grid: _GridIndex(miniatures, grid, own, assumed) for grid, own in uuids.items()}

    @property
    def grids(self) -> list[str]:
        """The names of the grids that it has answers for."""
        return sorted(self._grids)

    def answer(self, query: Mapping[str, str]) -> bytes:
        """Return the reply to a query's parameters, as JSON."""
        rows = self._matching(query)
        entries = [row.entry for row in rows if row.entry]
        errors = [row.error for row in rows if row.error]
        return msgspec.json.encode({"version": FORMAT_VERSION, "impostors": entries, "errors": errors})

    def _matching(self, query: Mapping[str, str]) -> Sequence[_Row]:
        if "grid" not in query:
            raise BadQueryError("The query needs a grid.")
        group, x, y = (_number(query, name) for name in ("viz_group", "x", "y"))
        index = self._grids.get(query["grid"].lower())
        if index is None:
            return ()
        if group is not None:
            return index.by_group.get(group, ())
        if x is not None and y is not None:
            return index.by_corner.get((x, y), ())
        return index.rows


def _number(query: Mapping[str, str], name: str) -> int | None:
    text = query.get(name)
    if text is None:
        return None
    if not (text.isascii() and text.isdecimal() and len(text) <= _MAX_DIGITS):
        raise BadQueryError(f"The query's {name} should be a whole number.")
    return int(text)


def _row_of(miniature: Miniature, grid: str, uuids: Mapping[str, str], has_true_place: bool) -> _Row:
    x, y = miniature.corner
    subject = f"The tile of lod {miniature.lod} at {x},{y}"
    if not has_true_place:
        return _Row(None, f"{subject} is in a group whose place on the grid is only assumed.")
    if not can_be_fetched(miniature, uuids):
        return _Row(None, f"{subject} is not on the grid as it is now. Export and upload it.")
    return _Row(msgspec.Raw(msgspec.json.encode(index_entry(miniature, grid, uuids))))


def _without(miniatures: Sequence[Miniature], left_out: Collection[Cell]) -> list[Miniature]:
    """Return the miniatures that show none of these cells."""
    lods = range(max(miniature.lod for miniature in miniatures) + 1)
    holding = {Tile(0, lod, col >> lod << lod, row >> lod << lod) for col, row in left_out for lod in lods}
    return [miniature for miniature in miniatures if Tile(0, miniature.lod, *miniature.block.corner) not in holding]
