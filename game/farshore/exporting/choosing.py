"""Finding the miniatures that a command works on, after the bake that they need."""

from collections import Counter

from farshore.baking.staleness import BakeNeed, ensure_baked
from farshore.common.errors import FarshoreError
from farshore.exporting.deferred_meshes import with_meshes
from farshore.exporting.miniatures import Miniature
from farshore.world.cells import CELL, Tile
from farshore.world.export_queries import (
    ImpostorPlace,
    ImpostorsByPlace,
    RegionExtent,
    impostors_at_corner,
    impostors_in_group,
    regions_in_group,
    regions_named,
)
from farshore.world.records import Level
from farshore.world.snapshot import Snapshot
from farshore.world.summary import main_group
from farshore.world.world import World


def baked_miniatures(world: World, group: int | None = None) -> list[Miniature]:
    """Return the regions and then the ever larger tiles of one group or of all. A stale world is baked first.

    Those of one group may have deferred meshes, which `with_meshes` makes for the few that are wanted.
    """
    refuse_wrapping(world)
    if group is None:
        refuse_empty(world)
    ensure_baked(world, BakeNeed.CURRENT_WITH_SMALL_GROUPS, group=group)
    miniatures = _miniatures_of_group(world, group)
    return with_meshes(world, miniatures) if group is None else miniatures


def baked_region(world: World, name: str) -> Miniature:
    """Return the miniature of the region that a user means by this name. A stale world is baked first."""
    region = find_region(world, name)
    refuse_wrapping(world)
    ensure_baked(world, BakeNeed.CURRENT_WITH_SMALL_GROUPS, group=region.group)
    (miniature,) = with_meshes(world, [_region_miniature(world, region, impostors_at_corner(world, region))])
    return miniature


def miniatures_as_last_baked(world: World) -> list[Miniature]:
    """Return every miniature without changing the world. A small group's have no impostors until its first export."""
    refuse_wrapping(world)
    refuse_empty(world)
    if not world.properties.baked:
        raise FarshoreError(
            f"{world.folder}: it needs a bake before its assets have names. Run `farshore bake --all` on it first."
        )
    return with_meshes(world, _miniatures_of_group(world, None))


def refuse_wrapping(world: World) -> None:
    """Raise an error if the world repeats without end."""
    if world.properties.wrap:
        raise FarshoreError(f"{world.folder}: a wrapping world has no impostors. Import it again without --wrap.")


def refuse_empty(world: World) -> None:
    """Raise an error if the world has no region."""
    main_group(world)  # An empty world has none, and this says so.


def find_region(world: World, name: str) -> RegionExtent:
    """Return the region that a user means by this name."""
    return regions_meant(world, name)[0]


def regions_meant(world: World, name: str, retired_too: bool = False) -> list[RegionExtent]:
    """Return a list of the one region that a user means by this name. With `retired_too`, a retired one gives none."""
    regions = regions_named(world, name)
    if len(regions) == 1:
        return regions
    # A snapshot reads every region, but it folds the case of all letters, and it explains a wrong name.
    snapshot = Snapshot.of(world)
    found = snapshot.find(name, retired_too)
    return regions_named(world, found) if found in snapshot.regions else []


def _miniatures_of_group(world: World, group: int | None) -> list[Miniature]:
    impostors = impostors_in_group(world, group)
    regions = [_region_miniature(world, region, impostors) for region in regions_in_group(world, group)]
    return regions + _tile_miniatures(world, regions, impostors)


def _region_miniature(world: World, region: RegionExtent, impostors: ImpostorsByPlace) -> Miniature:
    own = impostors.get(ImpostorPlace(0, region.group, region.block), {})
    is_varregion = region.block.cols * region.block.rows > 1
    if own and is_varregion:
        own = {Level.TILE: own[Level.MEDIUM]}  # Its one impostor is a height field, as a tile's is.
    return Miniature(
        name=region.name,
        group=region.group,
        lod=0,
        block=region.block,
        water=region.water,
        cell_width=CELL * world.properties.spacing,
        impostors=own,
    )


def _tile_miniatures(world: World, regions: list[Miniature], impostors: ImpostorsByPlace) -> list[Miniature]:
    """Return the tiles above these regions, smallest first. Each is named after the first of its children."""
    names = {Tile(region.group, 0, *cell): region.name for region in regions for cell in region.block.cells()}
    region_counts = Counter(region.group for region in regions)
    # A group of one varregion needs no tiles, since that region's own miniature covers it.
    places = sorted(place for place in impostors if place.lod > 0 and region_counts[place.group] > 1)
    miniatures = []
    for place in places:
        tile = Tile(place.group, place.lod, place.block.col, place.block.row)
        names[tile] = next(names[child] for child in tile.children() if child in names)
        miniature = Miniature(
            name=names[tile],
            group=place.group,
            lod=place.lod,
            block=place.block,
            water=impostors[place][Level.TILE].water,
            cell_width=CELL * world.properties.spacing,
            impostors=impostors[place],
        )
        miniatures.append(miniature)
    return miniatures
