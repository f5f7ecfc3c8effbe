"""Regions whose place Farshore chose itself. An index or a map tile would tell every viewer that they lie there."""

from collections.abc import Collection, Sequence

from farshore.common.wording import listed
from farshore.exporting.miniatures import Miniature
from farshore.world.export_queries import regions_with_assumed_places
from farshore.world.world import World


def assumed_among(world: World, miniatures: Sequence[Miniature]) -> list[str]:
    """Return the names of the regions with assumed places that bear on these miniatures."""
    names = {miniature.name for miniature in miniatures if miniature.lod == 0}
    groups = {miniature.group for miniature in miniatures if miniature.lod > 0}
    assumed = regions_with_assumed_places(world)
    return [region.name for region in assumed if region.name in names or region.group in groups]


def ask_for_place(names: Collection[str]) -> str:
    """Return the sentences that say which regions have no known place, and how to give them one."""
    return (
        f"No source says where on the grid to put {listed(names)}. Give the place with "
        "`farshore import SOURCE -o WORLD --cell COL,ROW --replace`, or import a layout such as Regions.ini with it."
    )
